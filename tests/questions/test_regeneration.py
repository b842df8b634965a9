from functools import partial

import pytest

from benchside.core.model_names import ModelName
from benchside.core.times import Period
from benchside.db import transaction
from benchside.db.tables import Item
from benchside.questions import regeneration
from tests.questions.bench import MODEL, change, finish, kind_of, reply
from tests.support.desk import Reviewer
from tests.support.world import rows


@pytest.fixture
def item(bench, model):
    bench.write(stage="stage1", limit=1)
    model.requests.clear()
    model.reply = partial(reply, question="Why so cold?", wrong="To dry the glass.")
    return bench.items()["chill:stage1"][0]


def ask(owner, item, **fields):
    return owner.post(
        f"/items/{item.id}/rewrite", data={"version": item.version, "confirmed": MODEL} | fields
    )


@pytest.mark.slow
def test_a_note_reaches_the_model_and_the_new_revision(bench, item, model, owner):
    asked = ask(owner, item, confirmed="", note="Shorter {goal}").text
    assert "About 3 calls" in asked
    assert "Shorter {goal}" in asked
    change(item, state="accepted")
    assert ask(owner, item, note="Shorter {goal}").headers["HX-Trigger"] == "changed"
    finish()
    item, revision = bench.items()["chill:stage1"]
    assert (item.version, item.state, revision.question) == (2, "draft", "Why so cold?")
    assert revision.reason == "Rewritten by openai:m: Shorter {goal}"
    assert all("Shorter {goal}" in request.text for request in model.requests)


def test_distractors_alone_can_be_redrawn(bench, item, model, owner):
    before = bench.items()["chill:stage1"][1]
    ask(owner, item, distractors_only="on")
    finish()
    after = bench.items()["chill:stage1"][1]
    assert (after.question, after.answer, len(model.requests)) == (before.question, before.answer, 2)
    assert "To dry the glass." in after.distractors


def test_an_item_that_is_decided_meanwhile_is_left(bench, item, model, owner):
    assert ask(owner, item, version=7).status_code == 409
    model.reply = lambda request: (
        (kind_of(request) == "wrong" and change(item, state="accepted")) or reply(request)
    )
    ask(owner, item)
    assert finish().message == "Rewrote 0 questions. Left 1 that changed meanwhile."
    assert bench.items()["chill:stage1"][0].version == 1


def test_a_decline_leaves_the_item_and_says_why(bench, model, owner):
    bench.write(stage="stage2")
    model.reply = partial(reply, question="", rationale="Too vague.")
    ask(owner, bench.items()["chill:stage2"][0])
    job = finish()
    assert (job.state, "Too vague." in job.message, bench.items()["chill:stage2"][0].version) == (
        "failed",
        True,
        1,
    )


def test_imported_items_without_spans_get_new_distractors_but_no_new_question(world, model, owner):
    for item in rows(Item):
        change(item, span_id=None)
    assert "only its distractors" in ask(owner, rows(Item)[0]).text
    with transaction() as db:
        items, name = rows(Item), ModelName.parse(MODEL)
        assert len(regeneration.planned_requests(db, items, name, distractors_only=True)) == 4
        job = regeneration.start(db, world.project.id, items, name, distractors_only=True)
    assert finish(job).message == "Redrew the distractors of 2 questions."  # the third's answer is no time
    assert {(item.version, item.model) for item in rows(Item, Item.group == "stage1")} == {(2, None)}


@pytest.mark.parametrize(("answer", "width"), [("61s-91s", 30), ("63s-75s", 12)])
def test_new_distractors_leave_a_timed_answer_where_it_was_put(bench, model, owner, answer, width):
    bench.write(stage="stage3", limit=1)
    me = Reviewer(owner, rows(Item)[0])
    me.edit(options=[answer, *me.card["options"][1:]])
    ask(owner, rows(Item)[0], distractors_only="on")
    finish()
    assert (me.look()["version"], me.card["options"][0]) == (3, answer)
    assert {Period.parse(each).width for each in me.card["options"]} == {width}
