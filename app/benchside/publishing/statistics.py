"""The figures that a paper gives about a project, or about one of its releases."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select

from benchside.analysis.items import STAGE_TITLES, sorted_groups
from benchside.annotation import progress
from benchside.annotation.agreement import AgreementReport
from benchside.annotation.progress import LabellingProgress
from benchside.core.wording import applicable, counted
from benchside.db import fetch
from benchside.db.tables import Item, Project, Recording, Release, ReleasedRevision, Revision
from benchside.formats.paper_tables import Cell, Table
from benchside.publishing import agreement_tables, corpus
from benchside.publishing.corpus import RecordingCounts
from benchside.recordings import service as recordings
from benchside.releases import funnel, later_exclusions
from benchside.releases.figures import ReleaseFigures
from benchside.releases.funnel import Funnel, Funnels
from benchside.releases.review_figures import AGREEMENT_NOTE, ReviewFigures


@dataclass
class Statistics:
    """Each part is counted when it is first needed, so that one table does not wait for the others."""

    db: Session
    project_id: str
    release: Release | None = None

    @cached_property
    def recordings(self) -> Sequence[Recording]:
        """All of the project's, whichever release is chosen."""
        return recordings.of_project(self.db, self.project_id)

    @cached_property
    def counts(self) -> list[RecordingCounts]:
        if self.release:
            return corpus.of_release(self.db, self.release, self.recordings)
        return corpus.of_today(self.db, self.recordings)

    @cached_property
    def labelling(self) -> list[LabellingProgress]:
        return progress.of_recordings(self.db, self._in_scope)

    @cached_property
    def funnels(self) -> Funnels:
        query = select(Revision.item_id).join(ReleasedRevision).join(Release).where(self.is_released)
        released = self.db.connection().execute(query).scalars().all()
        return funnel.count(self.db, [each.id for each in self._in_scope], released)

    @cached_property
    def review(self) -> ReviewFigures | None:
        """A release's are as it was frozen. One from before these figures were kept has none."""
        if self.release:
            figures = ReleaseFigures.of(self.release)
            return figures.review if figures else None
        needed = fetch(self.db, Project, self.project_id).reviewers_needed
        return ReviewFigures.measure(self.db, [each.id for each in self.recordings], needed)

    @property
    def is_released(self) -> ColumnElement[bool]:
        if self.release:
            lost = [item.id for item in later_exclusions.lost_items(self.db, self.release.id)]
            return (col(Release.id) == self.release.id) & col(Revision.item_id).not_in(lost)
        return col(Release.project_id) == self.project_id

    @property
    def _in_scope(self) -> Sequence[Recording]:
        if not self.release:
            return self.recordings
        ids = {each.recording_id for each in self.counts}
        return [each for each in self.recordings if each.id in ids]


def recordings_table(statistics: Statistics) -> Table:
    def row(name: str, counts: Sequence[RecordingCounts]) -> list[Cell]:
        hours = sum(each.seconds for each in counts) / 3600
        speakers, words = (
            sum(each.speech.speakers for each in counts),
            sum(each.speech.words for each in counts),
        )
        return [name, len(counts), hours, speakers or None, words, sum(each.spans.total() for each in counts)]

    counts = statistics.counts
    interviews = [each for each in counts if each.is_interview]
    kinds = {"Experiments": [each for each in counts if not each.is_interview], "Interviews": interviews}
    untimed = sum(not each.seconds for each in counts)
    unnamed = sum(bool(each.speech.words) and not each.speech.speakers for each in counts)
    notes = applicable(
        "A speaker counts once for each recording in which they speak.",
        unnamed and f"Speakers are not told apart in {counted(unnamed, 'recording')}.",
        untimed and f"The hours leave out {counted(untimed, 'recording')} of unknown length.",
    )
    return Table(
        "Recordings",
        ("Kind", "Recordings", "Hours", "Speakers", "Words", "Spans"),
        [row(name, each) for name, each in kinds.items() if each],
        " ".join(notes),
        total=row("Total", counts) if interviews else (),
    )


def labels_table(statistics: Statistics) -> Table:
    spans: Counter[str] = Counter()
    spread: Counter[str] = Counter()
    for each in statistics.counts:
        for labels, count in each.spans.items():
            spans.update(dict.fromkeys(labels, count))
        spread.update({label for labels in each.spans for label in labels})
    total = sum(each.spans.total() for each in statistics.counts)
    in_order = sorted(spans, key=lambda label: (-spans[label], label))
    return Table(
        "Spans by label",
        ("Label", "Spans", "% of spans", "Recordings"),
        [(label, spans[label], 100 * spans[label] / total, spread[label]) for label in in_order],
        "Only the agreed spans count, and not each annotator’s own. "
        "A span with several labels counts under each, and once in the total.",
        decimals=1,
        total=("Total", total, 100.0, sum(bool(each.spans) for each in statistics.counts)),
    )


