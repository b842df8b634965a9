from dataclasses import replace
from pathlib import Path

import pytest

from benchside.analysis.items import STAGES
from benchside.core.times import Period
from benchside.prompts import catalog, expected_requests
from benchside.prompts.context import SourceSpan, TimedText, WriterContext
from benchside.prompts.questions import question_request, read_time, small_stage2_request
from benchside.prompts.template import placeholders
from benchside.tasks.registry import TASKS

MOMENTS = [TimedText(Period(n * 200, n * 200 + 50), f"Task {n}") for n in range(10)]
CONTEXT = WriterContext("a chemistry experiment", Period(0, 2000), ["Make a dye."], MOMENTS, MOMENTS, MOMENTS)
SPAN = SourceSpan("stage1", "On ice, or it falls apart.", Period(410, 420), before="Acid is in.")


def test_it_leaves_out_context_that_is_empty():
    text = question_request(replace(CONTEXT, goals=[" \n"]), replace(SPAN, before="")).text
    assert not any(label in text for label in ("Goal", "Earlier", "reviewer"))


def test_it_keeps_braces_and_backslashes_as_text():
    quote = r"Set {goal} to {0} and {{x}}, \1 \g<0> {"
    assert quote in question_request(CONTEXT, replace(SPAN, quote=quote)).text


def test_it_keeps_the_start_of_each_goal_and_the_end_of_what_came_before():
    padding = "word " * 100_000
    context = replace(CONTEXT, goals=[f"FIRST {padding}", f"SECOND {padding}"])
    text = question_request(context, replace(SPAN, stage="interview", before=f"{padding} LAST")).text
    assert all(word in text for word in ("FIRST", "SECOND", "LAST"))
    assert len(text) < 25_000


@pytest.mark.parametrize("stage", STAGES)
def test_every_placeholder_is_filled_and_examples_have_the_shape_asked_for(stage):
    span = replace(SPAN, stage=stage)
    seeing = replace(CONTEXT, media=Path())
    requests = [
        *expected_requests.item_requests(CONTEXT, span),
        *expected_requests.item_requests(seeing, span),
    ]
    for request in [*requests, small_stage2_request(CONTEXT, span, MOMENTS[5])]:
        assert placeholders(" ".join([request.text, *(each.text for each in request.examples)])) == []
        assert all(request.schema.model_validate_json(each.reply) for each in request.examples)


def test_the_catalogue_lists_every_template_but_those_of_tasks_and_the_judge():
    files = {path.name for path in (Path(catalog.__file__).parent / "templates").iterdir()}
    listed = {part.file for prompt in catalog.PROMPTS.values() for part in prompt.parts}
    assert listed <= files
    of_tasks = {name for task in TASKS.values() for name in task.templates}
    assert {name for name in files - listed - of_tasks if not name.startswith("judge")} == set()


@pytest.mark.parametrize(
    ("text", "period"),
    [
        *((text, (140, 212)) for text in ("140s-212s", "[140 – 212]", "02:20 to 03:32")),
        ("95", (95, 95)),
        *((text, None) for text in ("", "212s-140s", "1-2-3", "nan", "-5")),
    ],
)
def test_it_reads_times_as_models_and_people_write_them(text, period):
    assert read_time(text) == period
