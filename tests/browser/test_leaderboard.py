from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.results import VIDEO, Bench, right, right_on, write_results


def serious_findings(page):
    found = Axe().run(page).response["violations"]
    return [each["id"] for each in found if each["impact"] in ("serious", "critical")]


def test_files_are_imported_filtered_and_followed_to_a_reply(page, site, world, tmp_path):
    bench = Bench.alone_in(world, tmp_path)
    page.goto(site.url + bench.url)
    blind = write_results(tmp_path, bench.items, "m", right_on(range(6)))
    page.get_by_label("Import results").set_input_files(blind)
    expect(page.get_by_role("dialog")).to_contain_text("Added 20 answers by m (blind)")
    page.keyboard.press("Escape")
    scores = page.get_by_role("region", name="Scores")
    expect(scores.get_by_role("link").last).to_contain_text("30.0")

    page.get_by_label("Subset").focus()
    page.keyboard.press("ArrowDown")
    expect(scores).to_contain_text("14 items accepted at present that m missed blind")
    expect(page.get_by_label("Subset")).to_be_focused()
    assert page.url.endswith("?hard_by=m")
    page.get_by_label("Import results").set_input_files(
        write_results(tmp_path, bench.items, "m", right, VIDEO)
    )
    page.get_by_role("button", name="Close").click()
    expect(scores).to_contain_text("+100.0")
    assert serious_findings(page) == []

    scores.get_by_role("link").first.click()
    page.get_by_text("one 3 stage1?").click()
    expect(page.get_by_text("Chosen", exact=True)).to_be_visible()
    page.get_by_text("Prompt", exact=True).click()
    expect(page.get_by_text("Answer one 3 stage1?")).to_be_visible()
    assert serious_findings(page) == []
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("The second is better.")).to_be_visible()
