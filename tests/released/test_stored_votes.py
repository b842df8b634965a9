"""Decisions from before there were votes."""

import shutil

import pytest
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlmodel import col

from benchside.db import engine, fetch, transaction
from benchside.db.migrations import alembic_config, open_home
from benchside.db.tables import IS_STANDING, Account, Item, Project, Review, Revision, new_id
from benchside.questions.review import reviewers_needed
from tests.released.test_homes import each_version, unpacked
from tests.support.desk import Reviewer, add_item, colleague
from tests.support.world import rows


def states():
    return {item.id: item.state for item in rows(Item)}


def need(number):
    with transaction() as db:
        for project in rows(Project):
            reviewers_needed.change(db, rows(Account)[0], fetch(db, Project, project.id), number)


@each_version
def test_a_stored_decision_is_one_vote(stored, home, database_url):
    if database_url:
        pytest.skip("a home's own database is SQLite")
    engine().dispose()
    shutil.rmtree(home)
    unpacked(stored / "home.zip", home)
    open_home()
    before, votes = states(), rows(Review, IS_STANDING)
    voted = {rows(Revision, Revision.id == vote.revision_id)[0].item_id: vote.decision for vote in votes}
    assert voted
    assert voted.items() <= before.items()
    need(2)
    assert states() == before | dict.fromkeys(voted, "draft")
    need(1)
    assert states() == before


def test_the_migration_works_out_what_a_vote_records_today(owner, world):
    texts = ("Why stir it?", "What is the ice for?", "Why wait?", "How is it dried?", "Why is the lid on?")
    overturned, edited, undone, *in_bulk = (add_item(world.recording, text) for text in texts)
    other, me = colleague(world.project), Reviewer(owner, overturned)
    me.decide("accepted")
    Reviewer(other, overturned).decide("rejected")
    me = Reviewer(owner, edited)
    me.decide("accepted")
    me.edit(question="Mine?")
    me = Reviewer(owner, undone)
    me.decide("rejected")
    me.undo(me.last)
    Reviewer(owner, in_bulk[0])
    body = {"kind": "decide", "decision": "accepted", "stamps": {item.id: "v1" for item in in_bulk}}
    owner.put(f"/projects/{world.project.id}/decisions/{new_id()}", json=body).raise_for_status()
    migration = ScriptDirectory.from_config(alembic_config()).get_revision("0004").module
    with engine().connect() as connection, Operations.context(MigrationContext.configure(connection)):
        derived = {vote.pop("review_id"): vote for vote in migration._decisions_as_votes()}
    recorded = {each.id: each for each in rows(Review, ~col(Review.is_undo))}
    assert (len(derived), sum(vote["unopened"] for vote in derived.values())) == (6, 1)
    for id_, vote in derived.items():
        if vote["ended_by"] == "earlier":  # an undone vote never comes back, so its cause is not needed
            vote["ended_by"] = recorded[id_].ended_by or "standing"
        assert vote == recorded[id_].model_dump(include=set(vote))
