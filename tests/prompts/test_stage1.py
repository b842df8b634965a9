from dataclasses import replace

import pytest
from pydantic import ValidationError

from benchside.prompts.request import Video
from benchside.prompts.stage1 import Distractors, Draft, Remark, distractor_request, question_request

REMARK = Remark("On ice, or it falls apart.", "a chemistry experiment", "Make a dye.", "Acid is in.", None)
DRAFT = Draft(question="Why the ice?", answer="To keep the salt stable.", rationale="They fear decay.")


def test_it_shows_the_writer_the_remark_with_its_context_and_video():
    video = Video(media=None, start=10, end=40)
    request = question_request(replace(REMARK, video=video))
    assert all(part in request.text for part in (REMARK.quote, REMARK.field, REMARK.goal, REMARK.before))
    assert (request.video, request.schema, request.temperature) == (video, Draft, 0.2)


def test_it_keeps_the_writer_of_distractors_blind():
    request = distractor_request(replace(REMARK, video=Video(media=None, start=10, end=40)), DRAFT)
    assert all(part in request.text for part in (DRAFT.question, DRAFT.answer, REMARK.goal))
    assert not any(part in request.text for part in (REMARK.quote, REMARK.before, DRAFT.rationale))
    assert (request.video, request.schema, request.temperature) == (None, Distractors, 0.8)


def test_it_leaves_out_context_that_is_empty():
    text = question_request(replace(REMARK, goal=" \n", before="")).text
    assert "Goal" not in text
    assert "Earlier" not in text


def test_it_keeps_braces_and_backslashes_as_text():
    quote = r"Set {goal} to {0} and {{x}}, \1 \g<0> {"
    assert quote in question_request(replace(REMARK, quote=quote)).text


def test_it_keeps_the_start_of_a_long_goal_and_the_end_of_what_came_before():
    padding = "word " * 100_000
    text = question_request(replace(REMARK, goal=f"FIRST {padding}", before=f"{padding} LAST")).text
    assert "FIRST" in text
    assert "LAST" in text
    assert len(text) < 3000


@pytest.mark.parametrize("request_", [question_request(REMARK), distractor_request(REMARK, DRAFT)])
def test_it_shows_examples_in_the_shape_that_it_asks_for(request_):
    replies = [request_.schema.model_validate_json(example.reply) for example in request_.examples]
    assert len(replies) >= 2


def test_it_rejects_blank_fields():
    with pytest.raises(ValidationError, match="answer"):
        Draft(question="Why?", answer=" \n", rationale="Because.")
    with pytest.raises(ValidationError, match="second"):
        Distractors(first="To cool it.", second="")
