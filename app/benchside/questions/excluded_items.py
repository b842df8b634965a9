"""Items that touch an excluded stretch. Nothing is stored, so they recover as soon as it is taken away."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from sqlmodel import Session, col, select

from benchside.analysis.checks import option_name, word_ngrams
from benchside.analysis.words import words
from benchside.annotation.transcripts.service import words_of
from benchside.core.times import Period, first_overlap
from benchside.core.wording import counted
from benchside.db.tables import IS_CURRENT, Exclusion, Item, Recording, Revision, Span
from benchside.formats.withheld import Withheld
from benchside.recordings import exclusions

Pair = TypeVar("Pair", bound=tuple[Item, Revision])


class Reason(NamedTuple):
    message: str
    only_distractors: bool = False  # whether new distractors would mend it


class SourceCheck:
    """Says whether the spans of a recording, and the highlights of its interviews, are excluded."""

    def __init__(self, db: Session, recording_id: str) -> None:
        self._db, self._withheld = db, dict[str, Withheld]()
        self.own = self.withheld(recording_id)

    def withheld(self, recording_id: str) -> Withheld:
        if recording_id not in self._withheld:
            self._withheld[recording_id] = exclusions.withheld(self._db, recording_id)
        return self._withheld[recording_id]

    def problem(self, span: Span, passage: Span | None) -> str | None:
        if passage is None:
            return _spoken_within("Its span", self.own, Period(span.start, span.end))
        start, end = passage.reference_start, passage.reference_end
        moment = None if start is None or end is None else Period(start, end)
        spoken = Period(min(span.start, passage.start), max(span.end, passage.end))
        return _within("The moment that it is about", self.own.periods, moment) or _spoken_within(
            "Its passage of the interview", self.withheld(span.recording_id), spoken
        )


def reasons(db: Session, recording_ids: Collection[str]) -> dict[str, Reason]:
    """Map the ids of revisions, current or not, to why they are excluded. A contrast set is there whole."""
    return {
        revision_id: reason
        for recording_id in exclusions.affected(db, recording_ids)
        for revision_id, reason in _of_recording(db, recording_id).items()
    }


def of_current(db: Session, recording_ids: Collection[str]) -> dict[str, Reason]:
    """Map the ids of the items that are excluded as they read now to why."""
    if not (found := reasons(db, recording_ids)):
        return {}
    query = select(Revision.id, Item.id).join(Item, IS_CURRENT)
    current = db.exec(query.where(col(Item.recording_id).in_(exclusions.affected(db, recording_ids))))
    return {item_id: found[revision_id] for revision_id, item_id in current if revision_id in found}


def outside(db: Session, items: Iterable[Pair]) -> list[Pair]:
    items = list(items)
    found = reasons(db, {item.recording_id for item, _ in items})
    return [each for each in items if each[1].id not in found]


def left_out_message(count: int) -> str:
    verb = "touches an excluded stretch, and is" if count == 1 else "touch an excluded stretch, and are"
    return f"{counted(count, 'item')} {verb} left out." if count else ""


def written_earlier(db: Session, recording_ids: Collection[str]) -> set[str]:
    """The ids of the items that a model wrote before a stretch of their recording was excluded."""
    query = select(Item.id).join(Exclusion, col(Exclusion.recording_id) == Item.recording_id)
    query = query.where(col(Item.recording_id).in_(recording_ids), col(Item.model).is_not(None))
    return set(db.exec(query.where(Item.created_at < Exclusion.created_at)))


def written_earlier_message(count: int) -> str:
    message = (
        f"A model wrote {counted(count, 'other item')} before a stretch was excluded, and may have been "
        "shown it. Check that nothing in the wording or the rationale gives it away."
    )
    return message if count else ""


def _of_recording(db: Session, recording_id: str) -> dict[str, Reason]:
    sources = SourceCheck(db, recording_id)
    quotable = set(_excluded_ngrams(db, recording_id, sources))
    query = select(Revision, Span).select_from(Revision).join(Item).outerjoin(Span)
    rows = db.exec(query.where(Item.recording_id == recording_id)).all()
    found, private_answers = {}, set()
    for revision, span in rows:
        if message := _source_problem(db, revision, span, sources) or _quote_problem(revision, quotable):
            found[revision.id] = Reason(message)
            private_answers.add(tuple(words(revision.answer)))
    for revision, _ in rows:
        if reason := found.get(revision.id) or _other_problem(revision, sources.own.periods, private_answers):
            found[revision.id] = reason
    sets = {_set_key(each) for each, _ in rows if each.contrast_set and each.id in found}
    with_its_set = Reason("Another item of its contrast set touches an excluded stretch.")
    return {each.id: with_its_set for each, _ in rows if _set_key(each) in sets} | found


def _set_key(revision: Revision) -> tuple[str | None, frozenset[str]]:
    """A set keeps its id through a swap, so its options tell which revisions belong together."""
    return revision.contrast_set, frozenset([revision.answer, *revision.distractors])


def _source_problem(db: Session, revision: Revision, span: Span | None, sources: SourceCheck) -> str | None:
    """A revision has the times that its span had, unless it was imported without any or is an interview's."""
    if span and span.passage_id:
        problem = sources.problem(span, db.get(Span, span.passage_id))
        return problem or _within("The moment that it is about", sources.own.periods, revision.reference)
    if revision.reference:
        return _spoken_within("Its span", sources.own, revision.reference)
    return sources.problem(span, None) if span else None


def _quote_problem(revision: Revision, quotable: Collection[str]) -> str | None:
    """Its writer may have been shown the words as context."""
    texts = [
        revision.question,
        revision.answer,
        *revision.distractors,
        revision.rationale or "",
        revision.cue,
    ]
    quotes = quotable and any(ngram in quotable for text in texts for ngram in word_ngrams(text))
    return "It repeats words that are said in an excluded stretch." if quotes else None


def _other_problem(
    revision: Revision, periods: Sequence[Period], private_answers: Collection[tuple[str, ...]]
) -> Reason | None:
    times = {
        "Its clip": revision.window,
        "The moment at which it is asked": Period.parse(revision.current_point),
        option_name(0): Period.parse(revision.answer),
    }
    for name, period in times.items():
        if message := _within(name, periods, period):
            return Reason(message)
    for index, text in enumerate(revision.distractors, 1):
        if message := _within(option_name(index), periods, period := Period.parse(text)):
            return Reason(message, only_distractors=True)
        if not period and tuple(words(text)) in private_answers:
            return Reason(f"{option_name(index)} is the answer of an excluded item.", only_distractors=True)
    return None


def _excluded_ngrams(db: Session, recording_id: str, sources: SourceCheck) -> Iterator[str]:
    interviews = db.exec(select(Recording.id).where(Recording.interview_of_id == recording_id)).all()
    for id_ in (recording_id, *interviews):
        speech = sources.withheld(id_).speech
        spoken = (
            line.text[word.offset : word.stop]
            for line in exclusions.lines_in(db, id_, speech)
            for word in words_of(line)
            if first_overlap(speech, word.start, word.end)
        )
        yield from word_ngrams(" ".join(spoken))


def _spoken_within(name: str, withheld: Withheld, period: Period) -> str | None:
    if not (lines := first_overlap(withheld.speech, *period)):
        return None
    untimed = f"{name} is on a line that has no word times and"
    return _within(name, withheld.periods, period) or _within(untimed, withheld.periods, lines)


def _within(name: str, excluded: Sequence[Period], period: Period | None) -> str | None:
    found = period and first_overlap(excluded, *period)
    return f"{name} overlaps the excluded stretch {exclusions.described(found)}." if found else None
