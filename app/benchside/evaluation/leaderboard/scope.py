"""The revisions that a board covers."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from sqlalchemy import Select, literal
from sqlmodel import Session, col

from benchside.analysis.intervals import Clusters
from benchside.analysis.items import INTERVIEW, STAGES, sorted_groups
from benchside.db.tables import IS_CURRENT, Item, ItemState, Recording, ReleasedRevision, Revision
from benchside.evaluation.leaderboard import shortcut_scores
from benchside.evaluation.leaderboard.revision_index import Mask, Records, RevisionIndex
from benchside.questions.service import IN_ORDER
from benchside.tasks.base import Task


class BoardFilter(BaseModel):
    """An empty field filters nothing out. With no release, the items are those accepted now.

    With no task, the board is of the project's first task that has been run.
    """

    task: str = ""
    release: str = ""
    recording: str = ""
    setting: str = ""
    hard_by: str = ""
    strict: bool = False


@dataclass(frozen=True)
class BoardItems:
    """Each array has one element for each item."""

    revision_ids: NDArray[np.object_]
    recording_ids: NDArray[np.object_]
    groups: NDArray[np.object_]
    categories: NDArray[np.object_]  # empty, unless the task breaks scores down by them
    writers: NDArray[np.object_]
    recordings: Clusters
    clusters: Clusters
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
    def columns(self) -> dict[str | None, NDArray[np.intp]]:
        """Map each group, then each category, then None for all, to the indexes of its items."""
        groups = sorted_groups(set(self.groups))
        named = groups if len(groups) > 1 or set(groups) <= set(STAGES) else []
        return {
            **{name: np.flatnonzero(self.groups == name) for name in named},
            **{name: np.flatnonzero(self.categories == name) for name in sorted(set(self.categories) - {""})},
            None: np.arange(len(self)),
        }

    @property
    def digest(self) -> str:
        """Two boards have the same digest only if they cover the same revisions."""
        return sha256(np.sort(self.shortcuts["revision"]).tobytes()).hexdigest()[:8]


def items_of(db: Session, project_id: str, release_id: str, task: Task) -> BoardItems:
    columns: list[Any] = [Revision.id, Item.recording_id, Item.group, Item.model, Item.annotation_id]
    columns += [Item.cluster, Revision.category if task.categorised else literal("")]
    query = (
        Select[Any](*columns)
        .select_from(Recording)
        .join(Item, col(Item.recording_id) == Recording.id)
        .where(col(Recording.project_id) == project_id, col(Item.task) == task.item_task)
        .order_by(col(Recording.name), *IN_ORDER)
    )
    if task.groups:
        query = query.where(col(Item.group).in_(task.groups))
    if release_id:
        query = query.join(Revision, col(Revision.item_id) == Item.id).join(ReleasedRevision)
        query = query.where(col(ReleasedRevision.release_id) == release_id)
    else:
        query = query.join(Revision, IS_CURRENT).where(col(Item.state) == ItemState.ACCEPTED)
    rows = [tuple(row) for row in db.connection().execute(query).all()]
    table = np.array(rows, object).reshape(-1, len(columns))
    ids, recordings, groups, writers, names, clusters, categories = table.T
    sources = _numbered(zip(recordings, map(_cluster_of, groups, names, clusters), strict=True))
    shortcuts = shortcut_scores.of_revisions(db, project_id, ids.tolist())
    return BoardItems(ids, recordings, groups, categories, writers, _numbered(recordings), sources, shortcuts)


def _cluster_of(group: str, annotation_id: str, cluster: str) -> str:
    """Items cluster by span or, since an interview's highlights are `<passage>:<n>`, by passage."""
    return cluster or (annotation_id.rsplit(":", 1)[0] if group == INTERVIEW else annotation_id)


def _numbered(values: Iterable[Hashable]) -> Clusters:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)
