"""Runs are labelled with the settings that were used, which may not be those asked for."""

import csv
import json

import pytest

from benchside.core.errors import InputError
from benchside.db import transaction
from benchside.db.tables import HostedCopy, Job, JobKind, Project, Run
from benchside.evaluation import plans
from benchside.evaluation.leaderboard.exports import as_csv
from benchside.evaluation.leaderboard.pools import RowKey
from benchside.formats.conditions import BLIND, VIDEO_ONLY
from benchside.prompts.run_settings import OWN_TEMPERATURE
from tests.standins.gemini import GeminiStandIn, generated
from tests.standins.model_server import Response
from tests.support.benchmark_folder import write_benchmark
from tests.support.evaluating import evaluate
from tests.support.processes import benchside
from tests.support.results import board_of, import_files
from tests.support.world import load, rows


@pytest.fixture
def gemini(home, monkeypatch):
    with GeminiStandIn() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def bench(home, tmp_path):
    load(folder := write_benchmark(tmp_path / "bench", video=False))
    return folder


def evaluate_at(temperature, model):
    return evaluate(model=f"gemini:{model}", sittings=plans.run_configs([BLIND], temperature, 1))


def from_a_newer_model(request):
    return Response(generated("A", model="gemini-3.8-flash"))


@pytest.mark.parametrize("model", ["gemini-3.8-flash", "gemini-flash-latest"])
def test_an_ignored_temperature_labels_no_title_row_or_export(bench, gemini, model):
    gemini.reply = from_a_newer_model
    assert evaluate_at(0.5, model).title == f"Evaluate {model}: blind (bench, {OWN_TEMPERATURE})"
    evaluate_at(0, model)
    assert [row.details for row in board_of(rows(Project)[0]).rows] == [[OWN_TEMPERATURE]]
    lines = csv.DictReader(as_csv(board_of(rows(Project)[0])).removeprefix("\ufeff").splitlines())
    assert {line["temperature"] for line in lines if line["model"] == model} == {""}


def test_a_temperature_that_was_used_is_still_named(bench, gemini):
    assert evaluate_at(0.5, "gemini-3.1-pro").title.endswith("temperature 0.5)")
    evaluate_at(0, "gemini-3.1-pro")
    assert [row.details for row in board_of(rows(Project)[0]).rows] == [[], ["temperature 0.5"]]


def test_a_run_whose_title_was_corrected_is_still_resumed(bench, gemini):
    gemini.reply = from_a_newer_model
    gemini.fail_next(400)
    first, second = evaluate_at(0.5, "latest"), evaluate_at(0.5, "latest")
    assert (first.state, second.state, second.id, len(gemini.requests)) == ("failed", "done", first.id, 5)
    assert OWN_TEMPERATURE in second.title


def test_a_run_that_changed_part_way_names_both_settings(bench, gemini):
    gemini.send_next(from_a_newer_model(None).body)
    evaluate_at(0.5, "latest")
    [row] = board_of(rows(Project)[0]).rows
    assert (row.key.temperature, row.details) == (None, [f"{OWN_TEMPERATURE} or temperature 0.5"])


@pytest.mark.slow
def test_a_results_file_says_what_was_used_and_imports_as_the_same_run(bench, gemini, tmp_path):
    gemini.reply = from_a_newer_model
    flags = (
        "--dataset",
        "bench",
        "--no-video",
        "--no-text",
        "--temperature",
        "0.5",
        "--model",
        "gemini:latest",
    )
    assert f"latest, blind, {OWN_TEMPERATURE}" in benchside("evaluate", *flags).stdout
    [path] = tmp_path.glob("eval*")
    assert path.name == "eval_results_no_video_no_text_model_latest.json"

    document, [project] = json.loads(path.read_bytes()), rows(Project)
    import_files(project, path)
    assert len(rows(Run)) == 1
    path.write_text(json.dumps(document | {"model": "other"}))
    import_files(project, path)
    assert [run.used.temperature for run in rows(Run)] == [None, None]
    path.write_text(json.dumps(document | {"applied_settings": [{"temperature": "warm"}]}))
    with pytest.raises(InputError, match="applied_settings: “temperature”"):
        import_files(project, path)


@pytest.mark.parametrize(
    ("provider", "model", "used"),
    [
        ("gemini", "gemini-3.8-flash", None),
        ("", "gemini-3.8-flash", None),
        ("custom", "m", None),
        ("openai", "m", 1),
    ],
)
def test_a_model_known_to_ignore_the_temperature_is_never_labelled_with_one(provider, model, used):
    assert Run(provider=provider, model=model, temperature=1).used.temperature == used
    assert Run(provider=provider, model=model, applied=[{"temperature": 1}]).used.temperature == used


def test_frames_and_thinking_as_applied_set_rows_apart():
    def key(**applied):
        fields = {"provider": "openai", "model": "m", "setting": "", "variant": "32 focused frames, 768 px"}
        return RowKey.of(Run(**fields, applied=[{"temperature": 0, **applied}]))

    assert [key(frames=each).variant for each in (3, 0)] == ["3 focused frames, 768 px", "video, 768 px"]
    assert len({key().id, key(frames=3).id, key(thinking="low").id, key(thinking="high").id}) == 4
    assert key() == key(max_output_tokens=900) == key(fps=0.4)


@pytest.mark.slow
def test_uploads_are_kept_for_a_retry_and_deleted_once_the_run_is_complete(gemini, tmp_path):
    benchside("import", write_benchmark(tmp_path / "bench"))
    gemini.fail_next(400)
    assert (evaluate(VIDEO_ONLY, model="gemini:m").state, len(gemini.store.files)) == ("failed", 1)
    assert evaluate(VIDEO_ONLY, model="gemini:m").state == "done"
    assert (gemini.store.uploads, gemini.store.files, rows(HostedCopy, HostedCopy.kind == "file")) == (
        1,
        {},
        [],
    )
    assert len(rows(Job, Job.kind == JobKind.EVALUATE)) == 1


@pytest.mark.parametrize(
    ("thinking", "message"),
    [("", "Answered 2 questions. Kept 2 earlier answers."), ("low", "Answered 4 questions.")],
)
def test_answers_at_another_thinking_level_are_not_kept(bench, gemini, thinking, message):
    evaluate(BLIND, model="gemini:m", limit=2)
    with transaction() as db:
        db.merge(rows(Run)[0]).applied = [{"temperature": 0, "thinking": thinking}]
    assert evaluate(BLIND, model="gemini:m").message == message
