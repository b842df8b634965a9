import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from zipfile import ZipFile

import pytest
from sqlalchemy import select, text
from sqlmodel import SQLModel

from benchside.annotation.suggestions.store import Proposal
from benchside.core.errors import ConflictError, InputError
from benchside.core.paths import MediaFolder, bundled
from benchside.core.settings import get_settings
from benchside.db import archive, engine, migrations, transaction
from benchside.db.migrations import known_revisions, open_home, stored_revision
from benchside.db.session import snapshot
from benchside.db.tables import Activity, Job, JobState, Span, SpanOrigin
from benchside.operations import backups
from benchside.recordings import media
from tests.recordings.importing import add
from tests.support.processes import Running, benchside, eventually
from tests.support.studio import Studio
from tests.support.suggestion_requests import dismiss, offered, suggest
from tests.support.tracks import LabSession
from tests.support.world import load, rows, write_transcript
from tests.workers.media.samples import make, picture, write_wav


@pytest.fixture
def move_to(monkeypatch, tmp_path, home):
    """Leaves the home for a new one, by default on SQLite."""

    def move(name, url=""):
        engine().dispose()
        monkeypatch.setenv("BENCHSIDE_HOME", str(tmp_path / name))
        monkeypatch.setenv("BENCHSIDE_DATABASE_URL", url)
        get_settings.cache_clear()

    return move


def contents():
    home = get_settings().home
    with engine().connect() as connection:
        tables = {
            name: sorted(map(repr, connection.execute(select(table))))
            for name, table in SQLModel.metadata.tables.items()
        }
    found = [path for folder in backups.FOLDERS for path in (home / folder).rglob("[!.]*") if path.is_file()]
    return tables, {path.relative_to(home): path.read_bytes() for path in found}


@pytest.fixture
def used_home(owner, world, tmp_path, openai_server):
    benchside("import", make(tmp_path / "aspirin.mp4", inputs=picture(2)))
    load(write_transcript(tmp_path / "aspirin_transcript.json", ["Other words, 言葉."]), name="aspirin")
    url = f"/projects/{world.project.id}"
    stamps = dict(entry[:2] for entry in owner.get(f"{url}/queue").json()["entries"])
    bulk = {"kind": "decide", "decision": "accepted", "stamps": stamps}
    owner.put(f"{url}/decisions/{world.owner.id}", json=bulk).raise_for_status()
    suggest(world.recording, Proposal(0, 8, "Other words, 言葉.", ["PLAN"], 0.5))
    studio = Studio(owner, world.recording)
    dismiss(studio, *offered(studio))
    benchside("release", "default")
    benchside("evaluate", "--dataset", "aspirin", "--no-video", "--no-text", "--model", "openai:m")
    return contents()


def test_a_restore_gives_back_every_row_and_file(used_home, move_to, tmp_path):
    assert {path.parts[0] for path in used_home[1]} == {"media", "transcripts"}
    benchside("backup", "lab.zip")
    assert "never overwrites" in benchside("restore", "lab.zip", expect=1).stderr
    assert contents() == used_home
    move_to("new")
    open_home()
    benchside("restore", "lab.zip")
    assert contents() == used_home
    shutil.rmtree(tmp_path / "new" / "media")
    assert "lacks 1 original" in benchside("backup", "lacking.zip", expect=1).stderr


@pytest.mark.slow
def test_a_backup_holds_tracks_and_names_those_that_it_lacks(world, move_to, tmp_path):
    session = LabSession.build(world, tmp_path)
    assert add(session.recording, write_wav(tmp_path / "room.wav", [0] * 16000), offset=1).state == "done"
    before, backup = contents(), backups.back_up(tmp_path / "lab.zip")
    assert (sorted(Path(each).name for each in backup.linked), backup.missing) == (
        ["bench.mp4", "lapel.wav"],
        [],
    )
    move_to("new")
    backups.restore(tmp_path / "lab.zip")
    assert contents() == before
    shutil.rmtree(MediaFolder.of(session.recording.id).tracks)
    assert backups.back_up(tmp_path / "lacking.zip").missing == ["room.wav"]


def test_a_home_moves_between_the_databases(used_home, move_to, postgres, tmp_path):
    for name, url in (("on sqlite", ""), ("on postgresql", postgres.new_database())):
        backups.back_up(tmp_path / f"{name}.zip")
        move_to(name, url)
        open_home()
        backups.restore(tmp_path / f"{name}.zip")
    assert contents() == used_home


