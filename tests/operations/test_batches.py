"""Every step that is ready runs for many recordings, on the models that one plan showed and no others."""

import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import pytest

from benchside.core.settings import get_settings
from benchside.db import fetch, transaction
from benchside.db.tables import Budget, Item, Job, JobState, ModelLimits, Project, Recording, Scene
from benchside.jobs.queues import QUEUES
from benchside.jobs.worker_process import WorkerProcess
from benchside.operations import batch_estimates, batches
from benchside.operations.readiness import Choices, Ready
from benchside.projects import service as projects
from benchside.recordings import media
from benchside_workers.runner.loop import work_on
from tests.operations.test_pipeline import work_through
from tests.standins.openai import error
from tests.support.processes import benchside, eventually
from tests.support.world import SPANS, load, rows, write_folder, write_labels, written_reply
from tests.workers.media.samples import make, picture


class Study:
    """Labelled recordings with no media, whose questions a hosted model writes."""

    def __init__(self, owner, project):
        self.owner, self.project, self.url = owner, project, f"/projects/{project.id}/batches"

    def choose(self, **models):
        with transaction() as db:
            for step, name in models.items():
                projects.remember_model(fetch(db, Project, self.project.id), step, name)

    def ask(self, *names, **more):
        ids = [each.id for each in rows(Recording) if each.name in names or not names]
        self.shown = self.owner.post(self.url, data={"recording": ids, **more}).text
        consents = re.findall(r'name="consent" value="(.*?)"', self.shown)
        self.form = {"recording": ids, "consent": list(map(unescape, consents)), "confirmed": "true", **more}
        return " ".join(unescape(re.sub(r"<.*?>", " ", self.shown)).split()).replace(" :", ":")

    def start(self):
        return self.owner.post(self.url, data=self.form)

    def run(self, *names):
        self.ask(*names)
        assert self.start().status_code == 204


def named(name):
    return rows(Recording, Recording.name == name)[0]


def jobs_of(name):
    return sorted(rows(Job, Job.recording_id == named(name).id), key=lambda job: job.created_at)


def states_of(name):
    return [f"{job.kind} {job.state}" for job in jobs_of(name)]


@pytest.fixture
def study(world, owner, openai_server, tmp_path):
    get_settings.cache_clear()
    openai_server.reply = written_reply
    for name in ("buffer", "crystal"):
        write_labels(write_folder(tmp_path / name) / "annotations" / "label_annotations.json", SPANS[2:])
        load(tmp_path / name)
    study = Study(owner, world.project)
    study.choose(questions="openai:writer")
    return study


WHOLE = ["scenes done", "timeline done", "questions done"]


@pytest.mark.slow
def test_one_recording_fails_the_others_finish_and_retry_goes_on(study, openai_server, tmp_path):
    with transaction() as db:
        video = make(tmp_path / "video.mp4", "-pix_fmt yuv420p", picture(12))
        preparing = media.start_import(db, study.project.id, "crystal", [video])
    work_on(preparing.id)
    with transaction() as db:
        db.delete(fetch(db, Job, preparing.id))
    study.choose(states="openai:watcher")
    shown = study.ask("buffer", "crystal")
    assert "Transcript None buffer, crystal: Done already." in shown
    assert "Clip states 1 watcher roughly" in shown
    assert "buffer: Clip states need video." in shown
    assert "For clip states, a silent clip of each scene." in shown
    assert (rows(Job), openai_server.requests) == ([], [])

    openai_server.reply = lambda request: (
        error(400, "Blocked.") if request.body["model"] == "watcher" else written_reply(request)
    )
    study.start()
    work_on(jobs_of("buffer")[0].id)  # Another process takes over from here, as after a restart.
    with WorkerProcess(list(QUEUES)):
        eventually(lambda: not any(job.unfinished for job in rows(Job)))
        assert states_of("buffer") == WHOLE
        assert states_of("crystal") == ["scenes done", "states failed", "timeline done", "questions done"]
        assert rows(Item, Item.recording_id == named("crystal").id)

        openai_server.reply = written_reply
        assert study.owner.post(f"/jobs/{jobs_of('crystal')[1].id}/retry").status_code == 204
        eventually(lambda: not any(job.unfinished for job in rows(Job)))
    assert states_of("crystal")[:5] == ["scenes done", "states done", *WHOLE[1:], "timeline done"]


