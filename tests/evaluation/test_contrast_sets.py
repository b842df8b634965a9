"""Contrast sets, from what is asked to how it is scored."""

import csv
import io
import json
from collections import Counter

import pytest

from benchside.core.errors import InputError
from benchside.db import fetch, transaction
from benchside.db.tables import Item, ModelResponse, Project, Recording, Screening, ScreeningTest, Span, now
from benchside.evaluation import plans
from benchside.evaluation import service as evaluation
from benchside.evaluation.leaderboard import answers, captions, exports
from benchside.formats.conditions import BLIND, Condition
from benchside.questions import findings
from benchside.questions import service as questions
from benchside.recordings.service import Selection
from benchside.releases import service as releases
from tests.support.contrast import add_set, load_remarks
from tests.support.evaluating import evaluate
from tests.support.processes import benchside
from tests.support.published import item
from tests.support.results import board_of, import_files
from tests.support.world import load, rows, save


class Sets:
    """Two accepted sets in one recording, and two written items in another."""

    def __init__(self, folder):
        self.folder, self.recording = folder, load_remarks(folder / "a")
        self.first, self.second = add_set(self.recording), add_set(self.recording)
        written = [item(f"w{n}", "stage1", "Right", "Heat", "Cold", question=f"Why {n}?") for n in range(2)]
        load(save(folder / "b" / "vqa.json", written).parent)
        [self.project] = rows(Project)
        self.mark(rows(Item), "accepted")

    def mark(self, items, state):
        with transaction() as db:
            for each in items:
                fetch(db, Item, each.id).state = state

    def prepare(self, setting=BLIND, ids=None, **more):
        ids = ids or [each.id for each in rows(Recording)]
        sittings = plans.run_configs([setting], 0, 1)
        plan = plans.EvaluationPlan(model="openai:m", sittings=sittings, recording_ids=ids, **more)
        with transaction() as db:
            return evaluation.prepare(db, self.project, plan)

    def results(self, missed, ending=""):
        """Write a file for each recording, in which only these items are missed."""
        for name in "ab":
            found = []
            with transaction() as db:
                ids = [each.id for each in rows(Recording, Recording.name == name)]
                for asked, revision in questions.current(db, ids, ["accepted"]):
                    options, key = questions.as_asked(asked, revision)
                    row = {"key": asked.key, "stage": "stage1", "question": revision.question}
                    row |= {"choices": dict(zip("ABC", options, strict=True)), "correct_letter": "ABC"[key]}
                    found.append(row | {"response": "ABC"[key - (asked.id in {e.item.id for e in missed})]})
            path = self.folder / name / f"eval_results_no_video_no_text_model_m{ending}.json"
            yield save(path, {"model": "m", "dataset": name, "results": found})


@pytest.fixture
def sets(home, tmp_path):
    return Sets(tmp_path)


def sizes(prepared):
    return sorted(Counter(each.revision.contrast_set for each in prepared.items).values())


def test_a_blind_model_cannot_tell_a_sets_items_apart(sets, openai_server):
    openai_server.reply = lambda request: "B"
    evaluate(BLIND, circular=True, recording_ids=[sets.recording.id])
    assert list(Counter(each.data for each in openai_server.requests).values()) == [3] * 6
    for prompt in {each.prompt for each in rows(ModelResponse)}:
        alike = rows(ModelResponse, ModelResponse.prompt == prompt)
        assert sorted(each.correct_letter for each in alike) == ["A", "B", "C"]


def test_text_conditions_tell_a_member_just_what_they_tell_a_written_item(sets):
    prepared = sets.prepare(Condition(no_video=True, raw_transcript=True), [sets.recording.id])
    before = [each.text for each in prepared.requests()]
    assert all(each.revision.quote in text for each, text in zip(prepared.items, before, strict=True))
    assert [sum(each.revision.quote in text for each in prepared.items) for text in before] == [
        1,
        2,
        3,
        4,
        5,
        6,
    ]
    for each in prepared.items:
        each.revision.contrast_set = None
    assert [each.text for each in prepared.requests()] == before


def test_a_limit_never_cuts_a_set(sets):
    prepared = sets.prepare(ids=[sets.recording.id], limit=5)
    assert sizes(prepared) == [3]
    assert prepared.warnings == ["A contrast set is asked whole, so a limit of 5 gives 3 items."]
    assert sizes(sets.prepare(limit=5)) == [2, 3]
    with pytest.raises(InputError, match="3 or more"):
        sets.prepare(ids=[sets.recording.id], limit=2)
    assert len(sets.prepare(ids=[sets.recording.id], limit=2, task="open").items) == 2


