"""A release's leaderboard as one HTML file that loads nothing, to put beside the data set."""

from collections.abc import Collection

from sqlmodel import Session

from benchside.analysis.items import CHOICE_TASK, STAGE_MEANINGS, STAGE_TITLES
from benchside.core.paths import bundled
from benchside.core.templates import render_text
from benchside.db.tables import Release
from benchside.evaluation.leaderboard import captions, layout
from benchside.evaluation.leaderboard import service as leaderboard
from benchside.evaluation.leaderboard.scope import BoardFilter, SplitChoice
from benchside.formats.conditions import BLIND, FULL_CONTEXT, TEXT_ONLY, VIDEO_ONLY, Condition
from benchside.publishing import card_entries

FILE_NAME = "leaderboard.html"

_CONDITIONS = {
    str(VIDEO_ONLY): "The model sees the silent video.",
    str(FULL_CONTEXT): "The model sees the video and the whole transcript.",
    str(Condition()): "The model sees the video, a timeline, and notes on the goal and the actions.",
    str(TEXT_ONLY): "The model reads a timeline and notes on the goal and the actions, and sees no video.",
    str(BLIND): "A baseline: the model sees only the question and its options.",
}


def files(
    db: Session, release: Release, split: SplitChoice = "", dev: Collection[str] | None = None
) -> dict[str, bytes]:
    """With splits, the figures are by default of the test split. With no results there is no file."""
    wanted = BoardFilter(task=CHOICE_TASK, release=release.id, split=split)
    board = leaderboard.board(db, release.project_id, wanted, dev)
    if not board.rows:
        return {}
    static = bundled("static")
    page = render_text(
        "publishing/leaderboard.html",
        title=card_entries.of(release).title or f"Release {release.name}",
        board=board,
        sections=sorted(board.sections.values(), key=lambda rows: rows[0].key.setting == str(BLIND)),
        recording_count=len(set(board.items.recording_ids)),
        stages={STAGE_TITLES[stage]: STAGE_MEANINGS[stage] for stage in layout.stages(board)},
        conditions=_CONDITIONS,
        captions=captions,
        layout=layout,
        style=(static / "css" / "public_leaderboard.css").read_text("utf-8"),
        script=(static / "js" / "public_leaderboard.js").read_text("utf-8"),
    )
    return {FILE_NAME: page.encode()}
