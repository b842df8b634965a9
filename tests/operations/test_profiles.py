"""One project with models on several servers."""

import base64
import json
import re

import pytest

from benchside.core.errors import BenchsideError, ConflictError, InputError
from benchside.core.model_names import ModelName
from benchside.core.settings import get_settings
from benchside.db import fetch, transaction
from benchside.db.tables import Job, JobKind, ModelCall, ModelLimits, Project, Recording, Run
from benchside.evaluation import plans
from benchside.evaluation import service as evaluation
from benchside.formats.conditions import BLIND, VIDEO_ONLY
from benchside.jobs import limits, profile_tests, spending
from benchside.jobs import service as jobs
from benchside.jobs.estimates import estimate
from benchside.jobs.summaries import summaries
from benchside.prompts.request import Applied, Request
from benchside.questions import generation
from benchside_workers.runner.loop import work_on
from tests.questions.bench import Bench, change, finish, reply
from tests.standins.gemini import GeminiStandIn
from tests.standins.jobs import ask_all, caller_for, new_job, set_terms
from tests.standins.local_servers import LlamaCppStandIn, OllamaStandIn
from tests.standins.openai import OpenAIStandIn
from tests.support.benchmark_folder import write_benchmark
from tests.support.evaluating import evaluate
from tests.support.processes import benchside
from tests.support.profiles import define
from tests.support.results import board_of
from tests.support.world import load, rows

BOX_KEY, USUAL_KEY = "key-of-the-box", "key-of-the-usual-server"


@pytest.fixture
def box(home, monkeypatch):
    with OpenAIStandIn() as server:
        define(monkeypatch, "box", model="openai:m", base_url=server.url, api_key=BOX_KEY)
        yield server


@pytest.fixture
def blind_items(home, tmp_path):
    load(write_benchmark(tmp_path / "items", video=False))


@pytest.fixture
def items(home, tmp_path):
    benchside("import", write_benchmark(tmp_path / "items"))


def host(server):
    return server.origin.removeprefix("http://")


def where(owner, world):
    text = owner.get(f"/projects/{world.project.id}/destinations").text
    return " ".join(re.sub("<[^>]*>", "", text).split())


@pytest.fixture
def stopped_job(box, world, tmp_path):
    """It was writing questions with the project's model, which is the profile."""
    bench = Bench(tmp_path)
    change(world.project, models=dict.fromkeys(("questions", "scenes", "evaluate"), "profile:box"))
    options = generation.GenerateOptions(model=str(ModelName.parse("profile:box")), stage="stage1")
    with transaction() as db:
        jobs.cancel(db, job := generation.start(db, fetch(db, Recording, bench.id), options))
    return job


def state_and_model(job):
    [job] = rows(Job, Job.id == job.id)
    return job.state, job.options["model"]


def seeing(colour):
    return lambda request: json.dumps({"colour": "green"}) if request.schema else colour


def run_test(owner, world, name):
    assert owner.post(f"/projects/{world.project.id}/profiles/{name}/test").status_code == 204
    with transaction() as db:
        [job] = rows(Job, Job.kind == JobKind.PROFILE_TEST, Job.state == "queued")
        db.get(Job, job.id).private = True  # so that this process can carry it out
    work_on(job.id)
    with transaction() as db:
        (job := db.get(Job, job.id)).private = False
        return job


def test_each_server_gets_its_own_key_and_settings_and_a_row(
    blind_items, box, openai_server, home, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", USUAL_KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "usual-organisation")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {USUAL_KEY}\nX-Key: {USUAL_KEY}")
    with OllamaStandIn() as ollama, GeminiStandIn() as gemini:
        for name, value in gemini.environment.items():
            monkeypatch.setenv(name, value)
        define(monkeypatch, "laptop", model="openai:m", base_url=ollama.url, max_output_tokens=50)
        define(monkeypatch, "flash", model="gemini:gemini-3.1-pro", thinking="low", max_output_tokens=70)
        for model in ("profile:box", "profile:laptop", "profile:flash", "openai:m"):
            assert evaluate(BLIND, model=model).state == "done"

    keys = [{each.headers["Authorization"] for each in to.requests} for to in (box, ollama, openai_server)]
    assert keys == [{f"Bearer {BOX_KEY}"}, {"Bearer unused"}, {f"Bearer {USUAL_KEY}"}]
    assert not any("usual" in str(each.headers) for each in box.requests + ollama.requests + gemini.requests)
    assert {each.body["max_tokens"] for each in ollama.requests} == {50}
    assert {each.body["generationConfig"]["maxOutputTokens"] for each in gemini.requests} == {70}
    assert {run.model: set(run.used.applied) for run in rows(Run)} == {
        "m (box)": {Applied(0)},
        "m (laptop)": {Applied(0, max_output_tokens=50)},
        "gemini-3.1-pro (flash)": {Applied(0, "low", 70)},
        "m": {Applied(0)},
    }
    assert len(board_of(rows(Project)[0]).rows) == 4
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert BOX_KEY.encode() not in stored


