"""A project's recordings as a table: filtered, sorted, totalled and cut into pages."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple, TypeVar

from sqlmodel import Session

from benchside.core.errors import InputError
from benchside.core.text import name_order
from benchside.db.tables import EVALUATION_KINDS, ItemState, Job, JobKind, Project, Recording
from benchside.jobs import service as jobs
from benchside.operations.recording_figures import RecordingFigures
from benchside.operations.recording_status import OpenStatus, RecordingStatus
from benchside.projects import members
from benchside.recordings import fields
from benchside.recordings import service as recordings

PAGE_SIZE = 30
# These are shown on the pages that start them.
_SHOWN_ELSEWHERE = (
    *EVALUATION_KINDS,
    JobKind.TRIAL,
    JobKind.FREEZE,
    JobKind.EXPORT,
    JobKind.QUIZ,
    JobKind.PROFILE_TEST,
)

Choice = TypeVar("Choice")


class State(NamedTuple):
    title: str
    holds: Callable[[RecordingStatus], object]


STATES = {
    "failed": State("Failed", lambda each: each.failed),
    "running": State("Running", lambda each: each.busy),
    "transcript": State("Needs a transcript", lambda each: not each.recording.transcript_version),
    "timeline": State("Needs a timeline", lambda each: not (each.actions or each.recording.interview_of_id)),
    "labelling": State("Needs labelling", lambda each: each.needs_labelling),
    "adjudication": State("Needs adjudication", lambda each: each.needs_adjudication),
    "questions": State("Needs questions", lambda each: each.has_unwritten),
    "review": State("Waiting for review", lambda each: each.items[ItemState.DRAFT]),
    "done": State("Done", lambda each: each.is_done),
}
SORT_KEYS: dict[str, Callable[[RecordingStatus], str | float]] = {
    "name": lambda each: name_order(each.recording.name),
    "length": lambda each: each.recording.duration or 0,
    "assignees": lambda each: name_order(" ".join(one.person.name for one in each.labelling.assigned)),
    "spans": lambda each: each.spans,
    "questions": lambda each: each.items.total(),
    "waiting": lambda each: each.items[ItemState.DRAFT],
    "accepted": lambda each: each.items[ItemState.ACCEPTED],
}


@dataclass(frozen=True)
class TableQuery:
    page: int = 1
    find: str = ""  # a part of the name
    field: str = ""  # as in lab=North
    state: str = ""
    sort: str = ""  # a column, with a minus before it for descending order
    open: str | None = None  # the id of the recording whose row is open, or empty once it has been closed


@dataclass(frozen=True)
class Totals:
    seconds: float
    spans: int
    items: Counter[str]  # by state
    running: int  # recordings
    failed: int


@dataclass(frozen=True)
class Overview:
    statuses: list[RecordingStatus]  # for the recordings on this page
    open_id: str
    page: int
    pages: int
    names: dict[str, str]  # of all the recordings, by id
    matching_ids: list[str]
    totals: Totals  # of the matching recordings
    field_values: dict[str, list[str]]
    other_jobs: list[Job]  # of no recording, as when a file is arriving
    busy: bool
    failed_elsewhere: int  # recordings that are not on this page
    has_team: bool


def overview(db: Session, project: Project, query: TableQuery) -> Overview:
    """The number of queries does not depend on the number of recordings."""
    open_jobs = [job for job in jobs.needing_attention(db, project.id) if job.kind not in _SHOWN_ELSEWHERE]
    all_recordings = recordings.of_project(db, project.id)
    figures = RecordingFigures(db, project, all_recordings, open_jobs)
    everything = [RecordingStatus(each, figures) for each in all_recordings]
    # A lone recording is shown without filters, so none may hide it.
    is_lone = len(everything) == 1
    matching = everything if is_lone else _sorted(_filtered(everything, query), query.sort)
    pages = max(1, ceil(len(matching) / PAGE_SIZE))
    page = min(max(query.page, 1), pages)
    shown = [each.recording for each in matching[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]]
    if len(shown) < len(all_recordings):
        figures = RecordingFigures(db, project, shown, open_jobs)
    open_id = _only_experiment(all_recordings) if query.open is None else query.open
    statuses = [
        (OpenStatus if is_lone or each.id == open_id else RecordingStatus)(each, figures) for each in shown
    ]
    names = {each.id: each.name for each in all_recordings}
    return Overview(
        statuses=statuses,
        open_id=open_id,
        page=page,
        pages=pages,
        names=names,
        matching_ids=[each.recording.id for each in matching],
        totals=_totals(matching),
        field_values=fields.in_use(all_recordings),
        other_jobs=[job for job in open_jobs if job.recording_id not in names],
        busy=any(job.unfinished for job in open_jobs),
        failed_elsewhere=_count_failed(everything) - _count_failed(statuses),
        has_team=len(members.of_project(db, project.id)) > 1,
    )


def _filtered(statuses: list[RecordingStatus], query: TableQuery) -> list[RecordingStatus]:
    part = query.find.strip().casefold()
    named = (each.recording for each in statuses if part in each.recording.name.casefold())
    ids = {each.id for each in fields.matching(named, query.field)}
    found = [each for each in statuses if each.recording.id in ids]
    return list(filter(_chosen(STATES, query.state, "state").holds, found)) if query.state else found


def _sorted(statuses: list[RecordingStatus], sort: str) -> list[RecordingStatus]:
    key = _chosen(SORT_KEYS, sort.removeprefix("-") or "name", "column")
    return sorted(sorted(statuses, key=SORT_KEYS["name"]), key=key, reverse=sort.startswith("-"))


def _chosen(choices: Mapping[str, Choice], name: str, what: str) -> Choice:
    if name not in choices:
        raise InputError(f"The table has no such {what}. Choose from {', '.join(choices)}.")
    return choices[name]


def _only_experiment(all_recordings: Sequence[Recording]) -> str:
    """Adding an interview about a project's one recording must not hide that recording's steps."""
    ids = [each.id for each in all_recordings if not each.interview_of_id]
    return ids[0] if len(ids) == 1 < len(all_recordings) else ""


def _totals(statuses: list[RecordingStatus]) -> Totals:
    return Totals(
        seconds=sum(each.recording.duration or 0 for each in statuses),
        spans=sum(each.spans for each in statuses),
        items=Counter({state: sum(each.items[state] for each in statuses) for state in ItemState}),
        running=sum(bool(each.busy) for each in statuses),
        failed=_count_failed(statuses),
    )


def _count_failed(statuses: list[RecordingStatus]) -> int:
    return sum(bool(each.failed) for each in statuses)
