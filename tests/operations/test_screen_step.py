import re

import pytest

from benchside.core.settings import get_settings
from benchside.db.tables import Job, Project, Screening
from benchside.projects.service import model_for
from tests.questions.bench import MODEL, Bench, change, finish, reply
from tests.support.processes import benchside
from tests.support.world import rows


def guessing(request):
    """Always finds the answer, and writes as `reply` does."""
    return reply(request) if request.schema else re.search(r"(\w)\) To keep it cold", request.text)[1]


@pytest.fixture
def bench(world, tmp_path, openai_server):
    get_settings.cache_clear()
    change(world.project, models={"questions": MODEL})
    openai_server.reply = guessing
    return Bench(tmp_path)


def test_the_step_appears_with_the_drafts_and_shows_what_it_found(bench, owner, world, openai_server):
    def row():
        return owner.get(f"/projects/{world.project.id}", params={"open": bench.id}).text

    assert "Screening" not in row()
    bench.write(stage="stage1")
    assert "Screen 2<" in row()
    url, sent = f"/recordings/{bench.id}/steps/screen", len(openai_server.requests)
    assert "each draft with its answer" in owner.post(url).text
    for _ in range(2):
        owner.post(url, data={"confirmed": MODEL})
    [job] = rows(Job, Job.kind == "screen")
    assert "Screen the drafts of dye" in row()
    owner.post(f"/jobs/{job.id}/cancel")
    assert (f"retry-{job.id}" in row(), len(openai_server.requests)) == (True, sent)
    owner.post(f"/jobs/{job.id}/retry")
    assert finish().state == "done"
    assert re.findall(r">(\d+ (?:screened|guessable|doubtful)|Screen \d+)<", row()) == [
        "2 screened",
        "2 guessable",
    ]
    assert "No draft is waiting" in owner.post(url).text


def test_a_project_that_forbids_hosted_models_sends_no_draft(bench, owner, world):
    bench.write(stage="stage1")
    change(world.project, allows_hosted_models=False)
    assert "forbids" in owner.post(f"/recordings/{bench.id}/steps/screen", data={"confirmed": MODEL}).text


def test_its_model_is_the_writer_unless_another_is_chosen(bench, owner, world):
    def choose(step, **form):
        owner.put(f"/projects/{world.project.id}/models/{step}", data=form).raise_for_status()
        return str(model_for(rows(Project)[0], "screen"))

    assert choose("questions", model="openai:a") == "openai:a"
    assert choose("screen", model="openai:b") == choose("questions", model="openai:c") == "openai:b"
    assert choose("screen", model="openai:b", same="true") == "openai:c"


@pytest.mark.slow
def test_the_command_screens_only_when_asked(bench):
    assert "screen" not in benchside("run", "dye", "--stage", "stage1").stdout
    assert rows(Job, Job.kind == "screen") == []
    asked = ("--stage", "stage1", "--screen-model", "openai:guesser")
    assert "dye, screen: Screened 2 drafts." in benchside("run", "dye", *asked).stdout
    assert {each.model for each in rows(Screening)} == {"openai:guesser"}
    again = benchside("run", "dye", "--steps", "screen", "--model", "openai:guesser")
    assert again.stdout == "dye, screen: No draft is waiting to be screened by this model.\n"
    assert "Add `screen`" in benchside("run", "dye", "--steps", "questions", *asked, expect=1).stderr
