import pytest

from benchside.recordings.chapters import ChapterGroup, group


@pytest.mark.parametrize(
    "files",
    [
        ["GX010042.MP4", "GX020042.MP4", "GX030042.MP4"],
        ["gh010042.mp4", "GH020042.MP4"],
        ["GOPR0042.MP4", "GP010042.MP4", "gp020042.mp4"],
        ["card/GX010042.MP4", "card/GX020042.MP4"],
    ],
)
def test_it_puts_chapters_in_playing_order(files):
    assert group(files[::-1]) == [ChapterGroup(files[0][-12:-4], files, [])]


def test_it_keeps_recordings_apart_though_their_names_sort_together():
    found = group(["GX010042.MP4", "GX010043.MP4", "bench.mov", "GX020042.MP4", "GH020043.MP4"])
    assert [(each.name, len(each.files)) for each in found] == [
        ("GX010042", 2),
        ("GX010043", 1),
        ("bench", 1),
        ("GH020043", 1),
    ]


@pytest.mark.parametrize(
    "files",
    [
        ["GX010042.MP4", "GX010042.MP4"],
        ["head/GX010042.MP4", "tripod/GX020042.MP4"],
        ["GX010042.MP4", "GX020042.THM"],
        ["GX010042.MP4", "GX020042 copy.MP4"],
        ["part1.mp4", "part2.mp4"],
    ],
)
def test_it_joins_nothing_else(files):
    assert [each.files for each in group(files)] == [[name] for name in files]


@pytest.mark.parametrize(
    ("files", "missing"),
    [
        (["GX010042.MP4", "GX040042.MP4"], ["GX020042.MP4", "GX030042.MP4"]),
        (["gh020042.mp4"], ["GH010042.MP4"]),
        (["GP010042.MP4"], ["GOPR0042.MP4"]),
    ],
)
def test_it_names_each_missing_chapter(files, missing):
    (found,) = group(files)
    assert [warning.split()[0] for warning in found.warnings] == missing
