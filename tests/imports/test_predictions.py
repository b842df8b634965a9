import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchside.cli.exported_datasets import store_export
from benchside.cli.imports import import_
from benchside.core.errors import InputError
from benchside.db import transaction
from benchside.db.tables import ItemState, ModelResponse, Recording, Run
from benchside.evaluation.leaderboard import captions
from benchside.questions import service as questions
from benchside.recordings.service import Selection
from benchside.releases import service as releases
from benchside.tasks import exports
from tests.support.harness_logs import eval_log, json_log, lmms_log, sample
from tests.support.processes import benchside
from tests.support.releasing import SECONDS, dataset, write_recording
from tests.support.results import board_of
from tests.support.world import load, rows

NAMES = ("buffer", "titration")


class Published:
    """A release of two recordings with seven items each. The first is the dev split."""

    def __init__(self, project, folder):
        self.project, self.folder = project, folder
        for name in NAMES:
            load(write_recording(folder / name, video=False))
        self.recordings = [each for each in rows(Recording) if each.name in NAMES]
        with transaction() as db:
            for each in self.recordings:
                stored = db.get(Recording, each.id)
                stored.duration, stored.has_video, stored.media_ready = SECONDS, True, True
        self.release = self.freeze()
        self.splits = dataset(self.release, dev=[self.recordings[0].id]).rows
        self.rows = [*self.splits["dev"], *self.splits["test"]]
        self.key = {row.id: row.answer for row in self.rows}

    def freeze(self):
        with transaction() as db:
            return releases.freeze(db, None, Selection(self.project, self.recordings))

    def write(self, content, name="answers.json"):
        (path := self.folder / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def take(self, content, name="answers.json", **flags):
        import_([self.write(content, name)], **flags)

    def board(self):
        return board_of(self.project, release=self.release.id).rows

    def samples(self, epoch=1, **more):
        return [sample(id_, letter, epoch, **more) for id_, letter in self.key.items()]

    def reword(self):
        with transaction() as db:
            item, _ = next(
                each for each in releases.items_of(db, self.release) if each.item.group == "stage3"
            )
            questions.revise(db, item, 1, None, question="When else?")
            item.state = ItemState.ACCEPTED


@pytest.fixture
def published(world, tmp_path):
    return Published(world.project, tmp_path)


def upload(owner, published, content, name="answers.json", **choices):
    files = [("files", (name, published.write(content, name).read_bytes()))]
    return owner.post(f"/projects/{published.project.id}/results", files=files, data=choices)


def test_letters_texts_and_replies_are_marked_against_the_published_order(published, capsys):
    first, second, third, fourth, fifth, *_ = published.rows
    answers = published.key | {
        first.id: first.options["ABC".index(first.answer)],
        second.id: f"I thought it over.\nThe answer is **{second.answer}**.",
        third.id: third.answer.lower(),
        fourth.id: None,
        fifth.id: "B" if fifth.answer == "A" else "A",
    }
    published.reword()
    for _ in range(2):
        published.take(answers, model="theirs", condition="video")
    said = capsys.readouterr()
    assert (
        said.out == "default: added 14 answers by theirs (video only) to release v1.\ndefault: nothing new.\n"
    )
    assert "1 answer naming no option" in said.err
    [row], [run] = published.board(), rows(Run)
    assert row.pool.counts == {"correct": 12, "wrong": 1, "unparsed": 1, "failed": 0, "unasked": 0}
    assert (row.rank, run.release_id) == (1, published.release.id)


def test_faulty_ids_are_all_named_and_no_file_is_stored(published):
    ids = sorted(row.id for row in published.splits["test"])
    pairs = [*ids[1:], ids[1], *(f"x{number}" for number in range(7))]
    faulty = published.write(("{" + ",".join(f'"{each}": "A"' for each in pairs) + "}").encode(), "bad.json")
    with pytest.raises(InputError) as refusal:
        import_([published.write(published.key), faulty], partial=True)
    assert str(refusal.value) == (
        f"{faulty} does not fit release v1: it has 7 unknown ids (“x0”, “x1”, “x2”, “x3”, “x4” and 2 more); "
        f"1 repeated id (“{ids[1]}”); 1 missing id (“{ids[0]}”). Nothing was imported."
    )
    assert not rows(Run)


def test_a_split_covers_only_its_recordings_until_the_other_comes(published, capsys):
    published.take({row.id: row.answer for row in published.splits["test"]}, model="m")
    assert "covers 1 of 2 recordings" in capsys.readouterr().err
    [row] = published.board()
    assert (row.rank, row.overall.n, row.overall.value) == (None, 7, 100)
    assert captions.remarks(row) == ["incomplete: covers 1 of 2 recordings"]
    published.take({row.id: row.answer for row in published.splits["dev"]}, model="m")
    [row] = published.board()
    assert (row.rank, row.overall.n, captions.remarks(row)) == (1, 14, [])


def test_gaps_need_consent_and_leave_the_row_unranked(published):
    some = dict(list(published.key.items())[2:])
    with pytest.raises(InputError, match=r"has 2 missing ids .* Pass --partial"):
        published.take(some)
    assert not rows(Run)
    published.take(some, partial=True)
    [row] = published.board()
    assert (row.key.model, row.rank, captions.remarks(row)) == ("answers", None, ["incomplete: 2 not asked"])


def test_logs_say_their_model_and_condition_and_epochs_become_repeats(published):
    second = [sample(id_, "No idea", 2) for id_ in published.key]
    published.write(eval_log([*published.samples(), *second], epochs=2), "logs/a.eval")
    blind = published.samples(video=False)
    published.write(json_log([sample(blind[0]["id"], None), *blind[1:]]), "logs/2027-01-01T00-00_task.json")
    published.write(lmms_log(published.key, blind=True), "logs/org__n/1_samples_task.jsonl")
    for _ in range(2):
        import_([published.folder / "logs"])
    assert len(rows(Run)) == 4
    assert {row.title: (round(row.overall.value), captions.remarks(row)) for row in published.board()} == {
        "m · Video only · 2 repeats · run elsewhere": (50, []),
        "m · Blind · run elsewhere": (93, ["incomplete: 1 failed"]),
        "org/n · Blind · run elsewhere": (100, []),
    }


def test_a_run_that_stopped_between_recordings_or_epochs_is_not_whole(published):
    stopped = eval_log(published.samples()[:7], status="started", planned=list(published.key))
    with pytest.raises(InputError, match="did not finish, and has 7 missing ids"):
        published.take(stopped, "a.eval")
    with pytest.raises(InputError, match=r"14 missing ids \(“q_\w+ in epoch 2”"):
        published.take(eval_log(published.samples(), epochs=2, status="cancelled"), "a.eval")


def test_a_log_that_cannot_be_ranked_truthfully_is_refused(published):
    turned = [sample(row.id, "A", choices=row.options[::-1]) for row in published.rows]
    for log, flags, message in [
        (eval_log(turned), {}, "published order"),
        (eval_log(published.samples()), {"condition": "blind"}, "was shown video"),
        (eval_log([sample(id_, None) for id_ in published.key]), {}, "every call failed.*RateLimitError"),
    ]:
        with pytest.raises(InputError, match=message):
            published.take(log, "a.eval", **flags)
    assert not rows(Run)


def test_a_guess_never_puts_two_runs_in_one_row(published):
    other = dict.fromkeys(published.key, "A")
    published.take(published.key, model="m")
    with pytest.raises(InputError, match="has other answers"):
        published.take(other, model="m")
    with pytest.raises(InputError, match="both answer the same items"):
        import_(
            [published.write(published.key), published.write(other, "b.json")], model="n", condition="video"
        )
    published.take(other, "answers_blind.json", model="m")
    assert [row.section for row in published.board()] == ["Blind", "Video only"]


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--public"]])
def test_ids_of_the_json_lines_export_ask_for_a_release_only_after_a_rewording(published, tmp_path, flags):
    benchside("export", "default", "--release", "v1", "--format", "jsonl", "--out", tmp_path / "out", *flags)
    [file] = (tmp_path / "out").rglob("test.jsonl")
    key = {row["id"]: "ABC"[row["answer_index"]] for row in map(json.loads, file.read_text().splitlines())}
    published.take(key, model="m")
    published.reword()
    published.freeze()
    with pytest.raises(InputError, match="Choose with --release v2 or --release v1"):
        published.take(key, model="n")
    published.take(key, model="n", release="v1")
    assert [(row.overall.n, row.overall.value) for row in published.board()] == [(14, 100)] * 2


def test_a_downloaded_data_set_marks_what_it_has_answers_to(published, tmp_path):
    files = dataset(published.release, dev=[published.recordings[0].id], hide_answers=True).files()
    projects = {}
    for split in ("dev", "test"):
        file = published.write(files[f"data/{split}.parquet"], f"data/{split}.parquet")
        projects[split] = store_export(exports.read(file), None, with_media=False)[0].project
    dev, test = ({row.id: row.answer for row in published.splits[split]} for split in projects)
    published.take(dev, project=projects["dev"].name)
    [row] = board_of(projects["dev"]).rows
    assert (row.rank, row.overall.n, row.overall.value) == (1, 7, 100)
    with pytest.raises(InputError, match="the answers are hidden"):
        published.take(test, project=projects["test"].name)
    published.take(test)
    assert published.board()[0].overall.value == 100


def test_the_page_asks_what_a_file_leaves_open_and_stores_it_once(published, owner):
    asked = upload(owner, published, published.key, "<b>_blind.json").text
    assert 'value="&lt;b&gt;_blind"' in asked
    assert '<option value="blind" selected>' in asked
    assert not rows(Run)
    url, sent = f"/projects/{published.project.id}/results", json.dumps(published.key)

    def send(_):
        return owner.post(url, files=[("files", ("a.json", sent))], data={"model": "m", "condition": "video"})

    with ThreadPoolExecutor() as pool:
        assert sorted("Added 14 answers" in each.text for each in pool.map(send, range(2))) == [False, True]
    assert len(rows(ModelResponse)) == 14
    assert (
        "Added 14 answers by n" in upload(owner, published, eval_log(published.samples(), model="a/n")).text
    )
    assert "answers no item here: it has 1 unknown id (“1”)" in upload(owner, published, {"1": "A"}).text


def test_an_imported_row_is_deleted_and_restored(published, owner):
    published.take(published.key)
    [row] = published.board()
    url = f"/projects/{published.project.id}/leaderboard/deletions?row={row.key.id}"
    owner.post(url)
    assert published.board() == []
    owner.delete(url)
    assert published.board()[0].overall.value == 100
