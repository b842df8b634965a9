from sqlalchemy import event

from benchmarks import large_project
from benchside.db import engine
from benchside.db.tables import Finding
from tests.support.world import colleague, rows


def test_each_recording_is_rechecked_in_a_transaction_of_its_own(home, browser_of):
    project = large_project.build(recordings=3, items_each=4)
    owner, commits = browser_of(colleague("Owner", project, "owner")), []
    url = f"/projects/{project.id}/protocol/gap_seconds"
    event.listen(engine(), "commit", commits.append)
    assert owner.put(url, data={"value": "600"}).status_code == 204
    assert len(commits) >= 4
    assert rows(Finding, Finding.check == "too_close")
    owner.put(url, data={"value": ""})
    assert not rows(Finding, Finding.check == "too_close")
