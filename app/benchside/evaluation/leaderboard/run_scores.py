"""One run's answers to a board's items."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from benchside.db.tables import Run
from benchside.evaluation.leaderboard.packed_responses import NO_LETTER, NO_REPLY, NOT_ASKED
from benchside.evaluation.leaderboard.revision_index import Numbers, Records
from benchside.evaluation.leaderboard.scope import BoardItems

Marks = NDArray[np.uint8]


class Mark(IntEnum):
    """From best to worst. Under rotation, an item gets the worst of its answers' marks."""

    CORRECT = 0
    UNPARSED = 1
    WRONG = 2
    FAILED = 3
    UNASKED = 4


# By a sheet's code for what was read, supposing that it is not the key.
_OTHERWISE = np.full(NOT_ASKED + 1, Mark.WRONG, np.uint8)
_OTHERWISE[[NO_LETTER, NO_REPLY, NOT_ASKED]] = Mark.UNPARSED, Mark.FAILED, Mark.UNASKED


@dataclass(frozen=True)
class RunScores:
    run: Run
    marks: Marks  # for each item
    answers: Records
    letters: NDArray[np.uint8]  # for each answer, by the rule in use
    places: NDArray[np.intp]  # each answer's item
    others: Numbers  # the revisions that it answered besides

    @classmethod
    def of(cls, run: Run, sheet: Records, items: BoardItems, *, strict: bool) -> "RunScores":
        found, places = items.index.find(sheet["revision"])
        answers = sheet if found.all() else sheet.compress(found)
        letters = answers["strict" if strict else "letter"]
        own = _OTHERWISE[letters] * (letters != answers["key"])
        marks = np.zeros(len(items), np.uint8)
        np.maximum.at(marks, places, own)
        due = items.crib["options"] if run.circular else 1
        marks[np.bincount(places, minlength=len(items)) < due] = Mark.UNASKED
        others = sheet["revision"][~found & (sheet["letter"] < NO_REPLY)]
        return cls(run, marks, answers, letters, places, others)
