import errno
import json
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from sqlmodel import update

from benchside.core.paths import MediaFolder
from benchside.db import transaction
from benchside.db.tables import Job, JobKind, Line, Recording
from benchside.formats.hub import read_rows
from benchside.operations import backups
from benchside.prompts.request import Video
from benchside.prompts.sampling import Focus
from benchside.prompts.view import View
from benchside_workers.media import cuts, published
from benchside_workers.runner.loop import work_on
from tests.support.exporting import filmed_release
from tests.support.processes import benchside
from tests.support.releasing import INTRO, SECONDS, dataset
from tests.support.world import colleague, rows
from tests.workers.media.samples import H264, ffmpeg, make

pytestmark = pytest.mark.slow
HUB = ("export", "default", "--release", "spring", "--format", "hub", "--out", "out")


@pytest.fixture
def one(world, tmp_path):
    return filmed_release(tmp_path, "lab")


@pytest.fixture
def two(world, tmp_path):
    return filmed_release(tmp_path, "lab", "titration")


def recording(name):
    return rows(Recording, Recording.name == name)[0]


def last_job(kind=JobKind.EXPORT):
    return max(rows(Job, Job.kind == kind), key=lambda job: job.created_at)


def export(owner, release, **splits):
    owner.post(f"/releases/{release.id}/publish", data=splits).raise_for_status()
    work_on(last_job().id)
    return last_job()


def download(owner, release, **splits):
    return ZipFile(
        BytesIO(owner.get(f"/releases/{release.id}/dataset", params=splits).raise_for_status().content)
    )


def kept(home):
    """The published videos in the home, each with the time at which it was written."""
    return {path: path.stat().st_mtime_ns for path in home.glob("media/*/published/**/*") if path.is_file()}


def pictures(path):
    return np.frombuffer(ffmpeg("-i", path, "-f", "rawvideo", "-pix_fmt", "gray", "-"), "u1").reshape(
        -1, 48, 64
    )


def clock_of(frames):
    return ((frames[:, 24, 4::8] > 128) @ 2 ** np.arange(8)).tolist()


def test_the_videos_hold_what_a_model_is_shown_and_the_zip_tells_no_order(owner, one, tmp_path):
    assert export(owner, one).message == "Exported 5 videos."
    archive, media = download(owner, one), MediaFolder.of(recording("lab").id)
    assert archive.namelist() == sorted(archive.namelist())
    assert len({entry.date_time for entry in archive.infolist()}) == 1
    archive.extractall(out := tmp_path / "out")
    [video] = dataset(one).videos
    whole = pictures(out / video.path)
    assert (len(whole), whole[: 2 * INTRO].max(), clock_of(whole)[2 * INTRO]) == (2 * SECONDS, 0, 4 * INTRO)
    for path, period in video.clips.items():
        shown = cuts.clip(Video(View.plain(media), *period, focus=Focus()))
        assert np.array_equal(pictures(out / path), pictures(shown))
    table = read_rows((out / "data/test.parquet").read_bytes(), "test")
    times = tuple(next(row for row in table if row.stage == "stage2").frame_times[:4])
    stills = cuts.frames(Video(View.plain(media), INTRO, SECONDS, focus=Focus(), times=times), 32)
    (mjpeg := tmp_path / "stills.mjpeg").write_bytes(b"".join(still.jpeg for still in stills))
    assert clock_of(whole[[round(2 * time) for time in times]]) == clock_of(pictures(mjpeg))


def test_a_change_of_mind_cuts_nothing_again_and_leaves_no_answer_behind(owner, two, home):
    with transaction() as db:
        db.exec(update(Line).values(speaker="Habit By"))  # One option is “By habit”.
    done, out = benchside(*HUB, "--dev", "lab"), Path("out")
    assert done.stdout == "out\n"
    assert all(words in done.stderr for words in ("lab is called video_", "names By", "still lacks a title"))
    assert "names By" in owner.get(f"/releases/{two.id}/publish").text
    assert {each["split"] for each in json.loads((out / "answers.json").read_text()).values()} == {
        "dev",
        "test",
    }
    assert len({path.stat().st_mtime_ns for path in out.rglob("*") if path.is_file()}) == 1
    (out / "clips" / "notes.txt").write_text("mine")
    before = kept(home)
    benchside(*HUB, "--hide-answers")
    assert kept(home) == before
    assert not [*out.glob("answers.json"), *out.rglob("*dev*")]
    assert {row.answer for row in read_rows((out / "data/test.parquet").read_bytes(), "test")} == {None}
    assert (out / "clips" / "notes.txt").read_text() == "mine"
    for arguments, words in [
        ((*HUB, "--dev", "nope"), "no recording called “nope”"),
        ((*HUB, "--dev", "lab", "--dev", "titration"), "leaves the test split empty"),
        (("export", "lab", *HUB[2:]), "Name the project"),
    ]:
        assert words in benchside(*arguments, expect=1).stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--format hub", "needs --release"),
        ("--format hub --release v1 --full", "--full adds the sound"),
        ("--format hub --release v1 --drafts", "holds no drafts"),
        ("--dev aspirin", "--dev goes with --format hub"),
        ("--format jsonl --hide-answers", "--hide-answers goes with --format hub"),
    ],
)
def test_flags_that_contradict_it_are_refused(home, flags, words):
    assert words in benchside("export", "default", "--out", "out", *flags.split(), expect=1).stderr


