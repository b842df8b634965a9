from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Word(NamedTuple):
    """Where a word is in its line's text (code points, `stop` exclusive), and when it is spoken."""

    offset: int
    stop: int
    start: float
    end: float


@dataclass(frozen=True)
class TranscriptLine:
    """`words` is empty when the source has no word times. `source_id` is what label files call the line."""

    start: float
    end: float
    text: str
    speaker: str | None = None
    speaker_label: str | None = None
    words: tuple[Word, ...] = ()
    source_id: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)
