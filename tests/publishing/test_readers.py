"""An exported data set, read by the real `datasets`, mlcroissant and Inspect."""

import json
from dataclasses import asdict

import pytest

from benchside.formats.conditions import BLIND, VIDEO_ONLY
from benchside.formats.hub import read_rows
from tests.support.processes import benchside
from tests.support.readers import Readers, assert_same_requests, board_scores, download, run_benchside
from tests.support.releasing import make_release

pytestmark = pytest.mark.slow

READ_ROWS = """
import json, os, datasets, mlcroissant

loaded, described = datasets.load_dataset(os.getcwd()), mlcroissant.Dataset("croissant.json")
records = {split: list(described.records(split)) for split in loaded}
print(json.dumps([{split: rows.to_list() for split, rows in loaded.items()}, records], default=bytes.decode))
"""


@pytest.fixture
def readers(tmp_path):
    return Readers("readers", tmp_path / "elsewhere", installed_by=".ci/run")


def run_inspect(readers, server, folder, *arguments):
    """Return the path of the log."""
    model = {"LOCAL_BASE_URL": server.url, "LOCAL_API_KEY": "unused"}
    command = (
        "eval",
        folder / "inspect_task.py",
        "--model",
        "openai-api/local/inspected",
        "--display",
        "none",
    )
    readers.run("inspect", *command, *arguments, **model)
    [log] = (readers.scratch / "logs").iterdir()
    return log


def test_inspect_sends_what_benchside_sends_and_reaches_its_score(readers, openai_server, tmp_path):
    make_release(tmp_path / "source")
    folder = download(tmp_path / "data set")
    own = run_benchside(openai_server, "--only-video")
    expected = board_scores("own", VIDEO_ONLY)
    by_stage = {
        "stage1_contrast": 4 / 6,
        "stage1_written": 1 / 2,
        "stage2": 1,
        "stage3": 0,
        "interview": 1 / 2,
    }
    assert expected == pytest.approx({"accuracy": 8 / 14, "whole_sets": 1 / 2, **by_stage})

    log = run_inspect(readers, openai_server, folder, "--log-format", "json")
    assert_same_requests(openai_server.requests, own)
    [score] = json.loads(log.read_bytes())["results"]["scores"]
    reported = {name: each["value"] for name, each in score["metrics"].items()}
    assert reported == pytest.approx(expected | {"stage1": 5 / 8})
    benchside("import", log, "--model", "inspected")
    assert board_scores("inspected", VIDEO_ONLY) == expected


def test_hidden_answers_load_and_give_a_log_that_only_the_owners_can_score(readers, openai_server, tmp_path):
    make_release(tmp_path / "source")
    folder = download(tmp_path / "data set", "--dev", "titration", "--hide-answers")
    loaded, records = json.loads(readers.run("python", "-c", READ_ROWS, cwd=folder).stdout)
    assert set(loaded) == {"dev", "test"}
    for split, found in loaded.items():
        rows = [asdict(row) for row in read_rows((folder / f"data/{split}.parquet").read_bytes(), split)]
        assert found == rows
        assert records[split] == [{f"{split}/{name}": value for name, value in row.items()} for row in rows]

    own = run_benchside(openai_server, "--no-video", "--no-text", dataset="aspirin", expect=0)
    log = run_inspect(readers, openai_server, folder, "-T", "blind=true", "--no-log-images")
    assert [len(each.parts) for each in openai_server.requests] == [1] * len(own)
    header = json.loads(readers.run("inspect", "log", "dump", "--header-only", log).stdout)
    assert header["status"] == "success"
    assert not header.get("results", {}).get("scores")
    benchside("import", log, "--model", "inspected")
    assert board_scores("inspected", BLIND) == board_scores("own", BLIND)


def test_a_still_is_the_frame_at_its_time(readers):
    """Frame n is as bright as 4n. The times need seeking, decoding onwards, and the last frame held."""
    picture = "color=s=64x48:r=2:d=30,format=rgb24,geq=r=4*N:g=4*N:b=4*N"
    frames = {0: 0, 0.5: 1, 3: 6, 12.5: 25, 16: 32, 23.5: 47, 29.5: 59, 31: 59, 45: 59}
    found = readers.still_colours(picture, "-g 16", list(frames))
    assert found == {f"Frame at {time}s:": pytest.approx([4 * n] * 3, abs=1) for time, n in frames.items()}
