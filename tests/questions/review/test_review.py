import io
import json
import zipfile

import pytest

from benchside.db import fetch, transaction
from benchside.db.tables import Comment, Item, Review, Revision
from benchside.questions import service as questions
from benchside.questions.review import history
from benchside.questions.review.history import differences
from tests.support.desk import PROSE, Reviewer, add_item, stored
from tests.support.world import rows

ANSWER, (FUMES, SAFE) = PROSE["answer"], PROSE["distractors"]


def exported(client, world):
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"/recordings/{world.recording.id}/export").content))
    return [item["question"] for item in json.loads(archive.read("aspirin/vqa.json"))]


def test_an_edit_is_a_new_revision_that_needs_accepting(owner, world):
    (item,) = rows(Item, Item.annotation_id == "gloves")
    me = Reviewer(owner, item)
    card = me.edit(question="Why <i>cover</i> up?", options=["Burns", "Grip", "Cold"]).json()
    assert (card["version"], card["state"]) == (2, "draft")
    assert "<ins>&lt;i&gt;cover&lt;/i&gt; up?</ins>" in card["panels"]
    assert "<del>gloves?</del>" in card["panels"]
    assert exported(owner, world) == ["Why chill?", "Why chill?"]

    me.decide("accepted")
    assert "Why <i>cover</i> up?" in exported(owner, world)
    revision = stored(item).revision
    assert revision.quote == "because the acid burns"
    assert [(each.revision_id, each.account_id) for each in rows(Review)] == [(revision.id, world.owner.id)]


def test_a_change_that_is_sent_twice_is_made_once(me, item):
    for kind, body in [
        ("edit", {"question": "Why cool it?", "options": me.card["options"]}),
        ("decide", {"decision": "accepted"}),
        ("comment", {"text": "Good one"}),
    ]:
        seen = me.card["stamp"]
        me.send(kind, **body)
        assert me.send(kind, me.last, **body, stamp=seen).status_code == 200
    assert (stored(item).item.version, len(rows(Review)), len(rows(Comment))) == (2, 1, 1)


@pytest.mark.parametrize(
    ("kind", "body", "message"),
    [
        ("edit", {"question": "Why?", "options": ["One", "Two", " "]}, "A distractor cannot be empty."),
        ("edit", {"question": "x" * 2001, "options": ["A", "B", "C"]}, "at most 2,000 characters"),
        ("edit", {"question": "Why?", "options": []}, "This item has 3 options."),
        ("decide", {"decision": "rejected"}, "Give a reason"),
        ("decide", {"decision": "rejected", "reason": "other"}, "The reason cannot be empty."),
        ("restore", {"number": 1}, "no earlier revision 1"),
        ("comment", {"text": " "}, "A comment cannot be empty."),
    ],
)
def test_it_refuses_what_cannot_be_used_and_changes_nothing(me, kind, body, message):
    before, response = me.card, me.send(kind, **body)
    assert response.status_code == 422
    assert message in response.text
    assert me.look() == before


def test_a_hard_fault_blocks_accepting_until_it_is_mended(me):
    assert list(me.edit(options=[ANSWER, FUMES, ANSWER.upper()]).json()["faults"]) == ["same_options"]
    assert "say the same. Mend that" in me.decide("accepted").text
    me.edit(options=[ANSWER, FUMES, SAFE])
    assert me.decide("accepted").json()["state"] == "accepted"


def test_an_override_needs_a_reason_and_must_name_every_hard_fault(me):
    me.edit(question="Why is it said to be cold?", options=[ANSWER, FUMES, ANSWER])
    both = ["narration", "same_options"]
    assert me.decide("accepted", overrides=both).status_code == 422
    assert me.decide("accepted", overrides=both[:1], note="Fine").status_code == 422
    assert "in spite of “Mentions the narration”" in me.decide("accepted", overrides=both, note="Fine").text
    assert [(each.overridden, each.note) for each in rows(Review)] == [(both, "Fine")]


def test_rejecting_an_item_clears_its_twin_until_that_is_undone(me, owner, world):
    twin = Reviewer(owner, add_item(world.recording, "Why is the flask being chilled?"))
    assert twin.card["flags"] == ["duplicate"]
    me.decide("rejected")
    assert twin.look()["flags"] == []
    me.undo(me.last)
    assert twin.look()["flags"] == ["duplicate"]


def test_only_a_distractor_that_is_offered_joins_the_candidates(me):
    me.edit(options=[ANSWER, "So that fumes stay low", SAFE])
    me.edit(options=[ANSWER, "So that fumes stay low", "To keep it clear"], offered=True)
    assert [(each["origin"] == "written by hand", each["text"]) for each in me.card["candidates"]] == [
        (False, FUMES),
        (False, SAFE),
        (False, "So that the acid goes slowly"),
        (True, "To keep it clear"),
    ]


def test_a_timed_candidate_is_offered_at_the_width_of_the_answer(owner, world):
    me = Reviewer(owner, add_item(world.recording, "When?", "stage2", spare=["450s-460s"]))
    assert me.card["candidates"][-1]["text"] == "440s-470s"


def test_moving_an_option_lifts_the_caveat_but_rewording_the_question_does_not(owner, world):
    me = Reviewer(owner, add_item(world.recording, "When?", "stage2", caveat="No room."))
    assert me.edit(question="When was it?").json()["flags"] == ["no_room"]
    assert me.edit(options=["300s-330s", "100s-130s", "700s-730s"]).json()["flags"] == []


def test_it_says_when_nobody_has_checked_a_visual_cue(owner, world):
    card = Reviewer(owner, add_item(world.recording, "When?", "stage3", cue="It clouds")).card
    assert "It clouds" in card["panels"]
    assert "Nobody has checked the visual cue" in card["panels"]


def test_an_earlier_revision_can_be_brought_back(me, item):
    me.edit(question="Why cool it?")
    assert me.send("restore", number=1).json()["question"] == "Why is the flask chilled?"
    assert len(rows(Revision, Revision.item_id == item.id)) == 2
    assert me.undo(me.last).json()["question"] == "Why cool it?"
    assert me.send("restore", number=2).status_code == 422


def test_differences_are_by_word():
    assert differences("keep the flask cold", "keep the beaker cold too") == [
        ("kept", "keep the"),
        ("removed", "flask"),
        ("added", "beaker"),
        ("kept", "cold"),
        ("added", "too"),
    ]


def test_with_everything_rejected_export_says_why_there_is_nothing(owner, world):
    for item in rows(Item):
        Reviewer(owner, item).decide("rejected")
    assert "no accepted items" in owner.get(f"/recordings/{world.recording.id}/export").text


def test_a_card_that_a_job_revises_while_it_is_read_has_the_new_wording(me, item, monkeypatch):
    read_history = history.of_item

    def after_a_revision(*arguments):
        monkeypatch.setattr(history, "of_item", read_history)
        with transaction() as db:
            questions.revise(db, fetch(db, Item, item.id), 1, None, question="Why cool it?")
        return read_history(*arguments)

    monkeypatch.setattr(history, "of_item", after_a_revision)
    assert (me.look()["question"], me.card["version"]) == ("Why cool it?", 2)
