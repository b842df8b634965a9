import pytest
from selenium.webdriver import Keys

from benchside.annotation.suggestions import store
from benchside.annotation.suggestions.store import Proposal
from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from tests.support.desk_page import give_film
from tests.support.studio_page import made_here, recording_that_says, stored_lines
from tests.support.world import LINES


@pytest.fixture
def talk(world, tmp_path):
    recording = recording_that_says(LINES, tmp_path)
    give_film(recording, 40, "320x180", rate=10)
    return recording


def open_studio(page, recording, fragment=""):
    page.open(f"/recordings/{recording.id}{fragment}")
    page.find(".line p")


def assert_painted(page, prefix, *texts):
    page.until(lambda: page.painted(prefix) == list(texts))


def test_the_video_plays_and_a_click_on_a_word_goes_there(page, talk):
    open_studio(page, talk)
    page.find("[aria-label=Play]").click()
    page.until(lambda: page.video("currentTime") > 0.5)
    page.press(" ")
    page.until(lambda: page.video("paused"))
    page.click_letter(1, LINES[1].index("crystals") + 2)
    assert_painted(page, "spoken", "crystals")
    page.until(lambda: 10 < page.video("currentTime") < 18 and not page.video("seeking"))
    assert page.video("videoWidth") == 320


def test_words_are_labelled_by_mouse_and_by_keys_and_are_there_after_a_reload(page, talk):
    open_studio(page, talk)
    page.drag((1, 7), (1, 12), (1, 17))
    page.press("2")
    assert_painted(page, "span-", "chill the flask")
    page.click_letter(3, 6)
    page.press(Keys.RIGHT, Keys.RIGHT, holding=Keys.SHIFT)
    page.press("4")
    assert_painted(page, "span-", "chill the flask", "looks cloudy,")
    page.drag((1, 11), (1, 30), (2, 8))
    page.press("6")
    page.until(lambda: len(page.painted("span-")) == 4)
    page.find("#saved", "Saved")
    assert made_here()[1] == ("the flask now so the crystals form later. Gloves on", ["RISK_MANAGEMENT"])
    page.press("z")
    assert_painted(page, "span-", "chill the flask", "looks cloudy,")
    page.find("#saved", "Saved")

    page.reload()
    assert_painted(page, "span-", "chill the flask", "looks cloudy,")
    assert made_here() == [("chill the flask", ["PLAN"]), ("looks cloudy,", ["ASSESSMENT"])]


def test_a_line_is_corrected(page, talk):
    open_studio(page, talk)
    page.click_letter(0, LINES[0].index("make") + 1)
    page.press(Keys.ENTER)
    page.find(".line textarea")
    page.press("purify", Keys.ENTER)
    page.find(".line p", "Today we purify aspirin.")
    page.find("#saved", "Saved")
    page.reload()
    page.find(".line p", "Today we purify aspirin.")
    assert stored_lines(talk)[0].text == "Today we purify aspirin."


def test_a_suggestion_is_accepted(page, talk):
    proposals = [Proposal(0, 8, LINES[0], ["GOAL"], 0.9), Proposal(30, 38, LINES[3], ["ASSESSMENT"], 0.7)]
    with transaction() as db:
        store.replace(db, fetch(db, Recording, talk.id), "A model", proposals)
    open_studio(page, talk)
    page.find("#suggestion-summary button", "Next").click()
    assert_painted(page, "suggestion-chosen", LINES[0])
    page.find("button", "Accept").click()
    assert_painted(page, "span-", LINES[0])
    page.find("#saved", "Saved")
    assert made_here() == [(LINES[0], ["GOAL"])]


def test_a_button_opens_a_dialog(page, talk):
    open_studio(page, talk)
    page.find("button", "Keys").click()
    page.find("dialog#keys")
    page.press(Keys.ESCAPE)
    page.until(lambda: not page.visible("dialog"))


def test_a_link_shows_its_line_far_down_a_transcript(page, world, tmp_path):
    lines = [f"Step {number}. {LINES[1] * 6}" for number in range(200)]
    open_studio(page, recording_that_says(lines, tmp_path), "#t=1441")
    line = page.find(".line.current", "Step 144.")
    page.find(".line", "Step 143.")
    view = page.find("#transcript").rect
    assert view["y"] <= line.rect["y"] < view["y"] + view["height"] / 2
