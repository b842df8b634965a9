"""The name of an `eval_results*.json` file, which is all that says how its run was made."""

import re
from dataclasses import dataclass

from benchside.core.wording import applicable
from benchside.formats.conditions import FLAGS, Condition

RESULTS_GLOB = "eval_results*.json"
# The method's own scripts leave this model out of file names.
UNNAMED_MODEL = "gemini-3.1-pro-preview"

_NAME = re.compile(
    rf"eval_results(?P<flags>(?:_(?:{'|'.join(FLAGS)}))*)(?:_model_(?P<model>.+?))?"
    r"(?:_temp(?P<heat>\d(?:[._]\d{1,9})?))?(?:_run(?P<repeat>\d{1,4}))?"
    r"(?P<part>(?:_(?:stage[123]|interview|hard|limit\d+))*)(?P<circular>_circular)?"
    r"(?: \(\d+\))?\.json",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ResultsName:
    setting: Condition
    model: str  # its id; a name that is read gives only the slug
    temperature: float = 0
    repeat: int = 0  # from 1, where a run is one of several
    part: str = ""  # which items were asked, as in "_stage2_limit10", if not all
    circular: bool = False

    @classmethod
    def parse(cls, name: str) -> "ResultsName | None":
        if not (found := _NAME.fullmatch(name)):
            return None
        return cls(
            Condition(**{flag: flag in found["flags"].lower() for flag in FLAGS}),
            found["model"] or UNNAMED_MODEL,
            float((found["heat"] or "0").replace("_", ".")),
            int(found["repeat"] or 0),
            found["part"],
            bool(found["circular"]),
        )

    def __str__(self) -> str:
        heat = str(float(self.temperature))
        parts = applicable(
            "eval_results",
            *self.setting.flags,
            self.model != UNNAMED_MODEL and f"model_{slug(self.model)}",
            self.temperature and f"temp{heat if self.repeat else slug(heat)}",
            self.repeat and f"run{self.repeat}",
            self.part.removeprefix("_"),
            self.circular and "circular",
        )
        return "_".join(parts) + ".json"


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", text.lower())
