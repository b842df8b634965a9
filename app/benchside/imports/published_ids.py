"""Which release a file of predictions answers, judged by its ids."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlmodel import Session, col, select

from benchside.analysis.items import CHOICE_TASK
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.wording import counted, short_list
from benchside.db.tables import Item, Release, Revision
from benchside.formats.benchmark_questions import ROW_ID
from benchside.formats.predictions import Predictions
from benchside.publishing.rows import public_id
from benchside.questions import excluded_items
from benchside.questions import service as questions
from benchside.questions.service import ItemRevision
from benchside.recordings import service as recordings
from benchside.releases import service as releases
from benchside.releases import whole_sets
from benchside.releases.public import neutral_name
from benchside.tasks.base import Task
from benchside.tasks.registry import TASKS

MAX_EXAMPLES = 5
MAX_SHOWN_ID = 100

RecordingNames = Mapping[str | None, tuple[str, str]]  # the real one and the neutral one, by id


@dataclass(frozen=True)
class IdList:
    """Items that may have been handed out together, under one of the ways to write their ids."""

    name: str  # a release's, or else one that begins with a colon, as no release's does
    title: str
    items: dict[str, ItemRevision] = field(default_factory=dict)
    release_id: str | None = None
    task: Task = TASKS[CHOICE_TASK]
    excluded: Collection[str] = ()  # revisions that are no longer handed out, and so need no answer

    def recordings_of(self, ids: Collection[str]) -> set[str]:
        return {self.items[each].item.recording_id for each in ids if each in self.items}

    def missing(self, predictions: Predictions) -> list[str]:
        """A file must answer the whole of each recording that it began or planned, in every epoch."""
        answered = {(each.id, each.epoch) for each in predictions.answers}
        begun = self.recordings_of({*predictions.planned_ids, *(id_ for id_, _ in answered)})
        return [
            _in_epoch(id_, epoch, predictions)
            for id_ in sorted(id_ for id_, each in self.items.items() if each.item.recording_id in begun)
            for epoch in range(1, predictions.epochs + 1)
            if (id_, epoch) not in answered and self.items[id_].revision.id not in self.excluded
        ]


def id_lists(db: Session, project_id: str) -> list[IdList]:
    """The latest release comes first, and the items that are accepted now come last."""
    found = [each for release in releases.of_project(db, project_id) for each in of_release(db, release)]
    its_recordings = recordings.of_project(db, project_id)
    ids = [each.id for each in its_recordings]
    left_out = whole_sets.left_out(db, ids).item_ids
    accepted = questions.current(db, ids, questions.usable_states(drafts=False))
    usable = [each for each in accepted if each.item.id not in left_out]
    names: RecordingNames = {each.id: (each.name, neutral_name(each)) for each in its_recordings}
    now = IdList(":accepted", "the items accepted now", excluded=excluded_items.reasons(db, ids))
    return [*found, *_imported_rows(db, ids), *_spellings(now, usable, names)]


def of_release(db: Session, release: Release) -> list[IdList]:
    names = {each.recording_id: (each.name, each.neutral_name) for each in releases.parts_of(db, release)}
    excluded = excluded_items.reasons(db, list(filter(None, names)))
    source = IdList(release.name, f"release {release.name}", release_id=release.id, excluded=excluded)
    return list(_spellings(source, releases.frozen_items(db, release), names))


def count_known(lists: Sequence[IdList], predictions: Predictions) -> int:
    ids = {each.id for each in predictions.answers}
    return max((len(ids & each.items.keys()) for each in lists), default=0)


def best_fits(lists: Sequence[IdList], predictions: Predictions, path: str) -> list[IdList]:
    """There are several only where the ids fit them equally, and mean other wordings in each."""
    ids, most = {each.id for each in predictions.answers}, count_known(lists, predictions)
    fitting = [
        (len(each.missing(predictions)), each) for each in lists if len(ids & each.items.keys()) == most
    ]
    fewest_missing = min(missing for missing, _ in fitting)
    best = [each for missing, each in fitting if missing == fewest_missing]
    _check_ids(best[0], predictions, path)
    by_meaning: dict[frozenset[str], IdList] = {}
    for each in best:
        by_meaning.setdefault(frozenset(each.items[id_].revision.id for id_ in ids), each)
    return list(by_meaning.values())


def listed(ids: Sequence[str], adjective: str) -> str:
    examples = short_list([f"“{each[:MAX_SHOWN_ID]}”" for each in ids[:MAX_EXAMPLES]])
    others = f" and {len(ids) - MAX_EXAMPLES:,} more" if len(ids) > MAX_EXAMPLES else ""
    return f"{counted(len(ids), f'{adjective} id')} ({examples}{others})"


def _check_ids(best: IdList, predictions: Predictions, path: str) -> None:
    """Every kind of fault is named at once, so that the file's author is asked only once."""
    times = Counter((each.id, each.epoch) for each in predictions.answers)
    unknown = list(dict.fromkeys(id_ for id_, _ in times if id_ not in best.items))
    repeated = [_in_epoch(*key, predictions) for key, count in times.items() if count > 1]
    if not (unknown or repeated):
        return
    faults = {"unknown": unknown, "repeated": repeated, "missing": best.missing(predictions)}
    named = "; ".join(listed(ids, adjective) for adjective, ids in faults.items() if ids)
    if not any(id_ in best.items for id_, _ in times):
        raise InputError(
            f"{path} answers no item here: it has {named}. "
            "Check the project, and that the release is not deleted."
        )
    raise InputError(f"{path} does not fit {best.title}: it has {named}. Nothing was imported.")


def _in_epoch(id_: str, epoch: int, predictions: Predictions) -> str:
    return f"{id_} in epoch {epoch}" if predictions.epochs > 1 else id_


def _imported_rows(db: Session, recording_ids: Collection[str]) -> Iterator[IdList]:
    """Items that `evaluate --dataset` made of an export keep its ids, and have its wording first."""
    query = select(Item, Revision).join(Revision).where(col(Item.recording_id).in_(recording_ids))
    query = query.where(Revision.number == 1, col(Revision.extra)[ROW_ID].as_string().is_not(None))
    for task, rows in grouped(db.exec(query), lambda row: row[0].task).items():
        items = {str(revision.extra[ROW_ID]): ItemRevision(item, revision) for item, revision in rows}
        yield IdList(":imported", "the imported data set", items, task=TASKS[task])


def _spellings(source: IdList, items: Sequence[ItemRevision], names: RecordingNames) -> Iterator[IdList]:
    """Yield the published ids, then those of the JSON Lines export with real names and with neutral ones."""
    items = [each for each in items if each.item.task == CHOICE_TASK and each.item.recording_id in names]
    yield replace(source, items={public_id(each.revision.id): each for each in items})
    for kind in range(2):
        yield replace(
            source, items={f"{names[each.item.recording_id][kind]}/{each.item.key}": each for each in items}
        )
