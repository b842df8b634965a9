"""Scenes from a vision model's replies. Where a reply is missing, the activity continues."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from benchside.formats.scenes import SceneRow
from benchside.prompts.request import Video
from benchside.prompts.scenes import MergeReply, SplitReply

UNNAMED = "Unnamed activity"

Replies = Mapping[Video, SplitReply | MergeReply]  # keyed by the frames that each reply is about


def scenes_from_replies(replies: Replies, duration: float) -> list[SceneRow]:
    in_order = sorted(replies.items(), key=lambda entry: entry[0].start)
    chunks = [list(_split_chunk(video, reply)) for video, reply in in_order if isinstance(reply, SplitReply)]
    inner_starts = {piece.start for chunk in chunks for piece in chunk[1:]}
    junctions = {
        frames.end - 1
        for frames, reply in replies.items()
        if isinstance(reply, MergeReply) and not reply.continues
    }
    starts = sorted({0.0} | inner_starts | junctions)
    pieces = [piece for chunk in chunks for piece in chunk]
    return [
        SceneRow(_main_activity([piece for piece in pieces if start <= piece.start < end]), start, end)
        for start, end in zip(starts, [*starts[1:], duration], strict=True)
    ]


def _split_chunk(chunk: Video, split: SplitReply) -> Iterator[SceneRow]:
    """Changes may come in any order. Those outside the chunk, or to the same activity, are ignored."""
    activity, start = split.activity, chunk.start
    for change in sorted(split.changes, key=attrgetter("second")):
        if start < change.second < chunk.end and change.activity.casefold() != activity.casefold():
            yield SceneRow(activity, start, change.second)
            activity, start = change.activity, change.second
    yield SceneRow(activity, start, chunk.end)


def _main_activity(pieces: Sequence[SceneRow]) -> str:
    """The activity that covers the most seconds. The first wins a tie."""
    seconds: Counter[str] = Counter()
    for piece in pieces:
        if piece.activity:
            seconds[piece.activity] += round(piece.end - piece.start)
    return seconds.most_common(1)[0][0] if seconds else UNNAMED
