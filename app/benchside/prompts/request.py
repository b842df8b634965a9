import math
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from benchside.core.times import Period
from benchside.prompts.sampling import Focus
from benchside.prompts.view import View

MAX_FRAMES = 32  # still pictures in one request, spread evenly over a longer stretch
WHOLE_FPS = 0.5


class ReplySchema(BaseModel):
    """The JSON that a model is asked for. A renamed class keeps its released name with `sent_as`.

    Models see that name in the schema, and a request's fingerprint holds it with the module's. If either
    changed, a job begun by an earlier release would pay for its replies again.
    """

    def __init_subclass__(cls, sent_as: str = "") -> None:
        super().__init_subclass__()
        cls.__name__ = cls.__qualname__ = sent_as or cls.__name__


@dataclass(frozen=True)
class Video:
    """A stretch of a recording's view, in seconds on the recording's clock."""

    media: View
    start: float
    end: float
    as_frames: bool = False  # still pictures, each marked with its time, even for a model that takes video
    whole: bool = False  # shared by many calls: at `WHOLE_FPS`, cached, and blank before `start`
    frames: int = MAX_FRAMES  # the most pictures to send, if it goes as still pictures
    cached: bool = True  # whether the provider may keep a whole video ready for other calls
    skips: tuple[Period, ...] = ()  # what is left out between `start` and `end`
    original: Path | None = None  # if set, this whole file is sent instead of a cut from the small copy
    focus: Focus | None = None  # if set, a clip and still pictures have its resolution and rate
    times: tuple[float, ...] = ()  # under a focus, those of the still pictures
    published: Path | None = None  # if set, this file is the stretch, already cut and silent

    @property
    def is_sharp(self) -> bool:
        return bool(self.focus and self.focus.is_sharp)

    @property
    def fps(self) -> float | None:
        """The rate to watch it at, unless that is left to the model."""
        return WHOLE_FPS if self.whole else self.focus.fps if self.focus else None

    def seconds(self, length: int) -> list[int]:
        """The whole seconds that are shown, given the recording's length."""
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

    `schema` asks for JSON of that shape. `letters` are the options that the reply picks from, so that a small
    model can be scored on them instead of parsed. `opening` prefills the first field of a small model's
    reply; other models ignore it. `hint` is a piece of `text` that may differ when a job resumes, and is not
    worth paying for the call again.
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
    yes_or_no: bool = False  # limits a small model's reply to those two words
    max_output_tokens: int | None = None  # thinking included; none leaves it to the model
    thinking: str = ""  # a level such as "low" or "high"; empty leaves it to the model


@dataclass(frozen=True)
class Applied:
    """The settings that a reply was really made with, which may not be those of its request."""

    temperature: float | None  # none if the model used its own
    thinking: str = ""  # empty if the model chose
    max_output_tokens: int | None = None
    frames: int | None = None  # a lower limit on stills than was asked for; 0 if video went in their place
    fps: float | None = None  # a lower rate of video than was asked for
