"""Requests that ask a model whether an open answer agrees with the reference."""

import tomllib
from typing import Literal

from pydantic import Field, field_validator

from benchside.formats.benchmark_questions import CORRECT, INCORRECT, JudgeVerdict
from benchside.formats.cvrr import BEST_SCORE
from benchside.prompts.request import Example, ReplySchema, Request
from benchside.prompts.template import load, substitute, version

# The built-in model cannot be trusted to write the JSON, so it only answers yes or no.
SMALL_VERDICTS = {
    "Yes": JudgeVerdict(CORRECT, BEST_SCORE, "It matches the reference."),
    "No": JudgeVerdict(INCORRECT, 0, "It does not match the reference."),
}
_SMALL_TEMPLATES = ("judge_small_system.txt", "judge_small.txt", "judge_examples.toml")
_TEMPLATES = ("judge_system.txt", "judge.txt", *_SMALL_TEMPLATES)


class JudgeReply(ReplySchema, sent_as="Marking"):
    reason: str
    verdict: Literal["correct", "incorrect"]
    score: float = Field(ge=0, le=BEST_SCORE)

    @field_validator("verdict", mode="before")
    @classmethod
    def _lower_case(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word


def judge_request(question: str, reference: str, prediction: str, *, small: bool) -> Request:
    system, text, small_system, small_text, examples = map(load, _TEMPLATES)
    values = {"question": question, "reference": reference, "prediction": prediction.strip()}
    if not small:
        return Request(substitute(text, **values), system, schema=JudgeReply)
    worked_examples = tuple(
        Example(substitute(small_text, **each["given"]), each["reply"])
        for each in tomllib.loads(examples)["example"]
    )
    return Request(substitute(small_text, **values), small_system, worked_examples, yes_or_no=True)


def prompt_version() -> str:
    return version(*map(load, _TEMPLATES))
