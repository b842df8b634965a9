import json
import re

import pytest

from benchside.core.errors import InputError
from benchside.db import transaction
from benchside.db.tables import Item, Judgement, ModelResponse, Project, Revision
from benchside.evaluation import hard_items
from benchside.evaluation.leaderboard import captions
from benchside.formats.conditions import BLIND
from benchside.formats.cvrr import read_judged
from benchside.questions import service as questions
from benchside.tasks.registry import TASKS
from tests.support.benchmarks import board_of, exact_judge, film, load_json, write_cvrr, write_predictions
from tests.support.evaluating import evaluate
from tests.support.processes import benchside
from tests.support.world import colleague, rows, save


@pytest.fixture
def dataset(tmp_path):
    return write_cvrr(tmp_path / "CVRR-ES")


def judged_as(*verdicts):
    pairs = [[verdict, {"q": "Q?", "a": "A.", "pred": "P."}] for verdict in verdicts]
    return read_judged(json.dumps(pairs).encode(), "d.json", "d", [])


def test_judge_results_are_scored_as_they_really_come():
    tally = TASKS["cvrr-es"].tally(
        judged_as(
            [{"pred": "Correct", "score": 4.9, "reason": "Wrapped."}],
            {"type": "incorrect", "score": "1"},
            {"pred": "incorrect", "score": 0},
            {"pred": "partially correct", "score": 3},
        )
    )
    assert (tally.n, tally.unparsed, tally.accuracy, tally.figures) == (
        4,
        1,
        pytest.approx(100 / 3),
        {"mean_score": 2},
    )
    assert TASKS["cvrr-es"].tally(judged_as({"pred": "partially correct", "score": 3})).accuracy is None
    with pytest.raises(InputError, match=r"d\.json, row 1: “score” should be a number from 0 to 5"):
        judged_as({"pred": "correct", "score": 50})


def test_predictions_are_judged_once_with_the_benchmarks_flags(openai_server, dataset, tmp_path):
    openai_server.reply = exact_judge
    predictions = write_predictions(tmp_path / "llava", {"And then?": "Nothing.", "Why?": ""})
    command = ("judge", "--pred_path", predictions, "--cvrr_dataset_path", dataset, "--output_dir", "out")
    command += ("--api_key", "judges-key", "--model", "openai:j")
    openai_server.send_next({"choices": []}, 400)
    assert "1 of 4 answers got no verdict" in benchside(*command, expect=1).stderr
    assert "1 empty prediction left out" in benchside(*command).stdout
    benchside(*command)
    assert len(openai_server.requests) == 5
    assert load_json(tmp_path / "out" / "time_order.json")[1] == [
        {"pred": "incorrect", "score": 1, "reason": "Unlike."},
        {"q": "And then?", "a": "Stirring.", "pred": "Nothing."},
    ]
    groups = json.loads(benchside("score", "out", "--json").stdout)["groups"]
    [row] = board_of("CVRR-ES").rows
    assert (row.key.model, row.rank, row.details) == ("llava", 1, ["judged by j", "imported"])
    for name, expected in {"emotions": (2, 100, 5), "time_order": (2, 50, 3)}.items():
        assert (groups[name]["n"], groups[name]["accuracy"], groups[name]["mean_score"]) == expected
        assert (
            row.cells[name].n,
            row.cells[name].value,
            row.metrics.by_column[name]["mean_score"],
        ) == expected

    benchside(*command[:-1], "openai:other")
    assert [row.key.judge for row in board_of("CVRR-ES").rows] == ["j", "other"]


def test_predictions_out_of_order_are_refused(home, dataset, tmp_path):
    file = write_predictions(tmp_path / "m", {}) / "time_order.json"
    save(file, load_json(file)[::-1])
    said = benchside("judge", "--pred_path", file.parent, "--dataset", dataset, expect=1).stderr
    assert "time_order.json, row 1: “Q” should be “What comes first?”" in said
    assert "`benchside judge`" in benchside("score", file.parent, expect=1).stderr


