import pytest
from playwright.sync_api import expect

from benchside.db.tables import AnswerKeyView, Comment, HumanAnswer, Review
from tests.support.desk import PROSE, SECONDS, Reviewer, add_item, colleague, stored
from tests.support.desk_page import give_film, open_desk, press, showing
from tests.support.processes import eventually
from tests.support.studio_page import serious_findings
from tests.support.world import rows

FIRST, SECOND, SPARE = "Why is the flask chilled?", "Why stir the acid?", "So that the acid goes slowly"


@pytest.fixture
def items(world):
    return [
        add_item(world.recording, FIRST, spare=[SPARE]),
        add_item(world.recording, SECOND, reference_start=30),
    ]


@pytest.fixture
def timed(world):
    give_film(world.recording, SECONDS)
    return add_item(world.recording, "When was it weighed?", "stage2")


def playhead(page):
    return page.locator("#video").evaluate("video => video.currentTime")


def test_a_queue_is_worked_through_by_keyboard(page, site, world, items):
    open_desk(page, site, world, FIRST)
    press(page, "j", "k", "e")
    page.keyboard.type(" Now?")
    press(page, "Enter", "2", "Shift+1", "3", "w")
    page.keyboard.type("So that the glass stays dry")
    press(page, "Enter", "c")
    page.keyboard.type("Tidied <b>up</b>")
    press(page, "Enter")
    expect(page.locator(".history")).to_contain_text("Tidied <b>up</b>")
    expect(page.locator(".history ins").last).to_have_text("Now?")
    press(page, "a")
    showing(page, SECOND)
    press(page, "r", "3")
    expect(page.get_by_text("Every item is decided")).to_be_visible()
    press(page, "z")
    showing(page, SECOND)
    press(page, "r", "8")
    page.keyboard.type("Off topic")
    press(page, "Enter")

    eventually(lambda: len(rows(Review)) == 4, 10)
    item, revision = stored(items[0])
    assert (item.state, revision.question) == ("accepted", f"{FIRST} Now?")
    assert revision.distractors == [SPARE, "So that the glass stays dry"]
    reasons = {(each.reason, each.note) for each in rows(Review, Review.decision == "rejected")}
    assert (reasons, len(rows(Comment))) == ({("guessable", ""), ("other", "Off topic")}, 1)


def test_a_fault_that_an_edit_brings_asks_for_an_override(page, site, world, items):
    open_desk(page, site, world, FIRST)
    page.get_by_role("textbox", name="Option 2").fill(PROSE["answer"])
    press(page, "Enter", "a")
    expect(page.get_by_role("dialog")).to_contain_text("say the same")
    page.keyboard.type("They differ in tone")
    press(page, "Enter")
    showing(page, SECOND)
    assert eventually(lambda: rows(Review), 10)[0].overridden == ["same_options"]


def test_a_timed_option_plays_and_moves_without_changing_its_width(page, site, world, timed):
    open_desk(page, site, world, "When was it weighed?")
    expect(page.get_by_role("button", name="Asked at 15:00 – 15:30")).to_be_visible()
    assert playhead(page) == 300
    press(page, "3")
    eventually(lambda: 600 < playhead(page) < 630, 10)
    pictures = "all => new Set(all.map((canvas) => canvas.toDataURL())).size"
    eventually(lambda: page.locator(".thumbnail canvas").evaluate_all(pictures) == 3, 10)

    press(page, "Shift+ArrowRight", "ArrowLeft")
    eventually(lambda: stored(timed).revision.distractors == ["100s-130s", "609s-639s"], 10)
    bar, strip = (page.locator(each).bounding_box() for each in (".strip-bar:nth-child(2)", "#strip"))
    page.mouse.move(bar["x"] + 5, bar["y"] + 50)
    page.mouse.down()
    page.mouse.move(bar["x"] + 5 + strip["width"] * 0.15, bar["y"] + 50, steps=5)
    page.mouse.up()
    expect(page.locator(".findings")).to_contain_text("Too close")
    item, revision = stored(timed)
    assert (item.version, revision.distractors[0]) == (3, "250s-280s")


def test_answer_first_keeps_the_key_out_of_the_page(page, site, world, items):
    open_desk(page, site, world, FIRST)
    press(page, "m")
    expect(page.get_by_text("will not count")).to_be_visible()
    page.get_by_role("link", name=SECOND).click()
    showing(page, SECOND)
    assert not any(
        secret in page.content() for secret in (PROSE["quote"], PROSE["rationale"], "Option 2: Distractor")
    )
    assert page.locator("#video").evaluate("video => video.muted")
    texts = page.locator("#options textarea").evaluate_all("all => all.map((field) => field.value)")
    press(page, "a", str(texts.index(PROSE["distractors"][0]) + 1), "Enter")
    expect(page.get_by_text("You missed it")).to_be_visible()
    expect(page.locator("blockquote")).to_have_text(PROSE["quote"])
    assert [(each.correct, each.counted) for each in rows(HumanAnswer)] == [(False, True)]
    assert stored(items[1]).item.state == "draft"


def test_a_bulk_decision_reports_what_it_skipped_and_is_undone(page, site, world, items):
    add_item(world.recording, "Why is that said?")
    open_desk(page, site, world, "Why is that said?")
    press(page, "b", "1")
    expect(page.get_by_role("alert")).to_contain_text("Accepted 2 items. Skipped 1 with a hard fault.")
    expect(page.locator("#tally")).to_have_text("1 waiting · 5 accepted · 0 rejected")
    press(page, "z")
    expect(page.locator("#tally")).to_have_text("3 waiting · 3 accepted · 0 rejected")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, site, world, timed, scheme):
    page.emulate_media(color_scheme=scheme)
    open_desk(page, site, world, "When was it weighed?")
    press(page, "2", "w")
    page.keyboard.type("4:30")
    press(page, "Enter")
    expect(page.locator(".history ins")).to_have_text("4:30 – 5:00")
    assert serious_findings(page) == []


