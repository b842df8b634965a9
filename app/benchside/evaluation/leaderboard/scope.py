"""The revisions that a board is over."""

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
    """What is empty lets everything through. With no release, the items are those accepted now.

    With no task, it is the project's first that has been run.
    """

    task: str = ""
    release: str = ""
    recording: str = ""
    setting: str = ""
    hard_by: str = ""
    strict: bool = False


@dataclass(frozen=True)
class BoardItems:
    """Each array has one place for each item."""

    revision_ids: NDArray[np.object_]
    recording_ids: NDArray[np.object_]
    groups: NDArray[np.object_]
    categories: NDArray[np.object_]  # empty, unless the task breaks scores down by them
    writers: NDArray[np.object_]
    recordings: Clusters
    clusters: Clusters
    crib: Records

    def __len__(self) -> int:
        return len(self.crib)

    def only(self, wanted: Mask) -> "BoardItems":
        return (
            self if wanted.all() else BoardItems(*(getattr(self, each.name)[wanted] for each in fields(self)))
        )

    @cached_property
    def index(self) -> RevisionIndex:
        return RevisionIndex(self.crib["revision"])

    @cached_property
    def columns(self) -> dict[str | None, NDArray[np.intp]]:
        """The places of each group's items, of each category's, and then, under None, of all."""
        groups = sorted_groups(set(self.groups))
        named = groups if len(groups) > 1 or set(groups) <= set(STAGES) else []
        return {
            **{name: np.flatnonzero(self.groups == name) for name in named},
            **{name: np.flatnonzero(self.categories == name) for name in sorted(set(self.categories) - {""})},
            None: np.arange(len(self)),
        }

    @property
    def digest(self) -> str:
        """The same for two boards only if they are over the same revisions."""
        return sha256(np.sort(self.crib["revision"]).tobytes()).hexdigest()[:8]


def items_of(db: Session, project_id: str, release_id: str, task: Task) -> BoardItems:
    columns: list[Any] = [
        Revision.id,
        Item.recording_id,
        Item.group,
        Item.model,
        Item.annotation_id,
        Item.cluster,
    ]
    columns.append(Revision.category if task.categorised else literal(""))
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
        query = query.join(Revision, IS_CURRENT)
        query = query.where(col(Item.state) == ItemState.ACCEPTED)
    rows = [tuple(row) for row in db.connection().execute(query).all()]
    ids, recordings, groups, writers, names, clusters, categories = (
        np.array(rows, object).reshape(-1, len(columns)).T
    )
    sources = _numbered(zip(recordings, map(_source, groups, names, clusters), strict=True))
    crib = shortcut_scores.of_revisions(db, project_id, ids.tolist())
    return BoardItems(ids, recordings, groups, categories, writers, _numbered(recordings), sources, crib)


def _source(group: str, annotation_id: str, cluster: str) -> str:
    """An item's span or, since an interview's highlights are `<passage>:<n>`, its passage."""
    return cluster or (annotation_id.rsplit(":", 1)[0] if group == INTERVIEW else annotation_id)


def _numbered(values: Iterable[Hashable]) -> Clusters:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)
