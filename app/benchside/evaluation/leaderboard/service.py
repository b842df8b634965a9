from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import TypeVar

import numpy as np
from sqlmodel import Session, col, select

from benchside.analysis.intervals import Estimate
from benchside.analysis.items import CHOICE_TASK
from benchside.analysis.significance import PairedDifference, paired_difference
from benchside.core.errors import NotFoundError
from benchside.core.model_names import bare_id, public_id
from benchside.core.wording import applicable
from benchside.db.tables import Account, Recording, Release, Run
from benchside.evaluation import plans
from benchside.evaluation.leaderboard import (
    baselines,
    frame_misses,
    groupings,
    metrics,
    mixed_views,
    packed_responses,
    quiz_scores,
)
from benchside.evaluation.leaderboard.baselines import Baseline, Cells
from benchside.evaluation.leaderboard.metrics import TaskMetrics
from benchside.evaluation.leaderboard.pools import PooledRuns, RowKey, pool_runs
from benchside.evaluation.leaderboard.revision_index import Mask
from benchside.evaluation.leaderboard.run_scores import Mark, RunScores
from benchside.evaluation.leaderboard.scope import BoardFilter, BoardItems, items_of, screeners_of
from benchside.formats.conditions import BLIND, TITLES, Condition
from benchside.formats.hub import DEV, TEST
from benchside.projects import activity
from benchside.prompts.run_settings import RunSettings
from benchside.prompts.sampling import Focus
from benchside.recordings import service as recordings
from benchside.releases.public import neutral_name
from benchside.releases.splits import last_splits
from benchside.tasks.base import Task
from benchside.tasks.registry import task_named

_CONDITION_ORDER = {str(condition): index for index, condition in enumerate(TITLES)}
_ProjectRow = TypeVar("_ProjectRow", Release, Recording)


@dataclass
class BoardRow:
    pool: PooledRuns
    cells: Cells
    details: list[str]  # what tells it from the model's other rows
    wrote_items: bool
    filtered_items: bool
    metrics: TaskMetrics
    screened_items: bool = False  # it is blind, and its model's guesses were used to rewrite the items
    parser_versions: tuple[int, ...] = ()  # those that read its replies
    is_outdated: bool = False  # some were read by an earlier parser
    frames_missed: int = 0  # items with an option that none of its frames shows
    mixes_views: bool = False  # its runs saw a recording with different exclusions or offsets
    covers: tuple[int, int] | None = None  # so many recordings of all, if it was asked just those, each whole
    rank: int | None = None  # within its condition; none while it is incomplete
    over_next: "Comparison | None" = None
    over_blind: "Comparison | None" = None

    @property
    def key(self) -> RowKey:
        return self.pool.key

    @property
    def overall(self) -> Estimate:
        return self.cells[None]

    @cached_property
    def section(self) -> str:
        title = Condition.parse(self.key.setting).title
        return f"{title}, under every rotation" if self.key.circular else title

    @property
    def is_imported(self) -> bool:
        return not self.pool.runs[0].provider

    @property
    def is_too_close_to_next(self) -> bool:
        return self.over_next is not None and not self.over_next.gap.is_clear

    @property
    def shown_details(self) -> list[str]:
        """Programs read “imported” in the CSV file and the API, but it tells a person nothing."""
        return ["run elsewhere" if each == "imported" else each for each in self.details]

    @property
    def title(self) -> str:
        return " · ".join([self.key.model, self.section, *self.shown_details])


@dataclass(frozen=True)
class Comparison:
    other: RowKey
    gap: PairedDifference


@dataclass(frozen=True)
class Board:
    filters: BoardFilter
    task: Task
    tasks: list[Task]  # all that the project has
    release: Release | None
    split: str  # test, dev or all; empty if there are no splits to choose from
    recording: Recording | None
    items: BoardItems
    rows: list[BoardRow]  # in the order shown
    all_rows: list[BoardRow]  # whatever their condition
    baselines: list[Baseline]
    set_aside: int  # revisions that were answered, and are not among the accepted ones
    sets_left_out: int
    excluded: int  # items that touch an excluded stretch
    recording_names: dict[str, str]  # by neutral name

    @property
    def sections(self) -> dict[str, list[BoardRow]]:
        return {title: list(rows) for title, rows in groupby(self.rows, lambda row: row.section)}

    @property
    def conditions(self) -> dict[str, str]:
        names = [*(row.key.setting for row in self.all_rows), *applicable(self.filters.setting)]
        return {name: Condition.parse(name).title for name in names}

    def row(self, row_id: str) -> BoardRow:
        for row in self.all_rows:
            if row.key.id == row_id:
                return row
        raise NotFoundError("That model has no answers to these items. Choose it from the leaderboard again.")