@pytest.mark.parametrize("cause", ["not accepted", "stale", "without its own clip"])
def test_a_set_that_is_not_whole_is_left_out_of_the_run_and_the_board(sets, openai_server, cause):
    member = sets.first[0].item
    with transaction() as db:
        if cause == "stale":
            fetch(db, Span, member.span_id).deleted_at = now()
        else:
            changes = {} if cause == "not accepted" else {"distractors": ["Heat", "Cold"]}
            questions.revise(db, fetch(db, Item, member.id), member.version, None, **changes)
            findings.recheck(db, sets.recording, [member.id])
    if cause == "not accepted":
        assert sizes(sets.prepare(drafts=True)) == [2, 3, 3]
    else:
        sets.mark([member], "accepted")
    prepared = sets.prepare()
    assert sizes(prepared) == [2, 3]
    assert cause in prepared.warnings[0]
    evaluate(BLIND)
    board = board_of(sets.project)
    assert (len(board.items), board.sets_left_out, board.rows[0].rank) == (5, 1, 1)


def test_the_board_shows_the_kinds_apart_and_counts_whole_sets_within_a_repeat(sets):
    import_files(sets.project, *sets.results(sets.first[:1], "_run1"))
    import_files(sets.project, *sets.results(sets.first[1:2], "_run2"))
    board = board_of(sets.project)
    assert {name: (cell.n, round(cell.value, 1)) for name, cell in board.rows[0].cells.items()} == {
        "stage1 contrast": (6, 83.3),
        "stage1 written": (2, 100),
        "whole sets": (2, 50),
        None: (8, 87.5),
    }
    assert sorted(Counter(board.items.clusters).values()) == [1, 1, 3, 3]
    rule, chance = board.baselines[1:]
    assert chance.cells["whole sets"].value == pytest.approx(100 / 27)
    assert rule.cells["stage1 contrast"].value == pytest.approx(100 / 3)
    lines = csv.DictReader(io.StringIO(exports.as_csv(board)))
    assert ("whole sets", "2", "50.0") in {(each["group"], each["n"], each["accuracy"]) for each in lines}
    assert "| Why, contrast | Whole sets | Why, written | Overall |" in exports.as_markdown(board)
    assert list(board_of(sets.project, recording=sets.recording.id).items.columns) == [
        "stage1",
        "whole sets",
        None,
    ]
    hard = board_of(sets.project, hard_by="m").items
    assert set(hard.revision_ids) == {each.revision.id for each in sets.first}


def test_two_models_are_compared_by_set(sets):
    import_files(sets.project, *sets.results([]))
    for path in sets.results([*sets.first, *sets.second]):
        import_files(sets.project, save(path, json.loads(path.read_bytes()) | {"model": "weak"}))
    assert board_of(sets.project).rows[0].over_next.gap.p == pytest.approx(0.5)  # six items would give 0.03


def test_a_blind_score_of_the_model_that_screened_is_marked(sets, openai_server):
    evaluate(BLIND)
    evaluate(BLIND, model="openai:other")
    with transaction() as db:
        release = releases.freeze(db, None, Selection(sets.project, rows(Recording)))
        revision = questions.revision_of(db, rows(Item, Item.annotation_id == "w0")[0])
        for model, test in (("openai:m", ScreeningTest.BLIND), ("openai:other", ScreeningTest.VIDEO)):
            db.add(Screening(revision_id=revision.id, test=test, model=model, failed=False, message=""))

    def marked(**wanted):
        board = board_of(sets.project, **wanted)
        return [row.key.model for row in board.rows if "screened items" in captions.remarks(row)]

    assert marked() == marked(release=release.id) == ["m"]
    assert marked(recording=sets.recording.id) == []


def test_blind_misses_cast_no_doubt_on_a_sets_keys(sets, openai_server):
    openai_server.reply = lambda request: "B"
    for model in ("openai:m", "openai:other"):
        evaluate(BLIND, model=model, recording_ids=[sets.recording.id])
    assert not answers.missed_by_all(board_of(sets.project)).any()


def test_score_finds_the_sets_in_result_files(sets):
    paths = [*sets.results(sets.first[:1], "_run1"), *sets.results([], "_run2")]
    report = json.loads(benchside("score", *paths, "--json").stdout)
    assert {name: (each["correct"], each["n"]) for name, each in report["kinds"].items()} == {
        "contrast": (11, 12),
        "written": (4, 4),
    }
    assert "wholly right: 3 of 4, or 75.0%. Chance is 3.7%." in benchside("score", *paths).stdout
    assert "whole_sets" not in json.loads(benchside("score", paths[1], "--json").stdout)


def test_sets_are_compared_with_the_written_items_of_their_own_stage(sets):
    paths = list(sets.results([]))
    written = json.loads(paths[1].read_bytes())
    written["results"][0]["stage"] = "stage3"
    save(paths[1], written)
    report = json.loads(benchside("score", *paths, "--json").stdout)
    assert {name: each["n"] for name, each in report["kinds"].items()} == {"contrast": 6, "written": 1}


def test_the_command_counts_hard_items_by_whole_sets(sets, openai_server):
    openai_server.reply = lambda request: "B"
    printed = benchside("evaluate", "--dataset", "a", "--find-hard", "--model", "openai:m").stdout
    assert "a, Why (stage1): 6 hard, 0 easy, 0 unparsed" in printed
