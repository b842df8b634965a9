"""Focused and even sampling, from the command to what a server receives."""

import re

import pytest

from benchside.core.errors import InputError
from benchside.db import transaction
from benchside.db.tables import Job, Project, Run
from benchside.evaluation.leaderboard import captions
from benchside.evaluation.plans import Sampling, focus_for
from benchside.formats.conditions import BLIND, VIDEO_ONLY
from benchside.prompts.answer_requests import DeliveryOptions
from benchside.prompts.sampling import Focus
from benchside.tasks.registry import TASKS
from tests.evaluation.test_what_is_sent import by_stage
from tests.standins.gemini import GeminiStandIn
from tests.support.benchmark_folder import write_benchmark
from tests.support.evaluating import evaluate
from tests.support.processes import benchside
from tests.support.results import board_of
from tests.support.world import rows

pytestmark = pytest.mark.slow


def frame_times(request):
    return [float(time) for time in re.findall(r"Frame at ([\d.]+)s", request.text)]


def run(flags=""):
    benchside("evaluate", *f"--dataset bench --only-video --model openai:m --frames 4 {flags}".split())


def test_the_command_focuses_frames_unless_told_otherwise(openai_server, tmp_path):
    benchside("import", write_benchmark(tmp_path / "source" / "bench"))
    run()
    sent = by_stage(openai_server)
    assert frame_times(sent["stage2"]) == [35, 65, 95, 117.5]
    assert frame_times(sent["stage1"]) == [28.5, 42, 51, 64]
    assert sent["stage1"].data.count(b'"high"') == 4
    run("--resolution 320 --fps 1")
    assert by_stage(openai_server)["stage1"].data.count(b'"low"') == 4
    run("--sampling even")
    assert frame_times(by_stage(openai_server)["stage3"]) == [34, 62, 89, 117]
    assert {each.variant for each in rows(Run)} == {
        "4 focused frames, 768 px, 2 fps",
        "4 focused frames, 320 px, 1 fps",
        "4 frames",
    }


def test_a_stopped_job_from_before_focused_sampling_is_resumed_only_by_even_sampling(openai_server, tmp_path):
    benchside("import", write_benchmark(tmp_path / "bench"))
    old = evaluate(VIDEO_ONLY, limit=1)
    released = {"frames", "max_clip_seconds", "cache", "context_seconds", "force_thinking"}
    assert set(old.options["delivery"]) == released
    with transaction() as db:
        db.add(old.sqlmodel_update({"state": "failed"}))
    assert evaluate(VIDEO_ONLY, limit=1, delivery=DeliveryOptions(frames=32, focus=Focus())).id != old.id
    assert evaluate(VIDEO_ONLY, limit=1).id == old.id
    assert len(rows(Job, Job.kind == "evaluate")) == 2


def test_gemini_gets_a_sharp_clip_or_the_whole_video_with_sharp_stills(home, tmp_path, monkeypatch):
    benchside("import", write_benchmark(tmp_path / "bench"))
    with GeminiStandIn() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        evaluate(VIDEO_ONLY, model="gemini:pro", delivery=DeliveryOptions(frames=4, focus=Focus(fps=4)))
        sent = by_stage(server)
    clip, timed = sent["stage1"].body, sent["stage2"].body
    assert clip["generationConfig"]["mediaResolution"] == "MEDIA_RESOLUTION_HIGH"
    assert clip["contents"][0]["parts"][0]["videoMetadata"] == {"fps": 4}
    assert timed["generationConfig"]["mediaResolution"] == "MEDIA_RESOLUTION_LOW"
    assert timed["cachedContent"] == sent["stage3"].body["cachedContent"]
    assert frame_times(sent["stage2"]) == [35, 65, 95, 117.5]
    stills = [part["mediaResolution"] for part in timed["contents"][0]["parts"] if "inlineData" in part]
    assert stills == [{"level": "MEDIA_RESOLUTION_HIGH"}] * 4


def test_options_that_would_be_ignored_are_refused():
    own, published = TASKS["choice"], TASKS["perceptioncomp"]
    assert focus_for(own, [BLIND], None, None, None) is None
    assert focus_for(published, [VIDEO_ONLY], None, None, None) is None
    with pytest.raises(InputError, match="fixed resolution"):
        focus_for(own, [VIDEO_ONLY], Sampling.EVEN, 1024, None)
    with pytest.raises(InputError, match="frames a second does not apply"):
        focus_for(published, [VIDEO_ONLY], None, None, 4)


def test_the_board_keeps_samplings_apart_and_warns_of_frames_that_miss(openai_server, tmp_path):
    benchside("import", write_benchmark(tmp_path / "bench"))
    for frames, focus in ((4, None), (32, None), (4, Focus()), (2, Focus())):
        evaluate(VIDEO_ONLY, delivery=DeliveryOptions(frames=frames, focus=focus))
    board = board_of(rows(Project)[0])
    warning = ["frames miss options of 2 items"]
    assert {" · ".join(row.details): captions.remarks(row) for row in board.rows} == {
        "4 frames · even sampling": warning,
        "32 frames · even sampling": [],
        "4 focused frames, 768 px, 2 fps": [],
        "2 focused frames, 768 px, 2 fps": warning,
    }
