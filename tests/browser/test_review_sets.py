import pytest
from playwright.sync_api import expect

from benchside.db.tables import HumanAnswer, ScreeningTest
from tests.support.contrast import add_set, load_remarks
from tests.support.desk import Reviewer, colleague, stored
from tests.support.desk_page import give_film, press, show_answers
from tests.support.processes import eventually
from tests.support.set_desk import add_screening, add_written, is_whole, items_of, states
from tests.support.studio_page import serious_findings
from tests.support.world import rows


@pytest.fixture
def recording(world, tmp_path):
    recording = load_remarks(tmp_path / "remarks")
    give_film(recording, 1400)
    return recording


@pytest.fixture
def members(recording):
    return items_of(add_set(recording))


def answer_field(page, number):
    return page.get_by_role("textbox", name=f"Answer {number}")


def test_a_set_is_played_edited_swapped_and_decided_by_keyboard(page, site, world, recording, members):
    spare, old_answer = add_written(recording), stored(members[2]).revision.answer
    add_screening(
        members[1], ScreeningTest.VIDEO, "It chose another.", failed=True, reasoning="I saw no lid."
    )
    page.goto(f"{site.url}/projects/{world.project.id}/review?recording={recording.id}")
    show_answers(page)
    expect(page.locator("#position")).to_have_text("Items 1–3 of 4")
    expect(page.locator("#entries li")).to_have_count(2)
    page.get_by_text("Clip 2: It chose another.").press("Enter")
    expect(page.get_by_text("I saw no lid.")).to_be_visible()
    assert serious_findings(page) == []
    page.get_by_text("Clip 2: It chose another.").click()

    start, end = stored(members[1]).revision.window
    press(page, "2")
    eventually(lambda: start < page.locator("#video").evaluate("video => video.currentTime") < end, 10)
    press(page, "Enter")
    page.keyboard.type(" Really.")
    press(page, "Enter", "3", "w")
    expect(page.get_by_role("dialog")).to_contain_text("Swap clip 3 for")
    press(page, "1")
    expect(answer_field(page, 3)).to_have_value("So that no solvent escapes.")
    expect(page.locator("#tally")).to_have_text("3 waiting · 0 accepted · 1 rejected")
    expect(
        page.get_by_role("alert").or_(page.get_by_role("status")).filter(has_text="Swapped")
    ).to_be_visible()
    press(page, "z")
    expect(answer_field(page, 3)).to_have_value(old_answer)
    expect(page.get_by_text("Undone.")).to_be_visible()
    message, undo = (
        page.get_by_text("Undone.").bounding_box(),
        page.get_by_role("button", name="Undo").bounding_box(),
    )
    assert message["y"] + message["height"] < undo["y"]
    press(page, "a")
    expect(page.locator("#tally")).to_have_text("1 waiting · 3 accepted · 0 rejected")
    eventually(lambda: states([*members, spare]) == [*["accepted"] * 3, "draft"], 10)
    assert stored(members[1]).revision.answer.endswith(" Really.")
    assert is_whole(members[0])


def test_a_set_is_answered_blind_and_then_edited_beside_a_colleague(page, site, world, recording, members):
    page.goto(f"{site.url}/projects/{world.project.id}/review?recording={recording.id}")
    page.get_by_role("button", name="Let me answer first").click()
    expect(page.get_by_role("textbox", name="Option 3")).to_be_visible()
    assert not any(stored(item).revision.quote in page.content() for item in members)
    press(page, "1", "Enter")
    expect(answer_field(page, 1)).to_be_visible()
    assert [each.counted for each in rows(HumanAnswer)] == [True]

    Reviewer(colleague(world.project), members[0]).edit(question="Theirs?")
    answer_field(page, 3).fill("To keep it dry.")
    press(page, "Enter")
    expect(page.locator("#refused")).to_contain_text("Colleague edited this set")
    expect(page.get_by_role("textbox", name="Question")).to_have_value("Theirs?")
    page.get_by_role("button", name="Keep mine").click()
    eventually(lambda: stored(members[2]).revision.answer == "To keep it dry.", 10)
    assert is_whole(members[0])


def test_a_double_click_accepts_one_set(page, site, world, recording, members):
    add_set(recording)
    page.goto(f"{site.url}/projects/{world.project.id}/review?recording={recording.id}")
    show_answers(page)
    expect(page.locator("#position")).to_have_text("Items 1–3 of 6")
    page.get_by_role("button", name="Accept the set").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator("#position")).to_have_text("Items 4–6 of 6")
    press(page, "r", "1")
    expect(page.locator("#tally")).to_have_text("0 waiting · 3 accepted · 3 rejected")
    press(page, "z")
    expect(page.locator("#tally")).to_have_text("3 waiting · 3 accepted · 0 rejected")
