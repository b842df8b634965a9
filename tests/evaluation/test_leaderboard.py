import pytest
from benchside.evaluation.leaderboard import leaderboard

from benchside.db import transaction
from benchside.evaluation import service as evaluation
from benchside.jobs.models import JobState
from benchside.questions.models import Item
from benchside.recordings.service import Selection
from tests.support.desk import Reviewer
from tests.support.world import rows


def answer(world, model, reply):
    with transaction() as db:
        job = evaluation.start_run(
            db, Selection(world.project, [world.recording]), evaluation.Evaluation(model=model)
        )
        for response in evaluation.unanswered(db, evaluation.run_of(db, job.id)):
            response.reply = reply(response.correct_letter)
            response.error = None if response.reply else "The call failed."
        job.state = JobState.DONE


def board(world):
    with transaction() as db:
        return leaderboard(db, world.project.id)


def test_it_ranks_models_by_their_latest_answers_beside_chance(world):
    answer(world, "openai:a", lambda right: right)
    answer(world, "openai:a", lambda right: "No idea.")
    answer(world, "openai:b", lambda right: right)
    result = board(world)
    assert [(column.stage, column.n) for column in result.columns] == [
        ("stage1", 2),
        ("stage2", 1),
        (None, 3),
    ]
    assert result.columns[0].chance == pytest.approx(100 / 3)
    totals = [
        (entry.model, entry.score.overall.correct, entry.score.overall.unparsed) for entry in result.entries
    ]
    assert totals == [("openai:b", 3, 0), ("openai:a", 0, 3)]


def test_a_failed_run_is_incomplete_and_hides_no_earlier_answer(world):
    answer(world, "openai:a", lambda right: right)
    for model in ("openai:a", "openai:b"):
        answer(world, model, lambda right: None)
    assert [(entry.complete, entry.score.overall.failed) for entry in board(world).entries] == [
        (True, 0),
        (False, 3),
    ]


def test_an_answer_to_an_earlier_wording_does_not_count(owner, world):
    answer(world, "openai:a", lambda right: right)
    reviewer = Reviewer(owner, rows(Item, Item.group == "stage1")[0])
    reviewer.edit(question="New?")
    reviewer.decide("accepted")
    (entry,) = board(world).entries
    assert (entry.score.overall.n, entry.unasked) == (2, 1)
    assert "Incomplete: 1 item not asked" in owner.get(f"/projects/{world.project.id}/leaderboard").text
