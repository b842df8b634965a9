"""A marker is planted wherever a recording's data can go, and the whole home is searched for it."""

import base64
import re
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from io import BytesIO
from subprocess import check_output
from zipfile import ZipFile

import pytest
from sqlalchemy import JSON, event, select
from sqlmodel import SQLModel

from benchside.annotation import interviews
from benchside.annotation.transcripts import versions
from benchside.core.paths import MediaFolder, incoming_copies, incoming_file, incoming_folder
from benchside.db import archive, engine, insert, on_postgresql, search_index, steps, tables, transaction
from benchside.db.migrations import automatic_backups, open_home
from benchside.db.session import snapshot
from benchside.db.tables import Item, Job, JobKind, Line, Recording, Release, ResultsFile, Revision, Run
from benchside.jobs import service as jobs
from benchside.recordings import media
from benchside.recordings import service as recordings
from benchside.releases import service as releases
from tests.operations.test_privacy import erase, withdraw
from tests.released.test_homes import VERSIONS
from tests.support.processes import Running, eventually
from tests.support.world import PASSWORD, load, rows, write_folder, write_transcript

pytestmark = pytest.mark.slow
MARKER = "zqmarker"
# The words that rows of each table can hold. Every other table under a recording must be in `WORDLESS`.
WORDS = {
    "line": {"text": MARKER, "speaker_label": MARKER},
    "span": {"note": MARKER, "quote": MARKER},
    "revision": {"question": MARKER, "quote": MARKER},
    "goal_document": {"text": MARKER},
    "scene": {"activity": MARKER},
    "clip_state": {"summary": MARKER},
    "timeline_entry": {"text": MARKER},
    "candidate": {"text": MARKER, "source": "blind"},
    "finding": {"message": MARKER},
    "screening": {"message": MARKER, "reasoning": MARKER, "test": "guessable"},
    "setback": {"reason": MARKER},
    "review": {"note": MARKER, "decision": "accepted"},
    "comment": {"text": MARKER},
    "attempt": {"choice": MARKER},
    "response": {"outcome": "wrong", "reply": MARKER, "prompt": MARKER},
    "judgement": {"reason": MARKER},
    "model_call": {"model": "openai:m", "reply": MARKER, "message": MARKER},
    "exchange": {"text": MARKER},
    "track": {"name": MARKER, "speaker": MARKER, "alignment": "manual"},
    "track_file": {"name": MARKER},
    "exclusion": {"note": MARKER},
    "practice_attempt": {"spans": {"one": {"note": MARKER}}},
    "suggestion": {"source": MARKER, "quote": MARKER},
    "dismissal": {"layer": MARKER},
}
WORDLESS = {
    "item",
    "media_file",
    "assignment",
    "applied_edit",
    "released_revision",
    "step",
    "sighting",
    "practice_round",
}
WORDLESS |= {"quiz_item", "quiz_answer"}


