"""Matches a file's spans with those that a recording has, so that a corrected file corrects them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlmodel import Session, col, select

from benchside.core.grouping import grouped
from benchside.core.times import milliseconds
from benchside.db.tables import Recording, Span
from benchside.formats.labels import LabelledSpan, derived_span_id
from benchside.imports.bundles import Bundle
from benchside.imports.digests import is_first_import, was_imported
from benchside.projects.labels import current_names, renamed


@dataclass(frozen=True)
class SpanCorrection:
    span: Span
    labels: list[str]
    note: str


@dataclass
class SpanMatches:
    new: list[LabelledSpan] = field(default_factory=list)
    known: dict[str, Span] = field(default_factory=dict)  # by the id of its row
    corrections: list[SpanCorrection] = field(default_factory=list)


def match(db: Session, recording: Recording, bundle: Bundle) -> SpanMatches:
    """A span that someone has edited is left alone. A folder never brings back what a file has corrected."""
    if not (rows := bundle.spans):
        return SpanMatches()
    query = select(Span).where(Span.recording_id == recording.id, col(Span.layer).is_(None))
    spans = db.exec(query.order_by(col(Span.created_at), col(Span.id))).all()
    known = _match_by_id(recording, rows, spans)
    known |= _match_by_place(rows, spans, known)
    matches = SpanMatches([row for row in rows if row.id not in known], known)
    names = current_names(db, recording.project_id)
    for row in rows:
        if not (span := known.get(row.id)) or span.version or span.deleted_at:
            continue
        labels = renamed(row.labels, names)
        state = _state(span, labels, note := row.note or span.note)
        is_outdated = bundle.is_folder and was_imported(recording, "corrected", state)
        if state != _state(span, span.labels, span.note) and not is_outdated:
            matches.corrections.append(SpanCorrection(span, labels, note))
    return matches


def apply(recording: Recording, matches: SpanMatches) -> None:
    """Make the corrections, and remember each row that has another id than its span."""
    for each in matches.corrections:
        is_first_import(recording, "corrected", _state(each.span, each.span.labels, each.span.note))
        each.span.labels, each.span.note = each.labels, each.note
    recording.imported = recording.imported | {
        f"span:{row_id}": span.annotation_id
        for row_id, span in matches.known.items()
        if row_id != span.annotation_id
    }


def copy_notes(rows: Sequence[LabelledSpan], added: Sequence[Span]) -> None:
    """A note leaves the unknown keys, or it would still be exported after someone has cleared it."""
    notes = {row.id: row.note for row in rows}
    for span in added:
        if note := notes[span.annotation_id]:
            span.note, span.extra = note, {key: value for key, value in span.extra.items() if key != "note"}


def _state(span: Span, labels: list[str], note: str) -> tuple[str, list[str], str]:
    return span.id, sorted(labels), note


def _match_by_id(
    recording: Recording, rows: Sequence[LabelledSpan], spans: Sequence[Span]
) -> dict[str, Span]:
    """Subtitles and ELAN keep no ids, so a span that comes back in them is known by what it says."""
    by_id = {derived_span_id(span.start, span.end, span.labels, span.quote): span for span in spans}
    by_id |= {span.annotation_id: span for span in spans}
    found = ((row, by_id.get(recording.imported.get(f"span:{row.id}", row.id))) for row in rows)
    return {row.id: span for row, span in found if span}


def _match_by_place(
    rows: Sequence[LabelledSpan], spans: Sequence[Span], known: dict[str, Span]
) -> dict[str, Span]:
    """A row with no id of its own gets a new one when its label changes, but keeps its times and words.

    Unless most rows are known by then, the file is a different one that only shares some passages.
    """
    taken = {span.id for span in known.values()}
    left = {span.annotation_id: span for span in spans if span.id not in taken}
    at_times = grouped(left.values(), _times)
    label_sets = sorted({tuple(span.labels) for span in left.values()})

    def candidates(row: LabelledSpan) -> Iterator[Span]:
        yield from (span for span in at_times.get(_times(row), []) if span.quote == row.text)
        # A span that has moved, or whose words were corrected, still has the id of its old row.
        former_ids = (derived_span_id(row.start, row.end, labels, row.text) for labels in label_sets)
        yield from (left[each] for each in former_ids if each in left)

    found = {}
    for row in rows:
        if row.id in known or row.id != derived_span_id(row.start, row.end, row.labels, row.text):
            continue
        if span := next((each for each in candidates(row) if each.annotation_id in left), None):
            found[row.id] = left.pop(span.annotation_id)
    return found if 2 * (len(known) + len(found)) > len(rows) else {}


def _times(span: Span | LabelledSpan) -> tuple[int, int]:
    return milliseconds(span.start), milliseconds(span.end)
