"""The tutorial's own commands, in order, with the small models. Its browser steps are done over HTTP."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import httpx2
import pyarrow.parquet
import pytest
from rapidfuzz import fuzz

from benchside.db.tables import Item, Job, Project, Recording, Release, Span
from tests.questions.bench import change
from tests.support.desk import Reviewer
from tests.support.processes import PATIENCE, Server, command_line, eventually
from tests.support.studio import Studio
from tests.support.world import PASSWORD, rows

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text()
# The test transcribes only the part that holds the three remarks.
CUT, SHORTER_CUT = "-t 180", "-ss 48 -t 104"
TITLE = "Weighing for a titration"


def sections():
    _, *parts = re.split(r"^## (?:\d+\. )?(.+)", TUTORIAL, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def commands_in(text):
    return "".join(re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


def run(commands):
    program = f'benchside() {{ {shlex.join(map(str, command_line([])))} "$@"; }}\n'
    done = subprocess.run(
        ["bash", "-euc", program + commands],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def recording():
    return rows(Recording, Recording.name == "weighing")[0]


def its_items(*conditions):
    return rows(Item, Item.recording_id == recording().id, *conditions)


def label(browser, text):
    [project] = rows(Project, Project.name == "default")
    change(project, protocol={"question_temperature": 0})  # or the small model declines remarks at random
    studio = Studio(browser, recording())
    for remark, name in re.findall(r"^\| \d:\d\d \| (.+?) \| `\d`, for (\w+) \|", text, re.MULTILINE):
        likeness = [fuzz.token_set_ratio(remark, line["text"]) for line in studio.lines]
        line = likeness.index(max(likeness))
        span = studio.new_span((line, 0), (line, len(studio.lines[line]["text"])), labels=[name])
        studio.send(spans=[span]).raise_for_status()


def review(browser, text):
    """The small model's wording may fail a check, so the answers that the tutorial offers are typed in."""
    while waiting := its_items(Item.state == "draft"):
        reviewer = Reviewer(browser, waiting[0])
        question = f"Why does the person do this, in clip {len(waiting)}?"
        answers = re.findall(r"^- (So that .+)", text, re.MULTILINE)
        reviewer.edit(question=question, options=answers).raise_for_status()
        reviewer.decide("accepted").raise_for_status()


def write_card(browser, text):
    [release] = rows(Release, Release.project_id == recording().project_id)
    assert f"“{TITLE}”" in text
    page = browser.get(f"/releases/{release.id}/card").text
    version = re.search(r'name="version" value="([^"]*)"', page)[1]
    browser.put(
        f"/releases/{release.id}/card/title", data={"text": TITLE, "version": version}
    ).raise_for_status()


AFTER_THE_COMMANDS = {
    "Label the remarks": label,
    "Review the questions": review,
    "Freeze a release and describe it": write_card,
}


@pytest.mark.slow
def test_the_tutorial_leads_from_a_camera_file_to_a_benchmark_that_can_be_scored(home, tmp_path):
    steps = sections()
    # The server and the test's own folder take the place of this step's commands.
    assert commands_in(steps.pop("Start Benchside")).startswith("scripts/start\n")
    with (
        Server("--demo") as server,
        httpx2.Client(base_url=server.url, headers={"Origin": server.url}, timeout=PATIENCE) as browser,
    ):
        browser.post(server.link, data={"name": "Owner", "password": PASSWORD})
        eventually(lambda: not any(job.unfinished for job in rows(Job)), PATIENCE)
        printed = ""
        for heading, text in steps.items():
            printed += run(commands_in(text).replace(CUT, SHORTER_CUT))
            if step := AFTER_THE_COMMANDS.get(heading):
                step(browser, text)
        leaderboard = browser.get(f"/projects/{recording().project_id}/leaderboard").text

    [advice] = re.findall(r"^weighing, questions: No span.+", TUTORIAL, re.MULTILINE)
    assert advice in printed
    assert len(rows(Span, Span.recording_id == recording().id)) == 3
    accepted, folder = its_items(Item.state == "accepted"), tmp_path / "benchmark"
    published = [
        row for part in folder.glob("data/*") for row in pyarrow.parquet.read_table(part).to_pylist()
    ]
    assert len(published) == len(accepted) > 0
    assert all((folder / row["video"]).stat().st_size for row in published)
    assert f"# {TITLE}" in (folder / "README.md").read_text()
    assert "SmolLM2-135M-Instruct" in leaderboard
    [answers] = tmp_path.glob("results/predictions/*.json")
    assert set(json.loads(answers.read_text())) == {row["id"] for row in published}
