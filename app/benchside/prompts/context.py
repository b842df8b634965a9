"""What the writer of questions can be shown, and cutting it to the room that a model has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, takewhile
from typing import NamedTuple

from pydantic import BaseModel

from benchside.analysis.items import INTERVIEW, STAGE1, STAGE2
from benchside.core.paths import MediaFolder
from benchside.core.times import Period
from benchside.prompts.catalog import PROMPTS, PromptSet
from benchside.prompts.protocol import MethodProtocol
from benchside.prompts.request import Request, Video

_WITH_EXAMPLES = {part.file for prompt in PROMPTS.values() for part in prompt.parts if part.holds_examples}


class CharacterBudget(NamedTuple):
    """In characters."""

    goal: int
    quote: int
    aside: int  # any other single text
    listing: int


LARGE_BUDGET = CharacterBudget(goal=20_000, quote=8000, aside=2000, listing=100_000)
SMALL_BUDGET = CharacterBudget(
    goal=500, quote=1000, aside=300, listing=400
)  # all of it fits 2,560 tokens beside the examples


class TimedText(NamedTuple):
    """A timeline entry, a clip state or a line of speech."""

    period: Period
    text: str


@dataclass(frozen=True)
class SourceSpan:
    """What an item is made from. An imported item may have no words, and a highlight no time."""

    stage: str
    quote: str = ""
    when: Period | None = None  # on the experiment's clock
    clip: Period | None = None
    before: str = ""
    after: str = ""
    note: str = ""  # what a reviewer wants done differently
    previous: str = ""  # the question that the note is about


@dataclass(frozen=True)
class DraftQuestion:
    """An item before it has distractors."""

    question: str
    answer: str
    rationale: str | None = None
    current_point: Period | None = None
    cue: str = ""


@dataclass(frozen=True)
class WriterContext:
    """One recording, as one model gets to know it. Moments are sorted, and none lies within the intro."""

    work: str  # reads like "a chemistry experiment"
    shown: Period  # from the intro's end to the recording's
    goals: Sequence[str] = ()
    actions: Sequence[TimedText] = ()
    summaries: Sequence[TimedText] = ()
    lines: Sequence[TimedText] = ()
    media: MediaFolder | None = None  # none unless there is a picture and the model sees it
    small: bool = False  # the model can word a sentence or pick a letter, but not search a timeline
    wording: PromptSet = field(default_factory=PromptSet)
    protocol: MethodProtocol = field(default_factory=MethodProtocol)

    @property
    def room(self) -> CharacterBudget:
        return SMALL_BUDGET if self.small else LARGE_BUDGET

    @property
    def whole(self) -> Video | None:
        return Video(self.media, *self.shown, whole=True) if self.media else None

    def video(self, remark: SourceSpan) -> Video | None:
        """What the writer of the question sees."""
        if remark.stage not in (STAGE1, STAGE2):
            return self.whole
        return Video(self.media, *remark.clip) if self.media and remark.clip and remark.clip.width else None

    def request(
        self,
        stem: str,
        schema: type[BaseModel],
        video: Video | None,
        temperature: float,
        /,
        **values: str,
    ) -> Request:
        return Request(
            self.wording.fill(f"{stem}.txt", **values),
            system=self.wording.text(f"{stem}_system.txt"),
            examples=self.wording.examples(stem) if f"{stem}_examples.toml" in _WITH_EXAMPLES else (),
            video=video,
            schema=schema,
            temperature=temperature,
        )

    def background(self, remark: SourceSpan) -> dict[str, str]:
        """The placeholders that most requests share."""
        return {"field": self.aside(self.work), "goal": self._goal(), "note": self.aside(remark.note)}

    def quote(self, remark: SourceSpan) -> str:
        return self.opening(remark.quote, self.room.quote)

    def marked(self, remark: SourceSpan) -> str:
        """The words in double brackets, among those around them."""
        after = self.aside(remark.after) if remark.stage == INTERVIEW else ""
        return f"{self.lead_in(remark)} [[{self.quote(remark)}]] {after}".strip()

    def lead_in(self, remark: SourceSpan) -> str:
        return self.aside(remark.before[::-1])[::-1]

    def aside(self, text: str) -> str:
        return self.opening(text, self.room.aside)

    def opening(self, text: str, room: int) -> str:
        line = " ".join(text.split())
        if self.small:
            room = sum(1 for _ in takewhile(lambda used: used <= room, accumulate(map(_weight, line))))
        return line if len(line) <= room else f"{line[:room]}…"

    def so_far(self, remark: SourceSpan) -> str:
        """The summaries up to the remark's end or, where no model has described the scenes, the actions."""
        if remark.when is None:
            return ""
        known = self.summaries or self.actions
        return self.listed([each for each in known if each.period.start < remark.when.end], remark.when)

    def listed(self, moments: Iterable[TimedText], near: Period, *, described: bool = True) -> str:
        """One a line. Where they do not all fit, the nearest are kept."""
        kept, room = [], self.room.listing
        for period, text in sorted(moments, key=lambda each: each.period.distance(near)):
            line = f"{period}: {self.aside(text)}" if described else str(period)
            room -= self._size(line)
            if room < 0:
                break
            kept.append((period, line))
        return "".join(f"\n{line}" for _, line in sorted(kept))

    def _size(self, text: str) -> int:
        return sum(map(_weight, text)) if self.small else len(text)

    def _goal(self) -> str:
        """Documents share the room, so that a long one hides no other."""
        texts, room = list(self.goals), self.room.goal
        for served, index in enumerate(sorted(range(len(texts)), key=lambda index: len(texts[index]))):
            share = max(room, 0) // (len(texts) - served)
            texts[index] = self.opening(texts[index][: 4 * share], share)
            room -= self._size(texts[index])
        return " ".join(filter(None, texts))


def _weight(character: str) -> int:
    """A small model spends a token on each digit, and on each byte of a script that it hardly knows."""
    is_plain = character.isascii() and (character.isalpha() or character == " ")
    return 1 if is_plain else 3 * len(character.encode())
