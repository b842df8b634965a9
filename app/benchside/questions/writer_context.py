"""Gathering what the writing model is shown, and what a revision records of its span."""

from collections import Counter
from collections.abc import Iterable

from sqlmodel import Session, select

from benchside.analysis.items import INTERVIEW, STAGE1
from benchside.annotation.goals import goal_texts
from benchside.annotation.spans import placement
from benchside.annotation.transcripts.service import lines_of, shared_lines, to_transcript_line
from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.core.times import Period, clear_part, first_overlap
from benchside.db import fetch
from benchside.db.tables import IS_AGREED, Line, Project, Recording, Span
from benchside.formats.withheld import Withheld
from benchside.projects.labels import scheme
from benchside.prompts.catalog import PromptSet
from benchside.prompts.context import SourceSpan, TimedText, WriterContext
from benchside.prompts.protocol import MethodProtocol
from benchside.questions.excluded_items import SourceCheck
from benchside.questions.service import RevisionFields
from benchside.questions.slots import reference_period
from benchside.recordings import exclusions, views
from benchside.timeline import clip_states, entries, scenes

LINES_BEFORE, LINES_AFTER = 2, 3


def of_recording(db: Session, recording: Recording, model: ModelName) -> WriterContext:
    project, intro = fetch(db, Project, recording.project_id), recording.intro_seconds

    def timed_texts(rows: Iterable[tuple[float, float, str]]) -> list[TimedText]:
        shown = (TimedText(Period(start, end), text) for start, end, text in rows if text and end > intro)
        return sorted(shown)

    withheld = exclusions.withheld(db, recording.id)
    timeline = withheld.entries(entries.of_recording(db, recording.id))
    states = withheld.rows(clip_states.of_recording(db, recording.id))
    actions = timed_texts((each.start, each.end, each.text) for each in timeline if each.subject is None)
    transcript = shared_lines(db, recording.id)
    lines = timed_texts((line.start, line.end, line.text) for line in transcript)
    speakers = Counter(line.who for line in transcript if line.who)
    end = recording.duration or max((each.period.end for each in (*actions, *lines)), default=intro)
    return WriterContext(
        field_of_work=project.field,
        goals=goal_texts(db, recording),
        actions=actions,
        summaries=timed_texts((each.start, each.end, each.summary) for each in states),
        lines=lines,
        remarks=timed_texts(_remarks(db, recording, withheld)),
        main_speaker=max(speakers, key=speakers.__getitem__, default=""),
        shown=Period(intro, end),
        excluded=withheld.periods,
        media=views.of(db, recording) if model.sees_video and scenes.has_ready_video(recording) else None,
        small=model.builtin,
        prompts=PromptSet(project.prompts),
        protocol=MethodProtocol(**project.protocol),
    )


def source_of(db: Session, recording: Recording, span: Span, stage: str) -> SourceSpan:
    passage, sources = _passage(db, span), SourceCheck(db, recording.id)
    if problem := sources.problem(span, passage):
        raise InputError(f"No question is written for this. {problem}")
    when, withheld = reference_period(span, passage), sources.withheld(span.recording_id)
    if passage is None:
        clip, dialogue = _clip(db, span, recording), _dialogue(db, span, withheld)
        return SourceSpan(stage, span.quote, when, clip, _lead_in(db, span, withheld), dialogue=dialogue)
    start, end = placement.find_within(passage.quote, span) or (0, 0)
    around = ("", "") if withheld else (span.prefix, span.suffix)  # these may reach outside the passage
    before, after = (passage.quote[:start], passage.quote[end:]) if end else around
    return SourceSpan(INTERVIEW, span.quote, when, None, before, after)


def fields_from_span(db: Session, recording: Recording, span: Span) -> RevisionFields:
    passage = _passage(db, span)
    fields = RevisionFields(quote=span.quote)
    fields["reference_start"], fields["reference_end"] = reference_period(span, passage) or (None, None)
    fields["window_start"], fields["window_end"] = (None, None) if passage else _clip(db, span, recording)
    return fields


def _remarks(db: Session, recording: Recording, withheld: Withheld) -> list[tuple[float, float, str]]:
    names = {label.name for label in scheme(db, recording.project_id) if STAGE1 in label.stages}
    query = select(Span.start, Span.end, Span.quote, Span.labels).where(
        Span.recording_id == recording.id, IS_AGREED
    )
    return [
        (start, end, quote)
        for start, end, quote, labels in db.exec(query)
        if names.intersection(labels) and not first_overlap(withheld.speech, start, end)
    ]


def _passage(db: Session, span: Span) -> Span | None:
    return db.get(Span, span.passage_id) if span.passage_id else None


def _lead_in(db: Session, span: Span, withheld: Withheld) -> str:
    """Return the words just before the span: the previous lines, and its own line up to its start."""
    first_line = db.get(Line, span.start_line_id) if span.start_line_id else None
    if first_line is None:
        return ""
    earlier = lines_of(db, span.recording_id, range(first_line.position - LINES_BEFORE, first_line.position))
    own = withheld.text(to_transcript_line(first_line), 0, span.start_offset)
    return " ".join([*(line.text for line in withheld.lines(map(to_transcript_line, earlier))), own]).strip()


def _dialogue(db: Session, span: Span, withheld: Withheld) -> str:
    """Return the lines around the span, one a line with its speaker, and the span in double brackets."""
    first, last = (db.get(Line, id_) if id_ else None for id_ in (span.start_line_id, span.end_line_id))
    if first is None or last is None:
        return ""
    rows = []
    for line in lines_of(
        db, span.recording_id, range(first.position - LINES_BEFORE, last.position + LINES_AFTER + 1)
    ):
        spoken = to_transcript_line(line)
        if withheld.line(spoken) is None:
            continue
        start, opening = (span.start_offset, "[[") if line.id == first.id else (0, "")
        stop, closing = (span.end_offset, "]]") if line.id == last.id else (len(line.text), "")
        before, within, after = (
            withheld.text(spoken, *each) for each in ((0, start), (start, stop), (stop,))
        )
        text = f"{before}{opening}{within}{closing}{after}"
        rows.append(f"{spoken.who}: {text}" if spoken.who else text)
    return "".join(f"\n{row}" for row in rows)


def _clip(db: Session, span: Span, recording: Recording) -> Period:
    """The clip is centred on the span's start, and ends at the intro, an excluded stretch or the end."""
    half = MethodProtocol(**fetch(db, Project, recording.project_id).protocol).clip_seconds / 2
    end = max(span.start, recording.intro_seconds) + half
    end = min(end, recording.duration or end)
    clip = Period(round(min(end, max(recording.intro_seconds, span.start - half)), 3), round(end, 3))
    moment = min(max(span.start, clip.start), clip.end)
    return clear_part(clip, moment, exclusions.periods(db, recording.id))
