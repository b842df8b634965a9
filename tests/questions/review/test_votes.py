"""Review in a project whose items need more than one reviewer."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlmodel import col

from benchside.db import transaction
from benchside.db.tables import Account, Item, Review, new_id
from benchside.questions import service as questions
from benchside.questions.review import cards, queue_parts
from benchside.recordings import service as recordings
from benchside.releases import service as releases
from benchside.releases.review_figures import ReviewFigures
from tests.support.desk import Reviewer, add_item, colleague, need_reviewers, stored
from tests.support.world import rows

SECRET = "The flask is warm"


@pytest.fixture(autouse=True)
def two_needed(owner, world):
    need_reviewers(owner, world.project, 2)


@pytest.fixture
def third(world, item):
    return Reviewer(colleague(world.project, "Third"), item)


def state(item):
    return stored(item).item.state


def queue_of(client, world, part="", **filters):
    return client.get(f"/projects/{world.project.id}/queue{part}", params=filters).json()


def listed(client, world, part="", **filters):
    return [entry[0] for entry in queue_of(client, world, part, **filters)["entries"]]


def in_bulk(client, world, body):
    change_id = new_id()
    reply = client.put(f"/projects/{world.project.id}/decisions/{change_id}", json=body).raise_for_status()
    return change_id, reply.json()


def accept_all(client, world):
    stamps = {entry[0]: entry[1] for entry in queue_of(client, world)["entries"]}
    return in_bulk(client, world, {"kind": "decide", "decision": "accepted", "stamps": stamps})


def figures(world):
    with transaction() as db:
        return ReviewFigures.measure(db, [world.recording.id], 2)


@pytest.mark.parametrize(
    ("first", "second", "stored_state", "shown"),
    [
        ("accepted", "accepted", "accepted", "accepted"),
        ("rejected", "rejected", "rejected", "rejected"),
        ("accepted", "rejected", "draft", "split"),
    ],
)
def test_two_votes_decide_or_split(me, other, item, world, first, second, stored_state, shown):
    assert me.decide(first).json()["state"] == "voted"
    assert me.decide(first).json()["state"] == "voted"
    for part in ("", "/first"):
        assert (listed(me.client, world, part), listed(other.client, world, part)) == ([], [item.id])
        assert listed(me.client, world, part, state="voted") == [item.id]
    assert other.decide(second).json()["state"] == shown
    assert state(item) == stored_state
    assert item.id in listed(me.client, world, "/first", state=shown)


def test_votes_at_the_same_moment_both_count(me, other, item):
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(lambda each: each.decide("accepted").is_success, (me, other)))
    assert state(item) == "accepted"


def test_what_a_reviewer_is_shown_does_not_depend_on_the_other_s_vote(me, other, item, world):
    def shown():
        project = f"/projects/{world.project.id}"
        queues = [f"{project}/queue{part}?state=all" for part in ("", "/first", "/outline")]
        pages = [
            f"{me.url}/card",
            *queues,
            f"/recordings/{world.recording.id}/questions",
            f"{project}/statistics",
        ]
        return [me.client.get(each).raise_for_status().text.replace(other.last, "") for each in pages]

    other.decide("accepted")
    if_accepted = shown()
    other.send("comment", text=SECRET)
    other.decide("rejected", note=SECRET)
    assert shown() == if_accepted
    assert "Colleague" not in me.look()["panels"]
    log = me.client.get(f"/projects/{world.project.id}/activity").text
    assert "voted on an item" in log
    assert "rejected" not in log
    assert "accepted an" not in log
    assert me.decide("accepted").json()["panels"].count(SECRET) == 3


def test_a_conflict_names_the_edit_and_not_the_vote_after_it(me, other, third):
    other.edit(question="Theirs?")
    third.look()
    third.decide("rejected")
    assert me.decide("accepted").text == "Colleague edited this item before your change arrived."


def test_settling_decides_and_leaves_agreement_as_it_was(me, other, third, item, world):
    assert third.decide("accepted", settles=True).status_code == 409
    me.decide("accepted")
    other.decide("rejected")
    before = figures(world).agreement
    assert third.look()["settles"]
    assert third.decide("accepted", settles=True).json()["state"] == "accepted"
    assert "settled as accepted" in other.decide("rejected", settles=True).text
    assert figures(world).agreement == before
    assert third.undo(third.last).json()["state"] == "split"


def test_an_edit_asks_for_new_votes_and_undoing_it_brings_the_old_back(me, other, item):
    other.decide("rejected", note=SECRET)
    assert me.edit(question="Mine?").is_success
    edit = me.last
    assert SECRET not in me.card["panels"]
    assert other.look()["state"] == "draft"
    me.undo(edit)
    assert other.look()["state"] == "voted"
    me.edit(question="Mine?")
    me.send("restore", number=1)
    assert other.look()["state"] == "draft"


def test_undo_takes_back_only_one_s_own_vote(me, other, item):
    me.decide("accepted")
    other.decide("accepted")
    assert other.undo(me.last).status_code == 409
    assert me.undo(me.last).json()["state"] == "draft"
    assert other.look()["state"] == "voted"
    assert other.undo(other.last).json()["state"] == "draft"


def test_undoing_a_change_of_mind_brings_back_the_first_vote(me, other, item):
    me.decide("accepted")
    me.decide("rejected")
    me.undo(me.last)
    assert other.decide("accepted").json()["state"] == "accepted"


def test_a_slip_is_forgotten_but_not_a_change_of_mind_in_sight_of_the_other_vote(me, other, world):
    me.decide("rejected")
    me.undo(me.last)
    me.decide("accepted")
    other.decide("rejected")
    other.undo(other.last)
    assert other.decide("accepted").json()["state"] == "accepted"
    assert (figures(world).agreement.votes, figures(world).agreement.agreeing) == (2, 0)


@pytest.mark.parametrize("undone", [False, True])
def test_a_late_vote_is_not_independent_even_from_an_earlier_reading(me, other, third, world, undone):
    me.decide("accepted")
    other.decide("accepted")
    assert "Colleague" in third.client.get(f"{third.url}/card").text
    if undone:
        other.undo(other.last)
    assert third.decide("rejected").json()["state"] == "split"
    assert (figures(world).agreement.votes, figures(world).agreement.agreeing) == (2, 1)


def test_after_the_number_is_raised_only_those_who_never_saw_the_item_are_independent(owner, me, item, world):
    need_reviewers(owner, world.project, 1)
    me.decide("accepted")
    onlooker = Reviewer(colleague(world.project, "Onlooker"), item)
    need_reviewers(owner, world.project, 3)
    onlooker.decide("accepted")
    assert figures(world).agreement is None
    Reviewer(colleague(world.project, "Newcomer"), item).decide("rejected")
    assert (figures(world).agreement.votes, figures(world).agreement.agreeing) == (2, 0)


@pytest.mark.parametrize(("numbers", "votes"), [((3, 4), 3), ((2, 3), 2)])
def test_votes_that_a_lower_number_showed_stay_seen(owner, me, other, third, world, numbers, votes):
    need_reviewers(owner, world.project, 3)
    me.decide("accepted")
    other.decide("rejected")
    for number in numbers:
        need_reviewers(owner, world.project, number)
    third.decide("accepted")
    assert figures(world).agreement.votes == votes


def test_one_s_own_earlier_decision_is_no_sight_of_another_s(owner, me, item, world):
    need_reviewers(owner, world.project, 1)
    me.decide("rejected")
    need_reviewers(owner, world.project, 2)
    me.edit(question="Mine?")
    me.decide("accepted")
    Reviewer(colleague(world.project), item).decide("accepted")
    assert figures(world).agreement.votes == 2


def test_an_item_that_is_decided_while_it_is_read_is_not_called_split(me, other, item, world):
    with transaction() as db:
        read_before = db.get(Item, item.id)
        me.decide("accepted")
        other.decide("accepted")
        assert cards.of_item(db, read_before, world.owner, answer_first=False).facts["state"] == "accepted"


def test_a_vote_makes_a_draft_touched(me, item):
    me.decide("accepted")
    with transaction() as db:
        assert (state(item), questions.untouched_drafts(db, col(Item.id) == item.id)) == ("draft", set())


def test_undo_after_the_number_is_lowered_counts_the_vote_that_is_left(owner, me, other, item, world):
    me.decide("accepted")
    other.decide("accepted")
    [last] = rows(Review, Review.completes)
    need_reviewers(owner, world.project, 1)
    other.undo(last.change_id)
    assert state(item) == "accepted"


def test_changing_the_number_and_back_restores_every_state(owner, me, other, item, world):
    def states():
        return {each.id: each.state for each in rows(Item)}

    need_reviewers(owner, world.project, 1)
    me.decide("accepted")
    other.look()
    other.decide("rejected")
    before = states()
    assert "1 item went back" in need_reviewers(owner, world.project, 2).text
    assert states() == before | {item.id: "draft"}
    assert (me.look()["state"], other.look()["state"]) == ("draft", "voted")
    assert "rejected an item" not in owner.get(f"/projects/{world.project.id}/activity").text
    assert "too few" in need_reviewers(owner, world.project, 3).text
    need_reviewers(owner, world.project, 1)
    assert states() == before
    assert "1 to 5" in owner.put(f"/projects/{world.project.id}/reviewers", data={"number": 0}).text


def test_bulk_decisions_are_votes_that_remember_what_was_not_opened(owner, world, item):
    ahead, opened = (add_item(world.recording, text) for text in ("Why stir it?", "What is the ice for?"))
    second = colleague(world.project)
    Reviewer(owner, ahead, ahead=True)
    Reviewer(owner, opened)
    stamps = {entry[0]: entry[1] for entry in queue_of(second, world)["entries"]}
    change_id, reply = accept_all(owner, world)
    assert (len(reply["done"]), state(item)) == (3, "draft")
    assert sorted(each.unopened for each in rows(Review)) == [False, True, True]
    in_bulk(second, world, {"kind": "decide", "decision": "accepted", "stamps": stamps})
    accepted = figures(world).accepted
    assert (state(item), accepted.unopened, accepted.partly_unopened) == ("accepted", 2, 1)
    assert len(in_bulk(owner, world, {"kind": "undo", "change_id": change_id})[1]["done"]) == 3
    assert (len(listed(owner, world)), len(listed(second, world, state="voted"))) == (3, 3)


def test_three_reviewers_at_work_at_once_waste_no_vote(owner, world, monkeypatch):
    monkeypatch.setattr(queue_parts, "PART_SIZE", 2)
    items = {item.id: item for item in (add_item(world.recording, f"Why step {n}?") for n in range(15))}
    clients = [owner, colleague(world.project), colleague(world.project, "Third")]
    queues = [listed(client, world) for client in clients]
    assert [listed(client, world, "/first") for client in clients] == [each[:2] for each in queues]
    with transaction() as db:
        allocations = [queue_parts.Allocation.of(db, world.project.id, each.id) for each in rows(Account)]
        scope, filters = col(Item.id).in_(items), queue_parts.QueueFilter()
        allocated = [queue_parts.queue.of_items(db, scope, filters, each) for each in allocations]
    shares = [entry.id for found, own in allocated for entry in found.entries[:own]]
    assert sorted(shares) == sorted([*items, *items])


def test_agreement_matches_a_hand_worked_value_and_is_frozen_with_a_release(owner, world):
    """Three pairs accept, one rejects and one is split: 7 accepts and 3 rejects. α = 1 - 9·2 / (2·7·3)."""
    second, project = colleague(world.project), f"/projects/{world.project.id}"
    texts = (
        "Why stir it?",
        "What is the ice for?",
        "Why wear goggles here?",
        "Why wait?",
        "How is it dried?",
    )
    for text, pair in zip(texts, ("aa", "aa", "aa", "rr", "ar"), strict=True):
        item = add_item(world.recording, text)
        for client, vote in zip((owner, second), pair, strict=True):
            Reviewer(client, item).decide("accepted" if vote == "a" else "rejected").raise_for_status()
    agreement = figures(world).agreement
    assert (agreement.agreeing, agreement.alpha) == (0.8, pytest.approx(4 / 7))
    with transaction() as db:
        release = releases.freeze(db, None, recordings.Selection(world.project, [world.recording]), "v1")
    assert "| Krippendorff’s α | 0.57 |" in release.card
    assert "| Items on which all agree | 80.0% |" in release.card
    item = add_item(world.recording, "Why is the lid on?")
    for client in (owner, second):
        Reviewer(client, item).decide("rejected")
    assert "5,2,10,0,80.0,0.571" in owner.get(f"{project}/statistics/reviewers?release={release.id}").text
    assert "6,2,12,0,83.3" in owner.get(f"{project}/statistics/reviewers").text
