"""Requests that find scenes: where the task changes in a chunk, and whether it continues into the next."""

from textwrap import shorten
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from benchside.core.times import parse_seconds
from benchside.prompts.catalog import PromptSet
from benchside.prompts.request import ReplySchema, Request, Video

MAX_NAME_LENGTH = 80


def _short_name(text: str) -> str:
    name = shorten(text, MAX_NAME_LENGTH, placeholder="…").rstrip(".")
    return name[:1].upper() + name[1:]


def _whole_second(value: object) -> int:
    """Models also write “12s” and “0:12”. Anything that is not a time becomes -1, which is in no chunk."""
    seconds = parse_seconds(value)
    return -1 if seconds is None else round(seconds)


_Name = Annotated[str, AfterValidator(_short_name)]


class ActivityChange(ReplySchema, sent_as="Change"):
    second: Annotated[int, BeforeValidator(_whole_second)]
    activity: _Name


class SplitReply(ReplySchema, sent_as="Split"):
    activity: _Name
    changes: list[ActivityChange]


class MergeReply(ReplySchema, sent_as="Merge"):
    continues: bool


def split_request(prompts: PromptSet, frames: Video, field: str, words: str) -> Request:
    return _request(prompts, "scene_split.txt", SplitReply, frames, field=field, words=words)


def merge_request(prompts: PromptSet, frames: Video, field: str, words: str) -> Request:
    return _request(prompts, "scene_merge.txt", MergeReply, frames, field=field, words=words)


def _request(
    prompts: PromptSet, file: str, schema: type[ReplySchema], frames: Video, **values: str
) -> Request:
    text = prompts.fill(file, **values, first=f"{frames.start:.0f}", last=f"{frames.end - 1:.0f}")
    return Request(text, system=prompts.text("scene_system.txt"), video=frames, schema=schema)
