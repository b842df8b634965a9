"""What someone who has not read the manual tries in the studio, and sees on an annotator's pages."""

import math
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.support.desk_page import give_film
from tests.support.pointer import letter
from tests.support.studio_page import (
    click_word,
    imported,
    open_studio,
    press,
    save,
    saved,
    serious_findings,
    spans_made,
    stored_lines,
)
from tests.support.world import assign

pytestmark = pytest.mark.slow

LABEL_COLOURS = """(buttons) => buttons.map((button) => {
  button.style.color = "oklab(from var(--hue) l a b)";
  return getComputedStyle(button).color.match(/-?[\\d.]+(e-\\d+)?/g).map(Number);
})"""
OFF_SCREEN = """() => [...document.querySelectorAll(".top > *, .tools > *, main :is(a, button)")]
  .filter((each) => !each.closest("nav") && each.getBoundingClientRect().right > innerWidth)
  .map((each) => each.textContent)"""


def test_backspace_after_a_click_on_a_word_keeps_its_span(studio):
    click_word(studio, 3)
    press(studio, "Backspace")
    hint = studio.get_by_role("alert")
    expect(hint).to_contain_text("Enter corrects the words")
    assert hint.bounding_box()["y"] > studio.locator("#inspector").bounding_box()["y"]
    expect(studio.locator("#span-count")).to_have_text("4 spans")
    save(studio, "Shift+Backspace")
    assert imported("cloudy").deleted_at


def test_a_double_click_corrects_a_word_unless_a_label_is_held(studio, world):
    studio.mouse.dblclick(*letter(studio, 3, 13))
    save(studio, *"milky,", "Enter")
    assert stored_lines(world.recording)[3].text == "That looks milky, so it has started."

    press(studio, "Escape")
    studio.get_by_role("button", name="KNOWLEDGE").click()
    studio.mouse.dblclick(*letter(studio, 2, 2))
    expect(studio.locator("#span-count")).to_have_text("5 spans")
    expect(studio.get_by_label("This line’s words")).to_have_count(0)


def test_a_silent_span_is_made_with_buttons(page, site, world):
    give_film(world.recording, 200, "64x36")
    open_studio(page, site, world.recording, "#t=20")
    begin = page.get_by_role("button", name="Silent span")
    begin.click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#marked")).to_be_hidden()
    begin.dblclick()
    press(page, "l")
    page.get_by_role("button", name="End here").click()
    press(page, "l")
    page.get_by_role("button", name="ACTION").click()
    saved(page)
    assert [(span.start, span.end, span.quote) for span in spans_made()] == [(20, 25, "")]


def test_the_keys_are_listed_under_headings(studio):
    press(studio, "?")
    headings = studio.get_by_role("dialog").get_by_role("heading", level=3)
    expect(headings).to_have_text(
        ["Select and label", "Change a span", "Correct the transcript", "Find your way", "Play"]
    )
    assert serious_findings(studio) == []


def test_no_two_labels_are_shades_of_one_colour(studio):
    for scheme in ("light", "dark"):
        studio.emulate_media(color_scheme=scheme)
        colours = studio.locator("#labels button").evaluate_all(LABEL_COLOURS)
        hues = [math.degrees(math.atan2(b, a)) for _, a, b in colours if math.hypot(a, b) > 0.05]
        assert len(hues) >= len(colours) - 1
        assert min(abs(math.remainder(one - other, 360)) for one, other in combinations(hues, 2)) > 40


def test_the_pages_fit_a_phone(page, site, world):
    assign(world.recording, world.owner)
    page.set_viewport_size({"width": 390, "height": 800})
    project = f"{site.url}/projects/{world.project.id}"
    for url, words in [
        (f"{site.url}/recordings/{world.recording.id}", ".line p"),
        (f"{project}/search?q=flask", ".hit > [dir]"),
        (f"{project}/work", "tbody th"),
    ]:
        page.goto(url)
        assert page.locator(words).first.bounding_box()["width"] > 280, url
        assert page.evaluate(OFF_SCREEN) == [], url
