"""Each archive is a home whose worker was killed with two of three items written and the third begun.

The workflow engine's file in it holds pickled import paths and the names of finished steps.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from benchside.db import engine
from benchside.db.tables import UNFINISHED, Item, Job
from tests.support.processes import Running, eventually
from tests.support.world import rows

ARCHIVES = sorted(Path(__file__).with_name("interrupted").glob("*.zip"))


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_a_job_goes_on_from_the_step_that_it_had_reached(archive, home, openai_server, database_url):
    if database_url:
        pytest.skip("the stored home is on SQLite")
    engine().dispose()
    shutil.rmtree(home)
    shutil.unpack_archive(archive, home)

    with Running("worker"):
        eventually(lambda: rows(Job.state)[0] not in UNFINISHED)

    [job] = rows(Job)
    assert (job.state, job.attempt, job.message) == ("done", 1, "Wrote 3 questions.")
    assert sorted(item.annotation_id for item in rows(Item)) == ["chill", "cloudy", "gloves"]
    # Only the third item is paid for again. All three of its prompts differ from those of 0.1.0.
    assert len(openai_server.requests) == 3
    with closing(sqlite3.connect(home / "workflows-1.sqlite")) as db:
        assert db.execute("select recovery_attempts from workflow_status").fetchall() == [(2,)]