@pytest.mark.parametrize("path", ["/projects/{project}/review?check=length", "/items/{item}?state=draft"])
def test_a_newcomer_chooses_the_mode_before_any_key_is_sent(page, site, world, timed, path):
    page.goto(site.url + path.format(project=world.project.id, item=timed.id))
    page.get_by_role("button", name="Let me answer first").click()
    showing(page, "When was it weighed?")
    expect(page.get_by_role("combobox", name="Check")).to_be_disabled()
    page.locator("#video").evaluate("video => { video.muted = false }")
    expect(page.locator("#video")).to_have_js_property("muted", True)
    page.reload()
    showing(page, "When was it weighed?")
    assert rows(AnswerKeyView) == []


def test_a_newcomer_who_does_not_choose_leaves_and_is_asked_again(page, site, world, timed):
    project = f"{site.url}/projects/{world.project.id}"
    for leave in lambda: press(page, "Escape"), page.get_by_role("button", name="Not now").click:
        page.goto(f"{site.url}/items/{timed.id}")
        expect(page.get_by_role("dialog")).to_contain_text("How would you like to review?")
        leave()
        page.wait_for_url(project)
    assert rows(AnswerKeyView) == []


def test_typing_that_was_not_entered_outlasts_skipping_and_accepting(page, site, world, items):
    open_desk(page, site, world, FIRST)
    page.get_by_role("textbox", name="Comment").fill("Good one")
    page.get_by_role("textbox", name="Write a distractor").fill("So that the glass stays dry")
    page.get_by_role("button", name="Skip").click()
    showing(page, SECOND)
    press(page, "k")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("textbox", name="Option 3")).to_have_value("So that the glass stays dry")
    press(page, "a")
    eventually(lambda: stored(items[0]).item.state == "accepted", 10)
    assert stored(items[0]).revision.distractors[1] == "So that the glass stays dry"
    assert [each.text for each in rows(Comment)] == ["Good one"]


def test_a_double_click_swaps_one_candidate_in(page, site, world, items):
    open_desk(page, site, world, FIRST)
    page.get_by_role("button", name=SPARE).dblclick()
    press(page, "a")
    eventually(lambda: stored(items[0]).item.state == "accepted", 10)
    assert stored(items[0]).revision.distractors[1] == SPARE


def test_a_typed_time_may_be_a_period_but_not_past_the_end(page, site, world, timed):
    open_desk(page, site, world, "When was it weighed?")
    field = page.get_by_role("textbox", name="Write a distractor")
    field.fill("99:00")
    field.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The video ends at 16:40")
    field.fill("9:00-9:30")
    field.press("Enter")
    eventually(lambda: stored(timed).revision.distractors[1] == "540s-570s", 10)
    assert stored(timed).item.version == 2


def test_accepting_under_any_state_leaves_a_rejection(page, site, world, items):
    Reviewer(colleague(world.project), items[1]).decide("rejected")
    open_desk(page, site, world, FIRST)
    page.get_by_role("combobox", name="Stage").select_option("stage1")
    page.get_by_role("combobox", name="State").select_option("all")
    expect(page.get_by_role("link", name=SECOND)).to_be_visible()
    page.get_by_role("button", name="Bulk").click()
    press(page, "1")
    expect(page.get_by_text("Accepted 1 item.")).to_be_visible()
    assert [stored(each).item.state for each in items] == ["accepted", "rejected"]
    page.get_by_role("combobox", name="State").select_option("draft")
    expect(page.get_by_text("These items are decided")).to_be_visible()


def test_escape_cancels_an_edit_and_cancel_closes_a_dialog(page, site, world, items):
    open_desk(page, site, world, FIRST)
    page.get_by_role("textbox", name="Option 2").fill("A slip")
    press(page, "Escape", "e", "x", "Escape")
    showing(page, FIRST)
    for key in "rbg":
        press(page, key)
        page.get_by_role("button", name="Cancel").click()
    press(page, "a")
    eventually(lambda: stored(items[0]).item.state == "accepted", 10)
    assert stored(items[0]).item.version == 1


def test_an_option_has_one_number_and_one_spelling_of_its_time(page, site, world, timed):
    open_desk(page, site, world, "When was it weighed?")
    expect(page.locator("#stage")).to_contain_text("Prepared when · At a given moment")
    field = page.get_by_role("textbox", name="Option 2")
    expect(field).to_have_value("1:40 – 2:10")
    field.fill("")
    page.keyboard.type("4:10-4:40")
    press(page, "Enter")
    expect(field).to_have_value("4:10 – 4:40")
    expect(page.locator(".findings")).to_contain_text("The answer and option 2 are under")
    assert stored(timed).revision.distractors[0] == "250s-280s"
    assert "250s" not in page.locator("#item").inner_text()
    page.locator("#video").click()
    press(page, "r")
    expect(page.get_by_role("dialog")).to_contain_text("Why reject it?")


def test_a_phone_shows_the_item_and_its_buttons_without_scrolling(page, site, world, items):
    page.set_viewport_size({"width": 390, "height": 800})
    open_desk(page, site, world, FIRST)
    expect(page.locator("#position")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Accept")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