def test_a_key_does_not_follow_a_redirect_to_another_server(box):
    with OpenAIStandIn() as other:
        box.send_next({}, 307, {"Location": f"{other.url}/chat/completions"})
        assert ask_all(caller_for(new_job(), "profile:box"), 1) == []
    assert "Authorization" not in other.requests[0].headers


def test_a_command_gives_its_key_to_the_profile_and_cannot_move_it(blind_items, box, openai_server):
    command = ["evaluate", "--dataset", "items", "--no-video", "--no-text", "--model", "profile:box"]
    benchside(*command, "--api-key", "key-for-this-run")
    assert {each.headers["Authorization"] for each in box.requests} == {"Bearer key-for-this-run"}
    refused = benchside(*command, "--base-url", openai_server.url, expect=1)
    assert "--base-url goes with --model openai:ID" in refused.stderr
    assert openai_server.requests == []


def test_a_run_shows_no_more_pictures_than_its_profile_takes(items, box, monkeypatch):
    define(monkeypatch, "box", max_images=3)
    job = evaluate(VIDEO_ONLY, model="profile:box")
    assert (job.state, max(len(each.images) for each in box.requests)) == ("done", 3)
    assert rows(Run)[0].variant_used == "3 frames"

    define(monkeypatch, "box", max_images=0)
    with pytest.raises(InputError, match="sees no video"):
        evaluate(VIDEO_ONLY, model="profile:box")


@pytest.mark.parametrize(("kind", "field"), [("video_url", "url"), ("input_video", "data")])
def test_a_server_that_takes_video_is_sent_it(items, box, monkeypatch, kind, field):
    define(monkeypatch, "box", video=kind)
    assert evaluate(VIDEO_ONLY, model="profile:box").state == "done"
    for request in box.requests:
        data = request.parts[0][kind][field].removeprefix("data:video/mp4;base64,")
        assert (base64.b64decode(data)[4:8], request.images) == (b"ftyp", [])
    assert rows(Run)[0].variant_used == "video"


def test_one_servers_limits_and_waits_leave_another_alone(box, openai_server):
    get_settings.cache_clear()
    set_terms(job := new_job(), "profile:box", in_flight=1)
    box.fail_next(429, headers={"Retry-After": "0.1"})
    for model in ("profile:box", "openai:m"):
        assert ask_all(caller_for(job, model), 6) == []
    limits = sorted((each.in_flight, each.held_until > 0) for each in rows(ModelLimits))
    assert (limits, box.most_in_flight, len(openai_server.requests)) == ([(1, True), (32, False)], 1, 6)


@pytest.mark.parametrize(
    ("model", "address", "usual", "name"),
    [
        ("gemini:m", None, None, "gemini:m"),
        ("openai:m", "https://API.openai.com:443/v1/", None, "openai:m"),
        ("openai:m", "http://127.0.0.1:81/v1", "http://127.0.0.1:81/v1", "openai:m"),
        ("openai:m", "http://me:secret@127.0.0.1:81/v1", "http://[", "openai:m at 127.0.0.1:81"),
        ("openai:m", "https://api.openai.com/v1", "http://127.0.0.1:81/v1", "openai:m at api.openai.com"),
    ],
)
def test_limits_belong_to_a_model_on_a_server(home, monkeypatch, model, address, usual, name):
    monkeypatch.setenv("OPENAI_BASE_URL", usual or "")
    define(monkeypatch, "one", model=model, base_url=address or "")
    assert ModelName.parse("profile:one").limits_name == ModelName.parse(name).limits_name == name


