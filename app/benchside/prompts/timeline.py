"""Requests that reconcile what the camera saw with what was said, and then check the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import shorten

from pydantic import FiniteFloat

from benchside.analysis.timeline import check_timeline, sorted_by_start
from benchside.core.text import normalise
from benchside.formats.timeline import Entry
from benchside.prompts.catalog import PromptSet
from benchside.prompts.request import ReplySchema, Request

_MAX_GOAL_LENGTH = 6000


@dataclass(frozen=True)
class Observation:
    """Something seen or said."""

    start: float
    end: float
    text: str


@dataclass(frozen=True)
class TimelineWindow:
    """A stretch of a recording, with its clip states and its speech."""

    start: float
    end: float
    field: str
    goal: str
    clips: Sequence[Observation]
    speech: Sequence[Observation]
    prompts: PromptSet


class ReplyAction(ReplySchema, sent_as="Action"):
    start: FiniteFloat
    end: FiniteFloat
    action: str
    conflict: str


class ReplyState(ReplySchema, sent_as="State"):
    start: FiniteFloat
    end: FiniteFloat
    subject: str
    state: str


class TimelineReply(ReplySchema, sent_as="Log"):
    actions: list[ReplyAction]
    states: list[ReplyState]
    continues: bool

    def entries(self) -> list[Entry]:
        """Convert the reply to timeline entries, leaving out blank ones."""
        actions = [
            Entry(each.start, each.end, normalise(each.action), None, _unless_blank(each.conflict))
            for each in self.actions
        ]
        states = [
            Entry(each.start, each.end, normalise(each.state), normalise(each.subject))
            for each in self.states
        ]
        return [entry for entry in (*actions, *states) if entry.text and entry.subject != ""]


def reconcile_request(window: TimelineWindow) -> Request:
    text = window.prompts.fill(
        "timeline_sources.txt",
        field=window.field,
        goal=shorten(window.goal, _MAX_GOAL_LENGTH, placeholder="…"),
        start=f"{window.start:g}",
        end=f"{window.end:g}",
        clips=_listing(window.clips),
        speech=_listing(window.speech),
    )
    return Request(
        text, system=window.prompts.text("timeline_system.txt"), schema=TimelineReply, temperature=0.2
    )


def check_request(window: TimelineWindow, draft: TimelineReply, previous: TimelineReply | None) -> Request:
    """`previous` is the draft of the window before, so that a task across the border stays one entry."""
    addition = window.prompts.fill(
        "timeline_check.txt",
        previous=previous.actions[-1].action if previous and previous.actions else "",
        draft=draft.model_dump_json(),
        findings=" ".join(finding.message for finding in check_timeline(sorted_by_start(draft.entries()))),
    )
    first = reconcile_request(window)
    return replace(first, text=f"{first.text}\n\n{addition}")


def _listing(observations: Sequence[Observation]) -> str:
    return "\n".join(f"[{each.start:.0f}-{each.end:.0f}] {each.text}" for each in observations) or "(nothing)"


def _unless_blank(text: str) -> tuple[str, ...]:
    return (cleaned,) if (cleaned := normalise(text)) else ()
