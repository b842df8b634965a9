"""Scenes from a vision model's replies. Where a reply is missing, the activity continues."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from benchside.formats.scenes import SceneRow
from benchside.prompts.request import Video
from benchside.prompts.scenes import MergeReply, SplitReply

UNNAMED = "Unnamed activity"

Replies = Mapping[Video, SplitReply | MergeReply]
"""By the frames that each is about."""


def scenes_from_replies(replies: Replies, duration: float) -> list[SceneRow]:
    splits = {frames: reply for frames, reply in replies.items() if isinstance(reply, SplitReply)}
    chunks = [list(_pieces(frames, splits[frames])) for frames in sorted(splits, key=attrgetter("start"))]
    inside = {piece.start for chunk in chunks for piece in chunk[1:]}
    junctions = {
        frames.end - 1
        for frames, reply in replies.items()
        if isinstance(reply, MergeReply) and not reply.continues
    }
    starts = sorted({0.0} | inside | junctions)
    pieces = [piece for chunk in chunks for piece in chunk]
    return [
        SceneRow(_name([piece for piece in pieces if start <= piece.start < end]), start, end)
        for start, end in zip(starts, [*starts[1:], duration], strict=True)
    ]


def _pieces(chunk: Video, split: SplitReply) -> Iterator[SceneRow]:
    """A change counts, in whatever order it came, if it is inside the chunk and to another activity."""
    activity, start = split.activity, chunk.start
    for change in sorted(split.changes, key=attrgetter("second")):
        if start < change.second < chunk.end and change.activity.casefold() != activity.casefold():
            yield SceneRow(activity, start, change.second)
            activity, start = change.activity, change.second
    yield SceneRow(activity, start, chunk.end)


def _name(pieces: Sequence[SceneRow]) -> str:
    """The name that was given to the most seconds; of equals, the first."""
    seconds: Counter[str] = Counter()
    for piece in pieces:
        if piece.activity:
            seconds[piece.activity] += round(piece.end - piece.start)
    return seconds.most_common(1)[0][0] if seconds else UNNAMED
