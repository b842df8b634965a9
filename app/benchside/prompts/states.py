"""Describing one scene from its pictures alone. Speech is reconciled with it later, in the timeline."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel

from benchside.prompts.request import Request, Video
from benchside.prompts.template import fill, load

_SYSTEM = load("clip_state_system.txt")
_SCENE = load("clip_state.txt")


def _one_line(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return " ".join(text.split())


class Description(BaseModel):
    clip_summary: Annotated[str, AfterValidator(_one_line)]
    current_action: Annotated[str, AfterValidator(_one_line)]


def state_request(clip: Video, field: str) -> Request:
    text = fill(_SCENE, field=field, start=f"{clip.start:.0f}", end=f"{clip.end:.0f}")
    return Request(text, system=_SYSTEM, video=clip, schema=Description, temperature=0.2)
