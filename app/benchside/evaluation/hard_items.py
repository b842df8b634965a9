"""The items that a model gets wrong blind. Answers belong to a revision, so an edit resets an item."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sqlmodel import Session, and_, col, select

from benchside.analysis.hardness import Hardness, hardness, with_their_sets
from benchside.analysis.items import sorted_groups
from benchside.analysis.scoring import Outcome
from benchside.core.model_names import bare_id
from benchside.db.tables import IS_CURRENT, Item, ItemState, ModelResponse, Recording, Revision, Run
from benchside.formats.conditions import BLIND
from benchside.releases.service import HardSubset
from benchside.tasks.method import OpenTask

_IS_BLIND = and_(Run.setting == str(BLIND), ~col(Run.circular), Run.task != OpenTask.name)


def blind_models(db: Session, project_id: str) -> Sequence[str]:
    """List the models that have run blind, the latest first."""
    query = select(Run.model).where(Run.project_id == project_id, _IS_BLIND)
    return list(dict.fromkeys(db.exec(query.order_by(col(Run.created_at).desc()))))


def by_revision(db: Session, project_id: str, model: str) -> dict[str, Hardness]:
    """Only the revisions that the model has been asked are included."""
    query = (
        select(ModelResponse.revision_id, ModelResponse.outcome)
        .join(Run)
        .where(col(ModelResponse.outcome).is_not(None))
        .where(Run.project_id == project_id, Run.model == bare_id(model), _IS_BLIND)
    )
    outcomes: dict[str, set[Outcome]] = defaultdict(set)
    for revision_id, outcome in db.exec(query.distinct()):
        outcomes[revision_id].add(Outcome(str(outcome)))
    return {revision_id: hardness(each) for revision_id, each in outcomes.items()}


def counts(db: Session, project_id: str, model: str) -> dict[tuple[str, str], Counter[Hardness | None]]:
    """Count the accepted items by recording and stage. None counts those whose wording was not asked."""
    known = by_revision(db, project_id, model)
    query = (
        select(Recording.name, Item.group, Revision.id, Revision.contrast_set)
        .join(Item, col(Item.recording_id) == Recording.id)
        .join(Revision, IS_CURRENT)
        .where(Recording.project_id == project_id, Item.state == ItemState.ACCEPTED)
    )
    totals: dict[tuple[str, str], Counter[Hardness | None]] = defaultdict(Counter)
    rows = db.exec(query).all()
    set_of = {revision_id: (name, set_id) for name, _, revision_id, set_id in rows if set_id}
    hard = with_their_sets([id_ for id_, each in known.items() if each == Hardness.HARD], set_of)
    for name, stage, revision_id, _ in rows:
        totals[name, stage][Hardness.HARD if revision_id in hard else known.get(revision_id)] += 1
    return {key: totals[key] for key in in_stage_order(totals)}


def in_stage_order(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Sort pairs of a recording and a stage, without repeats."""
    distinct = set(pairs)
    stages = sorted_groups({stage for _, stage in distinct})
    return sorted(distinct, key=lambda pair: (pair[0], stages.index(pair[1])))


def subset(db: Session, project_id: str, model: str) -> HardSubset:
    known = by_revision(db, project_id, model)
    return HardSubset(bare_id(model), {id_ for id_, each in known.items() if each == Hardness.HARD})
