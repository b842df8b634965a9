"""What a model may learn from: the agreed layer, outside excluded stretches. Other layers are private."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from sqlmodel import Session, col, select

from benchside.annotation.transcripts.service import shared_lines
from benchside.core.times import Period, first_overlap, merged
from benchside.db.tables import IS_AGREED_SPEECH, Dismissal, Recording, Span, Suggestion
from benchside.formats.lines import TranscriptLine
from benchside.formats.withheld import Timed
from benchside.prompts.suggestions import LabelledText
from benchside.recordings import exclusions

MAX_GAP_SECONDS = 120  # Nobody may have read a longer stretch between two spans.
MAX_QUOTE_LENGTH = 400
CANDIDATE_SPANS = 500


class Example(NamedTuple):
    recording_id: str
    start: float
    end: float
    labelled: LabelledText


def open_lines(db: Session, recording_id: str) -> list[TranscriptLine]:
    """The lines that may be suggested. One that an excluded stretch cuts through is left out whole."""
    lines = exclusions.withheld(db, recording_id).rows(shared_lines(db, recording_id))
    return [line for line in lines if line.text.strip()]


def accepted_spans(db: Session, project_id: str, names: Collection[str]) -> list[Example]:
    """Some of the project's short spans that have these labels. Ids are random, so this is a sample."""
    query = select(Span).join(Recording).where(Recording.project_id == project_id, IS_AGREED_SPEECH)
    spans = db.exec(query.order_by(col(Span.id)).limit(CANDIDATE_SPANS)).all()
    withheld = {id_: exclusions.withheld(db, id_) for id_ in {span.recording_id for span in spans}}
    return [
        Example(span.recording_id, span.start, span.end, LabelledText(span.quote, labels))
        for span in spans
        if (labels := tuple(name for name in span.labels if name in names))
        and len(span.quote) <= MAX_QUOTE_LENGTH
        and withheld[span.recording_id].spans([span])
    ]


def of_each_label(examples: Sequence[Example], names: Sequence[str], count: int) -> list[LabelledText]:
    """Take the labels in turn, so that a rare one is shown too."""
    by_label = ([each.labelled for each in examples if name in each.labelled.labels] for name in names)
    in_turn = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*by_label))))
    return list(islice(in_turn, count))


def judged_lines(db: Session, project_id: str, names: Collection[str]) -> list[Example]:
    """The lines that people have labelled, passed over between two spans, or dismissed."""
    query = select(Recording.id).filter_by(project_id=project_id, interview_of_id=None)
    recording_ids = db.exec(query.order_by(col(Recording.id))).all()
    return [example for id_ in recording_ids for example in _judged_lines(db, id_, names)]


def _judged_lines(db: Session, recording_id: str, names: Collection[str]) -> Iterator[Example]:
    spans = db.exec(select(Span).where(Span.recording_id == recording_id, IS_AGREED_SPEECH)).all()
    dismissals = select(Suggestion.start, Suggestion.end).join(Dismissal)
    dismissals = dismissals.where(Suggestion.recording_id == recording_id, col(Dismissal.layer).is_(None))
    dismissed = merged(map(Period._make, db.exec(dismissals)))
    if not (spans or dismissed):
        return
    reach = MAX_GAP_SECONDS / 2
    widened = merged(Period(span.start - reach, span.end + reach) for span in spans)
    read = [Period(start + reach, end - reach) for start, end in widened]
    periods = [(Period(span.start, span.end), span.labels) for span in spans]
    for line in open_lines(db, recording_id):
        if first_overlap(read, line.start, line.end) or any(_share_most(line, each) for each in dismissed):
            given = {name for period, labels in periods if _share_most(line, period) for name in labels}
            labelled = LabelledText(line.text, tuple(name for name in names if name in given))
            yield Example(recording_id, line.start, line.end, labelled)


def _share_most(one: Timed, other: Timed) -> bool:
    """Whether at least half of the shorter lies within the longer."""
    if one.end < other.start or other.end < one.start:
        return False
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared >= min(one.end - one.start, other.end - other.start) / 2
