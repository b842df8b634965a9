from playwright.sync_api import expect

from benchside.db.tables import Participant, Quiz, QuizAnswer
from tests.support.exporting import filmed_release
from tests.support.quizzes import cut_videos
from tests.support.world import rows

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


def test_someone_takes_a_quiz_on_a_phone_while_its_owner_looks_on(browser, page, site, world, tmp_path):
    filmed_release(tmp_path, "kitchen")
    page.goto(f"{site.url}/projects/{world.project.id}/releases")
    page.get_by_role("link", name="Human baseline").click()
    page.get_by_label("Questions per person").fill("3")
    page.get_by_role("button", name="Make a link").dblclick()
    link = page.get_by_label("The link").input_value()
    page.get_by_role("button", name="Close").click()
    cut_videos()
    expect(page.get_by_text("0 begun, 0 finished")).to_be_visible()
    assert len(rows(Quiz)) == 1

    with browser.new_context(**PHONE) as context:
        phone, referers = context.new_page(), []
        context.on("request", lambda request: referers.append(request.headers.get("referer", "")))
        phone.goto(link)
        phone.get_by_role("button", name="Begin").dblclick()
        for number in (1, 2):
            expect(phone.get_by_text(f"Question {number} of 3")).to_be_visible()
            phone.get_by_role("radio").last.tap()
            phone.get_by_role("button", name="Send final answer").dblclick()
        expect(phone.get_by_text("Question 3 of 3")).to_be_visible()
        assert {each for each in referers if each and "/static/" not in each} == {f"{site.url}/"}
        kept = context.storage_state()

    with browser.new_context(**PHONE, storage_state=kept) as context:
        phone = context.new_page()
        phone.goto(link)
        video, timed = phone.locator("video"), phone.locator("[data-start]").last
        timed.tap()
        expect(video).to_have_js_property("paused", False)
        video.evaluate("video => { video.playbackRate = 16 }")
        expect(video).to_have_js_property("paused", True)
        assert video.evaluate("video => video.played.start(0)") == float(timed.get_attribute("data-start"))
        assert float(timed.get_attribute("data-end")) <= video.evaluate("video => video.currentTime") < 130
        assert phone.evaluate("document.documentElement.scrollWidth") == 375
        phone.get_by_role("radio").first.tap()
        phone.get_by_role("button", name="Send final answer").tap()
        expect(phone.get_by_text("3 answers saved")).to_be_visible()
        assert len(rows(QuizAnswer)) == 3

        page.reload()
        expect(page.get_by_text("1 begun, 1 finished")).to_be_visible()
        page.get_by_text("Participants").click()
        for left_out in (True, False):
            with page.expect_response("**/quizzes"):
                page.get_by_label("Leave out").set_checked(left_out)
            assert rows(Participant)[0].left_out == left_out
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Revoke").click()
        expect(page.get_by_text("Revoked")).to_be_visible()
        phone.reload()
        expect(phone.get_by_text("This link has been revoked")).to_be_visible()
