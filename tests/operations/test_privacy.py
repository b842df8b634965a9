import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from benchside.core.settings import get_settings
from benchside.db import insert, transaction
from benchside.db.tables import HostedCopy, Item, Job, JobKind, Line, ModelCall, Recording, Release, Span
from benchside.formats.conditions import BLIND, VIDEO_ONLY
from benchside_workers.runner.loop import work_on
from tests.standins.gemini import GeminiStandIn
from tests.standins.gemini_store import BUCKET
from tests.support.benchmark_folder import write_benchmark
from tests.support.evaluating import evaluate
from tests.support.processes import benchside
from tests.support.world import load, rows, write_transcript


def withdraw(owner, world, name):
    return owner.post(f"/projects/{world.project.id}/withdrawals", data={"name": name})


def erase():
    [job] = rows(Job, Job.kind == JobKind.ERASE)
    work_on(job.id)
    return rows(Job, Job.id == job.id)[0]


def released(owner):
    with ZipFile(BytesIO(owner.get(f"/releases/{rows(Release)[0].id}/export").content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize("vertex", [False, True])
def test_a_withdrawn_recording_leaves_nothing_but_a_marker(owner, world, home, tmp_path, monkeypatch, vertex):
    benchside("import", write_benchmark(tmp_path / "bench"))
    load(write_transcript(tmp_path / "new.json", ["chatter-late, corrected"]), name="bench")
    benchside("release", "default")
    [bench] = rows(Recording, Recording.name == "bench")
    with GeminiStandIn(lambda request: "chatter-late suggests A") as server:
        environment = server.environment | {
            "GOOGLE_VERTEX_BASE_URL": server.url,
            "STORAGE_EMULATOR_HOST": server.url,
        }
        if vertex:
            key_file = server.write_key_file(tmp_path / "key.json")
            environment |= {
                "GOOGLE_APPLICATION_CREDENTIALS": str(key_file),
                "BENCHSIDE_VERTEX_BUCKET": BUCKET,
            }
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        server.fail_next(400)  # A complete run would delete its own uploads.
        assert evaluate(VIDEO_ONLY, model="gemini:pro", recording_ids=[bench.id]).state == "failed"
        held = (server.store.objects if vertex else server.store.files, server.store.caches)
        assert all(held)
        assert withdraw(owner, world, "bench").status_code == 204
        assert erase().message == "Erased."
    assert (*held, rows(HostedCopy)) == ({}, {}, [])
    for path in (path for path in home.rglob("*") if path.is_file()):
        assert bench.id not in str(path)
        assert not any(
            word in path.read_bytes() for word in (b"chatter-late", b"goal-document", b"Ask stage")
        ), path
    assert [job.title for job in rows(Job) if "bench" in job.title + job.message] == []
    files = released(owner)
    assert sorted(files) == ["DATA_CARD.md", "aspirin/item_metadata.json", "aspirin/vqa.json"]
    assert "with 4 items" in files["DATA_CARD.md"].partition("## Withdrawn")[2]
    assert "was withdrawn" in owner.get(f"/projects/{world.project.id}/releases").text
    assert len(rows(Item)) == 3


def test_an_interview_takes_only_its_own_items_along(owner, world, tmp_path):
    load(write_transcript(tmp_path / "talk.json", ["I was scared"]), name="talk")
    with transaction() as db:
        talk = db.merge(rows(Recording, Recording.name == "talk")[0])
        talk.interview_of_id = world.recording.id
        span = insert(db, Span(recording_id=talk.id, annotation_id="p:0", origin="person"))
        db.merge(rows(Item, Item.annotation_id == "gloves")[0]).span_id = span.id
        own = {"project_id": world.project.id, "recording_id": world.recording.id, "state": "done"}
        job = insert(db, Job(**own, kind=JobKind.QUESTIONS, title="Write questions"))
        db.add(ModelCall(job_id=job.id, unit="", request_hash="", model="m", reply="Why scared?"))
    benchside("release", "aspirin")
    withdraw(owner, world, "talk")
    assert erase().message == "Erased."
    assert [call.reply for call in rows(ModelCall)] == [""]
    assert [each["annotation_id"] for each in json.loads(released(owner)["aspirin/vqa.json"])] == [
        "chill",
        "chill",
    ]
    benchside("export", "aspirin", "--release", "v1", "--full", "--out", "out")
    assert [path.name for path in (tmp_path / "out" / "transcripts").iterdir()] == ["aspirin_transcript.json"]
    assert (len(rows(Item)), len(rows(Line))) == (2, 4)


def test_a_wrong_name_or_a_running_job_deletes_nothing(owner, world):
    assert "Type its name exactly" in withdraw(owner, world, "asprin").text
    with transaction() as db:
        db.add(Job(project_id=world.project.id, kind=JobKind.EVALUATE, title="Evaluate m"))
    assert "“Evaluate m” may be using" in withdraw(owner, world, "aspirin").text
    assert len(rows(Recording)) == 1


def test_an_upload_that_cannot_be_deleted_stays_on_record(owner, world):
    with transaction() as db:
        db.add(HostedCopy(recording_id=world.recording.id, kind="file", digest="d", name="files/abc"))
    withdraw(owner, world, "aspirin")
    job = erase()
    assert "files/abc could not be deleted. Gemini needs a key" in job.message
    assert (job.can_retry, len(rows(HostedCopy))) == (True, 1)


def test_a_project_that_forbids_hosted_models_makes_no_such_call(owner, world, openai_server):
    url = f"/projects/{world.project.id}"
    order = {"model": "openai:m", "setting": str(BLIND), "confirmed": "true"}
    assert owner.post(f"{url}/runs", data=order).status_code == 204
    owner.put(f"{url}/hosting", data={"forbidden": "true"})
    get_settings.cache_clear()  # they were read before the stand-in had an address
    work_on(rows(Job)[0].id)
    refusals = [
        rows(Job)[0].message,
        owner.post(f"{url}/runs", data=order).text,
        benchside("run", "aspirin", "--steps", "questions", "--model", "openai:m", expect=1).stderr,
    ]
    assert [each for each in refusals if "forbids hosted models" not in each] == []
    assert openai_server.requests == []
    owner.put(f"{url}/hosting")
    assert evaluate(BLIND).state == "done"
