"""Working through suggestions in the studio."""

import pytest
from playwright.sync_api import expect

from benchside.annotation.suggestions import store
from benchside.annotation.suggestions.store import Proposal
from benchside.db import fetch, transaction
from benchside.db.tables import Dismissal, Recording
from benchside.web.access import COOKIE
from tests.support.pointer import drag, painted
from tests.support.private import exclude
from tests.support.processes import eventually
from tests.support.studio import Studio
from tests.support.studio_page import (
    click_word,
    made_here,
    open_studio,
    press,
    ready,
    recording_that_says,
    retype,
    saved,
    serious_findings,
    spans_made,
)
from tests.support.world import LINES, assign, colleague, rows, token_for

pytestmark = pytest.mark.slow

SOURCE = "<b>small</b> model"
GOAL, CHILL, BURNS, CLOUDY = LINES[0], "chill the flask now", "the acid burns", LINES[3]
PROPOSALS = [
    Proposal(0, 8, GOAL, ["GOAL"], 0.91),
    Proposal(10, 14, CHILL, ["PLAN", "INTENT_REASONING"], 0.5),
    Proposal(23, 26, BURNS, ["RISK_MANAGEMENT"], None),
    Proposal(30, 38, CLOUDY, ["ASSESSMENT"], 0.7),
]


def suggest(recording, proposals=PROPOSALS):
    with transaction() as db:
        store.replace(db, fetch(db, Recording, recording.id), SOURCE, proposals)


@pytest.fixture
def talk(world, tmp_path):
    return recording_that_says(LINES, tmp_path)


@pytest.fixture
def studio(page, site, talk):
    suggest(talk)
    return left(open_studio(page, site, talk), 4)


@pytest.fixture
def studio_of(browser, site, talk):
    with browser.new_context() as context:

        def open_for(account):
            context.add_cookies([{"name": COOKIE, "value": token_for(account), "url": site.url}])
            return open_studio(context.new_page(), site, talk)

        yield open_for


def left(page, count):
    summary = page.locator("#suggestion-summary")
    if count:
        expect(summary).to_contain_text(f"{count:,} suggestion")
        expect(summary).to_be_visible()
    else:
        expect(summary).to_be_hidden()
    return page


def chosen(page):
    return painted(page, "suggestion-chosen")


def decide(page, *keys):
    """As a person does, who reads each suggestion first."""
    for key in keys:
        page.wait_for_timeout(260)
        press(page, key)


def test_nothing_shows_until_a_job_has_made_some(page, site, talk):
    open_studio(page, site, talk)
    press(page, "d", "e", "x", "q", "?")
    expect(page.get_by_text("suggest").filter(visible=True)).to_have_count(0)
    suggest(talk)
    expect(page.get_by_text("Go to the next; with Shift, the previous")).to_be_visible()
    assert painted(left(page, 4), "suggested") == [GOAL, CHILL, BURNS, CLOUDY]
    suggest(talk, [])
    assert painted(left(page, 0), "suggest") == []


def test_they_are_fetched_again_for_an_exclusion_and_not_for_a_colleague_s_span(studio, owner, talk):
    asked = []
    studio.on("request", lambda request: asked.append(request.url))
    theirs = Studio(owner, talk)
    theirs.send(spans=[theirs.new_span((0, 0), (0, len(GOAL)))]).raise_for_status()
    left(studio, 3)
    exclude(owner, talk, "31", "32").raise_for_status()
    left(studio, 2)
    assert sum("/suggestions" in url for url in asked) == 1


