"""The video pane of the studio, the desk and the timeline: views in step, sound, zoom and size."""

import re

import pytest
from playwright.sync_api import expect

from benchside.db import fetch, transaction
from benchside.db.tables import Exclusion, Item, Recording, TrackAlignment
from tests.support.desk_page import give_film, show_answers
from tests.support.studio_page import open_studio, press, ready, serious_findings
from tests.support.tracks import add_track
from tests.support.world import rows
from tests.workers.media.samples import H264, make, picture, sound

pytestmark = pytest.mark.slow

OFFSET, DRIFT, LENGTH = 4, 0.005, 100
TWO_FRAMES = 2 / 30

# The median of how far the bench camera is from its place, over thirty frames in which all are moving.
GAP_WHILE_PLAYING = f"""async (bench) => {{
  const gaps = [];
  while (gaps.length < 30) {{
    await new Promise(requestAnimationFrame);
    const gap = Math.abs(bench.currentTime * {1 + DRIFT} + {OFFSET} - video.currentTime);
    if (video.playbackRate && !video.paused) gaps.push(gap);
  }}
  return gaps.sort((a, b) => a - b)[15];
}}"""


@pytest.fixture
def filmed(world):
    give_film(world.recording, 200, "64x36")
    return world.recording


@pytest.fixture
def bench(filmed, tmp_path):
    film = make(tmp_path / "bench.mp4", f"{H264} -g 10", picture(LENGTH, "16x16"))
    return add_track(filmed, film, offset=OFFSET, drift=DRIFT)


def add_microphone(recording, path, **fields):
    return add_track(recording, make(path, "-ar 8000", sound(20)), **fields)


def video_of(page, track):
    return page.locator(f"video[src*='{track.id}']")


def bench_time(time):
    return (time - OFFSET) / (1 + DRIFT)


def time_of(video):
    return video.evaluate("video => video.currentTime")


def view(page, name):
    return page.get_by_role("group", name=f"Picture: {name}")


def heard(page):
    script = "all => all.filter((each) => !each.muted).map((each) => each.src.split('/').at(-2))"
    return page.locator("video").evaluate_all(script)


def test_one_track_has_no_view_controls_and_nothing_covers_the_picture(page, site, filmed):
    open_studio(page, site, filmed)
    expect(page.get_by_role("combobox", name="View")).to_have_count(0)
    frame, button = view(page, "Main").bounding_box(), page.get_by_label("Play", exact=True).bounding_box()
    assert button["y"] >= frame["y"] + frame["height"]
    press(page, ";", ":", "?")
    expect(page.get_by_text("Go to the picture")).to_be_visible()
    expect(page.get_by_text("Switch the view")).to_be_hidden()


def test_switching_loads_a_view_late_and_moves_neither_playhead_nor_selection(
    page, site, filmed, bench, tmp_path
):
    add_track(filmed, tmp_path / "bench.mp4", name="unsure", alignment=TrackAlignment.DOUBTFUL)
    open_studio(page, site, filmed, "#t=50")
    press(page, "Shift+ArrowRight")
    before = page.evaluate("[video.currentTime, String(getSelection())]")
    expect(page.get_by_label("View", exact=True).locator("option")).to_have_text(["Main track", "bench"])
    expect(page.locator("video")).to_have_count(1)
    press(page, ";")
    expect(view(page, "Main")).to_be_hidden()
    assert time_of(video_of(page, bench)) == pytest.approx(bench_time(50), abs=0.003)
    press(page, ":")
    assert view(page, "bench").bounding_box()["x"] < view(page, "Main").bounding_box()["x"]
    assert page.evaluate("[video.currentTime, String(getSelection())]") == before
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        assert serious_findings(page) == []

    page.reload()
    expect(view(ready(page), "bench")).to_be_visible()
    press(page, *"j" * 10)
    expect(view(page, "bench").get_by_text("No picture here. bench covers 0:04 – 1:44.")).to_be_visible()
    press(page, ";", ":")
    expect(page.locator("video")).to_have_count(1)


def test_two_views_stay_in_step_at_each_speed_and_wait_for_each_other(page, site, filmed, bench):
    waiting = []
    page.route("**/tracks/*/media", lambda route: waiting.append(route))
    open_studio(page, site, filmed, "#t=10")
    press(page, ":", "Space")
    expect(page.locator("#video")).to_have_js_property("playbackRate", 0)
    expect(page.get_by_label("Pause")).to_be_visible()
    page.unroute("**/tracks/*/media")
    for keys in [], ["l"], [">"] * 5, ["j"], ["<"] * 7:
        press(page, *keys)
        assert video_of(page, bench).evaluate(GAP_WHILE_PLAYING) < TWO_FRAMES
    press(page, ".")
    now = time_of(page.locator("#video"))
    assert now > 10
    assert time_of(video_of(page, bench)) == pytest.approx(bench_time(now), abs=0.003)


def test_a_view_that_cannot_be_fetched_says_so_and_comes_back_in_step(page, site, filmed, bench):
    page.route("**/tracks/*/media", lambda route: route.abort())
    page.goto(f"{site.url}/recordings/{filmed.id}/timeline")
    page.get_by_label("Second view").select_option("bench")
    press(page, "Shift+ArrowRight", "Space")
    expect(page.locator(".pane .notice")).to_contain_text("Benchside cannot be reached.")
    page.wait_for_function("() => video.currentTime > 10.2")
    page.unroute("**/tracks/*/media")
    expect(page.locator(".pane .notice")).to_have_count(0)
    assert video_of(page, bench).evaluate(GAP_WHILE_PLAYING) < TWO_FRAMES


