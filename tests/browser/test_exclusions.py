from playwright.sync_api import expect

from benchside.db.tables import Exclusion
from benchside.web.access import COOKIE
from tests.support.private import exclude
from tests.support.studio_page import click_word, open_studio, press, serious_findings
from tests.support.world import assign, colleague, rows, token_for


def stored():
    return [(each.start, each.end, each.note) for each in rows(Exclusion)]


def test_selected_words_are_excluded_for_everyone_and_only_an_owner_undoes_that(studio, browser, site, world):
    with browser.new_context() as laptop:
        assign(world.recording, ann := colleague("Ann", world.project, "annotator"))
        laptop.add_cookies([{"name": COOKIE, "value": token_for(ann), "url": site.url}])
        hers = open_studio(laptop.new_page(), site, world.recording)
        expect(studio.locator("#exclude-words")).to_be_hidden()
        click_word(studio, 1)
        press(studio, "Shift+ArrowRight")
        studio.locator("#exclude-words").click()
        studio.get_by_label("Note, for members only").fill("A name")
        assert serious_findings(studio) == []
        studio.locator("#exclusion-dialog .primary").dblclick()
        expect(studio.locator("#exclusion-dialog")).to_be_hidden()
        for page in (studio, hers):
            expect(page.locator(".line.excluded")).to_contain_text("chill the flask")
        assert stored() == [(10, 18, "A name")]

        press(studio, "z")
        expect(hers.locator(".line.excluded")).to_have_count(0)
        press(studio, "Shift+Z")
        expect(hers.locator(".line.excluded")).to_have_count(1)
        assert stored() == [(10, 18, "A name")]

        click_word(hers, 3, 0)
        press(hers, "Escape", "h")
        hers.keyboard.type("0:29\n")
        expect(hers.locator("#exclusion-dialog").get_by_role("alert")).to_contain_text(
            "must end after it starts"
        )
        hers.locator("#exclusion-dialog").get_by_label("To").fill("0:35")
        press(hers, "Enter")
        expect(hers.locator(".line.excluded")).to_have_count(2)
        expect(hers.locator("#exclusion-dialog")).to_be_hidden()
        press(hers, "z")
        expect(hers.get_by_text("Only an owner can take an exclusion away.")).to_be_visible()
        assert len(stored()) == 2


def test_details_list_the_stretches_and_undo_taking_one_away(studio, world, owner):
    exclude(owner, world.recording, 20, 28, note="A call")
    studio.get_by_role("button", name="Details").click()
    section = studio.locator("#exclusions")
    section.get_by_label("Exclude from").fill("0:02")
    section.get_by_label("Exclude to").fill("later")
    press(studio, "Enter")
    expect(section.get_by_role("alert")).to_contain_text("“later” is not a time")
    section.get_by_label("Exclude to").fill("0:04")
    section.get_by_role("button", name="Exclude", exact=True).dblclick()
    expect(section.locator("time")).to_have_text(["0:02 – 0:04", "0:20 – 0:28"])
    expect(section).to_contain_text("1 item touches an excluded stretch")
    assert serious_findings(studio) == []

    studio.on("dialog", lambda dialog: dialog.accept())
    section.get_by_role("button", name="Stop excluding 0:20").click()
    expect(section.locator("time")).to_have_count(1)
    section.get_by_role("button", name="Undo").click()
    expect(section.locator("time")).to_have_count(2)
    assert sorted(stored()) == [(2, 4, ""), (20, 28, "A call")]
