"""Finding scenes: where the task changes within a few frames, and whether it goes on across two."""

from textwrap import shorten
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator

from benchside.formats.times import parse_seconds
from benchside.prompts.request import Request, Video
from benchside.prompts.template import fill, load

_SYSTEM = load("scene_system.txt")
_SPLIT = load("scene_split.txt")
_MERGE = load("scene_merge.txt")

LONGEST_NAME = 80


def _short_name(text: str) -> str:
    name = shorten(text, LONGEST_NAME, placeholder="…").rstrip(".")
    return name[:1].upper() + name[1:]


def _whole_second(value: object) -> int:
    """Models also write “12s” and “0:12”. What is no time at all lies outside every chunk."""
    seconds = parse_seconds(value)
    return -1 if seconds is None else round(seconds)


_Name = Annotated[str, AfterValidator(_short_name)]


class Change(BaseModel):
    second: Annotated[int, BeforeValidator(_whole_second)]
    activity: _Name


class Split(BaseModel):
    activity: _Name
    changes: list[Change]


class Merge(BaseModel):
    continues: bool


def split_request(frames: Video, field: str, words: str) -> Request:
    return Request(_text(_SPLIT, frames, field, words), system=_SYSTEM, video=frames, schema=Split)


def merge_request(frames: Video, field: str, words: str) -> Request:
    return Request(_text(_MERGE, frames, field, words), system=_SYSTEM, video=frames, schema=Merge)


def _text(template: str, frames: Video, field: str, words: str) -> str:
    return fill(template, field=field, words=words, first=f"{frames.start:.0f}", last=f"{frames.end - 1:.0f}")
