from zipfile import ZipFile

from playwright.sync_api import expect

from benchside.db.tables import Job, JobKind
from benchside_workers.runner.loop import work_on
from tests.support.exporting import filmed_release
from tests.support.world import rows


def test_an_owner_exports_changes_their_mind_and_downloads(page, site, world, tmp_path):
    filmed_release(tmp_path, "lab", "titration")
    page.goto(f"{site.url}/projects/{world.project.id}/releases")
    page.get_by_role("link", name="Publish").click()
    expect(page.get_by_label("Hide the test split’s answers")).to_be_hidden()
    page.get_by_role("button", name="Export").dblclick()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Retry")).to_be_visible()
    assert len(rows(Job, Job.kind == JobKind.EXPORT)) == 1

    page.get_by_text("Splits and hidden answers").click()
    page.get_by_label("Hide the test split’s answers").check()
    for name in ("lab", "titration"):
        page.get_by_role("checkbox", name=f"{name} video_").check()
    expect(page.get_by_text("leaves the test split empty")).to_be_visible()
    page.get_by_role("checkbox", name="titration").uncheck()
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    work_on(rows(Job, Job.state == "queued")[0].id)
    expect(page.get_by_text("The data set is ready")).to_be_visible()

    page.reload()
    expect(page.get_by_label("Hide the test split’s answers")).to_be_checked()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    with ZipFile(download.value.path()) as archive:
        assert {"README.md", "score.py", "data/dev.parquet"} <= {*archive.namelist()}
        assert b'"test"' not in archive.read("answers.json")
