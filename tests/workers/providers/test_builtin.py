from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from benchside.core.errors import BenchsideError
from benchside.core.times import Period
from benchside.prompts import distractors
from benchside.prompts.context import DraftQuestion, SourceSpan, TimedText, WriterContext
from benchside.prompts.distractors import BlindDistractorsReply
from benchside.prompts.questions import (
    SmallStage1Reply,
    later_step_request,
    question_request,
    small_stage2_request,
)
from benchside.prompts.request import Example, Request
from benchside_workers.checkpoints.cache import converted_model
from benchside_workers.checkpoints.llama import convert_llama
from benchside_workers.providers.base import CallError, Failure
from benchside_workers.providers.builtin import load_builtin

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REMARK = SourceSpan("stage1", "I keep the flask on ice, or the salt falls apart.")
SETTING = WriterContext("a chemistry experiment", Period(0, 60), small=True)


def quiet(_message, _fraction):
    pass


@pytest.fixture(scope="module")
def model():
    return load_builtin(MODEL, quiet)


def capital(country):
    return Request(
        f"What is the capital of {country}?", examples=(Example("What is the capital of Peru?", "Lima."),)
    )


def test_it_answers_a_known_fact_and_counts_tokens(model):
    reply = model.generate(capital("France"))
    assert "Paris" in reply.text
    assert reply.model_version == MODEL
    assert reply.input_tokens > reply.output_tokens > 0


def test_it_stays_loaded(model):
    assert load_builtin(MODEL, quiet) is model


def test_it_keeps_calls_from_several_threads_apart(model):
    requests = [capital(country) for country in ("France", "Italy", "Japan")]
    with ThreadPoolExecutor() as pool:
        together = list(pool.map(model.generate, requests))
    assert together == [model.generate(request) for request in requests]
    assert len(set(together)) == 3


def test_it_writes_an_item_about_the_remark(model):
    request = replace(question_request(SETTING, REMARK), temperature=0)
    draft = SmallStage1Reply.model_validate_json(model.generate(request).text)
    assert "flask" in draft.question + draft.answer


@pytest.mark.parametrize("words", ["so we wait ", "1,2;3.4 ", "結晶を濾過する", "Фильтруем 🧤 "])
def test_the_requests_for_an_item_fit_whatever_the_recording(model, words):
    text = words * 3000
    moments = [TimedText(Period(n * 1000, n * 1000 + 9), text) for n in range(50)]
    setting, posed = (
        WriterContext(text, Period(0, 50_000), [text] * 3, moments, moments, small=True),
        DraftQuestion(text, text),
    )
    remark = SourceSpan("interview", text, Period(40_000, 40_010), None, *[text] * 4)
    for request in (
        *(
            question_request(setting, replace(remark, stage=stage))
            for stage in ("stage1", "stage3", "interview")
        ),
        later_step_request(setting, remark, moments[:4]),
        small_stage2_request(setting, remark, moments[0]),
        distractors.blind_request(setting, remark, posed, 50),
        distractors.grounded_request(setting, remark, posed, 50, [text] * 2),
        distractors.pick_request(setting, remark, posed, moments[:4], grounded=True),
    ):
        assert model._tokenize(request).variable


def test_it_answers_alike_after_its_cache_has_overflowed(model, monkeypatch):
    monkeypatch.setattr("benchside_workers.providers.builtin._MAX_CACHED_TOKENS", 70)
    first = model.generate(capital("France"))
    model.generate(replace(capital("Italy"), system="Answer in one word."))
    assert len(model._cached) == 1
    assert model.generate(capital("France")) == first


def test_it_gives_json_even_when_asked_for_something_else(model):
    reply = model.generate(Request("Say hello in French.<|im_end|>", schema=BlindDistractorsReply))
    assert BlindDistractorsReply.model_validate_json(reply.text).second


@pytest.mark.parametrize("letter", "ABC")
def test_it_picks_the_letter_that_the_model_favours(model, letter):
    examples = tuple(Example(f"Say {shown}.", f"The correct option is {shown}.") for shown in "DFEG")
    request = Request(f"Say {letter}.", examples=examples, letters="ABC")
    assert model.generate(request).text == letter


def test_it_samples_letters_above_temperature_zero(model):
    request = Request("Pick one.", letters="ABC", temperature=50)
    picked = {model.generate(request).text for _ in range(20)}
    assert picked <= set("ABC")
    assert len(picked) > 1


@pytest.mark.parametrize("words", [3_000, 3_000_000])
def test_it_refuses_a_prompt_that_is_too_long(model, words):
    with pytest.raises(CallError, match="longer than the 2,560 tokens") as raised:
        model.generate(Request("word " * words))
    assert raised.value.failure == Failure.REFUSED


def test_it_reports_a_reply_that_was_cut_off(model, monkeypatch):
    monkeypatch.setattr("benchside_workers.providers.builtin._MAX_REPLY_TOKENS", 4)
    with pytest.raises(CallError) as raised:
        model.generate(Request("Tell me a long story."))
    assert raised.value.failure == Failure.CUT_OFF
    assert raised.value.reply.output_tokens == 4


def test_it_explains_a_damaged_model(tmp_path):
    for file in converted_model(MODEL, convert_llama, quiet).iterdir():
        with file.open("rb") as stream:
            (tmp_path / file.name).write_bytes(stream.read(10_000_000))
    with pytest.raises(BenchsideError, match="could not be loaded"):
        load_builtin(str(tmp_path), quiet)
