"""Finding scenes: where the task changes within a few frames, and whether it goes on across two."""

from textwrap import shorten
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator

from benchside.core.times import parse_seconds
from benchside.prompts.catalog import PromptSet
from benchside.prompts.request import Request, Video

LONGEST_NAME = 80


def _short_name(text: str) -> str:
    name = shorten(text, LONGEST_NAME, placeholder="…").rstrip(".")
    return name[:1].upper() + name[1:]


def _whole_second(value: object) -> int:
    """Models also write “12s” and “0:12”. What is no time at all lies outside every chunk."""
    seconds = parse_seconds(value)
    return -1 if seconds is None else round(seconds)


_Name = Annotated[str, AfterValidator(_short_name)]


class ActivityChange(BaseModel):
    second: Annotated[int, BeforeValidator(_whole_second)]
    activity: _Name


class SplitReply(BaseModel):
    activity: _Name
    changes: list[ActivityChange]


class MergeReply(BaseModel):
    continues: bool


def split_request(wording: PromptSet, frames: Video, field: str, words: str) -> Request:
    return _request(wording, "scene_split.txt", SplitReply, frames, field=field, words=words)


def merge_request(wording: PromptSet, frames: Video, field: str, words: str) -> Request:
    return _request(wording, "scene_merge.txt", MergeReply, frames, field=field, words=words)


def _request(wording: PromptSet, file: str, schema: type[BaseModel], frames: Video, **values: str) -> Request:
    text = wording.fill(file, **values, first=f"{frames.start:.0f}", last=f"{frames.end - 1:.0f}")
    return Request(text, system=wording.text("scene_system.txt"), video=frames, schema=schema)
