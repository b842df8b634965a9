import json

import pytest

from benchside.core.errors import InputError
from benchside.db.tables import Line, Recording
from benchside.imports.paths import read_bundles
from tests.support.processes import benchside
from tests.support.world import load, rows, save, write_folder, write_transcript
from tests.workers.media.samples import make

SEEN = {"clip_summary": "A flask stands in ice.", "current_action": "Chills the flask"}
ANNOTATIONS = {
    "bench_segments.json": [{"activity": "Chilling", "start": 1, "end": 4, "sure": True}],
    "inferred_states.json": [
        {"timestamp": "activity_1_0s_4s", "video": "bench.mp4", "inferred_local_state": SEEN}
    ],
    "ground_truth_actions.json": [
        {"type": "state", "start": 2, "end": 4, "subject": "flask", "state": "cold"},
        {"type": "scientist_action", "start": 0, "end": 4, "action": "Chills the flask"},
    ],
}
RTTM = "SPEAKER t 1 0 18 <NA> <NA> first <NA> <NA>\nSPEAKER t 1 20 18 <NA> <NA> second <NA> <NA>\n"


@pytest.mark.slow
def test_a_whole_folder_comes_out_as_it_went_in_with_its_timeline_sorted(home, tmp_path):
    folder = write_folder(tmp_path / "bench")
    (folder / "videos").mkdir()
    video = make(folder / "videos" / "bench.mp4", "-pix_fmt yuv420p")
    for name, content in ANNOTATIONS.items():
        save(folder / "annotations" / name, content)
    imported = benchside("import", folder, "--link")
    assert "1 scene, 1 clip state, a timeline of 1 action" in imported.stdout
    assert "out of order, and is now sorted" in imported.stderr
    assert video.read_bytes() not in [path.read_bytes() for path in home.glob("media/**/*") if path.is_file()]

    out = tmp_path / "out" / "bench"
    benchside("export", "bench", "--full", "--out", out)
    expected = ANNOTATIONS | {"ground_truth_actions.json": ANNOTATIONS["ground_truth_actions.json"][::-1]}
    assert {name: json.loads((out / "annotations" / name).read_bytes()) for name in expected} == expected
    labels = [
        json.loads((each / "annotations/label_annotations.json").read_bytes()) for each in (folder, out)
    ]
    assert labels[0]["annotations"] == labels[1]["annotations"]
    assert (out / "videos" / "bench.mp4").read_bytes() == video.read_bytes()
    assert load(out) == [[]]

    (out / "videos" / "bench.mp4").write_bytes(b"an original")
    assert "left as it is" in benchside("export", "bench", "--full", "--out", out).stderr
    assert (out / "videos" / "bench.mp4").read_bytes() == b"an original"


def test_an_rttm_file_gives_a_transcript_its_speakers_once(home, tmp_path):
    (rttm := tmp_path / "t.rttm").write_text(RTTM)
    with pytest.raises(InputError, match="no transcript to give these speakers to"):
        load(rttm)
    assert rows(Recording) == []
    files = rttm, write_transcript(tmp_path / "t.json")
    assert [load(*files), load(*files)] == [[["a transcript of 4 lines", "2 speakers"]], [[]]]
    assert [line.speaker for line in sorted(rows(Line), key=lambda line: line.start)] == ["first"] * 2 + [
        "second"
    ] * 2


def test_chapters_make_one_recording_in_order_and_other_videos_join_when_asked(tmp_path):
    names = ["GX030007.MP4", "GX010007.MP4", "extra.mov"]
    for name in names:
        (tmp_path / name).write_bytes(bytes(range(256)))
    paths = [tmp_path / name for name in names]
    chapters, extra = read_bundles(paths)
    assert ([path.name for path in chapters.media], extra.name) == (["GX010007.MP4", "GX030007.MP4"], "extra")
    assert "GX020007.MP4" in chapters.warnings[0]
    (joined,) = read_bundles(paths, "day", join=True)
    assert [path.name for path in joined.media] == ["GX010007.MP4", "GX030007.MP4", "extra.mov"]
