import os
import shutil

import pytest

from benchside.core.errors import BenchsideError, InputError
from benchside.core.paths import MediaFolder
from benchside.prompts.request import Video
from benchside.prompts.sampling import Focus
from benchside.prompts.view import View
from benchside_workers.media import cuts, originals, whole_videos
from benchside_workers.media.multi_file import prepare_chapters
from benchside_workers.media.probe import probe
from benchside_workers.media.single_file import prepare_file
from tests.workers.media import samples
from tests.workers.media.samples import H264, HEVC, ignore_progress, make, sound, streams

RED = pytest.approx([192, 32, 32], abs=8)
HLG, PQ = "arib-std-b67", "smpte2084"

pytestmark = pytest.mark.skipif(
    b"zscale" not in samples.ffmpeg("-filters"), reason="this ffmpeg lacks zscale"
)


@pytest.fixture
def folder(tmp_path):
    return MediaFolder(tmp_path / "media")


def make_hdr(path, transfer, codec=HEVC, colour="0xC02020", white_nits=203):
    source = (
        f"color={colour}:s=160x90:r=10:d=2,format=yuv420p,"
        "setparams=colorspace=bt470bg:color_primaries=bt709:color_trc=bt709:range=tv,"
        f"zscale=p=bt2020:t={transfer}:m=bt2020nc:npl={white_nits},format=yuv420p10le"
    )
    tags = f"-color_primaries bt2020 -color_trc {transfer} -colorspace bt2020nc"
    return make(path, f"{codec} {tags}", ["-f", "lavfi", "-i", source, *sound(2)])


def run(source, folder):
    prepare_file(source, probe(source, source.name), folder, ignore_progress)


def colour(path, frame=0):
    """A pixel that lies within the first thumbnail too."""
    filters = f"select=eq(n\\,{frame}),format=rgb24,crop=1:1:40:40"
    return list(samples.ffmpeg("-i", path, "-vf", filters, "-frames:v", 1, "-f", "rawvideo", "-"))


@pytest.mark.parametrize(
    ("name", "transfer", "codec"), [("a.mov", HLG, HEVC), ("a.mp4", PQ, HEVC), ("8-bit.mp4", HLG, H264)]
)
def test_every_picture_has_the_colours_of_the_scene(tmp_path, folder, name, transfer, codec):
    source = make_hdr(tmp_path / name, transfer, codec)
    run(source, folder)
    plain, focused = (
        Video(View.plain(folder), 0, 2, frames=2),
        Video(View.plain(folder), 0, 2, focus=Focus(resolution=720, fps=2), times=(1,)),
    )
    videos = [folder.playable, folder.small, cuts.clip(plain), cuts.clip(focused)]
    videos += [whole_videos.whole_video(plain), originals.as_mp4(plain, source, 0)]
    for video in videos:
        assert (colour(video), streams(video)[0]["color_transfer"]) == (RED, "bt709"), video.name
    assert colour(folder.thumbnails) == RED
    jpegs = cuts.frames(plain, 1)[0].jpeg, cuts.frames(focused, 1)[0].jpeg, originals.frames(plain, source)[0]
    for jpeg in jpegs:
        (tmp_path / "frame.jpg").write_bytes(jpeg)
        assert colour(tmp_path / "frame.jpg") == RED


def test_highlights_are_compressed_and_not_cut_off(tmp_path):
    levels = []
    for nits in (203, 400, 1000):
        folder = MediaFolder(tmp_path / str(nits))
        run(make_hdr(tmp_path / f"{nits}.mp4", PQ, colour="white", white_nits=nits), folder)
        levels.append(colour(folder.small)[0])
    assert 220 < levels[0] < levels[1] < levels[2]


@pytest.mark.parametrize("codec", [HEVC, H264])
def test_joined_chapters_are_each_tone_mapped(tmp_path, folder, codec):
    paths = [make_hdr(tmp_path / "1.mov", HLG, codec), make_hdr(tmp_path / "2.mov", PQ, codec)]
    prepare_chapters([(path, probe(path, path.name)) for path in paths], folder, ignore_progress)
    assert [colour(folder.small, frame) for frame in (1, 3)] == [RED, RED]
    assert [colour(folder.playable, frame) for frame in (10, 30)] == [RED, RED]


def test_an_ffmpeg_without_zscale_is_named_and_the_sound_is_kept(tmp_path, folder, monkeypatch):
    source, program = make_hdr(tmp_path / "a.mov", HLG), tmp_path / "bin" / "ffmpeg"
    program.parent.mkdir()
    program.write_text(f'#!/bin/bash\nexec {shutil.which("ffmpeg")} "${{@//zscale=/zscale_absent=}}"\n')
    program.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(program.parent), prepend=os.pathsep)
        with pytest.raises(BenchsideError, match="is HDR, and this ffmpeg lacks the zscale") as raised:
            run(source, folder)
    assert not isinstance(raised.value, InputError)  # which would discard the recording
    assert folder.audio.exists()
    run(source, folder)
    assert colour(folder.small) == RED
