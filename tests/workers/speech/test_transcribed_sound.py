import numpy as np
import pytest

from benchside.annotation.transcripts import service as transcripts
from benchside.core.paths import MediaFolder
from benchside.db import fetch, insert, transaction
from benchside.db.tables import Exclusion, Recording, Track, TrackAlignment
from benchside.formats.transcript import TranscriptLine
from benchside.recordings import tracks
from benchside_workers.speech.audio import SAMPLE_RATE, duration, read
from benchside_workers.speech.microphones import turns_by_microphone
from benchside_workers.speech.transcribed_sound import Source, transcribed_sound
from tests.support.processes import benchside
from tests.support.tracks import add_track
from tests.workers.media.rooms import lapels, recorded
from tests.workers.media.samples import write_wav
from tests.workers.speech.sounds import lines_of, recording_of, remarks, transcribe

pytestmark = pytest.mark.usefixtures("home")


def beeps(seconds, *times):
    samples = np.zeros(seconds * SAMPLE_RATE)
    for time in times:
        samples[round(time * SAMPLE_RATE) :][:1600] = 0.3 * np.sin(np.arange(1600) / 3)
    return samples


def beeps_heard(recording):
    path = transcribed_sound(recording.id)
    assert duration(path) == recording.duration
    loud = np.flatnonzero(abs(read(path, 0, recording.duration)) > 0.01) / SAMPLE_RATE
    return loud[np.diff(loud, prepend=-1) > 0.5].round(2).tolist()


def microphone(recording, folder, name, samples, **fields):
    return add_track(recording, write_wav(folder / f"{name}.wav", samples), **fields)


def exclude(recording, start, end):
    with transaction() as db:
        return insert(db, Exclusion(recording_id=recording.id, start=start, end=end))


def test_one_track_is_transcribed_without_a_copy(tmp_path):
    recording = recording_of(beeps(5, 1))
    microphone(recording, tmp_path, "lapel", beeps(5, 2), alignment=TrackAlignment.DOUBTFUL)
    assert transcribed_sound(recording.id) == MediaFolder.of(recording.id).audio


def test_a_track_is_put_on_the_clock_and_the_main_sound_fills_in(tmp_path):
    recording = recording_of(beeps(60, 2, 30, 58))
    lapel = microphone(recording, tmp_path, "lapel", beeps(45, 1, 40), offset=5, drift=0.005)
    assert beeps_heard(recording) == pytest.approx([2, 6.005, 45.2, 58], abs=0.006)
    first = transcribed_sound(recording.id)
    made = first.stat().st_mtime_ns
    assert transcribed_sound(recording.id).stat().st_mtime_ns == made
    with transaction() as db:
        tracks.set_offset(db, None, fetch(db, Track, lapel.id), -20, 0)
    assert beeps_heard(recording) == [20, 30, 58]
    assert not first.exists()


def test_an_excluded_stretch_is_silent_until_it_is_included_again():
    samples = np.random.default_rng(0).uniform(-0.5, 0.5, 25 * SAMPLE_RATE)
    recording = recording_of(samples)
    expected, exclusion = read(transcribed_sound(recording.id), 0, 25), exclude(recording, 18.5, 21)
    expected[round(18.5 * SAMPLE_RATE) : 21 * SAMPLE_RATE] = 0
    assert np.array_equal(read(transcribed_sound(recording.id), 0, 25), expected)
    with transaction() as db:
        db.delete(fetch(db, Exclusion, exclusion.id))
    assert transcribed_sound(recording.id) == MediaFolder.of(recording.id).audio
    assert not list(MediaFolder.of(recording.id).mixes.glob("*.wav"))


def test_personal_microphones_are_mixed_unless_another_sound_is_chosen(tmp_path, world):
    recording = recording_of(beeps(10, 1))
    near = microphone(recording, tmp_path, "near", beeps(10, 3), speaker="Teacher")
    assert beeps_heard(recording) == [3]
    microphone(recording, tmp_path, "faint", beeps(10, 6) / 50, speaker="Student")
    assert beeps_heard(recording) == [3, 6]
    for chosen, expected in (None, [1]), (near.id, [3, 6]):
        with transaction() as db:
            tracks.choose_sound(db, world.owner, fetch(db, Recording, recording.id), chosen)
        assert beeps_heard(recording) == expected


