import json
import tracemalloc
from io import BytesIO
from zipfile import ZipFile

import pytest

from benchside.core.errors import BenchsideError
from benchside.publishing.delivery import MANIFEST, write_folder, zip_stream

FILES = {"answers.json": b"{}", "data/dev.parquet": b"dev", "lmms_eval/dev.yaml": b"task"}


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


def test_an_unpacked_download_in_a_clone_is_replaced_and_the_users_files_stay(tmp_path):
    ZipFile(BytesIO(b"".join(zip_stream("project", FILES)))).extractall(tmp_path)
    for name in (".gitattributes", "data/mine.csv"):
        (tmp_path / name).write_text("mine")
    write_folder(tmp_path, "project", {"README.md": b"card"})
    assert names(tmp_path) == {MANIFEST, ".gitattributes", "README.md", "data", "data/mine.csv"}


def test_a_folder_that_holds_something_else_is_left_as_it_is(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(BenchsideError, match=r"holds “thesis\.tex”"):
        write_folder(tmp_path, "project", FILES)
    write_folder(out := tmp_path / "out", "project", FILES)
    (out / "leaderboard.html").write_text("mine")
    before = names(tmp_path)
    with pytest.raises(BenchsideError, match="another project’s"):
        write_folder(out, "other", FILES)
    with pytest.raises(BenchsideError, match=r"leaderboard\.html is not Benchside’s"):
        write_folder(out, "project", {"leaderboard.html": b""})
    (out / MANIFEST).write_text("{")
    with pytest.raises(BenchsideError, match="is damaged"):
        write_folder(out, "project", FILES)
    assert names(tmp_path) == before


def test_a_list_of_files_cannot_reach_outside_its_folder(tmp_path):
    (mine := tmp_path / "thesis.tex").write_text("mine")
    write_folder(out := tmp_path / "out", "project", FILES)
    manifest = json.loads((out / MANIFEST).read_text())
    manifest["files"] += ["../thesis.tex", str(mine)]
    (out / MANIFEST).write_text(json.dumps(manifest))
    write_folder(out, "project", FILES)
    assert mine.exists()


def test_an_export_that_is_cut_short_leaves_no_old_answers_and_can_be_repeated(tmp_path):
    write_folder(tmp_path, "project", FILES)
    with pytest.raises(BenchsideError, match="could not be written"):
        write_folder(tmp_path, "project", {"README.md": b"", "clips/gone.mp4": tmp_path / "gone.mp4"})
    assert names(tmp_path) == {MANIFEST, "README.md", "clips"}
    write_folder(tmp_path, "project", FILES)
    assert "README.md" not in names(tmp_path)


def test_a_zip_is_streamed_in_far_less_memory_than_its_size(tmp_path):
    with (video := tmp_path / "video.mp4").open("wb") as file:
        file.truncate(size := 64 * 2**20)
    chunks = zip_stream("project", {"videos/video.mp4": video})
    tracemalloc.start()
    try:
        assert sum(map(len, chunks)) > size
        assert tracemalloc.get_traced_memory()[1] < size / 4
    finally:
        tracemalloc.stop()