def test_keys_work_through_them_and_undo_goes_back(studio):
    press(studio, "d", "d", "Shift+D")
    bar = studio.get_by_role("group", name="Suggestion")
    expect(bar).to_contain_text(f"GOAL Score 0.91 from {SOURCE}")
    assert serious_findings(studio) == []
    decide(studio, "e", "x")
    assert (chosen(studio), painted(studio, "suggested")) == ([BURNS], [CLOUDY])
    decide(studio, "7", "x")
    saved(left(studio, 0))
    assert made_here() == [(GOAL, ["GOAL"]), (BURNS, ["KNOWLEDGE"])]
    assert ({span.suggested_by for span in spans_made()}, len(rows(Dismissal))) == ({SOURCE}, 2)

    studio.reload()
    ready(studio)
    for count, words in enumerate([CLOUDY, BURNS, CHILL], 1):
        press(studio, "z")
        left(studio, count)
        assert count == 1 or chosen(studio) == [words]
    press(studio, "Shift+Z", "d")
    decide(studio, "e")
    saved(left(studio, 1))
    assert (made_here(), len(rows(Dismissal))) == ([(GOAL, ["GOAL"]), (BURNS, ["RISK_MANAGEMENT"])], 1)


def test_the_mouse_does_the_same_and_a_double_click_counts_once(studio):
    click_word(studio, 1, 7)
    assert chosen(studio) == [CHILL]
    studio.get_by_role("button", name="Accept").dblclick()
    left(studio, 3).wait_for_timeout(260)
    studio.get_by_role("button", name="KNOWLEDGE").first.dblclick()
    left(studio, 2).wait_for_timeout(260)
    studio.get_by_role("button", name="Dismiss").dblclick()
    left(studio, 1).wait_for_timeout(260)
    studio.get_by_role("button", name="Dismiss").dblclick()
    saved(left(studio, 0))
    expect(studio.locator("dialog[open]")).to_have_count(0)
    assert made_here() == [(CHILL, ["PLAN", "INTENT_REASONING"]), (BURNS, ["KNOWLEDGE"])]


def test_a_held_or_doubled_key_decides_once(studio):
    press(studio, "d")
    for count, key in [(3, "e"), (2, "7")]:
        for _ in range(2):
            studio.wait_for_timeout(260)
            studio.keyboard.down(key)
        studio.keyboard.up(key)
        left(studio, count)
    studio.evaluate("""() => [0, 1].map(() => new KeyboardEvent("keydown", { key: "x", bubbles: true }))
        .forEach((event) => document.body.dispatchEvent(event))""")
    saved(studio)
    assert (len(made_here()), len(rows(Dismissal)), chosen(studio)) == (2, 1, [CLOUDY])


def test_selected_words_come_first_and_a_span_over_a_suggestion_takes_it(studio):
    press(studio, "d")
    drag(studio, (3, 0), (3, 30))
    press(studio, "7")
    saved(left(studio, 3))
    assert [span.suggested_by for span in spans_made()] == [None]
    press(studio, "Delete")
    left(studio, 4)


def test_hiding_is_remembered(studio):
    press(studio, "d", "q", "e")
    studio.reload()
    expect(studio.get_by_text("4 suggestions hidden")).to_be_visible()
    assert (painted(studio, "suggest"), made_here()) == ([], [])
    studio.get_by_role("button", name="Show Q").click()
    assert len(painted(studio, "suggested")) == 4


def test_decisions_outlast_a_lost_network_a_reload_and_new_suggestions(studio, talk):
    studio.route("**/edits/*", lambda route: route.abort())
    press(studio, "d")
    decide(studio, "e", "x", "x", "z")
    studio.on("dialog", lambda dialog: dialog.accept())
    studio.reload()
    assert painted(left(studio, 2), "suggested") == [BURNS, CLOUDY]
    suggest(talk, [*PROPOSALS, Proposal(8.5, 9.5, "", ["ACTION"], 0.6)])
    studio.unroute("**/edits/*")
    saved(studio)
    assert (painted(left(studio, 3), "suggested"), made_here()) == ([BURNS, CLOUDY], [(GOAL, ["GOAL"])])
    click_word(studio, 0)
    press(studio, "d")
    expect(studio.get_by_role("group", name="Suggestion")).to_contain_text("0:08 – 0:09, silent")
    press(studio, "e")
    saved(left(studio, 2))
    assert made_here()[1] == ("", ["ACTION"])


