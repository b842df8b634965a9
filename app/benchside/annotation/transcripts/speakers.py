"""Gives a stored transcript its speakers, from turns that say who speaks when."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, groupby

from sqlmodel import Session, select

from benchside.annotation.transcripts.service import lines_of, words_of
from benchside.db.tables import Line, Recording, Span
from benchside.formats.rttm import Turn
from benchside.formats.transcript import Word
from benchside.recordings.locks import lock_recording

# Word times and turns are both a little off, so less than this is no proof of another speaker.
MIN_TURN_WORDS, MIN_TURN_SECONDS = 2, 0.7
MAX_GAP_SECONDS = 2.0
MIN_WORD_SECONDS = 0.01


class SpeakerIndex:
    """Looks up who is speaking at a given time."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns = sorted(turns)
        self._starts = [turn.start for turn in self._turns]
        self._latest_ends = list(accumulate((turn.end for turn in self._turns), max))

    def during(self, words: Sequence[Word]) -> str | None:
        """Whoever speaks for most of these words' time; in a tie, whoever began first."""
        seconds: defaultdict[str, float] = defaultdict(float)
        for word in words:
            end = max(word.end, word.start + MIN_WORD_SECONDS)
            for turn in self._between(word.start, end):
                seconds[turn.speaker] += min(turn.end, end) - max(turn.start, word.start)
        return max(seconds, key=seconds.__getitem__, default=None)

    def speaker_of(self, line: Line) -> str | None:
        return self.during(words_of(line)) or self._nearest(line.start, line.end)

    def _nearest(self, start: float, end: float) -> str | None:
        near = self._between(start - MAX_GAP_SECONDS, end + MAX_GAP_SECONDS)
        turn = min(near, key=lambda turn: max(turn.start - end, start - turn.end), default=None)
        return turn.speaker if turn else None

    def _between(self, start: float, end: float) -> list[Turn]:
        first, stop = bisect_left(self._latest_ends, start), bisect_left(self._starts, end)
        return [turn for turn in self._turns[first:stop] if turn.end > start]


def assign(db: Session, recording: Recording, turns: Sequence[Turn]) -> int:
    """Give every line its speaker, splitting those that two people share. Return how many speak."""
    lock_recording(db, recording)
    speaker_index, anchor_lines = SpeakerIndex(turns), _anchor_line_ids(db, recording)
    lines = []
    for line in lines_of(db, recording.id):
        lines += [line] if line.id in anchor_lines else _split(line, speaker_index)
    speakers = [speaker_index.speaker_of(line) for line in lines]
    labels = _kept_labels(lines, speakers)
    if recording.transcript_version and speakers != [line.speaker for line in lines]:
        recording.transcript_version += 1
    for position, (line, speaker) in enumerate(zip(lines, speakers, strict=True)):
        line.position, line.speaker, line.speaker_label = position, speaker, labels[speaker]
    db.add_all(lines)
    return len(set(speakers) - {None})


def _kept_labels(lines: Sequence[Line], speakers: Sequence[str | None]) -> dict[str | None, str | None]:
    """A label such as “Student” stays with its speaker's id only while that means the same person."""
    votes: defaultdict[str | None, Counter[str | None]] = defaultdict(Counter)
    for line, speaker in zip(lines, speakers, strict=True):
        votes[speaker][line.speaker_label if line.speaker == speaker else None] += len(line.text)
    return {speaker: labels.most_common(1)[0][0] for speaker, labels in votes.items()}


def _anchor_line_ids(db: Session, recording: Recording) -> set[str | None]:
    """The lines in which a span begins or ends. A deleted span counts, since it can be brought back."""
    ends = db.exec(select(Span.start_line_id, Span.end_line_id).where(Span.recording_id == recording.id))
    return {line_id for pair in ends for line_id in pair}


def _split(line: Line, speaker_index: SpeakerIndex) -> list[Line]:
    """The line, cut short at the first change of speaker, and then new lines for the rest."""
    words = [Word(*word) for word in line.words]
    parts = [line]
    for change in reversed(_speaker_changes(words, speaker_index)):
        # Lines read as one text, joined by single spaces, so only a space can become a break.
        space = line.text.rfind(" ", words[change - 1].stop, words[change].offset)
        if space >= 0:
            parts.insert(1, _split_off(line, change, space))
    return parts


def _speaker_changes(words: list[Word], speaker_index: SpeakerIndex) -> list[int]:
    """The indexes of the words at which another speaker clearly takes over."""
    changes, previous = [], None
    for speaker, run in groupby(range(len(words)), key=lambda at: speaker_index.during([words[at]])):
        indexes = list(run)
        seconds = words[indexes[-1]].end - words[indexes[0]].start
        if speaker and len(indexes) >= MIN_TURN_WORDS and seconds >= MIN_TURN_SECONDS:
            if previous not in (None, speaker):
                changes.append(indexes[0])
            previous = speaker
    return changes


def _split_off(line: Line, first_word: int, space: int) -> Line:
    shift = space + 1
    moved = [Word(*word) for word in line.words[first_word:]]
    rest = Line(
        recording_id=line.recording_id,
        position=line.position,
        text=line.text[shift:],
        start=moved[0].start,
        end=max(line.end, moved[0].start),
        words=[[word.offset - shift, word.stop - shift, word.start, word.end] for word in moved],
    )
    line.text, line.words = line.text[:space], line.words[:first_word]
    line.end = max(line.start, Word(*line.words[-1]).end)
    return rest
