import math
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from benchside.core.paths import MediaFolder
from benchside.core.times import Period

MAX_FRAMES = 32  # still pictures in one request, spread evenly over a longer stretch
WHOLE_FPS = 0.5


@dataclass(frozen=True)
class Video:
    """A stretch of a recording, in seconds on its own clock."""

    media: MediaFolder
    start: float
    end: float
    as_frames: bool = False  # still pictures, each marked with its time, even for a model that takes video
    whole: bool = False  # shared by many calls: at `WHOLE_FPS`, cached, and blank before `start`
    frames: int = MAX_FRAMES  # where it goes as still pictures
    cached: bool = True  # whether the provider may keep a whole video ready for other calls
    skips: tuple[Period, ...] = ()  # what is left out between `start` and `end`
    original: Path | None = None  # this whole file is shown, in place of a cut from the small copy

    def seconds(self, length: int) -> list[int]:
        """The whole seconds that it shows, of a recording of this length."""
        every = range(math.ceil(max(self.start, 0)), math.ceil(min(self.end, length)))
        return [each for each in every if not any(start <= each < end for start, end in self.skips)]


@dataclass(frozen=True)
class Example:
    """A worked exchange, shown to the model before the real question."""

    text: str
    reply: str


@dataclass(frozen=True)
class Request:
    """One call to a model, in terms that every provider understands.

    `schema` asks for JSON of that shape. `letters` says that the reply picks one of these options, which
    lets a small model be scored on them instead of parsed. `opening` is put in a small model's mouth as the
    start of the first field; the others follow the instructions without it. `hint` is a piece of `text` that
    may differ when a job goes on, and is not worth paying for the call again.
    """

    text: str
    system: str = ""
    examples: tuple[Example, ...] = ()
    video: Video | None = None
    schema: type[BaseModel] | None = None
    letters: str = ""
    temperature: float = 0.0
    opening: str = ""
    hint: str = ""
    yes_or_no: bool = False  # a small model is held to those two words
