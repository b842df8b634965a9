"""What leaves a home once a stretch is excluded or a camera is chosen. Every picture sent is decoded."""

import base64
from io import BytesIO
from zipfile import ZipFile

import pytest

from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.core.settings import get_settings
from benchside.core.times import Period
from benchside.db import fetch, transaction
from benchside.db.tables import (
    Exclusion,
    HostedCopy,
    Job,
    JobKind,
    ModelResponse,
    Recording,
    Run,
    Scene,
    Track,
)
from benchside.evaluation.leaderboard import captions
from benchside.evaluation.leaderboard import service as leaderboard
from benchside.evaluation.leaderboard.scope import BoardFilter
from benchside.formats.conditions import VIDEO_ONLY
from benchside.operations import excluding
from benchside.prompts.answer_requests import DeliveryOptions
from benchside.prompts.sampling import Focus
from benchside.questions import prompt_trials, screening, writer_context
from benchside.recordings import media, tracks
from benchside.recordings.service import Selection
from benchside.releases import service as releases
from benchside.timeline import clip_states, scenes
from benchside_workers.runner.loop import work_on
from tests.standins.gemini import GeminiStandIn
from tests.standins.jobs import set_terms
from tests.support.benchmark_folder import SECONDS, write_benchmark
from tests.support.benchmarks import write_perceptioncomp
from tests.support.evaluating import evaluate
from tests.support.private_video import HUM_HZ, colours, is_black, is_private, private_video, tone_times
from tests.support.processes import benchside
from tests.support.profiles import define
from tests.support.tracks import add_track
from tests.support.world import load, rows, written_reply
from tests.workers.media.samples import H264, make

pytestmark = pytest.mark.slow
PRIVATE = Period(74.3, 79.6)
FOCUSED = DeliveryOptions(focus=Focus(), frames=64)


class Lab:
    def __init__(self, world, folder):
        self.world, self.folder = world, folder
        load(write_benchmark(folder / "bench", video=False))
        self.film("bench", private_video(folder / "bench.mp4", SECONDS, PRIVATE))
        self.id = rows(Recording, Recording.name == "bench")[0].id

    def film(self, name, path):
        with transaction() as db:
            job = media.start_import(db, self.world.project.id, name, [path], link=True)
        work_on(job.id)

    def do(self, change):
        with transaction() as db:
            return change(db, fetch(db, Recording, self.id))

    def exclude(self):
        self.do(lambda db, it: excluding.mark(db, self.world.owner, it, *map(str, PRIVATE), ""))
        for job in rows(Job, Job.kind == JobKind.DISCARD):
            work_on(job.id)

    def evaluate(self, **more):
        return evaluate(VIDEO_ONLY, recording_ids=[self.id], **more)

    def freeze(self):
        return self.do(lambda db, it: releases.freeze(db, None, Selection(self.world.project, [it]), "v1"))

    def decoded(self, files):
        """The colour of every frame of these videos, or of these JPEGs."""
        jpegs = b"".join(each for each in files if each.startswith(b"\xff\xd8"))
        found = []
        for data in filter(None, {jpegs, *(each for each in files if not each.startswith(b"\xff\xd8"))}):
            (path := self.folder / ("sent.mjpeg" if data is jpegs else "sent.mp4")).write_bytes(data)
            found += colours(path)
        assert found
        return found

    def shows_private(self, files):
        return any(map(is_private, self.decoded(files)))


@pytest.fixture
def lab(world, tmp_path):
    return Lab(world, tmp_path)


@pytest.fixture
def gemini(home, monkeypatch):
    with GeminiStandIn(written_reply) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        get_settings.cache_clear()
        yield server


def received(server):
    """Every picture and video since the last call, whether in a request or uploaded."""
    files = [data for each in server.requests for data in (*each.images, *getattr(each, "videos", ()))]
    if store := getattr(server, "store", None):
        held = {**store.files, **store.deleted}
        files += [each.data for name, each in held.items() if name.startswith("files/")]
        store.deleted.clear()
    else:
        parts = (part for each in server.requests for part in each.parts if part["type"] == "video_url")
        files += [base64.b64decode(part["video_url"]["url"].partition(",")[2]) for part in parts]
    server.requests.clear()
    return files


