import pytest
from playwright.sync_api import expect

from benchside.db import fetch, transaction
from benchside.db.tables import Recording
from benchside.formats.clip_states import StateRow
from benchside.formats.scenes import SceneRow
from benchside.formats.timeline import Entry
from benchside.timeline import clip_states, entries, scenes
from benchside.web.access import COOKIE
from tests.support.processes import eventually
from tests.support.strip import Strip
from tests.support.world import colleague, token_for

DRAFT = [Entry(0, 10, "Weighs"), Entry(10, 20, "Pours", conflicts=("Red or blue?",)), Entry(20, 40, "Stirs")]
AS_DRAFTED = [(0, 10, "Weighs"), (10, 20, "Pours"), (20, 40, "Stirs")]


@pytest.fixture
def editor(page, site, world):
    with transaction() as db:
        fetch(db, Recording, world.recording.id).duration = 40
        entries.replace(db, world.recording.id, DRAFT, "a model")
        clip_states.replace(
            db, world.recording.id, [StateRow(0, 40, "A flask on a bench.", "Works")], "a test"
        )
    return opened(page, f"{site.url}/recordings/{world.recording.id}/timeline")


@pytest.fixture
def stored(world):
    def read():
        with transaction() as db:
            return [(each.start, each.end, each.text) for each in entries.rows_of(db, world.recording.id)]

    return read


@pytest.fixture
def bea(browser, editor, site, world):
    """A colleague's page, on the same timeline."""
    with browser.new_context() as context:
        token = token_for(colleague("Bea", world.project, "reviewer"))
        context.add_cookies([{"name": COOKIE, "value": token, "url": site.url}])
        yield opened(context.new_page(), editor.url)


def opened(page, url):
    page.goto(url)
    expect(page.locator(".strip-row", has_text="Clip states")).to_be_visible()
    return page


def choose(page, text):
    page.locator(".entry", has_text=text).click()


def enter(page, name, value):
    page.get_by_role("textbox", name=name, exact=True).fill(value)
    page.keyboard.press("Enter")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def test_a_timeline_is_corrected_without_the_mouse_and_undone_after_a_reload(editor, stored):
    press(editor, "ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight", "s", "e")
    editor.keyboard.type("Tares <b>it</b> 🧤")
    press(editor, "Enter", "j", "ArrowDown", "Delete")
    saved(editor)
    assert stored() == [(0, 3, "Weighs"), (3, 20, "Tares <b>it</b> 🧤 Pours")]
    editor.reload()
    expect(editor.locator(".entry").last).to_contain_text("Tares <b>it</b> 🧤 Pours")
    press(editor, "z", "z", "z", "Control+z")
    saved(editor)
    assert stored() == AS_DRAFTED
    press(editor, "Shift+Z")
    saved(editor)
    assert stored()[:2] == [(0, 3, "Weighs"), (3, 10, "Weighs")]


def test_space_does_not_repeat_the_button_that_was_clicked(editor, stored):
    choose(editor, "Weighs")
    editor.get_by_role("button", name="Delete").click()
    press(editor, "Space")
    saved(editor)
    assert stored() == AS_DRAFTED[1:]


def test_dragging_a_bound_takes_the_neighbour_along(editor, stored):
    Strip(editor, 0, 40).drag("Actions", 9.95, 14)
    saved(editor)
    first, second, _ = stored()
    assert first[1] == second[0] == pytest.approx(14, abs=0.1)


def test_a_state_is_drawn_and_described(editor, stored):
    Strip(editor, 0, 40).drag("States", 22, 30)
    expect(editor.locator("#unsettled")).to_have_text("2 to settle")
    editor.keyboard.type("flask\ncloudy\n")
    expect(editor.locator(".entry.state")).to_contain_text("flask cloudy")
    expect(editor.locator("#unsettled")).to_have_text("1 to settle")
    saved(editor)
    assert stored()[-1] == (pytest.approx(22, abs=0.1), pytest.approx(30, abs=0.1), "cloudy")


def test_faults_and_gaps_appear_as_the_bounds_move(editor, stored):
    choose(editor, "Weighs")
    editor.get_by_label("Move neighbours").uncheck()
    enter(editor, "End", "0:13")
    expect(editor.locator(".fault")).to_contain_text("Two actions overlap by 3.0 s")
    expect(editor.locator("#valid")).to_be_hidden()
    editor.get_by_role("textbox", name="End").fill("7")
    press(editor, "Shift+ArrowDown", "ArrowUp")
    expect(editor.locator("#valid")).to_be_visible()
    expect(editor.get_by_role("textbox", name="End")).to_have_value("0:06.1")
    saved(editor)
    editor.get_by_role("button", name="Fill").click()
    editor.keyboard.type("Waits\n")
    saved(editor)
    assert stored()[:2] == [(0, 6.1, "Weighs"), (6.1, 10, "Waits")]


