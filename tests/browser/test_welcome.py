from playwright.sync_api import expect

from benchside.db import transaction
from benchside.db.tables import Role
from benchside.projects import invitations
from tests.support.world import PASSWORD


def test_a_double_click_on_make_account_sends_the_form_once(page, site, world):
    with transaction() as db:
        token = invitations.for_project(db, world.owner, world.project.id, Role.REVIEWER)
    page.context.clear_cookies()
    page.goto(f"{site.url}/welcome/{token}")
    page.get_by_label("Name").fill("Ada")
    page.get_by_label("Password").fill(PASSWORD)
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    page.get_by_role("button", name="Make account").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 20); }"
    )
    expect(page.get_by_role("link", name="default").first).to_be_visible()
    assert len(sent) == 1
