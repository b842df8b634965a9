"""Rows whose runs were shown one recording with different exclusions or offsets."""

from sqlmodel import Session, col, select

from benchside.db.tables import Item, ModelResponse, Revision
from benchside.evaluation.leaderboard.pools import PooledRuns
from benchside.evaluation.leaderboard.run_scores import Mark
from benchside.evaluation.leaderboard.scope import BoardItems
from benchside.formats.conditions import Condition


def are_in(db: Session, pool: PooledRuns, items: BoardItems) -> bool:
    """One job keeps to one view, so only a row of several jobs has its responses read."""
    jobs = {each.run.job_id for each in pool.used if each.run.job_id}
    if len(jobs) < 2 or Condition.parse(pool.key.setting).no_video:
        return False
    query = select(Item.recording_id, ModelResponse.view_key).select_from(ModelResponse)
    query = query.join(Revision).join(Item).where(col(ModelResponse.video_start).is_not(None)).distinct()
    shown: set[tuple[str, str]] = set()
    for number, run in enumerate(pool.runs):
        counted = ((pool.sources == number) & (pool.marks < Mark.FAILED.value)).any(axis=0)
        if run.job_id and (recording_ids := set(items.recording_ids[counted])):
            views = db.exec(query.where(ModelResponse.run_id == run.id))
            shown.update((id_, key) for id_, key in views if id_ in recording_ids)
    return len(shown) > len(dict(shown))
