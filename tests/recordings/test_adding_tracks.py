"""Real files go through the job that prepares and aligns them, and through the command."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from benchside.core.errors import InputError
from benchside.core.paths import MediaFolder, incoming_file, incoming_folder
from benchside.db import transaction
from benchside.db.tables import Job, JobKind, Line, MediaFile, Recording, Span, Track, TrackFile, new_id
from benchside.recordings import media, tracks
from benchside_workers.media import new_files
from benchside_workers.workflows import add_track
from tests.recordings.importing import add, finished, new_track, queue, start
from tests.support.processes import benchside
from tests.support.tracks import reread
from tests.support.world import rows
from tests.workers.media.samples import H264, cut_short, make, picture, write_wav

pytestmark = pytest.mark.slow
RATE = 16000


def noises(seed):
    """A minute of knocks and tones, from ten seconds before the recording begins."""
    random, sound = np.random.default_rng(seed), np.zeros(60 * RATE)
    time = np.arange(RATE // 5) / RATE
    for start_at in random.integers(0, len(sound) - len(time), 240):
        tones = np.sin(2 * np.pi * random.uniform(200, 3500, (6, 1)) * time).mean(axis=0)
        sound[start_at : start_at + len(time)] += 0.3 * tones * np.exp(-25 * time)
    return sound


def microphone(path, offset, seconds=25, seed=0):
    first = round((10 + offset) * RATE)
    path.parent.mkdir(exist_ok=True)
    return write_wav(path, noises(seed)[first : first + seconds * RATE])


def camera(path, offset, seconds=25, seed=0):
    sound = microphone(path.with_suffix(".source.wav"), offset, seconds, seed)
    return make(path, f"{H264} -movflags +faststart -f mp4", [*picture(seconds, "16x16"), "-i", sound])


def state(recording):
    """All that a recording consists of."""
    tables = Recording, MediaFile, Track, TrackFile, Span, Line
    paths = MediaFolder.of(recording.id).path.rglob("*")
    files = {path: path.is_file() and path.read_bytes() for path in paths}
    return [
        [row.model_dump(exclude={"change_count"}, warnings=False) for row in rows(table)] for table in tables
    ], files


@pytest.fixture
def recording(world, tmp_path):
    """It has a transcript, spans and items already."""
    return reread(finished(start(world, camera(tmp_path / "head.mp4", 0, 30), name="aspirin")).recording_id)


def test_the_command_takes_a_session_with_chapters_and_a_microphone(home, tmp_path):
    head, lapel = camera(tmp_path / "head.mp4", 0, 30), microphone(tmp_path / "lapel.wav", -4.25)
    chapters = camera(tmp_path / "GX020007.MP4", 15.5, 12), camera(tmp_path / "GX010007.MP4", 3.5, 12)
    done = benchside("import", head, "--track", *chapters, lapel)
    [recording], (bench, sound) = rows(Recording), sorted(rows(Track), key=lambda track: track.position)
    assert (bench.name, sound.name) == ("GX010007", "lapel")
    assert (bench.offset, bench.duration, sound.offset) == pytest.approx((3.5, 24, -4.25), abs=0.04)
    assert (recording.duration, recording.sound_track_id) == (pytest.approx(30, abs=0.05), sound.id)
    assert f"added the track “lapel”. Offset {sound.offset:+.3f} s, drift" in done.stdout
    assert "Its first 0:04 is outside the recording" in done.stdout
    assert not list(incoming_folder().iterdir())

    before = state(recording)
    again = benchside("import", head, "--track", lapel, f"--track={chapters[0]}", chapters[1])
    assert (again.stdout.count("already has the track"), state(recording)) == (2, before)

    offsets = "--offset", "auto", "--offset", "-2"
    moved = benchside("import", "--name", "head", "--track", *chapters, lapel, *offsets)
    assert "lined up the track “lapel”. Offset -2.000 s, drift +0 ppm" in moved.stdout
    assert {each.name: each.offset for each in rows(Track)} == {"GX010007": bench.offset, "lapel": -2}


def test_the_command_joins_a_recorders_files_as_one_track(recording, tmp_path):
    parts = microphone(tmp_path / "REC0001.WAV", -2, 12), microphone(tmp_path / "REC0002.WAV", 10, 15)
    benchside("import", "--name", "aspirin", "--track", *parts, "--join-track")
    [track] = rows(Track)
    assert (track.name, track.alignment) == ("REC0001", "matched")
    assert (track.offset, track.duration) == pytest.approx((-2, 27), abs=0.04)


def test_the_command_fails_for_a_refused_track_but_adds_the_others(recording, tmp_path):
    other, silent = (
        microphone(tmp_path / "other.wav", 0, seed=1),
        make(tmp_path / "top.mp4", H264, picture(4)),
    )
    done = benchside("import", "--name", "aspirin", "--track", other, silent, "--link", expect=1)
    assert "other.wav was not added, because its sound matches nothing in aspirin" in done.stderr
    assert "has no sound" in done.stdout
    assert "import it again with --offset" in done.stderr
    assert [(each.name, each.alignment) for each in rows(Track)] == [("top", "silent")]
    assert [file.path for file in rows(TrackFile)] == [str(silent)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.wav --join-track", "--join-track goes with --track"),
        ("--track b.wav a.wav", "own video before --track"),
        ("a.wav b.wav --track c.wav", "one recording, but these are 2"),
        ("a.wav --track b.wav c.wav --offset 1", "1 offset cannot go with 2 tracks"),
        ("a.wav --offset 1", "--offset goes with --track"),
        ("a.wav --track b.wav --offset nan", "“nan” is neither"),
        ("a.wav --track b.wav notes.txt", "notes.txt is no video or sound"),
        ("a.wav --track gone.wav", "gone.wav: No such file"),
        ("--name nothing --track b.wav", "no recording called “nothing”"),
    ],
)
def test_a_command_that_cannot_be_meant_stores_nothing(home, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        write_wav(Path(f"{name}.wav"), np.zeros(RATE))
    Path("notes.txt").write_text("Make aspirin.")
    assert message in benchside("import", *arguments.split(), expect=1).stderr
    assert rows(Recording) == rows(Job) == []


def test_a_later_microphone_becomes_the_sound_and_changes_nothing_else(recording, tmp_path):
    (_, main, _, _, spans, lines), files = state(recording)
    assert add(recording, microphone(tmp_path / "lapel.wav", 8, 30)).state == "done"
    (_, *after), files_after = state(recording)
    assert (after[0], after[3], after[4]) == (main, spans, lines)
    assert files.items() < files_after.items()
    assert reread(recording.id).sound_track_id == rows(Track)[0].id
    assert {job.kind for job in rows(Job)} == {"prepare", "track"}


def test_a_refused_track_leaves_the_recording_as_it_was(recording, tmp_path):
    other, short = camera(tmp_path / "other.mp4", 0, seed=1), cut_short(camera(tmp_path / "short.mp4", 2))
    (junk := tmp_path / "junk.mp4").write_bytes(bytes(range(256)) * 50)
    before = state(recording)
    for path, offset, message in [
        (other, None, "matches nothing in aspirin"),
        (other, 31, "none of “other.mp4” (0:25) lies within aspirin"),
        (short, None, "“short.mp4”"),
        (short, 2, "“short.mp4”"),
        (junk, None, "“junk.mp4”"),
    ]:
        job = add(recording, path, offset=offset)
        assert (job.state, job.can_retry) == ("failed", False)
        assert message in job.message
        assert state(recording) == before
        assert not list(incoming_folder().iterdir())
    assert add(recording, other, offset=0).state == "done"


def after_converting(monkeypatch, act):
    """Once only, at the last moment before the track would be stored."""
    convert = new_files.convert

    def interrupted(*arguments):
        monkeypatch.setattr(new_files, "convert", convert)
        convert(*arguments)
        act()

    monkeypatch.setattr(new_files, "convert", interrupted)


def die(*_):
    raise SystemExit


@pytest.mark.parametrize("then", ["retry", "dismiss"])
def test_cancel_leaves_the_recording_as_it_was(recording, owner, tmp_path, monkeypatch, then):
    before, job = state(recording), queue(recording, microphone(tmp_path / "lapel.wav", 2), offset=2)
    after_converting(monkeypatch, lambda: owner.post(f"/jobs/{job.id}/cancel"))
    assert (finished(job).state, state(recording)) == ("cancelled", before)
    owner.post(f"/jobs/{job.id}/{then}").raise_for_status()
    finished(job)
    assert [track.offset for track in rows(Track)] == ([2] if then == "retry" else [])
    assert not list(incoming_folder().iterdir())


@pytest.mark.parametrize("stored", [False, True])
def test_a_job_that_was_killed_goes_on(recording, tmp_path, monkeypatch, stored):
    before, job = state(recording), queue(recording, lapel := microphone(tmp_path / "lapel.wav", 2))
    with monkeypatch.context() as patch:
        if stored:
            patch.setattr(add_track, "_put_in_place", die)
        else:
            after_converting(patch, die)
        with pytest.raises(SystemExit):
            finished(job)
    assert stored or state(recording) == before
    assert finished(job).state == "done"
    [track] = rows(Track)
    with transaction() as db:
        assert tracks.playable(db, track)[0].read_bytes() == lapel.read_bytes()
        assert not tracks.lacks_copies(db, track)


def test_a_track_is_aligned_through_another_where_the_main_one_is_silent(world, tmp_path):
    head = make(tmp_path / "head.mp4", H264, picture(30, "16x16"))
    recording = reread(finished(start(world, head)).recording_id)
    add(recording, bench := camera(tmp_path / "bench.mp4", 6))
    assert [(each.alignment, each.aligned) for each in rows(Track)] == [("silent", False)]
    assert reread(recording.id).sound_track_id is None

    add(recording, microphone(tmp_path / "lapel.wav", -3, 35), offset=-3)
    assert "compared with “lapel”" in add(recording, bench).message
    placed = {each.name: each.offset for each in rows(Track) if each.aligned}
    assert placed == pytest.approx({"lapel": -3, "bench": 6}, abs=0.04)


def test_files_that_the_recording_has_otherwise_are_refused(recording, tmp_path):
    first, second = (microphone(tmp_path / folder / "zoom.wav", at) for folder, at in (("a", 0), ("b", 5)))
    add(recording, first, offset=0)
    with pytest.raises(InputError, match="in the track “zoom” already"):
        queue(recording, first, second)
    with pytest.raises(InputError, match="main track of aspirin already"):
        queue(recording, tmp_path / "head.mp4")
    add(recording, second, offset=5)
    assert {each.name: each.position for each in rows(Track)} == {"zoom": 1, "zoom-2": 2}


def test_the_same_file_again_makes_good_what_a_track_has_lost(recording, tmp_path):
    add(recording, lapel := microphone(tmp_path / "lapel.wav", 2))
    [track], (_, files) = rows(Track), state(recording)
    shutil.rmtree(track.folder.path)
    assert add(recording, lapel).state == "done"
    assert (rows(Track), state(recording)[1]) == ([track], files)


def upload(world, main, *further):
    job_id = new_id()
    incoming_folder().mkdir(exist_ok=True)
    for position, path in enumerate([main, *further]):
        shutil.copyfile(path, incoming_file(job_id, position))
    files, more = new_track(main).files, [new_track(path) for path in further]
    options = media.PrepareOptions(name="session", files=files, tracks=more, uploaded=True)
    with transaction() as db:
        return media.start_preparing(db, job_id, world.project.id, options)


@pytest.mark.parametrize("last", ["done", "failed", "cancelled"])
def test_transcription_waits_for_the_tracks_that_came_with_a_recording(world, owner, tmp_path, last):
    head, lapel = camera(tmp_path / "head.mp4", 0), microphone(tmp_path / "lapel.wav", 1)
    room = microphone(tmp_path / "room.wav", 2, seed=int(last == "failed"))
    recording_id = finished(upload(world, head, lapel, room)).recording_id
    first, second = sorted(rows(Job, Job.kind == JobKind.TRACK), key=lambda job: job.created_at)
    assert finished(first).state == "done"
    assert rows(Job, Job.kind == JobKind.TRANSCRIBE) == []

    if last == "cancelled":
        owner.post(f"/jobs/{second.id}/cancel").raise_for_status()
    assert finished(second).state == last
    [transcription] = rows(Job, Job.kind == JobKind.TRANSCRIBE)
    assert (transcription.state, transcription.auto_continue) == ("queued", True)
    assert reread(recording_id).sound_track_id == first.id


def test_the_tracks_of_a_damaged_recording_go_with_it(world, tmp_path):
    job = upload(world, cut_short(camera(tmp_path / "head.mp4", 0)), microphone(tmp_path / "lapel.wav", 1))
    assert finished(job).state == "failed"
    assert (len(rows(Job)), list(incoming_folder().iterdir())) == (1, [])
