"""The strip by itself, on a page that records what it reports."""

import pytest
from playwright.sync_api import expect

from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.formats.scenes import SceneRow
from benchside.timeline import scenes
from tests.support.strip import Strip

NINE_HOURS = 32_400
ROWS = [
    {
        "name": "PLAN",
        "hue": 6,
        "bars": [
            {"id": "long", "start": 20, "end": 100, "text": "<b>Chill</b> it"},
            {"id": "inner", "start": 40, "end": 50, "text": ""},
            {"id": "fixed", "start": 200, "end": 220, "text": "", "fixed": True},
        ],
    },
    {"name": "GOAL", "hue": 1, "bars": []},
]
SET_UP = """async ([rows, end]) => {
  const { Strip } = await import("/static/js/strip/strip.js");
  window.heard = [];
  const tell = (name) => (...values) => heard.push([name, ...values]);
  window.strip = new Strip(document.getElementById("strip"), {
    onSeek: tell("seek"), onDraw: tell("draw"), onResize: tell("resize"),
    onChoose: (id) => { tell("choose")(id); strip.choose(id); },
  });
  strip.setLines([{ start: 0, end, speaker: "Ada" }]);
  strip.setRows(rows);
}"""
PIXEL = """async ([x, y]) => {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const canvas = document.querySelector(".strip-stage canvas");
  const { left, top } = canvas.getBoundingClientRect();
  const place = [(x - left) * devicePixelRatio, (y - top) * devicePixelRatio];
  return [...canvas.getContext("2d").getImageData(...place, 1, 1).data];
}"""


@pytest.fixture
def strip(page, site, world):
    with transaction() as db:
        fetch(db, Recording, world.recording.id).duration = None
        scenes.replace(db, world.recording.id, [SceneRow("Weighing", 0, 60)], "a test")
    page.route("**/js/timeline/main.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    page.goto(f"{site.url}/recordings/{world.recording.id}/timeline")
    page.evaluate(SET_UP, [ROWS, NINE_HOURS])
    shows(page, "0:00 – 5:00")
    return Strip(page, 0, 300)


def shows(page, stretch):
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", stretch)


def heard(page):
    return page.evaluate("heard.splice(0)")


def near(seconds):
    return pytest.approx(seconds, abs=0.5)


def test_a_click_seeks_or_goes_through_the_bars_under_it(strip, page):
    strip.click("GOAL", 150)
    strip.click("PLAN", 45)
    strip.click("PLAN", 45)
    assert heard(page) == [["seek", near(150)], ["choose", "inner"], ["choose", "long"]]


def test_dragging_draws_in_either_direction_and_snaps_to_a_neighbour(strip, page):
    strip.drag("GOAL", 90, 30)
    strip.drag("PLAN", 150, 101)
    assert heard(page) == [["draw", "GOAL", near(30), near(90)], ["draw", "PLAN", 100, near(150)]]


def test_an_edge_is_dragged_but_never_past_the_other_or_on_a_fixed_bar(strip, page):
    strip.drag("PLAN", 100, 130)
    strip.drag("PLAN", 40, 80)
    assert heard(page) == [["resize", "long", 20, near(130)], ["resize", "inner", 49.9, 50]]
    strip.drag("PLAN", 220, 240)
    assert [report[0] for report in heard(page)] == ["draw"]


def test_escape_abandons_a_drag(strip, page):
    strip.drag("GOAL", 30, 90, release=False)
    page.keyboard.press("Escape")
    page.mouse.up()
    assert heard(page) == []


def test_the_pointer_is_told_what_it_is_on(strip, page):
    strip.hover("PLAN", 70)
    expect(page.locator(".strip-tip")).to_have_text("0:20.0 – 1:40.0 <b>Chill</b> it")
    strip.hover("Scenes", 30)
    expect(page.locator(".strip-tip")).to_contain_text("Weighing")


def test_the_wheel_pans_and_zooms_at_the_pointer(strip, page):
    strip.hover("GOAL", 240)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    shows(page, "1:02 – 4:44")
    strip.click("GOAL", 240)
    assert heard(page) == [["seek", near(240)]]
    page.mouse.wheel(0, -5000)
    shows(page, "0:00 – 3:42")
    page.get_by_role("button", name="Show the whole recording").click()
    shows(page, "0:00 – 9:00:00")


def test_the_minimap_is_moved_by_pointer_and_by_key(strip, page):
    minimap = page.get_by_role("slider")
    minimap.click()
    expect(minimap).not_to_have_attribute("aria-valuenow", "0.0")
    assert float(minimap.get_attribute("aria-valuenow")) == pytest.approx(NINE_HOURS / 2 - 150, abs=60)
    minimap.press("End")
    shows(page, "8:55:00 – 9:00:00")


def test_the_view_pages_with_the_playhead_unless_it_was_panned_away(strip, page):
    page.evaluate("strip.setTime(299.9); strip.setTime(300.5)")
    shows(page, "4:36 – 9:36")
    page.evaluate("strip.reveal(1000, 1100); strip.setTime(301)")
    shows(page, "15:00 – 20:00")
    page.evaluate("strip.setTime(24)")
    shows(page, "0:00 – 5:00")


def test_one_bar_among_ten_thousand_is_painted_and_found(strip, page):
    bars = [{"id": n, "start": 3 * n, "end": 3 * n + 2, "text": ""} for n in range(10_000)]
    page.evaluate("(bars) => strip.setRows([{ name: 'GOAL', hue: 1, bars }])", bars)
    page.evaluate("strip.zoom(10); strip.reveal(27000, 27030)")
    shows(page, "7:29:57 – 7:30:32")
    close = Strip(page, 26_997.6, 27_032.4)
    assert page.evaluate(PIXEL, close.point("GOAL", 27_016))[:3] == pytest.approx([0x33, 0x30, 0x2E], abs=12)
    assert page.evaluate(PIXEL, close.point("GOAL", 27_017.5))[3] == 0
    close.click("GOAL", 27_016)
    assert heard(page) == [["choose", 9005]]


def test_it_follows_the_colour_scheme(strip, page):
    page.evaluate("(bars) => strip.setRows([{ name: 'GOAL', hue: 1, bars }])", ROWS[0]["bars"][:1])
    middle = strip.point("GOAL", 80)
    light = page.evaluate(PIXEL, middle)
    page.evaluate("void (matchMedia('(prefers-color-scheme: dark)').onchange = () => (window.isDark = true))")
    page.emulate_media(color_scheme="dark")
    page.wait_for_function("() => window.isDark")
    dark = page.evaluate(PIXEL, middle)
    assert (light[2], dark[2]) == pytest.approx((0x2E, 0xEA), abs=5)