def published(owner, release):
    owner.post(f"/releases/{release.id}/publish").raise_for_status()
    work_on(rows(Job, Job.kind == JobKind.EXPORT, Job.state == "queued")[0].id)
    archive = ZipFile(BytesIO(owner.get(f"/releases/{release.id}/dataset").raise_for_status().content))
    return [archive.read(name) for name in archive.namelist() if name.endswith(".mp4")]


def test_no_model_is_shown_an_excluded_stretch(lab, openai_server, gemini, monkeypatch):
    runner = "def run_your_model(path, *_, **__):\n    print(path, file=open('seen', 'a'))\n    return 'A'\n"
    (lab.folder / "mine.py").write_text(runner)
    monkeypatch.setenv("BENCHSIDE_CUSTOM_RUNNER", "mine.py")
    define(monkeypatch, "clips", model="openai:m", base_url=openai_server.url, video="video_url")
    lab.evaluate(delivery=FOCUSED)
    assert lab.shows_private(received(openai_server))
    lab.evaluate(model="gemini:pro")
    assert lab.shows_private(received(gemini))
    assert rows(HostedCopy)

    lab.exclude()
    assert (rows(HostedCopy), gemini.store.caches, list(lab.folder.glob("home/media/*/cuts/*"))) == (
        [],
        {},
        [],
    )
    for delivery in (DeliveryOptions(frames=130), FOCUSED):
        assert lab.evaluate(delivery=delivery).state == "done"
        assert not any(is_private(each) or is_black(each) for each in lab.decoded(received(openai_server)))
    for model, server in (("gemini:pro", gemini), ("profile:clips", openai_server)):
        assert lab.evaluate(model=model, delivery=FOCUSED).state == "done"
        assert not lab.shows_private(received(server))
    assert lab.evaluate(model="custom:mine").state == "done"
    seen = {line: (lab.folder / line).read_bytes() for line in (lab.folder / "seen").read_text().splitlines()}
    assert not lab.shows_private(seen.values())


def test_no_step_of_writing_is_shown_an_excluded_stretch(lab, gemini):
    model = ModelName.parse("gemini:pro")
    lab.exclude()
    work_on(lab.do(lambda db, it: scenes.start(db, it, model)).id)
    assert not lab.shows_private(received(gemini))
    lab.do(lambda db, it: [db.delete(db.merge(each)) for each in rows(Scene)])
    lab.do(
        lambda db, it: db.add(Scene(recording_id=it.id, start=60, end=90, activity="Pouring", made_by="m"))
    )
    work_on(lab.do(lambda db, it: clip_states.start(db, it, model)).id)
    assert not lab.shows_private(received(gemini))

    trial = prompt_trials.TrialOptions(model=str(model), prompt="states", replaced={}, subject="70")
    others = (
        lambda db, it: prompt_trials.requests(db, it, trial)[0].video.media,
        lambda db, it: writer_context.of_recording(db, it, model).media,
        lambda db, it: screening.material_of(db, it).media,
    )
    assert {lab.do(view).excluded for view in others} == {(PRIVATE,)}


def test_an_earlier_release_is_published_and_exported_without_it(lab, owner):
    release = lab.freeze()
    assert lab.shows_private(published(owner, release))
    benchside("export", "bench", "--release", "v1", "--full", "--out", "before")
    lab.exclude()
    assert not list(lab.folder.glob("home/media/*/published/*/*"))
    assert owner.get(f"/releases/{release.id}/dataset").status_code == 409
    assert not lab.shows_private(published(owner, release))

    refused = benchside("export", "bench", "--release", "v1", "--full", "--out", "before", expect=1)
    assert "is there already, and may show an excluded stretch" in refused.stderr
    for out, flags in (("frozen", ("--release", "v1")), ("timed", ("--format", "spacewalk"))):
        benchside("export", "bench", "--full", "--out", out, *flags)
        [video] = (lab.folder / out).rglob("*.mp4")
        assert (lab.shows_private([video.read_bytes()]), tone_times(video)) == (False, [])
        assert len(tone_times(video, HUM_HZ)) / 50 == pytest.approx(SECONDS - PRIVATE.width, abs=0.4)


