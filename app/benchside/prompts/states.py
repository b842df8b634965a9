"""The request to describe a scene from its pictures alone. Speech is added later, in the timeline."""

from typing import Annotated

from pydantic import AfterValidator

from benchside.prompts.catalog import PromptSet
from benchside.prompts.request import ReplySchema, Request, Video


def _one_line(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return " ".join(text.split())


class ClipStateReply(ReplySchema, sent_as="Description"):
    clip_summary: Annotated[str, AfterValidator(_one_line)]
    current_action: Annotated[str, AfterValidator(_one_line)]


def state_request(prompts: PromptSet, clip: Video, field: str) -> Request:
    text = prompts.fill("clip_state.txt", field=field, start=f"{clip.start:.0f}", end=f"{clip.end:.0f}")
    system = prompts.text("clip_state_system.txt")
    return Request(text, system, video=clip, schema=ClipStateReply, temperature=0.2)
