import os
import subprocess

import pytest

from benchside.core.errors import InputError
from benchside.core.paths import incoming_file
from benchside.db import fetch, transaction
from benchside.db.tables import Job, JobState, Recording, new_id
from benchside.jobs import service as jobs
from tests.recordings.importing import finished, start
from tests.support.world import rows
from tests.workers.media.samples import make, sound


class Sender:
    """Speaks as the upload form does, of one file."""

    def __init__(self, owner, world, data, **file):
        self.owner, self.data, self.url = owner, data, f"/projects/{world.project.id}"
        self.upload = {
            "files": [{"name": "bench.wav", "size": len(data), "modified": 1, **file}],
            "speakers": 2,
        }

    def begin(self):
        return self.owner.post(f"{self.url}/uploads", json=self.upload)

    def received(self):
        (standing,) = self.begin().json()
        self.id = standing["id"]
        return standing["received"]

    def send(self, start, stop=None):
        return self.owner.put(f"{self.url}/uploads/{self.id}?offset={start}", content=self.data[start:stop])

    def finish(self, job_id=None):
        return self.owner.put(f"{self.url}/arrivals/{job_id or new_id()}", json=self.upload)


@pytest.fixture
def small_disk(home):
    """Puts the home's media on a real disk of 1 MB, and gives a path on it."""
    disk = home / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=1m", "none", disk], capture_output=True
    ).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    for name in ("incoming", "media"):
        (disk / name).mkdir()
        (home / name).symlink_to(disk / name)
    yield disk / "other"
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_it_goes_on_from_what_has_come_and_any_request_can_be_repeated(owner, world, tmp_path):
    sender, job_id = Sender(owner, world, make(tmp_path / "a.wav").read_bytes()), new_id()
    assert sender.received() == 0
    sender.send(0, 1000)
    sender.send(0, 600)
    assert sender.received() == 1000
    assert sender.send(2000).status_code == 409
    assert "bench.wav has not arrived whole" in sender.finish(job_id).text
    sender.send(1000)
    assert [sender.finish(job_id).status_code for _ in range(2)] == [204, 204]

    (job,) = rows(Job)
    assert job.auto_continue
    (recording,) = rows(Recording, Recording.id == finished(job).recording_id)
    assert (recording.name, recording.speakers) == ("bench", 2)
    assert owner.get(f"/recordings/{recording.id}/media").content == sender.data


def test_a_file_that_has_changed_starts_afresh(owner, world):
    first = Sender(owner, world, b"first")
    first.received()
    first.send(0, 3)
    assert Sender(owner, world, b"later", modified=2).received() == 0


def test_it_refuses_a_recording_that_holds_a_file_twice(owner, world):
    sender = Sender(owner, world, b"data")
    sender.upload["files"] *= 2
    assert "holds a file twice" in sender.begin().text


def test_a_cancelled_upload_leaves_nothing_and_takes_no_more(owner, world, home):
    sender = Sender(owner, world, b"data")
    sender.received()
    owner.delete(f"{sender.url}/uploads/{sender.id}")
    assert sender.send(0).status_code == 409
    assert list(home.glob("incoming/*")) == []


def test_it_clears_away_only_what_is_old_and_that_no_job_awaits(owner, world, home, tmp_path):
    awaited = incoming_file(start(world, make(tmp_path / "a.wav")).id)
    killed_copy, abandoned, recent = (
        incoming_file(new_id()),
        home / "incoming/a.part",
        home / "incoming/b.part",
    )
    for path in (killed_copy, abandoned, recent):
        path.touch()
    for path in (awaited, killed_copy, abandoned):
        os.utime(path, (0, 0))
    Sender(owner, world, b"data").begin()
    assert [path.exists() for path in (awaited, recent, killed_copy, abandoned)] == [True, True, False, False]


def test_a_file_larger_than_the_disk_is_refused_before_it_is_sent(owner, world, home):
    refusal = Sender(owner, world, b"", size=10**16).begin()
    assert refusal.status_code == 422
    assert refusal.text.startswith("bench.wav needs 11,000,000.0 GB, but Benchside’s disk has")
    assert refusal.text.endswith("Free some space on it, then try again.")
    assert list(home.glob("incoming/*")) == []


def test_a_disk_that_fills_during_an_upload_loses_nothing(owner, world, small_disk):
    sender = Sender(owner, world, os.urandom(500_000))
    sender.received()
    small_disk.write_bytes(bytes(800_000))
    assert "the disk is full" in sender.send(0).text
    small_disk.unlink()
    assert 0 < sender.received() < 500_000
    sender.send(sender.received())
    sender.finish()
    assert incoming_file(rows(Job)[0].id).read_bytes() == sender.data


def test_a_disk_that_fills_while_joining_says_so_and_the_job_can_be_retried(world, tmp_path, small_disk):
    path = make(tmp_path / "a.wav", "", sound(0.8))
    small_disk.write_bytes(bytes(900_000))
    with pytest.raises(InputError, match=r"a\.wav and 1 more needs 0\.2 MB"):
        start(world, path, path)
    job = finished(start(world, path, path, link=True))
    assert job.message == "The disk is full. Free some space, then try again."
    small_disk.unlink()
    with transaction() as db:
        jobs.retry(db, None, fetch(db, Job, job.id))
    assert finished(job).state == JobState.DONE
