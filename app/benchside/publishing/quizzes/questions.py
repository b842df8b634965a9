"""An item as a participant gets it: a row of the release's data set, which is what a model gets."""

import re
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase

from sqlmodel import Session

from benchside.core.times import Period
from benchside.db.tables import Release
from benchside.formats.hub import HubRow
from benchside.prompts.answer_requests import choices_text
from benchside.publishing import rows, videos
from benchside.questions.service import ItemRevision

_HOW_TO_REPLY = "End your reply with a line that holds only its letter."


@dataclass(frozen=True)
class QuizQuestion:
    """It holds no key, so no page can show one."""

    context: list[str]  # the rest of the prompt, by paragraph
    text: str
    options: dict[str, str]  # by letter
    video: Path
    is_whole_video: bool  # so that a time in the text is a time in the video
    starts_at: float

    def period(self, text: str) -> Period | None:
        return Period.parse(text) if self.is_whole_video else None

    @property
    def moments(self) -> list[Period]:
        """The stretches that the context points to."""
        return list(filter(None, map(self.period, re.findall(r"\d+s-\d+s", " ".join(self.context)))))


def of_item(db: Session, release: Release, item: ItemRevision) -> QuizQuestion:
    [([row], published)] = rows.of_items(db, release, [item])
    options, is_whole = dict(zip(ascii_uppercase, row.options, strict=False)), row.video == published.path
    video = videos.of_recording(db, release, published).files[row.video]
    return QuizQuestion(
        _context(row, options), row.question, options, video, is_whole, published.intro if is_whole else 0
    )


def _context(row: HubRow, options: dict[str, str]) -> list[str]:
    rest = row.prompt
    for shown_otherwise in (choices_text(options), f"Question: {row.question}", _HOW_TO_REPLY):
        rest = rest.replace(shown_otherwise, "")
    return [each.strip() for each in rest.split("\n\n") if each.strip()]