def test_a_removed_track_leaves_no_mix_behind(tmp_path, world):
    recording = recording_of(beeps(5, 1))
    lapel = microphone(recording, tmp_path, "lapel", beeps(5, 2))
    mix = transcribed_sound(recording.id)
    with transaction() as db:
        tracks.remove(db, world.owner, fetch(db, Track, lapel.id))
    assert not mix.exists()


def conversation(*, bleed=10, student=True):
    voices = [
        remarks(24, {0: "goggles", 13: "rinse"}),
        remarks(24, {8: "label", 19: "label"} if student else {}),
    ]
    return lapels(voices, np.random.default_rng(0), bleed=bleed, gains=(0.1, 1.5))


def speakers_in(folder, teacher, student):
    """The speakers of the turns, without repeats."""
    sounds = {"Teacher": teacher, "Student": student}
    sources = [(name, Source(write_wav(folder / f"{name}.wav", sound))) for name, sound in sounds.items()]
    turns = [turn for turn in turns_by_microphone(sources, 24) if turn.end - turn.start > 0.7]
    return list(dict.fromkeys((turn.speaker, np.digitize(turn.start, [7.5, 12.5, 18.5])) for turn in turns))


IN_TURN = [("Teacher", 0), ("Student", 1), ("Teacher", 2), ("Student", 3)]


@pytest.mark.parametrize("bleed", [6, 20])
def test_the_speaker_is_found_though_their_voice_is_louder_in_the_other_microphone(tmp_path, bleed):
    assert speakers_in(tmp_path, *conversation(bleed=bleed)) == IN_TURN


def test_someone_who_says_nothing_gets_no_turn(tmp_path):
    assert speakers_in(tmp_path, *conversation(student=False)) == [("Teacher", 0), ("Teacher", 2)]


def test_someone_whose_microphone_stops_keeps_their_turns(tmp_path):
    teacher, student = conversation()
    assert speakers_in(tmp_path, teacher, recorded(student, 0, 13)) == IN_TURN


def test_a_dead_microphone_gets_no_turn(tmp_path):
    teacher, student = conversation(student=False)
    assert speakers_in(tmp_path, teacher, 0 * student) == [("Teacher", 0), ("Teacher", 2)]


def with_lapels(recording, folder):
    teacher, student = conversation()
    microphone(recording, folder, "one", teacher, speaker="Teacher")
    microphone(recording, folder, "two", recorded(student, -3, 30), speaker="Student", offset=-3)


@pytest.mark.slow
def test_a_silent_camera_with_two_microphones_is_transcribed_by_name_without_what_is_excluded(tmp_path):
    recording = recording_of(np.zeros(24 * SAMPLE_RATE))
    MediaFolder.of(recording.id).audio.unlink()
    with transaction() as db:
        fetch(db, Recording, recording.id).has_audio = False
    with_lapels(recording, tmp_path)
    exclude(recording, 12.5, 24)
    assert transcribe(recording).message.endswith("by 2 speakers.")
    lines = lines_of(recording)
    assert [line.speaker for line in lines if "goggles" in line.text] == ["Teacher"]
    assert [line.speaker for line in lines if "already" in line.text] == ["Student"]
    assert lines[-1].start < 12.5


@pytest.mark.slow
def test_the_speakers_alone_are_found_again_once_the_microphones_are_named(tmp_path):
    recording = recording_of(np.zeros(24 * SAMPLE_RATE))
    said = [TranscriptLine(0, 6, "Keep them on.", "S0", "Somebody"), TranscriptLine(8, 12, "Is it?", "S0")]
    with transaction() as db:
        transcripts.replace(db, fetch(db, Recording, recording.id), said)
    with_lapels(recording, tmp_path)
    benchside("run", recording.name, "--steps", "transcribe")
    assert [(line.text, line.speaker, line.speaker_label) for line in lines_of(recording)] == [
        ("Keep them on.", "Teacher", None),
        ("Is it?", "Student", None),
    ]
