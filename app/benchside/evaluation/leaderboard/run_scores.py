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


# Maps the packed code of an answer that is not the key to its mark.
_MARK_IF_NOT_KEY = np.full(NOT_ASKED + 1, Mark.WRONG, np.uint8)
_MARK_IF_NOT_KEY[[NO_LETTER, NO_REPLY, NOT_ASKED]] = Mark.UNPARSED, Mark.FAILED, Mark.UNASKED


@dataclass(frozen=True)
class RunScores:
    run: Run
    marks: Marks  # for each item
    answers: Records
    letters: NDArray[np.uint8]  # for each answer, by the rule in use
    item_indexes: NDArray[np.intp]  # each answer's item
    other_revisions: Numbers  # answered, but not among the board's items

    @classmethod
    def of(cls, run: Run, packed: Records, items: BoardItems, *, strict: bool) -> "RunScores":
        found, item_indexes = items.index.find(packed["revision"])
        answers = packed if found.all() else packed.compress(found)
        letters = answers["strict" if strict else "letter"]
        answer_marks = _MARK_IF_NOT_KEY[letters] * (letters != answers["key"])
        marks = np.zeros(len(items), np.uint8)
        np.maximum.at(marks, item_indexes, answer_marks)
        expected = items.shortcuts["options"] if run.circular else 1
        marks[np.bincount(item_indexes, minlength=len(items)) < expected] = Mark.UNASKED
        other_revisions = packed["revision"][~found & (packed["letter"] < NO_REPLY)]
        return cls(run, marks, answers, letters, item_indexes, other_revisions)
