"""The data card: what a release holds, who and what made it, and how well it resists guessing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from sqlmodel import Session, col, select

from benchside.analysis.audit import GUESSER, GroupAudit, ShortcutResult
from benchside.analysis.checks import CHECKS, Fault
from benchside.analysis.items import sorted_groups
from benchside.core.grouping import grouped
from benchside.core.wording import counted
from benchside.db.tables import Candidate, CandidateSource, Item, Release, Revision
from benchside.questions.service import ItemRevision

FILE_NAME = "DATA_CARD.md"


def write(
    db: Session,
    release: Release,
    items: Sequence[ItemRevision],
    groups: dict[str, GroupAudit],
    faults: Sequence[Fault],
    note: str,
) -> str:
    """The card names no recording and no person, so it can go into a public export."""
    stages = sorted_groups({item.group for item, _ in items})
    recordings = {item.recording_id for item, _ in items}
    by_stage = {stage: [each for each in items if each.item.group == stage] for stage in stages}
    revisions = select(Revision).join(Item).where(col(Item.recording_id).in_(recordings))
    history = grouped(db.exec(revisions.order_by(col(Revision.number))), lambda revision: revision.item_id)
    failed = sorted(Counter(CHECKS[each.check].title for each in faults).items())
    parts = [
        f"# {_escape_markdown(release.name)}",
        f"{counted(len(items), 'question')} on {counted(len(recordings), 'recording')}, "
        f"frozen with Benchside on {release.created_at:%Y-%m-%d}. {note}".strip(),
        f"Content hash (SHA-256): `{release.content_hash}`",
        "## Items",
        _table(
            ("Stage", "Items", "Edited by a person", "Words that they changed"),
            ((stage, len(each), *_edit_figures(each, history)) for stage, each in by_stage.items()),
        ),
        "Words changed are a mean over the edited items. Imported items count as accepted.",
        "## Who wrote what",
        _table(("Writer", "Stage", "Saw the video", "Items"), _question_writers(items, history)),
        _table(("Distractors from", "Count"), _distractor_writers(db, items, history)),
        "## Audit",
        "Accuracy without the video, in percent, with 95% intervals. "
        "The guesser is trained on how the options look, and tested on items that it has not seen.",
        _table(("Stage", "Chance", "Best rule", "Guesser", "Shortcuts"), _audit_rows(groups)),
        _table(("Failed check", "Items"), failed) if failed else "No item fails a check.",
    ]
    return "\n\n".join(parts) + "\n"


History = dict[str, list[Revision]]
Texts = dict[int, str]


def _edit_figures(items: Sequence[ItemRevision], history: History) -> tuple[str, str]:
    """Edits are measured against the nearest draft, since a person may have gone back to an earlier one."""
    from rapidfuzz.distance import Indel  # imported late, since it would slow every start

    shares = []
    for item, revision in items:
        words, drafts = _words(_texts(revision)), map(_words, _drafts(history[item.id]))
        if share := min(Indel.normalized_distance(draft, words) for draft in drafts):
            shares.append(share)
    return f"{len(shares)} ({len(shares) / len(items):.0%})", f"{fmean(shares):.0%}" if shares else "–"


def _drafts(revisions: Sequence[Revision]) -> Iterator[Texts]:
    """Yield the first wording, then each wording that jobs alone would have made, without people's edits."""
    draft = _texts(revisions[0])
    yield draft
    for old, new in pairwise(revisions):
        if new.author_id is None:
            before = _texts(old)
            draft = {
                index: draft.get(index, "") if text == before.get(index) else text
                for index, text in _texts(new).items()
            }
            yield draft


def _texts(revision: Revision) -> Texts:
    return dict(enumerate([revision.question, revision.answer, *revision.distractors]))


def _words(texts: Texts) -> list[str]:
    return " ".join(texts.values()).split()


def _question_writers(items: Sequence[ItemRevision], history: History) -> list[tuple[object, ...]]:
    def writer(item: Item) -> tuple[str, str, str]:
        if item.model:
            return item.model, item.group, "yes" if item.saw_video else "no"
        return "a person" if history[item.id][0].author_id else "unknown (imported)", item.group, "–"

    return [(*key, count) for key, count in sorted(Counter(writer(item) for item, _ in items).items())]


def _distractor_writers(
    db: Session, items: Sequence[ItemRevision], history: History
) -> list[tuple[str, int]]:
    """Distractors may have been redrawn by another writer than the question's."""
    source_names = {CandidateSource.PERSON: "a person", CandidateSource.DRAWN: "the timing rules"}
    recordings = {item.recording_id for item, _ in items}
    query = select(Candidate).join(Item).where(col(Item.recording_id).in_(recordings))
    writers = {
        (each.item_id, each.text): source_names.get(each.source, each.model) for each in db.exec(query)
    }

    def writer(item: Item, text: str) -> str:
        first = next(each for each in history[item.id] if text in each.distractors)
        return writers.get((item.id, text)) or ("a person" if first.author_id else item.model or "unknown")

    return sorted(Counter(writer(item, text) for item, each in items for text in each.distractors).items())


def _audit_rows(groups: dict[str, GroupAudit]) -> Iterator[tuple[object, ...]]:
    def figure(result: ShortcutResult) -> str:
        return f"{result.accuracy:.1f} ({result.low:.0f} to {result.high:.0f})"

    for name, group in groups.items():
        guesser = figure(group.results[GUESSER]) if GUESSER in group.results else "too few items"
        best = f"{group.best_rule}: {figure(group.results[group.best_rule])}"
        yield name, f"{group.chance:.1f}", best, guesser, ", ".join(group.shortcuts) or "none"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = ([_escape_markdown(str(cell)) for cell in row] for row in rows)
    lines = [headings, ["---"] * len(headings), *body]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|#&]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))