def test_done_steps_are_not_redone(study):
    study.run("buffer")
    work_through()
    scenes = {scene.id for scene in rows(Scene)}
    assert "No step is ready" in study.ask("buffer")
    study.start()
    assert (states_of("buffer"), {scene.id for scene in rows(Scene)}) == (WHOLE, scenes)


def test_a_double_click_or_two_owners_start_it_once(study):
    study.ask()
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: study.start().status_code, range(3)))
    assert (answers, len(rows(Job))) == ([204] * 3, 3)
    assert "aspirin, buffer, crystal: Being taken through the steps already." in study.ask()


def test_a_model_chosen_while_the_plan_is_open_is_shown_first(study):
    study.ask()
    study.choose(questions="openai:other")
    assert "The plan has changed" in study.start().text
    assert rows(Job) == []


def test_a_model_chosen_meanwhile_is_sent_nothing_until_retry_has_shown_it(study, openai_server):
    study.run("buffer")
    study.choose(questions="openai:other")
    work_through()
    stopped = jobs_of("buffer")[-1]
    assert (stopped.kind, stopped.state, openai_server.requests) == ("questions", "failed", [])
    assert "now goes to other" in stopped.message
    assert "Send this to other?" in study.owner.post(f"/jobs/{stopped.id}/retry").text
    study.owner.post(f"/jobs/{stopped.id}/retry", data={"confirmed": "openai:other"})
    work_through()
    assert states_of("buffer") == WHOLE
    assert {request.body["model"] for request in openai_server.requests} == {"other"}


def test_consent_is_for_one_server(study, openai_server, monkeypatch):
    study.run("buffer")
    monkeypatch.setenv("OPENAI_BASE_URL", openai_server.url.replace("127.0.0.1", "localhost"))
    get_settings.cache_clear()
    work_through()
    assert (states_of("buffer")[-1], openai_server.requests) == ("questions failed", [])
    assert "localhost" in study.owner.post(f"/jobs/{jobs_of('buffer')[-1].id}/retry").text


def test_hosting_that_is_forbidden_meanwhile_holds(study, openai_server):
    study.run("buffer")
    with transaction() as db:
        fetch(db, Project, study.project.id).allows_hosted_models = False
    work_through()
    assert (states_of("buffer"), openai_server.requests) == ([*WHOLE[:2], "questions failed"], [])
    assert "forbids hosted models" in jobs_of("buffer")[-1].message
    assert "Questions None aspirin: This project forbids hosted" in study.ask("aspirin")


def test_the_budget_is_shown_and_holds(study, openai_server):
    with transaction() as db:
        db.add(ModelLimits(model="openai:writer", input_price=1000, output_price=1000))
        db.add(Budget(project_id=study.project.id, dollars=0))
    assert "The budget has only $0.00 left" in study.ask("buffer")
    study.start()
    work_through()
    assert ("budget" in jobs_of("buffer")[-1].message, openai_server.requests) == (True, [])


def test_cancel_stops_one_chain_even_from_an_outdated_page_and_stop_all_the_rest(study):
    study.run()
    (first,) = jobs_of("buffer")
    work_on(first.id)
    study.owner.post(f"/jobs/{first.id}/cancel")
    assert (states_of("buffer"), states_of("aspirin")) == (
        [WHOLE[0], "timeline cancelled"],
        ["scenes queued"],
    )
    page = f"/projects/{study.project.id}/jobs"
    assert "Running the steps for 2 recordings" in study.owner.get(page).text
    study.owner.post(f"{study.url}/stop")
    assert (rows(Job, Job.state == JobState.QUEUED), "Stop all" in study.owner.get(page).text) == ([], False)
    assert [jobs_of(name)[-1].dismissed for name in ("buffer", "aspirin")] == [False, True]

    # One step, asked for by itself, does not revive the chain as far as the hosted model.
    study.owner.post(f"/recordings/{named('aspirin').id}/steps/scenes")
    work_through()
    assert states_of("aspirin") == WHOLE[:2]


