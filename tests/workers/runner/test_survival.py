"""Jobs outlive the processes that run them."""

import threading
from datetime import timedelta

import pytest

from benchside.db import transaction
from benchside.db.tables import Item, Job, JobState, ModelCall, Recording
from benchside.jobs import live_workers
from benchside.jobs import service as jobs
from benchside.questions import generation
from tests.support.processes import Running, Server, benchside, eventually
from tests.support.world import load, rows, write_folder, written_reply
from tests.workers.media.samples import make, picture


@pytest.fixture
def gate(openai_server, tmp_path):
    """Until it is set, one of three spans gets its question and then waits for its last distractor."""
    load(write_folder(tmp_path / "aspirin"))
    gate = threading.Event()

    def reply(request):
        if "wrong" in request.schema["properties"] and "MARKED" in request.text:
            gate.wait(120)
        marked = "question" in request.schema["properties"] and "Remark: That looks" in request.text
        return written_reply(request).replace("text", "MARKED" if marked else "text")

    openai_server.reply = reply
    yield gate
    gate.set()


def start_job():
    with transaction() as db:
        generation.start(db, rows(Recording)[0], generation.GenerateOptions(model="openai:m", stage="stage1"))


def reach_the_gate(server):
    eventually(lambda: len(rows(Item)) == 2 and len(server.requests) == 9)


def job_is(state):
    return lambda: rows(Job)[0].state == state


def assert_nothing_lost_doubled_or_bought_twice(server):
    assert sorted(item.annotation_id for item in rows(Item)) == ["chill", "cloudy", "gloves"]
    assert len(rows(ModelCall)) == 9
    assert len(server.requests) == 10  # only the call that was in flight is made again


def test_a_job_finishes_after_kill_9_and_a_restart(gate, openai_server):
    start_job()
    with Server(cold=True):
        reach_the_gate(openai_server)
    gate.set()
    with Server():
        eventually(job_is(JobState.DONE))
    assert_nothing_lost_doubled_or_bought_twice(openai_server)


def test_the_server_replaces_a_worker_that_was_killed(gate, openai_server):
    start_job()
    with Server(cold=True) as server:
        reach_the_gate(openai_server)
        server.children[0].kill()
        gate.set()
        eventually(job_is(JobState.DONE))
    assert_nothing_lost_doubled_or_bought_twice(openai_server)


def test_a_killed_command_takes_its_worker_along_and_goes_on_when_run_again(gate, openai_server):
    command = ("run", "aspirin", "--steps", "questions", "--stage", "stage1", "--model", "openai:m")
    with Running(*command, cold=True) as running:
        reach_the_gate(openai_server)
        running.process.kill()
        with Running("worker"):
            eventually(job_is(JobState.FAILED))
    assert "Run it again" in rows(Job)[0].message
    gate.set()
    benchside(*command)
    assert_nothing_lost_doubled_or_bought_twice(openai_server)


def test_a_cancelled_job_stays_cancelled_until_it_is_retried(gate, openai_server):
    start_job()
    start_job()
    with Running("worker"):
        reach_the_gate(openai_server)
        with transaction() as db:
            jobs.cancel(db, rows(Job)[0])
        gate.set()
        eventually(lambda: len(rows(Item)) == 3)
        assert [job.state for job in rows(Job)] == [JobState.CANCELLED]
        with transaction() as db:
            jobs.retry(db, None, db.get(Job, rows(Job)[0].id))
        eventually(job_is(JobState.DONE))
    assert len(openai_server.requests) == 9


def test_a_commands_job_is_never_taken_to_the_servers_own_model(owner, world):
    with transaction() as db:
        job = generation.start(
            db, world.recording, generation.GenerateOptions(model="openai:m"), private=True
        )
        job.queued_at -= timedelta(minutes=1)  # its command was killed before it began
    with Running("worker"):
        eventually(job_is(JobState.FAILED))
    assert "Run that command again" in owner.post(f"/jobs/{job.id}/retry").text


@pytest.mark.parametrize("fate", ["kill", "suspend"])
def test_another_worker_finishes_the_job_of_one_that_is_lost(
    postgres, gate, openai_server, monkeypatch, fate
):
    """A suspended worker is as a machine that has lost its network: its connections stay open."""
    monkeypatch.setenv("BENCHSIDE_WORKER_TIMEOUT", "10")
    start_job()
    with Running("worker", "--queues", "models", cold=True) as first:
        reach_the_gate(openai_server)
        with Running("worker"):
            eventually(lambda: len(live_workers.list_all()) == 2)
            lost = first.children[0]
            (first.kill if fate == "kill" else lost.suspend)()
            gate.set()
            eventually(job_is(JobState.DONE))
            if fate == "suspend":
                lost.resume()
                eventually(lambda: not lost.is_running())
    assert_nothing_lost_doubled_or_bought_twice(openai_server)


def test_a_job_waits_for_a_worker_of_its_queue(postgres, world, openai_server, tmp_path):
    start_job()
    with Server("--queues", "none"), Server("--queues", "media,speech"):
        eventually(live_workers.list_all)
        benchside("import", make(tmp_path / "clip.mp4", inputs=picture(1)))
        assert {job.kind: job.state for job in rows(Job)} == {"questions": "queued", "prepare": "done"}
        with Running("worker", "--queues", "models"):
            eventually(lambda: all(job.state == JobState.DONE for job in rows(Job)))


def test_work_goes_on_after_the_database_restarts(postgres, gate, openai_server):
    start_job()
    with Server():
        reach_the_gate(openai_server)
        postgres.stop()
        postgres.start()
        gate.set()
        eventually(job_is(JobState.DONE))
    assert sorted(item.annotation_id for item in rows(Item)) == ["chill", "cloudy", "gloves"]
