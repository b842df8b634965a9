"""Searches the transcripts, spans and questions that a member of a project may see."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Row, Select, and_, case, false, func, or_, select
from sqlmodel import Session, col

from benchside.annotation import assignments
from benchside.core import search_terms
from benchside.core.search_terms import Piece, Term
from benchside.core.text import name_order
from benchside.core.wording import optional_text
from benchside.db.search_index import Kind, entries
from benchside.db.search_matching import contains, has_all, tune_planner
from benchside.db.steps import table_of
from benchside.db.tables import Account, Recording, Role
from benchside.projects import labels
from benchside.projects import service as projects
from benchside.tasks.registry import UNANSWERED_TASKS

PAGE_SIZE = 50
GROUP_GROWTH = 4
COUNTED_AHEAD = 1000  # Counting every use of a common word would take longer than finding a page of them.
MAX_TYPED = 200

_lines = entries.alias("lines")
_SPAN_SPEAKER = (
    select(_lines.c.speaker)
    .where(_lines.c.source_id == entries.c.line_id, _lines.c.kind == Kind.LINE)
    .scalar_subquery()
)


class SearchQuery(BaseModel):
    q: str = ""
    kind: Kind | Literal[""] = ""
    label: str = ""
    speaker: str = ""
    recording: str = ""
    page: int = Field(1, ge=1, le=100_000)


@dataclass(frozen=True)
class Scope:
    """What one member may find in one project."""

    project_id: str
    account_id: str
    is_annotator: bool
    layers: dict[str, str | None]  # the layer that their studio shows, for each recording assigned to them

    @classmethod
    def of(cls, db: Session, project_id: str, account: Account) -> "Scope":
        role = projects.role_of(db, project_id, account)
        is_annotator = role is None or not role.includes(Role.REVIEWER)
        return cls(project_id, account.id, is_annotator, assignments.layers_of(db, project_id, account))

    @property
    def kinds(self) -> list[Kind]:
        return [kind for kind in Kind if kind != Kind.QUESTION or not self.is_annotator]

    @property
    def has_recording(self) -> ColumnElement[bool]:
        in_project = col(Recording.project_id) == self.project_id
        return in_project & col(Recording.id).in_(self.layers) if self.is_annotator else in_project

    @property
    def has_entry(self) -> ColumnElement[bool]:
        apart = entries.c.recording_id.in_([id_ for id_, layer in self.layers.items() if layer])
        in_layer = case((apart, entries.c.layer == self.account_id), else_=entries.c.layer.is_(None))
        is_reviewable = false() if self.is_annotator else entries.c.task.not_in(UNANSWERED_TASKS)
        return case(
            (entries.c.kind == Kind.SPAN, in_layer),
            (entries.c.kind == Kind.QUESTION, is_reviewable),
            else_=True,
        )


@dataclass(frozen=True)
class Hit:
    kind: Kind
    id: str  # of the line, the span or the item
    recording_id: str
    recording_name: str
    start: float | None  # none for a question, whose time may be its answer
    speaker: str | None
    labels: list[str]
    snippet: list[Piece]


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    skipped: int  # on earlier pages
    count: int
    is_counted: bool  # otherwise there are more than `count`

    @property
    def has_next(self) -> bool:
        return self.skipped + len(self.hits) < self.count


@dataclass(frozen=True)
class Menus:
    recordings: dict[str, str]  # names by id
    speakers: list[str]
    hues: dict[str, int]  # by label


def find(db: Session, scope: Scope, query: SearchQuery) -> Results | None:
    """Hits come by recording and then by time. There are no results until a word has been typed."""
    terms = search_terms.parse(optional_text(query.q, "A search", MAX_TYPED))
    if not terms:
        return None
    names, skipped = labels.current_names(db, scope.project_id), (query.page - 1) * PAGE_SIZE
    matching = (
        select(entries.c.id, entries.c.recording_id)
        .join_from(Recording, entries, entries.c.recording_id == Recording.id)
        .where(scope.has_recording, *_filters(query, names), has_all(terms), scope.has_entry)
        .order_by(col(Recording.name), entries.c.start, entries.c.kind, entries.c.source_id)
    )
    most = (skipped // COUNTED_AHEAD + 1) * COUNTED_AHEAD
    ids = _first_ids(db, matching, [each.id for each in _recordings(db, scope)], most + 1)
    hits = _hits(db, scope, ids[skipped : skipped + PAGE_SIZE], terms, names)
    return Results(hits, skipped, len(ids), is_counted=len(ids) <= most)


def _first_ids(db: Session, matching: Select[Any], recording_ids: list[str], count: int) -> list[int]:
    """No database sorts names as people do, so ever larger groups of recordings are searched in turn."""
    tune_planner(db)
    places = {id_: place for place, id_ in enumerate(recording_ids)}
    ids: list[int] = []
    start, end = 0, GROUP_GROWTH
    while start < len(recording_ids) and len(ids) < count:
        found = db.connection().execute(matching.where(col(Recording.id).in_(recording_ids[start:end])))
        ids += [row.id for row in sorted(found, key=lambda row: places[row.recording_id])]
        start, end = end, end * GROUP_GROWTH
    return ids[:count]


def _recordings(db: Session, scope: Scope) -> list[Row[Any]]:
    query = select(col(Recording.id), col(Recording.name), col(Recording.interview_of_id))
    found = db.connection().execute(query.where(scope.has_recording).order_by(col(Recording.name)))
    return sorted(found, key=lambda each: name_order(each.name))


def _filters(query: SearchQuery, names: dict[str, str]) -> list[ColumnElement[bool]]:
    """Each filter begins with what an index can rule out, which spares reading most entries."""
    chosen = [(entries.c.kind, query.kind), (col(Recording.id), query.recording)]
    conditions = [field == value for field, value in chosen if value]
    if query.speaker:
        speaking = select(col(Recording.id)).where(
            select(_lines)
            .where(_lines.c.recording_id == Recording.id, _lines.c.speaker == query.speaker)
            .exists()
        )
        of_span = and_(entries.c.kind == Kind.SPAN, _SPAN_SPEAKER.in_([query.speaker]))
        said = or_(entries.c.speaker == query.speaker, of_span)
        conditions += [col(Recording.id).in_(speaking.correlate(None)), said]
    if query.label:
        # A revision keeps the name that its label had when it was written.
        known_as = {query.label, *(name for name, current in names.items() if current == query.label)}
        has_label = or_(*(contains(entries.c.labels, json.dumps(name)) for name in known_as))
        conditions += [entries.c.kind != Kind.LINE, has_label]
    return conditions


def _hits(
    db: Session, scope: Scope, ids: Sequence[int], terms: Sequence[Term], names: dict[str, str]
) -> list[Hit]:
    """The scope is applied again, since SQLite may meanwhile have given an id to another entry."""
    query = (
        select(entries, col(Recording.name), _SPAN_SPEAKER.label("span_speaker"))
        .join_from(entries, Recording, entries.c.recording_id == Recording.id)
        .where(entries.c.id.in_(ids), scope.has_recording, scope.has_entry)
    )
    rows = {row.id: row for row in db.connection().execute(query)}
    return [_hit(rows[id_], terms, names) for id_ in ids if id_ in rows]


def _hit(row: Row[Any], terms: Sequence[Term], names: dict[str, str]) -> Hit:
    its_labels = labels.with_current_names(json.loads(row.labels or "[]") or [], names)
    return Hit(
        kind=Kind(row.kind),
        id=row.source_id,
        recording_id=row.recording_id,
        recording_name=row.name,
        start=None if row.kind == Kind.QUESTION else row.start,
        speaker=row.speaker or row.span_speaker,
        labels=[its_labels] if isinstance(its_labels, str) else its_labels,
        snippet=search_terms.snippet(row.text, terms),
    )


def menus(db: Session, scope: Scope) -> Menus:
    recordings = _recordings(db, scope)
    scheme = list(labels.scheme(db, scope.project_id))
    if any(each.interview_of_id for each in recordings):
        scheme += labels.INTERVIEW_SCHEME
    hues = {label.name: label.hue for label in scheme}
    return Menus({each.id: each.name for each in recordings}, _speakers(db, scope), hues)


def _speakers(db: Session, scope: Scope) -> list[str]:
    """Steps through the index from one speaker to the next, where DISTINCT would read every line."""

    def next_speaker(recording_id: ColumnElement[str], after: ColumnElement[str] | str) -> ColumnElement[str]:
        later = and_(entries.c.recording_id == recording_id, entries.c.speaker > after)
        return select(func.min(entries.c.speaker)).where(later).scalar_subquery()

    first = select(col(Recording.id), next_speaker(table_of(Recording).c.id, "").label("speaker"))
    found = first.where(scope.has_recording).cte(recursive=True)
    is_speaker = found.c.speaker.is_not(None)
    found = found.union_all(select(found.c.id, next_speaker(found.c.id, found.c.speaker)).where(is_speaker))
    return sorted(filter(None, db.scalars(select(found.c.speaker).distinct())), key=str.casefold)
