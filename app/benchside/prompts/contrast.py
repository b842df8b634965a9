"""The request that groups clips into contrast sets and words their options alike."""

from collections.abc import Sequence

from pydantic import BaseModel

from benchside.analysis.contrast import SET_SIZE, ClipAnswer, ProposedSet, SetKind, overlap, pools
from benchside.core.wording import applicable
from benchside.prompts.context import WriterContext
from benchside.prompts.questions import RequiredText
from benchside.prompts.request import ReplySchema, Request


class SetMember(BaseModel):
    clip: int
    option: RequiredText


class ReplySet(BaseModel):
    kind: SetKind
    members: list[SetMember]


class ContrastReply(ReplySchema):
    sets: list[ReplySet]

    def proposed(self) -> list[ProposedSet]:
        return [
            ProposedSet(each.kind, {member.clip - 1: member.option for member in each.members})
            for each in self.sets
        ]


def contrast_request(context: WriterContext, pool: Sequence[ClipAnswer], note: str = "") -> Request:
    values = {
        "field": context.brief(context.field_of_work),
        "note": context.brief(note),
        "members": "".join(_described(context, pool, index) for index in range(len(pool))),
    }
    return context.request("contrast", ContrastReply, None, context.protocol.question_temperature, **values)


def pool_requests(context: WriterContext, clips: Sequence[ClipAnswer]) -> list[Request]:
    """A small model cannot weigh many clips against each other, so it is not asked."""
    if context.small or len(clips) < SET_SIZE:
        return []
    return [contrast_request(context, clips[each.start : each.stop]) for each in pools(len(clips))]


def _described(context: WriterContext, pool: Sequence[ClipAnswer], index: int) -> str:
    clip, act, answer = pool[index]
    overlapping = [str(at + 1) for at, each in enumerate(pool) if at != index and overlap([clip, each.clip])]
    during = [text for period, text in context.actions if period.distance(clip) < 0]
    rows = applicable(
        f"{index + 1}. {clip}" + (f", overlaps {', '.join(overlapping)}" if overlapping else ""),
        f"Seen: {context.brief(act)}",
        during and f"The timeline there: {context.brief('; '.join(during))}",
        f"Answer: {context.brief(answer)}",
    )
    return "\n\n" + "\n".join(rows)
