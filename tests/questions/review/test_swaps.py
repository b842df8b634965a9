"""Changing who is in a contrast set, and the stale and broken sets that call for it."""

import pytest

from benchside.db import fetch, transaction
from benchside.db.tables import Item, Span, new_id
from benchside.db.tables.base import now
from benchside.questions import regeneration, slots
from benchside.questions import service as questions
from benchside.questions.review import history
from tests.support.contrast import add_set, load_remarks
from tests.support.desk import Reviewer, add_item, colleague, stored
from tests.support.set_desk import add_written, is_whole, items_of, queue_of, states, versions


@pytest.fixture
def recording(world, tmp_path):
    return load_remarks(tmp_path / "remarks")


@pytest.fixture
def members(recording):
    return items_of(add_set(recording))


@pytest.fixture
def spare(recording, members):
    return add_written(recording)


@pytest.fixture
def me(owner, members):
    return Reviewer(owner, members[0])


def offered(reviewer, place):
    return [each["id"] for each in reviewer.client.get(f"{reviewer.url}/replacements?place={place}").json()]


def swap(reviewer, place, item, **body):
    body = {"place": place, "incoming": item.id, "incoming_version": stored(item).item.version} | body
    return reviewer.send("swap", **body)


def change_span(item, **fields):
    with transaction() as db:
        fetch(db, Span, item.span_id).sqlmodel_update(fields)


def test_only_free_drafts_with_a_clip_and_an_answer_of_their_own_are_offered(
    owner, me, recording, members, spare
):
    add_set(recording)
    start, end = stored(members[1]).revision.window
    overlapping = add_item(recording, "Why near?", window_start=start + 5, window_end=end + 5)
    add_item(recording, "Why alike?", answer=me.card["options"][0])
    add_item(recording, "When?", "stage2")
    Reviewer(owner, add_item(recording, "Why accepted?")).decide("accepted")
    assert offered(me, 2) == [spare.id]
    assert set(offered(me, 1)) == {spare.id, overlapping.id}
    assert swap(me, 2, overlapping).status_code == 409
    assert Reviewer(owner, spare, answer_first=True).card["seen"]


def test_the_history_shows_no_change_to_an_answer_that_joined_or_left_a_set(me, members, spare):
    swap(me, 2, spare)
    with transaction() as db:
        left, joined = (
            next(each for each in history.of_item(db, item, [item.id]) if each.kind == "revision")
            for item in (members[2], spare)
        )
    assert left.differences == {}
    assert list(joined.differences) == ["Question", "Answer 1", "Answer 2"]


def test_a_member_that_never_had_distractors_is_rejected_out_and_can_be_regenerated(
    owner, me, members, spare
):
    change_id = new_id()
    for _ in range(2):
        swap(me, 2, spare, change_id=change_id)
    assert [each["id"] for each in me.card["members"]] == [members[0].id, members[1].id, spare.id]
    assert me.card["options"][2] == "So that no solvent escapes."
    assert (versions([*members, spare]), is_whole(spare), me.card["flags"]) == ([2] * 4, True, [])
    out = Reviewer(owner, members[2])
    assert (out.card["state"], "members" in out.card) == ("rejected", False)
    assert "was swapped out" in out.card["panels"]
    assert "Go back to it" not in out.card["panels"] + me.card["panels"]
    assert "was part of a contrast set" in out.send("restore", number=1).text
    assert "were not a set" in me.send("restore", number=1).text
    with transaction() as db:
        assert regeneration.obstacle(db, fetch(db, Item, members[2].id), distractors_only=False) is None


def test_a_member_goes_back_to_its_written_distractors(me, recording, spare):
    before = stored(spare).revision
    swap(me, 2, spare)
    swap(me, 2, add_written(recording))
    item, after = stored(spare)
    assert (item.state, after.contrast_set, after.answer_position) == ("draft", None, None)
    assert (after.question, after.distractors) == (before.question, before.distractors)


@pytest.mark.parametrize("place", [0, 2])
def test_undoing_a_swap_puts_all_four_back(me, members, spare, place):
    me.decide("accepted")
    before = me.card["options"]
    swap(me, place, spare)
    assert me.undo(me.last).json()["options"] == before
    assert (states([*members, spare]), is_whole(members[0])) == ([*["accepted"] * 3, "draft"], True)
    assert stored(spare).revision.contrast_set is None
    swap(me, place, spare)
    assert states([members[place]]) == ["rejected"]


def test_a_swap_is_not_undone_once_someone_has_worked_on_the_item_that_left(world, me, members, spare):
    swap(me, 2, spare)
    Reviewer(colleague(world.project), members[2]).edit(question="Why rinse?")
    assert "Colleague edited this item" in me.undo(me.last).text
    assert is_whole(spare)


def test_an_item_that_was_edited_since_it_was_offered_is_not_swapped_in(world, me, members, spare):
    Reviewer(colleague(world.project), spare).edit(question="Theirs?")
    assert swap(me, 2, spare, incoming_version=1).status_code == 409
    assert versions(members) == [1] * 3


def test_a_set_that_lacks_a_member_is_mended_by_a_swap(me, members, spare):
    with transaction() as db:
        questions.revise(db, fetch(db, Item, members[1].id), 1, None, contrast_set=None)
    assert (me.look()["members"][1], "This set is broken" in me.card["panels"]) == (None, True)
    with transaction() as db:
        assert "is broken" in regeneration.obstacle(
            db, fetch(db, Item, members[0].id), distractors_only=False
        )
    swap(me, 1, spare)
    assert (me.card["broken"], me.decide("accepted").status_code) == (False, 200)


def test_a_reworded_span_makes_the_set_stale_until_it_is_kept(owner, me, recording, members):
    clip = stored(members[2]).revision.window
    change_span(members[2], quote="Other words")
    assert "The span of clip 3 now says" in me.look()["panels"]
    assert "stays out of new releases" in me.card["panels"]
    assert queue_of(owner, recording)["flags"] == {"stale": 3}
    with transaction() as db:
        assert not slots.find(db, recording, members[2].span_id, "stage1").due
    assert me.send("adopt", quote="Other words").json()["flags"] == []
    assert (versions(members), is_whole(members[0])) == ([2] * 3, True)
    assert (stored(members[2]).revision.quote, stored(members[2]).revision.window) == ("Other words", clip)


def test_a_span_that_has_moved_onto_another_clip_cannot_be_kept(me, members):
    start, end = stored(members[0]).revision.reference
    change_span(members[2], quote="Other words", start=start, end=end)
    assert "moved into another clip" in me.send("adopt", quote="Other words").text


def test_a_member_whose_span_is_deleted_can_be_swapped_out(me, members, spare):
    change_span(members[1], deleted_at=now())
    assert "The span of clip 2 has been deleted" in me.look()["panels"]
    assert swap(me, 1, spare).json()["flags"] == []


def test_an_item_that_leaves_does_not_go_back_to_an_edit_that_was_undone(owner, me, recording, spare):
    editor, question = Reviewer(owner, spare), stored(spare).revision.question
    editor.edit(question="Why the slip?")
    editor.undo(editor.last)
    swap(me, 2, spare)
    assert swap(me, 2, add_written(recording)).is_success
    assert stored(spare).revision.question == question
