"""A large release is frozen by a job."""

import pytest

from benchside.db import fetch, transaction
from benchside.db.tables import Activity, Job, JobState, Release
from benchside.operations import freezing
from benchside.releases import card
from benchside_workers.runner.loop import work_on
from tests.support.processes import Running, eventually
from tests.support.world import rows


@pytest.fixture
def url(world, monkeypatch):
    monkeypatch.setattr(freezing, "MAX_AT_ONCE", 2)
    return f"/projects/{world.project.id}/releases"


def test_two_clicks_make_one_job_and_one_release(owner, world, url):
    assert [owner.post(url).status_code for _ in range(2)] == [204, 204]
    page = owner.get(url).text
    assert ("Freeze v1" in page, "Freeze 3 accepted" in page, rows(Release)) == (True, False, [])
    with Running("worker"):
        eventually(lambda: not rows(Job)[0].unfinished)
    assert [job.message for job in rows(Job)] == ["Froze v1."]
    assert [(each.name, each.author_id) for each in rows(Release)] == [("v1", world.owner.id)]
    assert owner.post(url, data={"name": "v1"}).status_code == 409


def test_a_job_that_is_resumed_after_its_write_freezes_nothing_more(owner, url):
    owner.post(url)
    [job] = rows(Job)
    for _ in range(2):
        with transaction() as db:
            fetch(db, Job, job.id).state = JobState.RUNNING
        work_on(job.id)
    assert (rows(Job)[0].message, len(rows(Release))) == ("Froze v1.", 1)
    assert len(rows(Activity, Activity.action == "froze a release")) == 1


def test_a_cancelled_freeze_leaves_no_release_and_can_be_retried(owner, url, monkeypatch):
    owner.post(url)
    [job], write = rows(Job), card.write

    def after_cancel(*arguments):
        monkeypatch.setattr(card, "write", write)
        owner.post(f"/jobs/{job.id}/cancel")
        return write(*arguments)

    monkeypatch.setattr(card, "write", after_cancel)
    work_on(job.id)
    assert (rows(Job)[0].state, rows(Release)) == ("cancelled", [])
    owner.post(f"/jobs/{job.id}/retry")
    work_on(job.id)
    assert len(rows(Release)) == 1
