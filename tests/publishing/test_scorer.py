"""The published score.py, run with nothing but the standard library."""

import json
import random
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from benchside.analysis.items import STAGES, title_with_id
from benchside.analysis.scoring import score
from benchside.formats.eval_results import ResultRow
from benchside.formats.hub import HubRow
from benchside.publishing import harnesses
from benchside.publishing.rows import HubDataset

OPTIONS = ["To cool it", "To mix it", "To weigh it"]
REPLIES = (
    "{}",
    "({})",
    "<think>A or B?</think>\n\nThe answer is **{}**.",
    "A seems likely. Wait, actually the answer is {}.",
    "答案是{}",
    "To mix it, I think.",
    "Either A or B.",
    "",
    None,
)


def row(number, **changes):
    """The first sixty are in contrast sets."""
    in_a_set = number < 60
    plain = HubRow(
        id=f"q{number}",
        stage="stage1" if in_a_set else STAGES[number % 4],
        question=f"Why {number // 3 if in_a_set else number}?",
        options=OPTIONS,
        answer="ABC"[number % 3],
        prompt="",
        video="",
        frame_times=[],
        recording="",
        contrast_set=f"set{number // 3}" if in_a_set else None,
        labels=[],
    )
    return replace(plain, **changes)


def run_scorer(folder, splits, answers):
    dataset = HubDataset(splits, [], "")
    for path, content in (dataset.files() | harnesses.files("v1", dataset)).items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(content)
    if answers is not None:
        (folder / "mine.json").write_text(answers if isinstance(answers, str) else json.dumps(answers))
    command = [sys.executable, "-I", "-S", folder / "score.py", folder / "mine.json"]
    return subprocess.run(command, capture_output=True, text=True)


def test_it_counts_as_benchside_does(tmp_path):
    rows, chance = [row(number) for number in range(200)], random.Random(0)
    forms = {each.id: chance.choice(REPLIES) for each in rows}
    letters = {each.id: chance.choice(each.answer * 5 + "ABC") for each in rows}
    replies = {id: form and form.format(letters[id]) for id, form in forms.items()}
    choices = dict(zip("ABC", OPTIONS, strict=True))
    unused = {"annotation_id": "", "category": "", "prompt": "", "usage": None}
    own = score(
        ResultRow(
            key=each.id,
            stage=each.stage,
            question=each.question,
            choices=choices,
            correct_letter=each.answer,
            response=replies[each.id],
            **unused,
        )
        for each in rows
    )
    printed = run_scorer(tmp_path, {"test": rows}, replies).stdout
    tallies = {"Overall": own.overall, "Whole contrast sets": own.whole_sets}
    tallies |= {title_with_id(stage): each for stage, each in own.groups.items()}
    tallies |= {f"Why, {kind}": each for kind, each in own.kinds.items()}
    assert all(0 < each.correct < each.n for each in tallies.values())
    assert dict(re.findall(r"(\w.*?)  +([\d.]+%.*)", printed)) == {
        name: f"{each.accuracy:.1f}%  {each.correct} of {each.n}" for name, each in tallies.items()
    }
    assert f"{own.overall.unparsed} named no option, and {own.overall.failed} had no reply" in printed


def test_an_options_exact_text_is_that_option(tmp_path):
    rows = [row(61, options=["10 mM", "10 mm", "1 m"])]
    assert "100.0%" in run_scorer(tmp_path, {"test": rows}, {"q61": "10 mm"}).stdout


def test_each_split_is_scored_apart_and_may_be_left_out(tmp_path):
    splits = {"test": [row(60)], "dev": [row(61)]}
    both = run_scorer(tmp_path, splits, {"q60": "A", "q61": "A"}).stdout
    assert re.findall(r"(\w+) split\n  Overall +(\S+)", both) == [("dev", "0.0%"), ("test", "100.0%")]
    assert both.startswith(run_scorer(tmp_path, splits, {"q61": "A"}).stdout + "The test split")


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (
            '{"q0": "A", "q0": "B", "q9": "A"}',
            "Unknown ids: 'q9'.\nRepeated ids: 'q0'.\nMissing ids: 'q1', 'q2'.",
        ),
        ({f"x{number}": "A" for number in range(25)}, "'x19' and 5 more."),
        ({"q0": 0, "q1": "B", "q2": ["C"]}, "must be text or null.\nOther ids: 'q0', 'q2'."),
        ('[["q0", "A"]]', "must hold a JSON object"),
        ("{}", "must hold a JSON object"),
        ('{"q0": ', "is not JSON: Expecting value: line 1"),
        (None, "No such file"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, answers, message):
    done = run_scorer(tmp_path, {"test": [row(0), row(1), row(2)]}, answers)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"{tmp_path / 'mine.json'} was not scored. ")
    assert message in done.stderr


@pytest.mark.parametrize("others", [{}, {"dev": [row(61)]}])
def test_hidden_answers_get_no_score(tmp_path, others):
    done = run_scorer(tmp_path, {"test": [row(60, answer=None)], **others}, {"q60": "A"})
    assert (done.returncode, done.stdout) == (1, "")
    assert "The test answers are hidden" in done.stderr


@pytest.mark.parametrize(("name", "task"), [('Lab "2": $x/../', "lab_2_x"), ("实验", "benchmark")])
def test_any_name_gives_a_plain_task_name(name, task):
    files = harnesses.files(name, HubDataset({"test": [row(0)], "dev": [row(1)]}, [], ""))
    endings = ("", "_blind", "_dev", "_dev_blind")
    assert {path for path in files if path.endswith(".yaml")} == {
        f"lmms_eval/{task}{e}.yaml" for e in endings
    }
    assert f'NAME = "{task}"' in files["inspect_task.py"].decode()
