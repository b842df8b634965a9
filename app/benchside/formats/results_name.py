"""The name of an `eval_results*.json` file, which is the only record of how its run was configured."""

import re
from dataclasses import dataclass

from benchside.core.wording import applicable
from benchside.formats.conditions import FLAGS, Condition

RESULTS_GLOB = "eval_results*.json"
# The method's own scripts leave this model out of file names.
UNNAMED_MODEL = "gemini-3.1-pro-preview"

_NAME = re.compile(
    rf"eval_results(?P<flags>(?:_(?:{'|'.join(FLAGS)}))*)(?:_model_(?P<model>.+?))?"
    r"(?:_temp(?P<temperature>\d(?:[._]\d{1,9})?))?(?:_run(?P<repeat>\d{1,4}))?"
    r"(?P<part>(?:_(?:stage[123]|interview|hard|limit\d+))*)(?P<circular>_circular)?"
    r"(?: \(\d+\))?\.json",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ResultsName:
    condition: Condition
    model: str  # the model's id, or only its slug if this was parsed from a file name
    temperature: float = 0
    repeat: int = 0  # counted from 1 if the run is one of several, and otherwise 0
    part: str = ""  # the subset of items that was asked, such as "_stage2_limit10"
    circular: bool = False

    @classmethod
    def parse(cls, name: str) -> "ResultsName | None":
        if not (match := _NAME.fullmatch(name)):
            return None
        return cls(
            Condition(**{flag: flag in match["flags"].lower() for flag in FLAGS}),
            match["model"] or UNNAMED_MODEL,
            float((match["temperature"] or "0").replace("_", ".")),
            int(match["repeat"] or 0),
            match["part"],
            bool(match["circular"]),
        )

    def __str__(self) -> str:
        temperature = str(float(self.temperature))
        parts = applicable(
            "eval_results",
            *self.condition.flags,
            self.model != UNNAMED_MODEL and f"model_{slug(self.model)}",
            self.temperature and f"temp{temperature if self.repeat else slug(temperature)}",
            self.repeat and f"run{self.repeat}",
            self.part.removeprefix("_"),
            self.circular and "circular",
        )
        return "_".join(parts) + ".json"


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", text.lower())
