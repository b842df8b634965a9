"""The revisions that a board is over."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from sqlalchemy import Select
from sqlmodel import Session, and_, col

from benchside.analysis.intervals import Clusters
from benchside.analysis.items import INTERVIEW, in_order
from benchside.leaderboard import cribs
from benchside.leaderboard.packing import Index, Mask, Records
from benchside.questions.models import Item, ItemState, Revision
from benchside.questions.service import IN_ORDER
from benchside.recordings.models import Recording
from benchside.releases.models import ReleasedRevision


class Filter(BaseModel):
    """What is empty lets everything through. With no release, the items are those accepted now."""

    release: str = ""
    recording: str = ""
    setting: str = ""
    hard_by: str = ""
    strict: bool = False


@dataclass(frozen=True)
class Items:
    """Each array has one place for each item."""

    revision_ids: NDArray[np.object_]
    recording_ids: NDArray[np.object_]
    groups: NDArray[np.object_]
    writers: NDArray[np.object_]
    recordings: Clusters
    clusters: Clusters
    crib: Records

    def __len__(self) -> int:
        return len(self.crib)

    def only(self, wanted: Mask) -> "Items":
        return self if wanted.all() else Items(*(getattr(self, each.name)[wanted] for each in fields(self)))

    @cached_property
    def index(self) -> Index:
        return Index(self.crib["revision"])

    @cached_property
    def columns(self) -> dict[str | None, NDArray[np.intp]]:
        """The places of each group's items, and then, under None, of all."""
        return {
            name: np.arange(len(self)) if name is None else np.flatnonzero(self.groups == name)
            for name in (*in_order(set(self.groups)), None)
        }

    @property
    def digest(self) -> str:
        """The same for two boards only if they are over the same revisions."""
        return sha256(np.sort(self.crib["revision"]).tobytes()).hexdigest()[:8]


def items_of(db: Session, project_id: str, release_id: str) -> Items:
    """Open questions have no letters to score, and are left out."""
    columns: list[Any] = [Revision.id, Item.recording_id, Item.group, Item.model, Item.annotation_id]
    query = (
        Select[Any](*columns)
        .select_from(Recording)
        .join(Item, col(Item.recording_id) == Recording.id)
        .where(col(Recording.project_id) == project_id)
        .order_by(col(Recording.name), *IN_ORDER)
    )
    if release_id:
        query = query.join(Revision, col(Revision.item_id) == Item.id).join(ReleasedRevision)
        query = query.where(col(ReleasedRevision.release_id) == release_id)
    else:
        query = query.join(Revision, and_(Revision.item_id == Item.id, Revision.number == Item.version))
        query = query.where(col(Item.state) == ItemState.ACCEPTED, col(Item.deleted_at).is_(None))
        query = query.where(col(Recording.deleted_at).is_(None))
    rows = [tuple(row) for row in db.connection().execute(query).all()]
    ids, recordings, groups, writers, names = np.array(rows, object).reshape(-1, len(columns)).T
    sources = _numbered(zip(recordings, map(_source, groups, names), strict=True))
    crib = cribs.of(db, project_id, ids.tolist())
    items = Items(ids, recordings, groups, writers, _numbered(recordings), sources, crib)
    return items.only(crib["options"] > 1)


def _source(group: str, annotation_id: str) -> str:
    """An item's span or, since an interview's highlights are `<passage>:<n>`, its passage."""
    return annotation_id.rsplit(":", 1)[0] if group == INTERVIEW else annotation_id


def _numbered(values: Iterable[Hashable]) -> Clusters:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)
