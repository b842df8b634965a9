"""What an edit says of a row, and how two people's changes to one row are merged."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from benchside.core.text import normalise

MADE_BY_PERSON = "a person"
_SINGLE_VALUES = ("start", "end", "subject", "text", "detail")

Kind = Literal["entry", "scene", "clip"]


class RowContent(BaseModel):
    """A timeline entry, a scene or a clip state, in the one shape that the editor has for all three."""

    kind: Kind = "entry"
    start: float = Field(ge=0, allow_inf_nan=False)
    end: float = Field(ge=0, allow_inf_nan=False)
    text: str
    subject: str | None = None
    detail: str = ""
    conflicts: list[str] = []
    extra: dict[str, Any] = {}
    made_by: str = Field(MADE_BY_PERSON, max_length=1000)  # so that Undo brings a row back as it was
    edited: bool = True  # false when its first edit is undone, so that the next draft may replace it

    def value(self, name: str) -> object:
        """Text is normalised, since a browser builds on its edits before it hears how they were stored."""
        value = getattr(self, name)
        return normalise(value) if isinstance(value, str) else value

    @property
    def times_and_words(self) -> tuple[object, ...]:
        return tuple(map(self.value, _SINGLE_VALUES))

    def tidy_conflicts(self) -> list[str]:
        return [normalise(conflict) for conflict in self.conflicts]

    def reads_like(self, other: "RowContent") -> bool:
        return (self.times_and_words, self.tidy_conflicts()) == (
            other.times_and_words,
            other.tidy_conflicts(),
        )


def merge(before: RowContent, after: RowContent, saved: RowContent) -> RowContent | None:
    """Make the change from `before` to `after` on what is saved now. Return None if the two clash.

    A text is one value: two rewordings are never combined into a sentence that nobody wrote.
    """
    changed = [name for name in (*_SINGLE_VALUES, "extra") if before.value(name) != after.value(name)]
    if any(saved.value(name) not in (before.value(name), after.value(name)) for name in changed):
        return None
    merged = saved.model_copy(update={name: getattr(after, name) for name in changed})
    if merged.start >= merged.end and after.start < after.end:
        return None
    was, own, theirs = before.tidy_conflicts(), after.tidy_conflicts(), saved.tidy_conflicts()
    merged.conflicts = [
        each for each in dict.fromkeys([*own, *theirs]) if each not in was or (each in own and each in theirs)
    ]
    # An Undo hands the row back to the next draft only if nobody else's work is in it.
    merged.edited = after.edited or (saved.edited and not merged.reads_like(after))
    return merged