def stages_table(statistics: Statistics) -> Table:
    if statistics.release:
        return _released_stages(statistics)

    def row(name: str, each: Funnel) -> list[Cell]:
        return [
            name,
            each.drafted,
            each.drafted - each.accepted - each.rejected,
            each.accepted,
            each.rejected,
        ]

    total, by_stage = statistics.funnels
    rows = [row(_title(stage), each) for stage, each in by_stage.items()]
    headings = ("Stage", "Items", "Waiting", "Accepted", "Rejected")
    return Table("Items by stage", headings, rows, total=row("Total", total))


def _released_stages(statistics: Statistics) -> Table:
    key = col(Item.group), col(Item.recording_id)
    query = select(*key, func.count(), func.count(col(Revision.contrast_set))).select_from(Item)
    query = query.join(Revision, col(Revision.item_id) == Item.id).join(ReleasedRevision).join(Release)
    groups = statistics.db.exec(query.where(statistics.is_released).group_by(*key)).all()

    def row(name: str, own: Sequence[tuple[str, str, int, int]]) -> list[Cell]:
        items, in_sets = sum(each[2] for each in own), sum(each[3] for each in own)
        return [name, items, in_sets, len({recording_id for _, recording_id, _, _ in own})]

    stages = sorted_groups({stage for stage, *_ in groups})
    rows = [row(_title(stage), [each for each in groups if each[0] == stage]) for stage in stages]
    headings = ("Stage", "Items", "In contrast sets", "Recordings")
    return Table("Items by stage", headings, rows, total=row("Total", groups))


def funnel_table(statistics: Statistics) -> Table:
    total = statistics.funnels.total
    headings, columns = _by_stage(statistics.funnels)
    steps = ("drafted", *["screened"] * bool(total.screened), "reviewed", "accepted", "released")
    rows = [(step.capitalize(), *(getattr(each, step) for each in columns)) for step in steps]
    notes = applicable(
        "Screened items were tested by a model." if total.screened else "No item was screened by a model.",
        "Reviewed items were accepted or rejected by a person.",
        total.decided_by_model and f"A language model decided on {counted(total.decided_by_model, 'other')}.",
        not statistics.release and "Released items are in at least one release.",
        total.imported and f"The drafts include {counted(total.imported, 'imported item')}.",
        total.released_unreviewed
        and f"Nobody is known to have reviewed {counted(total.released_unreviewed, 'released item')}.",
    )
    return Table("From draft to release", ("Step", *headings), rows if total.drafted else [], " ".join(notes))


def reasons_table(statistics: Statistics) -> Table:
    headings, columns = _by_stage(statistics.funnels)
    rows: list[list[Cell]] = [
        [reason, *(each.reasons.get(reason, 0) for each in columns)] for reason in columns[0].reasons
    ]
    total: list[Cell] = ["Total", *(each.rejected for each in columns)]
    return Table("Reasons for rejection", ("Reason", *headings), rows, wide=len(columns) > 1, total=total)


def acceptances_table(statistics: Statistics) -> Table:
    review = statistics.review
    rows: Sequence[Sequence[Cell]] = []
    if review and review.accepted.total:
        rows = review.acceptance_rows if statistics.release else review.accepted.rows
    notes = applicable(
        "An item is opened when it is shown by itself with its answer.",
        review and review.accepted.unknown and "Older versions of Benchside did not always record this.",
    )
    headings = ("Accepted", "Items", *["Released"] * bool(statistics.release))
    return Table("How items were accepted", headings, rows, " ".join(notes))


def reviewers_table(statistics: Statistics) -> Table:
    rows: list[list[Cell]] = []
    if each := statistics.review and statistics.review.agreement:
        rows = [
            [each.items, each.reviewers, each.votes, each.unopened_votes, 100 * each.agreeing, each.alpha]
        ]
    headings = ("Items", "Reviewers", "Votes", "Of those, unopened", "% agreeing", "Krippendorff’s α")
    return Table("Agreement between reviewers", headings, rows, AGREEMENT_NOTE)


def agreement_table(statistics: Statistics) -> Table:
    report = AgreementReport.of(statistics.db, statistics.project_id, statistics.labelling)
    return agreement_tables.by_label(report)


TABLES: dict[str, Callable[[Statistics], Table]] = {
    "recordings": recordings_table,
    "labels": labels_table,
    "stages": stages_table,
    "funnel": funnel_table,
    "reasons": reasons_table,
    "acceptances": acceptances_table,
    "reviewers": reviewers_table,
    "agreement": agreement_table,
}
CHARTED = ("labels", "funnel", "reasons")


def _by_stage(funnels: Funnels) -> tuple[list[str], list[Funnel]]:
    """A column for all the items, and one for each stage if there are several."""
    stages = funnels.by_stage if len(funnels.by_stage) > 1 else {}
    return ["Items", *map(_title, stages)], [funnels.total, *stages.values()]


def _title(stage: str) -> str:
    return STAGE_TITLES.get(stage, stage)
