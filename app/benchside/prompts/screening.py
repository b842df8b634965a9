"""The requests that test a draft blind and with video, and that rewrite one which was guessed."""

from collections.abc import Sequence
from typing import NamedTuple

from benchside.formats.conditions import VIDEO_ONLY
from benchside.prompts.answer_requests import (
    AskedItem,
    DeliveryOptions,
    RecordingMaterial,
    RequestContext,
    answer_request,
)
from benchside.prompts.catalog import PromptSet
from benchside.prompts.context import DraftQuestion, SourceSpan, WriterContext
from benchside.prompts.questions import RequiredText
from benchside.prompts.request import ReplySchema, Request
from benchside.prompts.sampling import Focus


class BlindTry(NamedTuple):
    """One wording of an item, and how a blind model did on it under every rotation of the options."""

    question: str
    distractors: list[str]
    right: int
    reasoning: str

    @property
    def asked(self) -> int:
        return len(self.distractors) + 1

    @property
    def guessed(self) -> bool:
        return 2 * self.right > self.asked


class RewriteReply(ReplySchema):
    question: RequiredText
    first: RequiredText
    second: RequiredText


def blind_request(
    prompts: PromptSet, question: str, choices: dict[str, str], current_point: str | None
) -> Request:
    block = "\n".join(f"{letter}) {option}" for letter, option in choices.items())
    text = prompts.fill(
        "screen_blind.txt", question=question, choices_block=block, current_point=current_point or ""
    )
    return Request(text, letters="".join(choices))


def video_request(prompts: PromptSet, material: RecordingMaterial, item: AskedItem) -> Request:
    """The item is asked exactly as an evaluation with video alone would ask it."""
    context = RequestContext(prompts, VIDEO_ONLY, DeliveryOptions(focus=Focus()), material, 0)
    return answer_request(context, item, "answer.txt")


def rewrite_request(
    context: WriterContext, span: SourceSpan, draft: DraftQuestion, tries: Sequence[BlindTry]
) -> Request:
    values = {
        "field": context.brief(context.field_of_work),
        "quote": context.quote(span),
        "remarks": context.other_remarks(span),
        "act": context.brief(draft.cue),
        "answer": context.brief(draft.answer),
        "tries": "".join(
            f"\n\nQuestion: {each.question}\nWrong answers: {' / '.join(each.distractors)}"
            f"\nThe guesser: {context.brief(each.reasoning)}"
            for each in tries
        ),
    }
    temperature = context.protocol.distractor_temperature
    return context.request("screen_rewrite", RewriteReply, None, temperature, **values)
