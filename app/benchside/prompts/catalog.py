"""Every bundled prompt, and a project's replacements for them."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from pydantic import BaseModel, ValidationError

from benchside.core.errors import InputError, NotFoundError
from benchside.prompts.request import Example
from benchside.prompts.template import fill, load, placeholders, version

MAX_PART_LENGTH = 20_000
# What a replacement may use besides, though the bundled text does better without it.
_SPARE_PLACEHOLDERS = {
    "stage1.txt": ["before"],
    "stage1_small.txt": ["field", "goal", "summaries", "time"],
    "stage2_small.txt": ["quote"],
}


@dataclass(frozen=True)
class PromptPart:
    """One template file. A replacement may use the placeholders that the bundled text has."""

    file: str
    title: str

    @property
    def placeholders(self) -> list[str]:
        return [] if self.holds_examples else _placeholders_of(self.file)

    @property
    def holds_examples(self) -> bool:
        return self.file.endswith(".toml")


@dataclass(frozen=True)
class Prompt:
    """The templates that are changed, tried and versioned together. `step` says whose model gets them."""

    name: str
    title: str
    step: str
    parts: tuple[PromptPart, ...]


def _placeholders_of(file: str) -> list[str]:
    return placeholders(load(file)) + _SPARE_PLACEHOLDERS.get(file, [])


def _parts(stem: str, prefix: str = "", *, examples: bool = False) -> tuple[PromptPart, ...]:
    titles = {"_system.txt": "instructions", ".txt": "request"}
    titles |= {"_examples.toml": "worked examples"} if examples else {}
    return tuple(PromptPart(stem + end, f"{prefix}{title}".capitalize()) for end, title in titles.items())


_SCENES = (
    PromptPart("scene_system.txt", "Instructions"),
    PromptPart("scene_split.txt", "Request to split a chunk"),
    PromptPart("scene_merge.txt", "Request to merge two chunks"),
)
_TIMELINE = (
    PromptPart("timeline_system.txt", "Instructions"),
    PromptPart("timeline_sources.txt", "Request"),
    PromptPart("timeline_check.txt", "Addition for the second pass"),
)
_LATER_STEP = PromptPart("stage2_later.txt", "Request to pick the later step")
_STAGE2_SMALL = (_LATER_STEP, *_parts("stage2_small", examples=True))
GROUNDED_TITLE = "with the video or remark"
_GROUNDED = f"{GROUNDED_TITLE}: "
_PROSE = (*_parts("blind", "blind: ", examples=True), *_parts("grounded", _GROUNDED, examples=True))
_PROSE_SMALL = (
    *_parts("blind_small", "blind: ", examples=True),
    *_parts("grounded_small", _GROUNDED, examples=True),
)
_SCREEN = (PromptPart("screen_blind.txt", "Request to guess"), *_parts("screen_rewrite", "rewrite: "))
_TIMES_SMALL = (PromptPart("times_small.txt", "Request"),)
_TIMES = (
    PromptPart("times_blind.txt", "Blind request"),
    PromptPart("times_grounded.txt", f"Request {GROUNDED_TITLE}"),
)
_ANSWER = (
    PromptPart("answer.txt", "Request"),
    PromptPart("answer_context.txt", "Text about the recording"),
    PromptPart("answer_current_point.txt", "When a “Prepared when” question is asked"),
    PromptPart("answer_moment.txt", "The moment that an interview item is about"),
)
_ALL = (
    Prompt("scenes", "Scenes", "scenes", _SCENES),
    Prompt("states", "Clip states", "states", _parts("clip_state")),
    Prompt("timeline", "Timeline", "timeline", _TIMELINE),
    Prompt("stage1", "Why", "questions", _parts("stage1", examples=True)),
    Prompt("stage1_small", "Why, built-in model", "questions", _parts("stage1_small", examples=True)),
    Prompt("contrast", "Contrast sets", "questions", _parts("contrast")),
    Prompt("stage2", "Prepared when", "questions", _parts("stage2")),
    Prompt("stage2_small", "Prepared when, built-in model", "questions", _STAGE2_SMALL),
    Prompt("stage3", "Inferred when", "questions", _parts("stage3")),
    Prompt(
        "stage3_unseen", "Inferred when, without video", "questions", _parts("stage3_unseen", examples=True)
    ),
    Prompt("interview", "Interview", "questions", _parts("interview", examples=True)),
    Prompt("distractors", "Distractors", "questions", _PROSE),
    Prompt("distractors_small", "Distractors, built-in model", "questions", _PROSE_SMALL),
    Prompt("times", "Timed distractors", "questions", _TIMES),
    Prompt("times_small", "Timed distractors, built-in model", "questions", _TIMES_SMALL),
    Prompt("fooling", "Video-only run", "questions", (PromptPart("fooling.txt", "Request"),)),
    Prompt("screen", "Screening", "screen", _SCREEN),
    Prompt("suggest", "Suggestions", "suggest", _parts("suggest")),
    Prompt("answer", "Answering", "evaluate", _ANSWER),
)
PROMPTS = {prompt.name: prompt for prompt in _ALL}


def prompt_named(name: str) -> Prompt:
    if name not in PROMPTS:
        raise NotFoundError("There is no such prompt.")
    return PROMPTS[name]


class _WorkedExample(BaseModel, extra="forbid"):
    given: dict[str, str]
    reply: dict[str, str]


class _ExamplesFile(BaseModel, extra="forbid"):
    example: list[_WorkedExample] = []


@dataclass(frozen=True)
class PromptSet:
    """One project's templates: the bundled ones, with its own replacements."""

    replaced: Mapping[str, str] = field(default_factory=dict)  # by file name

    def text(self, file: str) -> str:
        return self.replaced[file] if file in self.replaced else load(file)

    def fill(self, file: str, /, **values: str) -> str:
        return fill(self.text(file), **values)

    def examples(self, stem: str) -> tuple[Example, ...]:
        """Each example is filled into the request's own template, so the two cannot drift apart."""
        file = f"{stem}.txt"
        blank = dict.fromkeys(_placeholders_of(file), "")
        return tuple(
            Example(self.fill(file, **blank | each.given), json.dumps(each.reply, ensure_ascii=False))
            for each in _parse_examples(self.text(f"{stem}_examples.toml"))
        )

    def version(self, *names: str) -> str:
        return "+".join(version(*(self.text(part.file) for part in PROMPTS[name].parts)) for name in names)

    def is_replaced(self, prompt: Prompt) -> bool:
        return any(part.file in self.replaced for part in prompt.parts)

    def with_texts(self, prompt: Prompt, texts: Mapping[str, str]) -> "PromptSet":
        """Return a copy with these texts for the prompt. A part that is left out reverts to the default."""
        replaced = dict(self.replaced)
        for part in prompt.parts:
            replaced.pop(part.file, None)
            if part.file in texts and (text := _checked_part(part, texts[part.file])) != load(part.file):
                replaced[part.file] = text
        return PromptSet(replaced)


