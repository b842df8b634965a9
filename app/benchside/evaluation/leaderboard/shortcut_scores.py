"""What each no-video rule earns on each revision. That takes seconds for a large project, so it is cached."""

from collections.abc import Sequence

import numpy as np
from sqlmodel import Session, col, delete, select

from benchside.analysis.items import Question
from benchside.analysis.option_measures import measure
from benchside.analysis.shortcuts import RULES, rule_credits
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
        revisions = db.exec(select(Revision).where(col(Revision.id).in_(batch))).all()
        places, questions = [batch[each.id] for each in revisions], [_question(each) for each in revisions]
        entries["options"][places] = [len(each.options) for each in questions]
        credits = rule_credits(measure(questions), len(questions))
        entries["credits"][places] = np.column_stack(list(credits.values()))
    return entries


def _question(revision: Revision) -> Question:
    options = (revision.answer, *revision.distractors)
    return Question("", "", "", "", revision.question, options, Period.parse(revision.current_point))
