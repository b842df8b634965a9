from playwright.sync_api import expect

from benchside.db.tables import ApiToken
from tests.support.world import rows


def test_a_token_is_made_once_by_a_double_click_then_used_and_revoked(page, site, api_of):
    page.goto(f"{site.url}/account")
    page.get_by_label("What the token is for").fill("Nightly import")
    page.get_by_role("button", name="Make a token").dblclick()
    headers = {"Authorization": f"Bearer {page.get_by_label('The token', exact=True).input_value()}"}
    assert api_of().get("/projects", headers=headers).status_code == 200
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("rowheader")).to_have_text("Nightly import")
    expect(page.get_by_label("What the token is for")).to_have_value("")
    assert len(rows(ApiToken)) == 1

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("rowheader")).to_have_count(0)
    assert api_of().get("/projects", headers=headers).status_code == 401


def test_the_reference_opens_from_the_account_page_within_the_policy(page, site):
    page.goto(f"{site.url}/account")
    page.get_by_role("link", name="the API").click()
    page.get_by_role("link", name="Create span").click()
    expect(page.locator("#create_span")).to_be_in_viewport()
    expect(page.locator("#create_span")).to_contain_text("Leave it out for a silent action.")
