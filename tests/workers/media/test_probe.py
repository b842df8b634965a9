import http.server
import threading
from pathlib import Path

import pytest

from benchside.core.errors import BenchsideError, InputError
from benchside_workers.media import ffmpeg
from benchside_workers.media.probe import probe
from tests.workers.media import samples
from tests.workers.media.samples import H264, cut_short, make, picture, sound


def refusal(path):
    with pytest.raises(InputError) as raised:
        probe(path, "My film")
    assert "“My film”" in str(raised.value)
    assert str(path.parent) not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize(
    ("name", "options", "video", "audio", "browser_type"),
    [
        ("a.mp4", H264, True, True, "video/mp4"),
        ("mute.mp4", f"{H264} -an", True, False, "video/mp4"),
        ("a.webm", "-c:v libvpx", True, True, "video/webm"),
        ("a.m4a", "-vn", False, True, "audio/mp4"),
        ("a.wav", "", False, True, "audio/wav"),
        ("a.mp3", "-vn", False, True, "audio/mpeg"),
        ("guessed.mp3", "-vn -q:a 2 -write_xing 0", False, True, "audio/mpeg"),
        ("a.mov", H264, True, True, None),
        ("a.mkv", "-c:v libvpx -c:a libopus", True, True, None),
        ("a.mts", H264, True, True, None),
        ("deep.mp4", "-pix_fmt yuv420p10le", True, True, None),
        ("dolby.mp4", f"{H264} -c:a ac3", True, True, None),
        ("late.mp4", f"{H264} -output_ts_offset 5", True, True, None),
        ("late.mkv", f"{H264} -output_ts_offset 5", True, True, None),
    ],
)
def test_it_says_what_a_file_holds(tmp_path, name, options, video, audio, browser_type):
    info = probe(make(tmp_path / name, options), name)
    assert (info.has_video, info.has_audio, info.browser_type) == (video, audio, browser_type)
    assert info.duration == pytest.approx(4, abs=0.15)


@pytest.mark.parametrize(
    ("name", "duration", "browser_type"),
    [
        ("apollo15_hammer_feather.webm", 47.45, "video/webm"),
        ("nasa_13013.mp4", 13.06, None),
        ("physicsworks_audio.webm", 203.3, None),
        ("dev00.wav", 30, "audio/wav"),
    ],
)
def test_it_reads_real_recordings(shared, name, duration, browser_type):
    info = probe(shared / "media" / name, name)
    assert (info.duration, info.browser_type) == (pytest.approx(duration, abs=0.05), browser_type)


def test_it_measures_a_browser_recording_that_states_no_length(tmp_path):
    info = probe(samples.make_live_webm(tmp_path / "live.webm"), "live.webm")
    assert (info.duration, info.browser_type) == (pytest.approx(4, abs=0.1), None)


def test_it_accepts_a_wav_that_was_written_to_a_pipe(tmp_path):
    path = tmp_path / "piped.wav"
    path.write_bytes(samples.ffmpeg(*sound(4), "-f", "wav", "-"))
    assert probe(path, path.name).duration == pytest.approx(4, abs=0.1)


def test_it_accepts_an_mp4_with_a_phones_trailer(tmp_path):
    path = make(tmp_path / "a.mp4", H264)
    path.write_bytes(path.read_bytes() + b"Image_UTC_Data1700000000000SEFT")
    assert probe(path, path.name).browser_type == "video/mp4"


def test_it_does_not_take_cover_art_for_video(tmp_path):
    cover = make(tmp_path / "cover.jpg", "-frames:v 1")
    options = "-map 0 -map 1 -c:v copy -disposition:v attached_pic"
    info = probe(make(tmp_path / "a.m4a", options, [*sound(4), "-i", cover]), "a.m4a")
    assert (info.has_video, info.browser_type) == (False, "audio/mp4")


@pytest.mark.parametrize(
    "name", ["-i.mp4", "concat:a|b.mp4", "100%d %s.mp4", "滴定 é’\n.mp4", "no extension"]
)
def test_it_reads_a_file_whatever_its_name(tmp_path, monkeypatch, name):
    make(tmp_path / name, f"{H264} -f mp4")
    monkeypatch.chdir(tmp_path)
    assert probe(Path(name), name).has_video


@pytest.mark.parametrize("name", ["notes.txt", "notes.mp4", "notes.mp3", "notes.wav", "notes.ts"])
@pytest.mark.parametrize("content", [b"Add 5 mL of acid.\n" * 200, b"%PDF-1.7\n1 0 obj\n<<>>\nendobj\n%%EOF"])
def test_it_refuses_documents(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert "not a video or sound recording" in refusal(tmp_path / name)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.gif", "one-frame.mp4"])
def test_it_refuses_a_still_image(tmp_path, name):
    assert "not a video or sound recording" in refusal(make(tmp_path / name, "-frames:v 1", picture(1)))


def test_it_refuses_an_empty_file(tmp_path):
    (tmp_path / "a.mp4").touch()
    assert "is empty" in refusal(tmp_path / "a.mp4")


def test_it_refuses_a_recording_of_no_length(tmp_path):
    assert "no picture or sound" in refusal(samples.write_wav(tmp_path / "a.wav", []))


def test_it_refuses_a_recording_longer_than_the_limit(tmp_path):
    days = ["-f", "lavfi", "-i", "color=s=16x16:r=1/1000:d=140000"]
    assert "longer than 36 hours" in refusal(make(tmp_path / "a.mkv", H264, days))


@pytest.mark.parametrize("keep", [0.1, 0.7, 0.98])
@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", H264), ("fast.mp4", f"{H264} -movflags +faststart"), ("a.webm", "-c:v libvpx"), ("a.wav", "")],
)
def test_it_refuses_a_file_cut_short(tmp_path, name, options, keep):
    assert "cut short" in refusal(cut_short(make(tmp_path / name, options), keep))


def test_it_names_a_file_that_has_gone(tmp_path):
    with pytest.raises(BenchsideError, match=r"“a\.mp4” cannot be opened") as raised:
        probe(tmp_path / "gone", "a.mp4")
    assert str(tmp_path) not in str(raised.value)


@pytest.fixture
def server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("name", ["list.m3u8", "list.mp4"])
@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nother.ts\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nhttp://127.0.0.1:{port}/a.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_it_never_follows_a_playlist(tmp_path, server, name, playlist):
    make(tmp_path / "other.ts", H264)
    path = tmp_path / name
    path.write_text(playlist.format(port=server.server_port))
    assert "is a playlist" in refusal(path)
    # The guard must hold for a playlist that goes unrecognised, too.
    with pytest.raises(ffmpeg.UnreadableError):
        ffmpeg.describe(path)
    with pytest.raises(ffmpeg.UnreadableError):
        ffmpeg.measure_duration(path, [0])
    assert server.requests == []
