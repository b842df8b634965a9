"""Tables whose buttons or text would be out of sight on a phone."""

from tests.support.talks import SAMPLES
from tests.support.world import assign, colleague

PHONE = {"width": 390, "height": 800}
CUT_OFF = "cards => cards.filter((card) => card.scrollWidth > card.clientWidth).map((card) => card.innerText)"


def test_the_teams_tables_fit(page, site, world):
    assign(world.recording, *(colleague(f"Annotator {name}", world.project, "annotator") for name in "AB"))
    page.set_viewport_size(PHONE)
    for name in "people", "assignments":
        page.goto(f"{site.url}/projects/{world.project.id}/{name}")
        assert page.locator("main .card tbody tr").count() > 0
        assert page.locator("main .card").evaluate_all(CUT_OFF) == []


def test_a_previewed_line_has_the_width_of_its_table(page, site, world):
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}/projects/{world.project.id}/import")
    page.get_by_label("Choose files").set_input_files(SAMPLES / "teams.vtt")
    assert page.get_by_text("Is the pH <7 yet?").bounding_box()["width"] > 300
