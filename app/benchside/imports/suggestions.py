"""Storing the suggestions that an import found. A file's new ones replace its earlier ones."""

from collections.abc import Iterable, Iterator

from sqlmodel import Session

from benchside.annotation.spans.anchors import TranscriptText
from benchside.annotation.suggestions import export, store
from benchside.annotation.suggestions.listing import Placed
from benchside.annotation.suggestions.store import Proposal
from benchside.annotation.transcripts.service import lines_of
from benchside.core.wording import counted
from benchside.db.tables import Recording, Suggestion
from benchside.formats.labels import LabelledSpan
from benchside.formats.suggestions import score_of
from benchside.imports.bundles import Bundle
from benchside.imports.digests import is_first_import
from benchside.projects.labels import current_names, renamed


def add(db: Session, recording: Recording, bundle: Bundle) -> Iterator[str]:
    """A folder brings back nothing that was replaced or cleared, and leaves a model's present set alone."""
    if not bundle.suggestions:
        return
    transcript, names = TranscriptText(lines_of(db, recording.id)), current_names(db, recording.project_id)
    for source, rows in bundle.suggestions.items():
        present = store.of_source(db, recording.id, source.name, imported=source.imported)
        is_first = is_first_import(recording, "suggestions", (source, rows))
        if bundle.is_folder and (not is_first or (present and not source.imported)):
            continue
        proposals = [_proposal(row, transcript, names) for row in rows]
        if _is_same(proposals, present) or _is_own_export(db, recording, rows, proposals):
            continue
        store.replace(db, recording, source.name, proposals, imported=source.imported)
        yield counted(len(rows), "suggestion") + (f" in place of {len(present):,}" if present else "")


def _proposal(row: LabelledSpan, transcript: TranscriptText, names: dict[str, str]) -> Proposal:
    """It takes the times of its words, by which it will find them again when the transcript changes."""
    labels = renamed(row.labels, names)
    anchor = transcript.find_verbatim(row.text, row.start, row.end) if row.text else None
    if anchor := anchor or transcript.find(row.text, row.start, row.end, source_ids=row.line_ids):
        return Proposal(anchor.start, anchor.end, anchor.quote, labels, score_of(row))
    return Proposal(row.start, row.end, row.text, labels, score_of(row))


def _is_own_export(
    db: Session, recording: Recording, rows: list[LabelledSpan], proposals: list[Proposal]
) -> bool:
    """An export holds only those open in the agreed layer, and other layers still need the rest."""
    if not (rows and store.find(db, recording, rows[0].id)):
        return False
    ids, still_open = {row.id for row in rows}, export.open_suggestions(db, recording)
    source = next((each.source for each in still_open if each.id in ids), None)
    return _is_same(proposals, (each for each in still_open if each.source == source))


def _is_same(proposals: list[Proposal], stored: Iterable[Suggestion | Placed]) -> bool:
    def key(each: Proposal | Suggestion | Placed) -> tuple[float, float, str, list[str], float]:
        return each.start, each.end, each.quote, each.labels, each.score or 0

    return sorted(map(key, proposals)) == sorted(map(key, stored))
