"""What is written again after a change, and what never is."""

import pytest

from benchside.core.errors import InputError
from benchside.db import fetch, transaction
from benchside.db.tables import Candidate, Item, Recording, TimelineEntry
from benchside.questions import service as questions
from tests.questions.bench import MODEL, change, finish, kind_of, reply
from tests.standins.openai import error
from tests.support.world import rows


def touch(item, how, person):
    if how == "edited":
        with transaction() as db:
            questions.revise(db, fetch(db, Item, item.id), item.version, person.id, answer="My own.")
    else:
        change(item, state=how)


def test_only_a_changed_span_is_written_again(bench, model):
    bench.write()
    change(bench.span("chill"), start=405.4)
    with pytest.raises(InputError, match="No span is waiting"):
        bench.write()
    change(bench.span("cloudy"), quote="It is milky now.")
    model.reply = lambda request: reply(request, first="To warm the glass.")
    assert bench.write().message == "Wrote 2 questions."
    assert {key for key, (item, _) in bench.items().items() if item.version == 2} == {
        "cloudy:stage1",
        "cloudy:stage3",
    }
    item, revision = bench.items()["cloudy:stage1"]
    assert (revision.quote, "span changed" in revision.reason) == ("It is milky now.", True)
    assert "To slow the pump." not in [each.text for each in rows(Candidate, Candidate.item_id == item.id)]


@pytest.mark.parametrize("how", ["accepted", "rejected", "edited"])
@pytest.mark.parametrize("meanwhile", [False, True])
def test_what_a_person_has_touched_is_never_overwritten(bench, model, world, how, meanwhile):
    bench.write(stage="stage1")
    item, _ = bench.items()["chill:stage1"]
    change(bench.span("chill"), quote="On ice it goes.")

    def interfere(request):
        if kind_of(request) == "wrong":
            touch(item, how, world.owner)
        return reply(request, question="Overwritten?")

    if meanwhile:
        model.reply = interfere
        assert "Left 1 that changed meanwhile" in bench.write(stage="stage1").message
    else:
        touch(item, how, world.owner)
    assert bench.statuses()["chill:stage1"] == "written"
    assert bench.items()["chill:stage1"][1].question != "Overwritten?"


def test_a_span_that_changes_during_its_calls_goes_on_waiting(bench, model):
    model.reply = lambda request: change(bench.span("cloudy"), quote="Milky.") or reply(request)
    bench.write(stage="stage3")
    assert bench.statuses()["cloudy:stage3"] == "waiting"


def test_a_decline_holds_until_the_span_or_timeline_changes_or_a_person_asks(bench, model, owner):
    model.reply = lambda request: reply(request, question="", rationale="No <b>use</b> is made of it.")
    span = bench.span("chill")
    for undo in (
        lambda: change(span, quote="On ice."),
        lambda: change(rows(TimelineEntry)[0], text="Sweeps"),
    ):
        bench.write(stage="stage2")
        assert bench.statuses()["chill:stage2"] == "declined"
        undo()
        assert bench.statuses()["chill:stage2"] == "waiting"
    bench.write(stage="stage2")
    assert "No &lt;b&gt;use&lt;/b&gt; is made of it." in owner.get(bench.url).text

    model.reply = reply
    again = f"{bench.url}?stage=stage2&span={span.id}"
    assert "About 3 calls" in owner.post(again).text
    owner.post(again, data={"confirmed": MODEL})
    finish()
    assert list(bench.items()) == ["chill:stage2"]


def test_every_span_without_an_item_says_why(bench, model, owner):
    change(rows(Recording, Recording.id == bench.id)[0], intro_seconds=430)
    change(bench.span("lore"), labels=["PLAN"], quote="")
    change(bench.span("goal"), start=900, end=910, labels=["PLAN"])
    for entry in rows(TimelineEntry):
        change(entry, text="")
    model.reply = lambda request: error(400, "Too spicy.")
    assert bench.write(stage="stage3").state == "failed"
    statuses, page = bench.statuses(), owner.get(bench.url).text
    for key, status, words in [
        ("chill:stage1", "in_intro", "lies in the intro"),
        ("lore:stage1", "silent", "It is silent"),
        ("goal:stage2", "no_timeline", "a timeline</a> first"),
        ("cloudy:stage3", "failed", "Too spicy"),
        ("cloudy:stage1", "waiting", "Not written yet"),
    ]:
        assert statuses[key] == status
        assert words in page
    assert "labels give no question at this stage" in owner.get(f"{bench.url}?stage=stage3").text
