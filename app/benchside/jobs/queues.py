"""Jobs wait in queues, so that a worker can take only those that its machine is good for."""

from collections.abc import Iterable, Sequence

from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.db import on_postgresql
from benchside.db.tables import JobKind

QUEUES = {"media": 1, "speech": 1, "models": 2}  # how many jobs of each a worker runs at once
# Two kinds of job have a lane of their own in "models". Those that wait on a hosted model would hold up local
# work, and a freeze would wait for hours behind it.
HOSTED_LANE, FREEZE_LANE = "hosted", "freeze"
EXPORT_LANE = "export"  # in "media", where an export would hold up uploads and erasing for hours
LANES = QUEUES | {HOSTED_LANE: 2, FREEZE_LANE: 1, EXPORT_LANE: 1}
_MORE_LANES = {"models": (HOSTED_LANE, FREEZE_LANE), "media": (EXPORT_LANE,)}
_LANE_OF = {
    JobKind.FREEZE: FREEZE_LANE,
    JobKind.EXPORT: EXPORT_LANE,
    JobKind.QUIZ: EXPORT_LANE,
    JobKind.COPY: EXPORT_LANE,
}
_QUEUE_OF = {
    JobKind.PREPARE: "media",
    JobKind.TRACK: "media",
    JobKind.EXPORT: "media",
    JobKind.QUIZ: "media",
    JobKind.COPY: "media",
    JobKind.DISCARD: "media",
    JobKind.ERASE: "media",
    JobKind.TRANSCRIBE: "speech",
}


def queue_of(kind: JobKind) -> str:
    return _QUEUE_OF.get(kind, "models")


def lane_of(kind: JobKind, models: Iterable[ModelName]) -> str:
    if kind in _LANE_OF:
        return _LANE_OF[kind]
    return HOSTED_LANE if any(model.hosted for model in models) else queue_of(kind)


def lanes_of(queues: Sequence[str]) -> list[str]:
    return [*queues, *(lane for queue in queues for lane in _MORE_LANES.get(queue, ()))]


def parse_queues(text: str | None) -> list[str]:
    """The queues that `--queues` names. Without it, they are all meant."""
    names = list(QUEUES) if text is None else text.lower().replace(",", " ").split()
    if names != ["none"] and not (names and set(names) <= set(QUEUES)):
        raise InputError(f"--queues takes some of {', '.join(QUEUES)}, separated by commas; or none.")
    queues = [queue for queue in QUEUES if queue in names]
    if 0 < len(queues) < len(QUEUES) and not on_postgresql():
        raise InputError("On SQLite one worker does every job. Sharing them out takes PostgreSQL.")
    return queues
