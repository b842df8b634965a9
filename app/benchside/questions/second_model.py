"""Blind scores from models that had no hand in choosing the items, since only those are evidence."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from sqlmodel import Session, col, select

from benchside.analysis.audit import GroupAudit
from benchside.analysis.blind_score import blind_score
from benchside.analysis.scoring import Outcome
from benchside.core.model_names import bare_id, public_id
from benchside.db.id_lists import id_list
from benchside.db.tables import ModelResponse, Run
from benchside.formats.conditions import BLIND
from benchside.formats.results_name import slug
from benchside.tasks.method import OpenTask


def with_blind_scores(
    db: Session,
    project_id: str,
    groups: dict[str, GroupAudit],
    revisions: Mapping[str, str],
    screeners: Collection[str],
    hard_by: str = "",
) -> dict[str, GroupAudit]:
    """Give each group the newest score that tells something, or else the newest.

    `revisions` maps the id of each audited revision to its item's.
    """
    barred, groups = {slug(bare_id(model)) for model in (*screeners, hard_by) if model}, dict(groups)
    query = select(Run).where(Run.project_id == project_id, Run.setting == str(BLIND))
    for run in db.exec(query.where(Run.task != OpenTask.name).order_by(col(Run.created_at).desc())).all():
        unsettled = {
            name: each for name, each in groups.items() if not (each.blind and each.blind.is_telling)
        }
        # A run over the hard items alone would flatter the rest.
        if not unsettled or slug(run.model) in barred or ("_hard" in run.part and not hard_by):
            continue
        credits = _credits(db, run, revisions)
        for name, group in unsettled.items():
            score = blind_score(public_id(run.model), group.questions, credits)
            if score and (score.is_telling or group.blind is None):
                groups[name] = replace(group, blind=replace(score, parser_version=run.parser_version))
    return groups


def _credits(db: Session, run: Run, revisions: Mapping[str, str]) -> dict[str, float]:
    """A reply that picks nothing is no miss, or a model that refuses would pass every item."""
    ids, outcome = ModelResponse.revision_id, col(ModelResponse.outcome)
    query = select(id_list(ids, outcome == Outcome.CORRECT), id_list(ids, outcome == Outcome.WRONG))
    correct, wrong = db.exec(query.where(ModelResponse.run_id == run.id)).one()
    right, answered = Counter(correct), Counter(correct + wrong)
    return {revisions[id_]: right.get(id_, 0) / count for id_, count in answered.items() if id_ in revisions}
