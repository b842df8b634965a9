"""Several people in one recording's studio, online and off."""

import random
from contextlib import ExitStack
from itertools import count

import pytest
from playwright.sync_api import expect

from benchside.db.tables import Span
from benchside.web.access import COOKIE
from tests.support.pointer import drag, letter, painted
from tests.support.processes import eventually
from tests.support.studio_page import (
    KNOWLEDGE_KEY,
    KNOWLEDGE_PAINT,
    click_word,
    imported,
    made_here,
    open_studio,
    press,
    ready,
    recording_that_says,
    retype,
    save,
    saved,
    stored_lines,
)
from tests.support.world import LINES, colleague, load, rows, token_for, write_transcript


@pytest.fixture
def studio_of(browser, site, world):
    """Opens the studio for another person, in a browser of their own."""
    faults = []

    def open_for(name, recording=world.recording):
        context = contexts.enter_context(browser.new_context())
        context.on("weberror", lambda error: faults.append(error.error))
        token = token_for(colleague(name, world.project, "reviewer"))
        context.add_cookies([{"name": COOKIE, "value": token, "url": site.url}])
        return open_studio(context.new_page(), site, recording)

    with ExitStack() as contexts:
        yield open_for
    assert faults == []


@pytest.fixture
def other(studio_of):
    return studio_of("Bo")


def texts(recording):
    return [line.text for line in stored_lines(recording)]


def reconnect(page, after):
    saved(after)
    page.context.set_offline(False)


def test_a_colleagues_spans_and_corrections_appear(studio, other):
    drag(other, (3, 1), (3, 3))
    save(other, KNOWLEDGE_KEY)
    expect(studio.locator("#span-count")).to_have_text("5 spans")
    assert painted(studio, KNOWLEDGE_PAINT) == ["That"]
    retype(other, 0, "Today we make soap.")
    expect(studio.locator(".line p").first).to_have_text("Today we make soap.")


def test_a_replacement_made_offline_keeps_a_colleagues_correction_split_and_join(studio, other, world):
    studio.context.set_offline(True)
    press(studio, "/", *"so")
    studio.get_by_label("Replace with").fill("and")
    studio.get_by_role("button", name="Replace all").click()
    retype(other, 3, "That looks milky, so it has started.", "Home", "Backspace", "Escape")
    retype(other, 1, LINES[1], *["ArrowLeft"] * 27, "Shift+Enter")
    reconnect(studio, after=other)
    saved(studio)
    assert texts(world.recording)[1:] == [
        "I'll chill the flask now",
        "and the crystals form later.",
        f"{LINES[2]} That looks milky, and it has started.",
    ]


@pytest.mark.parametrize(("choice", "word"), [("Keep mine", "beaker"), ("Keep theirs", "tube")])
def test_only_the_word_that_both_changed_is_asked_about(studio, other, world, choice, word):
    studio.context.set_offline(True)
    retype(studio, 1, "We chill the beaker now so the crystals form later.")
    retype(other, 1, "I'll chill the tube now so the crystals form sooner.")
    reconnect(studio, after=other)
    expect(studio.locator(".conflict mark")).to_have_text(["beaker", "tube"])
    studio.get_by_role("button", name=choice).dblclick()
    saved(studio)
    assert texts(world.recording)[1] == f"We chill the {word} now so the crystals form sooner."


def test_two_speakers_for_one_line_clash(studio, other, world):
    studio.context.set_offline(True)
    for page, name in [(studio, "Ann"), (other, "Cy")]:
        click_word(page, 1)
        press(page, "w", *name, "Enter")
    reconnect(studio, after=other)
    expect(studio.locator(".conflict mark")).to_have_text(["spoken by Ann", "spoken by Cy"])
    assert stored_lines(world.recording)[1].speaker == "Cy"


@pytest.mark.parametrize("keys", [["Enter"], ["Home", "Backspace", "Escape"]], ids=["saved", "joined"])
def test_the_editor_stays_open_while_a_colleague_changes_its_line(studio, other, world, keys):
    retype(studio, 3, LINES[3], "Home", *"Hm, ")
    retype(other, 3, "That looks cloudy, so it has begun.", *keys)
    expect(studio.locator(".line p").last).to_contain_text("begun")
    save(studio, *"1 2 ", "Enter")
    assert texts(world.recording)[-1].endswith("Hm, 1 2 That looks cloudy, so it has begun.")
    assert made_here() == []


