from playwright.sync_api import expect

from tests.support.studio_page import click_word, save
from tests.support.world import PASSWORD

STORED = "JSON.stringify([{ ...localStorage }, { ...sessionStorage }])"


def test_nothing_saved_is_left_in_the_browser_after_signing_out(page, site, world, studio):
    page.evaluate("""localStorage.setItem("history:of-0.1.0", '{"quote": "aspirin"}')""")
    click_word(page, 0, 16)
    save(page, "2")
    page.goto(f"{site.url}/projects/{world.project.id}")
    assert "history" in page.evaluate("JSON.stringify({ ...sessionStorage })")
    assert "history" not in page.evaluate("JSON.stringify({ ...localStorage })")
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/sign-in")
    assert "history" not in page.evaluate(STORED)
    page.go_back()
    expect(page.get_by_label("Password")).to_be_visible()
    assert "aspirin" not in page.content()


def test_the_form_forgets_a_changed_password(page, site):
    page.goto(f"{site.url}/account")
    page.get_by_label("Present password").fill(PASSWORD)
    page.get_by_label("New password").fill("another long password")
    page.get_by_role("button", name="Change password").click()
    expect(page.get_by_label("New password")).to_have_value("")
    expect(page.get_by_label("Present password")).to_have_value("")