@pytest.mark.slow
def test_an_upload_under_way_becomes_the_start_of_its_chain(study, tmp_path):
    study.choose(states="openai:watcher")
    video = make(tmp_path / "video.mp4", "-pix_fmt yuv420p", picture(12))
    with transaction() as db:
        (job := media.start_import(db, study.project.id, "buffer", [video])).auto_continue = True
    work_on(job.id)
    assert "Under way already." in study.ask("buffer")
    study.start()
    work_through()
    assert states_of("buffer") == ["prepare done", "scenes done", "states done", *WHOLE[1:]]


@pytest.mark.slow
def test_screening_runs_only_if_it_is_ticked(study):
    assert "Screening" not in study.ask("buffer")
    assert "Screening 1 writer roughly" in study.ask("buffer", screen="true")
    study.start()
    work_through()
    assert [job.kind for job in jobs_of("buffer")] == ["scenes", "timeline", "questions", "screen"]


def test_a_selection_must_be_of_this_project(study):
    assert "Select the recordings" in study.owner.post(study.url).text
    assert study.owner.post(study.url, data={"recording": "gone", "confirmed": "true"}).status_code == 404


def test_a_sample_of_recordings_stands_for_the_rest(study, monkeypatch):
    def questions():
        with transaction() as db:
            project = fetch(db, Project, study.project.id)
            plan = batches.plan(db, project, [named("buffer"), named("crystal")], Choices(["questions"]))
            (step,) = batch_estimates.of(db, plan).steps
            return step.cost.calls, step.rough

    calls, rough = questions()
    monkeypatch.setattr(batch_estimates, "SAMPLE_ITEMS", 1)
    assert (rough, questions()) == (False, (calls, True))


def test_questions_that_wait_for_the_timeline_are_counted(study, tmp_path):
    load(write_folder(tmp_path / "planned"))

    def waiting(*steps):
        with transaction() as db:
            plan = batches.plan(db, study.project, [named("planned")], Choices(steps, stage="stage2"))
            return [ready for _, ready in plan.steps[-1].runs]

    assert (waiting("questions"), waiting("scenes", "timeline", "questions")) == ([], [Ready(1, rough=True)])


@pytest.mark.slow
def test_a_dry_run_needs_no_key_starts_nothing_and_foretells_the_run(study, openai_server):
    plan = benchside("run", "default", "--dry-run", "--model", "gemini:m").stdout
    assert "scenes: 3 recordings, No model" in plan
    assert "Passed over aspirin, buffer, crystal: Clip states need video." in plan
    assert "m at Gemini will be given:" in plan
    flags = ("run", "buffer", "--steps", "questions", "--stage", "stage1", "--limit", 1)
    assert "questions: 1 recording, writer, about 3 calls" in benchside(*flags, "--dry-run").stdout
    elsewhere = ("--model", "openai:m", "--base-url", "http://localhost:9/v1")
    assert "m at localhost:9 will be given:" in benchside(*flags, *elsewhere, "--dry-run").stdout
    assert (rows(Job), openai_server.requests) == ([], [])
    benchside(*flags)
    assert len(openai_server.requests) == 3


@pytest.mark.slow
def test_one_recordings_obstacle_does_not_stop_the_command(study):
    study.run("crystal")
    work_on(jobs_of("crystal")[0].id)
    study.owner.post(f"{study.url}/stop")
    done = benchside("run", "default", "--steps", "timeline", expect=1)
    assert "aspirin: A timeline needs scenes." in done.stderr
    assert states_of("crystal") == WHOLE[:2]