def test_a_note_can_bring_back_the_span_that_a_colleague_deleted(studio, other):
    studio.context.set_offline(True)
    for page, keys in [(studio, ["m", *"Sure?", "Enter"]), (other, ["Delete"])]:
        click_word(page, 3)
        press(page, *keys)
    reconnect(studio, after=other)
    expect(studio.locator(".conflict mark")).to_have_text(["noted “Sure?”", "deleted"])
    studio.get_by_role("button", name="Keep mine").click()
    saved(studio)
    assert (imported("cloudy").note, imported("cloudy").deleted_at) == ("Sure?", None)


def test_a_selection_stays_on_its_words_when_a_colleague_corrects_their_line(studio, other):
    drag(studio, (1, 16), (1, 23))
    retype(other, 1, f"Well, {LINES[1]}")
    expect(studio.locator(".line p").nth(1)).to_contain_text("Well,")
    save(studio, KNOWLEDGE_KEY)
    assert made_here() == [("flask now", ["KNOWLEDGE"])]


def test_a_colleagues_correction_waits_for_the_end_of_a_drag(studio, other):
    studio.mouse.move(*letter(studio, 1, 16))
    studio.mouse.down()
    studio.mouse.move(*letter(studio, 1, 18))
    retype(other, 1, f"Well, {LINES[1]}")
    saved(other)
    studio.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    studio.evaluate("fetch(`${location.pathname}/contents`).then((reply) => reply.text())")
    studio.mouse.move(*letter(studio, 1, 23))
    studio.mouse.up()
    expect(studio.locator(".line p").nth(1)).to_contain_text("Well,")
    save(studio, KNOWLEDGE_KEY)
    assert made_here() == [("flask now", ["KNOWLEDGE"])]


def test_a_span_queued_over_a_reload_is_painted_on_its_words(studio, other):
    studio.route("**/edits/*", lambda route: route.abort())
    studio.on("dialog", lambda dialog: dialog.accept())
    drag(studio, (1, 16), (1, 23))
    press(studio, KNOWLEDGE_KEY)
    retype(other, 1, f"Well, {LINES[1]}")
    saved(other)
    studio.reload()
    ready(studio).unroute("**/edits/*")
    saved(studio)
    eventually(lambda: painted(studio, KNOWLEDGE_PAINT) == ["flask now"])


def test_an_edit_that_was_undone_offline_asks_nothing(studio, other, world):
    studio.context.set_offline(True)
    retype(studio, 1, "")
    press(studio, "z", "Shift+Z", "z")
    retype(other, 1, corrected := LINES[1].replace("flask", "tube"))
    reconnect(studio, after=other)
    saved(studio)
    assert texts(world.recording) == [LINES[0], corrected, *LINES[2:]]
    expect(studio.locator(".line p")).to_have_text(texts(world.recording))


@pytest.fixture
def clashing(studio, other):
    """The studio has corrected the first line, and then a word that a colleague corrected too."""
    retype(studio, 0, "Today we make soap.")
    saved(studio)
    studio.context.set_offline(True)
    retype(studio, 1, LINES[1].replace("flask", "beaker"))
    retype(other, 1, LINES[1].replace("flask", "tube"))
    reconnect(studio, after=other)
    expect(studio.locator(".conflict")).to_be_visible()
    return studio


@pytest.mark.parametrize(("choice", "steps"), [("Keep mine", "zz"), ("Keep theirs", "z"), (None, "zz")])
def test_undo_after_a_clash_leaves_their_word_and_goes_on_to_the_edit_before(clashing, world, choice, steps):
    if choice:
        clashing.get_by_role("button", name=choice).click()
    save(clashing, *steps)
    assert texts(world.recording)[:2] == [LINES[0], LINES[1].replace("flask", "tube")]


def test_a_clash_that_is_settled_in_one_tab_leaves_the_other(clashing, site, world):
    tab = open_studio(clashing.context.new_page(), site, world.recording)
    tab.get_by_role("button", name="Keep theirs").click()
    expect(clashing.locator(".conflict")).to_have_count(0)
    saved(clashing)


