"""The published files give their authors' figures, to the printed digits."""

import json

import pytest

from benchside.evaluation.leaderboard import captions
from benchside.formats.files import read_file
from benchside.formats.perceptioncomp import LETTERS, read_results
from benchside.tasks.registry import TASKS
from tests.support.benchmarks import board_of
from tests.support.processes import benchside

DIMENSIONS = {
    "interpretation_of_visual_context": "63.00 3.54",
    "interpretation_of_social_context": "64.29 3.56",
    "non_existent_actions_with_non_existent_scene_depictions": "49.64 3.11",
    "non_existent_actions_with_existent_scene_depictions": "57.25 3.37",
    "partial_actions": "67.48 3.68",
    "fine_grained_action_understanding": "51.61 3.21",
    "continuity_and_object_instance_count": "36.16 2.66",
    "time_order_understanding": "45.39 3.20",
    "understanding_emotional_context": "47.26 2.95",
    "unusual_and_physically_anomalous_activities": "60.00 3.38",
    "multiple_actions_in_a_single_video": "43.08 2.99",
}


def scored(*arguments):
    return json.loads(benchside("score", *arguments, "--json").stdout)


@pytest.mark.parametrize(
    ("model", "accuracy", "failed"), [("gemini-3-flash-preview", "45.96", 33), ("gpt-5.2", "40.75", 0)]
)
def test_perceptioncomp(shared, model, accuracy, failed):
    folder = shared / "perceptioncomp"
    score = scored(folder / f"Results-{model}.json", "--gt", folder / "1-1114.json")
    assert (score["n"], f"{score['accuracy']:.2f}", score["failed"]) == (1114, accuracy, failed)
    assert score["groups"]["shopping"]["n"] == 197
    assert [each["n"] for each in score["categories"].values()] == [448, 457, 209]


def test_perceptioncomps_rule_reads_the_published_letters(shared):
    answers = read_results(read_file(shared / "perceptioncomp" / "Results-gpt-5.2.json"), "results", [])
    choices = dict.fromkeys(LETTERS, "")
    agreeing = sum(
        TASKS["perceptioncomp"].read(each.reply, choices) == LETTERS[each.choice] for each in answers
    )
    assert agreeing == 1114


def test_perceptioncomps_own_faults_are_reported(shared):
    findings = json.loads(benchside("audit", shared / "perceptioncomp" / "1-1114.json", "--json").stdout)[
        "findings"
    ]
    own = [each["message"] for each in findings if each["check"] == "discrepancy"]
    assert (sum("answer_id" in each for each in own), sum("sixth" in each for each in own)) == (10, 1)


def test_the_leaderboard_holds_every_published_row(home, shared):
    benchside("import", shared / "perceptioncomp")
    board = board_of("PerceptionComp")
    gpt, gemini = board.rows
    assert (gpt.rank, f"{gpt.overall.value:.2f}", gpt.cells["difficulty 3"].n) == (1, "40.75", 209)
    assert (gemini.rank, gemini.overall.n, captions.figures(board, gemini, None)) == (
        None,
        1114,
        ["as published 46.0"],
    )


def test_cvrr_es(shared):
    groups = scored("--judge_results_path", shared / "cvrr-es" / "judge-results")["groups"]
    assert {
        name: f"{each['accuracy']:.2f} {each['mean_score']:.2f}" for name, each in groups.items()
    } == DIMENSIONS


def test_spacewalk_step_recognition(shared):
    folder = shared / "spacewalk18"
    score = scored(
        "--gt",
        folder / "step_recognition_val.json",
        "--pred",
        folder / "step_recognition_val_predictions.json",
    )
    assert f"{score['accuracy']:.2f} {score['map']:.5f} {score['iou']:.5f}" == "48.05 51.70626 25.43329"


def test_spacewalk_retrieval(shared):
    folder = shared / "spacewalk18"
    score = scored("--gt", folder / "retrieval_val.json", "--pred", folder / "retrieval_val_predictions.json")
    assert f"{score['accuracy']:.2f}" == "69.95"
