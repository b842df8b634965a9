"""Asking a model whether an open answer agrees with the reference."""

from typing import Literal

from pydantic import BaseModel, Field, field_validator

from benchside.formats.cvrr import BEST_SCORE
from benchside.formats.problems import CORRECT, INCORRECT, Verdict
from benchside.prompts.request import Request
from benchside.prompts.template import load, substitute, version

# The built-in model cannot be trusted to fill in a form, so it picks one of these.
SMALL_VERDICTS = {
    "A": Verdict(CORRECT, 5, "It says the same as the reference."),
    "B": Verdict(INCORRECT, 0, "It says something else than the reference."),
}
_TEMPLATES = ("judge_system.txt", "judge.txt", "judge_form.txt")


class Marking(BaseModel):
    reason: str
    verdict: Literal["correct", "incorrect"]
    score: float = Field(ge=0, le=BEST_SCORE)

    @field_validator("verdict", mode="before")
    @classmethod
    def _in_any_case(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word


def request(question: str, reference: str, prediction: str, *, small: bool) -> Request:
    system, text, form = map(load, _TEMPLATES)
    options = "\n".join(f"{letter}) {each.reason}" for letter, each in SMALL_VERDICTS.items())
    said = {"question": question, "reference": reference, "prediction": prediction.strip()}
    if small:
        text = substitute(text, **said, reply_form=f"Which holds for the answer to mark?\n{options}")
        return Request(text, system, letters="".join(SMALL_VERDICTS))
    return Request(substitute(text, **said, reply_form=form), system, schema=Marking)


def prompt_version() -> str:
    return version(*map(load, _TEMPLATES))
