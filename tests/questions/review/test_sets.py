"""A contrast set is reviewed as one thing, whichever member a request names."""

from collections import Counter
from types import SimpleNamespace

import pytest

from benchside.db import fetch, transaction
from benchside.db.tables import HumanAnswer, Item, Recording, Review, new_id
from benchside.questions import service as questions
from benchside.questions.findings import recheck
from tests.support.contrast import add_set, load_remarks
from tests.support.desk import Reviewer, colleague, need_reviewers, stored
from tests.support.set_desk import is_whole, items_of, queue_of, states, versions
from tests.support.world import rows


@pytest.fixture
def recording(world, tmp_path):
    return load_remarks(tmp_path / "remarks")


@pytest.fixture
def members(recording):
    return items_of(add_set(recording))


@pytest.fixture
def me(owner, members):
    return Reviewer(owner, members[1])


@pytest.fixture
def bulk(owner, recording):
    def send(change_id, /, **body):
        return owner.put(f"/projects/{recording.project_id}/decisions/{change_id}", json=body).json()

    return send


def test_a_set_gets_one_vote_from_each_reviewer_and_counts_once(owner, world, recording, members, me):
    need_reviewers(owner, world.project, 2)
    other = Reviewer(colleague(world.project), members[2])
    assert me.decide("accepted").json()["state"] == "voted"
    assert queue_of(owner, recording)["states"] == {"voted": 3}
    assert other.decide("rejected").json()["state"] == "split"
    other.decide("rejected", settles=True)
    assert states(members) == ["rejected"] * 3
    assert "\n1,2,2,0,0.0," in owner.get(f"/projects/{world.project.id}/statistics/reviewers").text


def test_every_member_shows_the_same_three_clips_and_answers(owner, members):
    cards = [Reviewer(owner, item).card for item in members]
    assert all(
        (card["options"], card["members"]) == (cards[0]["options"], cards[0]["members"]) for card in cards
    )
    for option, shown, item in zip(cards[0]["options"], cards[0]["members"], members, strict=True):
        revision = stored(item).revision
        assert (option, shown["quote"], shown["act"]) == (revision.answer, revision.quote, revision.cue)
        assert shown["clip"] == list(revision.window)


def test_the_queue_has_a_row_for_each_set_and_counts_items(owner, recording, members, me):
    second = items_of(add_set(recording))
    queue = queue_of(owner, recording)
    assert (len(queue["entries"]), queue["states"]) == (2, {"draft": 6})
    listed = [queue["sets"][entry[0]][0] for entry in queue["entries"]]
    assert listed == [sorted(item.id for item in each) for each in (members, second)]
    me.decide("accepted")
    queue = queue_of(owner, recording, state="accepted")
    assert (queue["entries"][0][1], queue["states"]) == (me.card["stamp"], {"draft": 3, "accepted": 3})


def test_the_filter_for_sets_appears_with_the_first_set(owner, world, recording):
    url = f"/projects/{world.project.id}"
    assert "Contrast sets" not in owner.get(f"{url}/review").text
    add_set(recording)
    assert "Contrast sets" in owner.get(f"{url}/review").text
    found = [
        owner.get(f"{url}/queue?state=all&distractors={kind}").json() for kind in ("contrast", "written")
    ]
    assert [each["states"] for each in found] == [{"draft": 3}, {"accepted": 3}]


def test_one_edit_revises_all_three_and_one_undo_takes_it_back(me, members):
    first, _, third = before = me.card["options"]
    me.decide("accepted")
    change_id = new_id()
    for _ in range(2):
        me.edit(change_id=change_id, question="Why this?", options=[first, "To cool it.", third])
    assert (versions(members), states(members), is_whole(members[0])) == ([2] * 3, ["draft"] * 3, True)
    assert [stored(item).revision.answer for item in members] == [first, "To cool it.", third]
    assert "Answer 2" in me.card["panels"]
    assert me.undo(change_id).json()["options"] == before
    assert (states(members), is_whole(members[0])) == (["accepted"] * 3, True)


def test_an_edit_cannot_give_two_clips_one_answer(me, members):
    first, _, third = me.card["options"]
    assert "an answer of its own" in me.edit(options=[first, first, third]).text
    assert versions(members) == [1] * 3


def test_a_change_through_another_member_is_a_conflict(world, me, members):
    Reviewer(colleague(world.project), members[2]).edit(question="Theirs?")
    for response in (me.edit(question="Mine?"), me.decide("rejected")):
        assert (response.status_code, response.text[:25]) == (409, "Colleague edited this set")


