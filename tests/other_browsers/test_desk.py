import time

from selenium.webdriver import Keys

from benchside.db.tables import Review
from tests.support.desk import SECONDS, add_item, stored
from tests.support.desk_page import give_film
from tests.support.world import rows

FIRST, SECOND = "Why is the flask chilled?", "Why stir the acid?"
LONG = "Why is the flask put on ice before the acid is added, and not afterwards, as the notes have it? " * 2
CLIPPED = "(field) => field.scrollHeight > field.clientHeight + 1"


def open_desk(page, world, question):
    page.open(f"/projects/{world.project.id}/review")
    page.find("button", "Show each item with its answer").click()
    showing(page, question)


def showing(page, question):
    page.until(lambda: page.find("#question").get_property("value") == question)


def plays_the_clip(page):
    page.press("p")
    time.sleep(1.5)
    return not page.video("paused") and page.video("currentTime") > 5.5


def test_items_are_played_edited_and_decided(page, world):
    give_film(world.recording, SECONDS)
    first = add_item(world.recording, FIRST)
    second = add_item(world.recording, SECOND, reference_start=30)
    open_desk(page, world, FIRST)
    # In WebKitGTK even a bare video element often stands still if it is played during its first seek.
    page.until(lambda: plays_the_clip(page))
    page.press("e", " Now?", Keys.ENTER, "a")
    showing(page, SECOND)
    page.until(lambda: stored(first).item.state == "accepted")
    assert stored(first).revision.question == f"{FIRST} Now?"

    page.find("[data-act=reject]").click()
    page.find("#reject [value=guessable]").click()
    page.until(lambda: stored(second).item.state == "rejected")
    assert [each.reason for each in rows(Review, Review.decision == "rejected")] == ["guessable"]
    page.press("z")
    showing(page, SECOND)
    page.until(lambda: stored(second).item.state == "draft")


def test_long_wording_is_shown_whole_and_grows_as_it_is_typed(page, world):
    add_item(world.recording, LONG.strip(), answer=LONG.strip())
    open_desk(page, world, LONG.strip())
    page.find("#options li:last-child textarea").click()
    page.press(LONG)
    assert [page.evaluate(CLIPPED, field) for field in page.visible("#item textarea")] == [False] * 4


def test_cancel_closes_a_dialog(page, world):
    add_item(world.recording, FIRST)
    open_desk(page, world, FIRST)
    page.press("g")
    page.find("dialog button", "Cancel").click()
    page.until(lambda: not page.visible("dialog"))
