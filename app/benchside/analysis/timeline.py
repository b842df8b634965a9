"""Check that a timeline is valid, and repair one that is not."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from benchside.core.wording import clock
from benchside.formats.timeline import Entry

MAX_OVERLAP = 0.5
MIN_SECONDS = 1.0  # the shortest gap that is reported, and the shortest action kept after trimming


@dataclass(frozen=True)
class TimelineIssue:
    """A fault makes the timeline invalid. A gap does not."""

    time: float
    message: str
    is_fault: bool = True


def check_timeline(entries: Sequence[Entry]) -> list[TimelineIssue]:
    actions = sorted_by_start(entry for entry in entries if entry.is_action)
    issues = [*_check_each(entries, actions), *_check_neighbours(actions)]
    issues += [
        TimelineIssue(later.start, f"The entry at {clock(later.start)} is out of order.")
        for earlier, later in pairwise(entries)
        if later.start < earlier.start
    ]
    return sorted(issues, key=lambda issue: issue.time)


def sorted_by_start(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.start)


def repair_timeline(entries: Iterable[Entry], start: float, end: float) -> list[Entry]:
    """Make the entries valid within that stretch. An action with no room becomes a neighbour's conflict."""
    clipped = [replace(each, start=max(each.start, start), end=min(each.end, end)) for each in entries]
    usable = sorted_by_start(each for each in clipped if each.start < each.end)
    actions: list[Entry] = []
    for action in (each for each in usable if each.is_action):
        if not actions or actions[-1].end - action.start <= MAX_OVERLAP:
            actions.append(action)
        elif action.end - actions[-1].end >= MIN_SECONDS:
            actions.append(replace(action, start=actions[-1].end))
        else:
            note = f"“{action.text}” was also placed here, at {clock(action.start)}."
            actions[-1] = replace(actions[-1], conflicts=(*actions[-1].conflicts, note))
    states = [each for each in usable if not each.is_action and _overlaps_any(each, actions)]
    return sorted_by_start([*actions, *states])


def _check_each(entries: Sequence[Entry], actions: Sequence[Entry]) -> Iterator[TimelineIssue]:
    for entry in entries:
        place = f"The entry at {clock(entry.start)}"
        if entry.start >= entry.end:
            yield TimelineIssue(entry.start, f"{place} does not end after it starts.")
        elif not entry.is_action and not _overlaps_any(entry, actions):
            yield TimelineIssue(entry.start, f"The state at {clock(entry.start)} overlaps no action.")
        if entry.extra:
            keys = ", ".join(entry.extra)
            yield TimelineIssue(entry.start, f"{place} has keys that the format lacks: {keys}.")


def _check_neighbours(actions: Sequence[Entry]) -> Iterator[TimelineIssue]:
    reached = actions[0].end if actions else 0
    for action in actions[1:]:
        if (overlap := min(reached, action.end) - action.start) > MAX_OVERLAP:
            message = f"Two actions overlap by {overlap:.1f} s at {clock(action.start)}."
            yield TimelineIssue(action.start, message)
        elif action.start - reached >= MIN_SECONDS:
            gap = f"No action from {clock(reached)} to {clock(action.start)}."
            yield TimelineIssue(reached, gap, is_fault=False)
        reached = max(reached, action.end)


def _overlaps_any(state: Entry, actions: Sequence[Entry]) -> bool:
    return any(action.start < state.end and state.start < action.end for action in actions)
