import random

import pytest
from playwright.sync_api import expect

from benchside.db.tables import Span
from tests.support.pointer import drag, painted
from tests.support.studio_page import click_word, imported, press, ready, retype, save, saved, stored_lines
from tests.support.world import LINES, SPANS, rows


def correct(page, line, text):
    retype(page, line, text)
    saved(page)


def fill_line_dialog(page, **fields):
    for label, value in fields.items():
        page.locator("#line-dialog").get_by_label(label).fill(value)
    press(page, "Enter")


def texts(world):
    return [line.text for line in stored_lines(world.recording)]


def test_a_span_stays_on_its_words_through_a_correction_and_its_undoing(studio, world):
    correct(studio, 2, "Put gloves  on because the nitric acid burns you.")
    assert texts(world)[2] == "Put gloves on because the nitric acid burns you."
    assert painted(studio, "span-6") == [imported("gloves").quote] == ["because the nitric acid burns"]
    save(studio, "z")
    assert texts(world) == LINES
    assert painted(studio, "span-6") == [imported("gloves").quote] == ["because the acid burns"]
    save(studio, "Shift+z")
    assert painted(studio, "span-6") == [imported("gloves").quote] == ["because the nitric acid burns"]


def test_lines_are_split_and_joined_under_a_span(studio, world):
    drag(studio, (1, 25), (1, 27))
    save(studio, "Enter", "ArrowLeft", "Shift+Enter")
    first, second = stored_lines(world.recording)[1:3]
    assert (first.text, second.text) == ("I'll chill the flask now", "so the crystals form later.")
    assert 10 == first.start < first.end <= second.start < second.end == 18
    assert painted(studio, "span-2") == ["chill the flask now", "so the crystals form later."]
    save(studio, "Enter", "Home", "Backspace", "Escape")
    assert texts(world) == LINES
    assert painted(studio, "span-2") == [imported("chill").quote] == [SPANS[1][3]]


def test_a_span_whose_words_are_gone_is_flagged_and_can_be_put_elsewhere(studio, world):
    correct(studio, 3, "")
    assert texts(world) == LINES[:3]
    assert imported("cloudy").is_loose
    expect(studio.get_by_text("1 not in the transcript")).to_be_visible()
    studio.get_by_role("button", name="That looks cloudy").click()
    drag(studio, (2, 1), (2, 8))
    save(studio, "a")
    assert (imported("cloudy").quote, imported("cloudy").is_loose) == ("Gloves on", False)


def test_a_missed_line_is_added_at_its_time_and_can_be_labelled(studio, world):
    studio.get_by_role("button", name="Add a line").click()
    fill_line_dialog(studio, Words="Mind the ice.", From="0:18.5")
    save(studio, "6")
    added, (span,) = stored_lines(world.recording)[2], rows(Span, Span.quote == "Mind the ice.")
    assert (added.text, added.speaker, added.start, added.end) == ("Mind the ice.", "SPEAKER_00", 18.5, 19.7)
    assert (span.start, span.end) == (18.5, 19.7)
    save(studio, "z", "z")
    assert texts(world) == LINES


def test_a_lines_spans_follow_its_new_times(studio, world):
    before = imported("cloudy")
    click_word(studio, 3)
    press(studio, "k")
    for start, problem in [("soon", "Write a time as"), ("40", "must end after"), ("5", "starts at 0:20.0")]:
        fill_line_dialog(studio, From=start)
        expect(studio.locator("#line-dialog [role=alert]")).to_contain_text(problem)
    fill_line_dialog(studio, From="0:29", To="0:33.5")
    saved(studio)
    line, span = stored_lines(world.recording)[3], imported("cloudy")
    assert (line.start, line.end) == (span.start, span.end) == (29, 33.5)
    save(studio, "z")
    assert (imported("cloudy").start, imported("cloudy").end) == (before.start, before.end)


def test_a_deleted_line_comes_back_with_its_spans(studio, world):
    click_word(studio, 0)
    press(studio, "k")
    studio.get_by_role("button", name="Delete the line").click()
    saved(studio)
    assert (texts(world), imported("goal").is_loose) == (LINES[1:], True)
    save(studio, "z")
    assert (texts(world), imported("goal").is_loose) == (LINES, False)


def test_replacing_with_nothing_leaves_no_empty_line(studio, world):
    for line in range(3):
        correct(studio, line, "um")
    press(studio, "/", *"um")
    studio.get_by_role("button", name="Replace all").click()
    saved(studio)
    assert texts(world) == LINES[3:]


def test_a_join_across_speakers_says_whose_the_line_is(studio):
    click_word(studio, 1)
    press(studio, "w", *"Bo", "Enter", "Enter", "Home", "Backspace")
    expect(studio.get_by_text("The joined line is SPEAKER_00’s.")).to_be_visible()


def test_find_and_replace(studio, world):
    press(studio, "/", *"the")
    expect(studio.locator("#match-count")).to_have_text("1 of 3")
    press(studio, "Enter")
    studio.get_by_label("Replace with").fill("$& the")
    studio.get_by_role("button", name="Replace", exact=True).click()
    expect(studio.locator("#match-count")).to_have_text("3 of 3")
    studio.get_by_label("Find", exact=True).fill("SO")
    studio.get_by_label("Replace with").fill("so that")
    studio.get_by_role("button", name="Replace all").click()
    saved(studio)
    assert imported("chill").quote == "chill the flask now so that $& the crystals form later."
    assert texts(world)[3] == "That looks cloudy, so that it has started."


def test_speakers_are_changed_renamed_and_merged(studio, world):
    def rename(line, name, button):
        click_word(studio, line)
        press(studio, "w")
        studio.get_by_label("Who is speaking?").fill(name)
        studio.get_by_role("button", name=button).click()
        saved(studio)
        return [line.speaker_label or line.speaker for line in stored_lines(world.recording)]

    assert rename(1, "Bo", "Change this line") == ["SPEAKER_00", "Bo", "SPEAKER_00", "SPEAKER_00"]
    assert rename(0, "Ann", "Change all 3 lines") == ["Ann", "Bo", "Ann", "Ann"]
    assert rename(1, "Ann", "Change all 1 line") == ["Ann"] * 4
    save(studio, "z")
    expect(studio.locator(".speaker")).to_have_text(["Ann", "Bo", "Ann", ""])


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits_made_offline_arrives_as_painted_and_can_all_be_undone(studio, world, seed):
    chance = random.Random(seed)
    moves = ["ArrowLeft", "ArrowRight", "ArrowRight", "ArrowUp", "ArrowDown", "n"]
    actions = [
        ["Shift+ArrowRight", "Shift+ArrowRight", "7"],
        ["Shift+ArrowDown", "Shift+ArrowDown", "3"],
        ["n", "]", "{"],
        ["Enter", "y", "Space", "x", "Enter"],
        ["Enter", "Backspace", "Enter"],
        ["Enter", "ArrowLeft", "Shift+Enter", "Escape"],
        ["Enter", "Control+Home", "Backspace", "Escape"],
    ]
    studio.context.set_offline(True)
    for _ in range(25):
        press(studio, *chance.choices(moves, k=2), *chance.choice(actions))
    shown = studio.locator(".line p").all_text_contents()
    studio.context.set_offline(False)
    saved(studio)
    assert texts(world) == shown != LINES
    studio.reload()
    save(ready(studio), *"z" * 60)
    assert texts(world) == LINES
    assert {span.quote for span in rows(Span, Span.deleted_at.is_(None))} == {span[3] for span in SPANS}
