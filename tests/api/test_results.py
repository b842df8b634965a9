"""Releases, the runs and predictions that answer them, and the leaderboard."""

import csv
import io
import zipfile

import pytest

from benchside.db import transaction
from benchside.db.tables import AnswerKeyView, Item, Job, Project, Recording, Revision, Run
from benchside.operations import excluding
from benchside.publishing.rows import public_id
from benchside.recordings.service import Selection
from benchside.releases import service as releases
from benchside_workers.runner.loop import work_on
from tests.questions.bench import change
from tests.support.exporting import filmed_release
from tests.support.releasing import ITEMS_EACH, dataset, write_recording
from tests.support.world import load, rows


@pytest.fixture
def project(world):
    return f"/projects/{world.project.id}"


@pytest.fixture
def release(world, tmp_path):
    load(write_recording(tmp_path / "titration", video=False))
    with transaction() as db:
        recordings = rows(Recording, Recording.name == "titration")
        return releases.freeze(db, None, Selection(world.project, recordings), "v1")


def entries(api, path, **query):
    return api.get(path, params=query).raise_for_status().json()["items"]


def right_answers(api, release):
    keys = {public_id(each.id): each.answer for each in rows(Revision)}
    return {each["id"]: keys[each["id"]] for each in entries(api, f"/releases/{release.id}/questions")}


def send(api, release, answers, **more):
    body = {"model": "mine", "condition": "video_only", "answers": answers} | more
    return api.post(f"/releases/{release.id}/predictions", json=body)


def files_in(response):
    archive = zipfile.ZipFile(io.BytesIO(response.raise_for_status().content))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.slow
def test_a_release_is_frozen_by_a_job(api, project):
    started = api.post(f"{project}/releases", json={"name": "spring"})
    assert api.post(f"{project}/releases", json={"name": "spring"}).json() == started.json()
    work_on(started.json()["job"]["id"])
    frozen = api.get(f"/releases/{started.json()['release_id']}").json()
    assert (started.status_code, frozen["name"], frozen["item_count"]) == (202, "spring", 3)
    assert entries(api, f"{project}/releases") == [frozen]
    assert api.post(f"{project}/releases", json={"name": "spring"}).status_code == 409


@pytest.mark.slow
def test_questions_are_those_of_the_published_data_set(api, tmp_path):
    release, names = filmed_release(tmp_path, "titration"), ("id", "stage", "question", "options", "prompt")
    questions = sorted(entries(api, f"/releases/{release.id}/questions"), key=lambda each: each["id"])
    assert [[each[name] for name in names] for each in questions] == [
        [getattr(row, name) for name in names] for row in dataset(release).rows["test"]
    ]
    assert entries(api, f"/releases/{release.id}/questions", offset=ITEMS_EACH) == []
    assert rows(AnswerKeyView) == []


@pytest.mark.parametrize("query", ["", "format=jsonl&public=true", "format=perceptioncomp"])
def test_an_export_is_the_one_that_the_page_offers(api, owner, release, query):
    path = f"/releases/{release.id}/export?{query}"
    assert files_in(api.get(path)) == files_in(owner.get(path)) != {}


def test_predictions_become_one_run_however_often_they_are_sent(api, project, release):
    answers = right_answers(api, release)
    answers[unanswered := min(answers)] = None
    run = send(api, release, answers).json()["run"]
    assert (run["condition"], run["job_id"], run["replies"]) == ("video_only", None, ITEMS_EACH)
    assert send(api, release, answers).json()["run"] == run == api.get(f"/runs/{run['id']}").json()
    assert entries(api, f"{project}/runs", release_id=release.id) == [run]
    assert rows(AnswerKeyView) == []
    outcomes = {each["question_id"]: each["outcome"] for each in entries(api, f"/runs/{run['id']}/answers")}
    assert outcomes == dict.fromkeys(answers, "correct") | {unanswered: "unparsed"}
    assert len(rows(AnswerKeyView)) == ITEMS_EACH


def test_predictions_that_do_not_fit_import_nothing(api, project, release):
    answers = right_answers(api, release)
    some = dict(list(answers.items())[1:])
    for refused, cause in [
        (send(api, release, answers | {"q_other": "A"}), "1 unknown id (“q_other”)"),
        (send(api, release, some), "1 missing id"),
        (send(api, release, answers | {min(answers): 1}), "valid string"),
        (send(api, release, answers, model=" "), "The model's name"),
    ]:
        assert (refused.status_code, cause in refused.json()["message"]) == (422, True), refused.text
    assert rows(Run) == []
    assert "has no rank" in send(api, release, some, partial=True).json()["warnings"][0]
    assert api.get(f"{project}/leaderboard?release_id={release.id}").json()["rows"][0]["rank"] is None


