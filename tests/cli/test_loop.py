"""The whole loop, and its failures, as the terminal sees them."""

import json
import subprocess
from functools import partial

import pytest

from benchside.core.paths import bundled
from benchside.db.tables import Item, ModelCall, Recording, Revision
from tests.standins.gemini import GeminiStandIn
from tests.support.processes import benchside, command_line
from tests.support.world import load, rows, save, write_folder, write_labels, written_reply
from tests.workers.media.samples import make, picture

pytestmark = pytest.mark.usefixtures("home")
VQA_KEYS = (
    "question correct_answer incorrect_answer1 incorrect_answer2 rationale annotation_id category stage"
)
WRITE = ("run", "aspirin", "--steps", "questions", "--stage", "stage1")


@pytest.fixture
def folder(tmp_path):
    folder = write_folder(tmp_path / "aspirin")
    (folder / "videos").mkdir()
    make(folder / "videos" / "aspirin.mp4", "-pix_fmt yuv420p", picture(40))
    return folder


def only_error(done):
    (error,) = [line for line in done.stderr.splitlines() if line.startswith("Error: ")]
    return error


def test_a_folder_becomes_a_scored_benchmark_with_the_built_in_model(folder, tmp_path):
    installed = partial(benchside, cold=True)
    assert "added its media, a transcript of 4 lines, 4 spans" in installed("import", folder).stdout
    assert "nothing new" in installed("import", folder).stdout
    assert "Wrote 3 questions" in installed("run", "aspirin", "--stage", "stage1").stdout
    assert {(item.model, item.saw_video) for item in rows(Item)} == {
        ("builtin:HuggingFaceTB/SmolLM2-135M-Instruct", False)
    }

    assert "--drafts" in only_error(installed("export", "aspirin", "--out", "out", expect=1))
    installed("export", "aspirin", "--out", "out", "--drafts")
    items = json.loads((tmp_path / "out/vqa.json").read_text())
    assert [list(item) for item in items] == [VQA_KEYS.split()] * 3
    assert [item["category"] for item in items] == [
        ["PLAN", "INTENT_REASONING"],
        "RISK_MANAGEMENT",
        "ASSESSMENT",
    ]
    metadata = json.loads((tmp_path / "out/item_metadata.json").read_text())
    assert list(metadata) == ["video", "video_duration_seconds", "queries", "interview_queries"]
    assert (metadata["video"], metadata["video_duration_seconds"]) == ("aspirin.mp4", 40)
    assert metadata["queries"]["gloves"] == {
        "reference_start": 21,
        "reference_end": 28,
        "video_window": {"start": 6, "end": 36},
    }

    installed(
        "evaluate", "--dataset", "default", "--no-video", "--no-text", "--drafts", "--output-dir", "out"
    )
    score = json.loads(installed("score", "out", "--json").stdout)
    assert (score["groups"]["stage1"]["n"], score["unparsed"], score["failed"]) == (3, 0, 0)


