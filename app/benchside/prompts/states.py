"""Describing one scene from its pictures alone. Speech is reconciled with it later, in the timeline."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel

from benchside.prompts.catalog import PromptSet
from benchside.prompts.request import Request, Video


def _one_line(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return " ".join(text.split())


class ClipStateReply(BaseModel):
    clip_summary: Annotated[str, AfterValidator(_one_line)]
    current_action: Annotated[str, AfterValidator(_one_line)]


def state_request(wording: PromptSet, clip: Video, field: str) -> Request:
    text = wording.fill("clip_state.txt", field=field, start=f"{clip.start:.0f}", end=f"{clip.end:.0f}")
    return Request(
        text, system=wording.text("clip_state_system.txt"), video=clip, schema=ClipStateReply, temperature=0.2
    )
