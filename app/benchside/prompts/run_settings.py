"""What a run's model was really asked with, as rows, titles and file names give it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from benchside.core.wording import applicable
from benchside.prompts.request import Applied

OWN_TEMPERATURE = "model’s own temperature"
_FRAMES = re.compile(r"(?P<video>video and )?\d+ (?P<frames>(?:focused )?frames)")


@dataclass(frozen=True)
class RunSettings:
    """`applied` has more than one member where the replies were not all made alike."""

    applied: frozenset[Applied]

    @classmethod
    def joined(cls, settings: Iterable["RunSettings"]) -> "RunSettings":
        return cls(frozenset(applied for each in settings for applied in each.applied))

    @property
    def temperature(self) -> float | None:
        """None unless every reply was made at one known temperature."""
        first, *others = {each.temperature for each in self.applied}
        return None if others or first is None else float(first)

    @property
    def temperature_phrase(self) -> str:
        """Empty for the usual temperature, which is 0."""
        used = {each.temperature for each in self.applied}
        phrases = (OWN_TEMPERATURE if each is None else f"temperature {each:g}" for each in used)
        return "" if used == {0} else " or ".join(sorted(phrases))

    @property
    def thinking_phrase(self) -> str:
        levels = {each.thinking or "default" for each in self.applied}
        return "" if levels == {"default"} else f"thinking {' or '.join(sorted(levels))}"

    @property
    def phrases(self) -> list[str]:
        """Frames are left to `with_frames`."""
        rates = [each.fps for each in self.applied if each.fps]
        slowed = rates and f"long video at {min(rates):g} fps"
        return applicable(self.temperature_phrase, self.thinking_phrase, slowed)

    @property
    def frames(self) -> int | None:
        """The lowest limit on stills, where it was under the one asked for."""
        return min((each.frames for each in self.applied if each.frames is not None), default=None)

    def with_frames(self, label: str) -> str:
        """Correct the number of frames in a label that says what was asked for."""
        if self.frames is None:
            return label
        return _FRAMES.sub(rf"\g<video>{self.frames} \g<frames>" if self.frames else "video", label)
