"""The data card: what a release holds, who and what made it, and how well it resists guessing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from statistics import fmean

from sqlmodel import Session, col, select

from benchside.analysis.audit import GUESSER, Group, Result
from benchside.analysis.checks import CHECKS, Fault
from benchside.analysis.items import in_order
from benchside.questions.models import Item, Revision
from benchside.questions.service import Current
from benchside.releases.models import Release
from benchside.wording import counted

FILE_NAME = "DATA_CARD.md"


def write(
    db: Session,
    release: Release,
    items: Sequence[Current],
    groups: dict[str, Group],
    faults: Sequence[Fault],
    note: str,
) -> str:
    """It names no recording and no person, so it can go into a public export."""
    stages = in_order({item.group for item, _ in items})
    recordings = {item.recording_id for item, _ in items}
    own = [[each for each in items if each.item.group == stage] for stage in stages]
    history = _history(db, recordings)
    parts = [
        f"# {_text(release.name)}",
        f"{counted(len(items), 'question')} on {counted(len(recordings), 'recording')}, "
        f"frozen with Benchside on {release.created_at:%Y-%m-%d}. {note}".strip(),
        f"Content hash (SHA-256): `{release.content_hash}`",
        "## Items",
        _table(
            ("Stage", "Items", "Edited by a person", "Words that they changed"),
            ((stage, len(each), *_editing(each, history)) for stage, each in zip(stages, own, strict=True)),
        ),
        "Words changed are a mean over the edited items. Imported items count as accepted.",
        "## Who wrote what",
        _table(("Writer", "Stage", "Saw the video", "Items"), _writers(items, history)),
        "## Audit",
        "Accuracy without the video, in percent, with 95% intervals. "
        "The guesser is trained on how the options look, and tested on items that it has not seen.",
        _table(("Stage", "Chance", "Best rule", "Guesser", "Shortcuts"), _audit_rows(groups)),
        _table(
            ("Failed check", "Items"), sorted(Counter(CHECKS[each.check].title for each in faults).items())
        )
        if faults
        else "No item fails a check.",
    ]
    return "\n\n".join(parts) + "\n"


History = dict[str, list[Revision]]


def _history(db: Session, recording_ids: set[str]) -> History:
    history: History = {}
    query = select(Revision).join(Item).where(col(Item.recording_id).in_(recording_ids))
    for revision in db.exec(query.order_by(col(Revision.number))):
        history.setdefault(revision.item_id, []).append(revision)
    return history


def _editing(items: Sequence[Current], history: History) -> tuple[str, str]:
    """Against the last wording that no person gave it, or else its first."""
    shares = []
    for item, revision in items:
        draft = [history[item.id][0], *(each for each in history[item.id] if each.author_id is None)][-1]
        if (old := _words(draft)) != (new := _words(revision)):
            shares.append(1 - SequenceMatcher(None, old, new, autojunk=False).ratio())
    return f"{len(shares)} ({len(shares) / len(items):.0%})", f"{fmean(shares):.0%}" if shares else "–"


def _words(revision: Revision) -> list[str]:
    return " ".join([revision.question, revision.answer, *revision.distractors]).split()


def _writers(items: Sequence[Current], history: History) -> list[tuple[object, ...]]:
    def writer(item: Item) -> tuple[str, str, str]:
        if item.model:
            return item.model, item.group, "yes" if item.saw_video else "no"
        return "a person" if history[item.id][0].author_id else "unknown (imported)", item.group, "–"

    return [(*key, count) for key, count in sorted(Counter(writer(item) for item, _ in items).items())]


def _audit_rows(groups: dict[str, Group]) -> Iterator[tuple[object, ...]]:
    def figure(result: Result) -> str:
        return f"{result.accuracy:.1f} ({result.low:.0f} to {result.high:.0f})"

    for name, group in groups.items():
        guesser = figure(group.results[GUESSER]) if GUESSER in group.results else "too few items"
        best = f"{group.best_rule}: {figure(group.results[group.best_rule])}"
        yield name, f"{group.chance:.1f}", best, guesser, ", ".join(group.shortcuts) or "none"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *([_text(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|#&]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))
