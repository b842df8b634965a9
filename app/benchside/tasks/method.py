"""The tasks for Benchside's own items, which are asked with or without their options."""

from collections.abc import Mapping
from typing import ClassVar

from benchside.analysis.items import INTERVIEW, STAGE1
from benchside.formats.conditions import BLIND, FULL_CONTEXT, VIDEO_ONLY, Condition
from benchside.tasks.base import Task
from benchside.tasks.cvrr import Cvrr

_CONTEXT = ("answer_context.txt", "answer_current_point.txt", "answer_moment.txt")


class ChoiceTask(Task):
    templates = ("answer.txt", *_CONTEXT)
    conditions: ClassVar[Mapping[Condition, str]] = {
        BLIND: "The question alone",
        VIDEO_ONLY: "The silent video",
        FULL_CONTEXT: "The video and the whole transcript, untimed",
        Condition(): "The video, timeline, goal and actions",
    }
    delivery_fields = frozenset({"max_clip_seconds", "cache", "focus"})


class OpenTask(ChoiceTask, Cvrr):
    """Without options, no distractor can give the answer away. Judging and files follow CVRR-ES."""

    name = "open"
    title = "Without options"
    templates = ("answer_open.txt", *_CONTEXT)
    groups = (STAGE1, INTERVIEW)
    shows_original = False
    condition_for = Task.condition_for
    request = Task.request
