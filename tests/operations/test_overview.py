import re

from benchside.db import transaction
from benchside.db.tables import Job, JobKind
from benchside.recordings import service as recordings


def test_recordings_come_ten_to_a_page_and_no_job_goes_out_of_sight(owner, world):
    with transaction() as db:
        *_, last = (recordings.get_or_create(db, world.project.id, f"Run {n:02}") for n in range(11))
        own = {"project_id": world.project.id, "recording_id": last.id}
        db.add(Job(**own, kind=JobKind.SCENES, title="Its job"))

    def shown(**query):
        page = owner.get(f"/projects/{world.project.id}", params=query).text
        assert page.count("<strong>Its job</strong>") == 1
        return re.findall(r'<h2><a href="/recordings/.*?">(.*?)<', page)

    assert (len(shown()), len({*shown(), *shown(page=2)})) == (10, 12)
    assert shown(page=99) == shown(page=2)
    assert (shown(find=" run 1"), shown(find="nothing")) == (["Run 10"], [])
