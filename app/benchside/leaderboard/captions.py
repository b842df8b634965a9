"""What a reader must be told beside the numbers. Exported, it names no project, recording or person."""

from benchside.analysis.paired import LEVEL
from benchside.leaderboard.service import Board, Row
from benchside.releases.public import neutral_name
from benchside.wording import counted

WROTE, FILTERED = "wrote items", "filtered items"


def scope(board: Board, *, public: bool = True) -> str:
    hard_by = board.wanted.hard_by or (board.release.hard_by if board.release else "")
    said = (
        counted(len(board.items), "item"),
        f"of release {board.release.name}" if board.release else "accepted at present",
        board.recording and f"in {neutral_name(board.recording) if public else board.recording.name}",
        hard_by and f"that {public_id(hard_by)} missed blind",
        f"(item set {board.items.digest})",
    )
    return f"Accuracy in percent on {' '.join(str(each) for each in said if each)}."


def method(board: Board) -> str:
    rule = "the published rule, from their last line" if board.wanted.strict else "Benchside's rule"
    said = (
        "Intervals are 95% Wilson intervals that allow for items sharing a source span; n counts items, and "
        f"repeats are averaged within an item. Replies are read by {rule}; unparsed replies and failed calls "
        "count as not correct. Rows are ranked within a setting, and only if complete. Neighbours are too "
        f"close to call where a paired sign-flip test over source spans gives p of {LEVEL:g} or more, "
        "with no correction for the number of tests.",
        any(row.wrote_items for row in board.rows)
        and f"A model marked ({WROTE}) wrote some of the questions.",
        any(row.filtered_items for row in board.rows)
        and f"The items were chosen for the blind misses of the model marked ({FILTERED}), "
        "so its blind score and its gain over blind mean nothing.",
    )
    return " ".join(str(each) for each in said if each)


def remarks(row: Row) -> list[str]:
    counts = row.pool.counts
    said = (
        row.wrote_items and WROTE,
        row.filtered_items and FILTERED,
        counts["failed"] and f"incomplete: {counts['failed']:,} failed",
        counts["unasked"] and f"incomplete: {counts['unasked']:,} not asked",
        row.pool.left_out and f"{counted(row.pool.left_out, 'partial repeat')} left out",
    )
    return [str(each) for each in said if each]


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def public_id(model: str) -> str:
    """A local model may be named by its path, which says who ran it and where."""
    path = model.replace("\\", "/").rstrip("/")
    return path.rpartition("/")[2] if path.startswith(("/", "~", ".")) or path[1:3] == ":/" else model
