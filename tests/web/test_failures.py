"""A full disk and broken text, on pages, in commands and in jobs."""

import errno
import json
import os
import shutil
import sys

import pytest
from sqlalchemy import event, text

from benchside.cli.output import write_files
from benchside.core.errors import BenchsideError
from benchside.core.failures import BROKEN_TEXT, DISK_FULL
from benchside.db import engine, on_postgresql, transaction
from benchside.db.tables import JobKind, Span, new_id
from benchside.jobs import service as jobs
from benchside.questions.redraws import RedrawOptions
from benchside.recordings import media
from benchside_workers.workflows import WORKFLOWS
from tests.recordings.importing import finished
from tests.support.processes import benchside
from tests.support.studio import Studio
from tests.support.world import rows


@pytest.fixture
def full_disk(world):
    """SQLite may not grow, which it reports exactly as it does a full disk. Calling this makes room."""
    if on_postgresql():
        pytest.skip("PostgreSQL has no such limit")

    def limit(connection, _record):
        connection.execute("PRAGMA max_page_count=1")

    def make_room():
        event.remove(engine(), "connect", limit)
        engine().dispose()

    with engine().connect() as connection:
        connection.exec_driver_sql("VACUUM")
    engine().dispose()
    event.listen(engine(), "connect", limit)
    return make_room


def test_a_page_says_that_the_disk_is_full_and_works_once_there_is_room(world, owner, full_disk):
    url = f"/projects/{world.project.id}/releases"
    refused = next(reply for _ in range(20) if (reply := owner.post(url)).is_error)
    assert (refused.status_code, refused.text) == (507, DISK_FULL)
    full_disk()
    assert owner.post(url).status_code == 204


def test_a_job_says_that_the_disk_is_full_and_can_be_retried(world, full_disk, monkeypatch):
    def write_much(_attempt):
        with transaction() as db:
            db.exec(text("UPDATE line SET text = hex(zeroblob(100000))"))

    monkeypatch.setitem(WORKFLOWS, JobKind.REDRAW, write_much)
    with transaction() as db:
        job = jobs.add(db, world.project.id, "Redraw", RedrawOptions.model_construct(items={}))
    job = finished(job)
    assert (job.state, job.message, job.can_retry) == ("failed", DISK_FULL, True)


def test_a_failed_export_leaves_no_part_file(tmp_path, monkeypatch):
    def copy_half(_source, target):
        target.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", copy_half)
    with pytest.raises(BenchsideError, match="No space left"):
        write_files(tmp_path / "out", {"a.mp4": tmp_path / "a.mp4"})
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(("note", "status"), [("half \ud83e", 422), ("whole 🧤", 200), ("\\ud83e", 200)])
def test_half_of_a_character_is_refused(world, owner, note, status):
    studio, before = Studio(owner, world.recording), len(rows(Span))
    span = studio.new_span((0, 0), (0, 5)) | {"note": note}
    body = json.dumps({"transcript_version": studio.version, "layer": studio.layer, "spans": [span]})
    url = f"{studio.url}/edits/{new_id()}"
    response = owner.put(url, content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.text == BROKEN_TEXT) == (status, status == 422)
    assert len(rows(Span)) == before + (status == 200)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["import", "audit", "score"])
def test_a_path_that_the_system_refuses_is_named(home, command):
    assert f"{'酸' * 90}: File name too long." in benchside(command, "酸" * 90, expect=1).stderr


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows no such name")
def test_a_video_whose_name_is_not_utf_8_is_taken(world, tmp_path):
    (video := tmp_path / os.fsdecode(b"caf\xe9.mp4")).write_text("film")
    with transaction() as db:
        assert media.start_import(db, world.project.id, "new", [video]).title == "Prepare caf\ufffd.mp4"