def test_a_backup_taken_during_work_holds_whole_edits(owner, world, move_to, tmp_path):
    studio, enough = Studio(owner, world.recording), Event()

    def label():
        while not enough.is_set():
            studio.send(spans=[studio.new_span((0, 0), (0, 5))]).raise_for_status()

    with ThreadPoolExecutor() as pool:
        labelling = pool.submit(label)
        try:
            before = len(eventually(lambda: rows(Activity)))
            backups.back_up(tmp_path / "busy.zip")
        finally:
            enough.set()
        labelling.result()
    after = len(rows(Activity))
    move_to("new")
    backups.restore(tmp_path / "busy.zip")
    assert before <= len(rows(Span, Span.origin == SpanOrigin.PERSON)) == len(rows(Activity)) < after


def test_a_job_that_was_waiting_runs_after_the_restore(world, move_to, tmp_path):
    with transaction() as db:
        media.start_import(db, world.project.id, "new", [make(tmp_path / "new.mp4", inputs=picture(1))])
    backups.back_up(tmp_path / "lab.zip")
    move_to("new")
    backups.restore(tmp_path / "lab.zip")
    with Running("worker"):
        eventually(lambda: not rows(Job)[0].unfinished)
    assert rows(Job)[0].state == JobState.DONE


@pytest.mark.parametrize(
    ("entry", "content", "message"),
    [
        ("benchside.json", '{"version": "9", "revision": "9999", "made_at": 0}', "newer Benchside"),
        ("benchside.json", "", "not a whole"),
        ("tables/span.jsonl", None, "not a whole"),
        ("tables/span.jsonl", "{", "not a whole"),
        ("tables/span.jsonl", "", "not a whole"),
        ("files/media/../../outside", "", "no place in a home"),
    ],
)
def test_a_bad_backup_restores_nothing(world, move_to, tmp_path, entry, content, message):
    backups.back_up(tmp_path / "good.zip")
    with ZipFile(tmp_path / "good.zip") as good, ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name, data in ({name: good.read(name) for name in good.namelist()} | {entry: content}).items():
            if data is not None:
                bad.writestr(name, data)
    move_to("new")
    with pytest.raises(InputError, match=message):
        backups.restore(tmp_path / "bad.zip")
    backups.restore(tmp_path / "good.zip")
    assert rows(Span)
    assert not (tmp_path / "outside").exists()


def test_a_migration_takes_a_backup_first_which_a_later_version_restores(
    world, home, move_to, tmp_path, monkeypatch
):
    before, latest = contents(), known_revisions()[0]
    shutil.copytree(bundled("migrations"), tmp_path / "migrations")
    (tmp_path / "migrations" / "versions" / "later.py").write_text(
        f"from alembic import op\nrevision, down_revision = 'later', '{latest}'\n"
        "def upgrade(): op.execute('CREATE TABLE later (id INTEGER)')"
    )
    monkeypatch.setattr(migrations, "bundled", tmp_path.joinpath)
    monkeypatch.setattr(migrations, "known_revisions", known_revisions.__wrapped__)
    open_home()
    (backup,) = (home / "backups").iterdir()
    move_to("new")
    assert backups.restore(backup).revision == latest
    assert (stored_revision(), contents()) == ("later", before)


def test_a_home_from_a_newer_version_is_refused_untouched(move_to):
    move_to("newer")
    open_home()
    with engine().begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    engine().dispose()
    before = {path: path.read_bytes() for path in get_settings().home.iterdir()}
    for command in (["serve", "--port", "0"], ["backup", "lab.zip"], ["doctor"]):
        done = benchside(*command, expect=1)
        assert "newer Benchside" in done.stdout + done.stderr
    assert {path: path.read_bytes() for path in get_settings().home.iterdir()} == before


def test_of_two_backups_to_one_name_one_is_whole_and_the_other_is_refused(world, tmp_path):
    target = tmp_path / "backups" / "lab.zip"

    def files_during_another_backup():
        with pytest.raises(ConflictError, match="Another backup"):
            backups.back_up(target)
        yield from ()

    with snapshot() as connection:
        archive.write(target, connection, files_during_another_backup())
    with pytest.raises(InputError, match="there already"):
        backups.back_up(target)
    with ZipFile(target) as written:
        assert written.testzip() is None
    assert list(target.parent.iterdir()) == [target]
