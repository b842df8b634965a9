"""Benchside's own exported files, without what a recording's excluded stretches withhold."""

from dataclasses import replace

from benchside.core.times import first_overlap
from benchside.formats.clip_states import read_clip_states, write_clip_states
from benchside.formats.interview import InterviewPassage, read_interview, write_interview
from benchside.formats.jsonfile import read_json
from benchside.formats.labels import read_labels, write_labels
from benchside.formats.lines import TranscriptLine
from benchside.formats.records import JsonRecord
from benchside.formats.scenes import read_scenes, write_scenes
from benchside.formats.timeline import read_timeline, write_timeline
from benchside.formats.transcript import read_transcript, write_transcript
from benchside.formats.withheld import Withheld

_NAME = "An exported file"


def lines_in(data: bytes | None) -> list[TranscriptLine]:
    """The lines are in the file's own order, in which other files count them."""
    return sorted(read_transcript(data, _NAME), key=lambda line: int(line.source_id or 0)) if data else []


def transcript(lines: list[TranscriptLine], withheld: Withheld) -> bytes | None:
    return write_transcript(kept) if (kept := withheld.lines(lines)) else None


def labels(data: bytes, withheld: Withheld, lines: list[TranscriptLine]) -> bytes | None:
    document, kept = (
        JsonRecord(read_json(data, _NAME), _NAME),
        withheld.labelled(read_labels(data, _NAME), lines),
    )
    return write_labels(kept, document.text("video"), document.text("transcript_file")) if kept else None


def scenes(data: bytes, withheld: Withheld) -> bytes | None:
    return write_scenes(kept) if (kept := withheld.rows(read_scenes(data, _NAME))) else None


def clip_states(data: bytes, withheld: Withheld) -> bytes | None:
    """Each row that is read names its own video."""
    return write_clip_states(kept, "") if (kept := withheld.rows(read_clip_states(data, _NAME))) else None


def timeline(data: bytes, withheld: Withheld) -> bytes | None:
    return write_timeline(kept) if (kept := withheld.entries(read_timeline(data, _NAME))) else None


def passages(data: bytes, withheld: Withheld, lines: list[TranscriptLine], experiment: Withheld) -> bytes:
    """The file has no times on the interview's clock, so a passage is judged by its lines."""
    ids = withheld.renumbering(lines)
    touched = {str(at): line for at, line in enumerate(lines) if withheld.line(line) is not line}

    def is_shared(passage: InterviewPassage) -> bool:
        if passage.reference and first_overlap(experiment.periods, *passage.reference):
            return False
        if not touched.keys() & passage.line_ids:
            return True
        own = (line for at, line in enumerate(lines) if str(at) in passage.line_ids)
        return passage.text in " ".join(line.text for line in withheld.lines(own))

    interview = read_interview(data, _NAME)
    kept = [
        replace(each, line_ids=tuple(ids.get(id_, id_) for id_ in each.line_ids))
        for each in filter(is_shared, interview.passages)
    ]
    return write_interview(replace(interview, passages=kept))
