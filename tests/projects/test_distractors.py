import json
import re
from pathlib import Path
from zipfile import ZipFile

import pytest

from benchside.core.settings import get_settings
from benchside.db import archive
from benchside.db.tables import Job, Project, Revision
from benchside.operations.backups import restore
from benchside.prompts.catalog import PROMPTS, PromptSet
from tests.questions.bench import MODEL, change, finish, reply
from tests.support.contrast import load_remarks
from tests.support.processes import benchside
from tests.support.world import rows

BACKUP = Path(__file__).parents[1] / "released" / "0.1.0" / "backup.zip"


def grouping(request):
    """Puts the clips into sets, three by three."""
    if "sets" not in request.schema["properties"]:
        return reply(request)
    clips = [{"clip": int(n), "option": f"Reason {n}."} for n in re.findall(r"^(\d+)\. ", request.text, re.M)]
    sets = [{"kind": "reason", "members": clips[at : at + 3]} for at in range(0, len(clips) - 2, 3)]
    return json.dumps({"sets": sets})


@pytest.fixture
def recording(world, tmp_path, openai_server):
    get_settings.cache_clear()
    change(world.project, models={"questions": MODEL})
    openai_server.reply = grouping
    return load_remarks(tmp_path / "titration")


def in_sets():
    return len(rows(Revision, Revision.contrast_set.is_not(None)))


def test_the_setting_decides_and_the_estimate_follows_it(recording, owner, world, openai_server):
    project, step = f"/projects/{world.project.id}", f"/recordings/{recording.id}/steps/questions"
    assert "About 21 calls" in owner.post(step).text
    owner.put(f"{project}/distractors", data={"distractors": "contrast"})
    owner.put(f"{project}/name", data={"name": "Lab"})
    for form in ({}, {"distractors": "other"}):
        assert owner.put(f"{project}/distractors", data=form).status_code == 422
    assert 'value="contrast" checked' in owner.get(f"{project}/settings").text
    assert "About 10 calls" in owner.post(step).text
    owner.post(step, data={"confirmed": MODEL})
    finish()
    assert (in_sets(), len(openai_server.requests)) == (6, 10)


@pytest.mark.slow
def test_the_flag_holds_for_one_run(recording):
    benchside("run", "titration", "--steps", "questions", "--distractors", "contrast", "--limit", 3)
    assert (in_sets(), rows(Project)[0].distractors) == (3, "written")
    assert "contrast sets" not in benchside("run", "titration", "--steps", "questions").stderr
    assert in_sets() == 3
    assert (
        "Add `questions`"
        in benchside("run", "titration", "--steps", "scenes", "--distractors", "written", expect=1).stderr
    )


def test_a_job_from_before_the_choice_is_still_the_same_work(recording, owner):
    step = f"/recordings/{recording.id}/steps/questions"
    owner.post(step, data={"confirmed": MODEL})
    [job] = rows(Job)
    change(job, state="failed", options={"model": MODEL, "limit": None, "stage": None, "span_id": None})
    owner.post(step, data={"confirmed": MODEL})
    assert [(each.id, each.attempt) for each in rows(Job)] == [(job.id, 2)]


def test_a_backup_from_before_the_choice_keeps_written_distractors(home):
    restore(BACKUP)
    assert {project.distractors for project in rows(Project)} == {"written"}


def released_prompts():
    with ZipFile(BACKUP) as backup:
        first = backup.read(archive.table_entry("project")).splitlines()[0]
    return json.loads(first)["prompts"]


@pytest.mark.parametrize("kept", ["stage1.txt", "stage1_examples.toml", "stage1"])
def test_an_earlier_replacement_is_filled_in_and_can_be_saved(recording, owner, world, openai_server, kept):
    replaced = {file: text for file, text in released_prompts().items() if file.startswith(kept)}
    change(world.project, prompts=replaced)
    owner.post(f"/recordings/{recording.id}/steps/questions", data={"confirmed": MODEL})
    assert finish().state == "done"
    assert re.findall(r"{\w+}", str([request.body["messages"] for request in openai_server.requests])) == []
    texts = [PromptSet(replaced).text(part.file) for part in PROMPTS["stage1"].parts]
    owner.put(f"/projects/{world.project.id}/prompts/stage1", data={"texts": texts}).raise_for_status()


def test_the_builtin_model_keeps_the_wording_that_its_project_gave_it(home, tmp_path):
    with ZipFile(BACKUP) as source, ZipFile(tmp_path / "builtin.zip", "w") as copy:
        for name in source.namelist():
            content, is_project = source.read(name), name == archive.table_entry("project")
            copy.writestr(name, content.replace(b"openai:stand-in", b"builtin") if is_project else content)
    restore(tmp_path / "builtin.zip")
    prompts = PromptSet(rows(Project, Project.name == "default")[0].prompts)
    assert prompts.version("stage1_small") == PromptSet(released_prompts()).version("stage1")
    small = PROMPTS["stage1_small"]
    assert prompts.with_texts(small, prompts.replaced) == prompts
