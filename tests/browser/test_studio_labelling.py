import pytest
from playwright.sync_api import expect

from tests.support.pointer import drag, letter, painted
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
    save,
    saved,
    serious_findings,
    spans_made,
)

FAMILY = "👩\u200d👩\u200d👧"


def test_a_selection_snaps_to_words_across_lines_and_is_stored_as_painted(studio):
    drag(studio, (2, 32), (3, 7))
    save(studio, KNOWLEDGE_KEY)
    assert made_here() == [("burns <b>skin</b>. That looks", ["KNOWLEDGE"])]
    studio.reload()
    ready(studio)
    assert painted(studio, KNOWLEDGE_PAINT) == ["burns <b>skin</b>.", "That looks"]


def test_a_picked_label_is_applied_by_each_drag_and_alt_gives_characters(studio):
    studio.get_by_role("button", name="KNOWLEDGE").first.click()
    drag(studio, (0, 1), (0, 7))
    studio.keyboard.down("Alt")
    drag(studio, (1, 6), (1, 9))
    studio.keyboard.up("Alt")
    press(studio, "Escape")
    drag(studio, (3, 1), (3, 7))
    saved(studio)
    assert made_here() == [("Today we", ["KNOWLEDGE"]), ("hil", ["KNOWLEDGE"])]


def test_a_recording_is_labelled_without_the_mouse(studio):
    press(studio, "ArrowDown", "ArrowDown", "3")  # the whole line
    press(studio, "ArrowDown", "ArrowRight", *["Shift+ArrowRight"] * 3, "Shift+ArrowLeft", "2", "7")
    press(studio, "]", "]", "}", "[", "m")
    studio.keyboard.type("Check 1 again")
    save(studio, "Enter", "ArrowDown", "ArrowRight", "Shift+ArrowDown", "4", "Shift+Digit6")
    assert made_here() == [
        ("I'll chill the flask now so the crystals form later.", ["ACTION"]),
        ("Gloves on 🧤 because", ["PLAN", "KNOWLEDGE"]),
        ("looks cloudy, so it has started.", ["RISK_MANAGEMENT"]),
    ]
    assert spans_made()[1].note == "Check 1 again"


def test_overlapping_labels_get_lanes_of_their_own(studio):
    drag(studio, (1, 0), (1, 18))
    save(studio, KNOWLEDGE_KEY)
    lanes = [painted(studio, name) for name in ("span-7-0", "span-2-1", "span-5-2")]
    assert lanes == [["I'll chill the flask"], *[["chill the flask now so the crystals form later."]] * 2]


def test_a_handle_resizes_the_chosen_span(studio):
    click_word(studio, 2, 16)
    studio.locator(".handle.to").hover()
    studio.mouse.down()
    studio.mouse.move(*letter(studio, 3, 2), steps=3)
    studio.mouse.up()
    saved(studio)
    assert imported("gloves").quote == "because the acid burns <b>skin</b>. That"


def test_undo_and_redo_outlive_a_reload(studio):
    drag(studio, (0, 1), (0, 3))
    save(studio, KNOWLEDGE_KEY, "3", "Delete")
    assert (made_here(), painted(studio, KNOWLEDGE_PAINT)) == ([], [])
    for keys, spans in [
        (["z"], [("Today", ["ACTION", "KNOWLEDGE"])]),
        (["z", "Control+z"], []),
        (["Shift+Z"], [("Today", ["KNOWLEDGE"])]),
    ]:
        studio.reload()
        save(ready(studio), *keys)
        assert made_here() == spans


