"""Ninety minutes of video on both of Gemini's back ends."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from benchside.core.errors import BenchsideError
from benchside.core.paths import MediaFolder
from benchside.core.settings import Settings
from benchside.db.tables import HostedCopy, now
from benchside.prompts.request import Request, Video
from benchside.prompts.view import View
from benchside_workers.media import cuts, whole_videos
from benchside_workers.providers import copies
from benchside_workers.providers.base import CallError, Failure
from benchside_workers.providers.gemini import file_store, videos
from benchside_workers.providers.gemini.model import GeminiProvider
from tests.standins.gemini import API_KEY, GeminiStandIn
from tests.standins.gemini_store import BUCKET, Held, RefusalError, video_stream
from tests.support.processes import eventually
from tests.support.world import rows

SECONDS = 5400

pytestmark = pytest.mark.usefixtures("loopback_only", "home")


def ffmpeg(*arguments):
    return subprocess.run(["ffmpeg", "-v", "error", *arguments], check=True, capture_output=True).stdout


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    """Half a minute of grain, looped. The picture is a strip, to be quick, yet too much to go inline."""
    folder = MediaFolder(tmp_path_factory.mktemp("long"))
    grain = folder.path / "grain.mp4"
    ffmpeg("-f", "lavfi", "-i", "color=gray:480x32:r=1:d=30,noise=c0s=14:c0f=t", "-pix_fmt", "yuv420p", grain)
    ffmpeg("-stream_loop", "-1", "-i", grain, "-c", "copy", "-frames:v", str(SECONDS), folder.small)
    video = Video(View.plain(folder), 0, SECONDS, whole=True)
    assert whole_videos.whole_video(video).stat().st_size > videos.VERTEX_INLINE_BYTES
    return video


@pytest.fixture
def server():
    with GeminiStandIn() as server:
        yield server


@pytest.fixture
def connect(server, tmp_path):
    def connect(route, model="gemini-test", **settings):
        if route != "developer":
            settings["vertex_key_file"] = server.write_key_file(tmp_path / "key.json")
        if route == "bucket":
            settings.setdefault("vertex_bucket", f"gs://{BUCKET}")
        urls = dict.fromkeys(["gemini_base_url", "vertex_base_url", "storage_base_url"], server.url)
        return GeminiProvider(model, Settings(gemini_api_key=API_KEY, **urls, **settings))

    return connect


def ask(gemini, video):
    return gemini.generate(Request("When?", system="Be brief.", video=video))


def watched(server):
    """The length and the frames of what the last call let the model see."""
    [data] = server.requests[-1].watched
    stream = video_stream(data)
    return round(float(stream["duration"])), int(stream["nb_frames"])


@pytest.mark.parametrize(
    ("route", "model", "kinds"),
    [
        ("developer", "gemini-test", ["cache", "file"]),
        ("bucket", "gemini-test", ["cache", "object"]),
        ("vertex", "gemini-test", ["cache"]),
        ("vertex", "gemini-flash-lite", ["cache"]),
    ],
)
def test_all_calls_and_workers_share_one_copy_and_one_cache(server, connect, long, route, model, kinds):
    workers = [connect(route, model), connect(route, model)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(ask, workers * 3, [long] * 6))

    assert watched(server) == (SECONDS, SECONDS / 2)
    assert {(request.text, len(request.videos)) for request in server.requests} == {("Be brief.\nWhen?", 0)}
    [cache] = server.store.caches.values()
    assert round((cache.expires - now()) / timedelta(hours=1)) == 6
    assert sorted(copy.kind for copy in rows(HostedCopy)) == kinds
    held = {*server.store.files, *server.store.objects, *server.store.caches}
    assert {copy.name for copy in rows(HostedCopy)} == held


@pytest.mark.parametrize(
    ("route", "hours", "files"), [("developer", 7, 1), ("developer", 49, 2), ("vertex", 7, 0)]
)
def test_copies_that_expire_unannounced_are_made_again(server, connect, long, route, hours, files):
    gemini = connect(route)
    ask(gemini, long)
    server.store.ahead = timedelta(hours=hours)
    ask(gemini, long)
    assert (len(server.store.caches), len(server.store.files)) == (2, files)


def test_copies_are_replaced_before_their_time_is_up(server, connect, long, monkeypatch):
    gemini = connect("developer")
    ask(gemini, long)
    monkeypatch.setattr(copies, "now", lambda: now() + timedelta(hours=5, minutes=55))
    ask(gemini, long)
    assert (len(server.store.caches), len(server.store.files)) == (2, 1)


@pytest.mark.parametrize("route", ["developer", "vertex", "bucket"])
def test_a_model_without_caching_gets_the_video_with_each_call(server, connect, long, route):
    gemini = connect(route, "gemini-4-hydrogen")
    ask(gemini, long)
    server.store.objects.clear()
    ask(gemini, long)
    assert (server.store.cache_attempts, watched(server)) == (1, (SECONDS, SECONDS / 2))
    body = server.requests[-1].body
    assert body["contents"][0]["parts"][0]["videoMetadata"] == {"fps": 0.5}
    assert body["systemInstruction"]["parts"] == [{"text": "Be brief."}]


def test_a_video_under_the_minimum_is_not_cached(server, connect, media):
    ask(connect("developer"), Video(View.plain(media), 0, 50, whole=True))
    assert (server.store.cache_attempts, watched(server)) == (0, (50, 25))


def test_a_video_that_fails_processing_is_reported_and_sent_only_once(server, connect, long):
    server.store.processing = ("PROCESSING", "FAILED")
    gemini = connect("developer")
    for _ in range(2):
        with pytest.raises(CallError, match=r"could not process the video \(No frames were found\)"):
            ask(gemini, long)
    assert (server.store.uploads, server.store.files, rows(HostedCopy)) == (1, {}, [])


def test_a_video_over_the_upload_limit_is_compressed(server, connect, long, monkeypatch):
    monkeypatch.setattr(videos, "UPLOAD_BYTES", videos.VERTEX_INLINE_BYTES)
    server.store.file_bytes = videos.VERTEX_INLINE_BYTES
    ask(connect("developer"), long)
    assert watched(server) == (SECONDS, SECONDS / 2)


@pytest.mark.parametrize("route", ["developer", "vertex"])
def test_a_clip_over_the_inline_limit_still_arrives(server, connect, long, route, monkeypatch):
    clip = Video(long.media, 600, 720)
    most = cuts.clip(clip).stat().st_size // 2
    monkeypatch.setattr(videos, "INLINE_BYTES", most)
    monkeypatch.setattr(videos, "VERTEX_INLINE_BYTES", most)
    ask(connect(route), clip)
    assert watched(server) == (120, 120)
    assert sum(map(len, server.requests[0].videos)) <= most


def test_a_wrong_bucket_names_its_setting(connect, media):
    with pytest.raises(BenchsideError, match="is not a bucket's name"):
        connect("bucket", vertex_bucket="My Bucket")
    with pytest.raises(CallError, match="Check BENCHSIDE_VERTEX_BUCKET") as caught:
        ask(connect("bucket", vertex_bucket="another"), Video(View.plain(media), 0, 50, whole=True))
    assert caught.value.failure == Failure.MISCONFIGURED


def test_the_intro_is_blank_and_the_rest_keeps_its_clock(tmp_path):
    folder = MediaFolder(tmp_path)
    ffmpeg("-f", "lavfi", "-i", "color=s=32x32:r=1:d=12,geq=lum=50+10*N:cb=128:cr=128", folder.small)
    path = whole_videos.whole_video(Video(View.plain(folder), 3, 12, whole=True))
    frames = ffmpeg("-i", path, "-f", "rawvideo", "-pix_fmt", "yuv420p", "-")
    assert list(frames[:: 32 * 48]) == pytest.approx([16, 16, 90, 110, 130, 150], abs=3)


def test_a_video_that_cannot_fit_says_what_to_do(media):
    with pytest.raises(BenchsideError, match="Set BENCHSIDE_VERTEX_BUCKET"):
        whole_videos.compress_to_fit(cuts.clip(Video(View.plain(media), 0, 5)), 100)


def short(media, seconds):
    return Video(View.plain(media), 0, seconds, whole=True)


def leave_room_for(server, *kept):
    server.store.store_bytes = sum(whole_videos.whole_video(each).stat().st_size for each in kept)


def test_a_full_store_loses_our_oldest_upload_and_no_other(server, connect, media):
    gemini = connect("developer")
    leave_room_for(server, short(media, 50), short(media, 48))
    server.store.files["files/theirs"] = Held(b"", now() + timedelta(hours=1))
    copies.save(HostedCopy(recording_id="r", kind="file", digest="d", name="files/of-another-key"))
    ask(gemini, short(media, 50))
    ask(gemini, short(media, 48))
    theirs, oldest, newer = server.store.files

    ask(gemini, short(media, 40))
    assert list(server.store.files)[:-1] == [theirs, newer]
    recorded = {copy.name for copy in rows(HostedCopy)}
    assert "files/of-another-key" in recorded
    assert oldest not in recorded


def test_an_upload_is_not_deleted_under_a_call(server, connect, media, monkeypatch):
    gemini, released, waiting = connect("developer"), threading.Event(), threading.Event()
    leave_room_for(server, short(media, 50))
    wait_for = file_store._changed.wait_for
    monkeypatch.setattr(file_store._changed, "wait_for", lambda *args: waiting.set() or wait_for(*args))
    server.reply = lambda request: released.wait(60) and "A"
    with ThreadPoolExecutor() as pool:
        first = pool.submit(ask, gemini, short(media, 50))
        eventually(lambda: server.requests)
        second = pool.submit(ask, gemini, short(media, 40))
        assert waiting.wait(60)
        held = len(server.store.files)
        released.set()
        assert (held, first.result().text, second.result().text) == (1, "A", "A")
    assert (server.store.uploads, len(server.store.files)) == (2, 1)


def test_a_store_that_others_filled_pauses_the_job_and_says_so(server, connect, media):
    server.store.store_bytes = 0
    with pytest.raises(CallError, match=r"no room in the project’s file store.*other programs") as caught:
        ask(connect("developer"), short(media, 50))
    assert (caught.value.failure, caught.value.retry_after) == (Failure.QUOTA_SPENT, None)


def test_a_key_that_may_not_cache_does_without(server, connect, long):
    message = "TotalCachedContentStorageTokensPerModelFreeTier limit exceeded: limit=0, requested=189000"
    server.store.cache_refusal = RefusalError(429, "RESOURCE_EXHAUSTED", message)
    gemini = connect("developer")
    assert [ask(gemini, long).text for _ in range(2)] == ["A", "A"]
    assert server.store.cache_attempts == 1


@pytest.mark.parametrize("cached", [True, False])
def test_seven_hours_are_shown_at_a_rate_that_fits_the_frame_limit(server, connect, tmp_path, cached):
    folder, seconds = MediaFolder(tmp_path), 7 * 3600
    ffmpeg("-f", "lavfi", "-i", f"color=s=16x16:r=0.5:d={seconds}", "-preset", "ultrafast", folder.small)
    server.store.max_frames = 10_800
    reply = ask(connect("developer"), Video(View.plain(folder), 0, seconds, whole=True, cached=cached))
    assert (reply.applied.fps, watched(server)[0], len(server.store.caches)) == (0.416, seconds, cached)
