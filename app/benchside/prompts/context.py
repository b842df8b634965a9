"""What the model that writes questions can be shown, cut to the size that it can take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, takewhile
from typing import NamedTuple

from pydantic import BaseModel

from benchside.analysis.items import INTERVIEW, STAGE1, STAGE2
from benchside.core.times import Period
from benchside.prompts.catalog import PROMPTS, PromptSet
from benchside.prompts.protocol import MethodProtocol
from benchside.prompts.request import Request, Video
from benchside.prompts.view import View

_WITH_EXAMPLES = {part.file for prompt in PROMPTS.values() for part in prompt.parts if part.holds_examples}
RECENT_EVENTS = 8
OTHER_REMARKS = 12


class CharacterBudget(NamedTuple):
    """How many characters each part of a request may take."""

    goal: int
    quote: int
    other: int  # any other single text
    listing: int


LARGE_BUDGET = CharacterBudget(goal=20_000, quote=8000, other=2000, listing=100_000)
# With the worked examples, a request of this size fits in 2,560 tokens.
SMALL_BUDGET = CharacterBudget(goal=500, quote=1000, other=300, listing=400)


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
    dialogue: str = ""  # the lines around it, with their speakers


@dataclass(frozen=True)
class DraftQuestion:
    """An item before it has distractors."""

    question: str
    answer: str
    rationale: str | None = None
    current_point: Period | None = None
    cue: str = ""
    clip: Period | None = None  # set where the writer saw the act, and the clip is centred on that


@dataclass(frozen=True)
class WriterContext:
    """One recording, as it is shown to one model. Timed texts are sorted, and none lies in the intro."""

    field_of_work: str  # reads like "a chemistry experiment"
    shown: Period  # from the intro's end to the recording's
    goals: Sequence[str] = ()
    actions: Sequence[TimedText] = ()
    summaries: Sequence[TimedText] = ()
    lines: Sequence[TimedText] = ()
    remarks: Sequence[TimedText] = ()  # the spans that give stage1 questions or, for screening, their answers
    excluded: Sequence[Period] = ()
    main_speaker: str = ""
    media: View | None = None  # none unless there is a picture and the model sees it
    small: bool = False  # the model can word a sentence or pick a letter, but not search a timeline
    prompts: PromptSet = field(default_factory=PromptSet)
    protocol: MethodProtocol = field(default_factory=MethodProtocol)

    @property
    def budget(self) -> CharacterBudget:
        return SMALL_BUDGET if self.small else LARGE_BUDGET

    @property
    def whole_video(self) -> Video | None:
        return Video(self.media, *self.shown, whole=True) if self.media else None

    def video(self, span: SourceSpan) -> Video | None:
        """What the writer of the question sees."""
        if span.stage not in (STAGE1, STAGE2):
            return self.whole_video
        return Video(self.media, *span.clip) if self.media and span.clip and span.clip.width else None

    def request(
        self, stem: str, schema: type[BaseModel], video: Video | None, temperature: float, /, **values: str
    ) -> Request:
        return Request(
            self.prompts.fill(f"{stem}.txt", **values),
            system=self.prompts.text(f"{stem}_system.txt"),
            examples=self.prompts.examples(stem) if f"{stem}_examples.toml" in _WITH_EXAMPLES else (),
            video=video,
            schema=schema,
            temperature=temperature,
        )

    def shared_values(self, span: SourceSpan) -> dict[str, str]:
        """The placeholders that most requests share."""
        return {"field": self.brief(self.field_of_work), "goal": self._goal(), "note": self.brief(span.note)}

    def quote(self, span: SourceSpan) -> str:
        return self.truncate(span.quote, self.budget.quote)

    def marked_quote(self, span: SourceSpan) -> str:
        """The span's quote in double brackets, with the words around it."""
        after = self.brief(span.after) if span.stage == INTERVIEW else ""
        return f"{self.text_before(span)} [[{self.quote(span)}]] {after}".strip()

    def text_before(self, span: SourceSpan) -> str:
        return self.brief(span.before[::-1])[::-1]

    def dialogue(self, span: SourceSpan) -> str:
        return span.dialogue[: self.budget.quote]

    def brief(self, text: str) -> str:
        return self.truncate(text, self.budget.other)

    def truncate(self, text: str, limit: int) -> str:
        line = " ".join(text.split())
        if self.small:
            totals = accumulate(map(_character_cost, line))
            limit = sum(1 for _ in takewhile(lambda used: used <= limit, totals))
        return line if len(line) <= limit else f"{line[:limit]}…"

    def history(self, span: SourceSpan) -> str:
        """List the last clip summaries up to the span's end, or the actions if there are no summaries."""
        if span.when is None:
            return ""
        events = self.summaries or self.actions
        earlier = [each for each in events if each.period.start < span.when.end]
        return self.listing(earlier[-RECENT_EVENTS:], span.when)

    def other_remarks(self, span: SourceSpan) -> str:
        """List the nearest remarks that lie well outside the span's clip. Real ones make the best rivals."""
        when = span.when or self.shown
        apart = (each for each in self.remarks if each.period.distance(when) > 2 * self.protocol.clip_seconds)
        nearest = sorted(apart, key=lambda each: each.period.distance(when))[:OTHER_REMARKS]
        return "".join(f"\n- {self.brief(text)}" for _, text in nearest)

    def listing(self, texts: Iterable[TimedText], near: Period, *, with_text: bool = True) -> str:
        """List the texts, one a line. If they do not all fit, keep those closest to `near`."""
        kept, limit = [], self.budget.listing
        for period, text in sorted(texts, key=lambda each: each.period.distance(near)):
            line = f"{period}: {self.brief(text)}" if with_text else str(period)
            limit -= self._size(line)
            if limit < 0:
                break
            kept.append((period, line))
        return "".join(f"\n{line}" for _, line in sorted(kept))

    def _size(self, text: str) -> int:
        return sum(map(_character_cost, text)) if self.small else len(text)

    def _goal(self) -> str:
        """The goal texts share the budget, so that a long one does not crowd out the others."""
        texts, limit = list(self.goals), self.budget.goal
        for done, index in enumerate(sorted(range(len(texts)), key=lambda index: len(texts[index]))):
            share = max(limit, 0) // (len(texts) - done)
            texts[index] = self.truncate(texts[index][: 4 * share], share)
            limit -= self._size(texts[index])
        return " ".join(filter(None, texts))


def _character_cost(character: str) -> int:
    """A small model spends a token on each digit, and on each byte of a script that it hardly knows."""
    is_plain = character.isascii() and (character.isalpha() or character == " ")
    return 1 if is_plain else 3 * len(character.encode())
