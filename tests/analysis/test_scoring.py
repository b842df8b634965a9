import json

import pytest
import typer
from typer.testing import CliRunner

from benchside.analysis.scoring import Tally, count_rule_differences, score
from benchside.cli.score import score as score_command
from benchside.errors import InputError
from benchside.formats.eval_results import ResultRow, Results, write_results


def row(response, stage="stage1", letters="ABC"):
    choices = {letter: f"reason {number}" for number, letter in enumerate(letters)}
    return ResultRow(f"x:{stage}", "x", stage, "PLAN", "Why?", choices, "B", "", response, None)


def save(path, *rows):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(write_results(Results("bench", "model", "", rows)))
    return path


def run(*arguments):
    app = typer.Typer()
    app.command()(score_command)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_it_counts_wrong_unparsed_and_failed_rows_apart():
    replies = ["B", "A", "A", "No idea", "", "", None, None, None, None]
    tally = score(map(row, replies)).overall
    assert tally == Tally(n=10, correct=1, unparsed=3, failed=4, accuracy=10, chance=pytest.approx(100 / 3))
    assert tally.wrong == 2


def test_it_averages_chance_over_each_rows_own_options():
    assert score([row("B", letters="AB"), row("B", letters="ABCD")]).overall.chance == 37.5


def test_it_lists_groups_in_stage_order():
    rows = [row("B", stage) for stage in ("shopping", "interview", "stage3", "stage1", "stage3")]
    groups = score(rows).groups
    assert [(name, tally.n) for name, tally in groups.items()] == [
        ("stage1", 1),
        ("stage3", 2),
        ("interview", 1),
        ("shopping", 1),
    ]


def test_it_scores_no_rows_as_zero():
    assert score([]).overall == Tally(0, 0, 0, 0, 0, 0)


def test_it_counts_the_rows_on_which_the_rules_differ():
    rows = [row("B"), row("The answer is B, not A."), row("b"), row(None)]
    assert (score(rows).overall.correct, score(rows, strict=True).overall.correct) == (3, 1)
    assert count_rule_differences(rows) == 2


def test_it_prints_json_for_a_folder_and_counts_each_file_once(tmp_path):
    first = save(tmp_path / "one" / "eval_results.json", row("B"), row("b", "stage2"))
    save(tmp_path / "two" / "eval_results_no_video.json", row(None))
    (tmp_path / "one" / "vqa.json").write_text("[]")

    report = json.loads(run(tmp_path, first, "--json", "--strict"))

    assert [report[key] for key in ("n", "correct", "unparsed", "failed")] == [3, 1, 1, 1]
    assert report["accuracy"] == 100 / 3
    assert report["groups"]["stage1"]["accuracy"] == 50
    assert report["rule_differences"] == 1


def test_it_prints_a_table_for_each_file_and_their_combination(tmp_path):
    first = save(tmp_path / "[red]first.json", row("b", "[/bold]:smile:"))
    second = save(tmp_path / "second.json", row("A"))

    output = run(first, second)

    assert str(first) in output
    assert "[/bold]:smile:" in output
    totals = [line.split()[1:] for line in output.splitlines() if line.startswith("overall")]
    assert totals[2] == ["2", "1", "1", "0", "0", "50.0%", "33.3%"]
    assert "differ on 1 of 2 rows" in output


def test_it_says_why_there_is_nothing_to_score(tmp_path):
    with pytest.raises(InputError, match="holds no eval_results"):
        run(tmp_path)
    with pytest.raises(InputError, match=r"gone\.json cannot be read"):
        run(tmp_path / "gone.json")
    with pytest.raises(InputError, match="has no rows"):
        run(save(tmp_path / "empty.json"))
