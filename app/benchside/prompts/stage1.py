"""Writing a stage1 item: why someone does something, or what they expect, with two wrong answers."""

import json
import tomllib
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, BaseModel

from benchside.prompts.request import Example, Request, Video
from benchside.prompts.template import fill, load, version

_QUESTION_SYSTEM = load("stage1_question_system.txt")
_QUESTION = load("stage1_question.txt")
_DISTRACTOR_SYSTEM = load("stage1_distractors_system.txt")
_DISTRACTORS = load("stage1_distractors.txt")
_EXAMPLES = load("stage1_examples.toml")

VERSION = version(_QUESTION_SYSTEM, _QUESTION, _DISTRACTOR_SYSTEM, _DISTRACTORS, _EXAMPLES)

# In characters. Together with the examples, English text of these lengths fits the built-in model.
_LONGEST_FIELD = 200
_LONGEST_GOAL = 1500
_LONGEST_BEFORE = 600
_LONGEST_QUOTE = 2500


@dataclass(frozen=True)
class Remark:
    """Something said at work. `field` reads like "a chemistry experiment"; `before` is what led up to it."""

    quote: str
    field: str
    goal: str
    before: str
    video: Video | None


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text.strip()


_Text = Annotated[str, AfterValidator(_not_blank)]


class Draft(BaseModel):
    question: _Text
    answer: _Text
    rationale: _Text


class Distractors(BaseModel):
    first: _Text
    second: _Text


def question_request(remark: Remark) -> Request:
    return Request(
        _question_text(remark),
        system=_QUESTION_SYSTEM,
        examples=tuple(Example(_question_text(shown), _json(draft)) for shown, draft, _ in _WORKED),
        video=remark.video,
        schema=Draft,
        temperature=0.2,
    )


def distractor_request(remark: Remark, draft: Draft) -> Request:
    """Blind: the writer sees neither the video nor what was said, like a model that guesses."""
    return Request(
        _distractor_text(remark, draft),
        system=_DISTRACTOR_SYSTEM,
        examples=tuple(
            Example(_distractor_text(shown, right), _json(wrong)) for shown, right, wrong in _WORKED
        ),
        schema=Distractors,
        temperature=0.8,
    )


def _question_text(remark: Remark) -> str:
    return fill(
        _QUESTION,
        field=_start(remark.field, _LONGEST_FIELD),
        goal=_start(remark.goal, _LONGEST_GOAL),
        before=_end(remark.before, _LONGEST_BEFORE),
        quote=_start(remark.quote, _LONGEST_QUOTE),
    )


def _distractor_text(remark: Remark, draft: Draft) -> str:
    """The true answer comes first: a small model paraphrases whatever it has read last."""
    return fill(
        _DISTRACTORS,
        field=_start(remark.field, _LONGEST_FIELD),
        goal=_start(remark.goal, _LONGEST_GOAL),
        question=draft.question,
        answer=draft.answer,
    )


def _start(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[:limit]}…"


def _end(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"…{line[-limit:]}"


def _json(reply: BaseModel) -> str:
    return json.dumps(reply.model_dump(), ensure_ascii=False)


_WORKED = [
    (Remark(**example["remark"], video=None), Draft(**example["draft"]), Distractors(**example["wrong"]))
    for example in tomllib.loads(_EXAMPLES)["example"]
]
