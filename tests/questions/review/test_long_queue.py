"""A queue that is too long to send whole, and bulk decisions on many items."""

import random
from contextlib import contextmanager
from uuid import UUID

import pytest
from sqlalchemy import event
from sqlmodel import select

from benchmarks import large_project
from benchside.db import engine, transaction
from benchside.db.tables import (
    IS_CURRENT,
    Finding,
    HumanAnswer,
    Item,
    Recording,
    Review,
    ReviewStep,
    Revision,
    new_id,
)
from benchside.questions.review import queue_parts
from benchside.questions.review.queue_parts import PART_SIZE
from tests.support.desk import add_item
from tests.support.world import rows


def long_queue(recordings, items_each):
    project = large_project.build(f"long{recordings}", recordings, items_each)
    return project, f"/projects/{project.id}"


def vary(project):
    """Give items every state, flag and kind that bears on their order."""
    chance = random.Random(0)
    query = select(Item, Revision).join(Revision, IS_CURRENT).join(Recording)
    query = query.where(Recording.project_id == project.id).order_by(Recording.name, Item.annotation_id)
    with transaction() as db:
        for number, (item, revision) in enumerate(db.exec(query).all()):
            item.state = chance.choice(["draft", "draft", "accepted", "rejected"])
            item.doubt = chance.choice([0, 0, 0, 1, 10])
            revision.contrast_set = f"set{number // 6}" if number % 6 < 3 else None
            revision.quote += "Reworded." * (chance.random() < 0.1)
            for check in ("guessable", "doubtful_key"):
                if chance.random() < 0.15:
                    db.add(Finding(item_id=item.id, check=check, message="It failed."))
            if chance.random() < 0.2:
                db.add(HumanAnswer(revision_id=revision.id, choice="", correct=number % 2, counted=True))


@contextmanager
def counting_queries():
    queries = []

    def count(*_):
        queries.append(None)

    event.listen(engine(), "before_cursor_execute", count)
    yield queries
    event.remove(engine(), "before_cursor_execute", count)


@pytest.mark.slow
def test_the_parts_agree_with_the_whole_queue(owner, monkeypatch):
    monkeypatch.setattr(queue_parts, "PART_SIZE", 5)
    project, url = long_queue(3, 48)
    vary(project)
    narrowings = [{"answer_first": True}, {"distractors": "contrast"}, {"distractors": "written"}]
    narrowings += [{}, {"stage": "stage1"}, *({"check": each} for each in ("stale", "missed", "guessable"))]
    for filters in ({"state": state} | each for state in ("draft", "rejected", "all") for each in narrowings):
        whole, first, outline = (
            owner.get(f"{url}/queue{part}", params=filters).json() for part in ("", "/first", "/outline")
        )
        assert first["entries"] == whole["entries"][:5], filters
        assert first["sets"] == {
            id_: whole["sets"][id_] for id_, *_ in first["entries"] if id_ in whole["sets"]
        }
        assert [each[:3] for each in outline["entries"]] == [each[:3] for each in whole["entries"]]
        assert outline["members"] == {id_: members for id_, (members, _) in whole["sets"].items()}
        assert (outline["states"], outline["flags"]) == (whole["states"], whole["flags"])


@pytest.mark.parametrize("answer_first", [False, True])
def test_entries_are_fetched_by_id_with_their_sets_and_only_from_the_project(owner, world, answer_first):
    project, url = long_queue(1, 24)
    vary(project)
    whole = owner.get(f"{url}/queue", params={"state": "all", "answer_first": answer_first}).json()
    ids = [*(each[0] for each in whole["entries"]), add_item(world.recording, "Why elsewhere?").id]
    part = owner.get(f"{url}/queue/entries", params={"item": ids, "answer_first": answer_first}).json()
    assert (part["entries"], part["sets"]) == (whole["entries"], whole["sets"])
    assert any(each[6] for each in part["entries"]) != answer_first
    assert owner.get(f"{url}/queue/entries", params={"item": ids[:1] * (PART_SIZE + 1)}).status_code == 422


def test_the_first_response_is_small_and_the_outline_has_no_text(owner):
    _, url = long_queue(2, 100)
    first, outline = (owner.get(f"{url}/queue/{part}") for part in ("first", "outline"))
    assert (len(first.json()["entries"]), len(outline.json()["entries"])) == (PART_SIZE, 200)
    assert len(first.content) < 15_000
    assert "experimenter" in first.text
    assert "experimenter" not in outline.text


def test_a_bulk_decision_and_its_undoing_take_the_same_few_queries_for_any_number_of_items(owner):
    counts, done = [], []
    for url in (long_queue(1, 8)[1], long_queue(4, 50)[1]):
        stamps = dict(each[:2] for each in owner.get(f"{url}/queue").json()["entries"])
        change_id, accept = new_id(), {"kind": "decide", "decision": "accepted", "stamps": stamps}
        with counting_queries() as queries:
            accepted = owner.put(f"{url}/decisions/{change_id}", json=accept).json()["done"]
            undone = owner.put(f"{url}/decisions/{new_id()}", json={"kind": "undo", "change_id": change_id})
        assert sorted(undone.json()["done"]) == sorted(accepted)
        counts.append(len(queries))
        done += accepted
    assert counts[0] == counts[1] < 40
    assert len(done) > 180
    steps, reviews = (rows(table) for table in (ReviewStep, Review))
    assert sorted((each.item_id, each.number, each.state_before, each.stands) for each in steps) == [
        (id_, number, state, False)
        for id_ in sorted(done)
        for number, state in enumerate(["draft", "accepted"])
    ]
    in_order = sorted(reviews, key=lambda each: (each.revision_id, each.created_at))
    assert [(each.decision, each.is_undo, each.overridden) for each in in_order] == len(done) * [
        ("accepted", False, []),
        ("draft", True, []),
    ]
    assert all(str(UUID(each.id)) == each.id for each in (*steps, *reviews))
