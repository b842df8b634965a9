import numpy as np
import pytest

from benchside.annotation.transcripts import service as transcripts
from benchside.core.errors import InputError
from benchside.db import transaction
from benchside.timeline import scenes
from benchside.timeline.scenes import SpokenWord
from benchside_workers.scenes.cues import scenes_from_cues
from benchside_workers.scenes.picture import lasting_changes
from tests.workers.scenes import films
from tests.workers.scenes.films import shot


@pytest.fixture
def starts_of(tmp_path):
    def find(*shots, speech=()):
        duration = sum(map(len, shots))
        changes = lasting_changes(films.write(tmp_path / "film.mp4", *shots), duration, lambda *_: None)
        words = [SpokenWord(start, end, "word") for start, end in speech]
        return [scene.start for scene in scenes_from_cues(changes, words, duration)]

    return find


@pytest.mark.parametrize("shake", [0, 2])
def test_it_finds_cuts_to_the_second(starts_of, shake):
    shots = [shot(seed, seconds, shake=shake) for seed, seconds in enumerate([23, 16, 41, 30])]
    assert starts_of(*shots) == [0, 23, 39, 80]


def test_it_finds_a_change_that_takes_some_seconds(starts_of):
    blend = np.interp(range(60), [27, 33], [0, 1]).reshape(-1, 1, 1, 1)
    assert starts_of(shot(1, 60) * (1 - blend) + shot(2, 60) * blend) == [0, pytest.approx(30, abs=1)]


def test_it_ignores_a_passing_hand_and_a_glance_away(starts_of):
    film = shot(1, 90)
    for second in range(25, 30):
        film[second, 10:, (second - 25) * 8 :][:, :60] = (225, 170, 140)
    film[55:61] = shot(2, 6)
    assert starts_of(film) == [0]


def test_it_ignores_flicker_and_a_change_of_exposure(starts_of):
    film = shot(1, 90)
    film[20:40:2] *= 0.5
    film[60:] *= 1.3
    assert starts_of(film) == [0]


def test_it_ignores_a_camera_that_shakes_or_drifts(starts_of):
    assert starts_of(shot(1, 90, shake=6)) == [0]
    assert starts_of(shot(1, 90, pan=1)) == [0]


def test_it_counts_a_small_change_only_at_a_pause_in_speech(starts_of):
    film = shot(1, 60)
    film[31:, 15:36, 30:54] = (250, 20, 200)
    assert starts_of(film, speech=[(0, 60)]) == [0]
    assert starts_of(film, speech=[(0, 28), (30, 60)]) == [0, 31]


def test_it_starts_a_scene_after_a_long_silence_in_a_still_picture(starts_of):
    assert starts_of(shot(1, 90), speech=[(0, 15), (21, 30), (55.5, 90)]) == [0, 55]


def test_it_says_how_it_found_the_scenes(home, tmp_path):
    recording = films.add(films.write(tmp_path / "a.mp4", shot(1, 18), shot(2, 17)), [(0, 30, "On we go.")])
    job = films.run(scenes, recording, "builtin")
    method = "changes in the picture and pauses in speech"
    assert job.message == f"Found 2 scenes from {method}, without a vision model."
    found = [(s.activity, s.start, s.end, s.made_by) for s in films.stored(scenes, recording)]
    assert found == [("Scene 1", 0, 18, method), ("Scene 2", 18, 35, method)]


def test_it_goes_by_pauses_where_there_is_no_picture_even_with_a_vision_model(world):
    times = [(0, 12), (14, 20), (26.4, 31), (35.5, 50), (58, 60)]
    with transaction() as db:
        recording = db.merge(world.recording)
        recording.duration = 60
        transcripts.replace(db, recording, films.transcript((*each, "Some words.") for each in times))
    films.run(scenes, recording, "gemini:any")
    found = [(s.start, s.end, s.made_by) for s in films.stored(scenes, recording)]
    assert found == [(0, 26, "pauses in speech"), (26, 60, "pauses in speech")]


def test_it_refuses_a_recording_with_nothing_to_go_by(world):
    with transaction() as db:
        transcripts.replace(db, db.merge(world.recording), [])
    with pytest.raises(InputError, match="neither a picture nor a transcript"):
        films.run(scenes, world.recording, "builtin")
