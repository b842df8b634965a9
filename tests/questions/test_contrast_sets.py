"""Writing stage1 items as contrast sets."""

import json
import re
from collections import Counter

import pytest

from benchside.core.model_names import ModelName
from benchside.db import fetch, transaction
from benchside.db.tables import Finding, Item, Recording, Span
from benchside.projects import service as projects
from benchside.questions import generation, regeneration
from benchside.questions import service as questions
from tests.questions.bench import MODEL, change, finish
from tests.support.contrast import REMARKS, drafts_of, load_remarks, remark_reply, write
from tests.support.world import rows


@pytest.fixture
def recording(model, world, tmp_path):
    model.reply = remark_reply
    recording = load_remarks(tmp_path / "titration")
    change(world.project, distractors="contrast")
    return recording


def when_grouping(action):
    def reply(request):
        return ("sets" in request.schema["properties"] and action(request)) or remark_reply(request)

    return reply


def test_a_new_project_writes_contrast_sets(home):
    with transaction() as db:
        assert projects.create(db, "new").distractors == "contrast"


def test_each_option_and_each_letter_is_right_once_and_the_span_left_over_gets_distractors(recording):
    assert write(recording).message == "Wrote 7 questions, 6 of them in 2 contrast sets."
    *members, leftover = drafts_of(recording)
    assert [revision.answer for _, revision in (*members, leftover)] == list(REMARKS.values())
    for trio in (members[:3], members[3:]):
        asked = [(each.revision.question, *questions.as_asked(*each)) for each in trio]
        assert all(each[:2] == asked[0][:2] for each in asked)
        assert sorted(each[2] for each in asked) == [0, 1, 2]
    assert leftover.revision.contrast_set is None
    assert "To clear the tube." in leftover.revision.distractors
    assert not rows(Finding, Finding.item_id.in_([item.id for item, _ in members]))


def test_the_estimate_counts_the_calls(recording, model):
    with transaction() as db:
        planned = generation.planned_requests(db, recording, generation.GenerateOptions(model=MODEL))
    write(recording)
    assert len(model.requests) == 10
    assert 10 <= len(planned) <= 16


def test_one_job_can_ask_for_written_distractors(recording):
    assert write(recording, distractors="written").message == "Wrote 7 questions."


def test_the_writer_may_decline_a_remark(recording, model):
    declined = {"rationale": "It is advice.", "act": "", "act_time": "", "question": "", "answer": ""}
    model.reply = lambda request: (
        json.dumps(declined) if "Remark: I swirl" in request.text else remark_reply(request)
    )
    assert (
        write(recording).message == "Wrote 6 questions, 6 of them in 2 contrast sets. The writer declined 1."
    )


def test_the_writer_is_told_who_speaks_and_what_follows(recording, model):
    write(recording, limit=1)
    first, second, *_ = REMARKS
    assert f"SPEAKER_00: [[{first}]]\nSPEAKER_00: {second}" in model.requests[0].text


def test_the_grounded_call_sees_the_blind_candidates_and_the_remarks_of_other_moments(recording, model):
    write(recording, limit=1)
    _, blind, grounded = (each.text for each in model.requests)
    _, *others = REMARKS
    assert "To slow the pump.\nTo save more gas." in grounded
    assert re.findall(r"^- (.*)", grounded, re.MULTILINE) == others
    assert not any(remark in blind for remark in REMARKS)
    assert re.search(r"about \d+ characters", blind)


def test_junk_in_place_of_sets_loses_nothing_and_is_reported(recording, model):
    model.reply = when_grouping(lambda _: "I would rather not.")
    job = write(recording)
    assert job.state == "done"
    assert "The model failed to group some clips, so they went by similarity." in job.message
    assert sorted(Counter(each.revision.contrast_set for each in drafts_of(recording)).values()) == [1, 3, 3]


def test_a_span_that_changes_meanwhile_leaves_no_part_of_a_set(recording, model):
    [span] = rows(Span, Span.annotation_id == "remark0")
    model.reply = when_grouping(lambda _: change(span, quote="I shake it."))
    assert write(recording).message == (
        "Wrote 6 questions, 3 of them in 1 contrast set. Left 1 that changed meanwhile."
    )
    assert not rows(Finding, Finding.check == "broken_set")


def test_a_changed_span_does_not_pull_its_item_out_of_a_set(recording):
    write(recording)
    change(rows(Span, Span.annotation_id == "remark0")[0], quote="I shake it.")
    with transaction() as db:
        options = generation.GenerateOptions(model=MODEL)
        assert generation.wanted_slots(db, fetch(db, Recording, recording.id), options) == []


def regenerate(recording, item):
    with transaction() as db:
        job = regeneration.start(db, recording.project_id, [fetch(db, Item, item.id)], ModelName.parse(MODEL))
    return finish(job)


def test_a_set_is_regenerated_whole(recording):
    write(recording)
    assert regenerate(recording, drafts_of(recording)[1].item).message == "Rewrote 3 questions."
    assert [item.version for item, _ in drafts_of(recording)] == [2, 2, 2, 1, 1, 1, 1]
    assert not rows(Finding, Finding.check == "broken_set")


def test_a_set_is_left_whole_if_a_member_is_decided_meanwhile(recording, model):
    write(recording)
    first, _, third, *_ = drafts_of(recording)
    model.reply = when_grouping(lambda _: change(third.item, state="accepted"))
    assert regenerate(recording, first.item).message == "Rewrote 0 questions. Left 3 that changed meanwhile."
    assert {item.version for item in rows(Item, Item.recording_id == recording.id)} == {1}
