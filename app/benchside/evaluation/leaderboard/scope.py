"""The revisions that a board covers."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from hashlib import sha256
from itertools import chain
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, field_validator
from sqlalchemy import Select, false, literal, null
from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, or_, select

from benchside.analysis.contrast import SET_SIZE
from benchside.analysis.intervals import Clusters
from benchside.analysis.items import INTERVIEW, STAGES, sorted_groups
from benchside.analysis.scoring import CONTRAST, WHOLE_SETS, WRITTEN
from benchside.core.model_names import bare_id
from benchside.db.tables import (
    IS_CURRENT,
    Finding,
    Item,
    ItemState,
    Recording,
    ReleasedRevision,
    Revision,
    Screening,
    ScreeningTest,
)
from benchside.evaluation.leaderboard import shortcut_scores
from benchside.evaluation.leaderboard.groupings import FIELD, UNGROUPED, Grouping, checked, column_names
from benchside.evaluation.leaderboard.revision_index import Mask, Records, RevisionIndex
from benchside.questions import excluded_items, staleness
from benchside.questions.service import IN_ORDER
from benchside.tasks.base import Task

NO_SET = -1
SplitChoice = Literal["", "test", "dev", "all"]


class BoardFilter(BaseModel):
    """An empty field filters nothing out. With no release, the items are those accepted now.

    With no task, the board is of the project's first task that has been run. `by` names a grouping, in
    place of the stages. A release that was published with a dev split is of its test split by default.
    """

    task: str = ""
    release: str = ""
    split: SplitChoice = ""
    recording: str = ""
    setting: str = ""
    hard_by: str = ""
    strict: bool = False
    by: str = ""

    @field_validator("by")
    @classmethod
    def _known_grouping(cls, name: str) -> str:
        return checked(name)

    @property
    def grouped_by(self) -> str:
        return self.by.removeprefix(FIELD)


@dataclass(frozen=True)
class BoardItems:
    """Each array has one element for each item."""

    revision_ids: NDArray[np.object_]
    recording_ids: NDArray[np.object_]
    groups: NDArray[np.object_]
    categories: NDArray[np.object_]  # empty, unless the task breaks scores down by them
    column_names: NDArray[np.object_]  # a set for each item under a grouping, and otherwise None
    writers: NDArray[np.object_]
    recordings: Clusters
    clusters: Clusters
    sets: Clusters  # `NO_SET` for an item that is in none
    shortcuts: Records

    def __len__(self) -> int:
        return len(self.shortcuts)

    def only(self, wanted: Mask) -> "BoardItems":
        if wanted.all():
            return self
        return BoardItems(*(getattr(self, each.name)[wanted] for each in fields(self)))

    @cached_property
    def index(self) -> RevisionIndex:
        return RevisionIndex(self.shortcuts["revision"])

    @cached_property
    def set_members(self) -> NDArray[np.intp]:
        """A row for each contrast set, with the indexes of its items."""
        members = np.flatnonzero(self.sets != NO_SET)
        return members[np.argsort(self.sets[members], kind="stable")].reshape(-1, SET_SIZE)

    @cached_property
    def parts(self) -> dict[str, Mask]:
        """The groups. Where there are items of both kinds, a group's contrast sets stand apart."""
        in_a_set, parts = self.sets != NO_SET, {}
        for name in sorted_groups(set(self.groups)):
            in_group = self.groups == name
            if in_a_set.all() or not in_a_set[in_group].any():
                parts[name] = in_group
            else:
                parts[f"{name} {CONTRAST}"] = in_group & in_a_set
                parts[f"{name} {WRITTEN}"] = in_group & ~in_a_set
        return {name: mask for name, mask in parts.items() if mask.any()}

    @cached_property
    def is_grouped(self) -> bool:
        return any(self.column_names[:1])

    @property
    def has_whole_sets_column(self) -> bool:
        return len(self.set_members) > 0 and not self.is_grouped

    @cached_property
    def columns(self) -> dict[str | None, NDArray[np.intp]]:
        """Map each column's name, and None for all, to the indexes of its items."""
        named = self._grouped_columns() if self.is_grouped else self._stage_columns()
        return {**dict(named), None: np.arange(len(self))}

    @cached_property
    def columns_with_part_of_a_set(self) -> set[str]:
        """A grouping keeps a contrast set whole only in the columns that all its items are in."""
        if not self.is_grouped:
            return set()
        sets = self.column_names[self.set_members]
        return {name for names in sets for name in frozenset.union(*names) - frozenset.intersection(*names)}

    @property
    def in_several_columns(self) -> int:
        return sum(len(names) > 1 for names in self.column_names) if self.is_grouped else 0

    def _grouped_columns(self) -> list[tuple[str, NDArray[np.intp]]]:
        indexes = defaultdict(list)
        for index, names in enumerate(self.column_names):
            for name in names:
                indexes[name].append(index)
        in_order = sorted(indexes, key=lambda name: (name == UNGROUPED, name))
        return [(name, np.array(indexes[name], np.intp)) for name in in_order]

    def _stage_columns(self) -> list[tuple[str, NDArray[np.intp]]]:
        """Each part, any whole sets, and each category."""
        named = self.parts if len(self.parts) > 1 or set(self.parts) <= set(STAGES) else {}
        columns = [(name, np.flatnonzero(mask)) for name, mask in named.items()]
        if len(members := self.set_members.ravel()):
            after = max((at for at, mask in enumerate(named.values(), 1) if mask[members].any()), default=0)
            columns.insert(after, (WHOLE_SETS, members))
        categories = sorted(set(self.categories) - {""})
        return columns + [(name, np.flatnonzero(self.categories == name)) for name in categories]

    @property
    def digest(self) -> str:
        """Two boards have the same digest only if they cover the same revisions."""
        return sha256(np.sort(self.shortcuts["revision"]).tobytes()).hexdigest()[:8]


