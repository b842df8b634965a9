"""Each stage in each setting, as a server receives it."""

import json
import re

import numpy as np

from benchside.db import transaction
from benchside.db.tables import Line, Recording, Release
from benchside.formats.conditions import BLIND, FULL_CONTEXT, VIDEO_ONLY, Condition
from benchside.prompts.answer_requests import DeliveryOptions
from benchside_workers.media.ffmpeg import describe
from tests.standins.gemini import GeminiStandIn
from tests.support.benchmark_folder import INTRO, SECONDS, write_benchmark
from tests.support.evaluating import evaluate
from tests.support.processes import benchside
from tests.support.world import load, rows
from tests.workers.media.samples import ffmpeg

GOAL = {"goal-document", "goal-said"}
SAID = {"goal-said", "action-early", "remark-said"}
LATE = {"action-late", "chatter-late"}
# What stage1 is told, what the other stages are, and whether they get the timeline's bounds.
EXPECTED = {
    BLIND: (set(), set(), False),
    VIDEO_ONLY: (set(), set(), False),
    Condition(no_text=True): (set(), set(), False),
    FULL_CONTEXT: (SAID, SAID | LATE, False),
    Condition(raw_transcript=True): (SAID | {"entry-early"}, SAID | LATE, True),
    Condition(): (GOAL | {"action-early", "entry-early"}, GOAL | {"action-early", "action-late"}, True),
    Condition(no_video=True, no_goal=True): (
        {"action-early", "entry-early"},
        {"action-early", "action-late"},
        True,
    ),
    Condition(no_action=True): (GOAL | {"entry-early"}, GOAL, True),
    Condition(no_action=True, no_ground_truth=True): (GOAL, GOAL, False),
    Condition(no_action=True, no_timestamps=True): (GOAL | {"entry-early"}, GOAL, False),
}


def by_stage(server):
    found = {re.search(r"Ask (\w+)", request.text)[1]: request for request in server.requests}
    assert len(found) == len(server.requests) == 4
    server.requests.clear()
    return found


def frame_times(request):
    return [int(time) for time in re.findall(r"Frame at (\d+)s", request.text)]


def test_each_stage_gets_just_what_its_setting_allows(openai_server, tmp_path):
    benchside("import", write_benchmark(tmp_path / "bench"))
    for setting, (first, others, bounds) in EXPECTED.items():
        evaluate(setting)
        for stage, request in by_stage(openai_server).items():
            told = set(
                re.findall(r"(?:goal|action|remark|chatter|entry|rationale)-[a-z]+", request.data.decode())
            )
            assert told == (first if stage == "stage1" else others), (setting, stage)
            assert ("[70s-125s]" in request.text) == (bounds and stage != "stage1")
            assert bool(re.search(r"\[\d+s", request.text)) == (
                setting.has_text and not setting.no_timestamps
            )
            assert ("115s-120s" in request.text) == (stage == "stage2")
            assert ("81s-86s" in request.text) == (stage == "interview" and not setting.no_video)
            assert "2 minutes (130 seconds)" in request.text
            times, last = frame_times(request), 73 if stage == "stage1" else SECONDS
            assert len(times) == len(request.images) == (0 if setting.no_video else 32)
            assert not times or (INTRO <= times[0] < INTRO + 3 and last - 4 <= times[-1] < last)

    evaluate(VIDEO_ONLY, delivery=DeliveryOptions(frames=4, max_clip_seconds=10))
    sent = by_stage(openai_server)
    assert (frame_times(sent["stage1"]), frame_times(sent["stage3"])) == ([44, 46, 49, 51], [34, 62, 89, 117])


def test_gemini_gets_silent_video_without_the_intro_from_one_cache(home, tmp_path, monkeypatch):
    benchside("import", write_benchmark(tmp_path / "bench"))
    with GeminiStandIn() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        evaluate(VIDEO_ONLY, model="gemini:pro")
        sent = by_stage(server)
        evaluate(VIDEO_ONLY, model="gemini:pro", delivery=DeliveryOptions(cache=False))
        assert not any("cachedContent" in each.body for each in by_stage(server).values())
    (clip := tmp_path / "clip.mp4").write_bytes(*sent.pop("stage1").videos)
    assert len({each.body["cachedContent"] for each in sent.values()}) == 1
    assert server.store.files == {}
    [uploaded] = {held.data for name, held in server.store.deleted.items() if name.startswith("files/")}
    (whole := tmp_path / "whole.mp4").write_bytes(uploaded)
    for path, blank, shown in ((clip, 0, 73 - INTRO), (whole, INTRO // 2, (SECONDS - INTRO) // 2)):
        assert [stream["codec_type"] for stream in describe(path)["streams"]] == ["video"]
        levels = np.frombuffer(
            ffmpeg("-i", path, "-s", "1x1", "-pix_fmt", "gray", "-f", "rawvideo", "-"), "u1"
        )
        assert (levels > 128).tolist() == [False] * blank + [True] * shown


def test_a_supplied_template_arrives_byte_for_byte(openai_server, tmp_path):
    folder = write_benchmark(tmp_path / "bench", video=False)
    text = '  Länge {video_duration}\r\n\r\n{question}\t\n{choices_block}\nReply as {"answer": {letter}}\n\n'
    (tmp_path / "paper.txt").write_bytes(text.encode())
    flags = "--no-video --no-text --model m --provider api --stage stage1 --template paper.txt"
    benchside("evaluate", "--dataset", folder, *flags.split())
    [request] = openai_server.requests
    [row] = json.loads((tmp_path / "eval_results_no_video_no_text_model_m_stage1.json").read_bytes())[
        "results"
    ]
    options = "\n".join(f"{letter}) {option}" for letter, option in row["choices"].items())
    filled = f"  Länge 2 minutes (130 seconds)\r\n\r\nAsk stage1 {{choices_block}}?\t\n{options}\n"
    assert request.body["messages"] == [
        {"role": "user", "content": filled + 'Reply as {"answer": {letter}}\n\n'}
    ]
    assert row["prompt"] == request.text


def test_a_release_is_evaluated_with_the_text_that_it_froze(openai_server, tmp_path):
    load(write_benchmark(tmp_path / "bench", video=False))
    benchside("release", "bench")
    with transaction() as db:
        db.add_all(line.sqlmodel_update({"text": "corrected"}) for line in rows(Line))
        db.add(rows(Recording)[0].sqlmodel_update({"duration": 999}))
    setting = Condition(no_video=True, raw_transcript=True)
    evaluate(setting, release_id=rows(Release)[0].id)
    assert all(
        "goal-said" in each.text and "130 seconds" in each.text for each in by_stage(openai_server).values()
    )
    evaluate(setting)
    assert all("corrected" in each.text for each in by_stage(openai_server).values())
