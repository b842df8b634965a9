"""The real programs that read a published data set, and a model for them to ask."""

import json
import os
import re
import subprocess
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import av
import pytest

from benchside.db.tables import Project
from benchside.publishing import harnesses
from benchside.publishing.rows import HubDataset
from tests.standins.openai import error
from tests.support.processes import PATIENCE, benchside
from tests.support.releasing import REASONS
from tests.support.results import board_of
from tests.support.world import rows
from tests.workers.media.samples import H264, make

ROOT = Path(__file__).parents[2]
OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "WANDB_MODE": "disabled",
}
CLIP_BRIGHTNESS = (105, 180, 75)  # of the first still of the clip that shows each of `REASONS`
RIGHT_OPTION = r"^([A-C])\) (?:For crystals|80s-90s|To be sure)$"
READ_STILLS = """
import json, pathlib, sys
from benchside_scoring.stills import labelled_stills

stills = labelled_stills({"video": "video.mp4", "frame_times": json.loads(sys.argv[1])}, pathlib.Path())
print(json.dumps({label: picture.getpixel((0, 0)) for label, picture in stills}))
"""


class Readers:
    """An environment without Benchside, whose programs run offline and keep their files in `scratch`."""

    def __init__(self, name, scratch, installed_by):
        self.programs, self.scratch = ROOT / f".venv-{name}" / "bin", scratch
        if not (self.programs.parent / f"installed-{name}.txt").exists():
            pytest.skip(f"needs .venv-{name}, which {installed_by} installs")
        scratch.mkdir()

    def run(self, program, *arguments, cwd=None, expect=0, **variables):
        home = {"HOME": str(self.scratch), "PATH": os.environ["PATH"], "OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            [self.programs / program, *map(str, arguments)],
            cwd=cwd or self.scratch,
            env=home | OFFLINE | variables,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    def still_colours(self, picture, options, times):
        """The colour of each still, by its label, that the published code takes from such a video."""
        for path, content in harnesses.files("v1", HubDataset({}, [], "")).items():
            (self.scratch / path).parent.mkdir(exist_ok=True)
            (self.scratch / path).write_bytes(content)
        make(self.scratch / "video.mp4", f"{H264} -crf 1 {options}", ["-f", "lavfi", "-i", picture])
        return json.loads(self.run("python", "-c", READ_STILLS, times).stdout)


def download(folder, *flags):
    """Export v1, and lay it out as Hugging Face's cache does, where each file is a link to a nameless one."""
    benchside("export", "default", "--release", "v1", "--format", "hub", "--out", folder, *flags)
    (blobs := folder.with_name(f"{folder.name} blobs")).mkdir()
    for number, path in enumerate([path for path in folder.rglob("*") if path.is_file()]):
        path.symlink_to(path.rename(blobs / str(number)))
    return folder


def mixed_reply(request):
    """Right, wrong, wordy and unreadable replies, and a failed call. Only its stills tell a set's answer."""
    prompt = request.parts[-1]["text"]
    of_aspirin = re.search(r"\(7\)|(?:ice|was|Why) 7", prompt)
    if REASONS[0] in prompt:
        seen = colours(request)[0].mean() if len(request.parts) > 1 and of_aspirin else 0
        reason = min(zip(CLIP_BRIGHTNESS, REASONS, strict=True), key=lambda each: abs(each[0] - seen))[1]
        letter = re.search(rf"^([A-C])\) {reason}", prompt, re.MULTILINE)[1]
        return (
            f"<think>A, or C?</think>\n\nI looked closely.\n\nThe answer is **{letter}**, as the clip shows."
        )
    right = re.search(RIGHT_OPTION, prompt, re.MULTILINE)[1]
    wrong = "B" if right == "A" else "A"
    replies = {
        "Why ice": ("For crystals.", wrong),
        "prepared?": (f"Not {wrong}, which comes too early.\n\nAnswer: {right}\n\nI hope that helps.", right),
        "inferred?": (f"Either {right} or {wrong}.", f"{right}. Wait, actually the answer is {wrong}."),
        "times?": (right, error(400, f"The answer is {right}.")),
    }
    return next(pair[not of_aspirin] for cue, pair in replies.items() if cue in prompt)


def colours(request):
    """The mean colour of each still."""
    urls = [part["image_url"]["url"] for part in request.parts if part["type"] == "image_url"]
    pictures = (next(av.open(BytesIO(b64decode(url.partition(",")[2]))).decode()) for url in urls)
    return [each.to_ndarray(format="rgb24").mean(axis=(0, 1)) for each in pictures]


def assert_same_requests(sent, own):
    """The same prompts and stills. A clip's times count from its own start, and not the recording's."""

    def in_order(requests):
        described = [(each.parts[-1]["text"], colours(each), each) for each in requests]
        return sorted(described, key=lambda each: (each[0], [colour.mean() for colour in each[1][:1]]))

    for (prompt, stills, request), (own_prompt, own_stills, own_request) in zip(
        in_order(sent), in_order(own), strict=True
    ):
        assert (prompt, len(request.body["messages"]), request.body["temperature"]) == (own_prompt, 1, 0)
        assert [part["type"] for part in request.parts] == [part["type"] for part in own_request.parts]
        assert all(abs(one - other).max() < 4 for one, other in zip(stills, own_stills, strict=True))
        shifts = {theirs - ours for ours, theirs in zip(_times(request), _times(own_request), strict=True)}
        assert len(shifts) == 1
        assert "When was" not in prompt or request.text == own_request.text


def _times(request):
    return [float(time) for time in re.findall(r"^Frame at ([\d.]+)s:$", request.text, re.MULTILINE)]


def run_benchside(server, *flags, dataset="default", expect=1):
    """Benchside's own run, as the model `own`. Return what it sent. A failed call gives exit status 1."""
    server.reply = mixed_reply
    benchside("evaluate", "--dataset", dataset, "--model", "openai:own", *flags, expect=expect)
    sent, server.requests = server.requests, []
    return sent


def board_scores(model, condition):
    """The leaderboard's row, as shares under the names that the harnesses use."""
    board = board_of(rows(Project)[0])
    [row] = [each for each in board.rows if (each.key.model, each.key.setting) == (model, str(condition))]
    return {(name or "accuracy").replace(" ", "_"): cell.value / 100 for name, cell in row.cells.items()}
