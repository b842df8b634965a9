import re

import pytest

from benchside.db import transaction
from benchside.db.tables import Job, JobKind, JobState, Project
from benchside.projects import service as projects
from tests.support.api import logged
from tests.support.world import load, rows, write_folder


@pytest.fixture
def url(world):
    return f"/projects/{world.project.id}"


def choose(world, model):
    with transaction() as db:
        projects.remember_model(db.get(Project, world.project.id), "questions", model)


def test_a_batch_is_started_listed_cancelled_and_retried(api, url):
    assert api.post(f"{url}/batches/plan", json={}).json()["consent"] is None
    assert rows(Job) == []
    [job] = api.post(f"{url}/batches", json={}).json()["jobs"]
    assert api.post(f"{url}/batches", json={}).json()["jobs"] == []
    assert api.get(f"/jobs/{job['id']}").json() == job
    assert api.get(f"{url}/jobs?state=queued&state=running").json()["items"] == [job]
    assert api.get(f"{url}/jobs?recording_id=other").json()["total"] == 0
    assert api.post(f"/jobs/{job['id']}/cancel").json()["state"] == "cancelled"
    assert api.get(f"{url}/jobs?state=queued").json()["total"] == 0
    assert api.post(f"/jobs/{job['id']}/retry").json()["state"] == "queued"
    assert [line.partition(":")[0] for line in logged()] == [
        "Owner started the ready steps of 1 recording",
        "Owner cancelled a job",
        "Owner retried a job",
    ]


def test_a_hosted_model_needs_consent_to_these_recordings_and_this_model(api, world, url, tmp_path):
    load(write_folder(tmp_path / "second"))
    choose(world, "openai:m")
    one = {"recording_ids": [world.recording.id]}
    plan = api.post(f"{url}/batches/plan", json=one).json()
    [sending] = [step for step in plan["steps"] if step["sends"]]
    assert (sending["name"], sending["recording_ids"]) == ("questions", one["recording_ids"])
    assert plan["estimate"]["calls"] > 0

    consent = {"consent": plan["consent"]}
    assert plan["summary"] in api.post(f"{url}/batches", json=one).json()["message"]
    assert api.post(f"{url}/batches", json=consent).status_code == 409
    choose(world, "openai:dearer")
    assert api.post(f"{url}/batches", json=one | consent).status_code == 409
    assert rows(Job) == []
    choose(world, "openai:m")
    assert len(api.post(f"{url}/batches", json=one | consent).json()["jobs"]) == 1


def test_a_batch_takes_no_recording_of_another_project(api, world):
    other = api.post("/projects", json={"name": "Other"}).json()
    selection = {"recording_ids": [world.recording.id]}
    assert api.post(f"/projects/{other['id']}/batches", json=selection).status_code == 404


def test_a_retry_with_a_newly_hosted_model_needs_consent(api, owner, world):
    owner.post(f"/recordings/{world.recording.id}/steps/questions").raise_for_status()
    [job] = rows(Job, Job.kind == JobKind.QUESTIONS)
    api.post(f"/jobs/{job.id}/cancel")
    choose(world, "openai:m")
    refusal = api.post(f"/jobs/{job.id}/retry").json()
    assert (refusal["code"], rows(Job)[0].state) == ("conflict", JobState.CANCELLED)
    [consent] = re.findall(r"About \d+ calls.*“(.*)”", refusal["message"])
    assert api.post(f"/jobs/{job.id}/retry", json={"consent": consent}).json()["state"] == "queued"
