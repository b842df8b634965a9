"""Evaluation conditions, which say what a model is given along with a question."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields

from benchside.core.errors import InputError

FLAG_TITLES = {
    "no_video": "No video",
    "only_video": "Video only",
    "no_goal": "No goal",
    "no_action": "No actions",
    "no_text": "No text",
    "no_timestamps": "No times",
    "no_ground_truth": "No timeline",
    "raw_transcript": "With the transcript",
}
_TEXT_FLAGS = ("no_goal", "no_action", "no_timestamps", "no_ground_truth")
_CLASHES = {
    ("only_video", "no_video"): "contradicts",
    ("only_video", "raw_transcript"): "contradicts",
    ("no_text", "raw_transcript"): "contradicts",
    **{("only_video", flag): "already implies" for flag in ("no_text", *_TEXT_FLAGS)},
    **{("no_text", flag): "already implies" for flag in _TEXT_FLAGS},
    ("raw_transcript", "no_goal"): "replaces the spans, which leaves nothing for",
    ("raw_transcript", "no_action"): "replaces the spans, which leaves nothing for",
}


def _quoted_title(flag: str) -> str:
    return f"“{FLAG_TITLES[flag]}”"


@dataclass(frozen=True)
class Condition:
    """The fields are the method's flags, in the order in which they appear in file names."""

    no_video: bool = False
    only_video: bool = False
    no_goal: bool = False
    no_action: bool = False
    no_text: bool = False
    no_timestamps: bool = False
    no_ground_truth: bool = False
    raw_transcript: bool = False

    @classmethod
    def parse(cls, name: str) -> "Condition":
        """Read a name that `str(condition)` gave."""
        condition = cls(**{flag: flag in name for flag in FLAGS})
        if str(condition) != name:
            raise InputError(f"“{name}” is not a condition.")
        return condition

    @property
    def flags(self) -> list[str]:
        return [flag for flag, on in asdict(self).items() if on]

    @property
    def has_text(self) -> bool:
        return not (self.no_text or self.only_video)

    @property
    def title(self) -> str:
        return TITLES.get(self) or " + ".join(FLAG_TITLES[flag] for flag in self.flags).capitalize()

    def checked(self, name: Callable[[str], str] = _quoted_title) -> "Condition":
        """Refuse flags that clash. `name` gives what the user calls a flag."""
        for (one, other), relation in _CLASHES.items():
            if one in self.flags and other in self.flags:
                raise InputError(f"{name(one)} {relation} {name(other)}. Leave one out.")
        return self

    def __str__(self) -> str:
        return "_".join(self.flags) or "default"


FLAGS = tuple(field.name for field in fields(Condition))
BLIND = Condition(no_video=True, no_text=True)
VIDEO_ONLY = Condition(only_video=True)
TEXT_ONLY = Condition(no_video=True)
FULL_CONTEXT = Condition(raw_transcript=True, no_ground_truth=True, no_timestamps=True)
TITLES = {
    BLIND: "Blind",
    VIDEO_ONLY: "Video only",
    FULL_CONTEXT: "Full context",
    Condition(): "Video and text",
    TEXT_ONLY: "Text only",
}