@lru_cache(maxsize=64)
def _parse_examples(text: str) -> list[_WorkedExample]:
    return _ExamplesFile.model_validate(tomllib.loads(text)).example


def checked_template(text: str, name: str, replaces: str) -> str:
    """Check an answering template from a file. It is kept as it is, and unknown {words} stay text."""
    if len(text) > MAX_PART_LENGTH:
        raise InputError(f"{name} is longer than the limit of {MAX_PART_LENGTH:,} characters.")
    needed = [each for each in ("question", "choices_block") if each in placeholders(load(replaces))]
    if missing := [each for each in needed if each not in placeholders(text)]:
        raise InputError(f"{name} lacks {{{missing[0]}}}, without which no model could answer.")
    return text


def _checked_part(part: PromptPart, typed: str) -> str:
    text, title = typed.replace("\r\n", "\n").replace("\0", "").strip(), f"“{part.title}”"
    if len(text) > MAX_PART_LENGTH:
        raise InputError(f"{title} has {len(text):,} characters, but the limit is {MAX_PART_LENGTH:,}.")
    if part.holds_examples:
        _check_examples(text, title)
    elif unknown := [name for name in placeholders(text) if name not in part.placeholders]:
        known = ", ".join(f"{{{name}}}" for name in part.placeholders)
        remedy = f"Its placeholders are {known}." if known else "It takes no placeholders."
        raise InputError(f"{title} has {{{unknown[0]}}}, which nothing would fill in. {remedy}")
    elif part.placeholders and not text:
        raise InputError(f"{title} cannot be empty.")
    return text


def _check_examples(text: str, title: str) -> None:
    try:
        _parse_examples(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{title} is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise InputError(
            f"{title} must be [[example]] tables, each with texts under `given` and `reply` and nothing else."
        ) from error