def test_a_running_job_stops_and_its_answers_are_not_reused(lab, openai_server):
    def exclude_after_two(request):
        if len(openai_server.requests) == 2:
            lab.do(lambda db, it: db.add(Exclusion(recording_id=it.id, **PRIVATE._asdict())))
        return "A"

    set_terms(rows(Job)[0], "openai:m", in_flight=1)
    openai_server.reply = exclude_after_two
    job = lab.evaluate(delivery=FOCUSED)
    assert "the excluded stretches or the camera of bench changed" in job.message
    assert len(openai_server.requests) == 2
    assert rows(Job, Job.kind == JobKind.DISCARD)

    received(openai_server)
    openai_server.reply = written_reply
    assert (lab.evaluate(delivery=FOCUSED).id, len(openai_server.requests)) == (job.id, 4)
    assert not lab.shows_private(received(openai_server))
    assert all(each.view_key for each in rows(ModelResponse))


def test_a_row_says_that_it_pools_runs_from_before_and_after_an_exclusion(lab, openai_server):
    def notes():
        [row] = lab.do(lambda db, it: leaderboard.board(db, it.project_id, BoardFilter())).rows
        return captions.notes(row)

    lab.evaluate(stage="stage1")
    lab.evaluate(stage="stage3")
    assert "before and after" not in notes()
    lab.exclude()
    lab.evaluate(stage="stage2")
    assert "pools runs from before and after a change of exclusions or offset" in notes()
    lab.evaluate()
    assert "before and after" not in notes()


def test_a_release_keeps_its_camera_and_a_run_names_it(lab, owner, openai_server):
    white = make(lab.folder / "white.mp4", H264, ["-f", "lavfi", "-i", "color=white:s=64x48:r=2:d=100"])
    camera = add_track(rows(Recording, Recording.id == lab.id)[0], white, offset=25)

    def choose(track_id):
        lab.do(lambda db, it: tracks.choose_view(db, lab.world.owner, it, track_id))

    def is_white(files):
        return all(min(each) > 240 or is_black(each) for each in lab.decoded(files))

    choose(camera.id)
    release = lab.freeze()
    choose(None)
    lab.evaluate(stage="stage3")
    assert not is_white(received(openai_server))
    lab.evaluate(release_id=release.id)
    assert len(openai_server.requests) == 4
    assert is_white(received(openai_server))
    assert sorted(run.variant for run in rows(Run)) == ["32 frames", "32 frames, camera 2"]
    assert is_white(published(owner, release))
    benchside("export", "bench", "--release", "v1", "--full", "--out", "out")
    assert is_white([(lab.folder / "out" / "videos" / "bench.mp4").read_bytes()])

    lab.do(lambda db, it: tracks.remove(db, lab.world.owner, fetch(db, Track, camera.id)))
    with pytest.raises(InputError, match="camera that models were shown of bench has been removed"):
        lab.evaluate(release_id=release.id)


def test_a_benchmarks_original_is_not_sent_as_it_is(world, tmp_path, openai_server, gemini):
    lab = Lab(world, tmp_path)
    (tmp_path / "videos").mkdir()
    private_video(tmp_path / "videos" / "street.mp4", 6, Period(2, 4))
    questions = write_perceptioncomp(tmp_path / "questions.json", ["street"])
    benchside("evaluate", "--dataset", questions, "--video-dir", "videos", "--model", "openai:m")
    assert lab.shows_private(received(openai_server))
    lab.id = rows(Recording, Recording.name == "street")[0].id
    lab.do(lambda db, it: excluding.mark(db, world.owner, it, "2", "4", ""))
    lab.evaluate(task="perceptioncomp")
    assert not lab.shows_private(received(openai_server))
    lab.evaluate(task="perceptioncomp", model="gemini:pro")
    assert not lab.shows_private(received(gemini))
    assert not tone_times(tmp_path / "sent.mp4")