def test_two_profiles_and_the_plain_name_share_their_limits(box, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", box.url)
    define(monkeypatch, "deep", model="openai:m", base_url=box.url, thinking="high")
    set_terms(new_job(), "openai:m", calls_a_minute=2)
    for model in ("profile:box", "profile:deep", "openai:m"):
        assert ask_all(caller_for(new_job(), model), 2) == []
    assert (len(rows(ModelLimits)), box.busiest(0.4)) == (1, 2)


def test_a_gemini_profile_has_its_models_prices_and_keeps_to_the_budget(home, monkeypatch):
    with GeminiStandIn() as gemini:
        for name, value in gemini.environment.items():
            monkeypatch.setenv(name, value)
        define(monkeypatch, "quick", model="gemini:g", max_output_tokens=10)
        set_terms(job := new_job(), "gemini:g", output_price=100_000)
        with transaction() as db:
            limits.set_budget(db, None, job.project_id, "2.50")
            assert estimate(db, job.project_id, ModelName.parse("profile:quick"), [Request("")]).cost == 1
        with pytest.raises(BenchsideError, match="Stopped at the project’s budget"):
            ask_all(caller_for(job, "profile:quick"), 9)
    with transaction() as db:
        assert summaries(db, [job])[job.id].cost == pytest.approx(0.7 * len(gemini.requests))
        define(monkeypatch, "quick", model=None, max_output_tokens=None)
        assert spending.spent(db, job.project_id) == pytest.approx(2.1)


def test_a_profiles_prices_are_set_in_settings(box, owner, world):
    url, name = f"/projects/{world.project.id}", f"openai:m at {host(box)}"
    owner.post(f"{url}/limits", data={"model": "profile:box"})
    assert f'value="{name}"' in owner.get(f"{url}/jobs?limits_open=1", follow_redirects=True).text
    owner.put(f"{url}/limits", data={"model": name, "input_price": "2"})
    assert [(each.model, each.input_price) for each in rows(ModelLimits)] == [(name, 2)]
    assert "no profile called “bix”" in owner.put(f"{url}/limits", data={"model": "profile:bix"}).text


def test_the_project_says_where_data_goes_and_can_forbid_it(box, owner, world):
    url = f"/projects/{world.project.id}"
    assert owner.put(f"{url}/models/questions", data={"model": "profile:box"}).status_code == 204
    assert where(owner, world) == f"Some steps send material to m (box) at {host(box)}, after asking you."
    assert BOX_KEY not in owner.get(f"{url}/settings").text

    owner.put(f"{url}/hosting", data={"forbidden": True})
    assert f"nothing goes to m (box) at {host(box)}" in where(owner, world)
    assert owner.post(f"{url}/profiles/box/test").status_code == 409
    with pytest.raises(ConflictError, match="forbids hosted models"):
        evaluate(BLIND, model="profile:box")
    assert box.requests == []


def test_retry_asks_first_when_the_profile_has_another_model(stopped_job, box, owner, monkeypatch):
    job = stopped_job
    define(monkeypatch, "box", model="openai:newer")

    assert f"Send this to newer (box) at {host(box)}?" in owner.post(f"/jobs/{job.id}/retry").text
    assert state_and_model(job) == ("cancelled", "profile:box:m")
    owner.post(f"/jobs/{job.id}/retry", data={"confirmed": "profile:box:newer"})
    assert state_and_model(job) == ("queued", "profile:box:newer")


def test_retry_asks_first_when_the_profile_has_another_server(stopped_job, box, owner, monkeypatch):
    url = f"/jobs/{stopped_job.id}/retry"
    with OpenAIStandIn(reply) as other:
        define(monkeypatch, "box", base_url=other.url)
        asked = re.sub("<[^>]*>", "", owner.post(url, data={"confirmed": host(box)}).text)
        assert f"m (box) was at {host(box)}, and is now at {host(other)}." in asked
        assert state_and_model(stopped_job)[0] == "cancelled"
        for _ in range(2):
            assert owner.post(url, data={"confirmed": host(other)}).status_code == 204
        assert (finish().state, box.requests) == ("done", [])


def test_retry_does_not_ask_about_a_corrected_key_or_path(stopped_job, box, owner, monkeypatch):
    define(monkeypatch, "box", base_url=f"{box.origin}/v2", api_key="another")
    assert owner.post(f"/jobs/{stopped_job.id}/retry").status_code == 204


def queued_evaluation(model, condition=BLIND):
    recording_ids, runs = [each.id for each in rows(Recording)], plans.run_configs([condition], 0, 1)
    plan = plans.EvaluationPlan(model=model, sittings=runs, recording_ids=recording_ids)
    with transaction() as db:
        project = rows(Project)[0]
        return evaluation.start(db, project.id, evaluation.prepare(db, project, plan))


def test_a_restart_sends_no_waiting_job_to_another_server(box, owner, world, monkeypatch):
    job = queued_evaluation("profile:box:m")
    with OpenAIStandIn() as other:
        define(monkeypatch, "box", base_url=other.url)
        assert f"was at {host(box)} when this job began" in finish(job).message
        assert "another server?" in owner.post(f"/jobs/{job.id}/retry").text
        assert other.requests == []
        assert queued_evaluation("profile:box:m").id == job.id
        assert finish(job).state == "done"


def test_retry_asks_first_when_the_usual_server_is_another(box, openai_server, owner, world, monkeypatch):
    get_settings.cache_clear()
    job = queued_evaluation("openai:m")
    owner.post(f"/jobs/{job.id}/cancel")
    monkeypatch.setenv("OPENAI_BASE_URL", box.url)
    get_settings.cache_clear()
    assert f"m was at {host(openai_server)}" in owner.post(f"/jobs/{job.id}/retry").text


def test_a_video_run_does_not_go_on_blind(items, box, monkeypatch):
    job = queued_evaluation("profile:box:m", VIDEO_ONLY)
    define(monkeypatch, "box", max_images=0)
    assert ("m (box) sees no video" in finish(job).message, box.requests) == (True, [])


def test_answers_from_frames_are_not_kept_for_a_run_with_video(items, box, monkeypatch):
    evaluate(VIDEO_ONLY, model="profile:box", limit=1)
    define(monkeypatch, "box", video="video_url")
    assert evaluate(VIDEO_ONLY, model="profile:box", limit=2).message == "Answered 2 questions."
    assert "Kept 2 earlier answers" in evaluate(VIDEO_ONLY, model="profile:box", limit=3).message


def test_a_test_leaves_estimates_alone_and_lapses_when_the_server_moves(box, owner, world, monkeypatch):
    box.reply = seeing("red")
    define(monkeypatch, "box", thinking="high", max_images=0)
    assert run_test(owner, world, "box").state == "done"
    with transaction() as db:
        assert (
            estimate(db, world.project.id, ModelName.parse("profile:box"), [Request("")]).output_tokens
            == 4300
        )
        assert profile_tests.latest(db, world.project.id)["box"]
        define(monkeypatch, "box", base_url=f"http://localhost:{host(box).partition(':')[2]}/v1")
        assert profile_tests.latest(db, world.project.id) == {"box": None}


def test_a_removed_profile_breaks_no_page_and_falls_back_to_no_server(stopped_job, owner, world, monkeypatch):
    job, url = stopped_job, f"/projects/{world.project.id}"
    define(monkeypatch, "box", model=None, base_url=None, api_key=None)

    for page in (url, f"{url}/settings", f"{url}/jobs", f"{url}/runs", f"/recordings/{job.recording_id}"):
        assert owner.get(page).status_code == 200
    assert "no longer defined" in owner.get(f"{url}/settings").text
    for answer in (
        owner.post(f"/jobs/{job.id}/retry"),
        owner.put(f"{url}/models/timeline", data={"model": "profile:box"}),
        owner.post(f"{url}/profiles/box/test"),
    ):
        assert "There is no profile called “box”" in answer.text


def test_profiles_are_out_of_sight_until_there_is_one(owner, world):
    assert "profile" not in owner.get(f"/projects/{world.project.id}/settings").text.lower()


def test_the_test_finds_each_fault_in_turn_and_then_passes(owner, world, monkeypatch):
    with LlamaCppStandIn(seeing("Blue")) as server:
        server.key, server.context = BOX_KEY, 1024
        define(monkeypatch, "box", model="openai:m", base_url=server.url, video="video_url")
        assert "BENCHSIDE_PROFILES__BOX__API_KEY" in run_test(owner, world, "box").message
        define(monkeypatch, "box", api_key=BOX_KEY, max_output_tokens=1)
        assert "Raise BENCHSIDE_PROFILES__BOX__MAX_OUTPUT_TOKENS" in run_test(owner, world, "box").message
        define(monkeypatch, "box", max_output_tokens=None)
        assert "Remove BENCHSIDE_PROFILES__BOX__VIDEO" in run_test(owner, world, "box").message
        define(monkeypatch, "box", video=None)
        assert "too small a context" in run_test(owner, world, "box").message
        define(monkeypatch, "box", max_images=2)
        assert "shown 2 pictures of plain red, it said “Blue”" in run_test(owner, world, "box").message
        server.reply = seeing("Red.")
        job = run_test(owner, world, "box")
    assert (job.state, job.message) == ("done", "smol.gguf answered. It saw 2 pictures.")


def test_the_test_shows_gemini_a_video(owner, world, monkeypatch):
    with GeminiStandIn(seeing("red")) as gemini:
        for name, value in gemini.environment.items():
            monkeypatch.setenv(name, value)
        define(monkeypatch, "flash", model="gemini:gemini-3.8-flash")
        job = run_test(owner, world, "flash")
    assert job.message.endswith("answered. It keeps to its own temperature. It saw a video.")
    assert len(rows(ModelCall)) == 2