def board(db: Session, project_id: str, wanted: BoardFilter, dev: Collection[str] | None = None) -> Board:
    """`dev` has the ids of the dev split's recordings. By default they are those of the last export."""
    release = _in_project(db, project_id, Release, wanted.release)
    recording = _in_project(db, project_id, Recording, wanted.recording)
    every_recording = recordings.of_project(db, project_id)
    tasks = plans.tasks_in(db, [each.id for each in every_recording])
    task = task_named(wanted.task) if wanted.task else _first_task_with_runs(db, project_id, tasks)
    all_items, sets_left_out, excluded = items_of(
        db, project_id, wanted.release, task, groupings.named(wanted.by)
    )
    packed = packed_responses.of_project(db, project_id, task)
    runs = [RunScores.of(run, answers, all_items, strict=wanted.strict) for run, answers in packed]
    shown = _shown(all_items, runs, wanted)
    if dev is None:
        dev = last_splits(db, release).dev if release else ()
    split = (wanted.split or TEST) if dev and not recording else ""
    if split in (TEST, DEV):
        shown &= np.isin(all_items.recording_ids, list(dev), invert=split == TEST)
    items = all_items.only(shown)
    pooled = pool_runs(runs, all_items.recordings, shown) if len(all_items) else []
    filter_models = {wanted.hard_by, release.hard_by if release else ""}
    used = [pool for pool in pooled if pool.has_replies and pool.times_counted.any()]
    every_row = _rows(used, metrics.of_pools(db, task, used, items), items, filter_models)
    _add_warnings(db, project_id, wanted, every_row, items)
    rows = [row for row in every_row if wanted.setting in ("", row.key.setting)]
    references = []
    if len(items) and not task.judged:
        references = [baselines.people(db, project_id, items)]
        references += filter(None, [quiz_scores.baseline(db, project_id, items)])
    if rows and references:
        references.append(baselines.best_rule(items))
        for circular in sorted({row.key.circular for row in rows}):
            references.append(baselines.chance(items, circular=circular))
    set_aside = 0 if release or not task.has_answers else _count_set_aside(runs, pooled)
    names = {neutral_name(each): each.name for each in every_recording}
    return Board(
        wanted,
        task,
        tasks,
        release,
        split,
        recording,
        items,
        rows,
        every_row,
        references,
        set_aside,
        sets_left_out,
        excluded,
        names,
    )


def split_releases(db: Session, project_id: str, board: Board) -> list[Release]:
    """The releases with splits, on whose boards the rows that lack whole recordings here may have a rank."""
    ids = {run.release_id for row in board.rows if row.covers and not board.release for run in row.pool.runs}
    answered = db.exec(select(Release).where(col(Release.id).in_(ids - {None})).order_by(col(Release.name)))
    return [each for each in answered.all() if each.project_id == project_id and last_splits(db, each).dev]


def rescore(db: Session, actor: Account, project_id: str, row: BoardRow | None) -> int:
    """Read replies again by today's rules, and return how many are read differently.

    Without a row, they are all those in the project that an earlier parser read.
    """
    every_run = db.exec(select(Run).where(Run.project_id == project_id)).all()
    changed = 0
    for run in row.pool.runs if row else filter(packed_responses.is_outdated, every_run):
        changed += packed_responses.rescore(db, run)
        db.commit()  # or others' saves would wait while the next run is read
    activity.log(db, actor, project_id, "rescored a run")
    return changed


def compare(row: BoardRow, other: BoardRow, items: BoardItems, among: Mask | None = None) -> Comparison:
    both = (row.pool.times_counted > 0) & (other.pool.times_counted > 0) & (True if among is None else among)
    both = both if both.any() else np.ones(len(items), bool)
    gap = paired_difference(row.pool.scores[both], other.pool.scores[both], items.clusters[both])
    return Comparison(other.key, gap)


def _first_task_with_runs(db: Session, project_id: str, tasks: Sequence[Task]) -> Task:
    names = set(db.exec(select(Run.task).where(Run.project_id == project_id).distinct()))
    return next((each for each in tasks if each.name in names), tasks[0])


def _in_project(db: Session, project_id: str, table: type[_ProjectRow], row_id: str) -> _ProjectRow | None:
    row = db.get(table, row_id)
    if row_id and (row is None or row.project_id != project_id):
        noun = table.__name__.lower()
        raise NotFoundError(f"There is no such {noun} in this project. Open the leaderboard from its tab.")
    return row


def _shown(items: BoardItems, runs: Sequence[RunScores], wanted: BoardFilter) -> Mask:
    shown: Mask = items.recording_ids == wanted.recording if wanted.recording else np.ones(len(items), bool)
    if wanted.hard_by:
        blind = (wanted.hard_by, str(BLIND), False)
        blind_runs = [each for each in runs if (each.run.model, each.run.setting, each.run.circular) == blind]
        missed = np.zeros(len(items), bool) | np.any(
            [each.marks == Mark.WRONG for each in blind_runs], axis=0
        )
        missed[items.set_members] = missed[items.set_members].any(axis=1, keepdims=True)
        shown &= missed
    return shown


