"""The script in examples/, run as its reader would, against a real server and worker."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchside.db.tables import Item, Recording
from tests.support.contrast import REMARKS, remark_reply
from tests.support.processes import PATIENCE, Server, benchside
from tests.support.world import rows
from tests.workers.media.samples import H264, make

SCRIPT = Path(__file__).parents[2] / "examples" / "study.py"


def write_study(folder):
    """The video is silent, so no speech model is loaded."""
    folder.mkdir()
    make(folder / "rinse.mp4", H264, ["-f", "lavfi", "-i", "color=s=64x48:r=2:d=180"])
    said = dict(enumerate(list(REMARKS)[:3]))
    cues = [f"0{minute}:20.000 --> 0{minute}:28.000\n{text}\n" for minute, text in said.items()]
    (folder / "rinse.vtt").write_text("\n".join(["WEBVTT\n", *cues]))
    spans = [(60 * minute + 20, 60 * minute + 28, "INTENT_REASONING", text) for minute, text in said.items()]
    with (folder / "rinse.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("start", "end", "label", "quote"), *spans])
    return folder


@pytest.mark.slow
def test_the_example_takes_a_study_from_upload_to_leaderboard(world, openai_server, tmp_path):
    openai_server.reply = lambda request: remark_reply(request) if request.schema else "A"
    token, folder = benchside("user", "token", "Owner").stdout.strip(), write_study(tmp_path / "study")
    with Server() as server:
        done = subprocess.run(
            [
                sys.executable,
                SCRIPT,
                server.url,
                folder,
                "--model",
                "openai:m",
                "--conditions",
                "blind",
                "video_only",
            ],
            env=os.environ | {"BENCHSIDE_TOKEN": token},
            input="y\ny\n",
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Go on?") == 2
    [recording] = rows(Recording, Recording.name == "rinse")
    assert [each.state for each in rows(Item, Item.recording_id == recording.id)] == ["accepted"] * 3
    # Each letter is right once in a contrast set.
    assert "m, blind: 33.3% (" in done.stdout
    assert "m, video_only: 33.3% (" in done.stdout