def test_what_was_excluded_since_is_neither_listed_nor_missed(api, world, release):
    earlier = send(api, release, right_answers(api, release)).json()["run"]
    [recording] = rows(Recording, Recording.name == "titration")
    with transaction() as db:
        excluding.mark(db, world.owner, db.merge(recording), "62", "64", "")
    answers = right_answers(api, release)
    assert len(answers) == api.get(f"/releases/{release.id}").json()["item_count"] == ITEMS_EACH - 3
    assert {each["question_id"] for each in entries(api, f"/runs/{earlier['id']}/answers")} == set(answers)
    assert send(api, release, answers, model="later").json()["warnings"] == []


@pytest.mark.parametrize("by", ["", "label"])
def test_the_leaderboard_has_the_figures_of_the_page(api, owner, project, release, by):
    answers = right_answers(api, release)
    run = send(api, release, answers).json()["run"]
    send(api, release, dict.fromkeys(answers, "A"), condition="blind").raise_for_status()
    board = api.get(f"{project}/leaderboard", params={"release_id": release.id, "by": by}).json()
    page = owner.get(
        f"{project}/leaderboard/export", params={"release": release.id, "by": by, "format": "csv"}
    )
    lines = list(csv.DictReader(io.StringIO(page.content.decode("utf-8-sig"))))
    assert [
        (name, score["n"], score["accuracy"], score["low"], score["high"])
        for row in board["rows"]
        for name, score in (row["groups"] | {"overall": row["overall"]}).items()
    ] == [
        (line["group"], int(line["n"]), *(float(line[name]) for name in ("accuracy", "low", "high")))
        for line in lines
        if line["model"] == "mine"
    ]
    blind, sighted = board["rows"]
    assert (blind["condition"], sighted["run_ids"], sighted["rank"]) == ("blind", [run["id"]], 1)
    assert sighted["over_blind"]["value"] == pytest.approx(100 - blind["overall"]["accuracy"])
    assert [each["name"] for each in board["baselines"]] == ["People", "Best no-video rule", "Chance"]
    only = {"release_id": release.id, "by": by, "condition": "blind"}
    assert api.get(f"{project}/leaderboard", params=only).json()["rows"] == [blind]


def test_the_leaderboard_names_a_filter_that_it_cannot_use(api, project):
    assert api.get(f"{project}/leaderboard").json()["rows"] == []
    for query, cause in [
        ("by=colour", "by: columns"),
        ("condition=deaf", "blind, video_only"),
        ("release=v1", "release"),
    ]:
        assert cause in api.get(f"{project}/leaderboard?{query}").json()["message"]


@pytest.mark.slow
def test_a_hosted_model_is_called_only_with_consent_to_its_estimate(api, project, release, openai_server):
    wanted = {"model": "openai:m", "conditions": ["blind"], "release_id": release.id}
    plan = api.post(f"{project}/runs/plan", json=wanted).json()
    agreed = wanted | {"consent": plan["consent"]}
    for body in (wanted, agreed | {"repeats": 2}, agreed | {"model": "openai:dearer"}):
        assert api.post(f"{project}/runs", json=body).status_code == 409
    assert rows(Job) == []
    started = api.post(f"{project}/runs", json=agreed).json()
    assert api.post(f"{project}/runs", json=agreed).json() == started
    work_on(started["job"]["id"])
    [run] = entries(api, f"{project}/runs")
    assert (
        run["replies"] == len(openai_server.requests) == plan["estimates"]["openai:m"]["calls"] == ITEMS_EACH
    )
    assert {each["letter"] for each in entries(api, f"/runs/{run['id']}/answers")} == {"A"}


def test_the_built_in_model_needs_no_consent_and_takes_no_path(api, project, tmp_path):
    wanted = {"model": "builtin", "conditions": ["blind"]}
    for changed in (
        {"model": f"builtin:{tmp_path}"},
        {"judge": "builtin:../mine"},
        {"runner": "mine.py"},
    ):
        assert api.post(f"{project}/runs", json=wanted | changed).status_code == 422
    assert api.post(f"{project}/runs", json=wanted | {"release_id": "other"}).status_code == 404
    assert api.post(f"{project}/runs", json=wanted).json()["runs"][0]["questions"] == len(rows(Item))


def test_a_project_that_forbids_hosted_models_gives_no_estimate(api, world, project):
    change(world.project, allows_hosted_models=False)
    refused = api.post(f"{project}/runs/plan", json={"model": "openai:m", "conditions": ["blind"]})
    assert "forbids hosted models" in refused.json()["message"]


def test_a_steps_model_is_chosen_but_never_by_a_path(api, project, tmp_path):
    assert api.put(f"{project}/models/questions", json={"model": "openai:m"}).status_code == 204
    refused = api.put(f"{project}/models/questions", json={"model": f"builtin:{tmp_path}"})
    assert refused.json()["message"].startswith("Write builtin, or builtin:HUB_ID")
    assert rows(Project)[0].models == {"questions": "openai:m"}
