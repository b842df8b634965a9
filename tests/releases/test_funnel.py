from benchside.db import transaction
from benchside.db.tables import Item, Screening
from benchside.releases import funnel
from tests.support.desk import Reviewer, add_item, stored
from tests.support.world import rows


def counted(world, released=()):
    with transaction() as db:
        return funnel.count(db, [world.recording.id], [each.id for each in released])


def test_each_step_counts_items_and_an_import_is_accepted_without_being_reviewed(world, owner):
    imported = rows(Item)
    good, bad, _waiting = (add_item(world.recording, f"Why {word}?") for word in ("stir", "pour", "wait"))
    with transaction() as db:
        for test in ("guessable", "doubtful_key"):
            revision_id = stored(bad).revision.id
            db.add(Screening(revision_id=revision_id, test=test, model="m", failed=True, message=""))
    Reviewer(owner, good).decide("accepted").raise_for_status()
    Reviewer(owner, bad).decide("rejected", reason="unseen").raise_for_status()
    total, by_stage = counted(world, [good, *imported])
    assert total == funnel.Funnel(
        drafted=6,
        imported=3,
        screened=1,
        reviewed=2,
        accepted=4,
        reasons={"The video does not show it": 1},
        released=4,
        released_unreviewed=3,
    )
    assert {stage: each.drafted for stage, each in by_stage.items()} == {"stage1": 5, "stage2": 1}


def test_only_a_decision_that_stands_on_the_present_wording_counts(world, owner):
    me = Reviewer(owner, rows(Item, Item.annotation_id == "gloves")[0])
    me.decide("rejected", reason="wrong")
    first = me.last
    me.decide("rejected", reason="unclear")
    assert counted(world).total.reasons == {"The question is unclear": 1}
    me.undo(me.last).raise_for_status()
    assert counted(world).total.reasons == {"The answer is wrong": 1}
    me.undo(first).raise_for_status()
    assert (counted(world).total.accepted, counted(world).total.reviewed) == (3, 0)
    me.decide("accepted").raise_for_status()
    assert counted(world).total.reviewed == 1
    me.edit(question="Why the gloves?")
    assert counted(world).total.reviewed == 0
    me.undo(me.last).raise_for_status()
    assert counted(world).total.reviewed == 1
