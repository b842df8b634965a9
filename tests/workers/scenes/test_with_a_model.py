import threading

import pytest

from benchside.core.errors import InputError
from benchside.core.settings import get_settings
from benchside.db import transaction
from benchside.formats.clip_states import StateRow
from benchside.formats.scenes import SceneRow
from benchside.timeline import clip_states, scenes
from tests.standins.gemini import GeminiStandIn
from tests.standins.openai import error
from tests.workers.scenes import films
from tests.workers.scenes.watcher import seconds_shown, watcher

MODEL = "openai:eyes"
WATCH = watcher({0: "Weighing", 13: "Pouring", 20: "Stirring"})
SCENES = [("Weighing", 0, 13), ("Pouring", 13, 20), ("Stirring", 20, 34)]


@pytest.fixture
def recording(openai_server, tmp_path):
    get_settings.cache_clear()
    openai_server.reply = WATCH
    lines = [(1, 3, "First the {field} salt."), (21, 23, "Now I stir.")]
    return films.add(films.write(tmp_path / "brine.mp4", films.shot(1, 34)), lines)


def found(recording):
    return [(scene.activity, scene.start, scene.end) for scene in films.stored(scenes, recording)]


def described(recording):
    return [(state.action, state.start, state.end) for state in films.stored(clip_states, recording)]


def give_scenes(recording, rows=SCENES, made_by="import"):
    with transaction() as db:
        scenes.replace(db, recording.id, [SceneRow(*row) for row in rows], made_by)


def refusing(first_frame):
    return lambda request: error(400, "No.") if seconds_shown(request)[0] == first_frame else WATCH(request)


def test_it_splits_chunks_and_merges_at_their_junctions(recording, openai_server):
    assert films.run(scenes, recording, MODEL).message == "Found 3 scenes."
    assert found(recording) == SCENES
    assert {scene.made_by for scene in films.stored(scenes, recording)} == {MODEL}

    sent = sorted(openai_server.requests, key=seconds_shown)
    shown = [(seconds_shown(request)[0], len(request.images)) for request in sent]
    assert shown == [(0, 10), (9, 2), (10, 10), (19, 2), (20, 10), (29, 2), (30, 4)]
    assert [n for n, request in enumerate(sent) if "First the {field} salt." in request.text] == [0]
    assert [n for n, request in enumerate(sent) if "Now I stir." in request.text] == [3, 4]
    assert all("a laboratory experiment" in request.text for request in sent)


def test_it_sends_gemini_stills_to_split_and_clips_to_describe(recording, monkeypatch):
    with GeminiStandIn(WATCH) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        get_settings.cache_clear()
        films.run(scenes, recording, "gemini:eyes")
        assert found(recording) == SCENES

        server.reply = lambda request: '{"clip_summary": "Salt dissolves.", "current_action": "Stirring"}'
        assert films.run(clip_states, recording, "gemini:eyes").message == "Described 3 scenes."
    assert [len(request.videos) for request in server.requests] == [0] * 7 + [1] * 3


def test_it_asks_about_a_junction_without_waiting_for_its_chunks(recording, openai_server):
    together = threading.Barrier(3, timeout=20)

    def reply(request):
        if seconds_shown(request)[0] <= 10:
            together.wait()
        return WATCH(request)

    openai_server.reply = reply
    films.run(scenes, recording, MODEL)
    assert found(recording) == SCENES


def test_it_keeps_the_other_scenes_when_a_call_fails_and_retries_only_that(recording, openai_server):
    openai_server.reply = refusing(19)
    failed = films.run(scenes, recording, MODEL)
    assert (failed.state, failed.can_retry) == ("failed", True)
    assert failed.message.startswith("1 of 7 calls failed. Found 2 scenes, but")
    assert found(recording) == [("Weighing", 0, 13), ("Stirring", 13, 34)]

    openai_server.reply, openai_server.requests = WATCH, []
    assert films.run(scenes, recording, MODEL).state == "done"
    assert list(map(seconds_shown, openai_server.requests)) == [[19, 20]]
    assert found(recording) == SCENES


def test_it_leaves_the_old_scenes_when_no_chunk_could_be_read(recording, openai_server):
    give_scenes(recording, made_by="builtin")
    openai_server.reply = lambda request: '{"continues": true}'
    assert films.run(scenes, recording, MODEL).message.startswith("4 of 7 calls failed.")
    assert found(recording) == SCENES


def test_it_describes_each_scene_and_retries_only_the_one_that_failed(recording, openai_server):
    give_scenes(recording)
    openai_server.reply = refusing(13)
    assert films.run(clip_states, recording, MODEL).message.startswith(
        "1 of 3 scenes could not be described."
    )
    assert described(recording) == [SCENES[0], SCENES[2]]
    assert [request.body["temperature"] for request in openai_server.requests] == [0.2] * 3

    openai_server.reply, openai_server.requests = WATCH, []
    assert films.run(clip_states, recording, MODEL).message == "Described 3 scenes."
    assert list(map(seconds_shown, openai_server.requests)) == [list(range(13, 20))]
    assert described(recording) == SCENES
    with pytest.raises(InputError, match="described already"):
        films.run(clip_states, recording, MODEL)


def test_it_replaces_the_states_of_scenes_that_were_cut_again(recording):
    give_scenes(recording)
    films.run(clip_states, recording, MODEL)
    give_scenes(recording, [SCENES[0], ("Mixing", 13, 34)])
    assert films.run(clip_states, recording, MODEL).message == "Described 1 scene."
    assert described(recording) == [SCENES[0], ("Pouring", 13, 34)]


def test_it_leaves_imported_states_alone(recording):
    give_scenes(recording)
    with transaction() as db:
        clip_states.replace(db, recording.id, [StateRow(0, 15, "Salt on a dish.", "Taring")], "import")
    films.run(clip_states, recording, MODEL)
    assert described(recording) == [("Taring", 0, 15), ("Pouring", 15, 20), SCENES[2]]


def test_it_says_why_it_cannot_describe_scenes(recording, world):
    with pytest.raises(InputError, match="sees no pictures"):
        films.run(clip_states, recording, "builtin")
    with pytest.raises(InputError, match="has no scenes"):
        films.run(clip_states, recording, MODEL)
    with pytest.raises(InputError, match="has no picture"):
        films.run(clip_states, world.recording, MODEL)
