from collections import defaultdict
from dataclasses import dataclass
from statistics import mean

from sqlmodel import Session, col, or_, select

from benchside.analysis.scoring import Score, score
from benchside.evaluation.models import Response, Run
from benchside.evaluation.service import result_row
from benchside.formats.eval_results import ResultRow
from benchside.questions import service as questions
from benchside.questions.models import ItemState
from benchside.questions.service import Current
from benchside.recordings import service as recordings


@dataclass(frozen=True)
class Column:
    """A stage, or all items when `stage` is None."""

    stage: str | None
    n: int
    chance: float


@dataclass(frozen=True)
class Entry:
    model: str
    temperature: float
    score: Score
    unasked: int
    wrote_items: bool

    @property
    def complete(self) -> bool:
        return not self.unasked and not self.score.overall.failed


@dataclass(frozen=True)
class Leaderboard:
    columns: list[Column]
    entries: list[Entry]


def leaderboard(db: Session, project_id: str) -> Leaderboard:
    """Each model's latest answers to the accepted items as they read now.

    An answer to an earlier wording does not count, and a model that lacks any answer is listed last.
    """
    ids = [recording.id for recording in recordings.of_project(db, project_id)]
    accepted = {each.revision.id: each for each in questions.current(db, ids, [ItemState.ACCEPTED])}
    asked = (
        select(Run.model, Run.temperature, Response)
        .join(Response)
        .where(Run.project_id == project_id)
        .where(or_(col(Response.reply).is_not(None), col(Response.error).is_not(None)))
        .order_by(col(Response.reply).is_not(None), col(Run.created_at))  # later rows replace earlier ones
    )
    rows: dict[tuple[str, float], dict[str, ResultRow]] = defaultdict(dict)
    for model, temperature, response in db.exec(asked):
        if current := accepted.get(response.revision_id):
            rows[model, temperature][response.revision_id] = result_row(*current, response)

    writers = {item.model for item, _ in accepted.values()}
    entries = [
        Entry(model, temperature, score(answers.values()), len(accepted) - len(answers), model in writers)
        for (model, temperature), answers in rows.items()
    ]
    entries.sort(key=lambda entry: (not entry.complete, -entry.score.overall.accuracy, entry.model))
    return Leaderboard(_columns(list(accepted.values())), entries)


def _columns(items: list[Current]) -> list[Column]:
    def column(stage: str | None) -> Column:
        chances = [
            100 / (1 + len(each.revision.distractors)) for each in items if stage in (None, each.item.group)
        ]
        return Column(stage, len(chances), mean(chances))

    stages = sorted(
        {each.item.group for each in items}, key=lambda stage: (not stage.startswith("stage"), stage)
    )
    return [column(stage) for stage in (*stages, None)] if items else []
