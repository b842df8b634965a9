import json
import tracemalloc
from random import Random

import pytest

from benchside.core.errors import InputError
from benchside.formats import inspect_log
from benchside.formats.harness_logs import holds_predictions, read_predictions
from benchside.formats.inspect_log import zipfile
from tests.formats.valid_files import VALID_FILES
from tests.support.harness_logs import eval_log, json_log, lmms_log, sample

ID = "q_0123456789abcdef"


def deflated_log(samples, **more):
    return eval_log(samples, zipfile.ZIP_DEFLATED, **more)


def replies(data):
    return [(each.id, each.reply) for each in read_predictions(data, "f").answers]


@pytest.mark.parametrize("write", [eval_log, deflated_log, json_log])
def test_an_inspect_log_gives_its_model_condition_epochs_and_errors(write):
    unscored = sample("c", "A", error={"message": "The scorer failed."})
    invalid = sample("d", "A", invalidation={"author": "x"})
    samples = [sample("a", "B\0"), sample("b", None, video=False), unscored, invalid, sample(7, "", 2)]
    data = write(samples, model="openai-api/local/org/m", epochs=3, temperature=None, status="cancelled")
    log = read_predictions(data, "f")
    assert replies(data) == [("a", "B"), ("b", None), ("c", "A"), ("d", None), ("7", "")]
    assert (log.model, log.saw_video, log.epochs, log.temperature) == ("org/m", True, 3, None)
    assert (log.answers[0].input_tokens, log.answers[1].error) == (11, "RateLimitError()")
    assert not log.is_finished
    assert read_predictions(write([sample("a", "B", video=False)]), "f").saw_video is False


def test_a_log_without_its_header_is_unfinished_and_a_retried_sample_counts_once():
    data = eval_log([sample("a", None), sample("a", "B")], status="started")
    assert replies(data) == [("a", "B")]
    assert not read_predictions(data, "f").is_finished


def test_a_failed_call_of_lmms_eval_is_no_reply():
    data = lmms_log({"a": "One\u2028B", "b": None}, blind=True)
    assert replies(data) == [("a", "One\u2028B"), ("b", None)]
    assert read_predictions(data, "f").saw_video is False


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plain_file_keeps_its_repeated_keys(encoding):
    data = f'{{"other": "“A”", "{ID}": "B", " {ID}": null}}'.encode(encoding)
    assert holds_predictions(data, "f")
    assert replies(data) == [("other", "“A”"), (ID, "B"), (ID, "")]


def test_no_other_file_is_taken_for_predictions():
    others = {name: data for name, (reader, data) in VALID_FILES.items() if reader is not read_predictions}
    others["the published answers"] = json.dumps({ID: {"answer": "A"}}).encode()
    assert [name for name, data in others.items() if holds_predictions(data, "f")] == []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"a": 1}', "may count from 0 or from 1"),
        (b'[{"id": "a", "answer": "B"}]', "holds no answers"),
        (b'{"doc_id": 0, "filtered_resps": "B"}', "line 1: “submission” is missing"),
        (lmms_log({"a": "B"}) + lmms_log({"b": "B"}, blind=True), "with video and samples without"),
        (eval_log([sample("a", "B"), sample("b", "B", video=False)]), "with video and samples without"),
        (eval_log([]), "holds no samples"),
        (eval_log([sample("a", "B")])[:-30], "damaged, or was cut short"),
        (eval_log([sample("a", "B", 101)]), "epoch: Input should be less than or equal to 100"),
        (VALID_FILES["workbook"][1], "not a log of Inspect"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(data, message):
    with pytest.raises(InputError, match=f"^f.*{message}"):
        read_predictions(data, "f")


@pytest.mark.parametrize(
    ("start", "size"), [(b"PK\3\4", inspect_log.MAX_LOG_BYTES), (b'{"eval": {', inspect_log.MAX_BYTES)]
)
def test_a_log_that_is_too_large_is_refused_unread(tmp_path, start, size):
    with (tmp_path / "log").open("w+b") as file:
        file.write(start)
        file.truncate(size + 1)
        with pytest.raises(InputError, match=r"over the limit.*--no-log-images"):
            read_predictions(file, "f")


def test_a_log_is_measured_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(inspect_log, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="once unpacked, is over the limit"):
        read_predictions(eval_log([sample("a", "B" * 10_000)]), "f")


def test_pictures_are_held_for_one_sample_at_a_time(tmp_path):
    pictures = {"attachments": {"0": Random(0).randbytes(2**17).hex()}}
    (tmp_path / "log").write_bytes(eval_log([sample(number, "B", **pictures) for number in range(100)]))
    tracemalloc.start()
    with (tmp_path / "log").open("rb") as file:
        answers = read_predictions(file, "f").answers
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(answers) == 100
    assert peak < 15 * 2**18