def _add_warnings(
    db: Session, project_id: str, wanted: BoardFilter, rows: Sequence[BoardRow], items: BoardItems
) -> None:
    screeners = (
        screeners_of(db, project_id, wanted) if any(row.key.setting == str(BLIND) for row in rows) else ()
    )
    for row in rows:
        row.screened_items = row.key.setting == str(BLIND) and row.key.model in screeners
        runs = [] if wanted.strict and row.pool.runs[0].task == CHOICE_TASK else row.pool.runs
        row.parser_versions = tuple(sorted({run.parser_version for run in runs if run.parser_version}))
        row.is_outdated = any(map(packed_responses.is_outdated, runs))
        row.frames_missed = frame_misses.count(db, row.pool, items)
        row.mixes_views = mixed_views.are_in(db, row.pool, items)
        row.covers = _whole_recordings(row.pool, items) if row.pool.counts["unasked"] else None


def _whole_recordings(pool: PooledRuns, items: BoardItems) -> tuple[int, int] | None:
    asked, unasked = (
        np.unique(items.recordings[each]) for each in (pool.times_asked > 0, pool.times_asked == 0)
    )
    return (
        None if pool.key.judge or np.isin(asked, unasked).any() else (len(asked), len(asked) + len(unasked))
    )


def _count_set_aside(runs: Sequence[RunScores], pooled: Sequence[PooledRuns]) -> int:
    """Count the answered revisions that are not on the board, ignoring runs that were wholly replaced."""
    used = {each.run.id for pool in pooled for each in pool.used}
    listed = {pool.key for pool in pooled if pool.used}
    relevant = [each for each in runs if each.run.id in used or RowKey.of(each.run) not in listed]
    return len(np.unique(np.concatenate([each.other_revisions for each in relevant]))) if relevant else 0


def _rows(
    pooled: Sequence[PooledRuns], measured: Sequence[TaskMetrics], items: BoardItems, filter_models: set[str]
) -> list[BoardRow]:
    writers = {bare_id(name) for name in set(items.writers) if name}
    prompts = {pool.key.prompt_version for pool in pooled} - {""}
    any_focused = any(Focus.named_in(pool.key.variant) for pool in pooled)
    rows = [
        BoardRow(
            pool,
            baselines.MeasuredCells(items, pool.scores, pool.times_counted > 0, pool.repeats),
            _details(pool, name_prompt=len(prompts) > 1, name_sampling=any_focused),
            pool.key.model in writers,
            pool.key.model in filter_models,
            task_metrics,
        )
        for pool, task_metrics in zip(pooled, measured, strict=True)
    ]
    rows.sort(key=_sort_key)
    complete = {row.key: row for row in rows if row.pool.complete}
    for _, section in groupby(complete.values(), lambda row: row.section):
        _rank(list(section), items)
    for key, row in complete.items():
        blind = complete.get(key._replace(setting=str(BLIND), variant=""))
        if blind and key.setting != str(BLIND):
            row.over_blind = compare(row, blind, items)
    return rows


def _details(pool: PooledRuns, *, name_prompt: bool, name_sampling: bool) -> list[str]:
    key, fewest, most = pool.key, pool.times_asked[pool.times_asked > 0].min(), pool.times_asked.max()
    saw_video = pool.runs[0].provider and not Condition.parse(key.setting).no_video
    return applicable(
        *RunSettings.joined(each.run.used for each in pool.used).phrases,
        most > 1 and (f"{most} repeats" if fewest == most else f"{fewest} to {most} repeats"),
        key.variant,
        name_sampling and saw_video and not Focus.named_in(key.variant) and "even sampling",
        key.judge and f"judged by {public_id(key.judge)}",
        name_prompt and key.prompt_version and f"prompt {key.prompt_version}",
        not pool.runs[0].provider and "imported",
    )


def _sort_key(row: BoardRow) -> tuple[object, ...]:
    key = row.key
    section = key.circular, _CONDITION_ORDER.get(key.setting, len(TITLES)), key.setting
    return (
        *section,
        not row.pool.complete,
        -round(row.overall.value, 9),
        key._replace(temperature=key.temperature or 0),
    )


def _rank(rows: Sequence[BoardRow], items: BoardItems) -> None:
    values = [round(row.overall.value, 9) for row in rows]
    for row, value in zip(rows, values, strict=True):
        row.rank = values.index(value) + 1
    for row, below in pairwise(rows):
        row.over_next = compare(row, below, items)
