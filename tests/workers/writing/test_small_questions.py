import json
from dataclasses import replace

import pytest

from benchside.core.times import Period
from benchside.prompts.catalog import PROMPTS, PromptSet
from benchside.prompts.context import SourceSpan, TimedText, WriterContext
from benchside.prompts.questions import question_request, small_stage2_request
from benchside_workers.providers.base import Reply
from benchside_workers.writing.questions import DeclinedError, draft_question

TASKS = ["Chills the flask", "Stirs the mixture", "Chills the flask again", "Filters the crystals"]
ACTIONS = [TimedText(Period(100 * n, 100 * n + 95), task) for n, task in enumerate(TASKS)]
CONTEXT = WriterContext("a chemistry experiment", Period(0, 400), ["Make a dye."], ACTIONS, small=True)
REMARK = SourceSpan(
    "stage1", "on ice so it doesn't fall apart.", Period(10, 20), before="Acid is in. It goes"
)


def draft(stage, quote, **reply):
    source = SourceSpan(stage, quote, Period(10, 20))
    return draft_question(lambda *_: Reply(json.dumps(reply), "small", 1, 1), CONTEXT, source)


def test_the_model_reads_only_the_sentence_of_the_remark():
    request = question_request(CONTEXT, REMARK)
    assert request.text == "Earlier words: It goes\nRemark: on ice so it doesn't fall apart."
    assert request.opening == "So that it doesn't fall"


def test_a_reviewers_note_frees_the_opening():
    assert question_request(CONTEXT, replace(REMARK, note="Begin with To.")).opening == ""


def test_a_projects_own_templates_still_get_the_goal_and_the_plan():
    prompts = PromptSet().with_texts(PROMPTS["stage1_small"], {"stage1_small.txt": "{goal}{time}{summaries}"})
    prompts = prompts.with_texts(PROMPTS["stage2_small"], {"stage2_small.txt": "{field}: {quote}"})
    context = replace(CONTEXT, prompts=prompts)
    request = question_request(context, REMARK)
    assert (request.text, request.examples[0].text) == ("Make a dye.", "")
    assert small_stage2_request(context, REMARK, ACTIONS[3]).text == f"a chemistry experiment: {REMARK.quote}"


def test_it_keeps_an_answer_from_the_remark():
    written = draft("stage1", "On ice, or I lose the salt.", answer="Or I lose the salt.", question="?")
    assert written.answer == "Or they lose the salt."


def test_it_keeps_a_reason_that_the_question_repeats():
    answer, question = "To keep the flask cold.", "Why do they keep the flask cold?"
    assert (
        draft("stage1", "Ice helps to keep the flask cold.", answer=answer, question=question).answer
        == answer
    )


@pytest.mark.parametrize(
    ("answer", "reason"),
    [("To speed up the reaction.", "is not in the remark"), ("To stir the flask.", "only repeats the act")],
)
def test_it_declines_a_remark_without_a_reason(answer, reason):
    with pytest.raises(DeclinedError, match=reason):
        draft("stage1", "Now I stir the flask.", answer=answer, question="Why do they stir the flask?")


def test_a_plan_is_asked_about_at_the_step_that_it_serves():
    written = draft("stage2", "I chill the flask now so that I can filter from the flask.", question="When?")
    assert (Period.parse(written.answer), written.current_point) == (Period(0, 95), Period(300, 395))


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ("Next I will chill the flask.", "no words in the remark that say what the act is for"),
        ("I fold a paper for the crystals.", "No action of the timeline at the time of the remark"),
        ("I chill it so that the flask is cold.", "No later action .* “Chills the flask” is for"),
    ],
)
def test_it_declines_a_plan_that_links_no_two_actions(plan, reason):
    with pytest.raises(DeclinedError, match=reason):
        draft("stage2", plan)