def test_a_model_is_shown_each_dimensions_own_video_and_the_built_in_judge_marks_it(
    openai_server, dataset, tmp_path
):
    film(dataset / "time_order" / "pour.mp4", size="64x48")
    film(dataset / "emotions" / "pour.mp4", size="32x48")
    openai_server.reply = lambda request: "Pouring."
    said = benchside("evaluate", "--dataset", dataset, "--model", "openai:m", "--frames", 2).stdout
    assert "5 answers still to be judged" in said
    shown = {request.text: request.images for request in openai_server.requests}
    assert shown["What comes first?"] == shown["And then?"] != shown["Why?"]
    assert load_json(tmp_path / "m" / "time_order.json")[1] == {"Q": "And then?", "A": "Pouring."}
    assert board_of("CVRR-ES").rows == []

    benchside("judge", "--dataset", "CVRR-ES")
    [row] = board_of("CVRR-ES").rows
    assert (row.rank, row.overall.n, row.key.judge) == (1, 5, "HuggingFaceTB/SmolLM2-135M-Instruct")
    assert "nothing new" in benchside("import", "m").stdout


def test_judge_results_alone_make_a_project(home, tmp_path):
    save(
        tmp_path / "gemini" / "emotions.json",
        [[{"pred": "correct", "score": 4}, {"q": "Q?", "a": "A.", "pred": "P."}]],
    )
    assert "1 answer by gemini" in benchside("import", "gemini").stdout
    assert "nothing new" in benchside("import", "gemini").stdout
    board = board_of("CVRR-ES")
    assert captions.figures(board, board.rows[0], None) == ["Score 4.00"]


@pytest.fixture
def judged(world, openai_server):
    """The two stage1 items, asked without options: one answered rightly, and one not."""
    openai_server.reply = lambda asked: (
        exact_judge(asked) if asked.schema else "Right" if "chill" in asked.text else "No"
    )
    return evaluate(BLIND, task="open", judge="openai:j")


def test_our_own_items_are_asked_without_options_and_judged(judged, world, openai_server):
    assert judged.message == "Answered 2 questions. Judged 2 answers."
    assert not any(re.search("Right|rong", each.text) for each in openai_server.requests if not each.schema)
    assert board_of("default", task="choice").rows == []
    [row] = board_of("default").rows
    assert (row.overall.n, row.overall.value) == (2, 50)
    with transaction() as db:
        assert hard_items.blind_models(db, world.project.id) == []


def test_a_reviewer_overrules_a_verdict_and_the_page_counts_it(judged, world, browser_of):
    reviewer = browser_of(colleague("Reviewer", world.project, "reviewer"))
    for response in rows(ModelResponse):
        [revision] = rows(Revision, Revision.id == response.revision_id)
        url = f"/items/{revision.item_id}/responses/{response.id}/verdict"
        assert reviewer.put(url, data={"verdict": "correct"}).status_code == 200
    assert (
        reviewer.put(
            url.replace(response.id, rows(ModelResponse)[0].id), data={"verdict": "correct"}
        ).status_code
        == 404
    )
    assert sorted(each.verdict for each in rows(Judgement)) == ["correct", "incorrect"]
    assert board_of("default").rows[0].overall.value == 100
    page = f"/projects/{world.project.id}/leaderboard"
    assert "1 of 2 checked verdicts overruled" in reviewer.get(page).text
    assert "Score 3.00" in reviewer.get(f"{page}/export?format=md").text


def test_a_hosted_judge_is_confirmed_first_and_can_be_forbidden(owner, world):
    url = f"/projects/{world.project.id}/runs"
    order = {"task": "open", "model": "builtin", "judge": "openai:j", "setting": str(BLIND)}
    assert "to judge, the answers" in owner.post(url, data=order).text
    with transaction() as db:
        db.get(Project, world.project.id).allows_hosted_models = False
    assert owner.post(url, data=order | {"confirmed": "true"}).is_client_error
    assert rows(ModelResponse) == []


def test_the_built_in_model_is_held_to_a_verdict(home, dataset, tmp_path):
    predictions = write_predictions(tmp_path / "llava", {})
    benchside("judge", "--pred_path", predictions, "--dataset", dataset)
    judgements = rows(Judgement)
    assert len(judgements) == len(rows(ModelResponse))
    assert {(each.verdict, each.score) for each in judgements} <= {("correct", 5), ("incorrect", 0)}


def test_a_kept_answer_keeps_its_verdict(judged, world):
    with transaction() as db:
        item = db.merge(rows(Item, Item.annotation_id == "gloves")[0])
        questions.revise(db, item, 1, None, question="Why the gloves?")
        item.state = "accepted"
    job = evaluate(BLIND, task="open", judge="openai:j")
    assert job.message == "Answered 1 question. Kept 1 earlier answer. Judged 1 answer."
    assert (len(rows(Judgement)), board_of("default").rows[0].overall.value) == (4, 50)