def holds_marker(value, marker=MARKER):
    data = value if isinstance(value, bytes) else str(value).encode()
    if data.startswith(b"PK\3\4"):
        with ZipFile(BytesIO(data)) as zipped:
            return any(
                marker in name or holds_marker(zipped.read(name), marker) for name in zipped.namelist()
            )
    texts = re.findall(rb"[A-Za-z0-9+/]{16,}", data)
    decoded = [base64.b64decode(text[: len(text) // 4 * 4]) for text in texts]
    return any(marker.encode() in each for each in (data, *decoded))


def places_with_marker(home, marker=MARKER):
    holds = partial(holds_marker, marker=marker)
    found = set()
    with engine().connect() as connection:
        for table in (*SQLModel.metadata.sorted_tables, search_index.entries):
            if any(holds(value) for row in connection.execute(select(table)) for value in row):
                found.add(table.name)
        if on_postgresql() and connection.dialect.has_schema(connection, "workflows_1"):
            outputs = connection.exec_driver_sql("SELECT error FROM workflows_1.operation_outputs")
            found |= {"workflows" for (error,) in outputs if holds(error)}
    for path in home.glob("workflows-*.sqlite"):
        with closing(sqlite3.connect(path)) as connection:
            found |= {"workflows" for line in connection.iterdump() if holds(line)}
    files = [path for path in home.rglob("*") if path.is_file() and not path.name.endswith("-shm")]
    # Another process reads them, since closing a file here would drop this one's locks on the database.
    return found | {path.name for path in files if holds(check_output(["cat", path]))}


def tables_under(name):
    children = {
        table.name
        for table in SQLModel.metadata.sorted_tables
        for key in table.foreign_keys
        if key.column.table.name == name and key.ondelete == "CASCADE"
    }
    return children.union(*map(tables_under, children))


def plant(db, name, parents):
    """Insert a row with the table's marked words, under `parents`, and with anything in its other columns."""
    table, values = SQLModel.metadata.tables[name], {"id": tables.new_id(), **WORDS[name]}
    for column in table.c:
        if column.name in parents:
            values[column.name] = parents[column.name]
        elif column.name not in values and not column.nullable and column.default is None:
            values[column.name] = [] if isinstance(column.type, JSON) else filler(column)
    db.execute(table.insert().values(values))
    parents.setdefault(f"{name}_id", values["id"])


def filler(column):
    return "x" if "CHAR" in str(column.type) else column.type.python_type()


def write(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{MARKER} on film")
    return path


def freeze(world, name=""):
    with transaction() as db:
        everything = recordings.Selection(world.project, recordings.of_project(db, world.project.id))
        releases.freeze(db, None, everything, name)


def wait_for_job(condition, *where):
    eventually(lambda: any(map(condition, rows(Job, *where))))
    return rows(Job, *where)[0]


@pytest.fixture
def marked(world, tmp_path):
    """A recording that is called after the marker, and has it in every table and folder."""
    load(write_folder(tmp_path / MARKER, items=True))
    [recording] = rows(Recording, Recording.name == MARKER)
    with transaction() as db:
        db.merge(rows(Line, Line.recording_id == recording.id)[0]).text = MARKER
    freeze(world)
    item = rows(Item, Item.recording_id == recording.id)[0]
    [other] = rows(Revision, Revision.item_id == rows(Item, Item.recording_id == world.recording.id)[0].id)
    original = write(MediaFolder.of(recording.id).originals / "a.mp4")
    file = media.NewFile.read(original, f"{MARKER}.mp4")
    project = {"project_id": world.project.id}
    with transaction() as db:
        stored = file.model_dump(exclude={"link"}) | {"path": "a.mp4", "duration": 1, "browser_type": None}
        db.add(tables.MediaFile(recording_id=recording.id, **stored))
        own = Job(**project, recording_id=recording.id, kind=JobKind.TRIAL, title=MARKER, state="done")
        title, message = f"Evaluate m: blind ({MARKER})", f"{MARKER} has nothing to play."
        shared = insert(
            db, Job(**project, kind=JobKind.EVALUATE, title=title, message=message, state="failed")
        )
        run = insert(db, Run(**project, provider="", model="m", setting="blind"))
        parents = {"recording_id": recording.id, "item_id": item.id, "job_id": insert(db, own).id}
        parents |= {"run_id": run.id, "number": 2, "account_id": world.owner.id}
        practice = insert(db, tables.PracticeRound(recording_id=recording.id, start=0, end=30))
        parents["practice_round_id"] = practice.id
        for name in WORDS:
            plant(db, name, parents)
        plant(db, "model_call", {"job_id": shared.id})
        kept = insert(db, tables.ModelResponse(run_id=run.id, revision_id=other.id, correct_letter="A"))
        row_extra = {parents["response_id"]: {"thinking": MARKER}, kept.id: {"thinking": "Of aspirin"}}
        db.add(ResultsFile(run_id=run.id, name=MARKER, extra={"video": MARKER}, row_extra=row_extra))
        renamed = media.PrepareOptions(name="copy", files=[file.model_copy(update={"name": "copy.mp4"})])
        cancelled = media.start_preparing(db, tables.new_id(), world.project.id, renamed)
        cancelled.state = "cancelled"
        own.finished_at = shared.finished_at = cancelled.finished_at = tables.now()
    write(incoming_file(cancelled.id))
    write(incoming_copies(own.id).audio)
    write(MediaFolder.of(recording.id).track(parents["track_id"]).originals / "b.wav")
    write(incoming_folder() / f"{world.project.id}.{tables.new_id()}.part")
    write(incoming_file(tables.new_id()))  # as when an import is killed before its job is stored
    write(versions.folder_of(recording.id) / "earlier.json")
    return recording


def test_the_marker_is_planted_in_every_table_that_can_hold_words():
    assert (tables_under("recording") | tables_under("job")) - WORDLESS == set(WORDS)


def test_nothing_of_a_deleted_recording_is_left_anywhere_in_the_home(owner, world, home, marked, tmp_path):
    damaged = tmp_path / f"{MARKER}.mp4"
    damaged.write_text(f"{MARKER}, cut short")
    with transaction() as db:
        options = media.PrepareOptions(name=MARKER, files=[media.NewFile.read(damaged, damaged.name)])
        upload = media.start_preparing(db, tables.new_id(), world.project.id, options)
    incoming_file(upload.id).write_bytes(damaged.read_bytes())
    with Running("worker"):
        wait_for_job(lambda job: not job.unfinished, Job.id == upload.id)
        assert places_with_marker(home) >= {*WORDS, "workflows", "released_recording", "results_file", "job"}
        assert withdraw(owner, world, MARKER).status_code == 204
        assert wait_for_job(lambda job: not job.unfinished, Job.kind == JobKind.ERASE).message == "Erased."
        assert places_with_marker(home) == set()
    assert [list(file.row_extra.values()) for file in rows(ResultsFile)] == [[{"thinking": "Of aspirin"}]]
    assert (len(rows(Recording)), len(rows(Line)), len(rows(Item))) == (1, 4, 3)


def test_the_search_index_keeps_no_word_of_it_nor_of_its_earlier_wordings(owner, world, home, tmp_path):
    """The index has words in lower case, and leaves out the beginning that one shares with the one before."""
    load(write_transcript(tmp_path / "talk.json", ["Xylographer", "Quizzically"]), name="talk")
    [line] = rows(Line, Line.text == "Quizzically")
    with transaction() as db:
        db.merge(line).text = "Jabberwocky"
    words = ("ylographer", "uizzically", "abberwocky")
    assert on_postgresql() or all(places_with_marker(home, word) for word in words)
    withdraw(owner, world, "talk")
    assert erase().message == "Erased."
    assert [places_with_marker(home, word) for word in words] == [set()] * 3
    assert "<mark>aspirin</mark>" in owner.get(f"/projects/{world.project.id}/search?q=aspirin").text


def test_it_is_out_of_sight_before_the_job_runs_and_its_name_is_free(owner, world, marked, tmp_path):
    withdraw(owner, world, MARKER)
    url = f"/projects/{world.project.id}"
    for page in ("", "/jobs", "/activity", "/review", "/audit", "/releases", "/leaderboard", "/assignments"):
        text = owner.get(url + page).raise_for_status().text
        assert MARKER not in text
        assert marked.id not in text
    assert marked.id not in owner.get(f"{url}/search?q={MARKER}").raise_for_status().text
    assert owner.get(f"/recordings/{marked.id}/details").status_code == 404
    assert not holds_marker(owner.get(f"/releases/{rows(Release)[0].id}/export").content)
    load(write_transcript(tmp_path / "new.json"), name=MARKER)
    assert erase().message == "Erased."
    assert sorted(each.name for each in rows(Recording)) == ["aspirin", MARKER]


def test_erasing_cannot_be_put_aside_and_goes_on_after_a_crash(owner, world, home, marked, monkeypatch):
    withdraw(owner, world, MARKER)
    [job] = rows(Job, Job.kind == JobKind.ERASE)
    assert owner.post(f"/jobs/{job.id}/cancel").status_code == 409
    monkeypatch.setattr(steps, "ROWS_A_STEP", 2)
    deleted = []

    def crash_among_the_lines(_connection, cursor, statement, *_):
        if statement.startswith("DELETE FROM line"):
            deleted.append(cursor.rowcount)
            if len(deleted) == 2:
                raise RuntimeError

    event.listen(engine(), "after_cursor_execute", crash_among_the_lines)
    assert erase().state == "failed"
    assert len(rows(Line, Line.recording_id == marked.id)) == 3
    assert owner.post(f"/jobs/{job.id}/dismiss").status_code == 409
    owner.post(f"/jobs/{job.id}/retry")
    assert (erase().message, deleted) == ("Erased.", [2, 2, 2, 1])
    assert places_with_marker(home) == set()


def test_it_is_not_erased_while_a_backup_still_reads_it(owner, world, home, marked):
    if on_postgresql():
        pytest.skip("only SQLite is compacted")
    with ThreadPoolExecutor() as pool:
        with snapshot():
            withdraw(owner, world, MARKER)
            erasing = pool.submit(erase)
            job = wait_for_job(
                lambda job: "Waiting" in job.message or erasing.done(), Job.kind == JobKind.ERASE
            )
            assert job.unfinished
            assert owner.put(f"/projects/{world.project.id}/name", data={"name": "Lab"}).is_success
        assert erasing.result().message == "Erased."
    assert places_with_marker(home) == set()


@pytest.mark.parametrize("later_about_another", [False, True])
def test_an_interview_leaves_the_release_of_an_earlier_experiment(
    owner, world, home, tmp_path, later_about_another
):
    load(write_transcript(tmp_path / "talk.json", [f"I was {MARKER}"]), name="talk")
    load(write_transcript(tmp_path / "other.json"), name="other")
    [talk], [other] = rows(Recording, Recording.name == "talk"), rows(Recording, Recording.name == "other")
    with transaction() as db:
        interviews.link(db, db.merge(talk), world.recording.id)
    freeze(world)
    with transaction() as db:
        interviews.link(db, db.get(Recording, talk.id), other.id if later_about_another else None)
    assert "released_recording" in places_with_marker(home)
    owner.put(f"/recordings/{talk.id}/name", data={"name": "chat"})
    withdraw(owner, world, "chat")
    assert erase().message == "Erased."
    assert places_with_marker(home) == set()


def test_the_backup_from_before_an_upgrade_goes_only_if_it_holds_the_recording(owner, world, home, tmp_path):
    def back_up(day):
        with snapshot() as rows_now:
            archive.write(path := home / "backups" / f"database-0001-2026010{day}T120000.zip", rows_now)
        return path

    earlier = back_up(1)
    load(write_transcript(tmp_path / "talk.json", [f"I was {MARKER}"]), name="talk")
    assert back_up(2).name in places_with_marker(home)
    withdraw(owner, world, "talk")
    assert erase().message == "Erased."
    assert (places_with_marker(home), automatic_backups()) == (set(), [earlier])


def test_nothing_is_left_of_a_recording_that_version_0_1_0_stored(home, stranger):
    if on_postgresql():
        pytest.skip("a home's own database is SQLite")
    engine().dispose()
    shutil.rmtree(home)
    shutil.unpack_archive(VERSIONS[0] / "home.zip", home)
    open_home()
    [recording] = rows(Recording, Recording.name == "aspirin")
    with transaction() as db:
        for job in rows(Job):
            jobs.cancel(db, job)
    stranger.post("/sign-in", data={"name": "Owner", "password": PASSWORD})
    assert automatic_backups()[0].name in places_with_marker(home, "the acid burns")
    stranger.post(
        f"/projects/{recording.project_id}/withdrawals", data={"name": "aspirin"}
    ).raise_for_status()
    assert erase().message.startswith("Erased.")
    assert places_with_marker(home, "the acid burns") == set()
