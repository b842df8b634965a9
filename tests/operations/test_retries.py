"""Which model a retried job uses, what it counts, and what the project's page says of where models run."""

import re

import pytest

from benchside.annotation.transcripts import service as transcripts
from benchside.annotation.transcripts.options import TranscribeOptions
from benchside.core.model_names import ModelName
from benchside.core.settings import get_settings
from benchside.db import fetch, transaction
from benchside.db.tables import Job, JobState, Recording
from benchside.jobs import service as jobs
from benchside.questions import generation, regeneration
from benchside.recordings import media
from tests.questions.bench import MODEL, Bench, change, finish, reply
from tests.standins.openai import error
from tests.support.processes import Running, eventually
from tests.support.world import rows


@pytest.fixture
def bench(world, tmp_path, openai_server):
    get_settings.cache_clear()
    change(world.project, models={"questions": MODEL})
    openai_server.reply = reply
    return Bench(tmp_path)


def queue(bench, model=MODEL, *, private=False, **options):
    with transaction() as db:
        wanted = generation.GenerateOptions(model=model, **{"stage": "stage1"} | options)
        return generation.start(db, fetch(db, Recording, bench.id), wanted, private=private)


def cancelled(job):
    with transaction() as db:
        jobs.cancel(db, job)
    return job


def state_and_model(job):
    [job] = rows(Job, Job.id == job.id)
    return job.state, ModelName.parse(job.options["model"])


def where(owner, world):
    text = owner.get(f"/projects/{world.project.id}/destinations").text
    return " ".join(re.sub("<[^>]*>", "", text).split())


def test_after_a_switch_to_the_builtin_model_retry_sends_nothing(bench, owner, world):
    job = cancelled(queue(bench))
    change(world.project, models={})
    assert owner.post(f"/jobs/{job.id}/retry").status_code == 204
    assert state_and_model(job) == ("queued", ModelName.parse("builtin"))


def test_a_corrected_name_is_used_once_it_is_confirmed(bench, owner, world, openai_server):
    job = cancelled(queue(bench))
    change(world.project, models={"questions": "openai:right"})
    url = f"/jobs/{job.id}/retry"
    assert "Send this to right?" in owner.post(url, data={"confirmed": MODEL}).text
    assert state_and_model(job) == ("cancelled", ModelName.parse(MODEL))
    for _ in range(2):
        owner.post(url, data={"confirmed": "openai:right"})
    done = finish()
    assert (done.state, done.attempt) == ("done", 2)
    assert {request.body["model"] for request in openai_server.requests} == {"right"}


def test_a_job_keeps_a_model_of_its_own_and_asks_if_that_is_hosted(bench, owner):
    local, hosted = cancelled(queue(bench, "builtin")), cancelled(queue(bench, "openai:own"))
    owner.post(f"/jobs/{local.id}/retry")
    assert state_and_model(local) == ("queued", ModelName.parse("builtin"))
    assert "Send this to own?" in owner.post(f"/jobs/{hosted.id}/retry").text


def test_retry_is_refused_while_hosted_models_are_forbidden(bench, owner, world):
    job = cancelled(queue(bench))
    change(world.project, allows_hosted_models=False)
    assert "forbids hosted models" in owner.post(f"/jobs/{job.id}/retry").text
    assert state_and_model(job)[0] == "cancelled"


def test_the_page_says_where_material_goes(bench, owner, world):
    assert where(owner, world) == "Some steps send material to m, after asking you."
    change(world.project, allows_hosted_models=False)
    assert where(owner, world) == (
        "Everything runs on this machine. Hosted models are forbidden, so nothing goes to m."
    )
    change(world.project, allows_hosted_models=True, models={})
    job = queue(bench, "openai:other", private=True)
    assert where(owner, world) == "A job is sending material to other now."
    cancelled(job)
    assert where(owner, world) == "Everything runs on this machine."


def test_a_retried_job_counts_what_its_first_attempt_wrote(bench, owner, world, openai_server):
    def twice(job):
        openai_server.reply = lambda each: (
            error(400, "No.") if "Remark: That looks" in each.text else reply(each)
        )
        assert finish(job).message.startswith("1 of 2 questions failed.")
        openai_server.reply = reply
        owner.post(f"/jobs/{job.id}/retry")
        return finish(job).message

    assert twice(queue(bench, distractors="written")) == "Wrote 2 questions."
    with transaction() as db:
        items = [item for item, _ in bench.items().values()]
        rewrite = regeneration.start(db, world.project.id, items, ModelName.parse(MODEL))
    assert twice(rewrite) == "Rewrote 2 questions."


def test_only_a_job_for_the_same_file_supersedes_a_failure(world, tmp_path):
    def prepare(day, state):
        (path := tmp_path / day / "video.mp4").parent.mkdir(exist_ok=True)
        path.write_text(day)
        with transaction() as db:
            job = media.start_import(db, world.project.id, "video", [path])
            jobs.finish(db, job.id, job.attempt, state, "", can_retry=False)
        with transaction() as db:
            return job.id, [each.id for each in jobs.needing_attention(db, world.project.id)]

    failed, _ = prepare("day1", JobState.FAILED)
    assert prepare("day2", JobState.DONE)[1] == [failed]
    assert prepare("day1", JobState.DONE)[1] == []


@pytest.mark.slow
def test_hanging_hosted_jobs_hold_up_no_local_work(bench, owner, world, openai_server):
    for _ in range(10):
        openai_server.delay_next(600)
    hanging = [queue(bench), queue(bench, "openai:other")]
    with Running("worker"):
        eventually(lambda: len({request.body["model"] for request in openai_server.requests}) == 2)
        owner.post(f"/recordings/{bench.id}/steps/scenes")
        eventually(lambda: rows(Job, Job.kind == "scenes", Job.state == "done"))
        assert [state_and_model(job)[0] for job in hanging] == ["running", "running"]


@pytest.mark.parametrize(("asked", "retried"), [({}, "right/name"), ({"model": "own/name"}, "own/name")])
def test_a_transcription_takes_the_corrected_speech_model(owner, world, monkeypatch, asked, retried):
    with transaction() as db:
        job = transcripts.start_transcribing(db, world.recording, TranscribeOptions(**asked))
    monkeypatch.setenv("BENCHSIDE_WHISPER_MODEL", "right/name")
    get_settings.cache_clear()
    owner.post(f"/jobs/{cancelled(job).id}/retry")
    assert [(each.state, each.options["model"]) for each in rows(Job)] == [("queued", retried)]
