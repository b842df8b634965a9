import random
from collections import Counter
from dataclasses import replace
from threading import Event

import pytest

from benchside.analysis.distractor_choice import DistractorChooser
from benchside.analysis.items import Question, RecordingFacts
from benchside.core.times import Period, first_overlap
from benchside.db import fetch, transaction
from benchside.db.tables import Finding, Item, Recording, Release, new_id
from benchside.questions import generation
from benchside.releases import service as releases
from tests.questions.bench import MODEL, Bench, change, finish, reply
from tests.support import private
from tests.support.contrast import add_set, load_remarks
from tests.support.desk import Reviewer
from tests.support.private import exclude, include_all, secrets_in
from tests.support.world import rows


@pytest.fixture
def dye(world, openai_server, tmp_path):
    """A recording with its items written."""
    openai_server.reply = reply
    bench = Bench(tmp_path)
    bench.write()
    return bench


def excluded():
    keys = {item.id: item.key for item in rows(Item)}
    return {keys[each.item_id]: each.message for each in rows(Finding, Finding.check == "excluded")}


def test_each_way_of_touching_a_stretch_is_named_and_mended_by_taking_it_away(dye, owner):
    items = dye.items()
    distractor = Period.parse(items["cloudy:stage3"][1].distractors[0])
    for start, key, cause in [
        (410, "chill:stage1", "Its span overlaps the excluded stretch 6:50–6:51."),
        (items["chill:stage1"][1].window_start, "chill:stage1", "Its clip overlaps"),
        (1010, "chill:stage2", "The moment at which it is asked overlaps"),
        (distractor.start, "cloudy:stage3", "Distractor 1 overlaps"),
        (815, "wipe:0:interview", "The moment that it is about overlaps"),
    ]:
        exclude(owner, dye, start, start + 1).raise_for_status()
        assert cause in excluded()[key]
        include_all(owner)
        assert excluded() == {}
    exclude(owner, private.named("chat"), 1, 2)
    assert excluded() == {
        "wipe:0:interview": "Its passage of the interview overlaps the excluded stretch 0:01–0:02."
    }


def test_no_reason_overrides_it_one_by_one_or_in_bulk(dye, world, owner):
    exclude(owner, dye, 410, 411)
    item = dye.items()["chill:stage1"][0]
    desk = Reviewer(owner, item)
    assert (desk.card["excluded"], desk.card["faults"]) == (True, {})
    assert "Its span overlaps the excluded stretch" in desk.card["panels"]

    refused = desk.send("decide", decision="accepted", overrides=["excluded"], note="It is fine.")
    assert "It cannot be accepted, whatever the reason." in refused.text
    bulk = {"kind": "decide", "decision": "accepted", "stamps": {item.id: desk.card["stamp"]}}
    owner.put(f"/projects/{world.project.id}/decisions/{new_id()}", json=bulk).raise_for_status()
    assert desk.look()["state"] == "draft"
    assert (
        "no model is shown it"
        in owner.post(f"/items/{item.id}/rewrite", data={"confirmed": MODEL, "version": 1}).text
    )


def test_an_item_that_borrows_an_excluded_answer_or_repeats_excluded_words_is_excluded_too(dye, owner):
    lore = dye.items()["wipe:0:interview"][0]
    Reviewer(owner, dye.items()["chill:stage1"][0]).edit(options=["To get crystals.", "To wait.", "To rest."])
    desk = Reviewer(owner, lore)
    desk.edit(options=["To save the bench.", "to get crystals", "To rest."])
    exclude(owner, dye, 410, 411)
    assert excluded()[lore.key] == "Distractor 1 is the answer of an excluded item."

    desk.edit(options=["To save the bench.", "So that I can filter crystals later on.", "To rest."])
    assert excluded()[lore.key] == "It repeats words that are said in an excluded stretch."
    desk.edit(options=["To save the bench.", "To wait.", "To rest."])
    assert lore.key not in excluded()
    assert "before a stretch was excluded" in owner.get(f"/recordings/{dye.id}/details").text