def test_a_silent_span_is_marked_by_keys_or_drawn_on_the_timeline(studio):
    click_word(studio, 1)
    save(studio, "i", "l", "o", "l", "3", "]")
    row, stage = (
        studio.locator(".strip-row.hue-7").bounding_box(),
        studio.locator(".strip-stage").bounding_box(),
    )
    studio.mouse.move(stage["x"] + stage["width"] * 0.5, row["y"] + row["height"] / 2)
    studio.mouse.down()
    studio.mouse.move(stage["x"] + stage["width"] * 0.75, row["y"] + row["height"] / 2, steps=3)
    studio.mouse.up()
    saved(studio)
    assert made_here() == [("", ["ACTION"]), ("", ["KNOWLEDGE"])]
    times = [time for span in spans_made() for time in (span.start, span.end)]
    assert times == pytest.approx([10, 15.5, 19, 28.5], abs=0.2)


def test_the_list_is_filtered_by_label_and_speaker(studio):
    studio.get_by_label("Show the spans of a label").select_option("PLAN")
    expect(studio.locator("#spans .quote")).to_have_text(["chill the flask now so the crystals form later."])
    studio.get_by_label("Show the spans of a label").select_option("")
    click_word(studio, 3)
    press(studio, "w", "B", "o", "Enter")
    studio.get_by_label("Show the spans of a speaker").select_option("Bo")
    expect(studio.locator("#span-count")).to_have_text("1 of 4 spans")


@pytest.mark.parametrize(
    ("text", "keys", "quote"),
    [
        ("Go 🚀 for egress now", ["ArrowRight"] * 3 + ["Shift+ArrowRight"], "egress"),
        (f"The {FAMILY}s left", ["ArrowRight", "Alt+Shift+ArrowRight"], FAMILY),
        ("Sign q\u0323\u0307x here", ["ArrowRight", "Alt+Shift+ArrowRight"], "q\u0323\u0307"),
        ("我们今天制备阿司匹林。", ["ArrowRight", "Shift+ArrowRight"], "今天"),
        ("نضيف الحمض ببطء الآن", ["ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"], "الحمض ببطء"),
    ],
    ids=["emoji", "joined emoji", "combining accents", "Chinese", "right to left"],
)
def test_the_stored_quote_is_the_painted_text(page, site, tmp_path, text, keys, quote):
    open_studio(page, site, recording_that_says([text], tmp_path))
    save(page, "ArrowRight", *keys, KNOWLEDGE_KEY)
    [span] = spans_made()
    assert span.quote == text[span.start_offset : span.end_offset] == quote
    page.reload()
    assert painted(ready(page), KNOWLEDGE_PAINT) == [quote]


def test_markup_in_a_transcript_a_note_or_a_name_stays_text(page, site, tmp_path):
    markup = "<script>alert(1)</script><img src=x>"
    open_studio(page, site, recording_that_says([markup], tmp_path))
    press(page, "ArrowDown", "1", "m")
    page.keyboard.type(f"{markup}\nw{markup}\n")
    saved(page)
    page.reload()
    for selector in (".line p", ".speaker", "#spans .quote", "#spans .note"):
        expect(page.locator(selector)).to_have_text(markup)
    assert page.locator("main :is(script, img)").count() == 0


def test_a_long_transcript_is_painted_wherever_a_link_leads(page, site, tmp_path):
    recording = recording_that_says([f"This is line {n}." for n in range(3000)], tmp_path)
    open_studio(page, site, recording, "#t=25000")
    expect(page.locator(".line.current p")).to_have_text("This is line 2500.")
    save(page, KNOWLEDGE_KEY)
    other = open_studio(page.context.new_page(), site, recording, f"#span={spans_made()[0].id}")
    expect(other.locator(".line.current .chip")).to_be_in_viewport()
    assert painted(other, KNOWLEDGE_PAINT) == ["This is line 2500."]
    assert other.locator(".line").count() < 200


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(studio, scheme):
    studio.emulate_media(color_scheme=scheme)
    assert serious_findings(studio) == []
    press(studio, "n", "/", "t")
    assert serious_findings(studio) == []
    studio.get_by_role("button", name="Keys").click()
    expect(studio.get_by_role("dialog")).to_contain_text("Read what each label means")
    assert serious_findings(studio) == []