def test_offline_work_is_carried_over_to_a_new_transcript(studio, world, tmp_path):
    studio.context.set_offline(True)
    retype(studio, 1, LINES[1].replace("flask", "beaker"))
    drag(studio, (1, 16), (1, 24))
    press(studio, KNOWLEDGE_KEY)
    retype(studio, 3, "")
    again = [line.replace("crystals", "needles") for line in LINES]
    load(write_transcript(tmp_path / "again_transcript.json", again), name=world.recording.name)
    studio.context.set_offline(False)
    saved(studio)
    assert texts(world.recording) == [line.replace("flask", "beaker") for line in again[:3]]
    eventually(lambda: painted(studio, KNOWLEDGE_PAINT) == ["beaker now"])


class Session:
    """Random edits in which every word and note is new, so that each can be followed to the end."""

    def __init__(self, seed):
        self.chance, self.numbers = random.Random(seed), count()
        self.written, self.given_up = set(), set()

    def new_word(self):
        self.written.add(word := f"w{next(self.numbers)}")
        return word

    def open_line(self, page):
        press(page, "Escape", *self.chance.choices(["ArrowUp", "ArrowDown"], k=3), "Enter")
        field = page.get_by_label("This line’s words")
        return field, field.input_value().split()

    def reword(self, page):
        field, words = self.open_line(page)
        at, removed = self.chance.randrange(len(words)), self.chance.randrange(2)
        self.given_up.update(words[at : at + removed])
        words[at : at + removed] = [self.new_word() for _ in range(self.chance.randrange(1 - removed, 3))]
        field.fill(" ".join(words))
        press(page, "Enter")

    def split(self, page):
        _, words = self.open_line(page)
        press(
            page, "Home", *["Control+ArrowRight"] * self.chance.randrange(len(words)), "Shift+Enter", "Escape"
        )

    def join(self, page):
        self.open_line(page)
        press(page, "Home", "Backspace", "Escape")

    def add_line(self, page):
        press(page, "Escape", "v")
        page.locator("#line-dialog").get_by_label("From").fill(str(self.chance.randrange(5) * 10 + 8.5))
        page.locator("#line-dialog").get_by_label("Words").fill(self.new_word())
        press(page, "Enter")

    def label(self, page):
        press(page, "Escape", "Shift+ArrowRight", KNOWLEDGE_KEY, "m", "End", *f" {self.new_word()}", "Enter")

    def choose(self, page):
        """Settle one clash at random, and note the words that lose."""
        loser = self.chance.choice(["mine", "theirs"])
        lost = page.locator(".conflict").first.evaluate(
            """(notice, loser) => {
                const lost = [...notice.querySelectorAll(`.${loser} mark`)].map((mark) => mark.textContent);
                notice.querySelector(loser === "mine" ? ".keep-theirs" : ".keep-mine").click();
                return lost.join(" ").match(/w\\d+/g) ?? [];
            }""",
            loser,
        )
        self.given_up.update(lost)


@pytest.mark.parametrize("seed", range(3))
def test_three_people_editing_at_random_end_equal_and_lose_only_what_they_chose_to(studio_of, tmp_path, seed):
    session = Session(seed)
    chance = session.chance
    said = [" ".join(session.new_word() for _ in range(5)) for _ in range(5)]
    recording = recording_that_says(said, tmp_path)
    pages = [studio_of(name, recording) for name in ["Ann", "Bo", "Cy"]]
    actions = [session.reword] * 3 + [session.split, session.join, session.add_line, session.label]
    for _ in range(45):
        page = chance.choice(pages)
        page.context.set_offline(chance.random() < 0.6)
        chance.choice(actions)(page)

    for page in pages:
        page.context.set_offline(False)
        status = page.get_by_role("status")
        while expect(status).not_to_contain_text("ing") or status.inner_text() != "Saved":
            session.choose(page)
    spans = rows(Span, Span.recording_id == recording.id)
    for page in pages:
        page.set_viewport_size({"width": 1280, "height": 3000})  # Lines are drawn only near the view.
        expect(page.locator(".line p")).to_have_text(texts(recording))
        expect(page.locator("#span-count")).to_contain_text(f"{len(spans)} span")
    words = " ".join([*texts(recording), *(span.note for span in spans)]).split()
    assert len(words) == len(set(words))
    assert session.written - session.given_up <= set(words)