def items_of(
    db: Session, project_id: str, release_id: str, task: Task, grouping: Grouping | None
) -> tuple[BoardItems, int, int]:
    """Return the items, and how many unfit contrast sets and excluded items are left out, as in a run."""
    columns: list[Any] = [Revision.id, Item.recording_id, Item.group, Item.model, Item.annotation_id]
    columns += [Item.cluster, Revision.category if task.categorised else literal("")]
    columns.append(col(Revision.category).label("labels") if grouping else null())
    columns.append(Revision.contrast_set if task.has_method_options else null())
    query = (
        Select[Any](*columns)
        .select_from(Recording)
        .join(Item, col(Item.recording_id) == Recording.id)
        .where(col(Recording.project_id) == project_id, col(Item.task) == task.item_task)
        .order_by(col(Recording.name), *IN_ORDER)
    )
    if not task.has_answers:
        query = query.where(false())
    if task.groups:
        query = query.where(col(Item.group).in_(task.groups))
    if release_id:
        query = query.join(Revision, col(Revision.item_id) == Item.id).join(ReleasedRevision)
        query = query.where(col(ReleasedRevision.release_id) == release_id)
    else:
        query = query.join(Revision, IS_CURRENT).where(col(Item.state) == ItemState.ACCEPTED)
    values = chain.from_iterable(db.connection().execute(query).all())
    table = np.fromiter(values, object).reshape(-1, len(columns))
    with_excluded = len(table)
    if excluded := excluded_items.reasons(db, set(table[:, 1])):
        table = table[np.array([id_ not in excluded for id_ in table[:, 0]], bool)]
    ids, recordings, groups, writers, names, clusters, categories, labels, set_ids = table.T
    in_columns = np.full(len(ids), None)
    if grouping:
        in_columns[:] = column_names(db, project_id, grouping, recordings, labels)
    sources = _numbered(zip(recordings, map(_cluster_of, groups, names, clusters), strict=True))
    shortcuts = shortcut_scores.of_revisions(db, project_id, ids.tolist())
    in_a_set, sets = set_ids.astype(bool), np.full(len(ids), NO_SET, np.intp)
    keys = list(zip(recordings[in_a_set], set_ids[in_a_set], strict=True))
    sets[in_a_set] = _numbered(keys)
    sources = _joined(sources, sets)
    items = BoardItems(
        ids,
        recordings,
        groups,
        categories,
        in_columns,
        writers,
        _numbered(recordings),
        sources,
        sets,
        shortcuts,
    )
    unfit = _unfit_sets(db, project_id) if keys and not (release_id or task.is_published) else set()
    left_out = in_a_set.copy()
    left_out[in_a_set] = np.bincount(sets[in_a_set])[sets[in_a_set]] != SET_SIZE
    left_out[in_a_set] |= np.array([key in unfit for key in keys], bool)
    return items.only(~left_out), len(np.unique(sets[left_out])), with_excluded - len(table)


def screeners_of(db: Session, project_id: str, wanted: BoardFilter) -> set[str]:
    """Return the ids of the models that screened any of these items blind, in this wording or another."""
    query = select(Screening.model).where(Screening.test == ScreeningTest.BLIND)
    if db.exec(query.limit(1)).first() is None:  # far quicker than the joins
        return set()
    query = query.join(Revision).join(Item).join(Recording).where(Recording.project_id == project_id)
    if wanted.recording:
        query = query.where(Recording.id == wanted.recording)
    if wanted.release:
        frozen = aliased(Revision)
        released = select(frozen.item_id).join(
            ReleasedRevision, col(ReleasedRevision.revision_id) == frozen.id
        )
        query = query.where(col(Item.id).in_(released.where(ReleasedRevision.release_id == wanted.release)))
    else:
        query = query.where(Item.state == ItemState.ACCEPTED)
    return set(map(bare_id, db.exec(query.distinct())))


def _joined(sources: Clusters, sets: Clusters) -> Clusters:
    """A contrast set makes one cluster of its three spans, with their other items."""
    clusters, in_a_set = np.arange(len(sources)), sets != NO_SET
    clusters[sources[in_a_set]] = len(sources) + sets[in_a_set]
    return np.unique(clusters[sources], return_inverse=True)[1]


def _unfit_sets(db: Session, project_id: str) -> set[tuple[str, str | None]]:
    """These are the causes in `whole_sets.left_out`, found without loading every set."""
    in_project = col(Item.recording_id).in_(select(Recording.id).where(Recording.project_id == project_id))
    in_a_set = and_(in_project, col(Revision.contrast_set).is_not(None))
    unfit = or_(
        col(Item.id).in_(staleness.among(db, in_a_set)),
        col(Item.id).in_(select(Finding.item_id).where(Finding.check == "broken_set")),
        col(Revision.window_end) <= Recording.intro_seconds,
    )
    query = select(Item.recording_id, Revision.contrast_set).join(Revision, IS_CURRENT).join(Recording)
    found = db.exec(query.where(in_a_set, Item.state == ItemState.ACCEPTED, unfit))
    return {(recording_id, set_id) for recording_id, set_id in found}


def _cluster_of(group: str, annotation_id: str, cluster: str) -> str:
    """Items cluster by span or, since an interview's highlights are `<passage>:<n>`, by passage."""
    return cluster or (annotation_id.rsplit(":", 1)[0] if group == INTERVIEW else annotation_id)


def _numbered(values: Iterable[Hashable]) -> Clusters:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)
