import numpy as np
import pytest

from benchmarks import scene_bounds
from benchside.annotation.transcripts import service as transcripts
from benchside.core.errors import InputError
from benchside.core.times import Period
from benchside.db import transaction
from benchside.db.tables import Exclusion
from benchside.formats.lines import evenly_timed_words
from benchside.timeline import scenes
from benchside.timeline.scenes import SpokenWord
from benchside_workers.scenes.cues import scenes_from_cues
from benchside_workers.scenes.picture import PictureChange, lasting_changes
from tests.workers.scenes import films
from tests.workers.scenes.films import shot


def spoken(lines):
    return [
        SpokenWord(word.start, word.end, text[word.offset : word.stop])
        for start, end, text in lines
        for word in evenly_timed_words(text, start, end)
    ]


def talk(seconds, sentences=None, usual="The liquid looks fine."):
    """A sentence every five seconds, with no pause. `sentences` replaces those at some seconds."""
    return [(at, at + 4.5, (sentences or {}).get(at, usual)) for at in range(0, seconds, 5)]


def starts_from(changes, lines, duration, excluded=()):
    return [scene.start for scene in scenes_from_cues(changes, spoken(lines), duration, excluded)]


@pytest.fixture
def starts_of(tmp_path):
    def find(*shots, speech=(), lines=()):
        duration = sum(map(len, shots))
        changes = lasting_changes(films.write(tmp_path / "film.mp4", *shots), duration, lambda *_: None)
        words = [SpokenWord(start, end, "word") for start, end in speech] + spoken(lines)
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
    film[31:, 12:39, 27:60] = (250, 20, 200)
    assert starts_of(film, speech=[(0, 60)]) == [0]
    assert starts_of(film, speech=[(0, 28), (30, 60)]) == [0, 31]


def test_it_starts_a_scene_after_a_long_silence_in_a_still_picture(starts_of):
    assert starts_of(shot(1, 90), speech=[(0, 15), (21, 30), (55.5, 90)]) == [0, 55]


def test_it_ignores_a_cutaway_but_not_a_late_return(starts_of):
    assert starts_of(shot(1, 30), shot(2, 20), shot(1, 30)) == [0]
    assert starts_of(shot(1, 30), shot(2, 20), shot(3, 30)) == [0, 30, 50]
    assert starts_of(shot(1, 30), shot(2, 45), shot(1, 30)) == [0, 30, 75]


def test_a_step_that_is_announced_on_the_return_from_a_cutaway_starts_a_scene(starts_of):
    film = shot(1, 30), shot(2, 20), shot(1, 30)
    assert starts_of(*film, lines=talk(80, {50: "Next comes the lid."})) == [0, 50]


def test_black_frames_are_no_scene(starts_of):
    black = shot(0, 40) * 0
    assert starts_of(black) == [0]
    assert starts_of(black, shot(1, 30), black, shot(1, 30), black) == [0]
    assert starts_of(shot(1, 30), black, shot(2, 30)) == [0, 70]


@pytest.mark.parametrize(
    ("sentences", "starts"),
    [
        ({}, [0]),
        ({40: "Okay, now the lid comes off."}, [0, 40]),
        ({40: "We’ll take the lid off."}, [0, 40]),
        ({35: "I'll take the lid off."}, [0, 35]),
        ({40: "Next to the lid is a mark."}, [0]),
        ({40: "Now is it ready?"}, [0]),
        ({35: "What do you do with the lid?", 40: "I'll keep it."}, [0]),
    ],
)
def test_the_words_decide_whether_a_modest_change_of_view_is_a_new_task(sentences, starts):
    assert starts_from([PictureChange(40, 0.2)], talk(90, sentences), 90) == starts


def test_a_sentence_that_carries_on_outweighs_a_change_of_view():
    changes = [PictureChange(40, 0.4)]
    assert starts_from(changes, talk(90), 90) == [0, 40]
    assert starts_from(changes, talk(90, {40: "And the liquid looks fine."}), 90) == [0]


def test_a_brief_view_belongs_to_the_task_before_it():
    assert starts_from([PictureChange(40, 0.5), PictureChange(50, 0.4)], talk(90), 90) == [0, 50]


@pytest.mark.parametrize(
    ("usual", "opener"),
    [
        ("Die Lösung ist klar.", "Als nächstes kommt die Lösung."),
        ("Раствор прозрачный.", "Теперь раствор прозрачный."),
        ("溶液很清。", "接下来溶液很清。"),
    ],
)
@pytest.mark.parametrize("changes", [None, []], ids=["no picture", "still picture"])
def test_an_opening_word_starts_a_scene_in_other_languages(usual, opener, changes):
    assert starts_from(changes, talk(90, {40: opener}, usual), 90) == [0, 40]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("vaaka jauhe paperi lusikka punnitus", "byretti hana kupla suppilo liuos"),
        ("秤粉纸勺克", "管阀泡斗液"),
    ],
)
def test_a_change_of_topic_tells_two_equal_pauses_apart_in_any_language(first, second):
    random, lines = np.random.default_rng(0), []
    for at in range(0, 400, 5):
        vocabulary = first if at < 200 else second
        words = random.choice(vocabulary.split() if " " in vocabulary else list(vocabulary), 4)
        lines.append((at, at + (3.8 if at in {95, 195} else 4.5), " ".join(words) + "."))
    assert starts_from(None, lines, 400) == [0, 200]


def test_an_excluded_stretch_is_neither_a_pause_nor_heard():
    lines, excluded = (
        talk(200, {70: "Now for something private.", 150: "Now the lid."}),
        [Period(49.75, 99.75)],
    )
    assert starts_from(None, lines, 200) == [0, 70, 150]
    assert starts_from(None, lines, 200, excluded) == [0, 150]
    assert starts_from(None, lines, 200, [Period(0, 200)]) == [0]


@pytest.mark.slow
def test_the_job_does_not_look_at_an_excluded_stretch(home, tmp_path):
    recording = films.add(films.write(tmp_path / "a.mp4", shot(1, 20), shot(2, 40), shot(1, 20), shot(3, 20)))
    with transaction() as db:
        db.add(Exclusion(recording_id=recording.id, start=20, end=60))
    films.run(scenes, recording, "builtin")
    starts = {scene.start for scene in films.stored(scenes, recording)}
    assert starts == {0, 80}


@pytest.mark.slow
def test_most_boundaries_on_the_demo_are_real_and_most_real_ones_are_found(home):
    recording, truth = scene_bounds.demo()
    right, found, _ = scene_bounds.tally([truth], [scene_bounds.by_benchside(recording)])
    assert right >= 8
    assert right / found >= 0.7


def test_it_says_how_it_found_the_scenes(home, tmp_path):
    recording = films.add(films.write(tmp_path / "a.mp4", shot(1, 18), shot(2, 17)), [(0, 30, "On we go.")])
    job = films.run(scenes, recording, "builtin")
    method = "changes in the picture and signs in speech"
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
    assert found == [(0, 26, "signs in speech"), (26, 60, "signs in speech")]


def test_it_refuses_a_recording_with_nothing_to_go_by(world):
    with transaction() as db:
        transcripts.replace(db, db.merge(world.recording), [])
    with pytest.raises(InputError, match="neither a picture nor a transcript"):
        films.run(scenes, world.recording, "builtin")
