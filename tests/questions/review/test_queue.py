import pytest

from benchside.db import transaction
from benchside.db.tables import new_id
from benchside.projects import service as projects
from benchside.recordings import service as recordings
from tests.support.desk import PROSE, Reviewer, add_item, colleague, stored

SOUND, FAULTY, TIMED = "Why stir?", "Why is that said?", "When was it weighed?"


@pytest.fixture
def items(world):
    with transaction() as db:
        second = recordings.get_or_create(db, world.project.id, "second")
    return {
        SOUND: add_item(world.recording, SOUND),
        TIMED: add_item(second, TIMED, "stage2"),
        FAULTY: add_item(second, FAULTY),
    }


@pytest.fixture
def queue(owner, world):
    return lambda **wanted: owner.get(f"/projects/{world.project.id}/queue", params=wanted).json()


@pytest.fixture
def bulk(owner, world):
    def send(change_id, /, **body):
        return owner.put(f"/projects/{world.project.id}/decisions/{change_id}", json=body).json()

    return send


def asked(queue):
    return [entry[3] for entry in queue["entries"]]


def stamps(queue):
    return {entry[0]: entry[1] for entry in queue["entries"]}


def states(items):
    return [stored(item).item.state for item in items.values()]


def test_doubtful_items_come_first_and_filters_combine(queue, items):
    assert asked(queue()) == [FAULTY, SOUND, TIMED]
    assert asked(queue(recording=items[TIMED].recording_id)) == [FAULTY, TIMED]
    assert asked(queue(recording=items[TIMED].recording_id, stage="stage2")) == [TIMED]
    assert asked(queue(check="narration")) == [FAULTY]
    assert [len(asked(queue(state=state))) for state in ("accepted", "rejected", "all")] == [3, 0, 6]
    assert (queue()["states"], queue()["flags"]) == ({"draft": 3, "accepted": 3}, {"narration": 1})


def test_a_missed_item_moves_up_and_can_be_filtered_on(owner, queue, items):
    Reviewer(owner, items[TIMED], answer_first=True).answer("100s-130s")
    assert asked(queue()).index(TIMED) < asked(queue()).index(SOUND)
    assert asked(queue(check="missed")) == [TIMED]


def test_an_unknown_filter_is_explained(owner, world):
    response = owner.get(f"/projects/{world.project.id}/review?check=spelling")
    assert response.status_code == 422
    assert "choose one of stale, missed" in response.text


def test_an_item_s_address_lists_its_recording_unless_it_has_filters(owner, items):
    url = f"/items/{items[TIMED].id}"
    assert 'data-title="second" selected' in owner.get(url).text
    assert 'data-title="All recordings" selected' in owner.get(f"{url}?state=draft").text


def test_bulk_accepting_skips_hard_faults_and_can_be_undone(queue, bulk, items):
    change_id, body = new_id(), {"kind": "decide", "decision": "accepted", "stamps": stamps(queue())}
    for _ in range(2):
        outcome = bulk(change_id, **body)
        assert (len(outcome["done"]), outcome["faulty"]) == (2, [items[FAULTY].id])
    assert states(items) == ["accepted", "accepted", "draft"]
    assert len(bulk(new_id(), kind="undo", change_id=change_id)["done"]) == 2
    assert states(items) == ["draft"] * 3


def test_neither_a_bulk_decision_nor_its_undoing_overwrites_a_colleague(world, queue, bulk, items):
    change_id, seen, client = new_id(), stamps(queue()), colleague(world.project)
    Reviewer(client, items[SOUND]).edit(options=["To mix it", *PROSE["distractors"]])
    outcome = bulk(change_id, kind="decide", decision="rejected", reason="recall", stamps=seen)
    assert outcome["overtaken"] == [items[SOUND].id]
    Reviewer(client, items[TIMED]).decide("accepted")
    assert bulk(new_id(), kind="undo", change_id=change_id)["overtaken"] == [items[TIMED].id]
    assert states(items) == ["draft", "accepted", "draft"]


def test_the_queue_s_stamps_follow_changes(owner, queue, items):
    me = Reviewer(owner, items[SOUND])
    me.edit(question="Why swirl?")
    me.decide("accepted")
    assert stamps(queue(state="all"))[items[SOUND].id] == me.card["stamp"] == me.last


def test_another_project_s_items_are_out_of_reach(world, queue, bulk):
    with transaction() as db:
        elsewhere = recordings.get_or_create(db, projects.create(db, "elsewhere").id, "theirs")
    item = add_item(elsewhere, SOUND)
    assert asked(queue(recording=elsewhere.id)) == []
    assert bulk(new_id(), kind="decide", decision="accepted", stamps={item.id: "v1"})["done"] == []
    assert stored(item).item.state == "draft"