def test_they_follow_a_correction_that_is_not_yet_saved(studio):
    studio.context.set_offline(True)
    retype(studio, 1, "First of all I'll chill the beaker now so the crystals form later.")
    assert "chill the beaker now" in painted(studio, "suggest")
    click_word(studio, 1, 20)
    press(studio, "e")
    studio.context.set_offline(False)
    saved(left(studio, 3))
    assert made_here() == [("chill the beaker now", ["PLAN", "INTENT_REASONING"])]
    press(studio, "z", "z")
    assert CHILL in painted(left(studio, 4), "suggest")


def test_two_people_who_accept_at_once_make_one_span(studio, studio_of, world):
    other = left(studio_of(colleague("Bo", world.project, "reviewer")), 4)
    studio.context.set_offline(True)
    for page, keys in [(studio, "ee7z"), (other, "e3ex")]:
        press(page, "d")
        decide(page, *keys)
    saved(other)
    studio.context.set_offline(False)
    notice = studio.locator(".conflict")
    expect(notice).to_contain_text("labelled ACTION")
    eventually(lambda: studio.get_by_role("status").inner_text() == "1 not saved")
    notice.get_by_role("button", name="Keep mine").click()
    saved(left(studio, 0))
    both = [(GOAL, ["GOAL"]), (CHILL, ["PLAN", "INTENT_REASONING"]), (BURNS, ["RISK_MANAGEMENT"])]
    assert made_here() == both
    press(studio, "z", "z")
    saved(studio)
    assert made_here() == [both[0], (CHILL, ["ACTION"]), both[2]]


def test_a_colleagues_dismissal_arrives(studio, studio_of, world):
    other = left(studio_of(colleague("Bo", world.project, "reviewer")), 4)
    press(studio, "d")
    press(other, "d", "x")
    assert chosen(left(studio, 3)) == []
    press(other, "z")
    left(studio, 4)


def test_each_layer_takes_its_own(studio_of, talk, world):
    suggest(talk)
    people = [colleague(name, world.project, "annotator") for name in ("Bo", "Cy")]
    assign(talk, *people)
    for person in people:
        page = left(studio_of(person), 4)
        press(page, "d")
        decide(page, "e", "x")
        saved(left(page, 2))
        page.close()
    assert {span.layer for span in spans_made()} == {person.id for person in people}


def test_only_those_near_the_view_are_painted(page, site, tmp_path):
    lines = [f"This is step {number}." for number in range(300)]
    long = recording_that_says(lines, tmp_path, "long")
    suggest(long, [Proposal(10 * n, 10 * n + 8, text, ["ACTION"], 0.5) for n, text in enumerate(lines)])
    left(open_studio(page, site, long), 300)
    eventually(lambda: 0 < len(painted(page, "suggest")) < 60)
    press(page, "d", "Shift+D")
    eventually(lambda: chosen(page) == [lines[-1]])
    eventually(lambda: lines[0] not in painted(page, "suggest"))


def test_an_acceptance_after_done_says_why_it_waits(studio_of, browser_of, world, talk):
    suggest(talk)
    ann = colleague("Ann", world.project, "annotator")
    assign(talk, ann)
    hers, client, done = left(studio_of(ann), 4), browser_of(ann), f"/recordings/{talk.id}/done"
    client.put(done).raise_for_status()
    decide(hers, "d", "e")
    expect(hers.locator(".conflict")).to_contain_text("Reopen it on My work")
    client.delete(done).raise_for_status()
    hers.get_by_role("button", name="Try again").click()
    saved(left(hers, 3))
    assert made_here() == [(GOAL, ["GOAL"])]


def test_undo_passes_over_a_span_from_before_a_second_person_was_assigned(studio_of, world, talk):
    suggest(talk)
    ann, bo = (colleague(name, world.project, "annotator") for name in ("Ann", "Bo"))
    assign(talk, ann)
    hers = left(studio_of(ann), 4)
    decide(hers, "d", "x", "e")
    saved(hers)
    with hers.expect_response("**/suggestions?layer=" + ann.id):
        assign(talk, bo)
    press(hers, "z")
    expect(hers.get_by_role("alert")).to_contain_text("before your layer changed")
    press(hers, "z")
    saved(left(hers, 3))
    expect(hers.locator(".conflict")).to_have_count(0)
