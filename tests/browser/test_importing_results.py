from playwright.sync_api import expect

from benchside.db.tables import Run
from tests.imports.test_predictions import Published
from tests.support.harness_logs import eval_log
from tests.support.studio_page import serious_findings
from tests.support.world import rows


def test_a_dialog_asks_whose_the_answers_are(page, site, world, tmp_path):
    published = Published(world.project, tmp_path)
    some = published.write(dict(list(published.key.items())[2:]), "their_answers.json")
    log = published.write(eval_log(published.samples()), "run.eval")
    page.goto(f"{site.url}/projects/{world.project.id}/leaderboard?release={published.release.id}")
    dialog = page.get_by_role("dialog")

    page.get_by_label("Import results").set_input_files(some)
    dialog.get_by_role("button", name="Cancel").click()
    expect(dialog).to_be_hidden()

    page.get_by_label("Import results").set_input_files([some, log])
    plain = dialog.get_by_role("group", name="their_answers.json")
    expect(plain).to_contain_text("has 2 missing ids")
    plain.get_by_label("Model").fill("theirs")
    plain.get_by_label("Condition").select_option("Blind")
    assert serious_findings(page) == []
    dialog.get_by_role("button", name="Import").click()
    plain.get_by_label("Import it as incomplete").check()
    assert not rows(Run)
    dialog.get_by_role("button", name="Import").dblclick()
    expect(dialog).to_contain_text("Added 12 answers by theirs (blind) to release v1")
    expect(dialog).to_contain_text("Added 14 answers by m (video only) to release v1")
    expect(page.get_by_role("region", name="Scores")).to_contain_text("Incomplete: 2 not asked")
    assert len(rows(Run)) == 2
