"""What each no-video rule earns on each revision. That takes seconds for a large project, so it is kept."""

from collections.abc import Sequence

import numpy as np
from sqlmodel import Session, col, delete, select

from benchside.analysis.items import Question
from benchside.analysis.shortcuts import RULES, pick_probabilities
from benchside.core.times import Period
from benchside.db.tables import Item, Recording, Revision, ShortcutScoreCache
from benchside.evaluation.leaderboard.revision_index import Records, RevisionIndex, numbers_of

# A credit is NaN where its rule does not apply.
ENTRY = np.dtype([("revision", "<u8"), ("options", "u1"), ("credits", "<f8", len(RULES))])
_RULES = ",".join(RULES)
_BATCH = 500


def of_revisions(db: Session, project_id: str, revision_ids: Sequence[str]) -> Records:
    """An entry for each, in their order."""
    return _completed(db, _kept(db, project_id), revision_ids)


def refresh(db: Session, project_id: str) -> None:
    every = select(Revision.id).join(Item).join(Recording).where(Recording.project_id == project_id)
    kept, ids = _kept(db, project_id), db.exec(every).all()
    if not RevisionIndex(kept["revision"]).find(numbers_of(ids))[0].all():
        entries = _completed(db, kept, ids).tobytes()
        db.exec(delete(ShortcutScoreCache).where(col(ShortcutScoreCache.project_id) == project_id))
        db.add(ShortcutScoreCache(project_id=project_id, rules=_RULES, entries=entries))


def _kept(db: Session, project_id: str) -> Records:
    query = select(ShortcutScoreCache.entries).where(
        ShortcutScoreCache.project_id == project_id, ShortcutScoreCache.rules == _RULES
    )
    return np.frombuffer(db.exec(query).first() or b"", ENTRY)


def _completed(db: Session, kept: Records, revision_ids: Sequence[str]) -> Records:
    entries = np.zeros(len(revision_ids), ENTRY)
    entries["revision"] = numbers_of(revision_ids)
    found, places = RevisionIndex(kept["revision"]).find(entries["revision"])
    entries[found] = kept[places]
    missing = np.flatnonzero(~found)
    for start in range(0, len(missing), _BATCH):
        batch = {revision_ids[place]: place for place in missing[start : start + _BATCH]}
        for revision in db.exec(select(Revision).where(col(Revision.id).in_(batch))):
            entry = entries[batch[revision.id]]
            entry["options"], entry["credits"] = 1 + len(revision.distractors), _credits(revision)
    return entries


def _credits(revision: Revision) -> list[float]:
    options = (revision.answer, *revision.distractors)
    question = Question("", "", "", "", revision.question, options, Period.parse(revision.current_point))
    scores = (rule.scores(question) if revision.distractors else () for rule in RULES.values())
    return [pick_probabilities(own)[0] if own else np.nan for own in scores]
