"""What each no-video rule earns on each revision. That takes seconds for a large project, so it is cached."""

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
_RULE_NAMES = ",".join(RULES)
_BATCH_SIZE = 500


def of_revisions(db: Session, project_id: str, revision_ids: Sequence[str]) -> Records:
    """Return an entry for each revision, in the same order."""
    return _entries_for(db, _read_cache(db, project_id), revision_ids)


def refresh(db: Session, project_id: str) -> None:
    query = select(Revision.id).join(Item).join(Recording).where(Recording.project_id == project_id)
    cached, ids = _read_cache(db, project_id), db.exec(query).all()
    if not RevisionIndex(cached["revision"]).find(numbers_of(ids))[0].all():
        entries = _entries_for(db, cached, ids).tobytes()
        db.exec(delete(ShortcutScoreCache).where(col(ShortcutScoreCache.project_id) == project_id))
        db.add(ShortcutScoreCache(project_id=project_id, rules=_RULE_NAMES, entries=entries))


def _read_cache(db: Session, project_id: str) -> Records:
    query = select(ShortcutScoreCache.entries).where(
        ShortcutScoreCache.project_id == project_id, ShortcutScoreCache.rules == _RULE_NAMES
    )
    return np.frombuffer(db.exec(query).first() or b"", ENTRY)


def _entries_for(db: Session, cached: Records, revision_ids: Sequence[str]) -> Records:
    entries = np.zeros(len(revision_ids), ENTRY)
    entries["revision"] = numbers_of(revision_ids)
    found, indexes = RevisionIndex(cached["revision"]).find(entries["revision"])
    entries[found] = cached[indexes]
    missing = np.flatnonzero(~found)
    for start in range(0, len(missing), _BATCH_SIZE):
        batch = {revision_ids[index]: index for index in missing[start : start + _BATCH_SIZE]}
        for revision in db.exec(select(Revision).where(col(Revision.id).in_(batch))):
            entry = entries[batch[revision.id]]
            entry["options"], entry["credits"] = 1 + len(revision.distractors), _credits(revision)
    return entries


def _credits(revision: Revision) -> list[float]:
    options = (revision.answer, *revision.distractors)
    question = Question("", "", "", "", revision.question, options, Period.parse(revision.current_point))
    scores = (rule.scores(question) if revision.distractors else () for rule in RULES.values())
    return [pick_probabilities(each)[0] if each else np.nan for each in scores]
