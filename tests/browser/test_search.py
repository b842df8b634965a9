from playwright.sync_api import expect

from benchside.db import transaction
from benchside.db.tables import Line
from benchside.web.access import COOKIE
from tests.support.studio_page import ready, recording_that_says, serious_findings
from tests.support.world import assign, colleague, rows, token_for


def search(page, words):
    page.get_by_role("searchbox", name="Search", exact=True).fill(words)
    page.keyboard.press("Enter")


def test_a_span_opens_in_the_studio_and_a_question_at_the_desk(page, site, world):
    page.goto(f"{site.url}/projects/{world.project.id}/search")
    search(page, "chill")
    expect(page.get_by_role("status")).to_have_text("4 hits")
    assert serious_findings(page) == []
    page.get_by_role("link", name="Question").first.click()
    page.get_by_role("button", name="Let me answer first").click()
    expect(page.locator("#question")).to_have_value("Why chill?")
    page.go_back()
    page.get_by_label("Kind").select_option("Span")
    expect(page.get_by_role("status")).to_have_text("1 hit")
    expect(page.get_by_label("Kind")).to_be_focused()
    page.locator(".hit").click()
    expect(ready(page).locator(".line.current")).to_contain_text("chill the flask")


def test_an_annotator_goes_from_my_work_to_a_line_that_another_overlaps(page, site, world, tmp_path):
    talk = recording_that_says([*["Stirring."] * 200, "Mind the burette.", "Yes."], tmp_path)
    with transaction() as db:
        db.merge(rows(Line, Line.text == "Yes.")[0]).start = 2000
    assign(talk, ann := colleague("Ann", world.project, "annotator"))
    page.context.add_cookies([{"name": COOKIE, "value": token_for(ann), "url": site.url}])
    page.goto(f"{site.url}/projects/{world.project.id}/work")
    search(page, "buret")
    page.locator("mark").click()
    expect(page.locator(".line.current")).to_contain_text("Mind the burette.")
    expect(page.locator(".line.current")).to_be_in_viewport()
