import pytest

from benchside.db import transaction
from benchside.db.tables import Item, Revision, Span, new_id
from benchside.questions import staleness
from tests.support.desk import Reviewer
from tests.support.studio import Studio
from tests.support.world import LINES, load, rows, write_items, write_labels

REWORDED = "Gloves on because the base burns."


@pytest.fixture
def studio(owner, world):
    return Studio(owner, world.recording)


def stale(recording):
    with transaction() as db:
        return {each.item.key: each.cause for each in staleness.of_recording(db, recording.id).values()}


def reword(studio, text):
    assert studio.reload().send(corrections=[studio.rewriting(2, 1, text)]).status_code == 200


@pytest.mark.parametrize(("text", "cause"), [(REWORDED, "reworded"), ("Gloves on.", "gone")])
def test_an_item_is_stale_for_as_long_as_its_words_differ(studio, world, text, cause):
    reword(studio, "Mittens on 🧤 because the acid burns <b>skin</b>.")
    assert stale(world.recording) == {}
    reword(studio, text)
    assert stale(world.recording) == {"gloves:stage1": cause}
    reword(studio, LINES[2])
    assert stale(world.recording) == {}


@pytest.mark.slow
def test_the_pages_count_the_items_of_a_deleted_span_until_they_are_rejected(studio, owner, world):
    (span,) = rows(Span, Span.annotation_id == "chill")
    studio.send(spans=[{"id": span.id, "version": "", "deleted": True}])
    item = rows(Item, Item.span_id == span.id)[0]
    me = Reviewer(owner, item)
    assert "Its span has been deleted" in me.card["panels"]
    assert len(owner.get(f"/projects/{world.project.id}/queue?state=all&check=stale").json()["entries"]) == 2
    assert "2 stale" in owner.get(f"/projects/{world.project.id}").text
    me.decide("rejected")
    assert "1 stale" in owner.get(f"/projects/{world.project.id}").text


def test_adopting_the_new_words_makes_a_draft_and_keeps_the_old_revision(studio, owner, world):
    reword(studio, REWORDED)
    (item,) = rows(Item, Item.annotation_id == "gloves")
    me = Reviewer(owner, item)
    assert me.send("adopt", quote="words seen earlier").status_code == 409
    card = me.send("adopt", quote="because the base burns").json()
    assert (card["version"], card["state"]) == (2, "draft")
    revisions = {each.number: each.quote for each in rows(Revision, Revision.item_id == item.id)}
    assert revisions == {1: "because the acid burns", 2: "because the base burns"}
    assert stale(world.recording) == {}


def test_items_whose_spans_never_had_a_transcript_are_not_stale(home, tmp_path):
    load(write_items(tmp_path / "vqa.json"), name="bench")
    load(write_labels(tmp_path / "l.json"), name="bench")
    assert all(item.span_id for item in rows(Item))
    with transaction() as db:
        assert staleness.of_recording(db, rows(Item)[0].recording_id) == {}


def test_accepting_in_bulk_skips_a_stale_item(studio, owner, world):
    reword(studio, REWORDED)
    (item,) = rows(Item, Item.annotation_id == "gloves")
    me = Reviewer(owner, item)
    me.decide("draft")
    change = {"kind": "decide", "decision": "accepted", "stamps": {item.id: me.card["stamp"]}}
    outcome = owner.put(f"/projects/{world.project.id}/decisions/{new_id()}", json=change).json()
    assert (outcome["done"], outcome["stale"], me.look()["state"]) == ([], [item.id], "draft")
