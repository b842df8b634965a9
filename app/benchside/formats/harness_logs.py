"""Reads the files in which results come back: an {id: answer} file, or a log of Inspect or lmms-eval."""

import json
import re
from collections.abc import Callable
from io import SEEK_END, BytesIO
from typing import IO

from benchside.core.errors import InputError
from benchside.formats import inspect_log
from benchside.formats.jsonfile import (
    MAX_BYTES,
    document_text,
    drop_unstorable,
    parse_json,
    skim_json,
    text_lines,
)
from benchside.formats.predictions import Prediction, Predictions
from benchside.formats.records import JsonRecord

HEAD_BYTES = 2**16
LOG_GLOBS = ("*.eval", "????-??-??T*.json", "*_samples_*.jsonl")  # as the two harnesses name their logs

_ZIP = b"PK\x03\x04"
_OPENING = r"[^\0-\x7f]*+\s*+(?:```\w*+\s*+)?\{"  # after any byte order mark or code fence
_INSPECT = re.compile(rf'{_OPENING}.*?"eval"\s*:\s*\{{', re.DOTALL)
_LMMS_EVAL = re.compile(rf'{_OPENING}.*?"filtered_resps"\s*:', re.DOTALL)
_STRING = r'"(?:[^"\\]|\\.)*+"'
_ID = r'"\s*(?:q_[0-9a-f]{16}|[^"/]++/[^":]++:[^"]++)\s*"'
# An object of plain values, up to a key that is a published id or one of the JSON Lines export.
_PLAIN = re.compile(rf"{_OPENING}\s*(?:{_STRING}\s*:\s*(?:{_STRING}|[\w.-]++)\s*,\s*)*?{_ID}\s*:\s*[^\s\[{{]")


def holds_predictions(head: bytes, name: str) -> bool:
    """Tell from a file's name and first bytes whether it is for `read_predictions`."""
    text = _ascii(head)
    return name.lower().endswith(".eval") or bool(_log_reader(text) or _PLAIN.match(text))


def read_predictions(data: bytes | IO[bytes], name: str) -> Predictions:
    """An .eval log may be too large to hold, so an open file is taken too."""
    file = BytesIO(data) if isinstance(data, bytes) else data
    size = file.seek(0, SEEK_END)
    file.seek(0)
    head = file.read(HEAD_BYTES)
    file.seek(0)
    if head.startswith(_ZIP) or name.lower().endswith(".eval"):
        _check_size(size, inspect_log.MAX_LOG_BYTES, name, inspect_log.SMALLER_LOG)
        return inspect_log.read_eval_log(file, name)
    reader = _log_reader(_ascii(head)) or _read_plain
    if reader is inspect_log.read_json_log:
        remedy = f"Convert it with `inspect log convert --to eval`. {inspect_log.SMALLER_LOG}"
        _check_size(size, MAX_BYTES, name, remedy)
    _check_size(size, MAX_BYTES, name, "Send only the answers, as {id: answer}.")
    return reader(document_text(file.read(), name), name)


def _ascii(head: bytes) -> str:
    """The keys are ASCII, which every encoding spells alike but for zero bytes."""
    return head[:HEAD_BYTES].replace(b"\0", b"").decode("latin-1")


def _log_reader(head: str) -> Callable[[str, str], Predictions] | None:
    if _INSPECT.match(head):
        return inspect_log.read_json_log
    return _read_lmms_eval if _LMMS_EVAL.match(head) else None


def _check_size(size: int, limit: int, name: str, remedy: str) -> None:
    if size > limit:
        raise InputError(f"{name} is over the limit of {limit >> 20:,} MB for its kind of file. {remedy}")


def _read_plain(text: str, name: str) -> Predictions:
    document = skim_json(text, name)
    if not (isinstance(document, dict) and document):
        raise InputError(f'{name} holds no answers. Write them as {{"id": "B", "another id": "A"}}.')
    answers = []
    # Parsing into pairs keeps the ids that are repeated.
    for key, value in json.loads(text, strict=False, object_pairs_hook=list, parse_int=float):
        id_ = drop_unstorable(key).strip()
        if not isinstance(value, str | None):
            raise InputError(
                f"{name}: the answer to “{id_[:100]}” should be null, or else in quotes: a letter, "
                "an option's text or a reply. A number is not taken, since it may count from 0 or from 1."
            )
        answers.append(Prediction(id_, drop_unstorable(value or "")))
    return Predictions(answers, is_plain=True)


def _read_lmms_eval(text: str, name: str) -> Predictions:
    """lmms-eval leaves the row out of its log, so the published task adds `submission` to each line."""
    answers, blind = [], set()
    for number, line in enumerate(text_lines(text, name), 1):
        if not line.strip():
            continue
        fields = parse_json(line, name, nan_is_null=True, first_line=number)
        sample = JsonRecord(fields, f"{name}, line {number}")
        if "submission" not in sample.names():
            raise sample.error("“submission” is missing, so it has no id. Run the data set's own task.")
        submission = sample.record("submission")
        if not isinstance(submission.require("blind"), bool):
            raise submission.wrong_value("blind", "true or false")
        blind.add(submission.get("blind"))
        reply = submission.optional_text("reply")
        error = "lmms-eval's call to the model failed." if reply is None else None
        answers.append(Prediction(submission.identifier("id"), reply, error))
    if len(blind) > 1:
        raise InputError(f"{name} has samples with video and samples without. Keep one run to a file.")
    return Predictions(answers, saw_video=False in blind)
