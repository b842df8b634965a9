import json

import pytest
import typer
from typer.testing import CliRunner

from benchside.analysis.scoring import Tally, count_rule_differences, score
from benchside.cli.score import score as score_command
from benchside.core.errors import InputError
from benchside.formats.eval_results import EvalResults, ResultRow, write_results
from tests.support import results
from tests.support.published import item


def row(response, stage="stage1", letters="ABC"):
    choices = {letter: f"reason {number}" for number, letter in enumerate(letters)}
    return ResultRow(f"x:{stage}", "x", stage, "PLAN", "Why?", choices, "B", "", response, None)


def save(path, *rows):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(write_results(EvalResults("bench", "model", "", rows)))
    return path


def run(*arguments):
    app = typer.Typer()
    app.command()(score_command)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_it_counts_wrong_unparsed_and_failed_rows_apart():
    replies = ["B", "A", "A", "No idea", "", "", None, None, None, None]
    tally = score(map(row, replies)).overall
    assert tally == Tally(
        n=10, correct=1, wrong=2, unparsed=3, failed=4, accuracy=10, chance=pytest.approx(100 / 3)
    )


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
    assert score([]).overall == Tally(0, 0, 0, 0, 0, 0, 0)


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
    assert report["parser_version"] == 2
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


ITEMS = [item(f"s{number}", "stage1", "Right", "Wrong", "Worse") for number in range(4)]


def test_it_scores_circular_runs_by_item_and_shows_letter_bias(tmp_path):
    for repeat in ("_run1", "_run2"):
        results.write_results(
            tmp_path, ITEMS, "m", lambda n, key: "A" if n else key, ending=repeat, circular=True
        )
    report = json.loads(run(tmp_path, "--json"))
    assert (report["n"], report["accuracy"]) == (24, 50)
    assert [report["circular"][key] for key in ("n", "accuracy", "chance")] == pytest.approx(
        [8, 25, 100 / 27]
    )
    assert "Letters chosen: A 83.3%, B 8.3%, C 8.3%. The right answers were A 33.3%, " in run(tmp_path)


def test_one_models_blind_misses_filter_every_file(tmp_path):
    results.write_results(
        tmp_path, ITEMS, "Org/m", lambda n, key: [key, key, "Eh?", results.wrong(n, key)][n]
    )
    results.write_results(tmp_path, ITEMS, "Org/m", results.right_on([1, 2, 3]), ending="_temp1.0_run1")
    sighted = results.write_results(tmp_path, ITEMS, "other", results.right_on([0, 1, 2]), results.VIDEO)
    report = json.loads(run(sighted, "--hard-only", "--json"))
    assert (report["n"], report["correct"], report["hard_by"]) == (2, 1, "Org/m")

    results.write_results(tmp_path, ITEMS, "other", results.wrong, ending="2")
    with pytest.raises(InputError, match="Several models have run blind here: Org/m, other"):
        run(sighted, "--hard-only")
    assert json.loads(run(sighted, "--hard-by", "openai:other", "--json"))["n"] == 4
    with pytest.raises(InputError, match=r"holds no blind run .* by third"):
        run(sighted, "--hard-by", "third")


def test_an_item_that_was_edited_after_the_blind_run_is_not_hard(tmp_path):
    results.write_results(tmp_path, ITEMS, "m", results.wrong)
    edited = [ITEMS[0] | {"question": "Why?"}, ITEMS[1] | {"incorrect_answer1": "New"}, *ITEMS[2:]]
    sighted = results.write_results(tmp_path, edited, "m", results.right, results.VIDEO)
    assert json.loads(run(sighted, "--hard-only", "--json"))["n"] == 2
