"""What the desk shows of a contrast set beyond what it shows of any item."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, col

from benchside.core.grouping import grouped
from benchside.db.tables import Finding, Item, Revision, Span
from benchside.questions import findings, staleness
from benchside.questions.contrast_sets import ContrastSet

_OPTION_NAME = re.compile(r"“.*”|\b([Tt]he answer(?!'s)|[Dd]istractor (\d))\b")


@dataclass(frozen=True)
class SetClip:
    number: int  # its place in the set, from 1
    item: Item
    revision: Revision
    span: Span | None
    stale: staleness.StaleItem | None


def clips_of(db: Session, group: ContrastSet) -> list[SetClip]:
    stale = staleness.among(db, col(Item.id).in_(group.ids))
    placed = ((number, *member) for number, member in enumerate(group.places, 1) if member)
    return [
        SetClip(
            number, item, revision, db.get(Span, item.span_id) if item.span_id else None, stale.get(item.id)
        )
        for number, item, revision in placed
    ]


def findings_of(db: Session, clips: Sequence[SetClip]) -> list[Finding]:
    """A check that every member fails is about what they share, so it is told once."""
    rows = ((clip, finding) for clip in clips for finding in findings.of_item(db, clip.item))
    told = []
    for check, failures in grouped(rows, lambda row: row[1].check).items():
        shared = len(failures) == len(clips) and check not in ("duplicate", "repeated")
        for clip, finding in failures[:1] if shared else failures:
            message = ("" if shared else f"Clip {clip.number}: ") + _renumbered(finding.message, clip.number)
            told.append(Finding(item_id=finding.item_id, check=check, message=message))
    return told


def _renumbered(message: str, own: int) -> str:
    """A check speaks of one member's answer and distractors, which a set shows as answers 1 to 3."""
    numbers = [own, *(number for number in range(1, 11) if number != own)]

    def name(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        return f"{'Answer' if match[0][0].isupper() else 'answer'} {numbers[int(match[2] or 0)]}"

    return _OPTION_NAME.sub(name, message)
