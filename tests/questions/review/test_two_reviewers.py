from concurrent.futures import ThreadPoolExecutor

import pytest

from benchside.db import fetch, transaction
from benchside.db.tables import Item, Review
from benchside.questions import service as questions
from tests.support.desk import Reviewer, stored
from tests.support.world import rows

ACTS = {
    "edit": lambda reviewer, text: reviewer.edit(question=text),
    "accept": lambda reviewer, _: reviewer.decide("accepted"),
    "reject": lambda reviewer, _: reviewer.decide("rejected"),
}


def rewritten_by_a_job(item):
    with transaction() as db:
        item = fetch(db, Item, item.id)
        questions.revise(db, item, item.version, None, question="The model's?")


@pytest.mark.parametrize(
    ("first", "second"), [("edit", "edit"), ("edit", "accept"), ("accept", "edit"), ("accept", "reject")]
)
def test_the_later_of_two_changes_is_refused(me, other, item, first, second):
    ACTS[first](other, "Theirs?")
    before, response = stored(item), ACTS[second](me, "Mine?")
    assert (response.status_code, response.text[:9]) == (409, "Colleague")
    assert stored(item) == before


def test_of_two_edits_at_the_same_moment_one_is_made(me, other, item):
    with ThreadPoolExecutor() as pool:
        responses = list(pool.map(ACTS["edit"], (me, other), ("Mine?", "Theirs?")))
    assert sorted(response.status_code for response in responses) == [200, 409]
    assert stored(item).item.version == 2


def test_two_who_agree_are_both_recorded(me, other):
    assert [each.decide("accepted").status_code for each in (other, me)] == [200, 200]
    assert len({review.account_id for review in rows(Review)}) == 2


def test_agreeing_about_different_wordings_is_a_conflict(me, other):
    other.edit(question="Theirs?")
    other.decide("accepted")
    assert me.decide("accepted").status_code == 409


def test_a_change_that_builds_on_a_refused_one_is_refused_too(me, other):
    other.edit(question="Theirs?")
    me.edit(question="Mine?")
    assert me.decide("accepted", stamp=me.last).status_code == 409


def test_nobody_accepts_a_rewrite_that_they_have_not_seen(me, item):
    me.edit(question="Mine?")
    edit = me.last
    rewritten_by_a_job(item)
    assert "was rewritten" in me.decide("accepted").text
    assert me.undo(edit).status_code == 409


def test_undo_goes_back_through_edits_and_decisions_to_an_imported_acceptance(owner, world):
    (item,) = rows(Item, Item.annotation_id == "gloves")
    me, trail = Reviewer(owner, item), []
    for act, text in [("edit", "One?"), ("edit", "Two?"), ("reject", "")]:
        before = (me.card["question"], me.card["state"])
        ACTS[act](me, text)
        trail.append((me.last, before))
    for change_id, before in reversed(trail):
        card = me.undo(change_id).json()
        assert (card["question"], card["state"]) == before
    assert before == ("Why gloves?", "accepted")


def test_undo_takes_back_only_one_s_own_last_change(me, other, item):
    me.decide("accepted")
    other.look()
    assert other.undo(me.last).status_code == 409
    other.decide("rejected")
    assert me.undo(me.last).status_code == 409
    assert stored(item).item.state == "rejected"
