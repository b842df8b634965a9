"""What a reader must be told beside the numbers. Exported, it names no project, recording or person."""

from collections.abc import Sequence

from benchside.analysis.items import CHOICE_TASK
from benchside.analysis.significance import SIGNIFICANCE_LEVEL
from benchside.core.model_names import public_id
from benchside.core.wording import METRIC_NAMES, applicable, counted
from benchside.evaluation.leaderboard.layout import PART_OF_A_SET
from benchside.evaluation.leaderboard.service import Board, BoardRow
from benchside.formats.hub import DEV, TEST
from benchside.releases.public import neutral_name

WROTE, FILTERED, SCREENED = "wrote items", "filtered items", "screened items"
TOO_CLOSE = "≈ marks a row that is too close to the next to call."
RUN_ELSEWHERE = (
    "A model that was run elsewhere answered beforehand, and its replies were read from a file. They are "
    "scored like any others, but the model's name and condition are as the file gives them."
)
WARNINGS = ("incomplete", "frames miss", "read by parser")  # how the remarks that are warnings begin


def scope(board: Board, *, public: bool = True) -> str:
    hard_by = board.filters.hard_by or (board.release.hard_by if board.release else "")
    phrases = applicable(
        counted(len(board.items), "item"),
        board.split in (TEST, DEV) and f"of the {board.split} split",
        f"of release {board.release.name}" if board.release else "accepted at present",
        board.task.name != CHOICE_TASK and f"for the task {board.task.name}",
        board.recording and f"in {neutral_name(board.recording) if public else board.recording.name}",
        hard_by and f"that {public_id(hard_by)} missed blind",
        f"(item set {board.items.digest})",
    )
    return f"Accuracy in percent on {' '.join(phrases)}."


def method(board: Board) -> str:
    task, is_own_task = board.task, board.task.item_task == CHOICE_TASK
    choice_rule = "the published rule, from their last line" if board.filters.strict else "Benchside's rule"
    rule = choice_rule if is_own_task else "the benchmark's rule"
    versions = sorted({version for row in board.rows for version in row.parser_versions})
    rule += f" (parser {_listed(versions)})" if versions else ""
    source = "source span" if is_own_task else "video, window or step"
    has_sets = len(board.items.set_members) > 0
    source += " or a contrast set" if has_sets else ""
    sentences = applicable(
        f"Intervals are 95% Wilson intervals that allow for items sharing a {source}; n counts items, and "
        "repeats are averaged within an item.",
        "A model judged the answers, and a person's ruling replaces its verdict but not its score (0 to 5). "
        "Empty answers and third verdicts are left out; failed calls count as not correct."
        if task.judged
        else f"Replies are read by {rule}; unparsed replies and failed calls count as not correct.",
        len(versions) > 1 and "Rows that were read by different parsers are not strictly comparable.",
        task.accuracy_note,
        has_sets and "A contrast set is three items with one question and the same options, each right once.",
        board.items.has_whole_sets_column
        and "“Whole sets” is the share with all three right, and its n counts sets.",
        grouping(board),
        any(each.answers for each in board.baselines)
        and "People in a quiz had the Video only condition, on the sample of items that n counts, and have "
        "no rank. Their stages are weighted as here, and their intervals also allow for several answers "
        "from one person.",
        "Rows are ranked within a condition, and only if complete. Neighbours are too close to call where a "
        f"paired sign-flip test over those clusters gives p of {SIGNIFICANCE_LEVEL:g} or more, "
        "with no correction for the number of tests.",
        any(row.wrote_items for row in board.rows)
        and f"A model marked ({WROTE}) wrote some of the questions.",
        any(row.filtered_items for row in board.rows)
        and f"The items were chosen for the blind misses of the model marked ({FILTERED}), "
        "so its blind score and its gain over blind mean nothing.",
        any(row.screened_items for row in board.rows)
        and f"Drafts were tested and rewritten against the model marked ({SCREENED}), so its blind score "
        "and its gain over blind do not show that they need the video.",
    )
    return " ".join(sentences)


def grouping(board: Board) -> str:
    """Say how a grouping's columns overlap, and where it divides contrast sets."""
    by, several = board.filters.grouped_by, board.items.in_several_columns
    sentences = applicable(
        several
        and f"An item with more than one {by} ({several:,} here) counts under each, and once overall.",
        board.items.columns_with_part_of_a_set
        and f"A {by} marked {PART_OF_A_SET} holds only part of some contrast sets, so a blind model can be "
        "above or below chance there. Read it against the blind rows.",
    )
    return " ".join(sentences)


def notes(row: BoardRow) -> str:
    return "; ".join([*row.shown_details, *remarks(row)])


def name_with_notes(row: BoardRow) -> str:
    return public_id(row.key.model) + (f" ({own})" if (own := notes(row)) else "")


def figures(board: Board, row: BoardRow, column: str | None) -> list[str]:
    """List the task's own figures for a cell. Its own accuracy is given overall, where that differs."""
    measured = dict(row.metrics.by_column.get(column, {}))
    task_accuracy = f"{measured.pop('own_accuracy', row.cells[column].value):.1f}"
    differs = column is None and task_accuracy != f"{row.cells[column].value:.1f}"
    return applicable(
        differs and f"{board.task.accuracy_label} {task_accuracy}",
        *(f"{METRIC_NAMES[name]} {value:.2f}" for name, value in measured.items()),
    )


def remarks(row: BoardRow) -> list[str]:
    counts = row.pool.counts
    return applicable(
        row.wrote_items and WROTE,
        row.filtered_items and FILTERED,
        row.screened_items and SCREENED,
        row.frames_missed and f"frames miss options of {counted(row.frames_missed, 'item')}",
        row.mixes_views and "pools runs from before and after a change of exclusions or offset",
        row.is_outdated and f"read by parser {_listed(row.parser_versions)}",
        counts["failed"] and f"incomplete: {counts['failed']:,} failed",
        row.covers and f"incomplete: covers {row.covers[0]:,} of {counted(row.covers[1], 'recording')}",
        counts["unasked"]
        and not row.covers
        and f"incomplete: {counts['unasked']:,} not {'judged' if row.key.judge else 'asked'}",
        row.metrics.checked
        and f"{row.metrics.overruled:,} of {counted(row.metrics.checked, 'checked verdict')} overruled",
        row.pool.left_out and f"{counted(row.pool.left_out, 'partial repeat')} left out",
    )


def _listed(versions: Sequence[int]) -> str:
    return " and ".join(map(str, versions))


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"
