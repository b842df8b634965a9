from collections.abc import Mapping
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import field_validator

from benchside.analysis.intervals import Estimate
from benchside.api import conditions
from benchside.api.access import Db, ReviewerProject
from benchside.api.schemas import Body, Reply
from benchside.core.model_names import bare_id
from benchside.evaluation.leaderboard import captions, groupings
from benchside.evaluation.leaderboard import service as leaderboard
from benchside.evaluation.leaderboard.baselines import Cells
from benchside.evaluation.leaderboard.scope import BoardFilter

router = APIRouter(tags=["Leaderboard"])


class Filters(Body):
    release_id: str = ""
    """By default the items are those that are accepted now."""
    split: Literal["test", "dev", "all"] | None = None
    """For a release that was published with a dev split. By default it is `test`."""
    recording_id: str = ""
    """Only this recording's items."""
    task: str = ""
    """By default the project's first task that has been run."""
    condition: str = ""
    """Only the rows in this condition."""
    hard_by: str = ""
    """Only the items that this model has missed blind."""
    strict: bool = False
    """Reads replies by the published rule, in place of Benchside's parser."""
    by: str = ""
    """Groups by `label`, `recording` or `field:NAME`, in place of the stages."""

    @field_validator("by")
    @classmethod
    def _known_grouping(cls, name: str) -> str:
        return groupings.checked(name)


class Score(Reply):
    """An accuracy in percent, with its 95% interval. Items from one span or contrast set count for less."""

    n: int
    """How many items it rests on."""
    accuracy: float
    """The share of correct answers."""
    low: float
    """The interval's lower end."""
    high: float
    """The interval's upper end."""
    metrics: dict[str, float]
    """A published benchmark's own figures, where it has any."""


class Difference(Reply):
    """A paired difference in percentage points, with its 95% interval."""

    value: float
    """This row's accuracy less the other's."""
    low: float
    """The interval's lower end."""
    high: float
    """The interval's upper end."""
    p: float
    """The p-value of there being no difference."""


class Scores(Reply):
    overall: Score | None
    """Over all the items. Null for people if nobody has answered."""
    groups: dict[str, Score]
    """By stage, or by what `by` names."""


class Row(Scores):
    """One model in one condition, over all its runs that were made alike."""

    overall: Score
    """Over all the items."""
    model: str
    """The model's id, without its provider."""
    condition: str
    """What the model was given."""
    circular: bool
    """Whether an item had to be right under every rotation of its options."""
    rank: int | None
    """Within its condition. Null while the row is incomplete."""
    details: list[str]
    """What tells it from the model's other rows, in words."""
    remarks: list[str]
    """What a reader of its score should know, in words."""
    over_blind: Difference | None
    """Against the same model blind."""
    over_next: Difference | None
    """Against the next row in its condition."""
    run_ids: list[str]
    """The runs whose answers count."""


class Baseline(Scores):
    """Chance, the best rule that needs no video, or people. Chance is exact, so its interval has no width."""

    name: str
    """As the page names it. `People` are reviewers, and `People in a quiz` answered at a link."""
    people: int | None
    """How many people a quiz's row rests on."""
    answers: int | None
    """How many answers a quiz's row rests on."""


class Leaderboard(Reply):
    """Models' scores on one set of items."""

    task: str
    """The task that it is of."""
    split: str | None
    """Null if there are no splits to choose from."""
    item_count: int
    """How many items it covers."""
    rows: list[Row]
    """By condition, the best first."""
    baselines: list[Baseline]
    """What to read the rows against."""


@router.get("/projects/{project_id}/leaderboard")
def get_leaderboard(project: ReviewerProject, filters: Annotated[Filters, Query()], db: Db) -> Leaderboard:
    """The figures of the Leaderboard page, unrounded. Ranks belong together, so it comes whole."""
    wanted = BoardFilter(
        task=filters.task,
        release=filters.release_id,
        split=filters.split or "",
        recording=filters.recording_id,
        setting=filters.condition and str(conditions.named(filters.condition)),
        hard_by=bare_id(filters.hard_by),
        strict=filters.strict,
        by=filters.by,
    )
    board = leaderboard.board(db, project.id, wanted)
    return Leaderboard(
        task=board.task.name,
        split=board.split or None,
        item_count=len(board.items),
        rows=[_row(board, row) for row in board.rows],
        baselines=[
            Baseline(
                name=each.name,
                people=each.people,
                answers=each.answers,
                overall=_score(each.cells[None], {}) if None in each.cells else None,
                groups=_groups(board, each.cells, {}),
            )
            for each in board.baselines
        ],
    )


def _row(board: leaderboard.Board, row: leaderboard.BoardRow) -> Row:
    return Row(
        model=row.key.model,
        condition=conditions.name_of(row.key.setting),
        circular=row.key.circular,
        rank=row.rank,
        details=row.details,
        remarks=captions.remarks(row),
        overall=_score(row.overall, row.metrics.by_column.get(None, {})),
        groups=_groups(board, row.cells, row.metrics.by_column),
        over_blind=row.over_blind and Difference.model_validate(row.over_blind.gap),
        over_next=row.over_next and Difference.model_validate(row.over_next.gap),
        run_ids=[each.run.id for each in row.pool.used],
    )


def _groups(
    board: leaderboard.Board, cells: Cells, metrics: Mapping[str | None, dict[str, float]]
) -> dict[str, Score]:
    titles = board.recording_names if board.filters.by == groupings.RECORDING else {}
    return {
        titles.get(name, name): _score(cell, metrics.get(name, {}))
        for name, cell in cells.items()
        if name is not None
    }


def _score(cell: Estimate, metrics: dict[str, float]) -> Score:
    return Score(n=cell.n, accuracy=cell.value, low=cell.low, high=cell.high, metrics=metrics)