def test_the_chosen_sound_is_heard_where_it_reaches_or_else_peoples_microphones(page, site, filmed, tmp_path):
    lapel = add_microphone(filmed, tmp_path / "lapel.wav", offset=3)
    open_studio(page, site, filmed)
    expect(page.get_by_role("combobox", name="View")).to_have_count(0)
    assert heard(page) == [filmed.id]
    press(page, "l")
    assert (heard(page), time_of(video_of(page, lapel))) == ([lapel.id], 2)
    page.get_by_label("Mute").click()
    assert heard(page) == []

    own = [add_microphone(filmed, tmp_path / f"{name}.wav", speaker=name) for name in ("A", "B")]
    page.reload()
    assert heard(ready(page)) == [each.id for each in own]
    page.get_by_label("Volume").click(position={"x": 30, "y": 10})
    assert 0 < video_of(page, own[1]).evaluate("video => video.volume") < 1
    expect(page.locator("#transcript")).to_be_focused()


def test_the_desk_starts_on_the_models_view_and_answer_first_has_only_that(
    page, site, filmed, bench, tmp_path
):
    add_microphone(filmed, tmp_path / "lapel.wav")
    with transaction() as db:
        fetch(db, Recording, filmed.id).view_track_id = bench.id
    page.goto(f"{site.url}/items/{rows(Item)[0].id}")
    show_answers(page)
    expect(page.get_by_text("Models see bench")).to_be_visible()
    expect(view(page, "bench")).to_be_visible()
    expect(view(page, "Main")).to_be_hidden()
    press(page, ":")
    expect(view(page, "Main")).to_be_visible()
    assert serious_findings(page) == []

    press(page, "m")
    expect(page.get_by_label("Mute")).to_be_disabled()
    press(page, ";", ":", "'", "m")
    expect(view(page, "bench")).to_be_focused()
    expect(view(page, "Main")).to_be_hidden()
    expect(page.get_by_role("combobox", name="View")).to_have_count(0)
    assert heard(page) == []


def test_answer_first_is_black_where_a_model_sees_black(page, site, filmed):
    with transaction() as db:
        fetch(db, Recording, filmed.id).intro_seconds = 3
        db.add(Exclusion(recording_id=filmed.id, start=30, end=34))
    page.goto(f"{site.url}/items/{rows(Item)[0].id}")
    show_answers(page)
    press(page, "m")
    expect(page.get_by_label("Mute")).to_be_disabled()
    video = page.locator("#video")
    for time, is_shown in ((1, False), (10, True), (31, False), (35, True), (32, False)):
        video.evaluate("(video, time) => { video.currentTime = time; }", time)
        expect(video).to_be_visible(visible=is_shown)
    press(page, "m")
    expect(video).to_be_visible()


def test_the_picture_is_zoomed_and_panned_by_pointer_and_keys(page, site, filmed):
    open_studio(page, site, filmed, "#t=20")
    frame = view(page, "Main").bounding_box()

    def placed():
        """The video's scale and its top left corner, in frames."""
        box = page.locator("#video").bounding_box()
        left, top = (box["x"] - frame["x"]) / frame["width"], (box["y"] - frame["y"]) / frame["height"]
        return pytest.approx((box["width"] / frame["width"], left, top), abs=0.01)

    press(page, "'", "+", "ArrowRight", "ArrowUp")
    assert placed() == (1.5, -0.35, -0.15)
    press(page, "0", "Escape")
    assert placed() == (1, 0, 0)
    expect(page.locator("#transcript")).to_be_focused()

    page.mouse.move(frame["x"] + frame["width"] / 4, frame["y"] + frame["height"] / 2)
    page.mouse.wheel(0, -347)
    expect(page.get_by_label("Show the whole picture")).to_be_visible()
    assert placed() == (2, -0.25, -0.5)
    page.mouse.down()
    page.mouse.move(frame["x"] + frame["width"], frame["y"] + frame["height"] / 4, steps=3)
    page.mouse.up()
    assert placed() == (2, 0, -0.75)
    assert page.evaluate("[video.paused, video.currentTime]") == [True, 20]
    page.get_by_label("Show the whole picture").click()

    touch, y = page.context.new_cdp_session(page), frame["y"] + frame["height"] / 2
    for kind, spread in ("touchStart", 40), ("touchMove", 80), ("touchMove", 120):
        fingers = [{"x": frame["x"] + 50 + side * spread, "y": y} for side in (0, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#video")).to_have_css("transform", re.compile(r"matrix\(3, "))

    page.get_by_label("Full screen").click()
    expect(page.locator(".pane:fullscreen").get_by_role("slider", name="Time")).to_be_visible()


def test_the_pane_is_resized_by_pointer_and_keys_and_remembers(page, site, filmed):
    open_studio(page, site, filmed, "#t=20")
    edge = page.get_by_role("separator", name="Width of the video")
    edge.hover()
    page.mouse.down()
    page.mouse.move(640, 300, steps=2)
    page.mouse.up()
    edge.press("ArrowLeft")
    page.reload()
    assert ready(page).locator(".side").bounding_box()["width"] == pytest.approx(0.48 * 1280, abs=1)
    assert time_of(page.locator("#video")) == 20
    edge.dblclick()
    expect(edge).to_have_attribute("aria-valuenow", "31")


def test_a_second_view_widens_the_pane_which_has_a_width_of_its_own_for_two(page, site, filmed, bench):
    edge = open_studio(page, site, filmed).get_by_role("separator", name="Width of the video")
    press(page, ":")
    expect(edge).to_have_attribute("aria-valuenow", "50")
    edge.press("ArrowRight")
    page.reload()
    expect(edge).to_have_attribute("aria-valuenow", "52")
    page.get_by_label("Second view").select_option("")
    expect(edge).to_have_attribute("aria-valuenow", "31")