@pytest.mark.parametrize("start", [101, 110])  # in a member's span, and only in its clip
def test_a_contrast_set_stays_out_whole(world, owner, tmp_path, start):
    recording = load_remarks(tmp_path / "titration")
    members = [each for _ in range(2) for each in add_set(recording)]
    for item, _ in members:
        change(item, state="accepted")
    owner.post(f"/projects/{world.project.id}/releases").raise_for_status()
    exclude(owner, recording, start, start + 1)

    assert set(excluded()) == {item.key for item, _ in members[:3]}
    with transaction() as db:
        kept = {
            item.id
            for item, _ in releases.items_of(db, rows(Release)[0])
            if item.recording_id == recording.id
        }
    assert kept == {item.id for item, _ in members[3:]}
    page = owner.get(f"/projects/{world.project.id}/releases").text
    assert "3 items touch an excluded stretch, and are left out." in page
    assert "is left out, with 3 items." in page


def test_nothing_is_written_from_a_stretch_and_nothing_new_touches_one(world, owner, openai_server, tmp_path):
    openai_server.reply = reply
    dye = Bench(tmp_path)
    for start, end in [(395, 400), (660, 661), (1010, 1011)]:
        exclude(owner, dye, start, end)
    dye.write()

    statuses = dye.statuses()
    assert (statuses["cloudy:stage3"], statuses["chill:stage2"]) == ("excluded", "declined")
    assert dye.items()["chill:stage1"][1].window_start == 400
    assert excluded() == {}
    typed = {"question": "When?", "answer": "1:00"}
    assert "can have no item" in owner.put(f"{dye.url}/{dye.span('cloudy').id}/stage3", data=typed).text
    include_all(owner)
    assert {dye.statuses()[key] for key in ("cloudy:stage3", "chill:stage2")} == {"waiting"}


def test_timed_options_avoid_the_stretches_and_their_places_tell_nothing():
    chance, stretches = random.Random(1), [Period(700, 1100), Period(2000, 2030)]
    lines = [Period(at, at + 6) for at in range(0, 3600, 20) if not first_overlap(stretches, at, at + 6)]
    chooser = DistractorChooser([], {"r": RecordingFacts(3600, lines=lines, excluded=stretches)})
    places, nearest = Counter(), 0
    for number in range(120):
        question = Question(str(number), str(number), "stage3", "r", "When?", (str(chance.choice(lines)),))
        options = chooser.choose(question, ["710s-740s"], ["1990s-2020s"]).options
        chooser.count(replace(question, options=options))
        periods = list(map(Period.parse, options))
        assert not any(first_overlap(stretches, *each) for each in periods)
        assert {each.width for each in periods} == {30}
        places[sorted(periods).index(periods[0])] += 1
        nearest += min(periods, key=lambda each: min(map(each.distance, stretches))) == periods[0]
    assert all(25 <= count <= 55 for count in (*places.values(), nearest)), (places, nearest)


@pytest.mark.parametrize("by_command", [False, True])
def test_a_running_job_sends_none_of_it_after_the_mark(world, owner, openai_server, tmp_path, by_command):
    dye, marked = private.load_dye(tmp_path), Event()
    owner.put(
        f"/projects/{world.project.id}/limits", data={"model": MODEL, "in_flight": 1}
    ).raise_for_status()

    def mark_during_the_first_call(request):
        if not marked.is_set():
            exclude(owner, dye).raise_for_status()
            marked.set()
        return private.reply(request)

    openai_server.reply = mark_during_the_first_call
    with transaction() as db:
        options = generation.GenerateOptions(model=MODEL)
        job = generation.start(db, fetch(db, Recording, dye.id), options, private=by_command)
    job = finish(job)
    if by_command:
        assert (
            job.message
            == "Stopped, because a stretch of a recording was excluded meanwhile. Run the command again."
        )
    else:
        assert (finish(job).state, len(openai_server.requests) > 5) == ("done", True)

    first, *later = openai_server.requests
    assert secrets_in(first.data)
    assert not secrets_in(*(each.data for each in later))