def test_bad_input_is_explained_and_changes_nothing(editor, stored):
    choose(editor, "Pours")
    for name, value, message in [
        ("End", "soon", "“soon” is not a time"),
        ("End", "5", "must end after it starts"),
        ("End", "1:00:00", "The recording ends at 0:40.0"),
        ("Text", " ", "needs some words"),
    ]:
        enter(editor, name, value)
        expect(editor.locator("#entry-error")).to_contain_text(message)
    expect(editor.get_by_role("textbox", name="Text")).to_have_value("Pours")
    expect(editor.locator("#undo")).to_be_disabled()
    assert stored() == AS_DRAFTED


def test_a_conflict_is_settled_beside_its_evidence(editor):
    press(editor, "f")
    expect(editor.locator("#doubts")).to_contain_text("Red or blue?")
    expect(editor.locator("[data-evidence=seen]")).to_contain_text("A flask on a bench.")
    expect(editor.locator("[data-evidence=speech]")).to_contain_text("chill the flask")
    expect(editor.locator("[data-evidence=speech]")).not_to_contain_text("Gloves")
    editor.get_by_role("button", name="Settle", exact=True).click()
    saved(editor)
    opened(editor, editor.url)
    expect(editor.locator("#unsettled")).to_be_hidden()


def test_edits_made_offline_arrive_once_after_the_tab_has_closed(editor, stored):
    context, url = editor.context, editor.url
    context.set_offline(True)
    choose(editor, "Stirs")
    press(editor, "s")
    enter(editor, "Text", "Swirls")
    expect(editor.locator("#saved")).to_contain_text("2 kept in this browser")
    editor.close()
    assert stored() == AS_DRAFTED
    context.set_offline(False)
    saved(opened(context.new_page(), url))
    assert stored()[2:] == [(20, 30, "Stirs"), (30, 40, "Swirls")]


def test_words_still_being_typed_survive_leaving_the_page(editor, stored):
    editor.on("dialog", lambda dialog: dialog.accept())
    choose(editor, "Stirs")
    editor.get_by_role("textbox", name="Text").fill("Swirls")
    editor.reload()
    eventually(lambda: stored()[2] == (20, 40, "Swirls"))
    expect(editor.locator(".entry").last).to_contain_text("Swirls")


def text_field(page):
    return page.get_by_role("textbox", name="Text")


def begin_typing(page, entry, words):
    choose(page, entry)
    page.keyboard.press("e")
    page.keyboard.type(words)


def test_a_colleagues_edits_appear_and_merge_without_disturbing_the_typing(editor, bea, stored):
    begin_typing(editor, "Pours", "Decants ")
    choose(bea, "Decants")
    enter(bea, "End", "25")
    expect(editor.get_by_role("textbox", name="End")).to_have_value("0:25.0")
    editor.keyboard.type("slowly\n")
    expect(bea.locator(".entry", has_text="Decants slowly")).to_be_visible()
    assert stored()[1:] == [(10, 25, "Decants slowly"), (25, 40, "Stirs")]
    press(editor, "z")
    expect(text_field(bea)).to_have_value("Pours")
    assert stored()[1] == (10, 25, "Pours")


@pytest.mark.parametrize(("choice", "text"), [("Keep mine", "Decants it slowly"), ("Discard mine", "Tips")])
def test_rewording_while_a_colleague_does_shows_both_whole_texts(editor, bea, stored, choice, text):
    begin_typing(editor, "Pours", "Decants")
    choose(bea, "Decants")
    enter(bea, "Text", "Tips")
    enter(bea, "End", "25")
    expect(editor.locator(".entry", has_text="Tips")).to_contain_text("0:25")
    editor.keyboard.type(" it")
    notice = editor.locator("#refusals")
    expect(notice).to_contain_text("changed by Bea")
    editor.keyboard.type(" slow")
    expect(notice.locator("tbody td")).to_have_text(["Decants it slow", "Tips"])
    assert stored()[1] == (10, 25, "Tips")
    editor.keyboard.type("ly")
    notice.get_by_role("button", name=choice).dblclick()
    saved(editor)
    expect(notice).to_be_empty()
    expect(text_field(editor)).to_have_value(text)
    assert stored()[1] == (10, 25, text)


