"""What each release stored. These files are never written again."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import func, select

from benchside import schema
from benchside.db import engine, open_home
from benchside.questions.models import Item
from benchside.recordings.models import Recording
from tests.support.processes import benchside
from tests.support.world import PASSWORD, rows

pytestmark = pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda folder: folder.name
)

PAGES = {
    "P": "aspirin",
    "P/settings": "aspirin, 言葉",
    "P/people": "Ann",
    "P/activity": "froze a release",
    "P/agreement": "2 annotators",
    "P/jobs": "Too long",
    "P/audit/report": "stage1",
    "P/releases": "v1",
    "P/leaderboard": "other",
    "P/leaderboard?task=open": "stand-in",
    "R/contents": "because the acid burns",
    "R/adjudication": "Bo",
    "R/details": "Make aspirin.",
    "R/timeline/entries": "Chills",
    "R/questions": "Why the gloves?",
    "I/card": "A fair question.",
}


def tables(file):
    """Each table's columns, and its rows."""
    with closing(sqlite3.connect(file)) as db:
        db.row_factory = sqlite3.Row
        names = [name for (name,) in db.execute("select name from sqlite_master where type = 'table'")]
        return {name: [dict(row) for row in db.execute(f"select * from [{name}]")] for name in names}


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def unpacked(archive, folder):
    shutil.unpack_archive(archive, folder)
    return folder


def check_that_it_works(stored, browser, tmp_path):
    assert browser.post("/sign-in", data={"name": "Owner", "password": PASSWORD}).is_redirect
    [recording], [item] = rows(Recording), rows(Item, Item.annotation_id == "gloves")
    starts = {
        "P": f"/projects/{recording.project_id}",
        "R": f"/recordings/{recording.id}",
        "I": f"/items/{item.id}",
    }
    for path, words in PAGES.items():
        assert words in browser.get(starts[path[0]] + path[1:]).raise_for_status().text, path
    assert browser.get(f"{starts['R']}/media").content[4:8] == b"ftyp"
    benchside("export", "default", "--release", "v1", "--out", "v1")
    assert files(tmp_path / "v1") == files(unpacked(stored / "release.zip", tmp_path / "then"))


def test_a_home_opens_whole(stored, home, stranger, database_url, tmp_path):
    if database_url:
        pytest.skip("a home's own database is SQLite")
    engine().dispose()
    shutil.rmtree(home)
    before = tables(unpacked(stored / "home.zip", home) / "benchside.sqlite")
    open_home()
    after = tables(home / "benchside.sqlite")
    del before["alembic_version"]
    for name, old in before.items():
        kept = [{column: row[column] for column in old[0]} for row in after[name]]
        assert sorted(kept, key=repr) == sorted(old, key=repr), name
    check_that_it_works(stored, stranger, tmp_path)
    assert "aspirin" in benchside("run", "aspirin", "--steps", "scenes").stdout


def test_a_backup_restores_whole(stored, home, stranger, tmp_path):
    then = unpacked(stored / "home.zip", tmp_path / "old")
    benchside("restore", stored / "backup.zip")
    counts = {
        name: len(old) for name, old in tables(then / "benchside.sqlite").items() if name != "alembic_version"
    }
    with engine().connect() as db:
        assert {
            name: db.scalar(select(func.count()).select_from(schema.metadata.tables[name])) for name in counts
        } == counts
    assert files(home / "transcripts") == files(then / "transcripts")
    check_that_it_works(stored, stranger, tmp_path)
