"""Three people edit at random through the page's own scripts, which check what happens to their work."""

import json
import random
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

from benchside.db import transaction
from benchside.formats.clip_states import StateRow
from benchside.formats.scenes import SceneRow
from benchside.formats.timeline import Entry
from benchside.timeline import clip_states, entries, scenes
from tests.support.world import colleague

CLIENTS = Path(__file__).parents[1] / "scripts" / "timeline-clients.js"


def rerun(recording, seed):
    """Some rows come out as they did before, and some do not."""
    chance = random.Random(seed)
    periods = list(pairwise([0, 10, chance.choice([18, 20]), 30, 38]))
    rows = [(start, end, chance.choice(["Pours", "Pours", "Stirs"])) for start, end in periods]
    with transaction() as db:
        entries.replace(db, recording.id, [Entry(*row) for row in rows], "a model")
        scenes.replace(db, recording.id, [SceneRow(text, start, end) for start, end, text in rows], "a model")
        clip_states.replace(db, recording.id, [StateRow(*row, "Works") for row in rows], "a model")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("seed", range(3))
def test_all_end_equal_and_no_confirmed_edit_vanishes_unasked(world, browser_of, seed):
    people = [browser_of(colleague(name, world.project, "reviewer")) for name in "ABC"]
    rerun(world.recording, seed)

    def answer(message):
        if "rerun" in message:
            return rerun(world.recording, message["rerun"])
        url = f"/recordings/{world.recording.id}/timeline/{message['path']}"
        reply = people[message["person"]].request(message["method"], url, json=message.get("body"))
        return {"status": reply.status_code, "body": reply.json() if reply.is_success else reply.text}

    tally = None
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", "--no-warnings", CLIENTS, str(seed)], **pipes) as clients:
        for message in map(json.loads, clients.stdout):
            if not (tally := message.get("tally")):
                print(json.dumps(answer(message)), file=clients.stdin, flush=True)
    assert clients.returncode == 0
    assert all(tally.values()), tally