def test_offline_edits_ask_once_about_what_clashes_also_after_a_reload(editor, bea, stored):
    editor.context.set_offline(True)
    choose(editor, "Pours")
    for name, value in [("Text", "Decants"), ("Start", "12"), ("Text", "Decants it")]:
        enter(editor, name, value)
    begin_typing(bea, "Pours", "Tips\n")
    saved(bea)
    editor.context.set_offline(False)
    expect(editor.locator("#saved")).to_have_text("2 not saved")
    editor.reload()
    expect(editor.locator("#refusals tbody td")).to_have_text(["Decants it", "Tips"])
    assert stored()[:2] == [(0, 12, "Weighs"), (12, 20, "Tips")]


def test_an_entry_that_is_deleted_while_someone_types_in_it_can_be_brought_back(editor, bea, stored):
    begin_typing(editor, "Pours", "Decants")
    choose(bea, "Decants")
    press(bea, "Delete")
    expect(editor.locator(".entry")).to_have_count(2)
    editor.keyboard.type(" just so\n")
    expect(editor.locator("#refusals tbody td")).to_contain_text(["Decants just so", "Deleted"])
    editor.get_by_role("button", name="Keep mine").click()
    saved(editor)
    assert stored()[1] == (10, 20, "Decants just so")


@pytest.mark.parametrize("first", [DRAFT[0], Entry(0, 10, "Measures")])
def test_a_rewording_lands_when_the_timeline_is_redone_meanwhile(editor, world, stored, first):
    choose(editor, "Weighs")
    press(editor, "e")
    with transaction() as db:
        entries.replace(db, world.recording.id, [first, Entry(10, 40, "Mixes")], "another model")
    expect(editor.locator(".entry").last).to_contain_text("Mixes")
    editor.keyboard.type("Tares\n")
    saved(editor)
    assert stored() == [(0, 10, "Tares"), (10, 40, "Mixes")]


def test_scenes_are_split_joined_and_undone_and_what_they_outdate_says_so(editor, bea, world):
    def stored_scenes():
        with transaction() as db:
            return scenes.rows_of(db, world.recording.id)

    found = [SceneRow("Scene 1", 0, 40)]
    with transaction() as db:
        scenes.replace(db, world.recording.id, found, "a model")
        fetch(db, Recording, world.recording.id).timeline_basis = entries.source_digest(
            db, world.recording.id
        )
    editor.get_by_role("button", name="Edit the scenes").click()
    expect(editor.locator(".outdated")).to_have_count(0)
    editor.get_by_role("button", name="Split").dblclick()
    enter(editor, "Text", "Mixing")
    enter(editor, "Start", "15")
    saved(editor)
    assert stored_scenes() == [SceneRow("Scene 1", 0, 15), SceneRow("Mixing", 15, 40)]
    for page in (editor, bea):
        expect(page.locator("#outdated-states")).to_contain_text("2 scenes")
        expect(page.locator("#outdated-timeline")).to_be_visible()
    press(editor, "ArrowUp", "j", "Escape", "Escape")
    expect(editor.locator(".entry")).to_have_count(3)
    saved(editor)
    assert stored_scenes() == [SceneRow("Mixing", 0, 40)]
    press(editor, "z", "z", "z", "z")
    expect(editor.locator(".entry")).to_contain_text(["Scene 1"])
    expect(editor.locator(".outdated")).to_have_count(0)
    assert stored_scenes() == found


def test_a_clip_state_is_corrected_and_shown_as_evidence(editor):
    editor.get_by_role("button", name="Edit the clip states").click()
    enter(editor, "Summary", "A <b>beaker</b>.")
    editor.get_by_role("button", name="Back to the timeline").dblclick()
    expect(editor.locator(".entry")).to_have_count(3)
    saved(editor)
    choose(opened(editor, editor.url), "Pours")
    expect(editor.locator("[data-evidence=seen]")).to_contain_text("A <b>beaker</b>.")


def test_redo_rewrites_only_what_nobody_edited_or_deleted(worker, editor, stored):
    choose(editor, "Weighs")
    enter(editor, "Text", "Weighs 2 g")
    press(editor, "ArrowDown", "Delete")
    saved(editor)
    editor.locator("#step-timeline").click()
    expect(editor.locator(".entry")).to_contain_text(["Weighs 2 g", "Works"], timeout=90_000)
    assert stored() == [(0, 10, "Weighs 2 g"), (20, 40, "Works")]
