"""What each release stored. These files are never written again."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import select
from sqlmodel import SQLModel

from benchside.core.settings import get_settings
from benchside.db import engine, search_index
from benchside.db.migrations import alembic_config, known_revisions, open_home
from benchside.db.tables import Item, Job, Project, Recording, Release
from tests.support.processes import Running, benchside, eventually
from tests.support.world import PASSWORD, rows

DATABASE = "benchside.sqlite"
VERSIONS = sorted(Path(__file__).parent.glob("[0-9]*"))
each_version = pytest.mark.parametrize("stored", VERSIONS, ids=lambda folder: folder.name)

PAGES = {
    "P": "aspirin",
    "P/settings": "aspirin, 言葉",
    "P/people": "Ann",
    "R": "so it&#39;s thawed by the time we need it",
    "P/activity": "froze a release",
    "P/agreement": "2 annotators",
    "P/jobs": "Too long",
    "P/audit/report": "Prepared when",
    "P/releases": "v1",
    "P/leaderboard": "run elsewhere",
    "P/leaderboard?task=open": "stand-in",
    "P/search?q=burns": "<mark>burns</mark>",
    "R/contents": "because the acid burns",
    "R/adjudication/contents": '"quote":"Today we"',
    "R/details": "Make aspirin.",
    "R/timeline/entries": "Chills",
    "R/questions": "Why the gloves?",
    "I/card": "A fair question.",
}


def tables(file):
    """Each table's columns, and its rows. The search index is built from the others."""
    with closing(sqlite3.connect(file)) as db:
        db.row_factory = sqlite3.Row
        names = [name for (name,) in db.execute("select name from sqlite_master where type = 'table'")]
        names = [name for name in names if not search_index.owns(name)]
        return {name: [dict(row) for row in db.execute(f"select * from [{name}]")] for name in names}


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def unpacked(archive, folder):
    shutil.unpack_archive(archive, folder)
    return folder


def rows_stored(stored, tmp_path):
    found = tables(unpacked(stored / "home.zip", tmp_path / "old") / DATABASE)
    del found["alembic_version"]
    return found


def check_that_it_works(stored, browser, tmp_path):
    assert browser.post("/sign-in", data={"name": "Owner", "password": PASSWORD}).is_redirect
    [recording] = rows(Recording, Recording.name == "aspirin")
    [item] = rows(Item, Item.annotation_id == "gloves")
    starts = {
        "P": f"/projects/{recording.project_id}",
        "R": f"/recordings/{recording.id}",
        "I": f"/items/{item.id}",
    }
    for path, words in PAGES.items():
        assert words in browser.get(starts[path[0]] + path[1:]).raise_for_status().text, path
    [release] = rows(Release, Release.project_id == recording.project_id, Release.name == "v1")
    assert "RISK_MANAGEMENT" in browser.get(f"{starts['P']}/statistics?release={release.id}").text
    assert browser.get(f"{starts['R']}/media").content in files(tmp_path / "old" / "media").values()
    assert files(get_settings().home / "transcripts") == files(tmp_path / "old" / "transcripts")
    for project in rows(Project):
        for page in ("", "/queue?state=all", "/leaderboard", "/statistics"):
            browser.get(f"/projects/{project.id}{page}").raise_for_status()
    benchside("export", "default", "--release", "v1", "--out", "v1")
    assert files(tmp_path / "v1") == files(unpacked(stored / "release.zip", tmp_path / "then"))
    [waiting] = [job for job in rows(Job) if job.unfinished]
    with Running("worker"):
        eventually(lambda: rows(Job, Job.id == waiting.id, Job.state == "done"))


def test_the_present_tables_are_among_those_kept_and_each_has_a_row(tmp_path):
    kept = [tables(unpacked(each / "home.zip", tmp_path / each.name) / DATABASE) for each in VERSIONS]
    assert all(all(home.values()) for home in kept)
    assert [{"version_num": known_revisions()[0]}] in [home["alembic_version"] for home in kept]


@each_version
def test_a_home_opens_whole(stored, home, stranger, database_url, tmp_path):
    """A migration that moves a value must teach this test where it went."""
    if database_url:
        pytest.skip("a home's own database is SQLite")
    before = rows_stored(stored, tmp_path)
    engine().dispose()
    shutil.rmtree(home)
    unpacked(stored / "home.zip", home)
    open_home()
    with engine().connect() as connection:
        command.check(alembic_config(connection))
    after = tables(home / DATABASE)
    for name, old in before.items():
        kept = [{column: row[column] for column in old[0]} for row in after[name]]
        assert sorted(kept, key=repr) == sorted(old, key=repr), name
    check_that_it_works(stored, stranger, tmp_path)


@each_version
def test_a_backup_restores_whole(stored, home, stranger, tmp_path):
    benchside("restore", stored / "backup.zip")
    with engine().connect() as connection:
        for name, old in rows_stored(stored, tmp_path).items():
            table = SQLModel.metadata.tables[name]
            keys = [tuple(row[column.name] for column in table.primary_key) for row in old]
            assert sorted(connection.execute(select(*table.primary_key)).all()) == sorted(keys), name
    check_that_it_works(stored, stranger, tmp_path)