def test_gemini_is_shown_each_clip_and_its_key_is_never_stored(folder, home, monkeypatch):
    benchside("import", folder)
    with GeminiStandIn() as gemini:
        gemini.reply = written_reply
        for name, value in gemini.environment.items():
            monkeypatch.setenv(name, value)
        benchside(*WRITE, "--model", "gemini:flash", "--limit", 2)
    assert [(item.model, item.saw_video) for item in rows(Item)] == [("gemini:flash", True)] * 2
    assert sum("video/mp4" in json.dumps(request.body) for request in gemini.requests) == 4
    key = gemini.environment["GOOGLE_API_KEY"].encode()
    assert not any(key in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_blind_run_is_sent_no_rationale_or_transcript_and_keeps_failed_calls(
    folder, openai_server, tmp_path
):
    load(folder)
    benchside(*WRITE, "--model", "openai:m")
    openai_server.requests.clear()
    openai_server.fail_next(400, "Too long.")
    command = (
        "evaluate",
        "--dataset",
        "aspirin",
        "--no-video",
        "--no-text",
        "--drafts",
        "--model",
        "openai:m",
    )
    assert "1 of 3 calls failed" in only_error(benchside(*command, expect=1))
    sent = json.dumps([request.body for request in openai_server.requests])
    assert "The question text." in sent
    assert "rationale" not in sent
    assert "flask" not in sent
    results = tmp_path / "eval_results_no_video_no_text_model_m.json"
    assert sorted(str(row["response"]) for row in json.loads(results.read_text())["results"]) == [
        "A",
        "A",
        "None",
    ]

    benchside(*command)
    assert len(openai_server.requests) == 4
    assert [row["response"] for row in json.loads(results.read_text())["results"]] == ["A"] * 3


def test_a_reply_that_is_not_json_costs_one_item_and_a_rerun_redoes_only_that(folder, openai_server):
    load(folder)
    openai_server.reply = lambda request: (
        "Sure!" if "Remark: That looks" in request.text else written_reply(request)
    )
    error = only_error(benchside(*WRITE, "--model", "openai:m", expect=1))
    assert "1 of 3 questions failed. The model's reply was not the JSON asked for (it began “Sure!”)" in error
    assert sorted(item.annotation_id for item in rows(Item)) == ["chill", "gloves"]
    assert len(rows(ModelCall, ModelCall.failure == "malformed")) == 2

    openai_server.reply = written_reply
    openai_server.requests.clear()
    openai_server.fail_next(503)
    benchside(*WRITE, "--model", "openai:m")
    assert (len(rows(Item)), len(openai_server.requests)) == (3, 4)


def test_distractors_that_repeat_the_answer_are_drawn_again(folder, openai_server):
    load(folder)
    slips = iter(["answer"])

    def reply(request):
        text = written_reply(request)
        return text.replace("The first", "The " + next(slips, "first")) if "The first" in text else text

    openai_server.reply = reply
    benchside(*WRITE, "--model", "openai:m", "--limit", 1)
    assert "The answer text." not in rows(Revision)[0].distractors
    assert len(openai_server.requests) == 4


def test_a_missing_key_is_named(folder):
    load(folder)
    assert "GEMINI_API_KEY" in only_error(benchside(*WRITE, "--model", "gemini:flash", expect=1))
    assert rows(Item) == []


def test_a_failed_download_is_named(folder, openai_server, monkeypatch, tmp_path):
    load(folder)
    monkeypatch.setenv("HF_ENDPOINT", openai_server.origin)  # a server that has no such model
    monkeypatch.setenv("BENCHSIDE_CACHE", str(tmp_path / "cache"))
    assert "SmolLM2-135M-Instruct" in only_error(benchside(*WRITE, expect=1))
    assert rows(Item) == []


@pytest.mark.parametrize("fault", ["empty", "not media", "cut short"])
def test_a_bad_video_leaves_nothing_behind_and_a_good_copy_then_imports(folder, home, fault):
    video = folder / "videos" / "aspirin.mp4"
    whole = video.read_bytes()
    video.write_bytes(
        {"empty": b"", "not media": bytes(range(256)) * 9, "cut short": whole[: len(whole) // 2]}[fault]
    )
    assert "aspirin.mp4" in only_error(benchside("import", folder, expect=1))
    assert rows(Recording) == []
    assert [*home.glob("incoming/*"), *home.glob("media/*")] == []

    video.write_bytes(whole)
    benchside("import", folder)
    assert rows(Recording)[0].media_ready


def test_a_video_with_no_sound_is_kept_and_says_why_it_has_no_transcript(folder):
    benchside("import", folder / "videos" / "aspirin.mp4")
    assert "has no sound" in only_error(benchside("run", "aspirin", "--steps", "transcribe", expect=1))
    assert rows(Recording)[0].media_ready


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run nothing", "no recording or project called “nothing”"),
        ("run aspirin --steps dance", "“dance” is not a step"),
        ("run aspirin --model gpt", "“gpt” is not a model name"),
        ("evaluate --dataset aspirin", "no accepted items"),
    ],
)
def test_a_mistyped_command_says_what_to_mend(folder, arguments, cause):
    load(folder)
    assert cause in only_error(benchside(*arguments.split(), expect=1))


def test_one_recordings_files_never_replace_or_mix_with_anothers(tmp_path):
    load(write_folder(tmp_path / "one", items=True), write_folder(tmp_path / "two", items=True))
    benchside("export", "one", "--out", "out")
    for name in ("two", "default"):
        assert "is about “one”" in only_error(benchside("export", name, "--out", "out", expect=1))
    benchside("export", "default", "--out", "all")
    assert sorted(path.parent.name for path in tmp_path.glob("all/*/vqa.json")) == ["one", "two"]


def test_a_worker_that_cannot_start_ends_the_command(folder, home):
    (home / "workflows-1.sqlite").write_text("This is not a database, and cannot be opened as one.")
    done = subprocess.run(command_line(["import", folder]), capture_output=True, text=True, timeout=120)
    assert (done.returncode, "The worker stopped" in only_error(done)) == (1, True)


def test_a_transcript_gets_speakers_and_a_timeline_though_its_questions_fail(tmp_path):
    demo = bundled("demo") / "titration"
    sound = make(tmp_path / "talk.wav", inputs=["-t", "43", "-i", demo / "videos" / "titration.mp4"])
    lines = json.loads((demo / "transcripts" / "titration_transcript.json").read_bytes())
    opening = [line | {"speaker": None, "speaker_label": None} for line in lines if line["end"] < 43]
    benchside("import", sound, save(tmp_path / "talk.json", opening), write_labels(tmp_path / "labels.json"))
    done = benchside(
        "run",
        "talk",
        "--steps",
        "transcribe,scenes,timeline,questions",
        "--speakers",
        2,
        "--model",
        "gemini:m",
        expect=1,
    )
    assert "by 2 speakers" in done.stdout
    assert "timeline: Logged" in done.stdout
    assert only_error(done).startswith("Error: talk, questions: ")


def test_a_full_export_says_when_it_holds_no_video(tmp_path):
    load(write_folder(tmp_path / "aspirin", items=True))
    assert (
        "No video was exported for aspirin" in benchside("export", "aspirin", "--out", "a", "--full").stderr
    )
    assert "No video" not in benchside("export", "aspirin", "--out", "b").stderr
