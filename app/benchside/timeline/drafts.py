"""Drafts a timeline without a model. It quotes its sources and claims nothing of its own."""

from collections.abc import Iterator
from itertools import pairwise
from textwrap import shorten

from benchside.formats.timeline import Entry
from benchside.prompts.timeline import Observation
from benchside.timeline.evidence import TimelineEvidence, during

MIN_PART_SECONDS = 20  # narrated acts closer together than this are taken for one task
MAX_QUOTE_LENGTH = 240


def sources(evidence: TimelineEvidence) -> str:
    used = {
        "scenes": evidence.scenes,
        "clip states": evidence.seen,
        "ACTION spans": evidence.narrated or evidence.silent,
        "speech": evidence.speech,
    }
    *others, last = [name for name, observations in used.items() if observations] or ["its length"]
    return f"{', '.join(others)} and {last}" if others else last


def draft(evidence: TimelineEvidence) -> list[Entry]:
    scenes = evidence.scenes or evidence.seen or [Observation(0, evidence.duration, "")]
    return [Entry(*part, _describe(evidence, *part)) for scene in scenes for part in _parts(evidence, scene)]


def _parts(evidence: TimelineEvidence, scene: Observation) -> Iterator[tuple[float, float]]:
    """A scene that nobody has described is cut where a further act is narrated."""
    cuts = [scene.start]
    if not during(evidence.seen, scene.start, scene.end):
        for act in during(evidence.narrated, scene.start, scene.end)[1:]:
            if min(act.start - cuts[-1], scene.end - act.start) >= MIN_PART_SECONDS:
                cuts.append(act.start)
    return pairwise([*cuts, scene.end])


def _describe(evidence: TimelineEvidence, start: float, end: float) -> str:
    def quote(observations: list[Observation]) -> str:
        return shorten(" ".join(each.text for each in observations), MAX_QUOTE_LENGTH, placeholder="…")

    if seen := during(evidence.seen, start, end):
        return quote(seen)
    if narrated := during(evidence.narrated, start, end):
        return f"Narrated: “{quote(narrated)}”"
    if named := [scene for scene in evidence.named if scene.start <= start < scene.end]:
        return quote(named)
    # Speech may only announce an act, so it is quoted and never logged as done.
    if speech := during(evidence.speech, start, end):
        return f"Said meanwhile: “{quote(speech)}”"
    return "Nothing is said here."