def test_the_download_routes_do_not_take_it_as_a_format(owner, world):
    response = owner.get(f"/recordings/{world.recording.id}/export", params={"format": "hub"})
    assert response.is_client_error
    assert "format" in response.text


def test_after_a_full_disk_it_goes_on_from_the_recording_that_it_was_at(owner, two, home, monkeypatch):
    write, written = published.write, []

    def filling(source, *rest):
        written.append(source.path)
        if len(written) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(source, *rest)

    monkeypatch.setattr(published, "write", filling)
    failed = export(owner, two)
    assert failed.message == "The disk is full. Free some space, then try again."
    assert owner.get(f"/releases/{two.id}/dataset").status_code == 409
    abandoned = MediaFolder.of(recording(written[1].stem).id).published / two.id / ".scratch-killed"
    abandoned.mkdir()
    owner.post(f"/jobs/{failed.id}/retry").raise_for_status()
    work_on(failed.id)
    assert (last_job().state, written[2:], abandoned.exists()) == ("done", [written[1]], False)


def test_a_longer_intro_or_another_video_is_never_served_stale(owner, one, home, tmp_path):
    export(owner, one)
    owner.put(f"/recordings/{recording('lab').id}/intro", data={"length": INTRO + 5}).raise_for_status()
    assert "out of date" in owner.get(f"/releases/{one.id}/dataset").text
    assert "The intro of lab now ends at 0:25" in owner.get(f"/releases/{one.id}/publish").text
    export(owner, one)
    whole = download(owner, one).extract(dataset(one).videos[0].path, tmp_path)
    assert (pictures(whole)[: 2 * (INTRO + 5)].max(), len(kept(home))) == (0, 5)

    (tmp_path / "lab.mp4").touch()
    assert "out of date" in owner.get(f"/releases/{one.id}/dataset").text
    make(tmp_path / "lab.mp4", H264)
    assert "has since moved or changed" in owner.post(f"/releases/{one.id}/publish").text


def test_deleting_a_recording_stops_the_job_and_erases_what_it_cut(owner, world, two, home, monkeypatch):
    write, cut = published.write, []

    def deleting(source, *rest):
        write(source, *rest)
        cut.append(source.path.stem)
        if len(cut) == 1:
            owner.post(f"/projects/{world.project.id}/withdrawals", data={"name": cut[0]}).raise_for_status()

    monkeypatch.setattr(published, "write", deleting)
    stopped = export(owner, two)
    assert (stopped.message, len(cut), len(kept(home))) == ("Stopped, because a recording was deleted.", 1, 5)
    work_on(last_job(JobKind.ERASE).id)
    assert (last_job(JobKind.ERASE).state, kept(home)) == ("done", {})
    owner.post(f"/jobs/{stopped.id}/retry").raise_for_status()
    work_on(stopped.id)
    assert sum(name.endswith(".mp4") for name in download(owner, two).namelist()) == 5


def test_the_videos_stay_out_of_backups_and_go_with_their_release(owner, browser_of, world, one, home):
    export(owner, one)
    reviewer = browser_of(colleague("Rev", world.project, "reviewer"))
    assert reviewer.get(f"/releases/{one.id}/dataset").status_code == 403
    backups.back_up(backup := home.with_name("backup.zip"))
    assert not [name for name in ZipFile(backup).namelist() if "published" in name]
    url = f"/projects/{world.project.id}/releases/{one.id}"
    owner.delete(url).raise_for_status()
    assert kept(home) == {}
    owner.post(f"{url}/restore").raise_for_status()
    assert ">Export</button>" in owner.get(f"/releases/{one.id}/publish").text


def test_a_release_of_the_first_version_publishes(home):
    benchside("restore", Path(__file__).parents[1] / "released" / "0.1.0" / "backup.zip")
    benchside("export", "default", "--release", "v1", "--format", "hub", "--out", "out")
    table = read_rows(Path("out/data/test.parquet").read_bytes(), "test")
    assert table
    assert all(Path("out", row.video).stat().st_size for row in table)


def test_publishing_answers_that_an_earlier_export_hid_is_warned_of(owner, two):
    def status(**splits):
        return owner.get(f"/releases/{two.id}/publish/status", params=splits).raise_for_status().text

    lab, titration = recording("lab").id, recording("titration").id
    export(owner, two, hide_answers=True, dev=[lab])
    assert "earlier export hid" not in status(hide_answers=True, dev=[lab]) + status(hide_answers=True)
    warning = "holds the answers for titration, which an earlier export hid."
    assert warning in status(hide_answers=True, dev=[titration])

    export(owner, two)  # As from a second owner's page, opened before the answers were hidden.
    assert warning in status()
    assert warning in benchside(*HUB).stderr
