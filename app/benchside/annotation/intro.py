"""The opening talk to camera, which gives answers away and is therefore cut from what models see."""

from math import ceil

from sqlmodel import Session

from benchside.annotation.spans import service as spans
from benchside.core.errors import InputError
from benchside.core.times import parse_seconds
from benchside.core.wording import clock
from benchside.db.tables import Account, Recording
from benchside.projects import activity

MAX_START_SECONDS = 120
MAX_PAUSE_SECONDS = 60


def suggested_length(db: Session, recording: Recording) -> int | None:
    """Where the opening run of GOAL spans ends. The first ACTION span shows that work has begun."""
    goals, actions = spans.labelled(db, recording, "GOAL"), spans.labelled(db, recording, "ACTION")
    end, latest_start = 0.0, float(MAX_START_SECONDS)
    for goal in goals:
        if goal.start > latest_start or (actions and goal.start > actions[0].start):
            break
        end = max(end, goal.end)
        latest_start = end + MAX_PAUSE_SECONDS
    return ceil(end) if end and _fits(recording, ceil(end)) else None


def set_length(db: Session, actor: Account, recording: Recording, text: str) -> None:
    seconds = parse_seconds(text.strip() or 0)
    if seconds is None:
        raise InputError(f"“{text[:40]}” is not a length. Write seconds, as in 98, or a time, as in 1:38.")
    if not _fits(recording, seconds):
        raise InputError(
            f"The intro must end before the recording does, at {clock(recording.duration or 0)}."
        )
    recording.intro_seconds = seconds
    activity.log_on_recording(db, actor, recording, "set the intro’s length")


def _fits(recording: Recording, seconds: float) -> bool:
    return not recording.duration or seconds < recording.duration