def test_two_who_agree_on_a_set_are_both_recorded(world, me, members):
    Reviewer(colleague(world.project), members[2]).decide("accepted")
    assert me.decide("accepted").status_code == 200
    reviews = Counter(review.account_id for review in rows(Review) if review.account_id)
    assert list(reviews.values()) == [3, 3]


def test_going_back_restores_all_three(me, members):
    before = me.card["options"]
    me.edit(options=["To cool it.", "To dry it.", "To mix it."])
    me.send("restore", number=1)
    assert [stored(item).revision.answer for item in members] == before
    assert is_whole(members[0])


def test_a_hard_fault_is_told_once_and_overridden_for_the_set(me, members):
    assert me.edit(question="Why is that said?").json()["panels"].count("Mentions the narration") == 1
    assert "accept it with a reason" in me.decide("accepted").text
    me.decide("accepted", overrides=["narration"], note="It is written on the label.")
    assert states(members) == ["accepted"] * 3


def test_a_finding_names_the_answers_as_the_set_numbers_them(me):
    options = ["To keep the glass flask dry.", "To mix it.", "So as to keep the glass flask dry"]
    assert me.edit(options=options).json()["faults"] == {
        "same_options": "Answer 1 and answer 3 say the same."
    }


def test_a_bulk_decision_that_names_one_member_is_made_and_undone_for_all(bulk, me, members):
    change_id, body = new_id(), {"kind": "decide", "decision": "rejected", "reason": "wrong"}
    outcome = bulk(change_id, **body, stamps={members[2].id: me.card["stamp"]})
    assert (len(outcome["done"]), states(members)) == (3, ["rejected"] * 3)
    assert len(bulk(new_id(), kind="undo", change_id=change_id)["done"]) == 3
    assert states(members) == ["draft"] * 3
    assert len(bulk(new_id(), **body, stamps={members[2].id: "v1"})["overtaken"]) == 3


def test_a_broken_set_is_never_accepted(bulk, me, recording, members):
    with transaction() as db:
        questions.revise(db, fetch(db, Item, members[2].id), 1, None, question="Another?")
        recheck(db, fetch(db, Recording, recording.id))
    assert me.edit(question="Mine?").status_code == 409
    assert (me.look()["broken"], me.card["flags"]) == (True, ["broken_set"])
    me.decide("rejected")
    assert "Mend it by a swap" in me.decide("accepted", overrides=["broken_set"], note="Anyway").text
    stamps = {members[0].id: me.card["stamp"]}
    assert len(bulk(new_id(), kind="decide", decision="accepted", stamps=stamps)["faulty"]) == 3
    assert not me.edit(question="Why this?").json()["broken"]


def test_a_hidden_member_shows_nothing_of_the_others(owner, members):
    cards = [Reviewer(owner, item, answer_first=True).card | {"id": "", "clip": ""} for item in members]
    assert cards[0] == cards[1] == cards[2]
    assert (cards[0]["seen"], "members" in cards[0]) == (False, False)


def test_a_person_answers_one_clip_of_a_set(owner, members):
    one, two = (Reviewer(owner, item, answer_first=True) for item in members[:2])
    options = one.card["options"]
    assert one.answer(options[2]).json()["flags"] == ["missed"]
    two.answer(options[1])
    assert [(each.correct, each.counted) for each in rows(HumanAnswer)] == [(False, True)]
    assert "Clip 1: You missed it" in two.card["panels"]


def test_seeing_the_set_through_one_member_counts_for_all(owner, me, members):
    blind = Reviewer(owner, members[0], answer_first=True)
    assert blind.card["seen"]
    blind.answer(blind.card["options"][0])
    assert [(each.correct, each.counted) for each in rows(HumanAnswer)] == [(True, False)]


def test_a_bulk_decision_and_its_undoing_commit_whole_sets_step_by_step(
    owner, recording, members, monkeypatch
):
    items, rejected = [*members, *items_of(add_set(recording))], []
    monkeypatch.setattr("benchside.questions.review.bulk.RECHECKED_STEP_SIZE", 1)
    pause = SimpleNamespace(monotonic=float, sleep=lambda _: rejected.append(states(items).count("rejected")))
    monkeypatch.setattr("benchside.db.session.time", pause)
    url, change_id = f"/projects/{recording.project_id}/decisions", new_id()
    stamps = {entry[0]: entry[1] for entry in queue_of(owner, recording)["entries"]}
    change = {"kind": "decide", "decision": "rejected", "reason": "recall", "stamps": stamps}
    assert len(owner.put(f"{url}/{change_id}", json=change).json()["done"]) == 6
    undone = owner.put(f"{url}/{new_id()}", json={"kind": "undo", "change_id": change_id})
    assert len(undone.json()["done"]) == 6
    assert [count for count in rejected if count not in (0, 6)] == [3, 3]
