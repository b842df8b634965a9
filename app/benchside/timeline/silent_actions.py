"""ACTION spans without words. Each is a person's word that something was done, and exactly when."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from benchside.analysis.timeline import repair_timeline
from benchside.core.text import normalise
from benchside.db.tables import IS_AGREED, Recording, Span
from benchside.formats.timeline import Entry
from benchside.projects.labels import current_names
from benchside.prompts.timeline import Observation
from benchside.timeline.replacement import cut_around

NO_WORDS = "An action without words"
UNDESCRIBED = (
    "This entry has not been described yet."  # the editor settles this one when the entry is reworded
)


def of_recording(db: Session, recording: Recording) -> list[Observation]:
    """The text of each is the span's note, which may be empty."""
    query = select(Span).where(Span.recording_id == recording.id, Span.quote == "", IS_AGREED)
    spans = db.exec(query.order_by(col(Span.start), col(Span.end), col(Span.id))).all()
    name = current_names(db, recording.project_id).get("ACTION") if spans else None
    return [Observation(span.start, span.end, normalise(span.note)) for span in spans if name in span.labels]


def add_to(
    timeline: Sequence[Entry], silent: Sequence[Observation], seen: Sequence[Observation]
) -> list[Entry]:
    """Give each silent action an entry with its own times, and cut the other actions around them."""
    if not silent:
        return list(timeline)
    end = max([entry.end for entry in timeline] + [action.end for action in silent])
    marked = repair_timeline((_entry(action, timeline, seen) for action in silent), 0, end)
    others = [part for entry in timeline for part in cut_around(entry, marked if entry.is_action else [])]
    return repair_timeline([*marked, *others], 0, end)


def _entry(action: Observation, timeline: Sequence[Entry], seen: Sequence[Observation]) -> Entry:
    """Without a note, the draft's words serve only if they rest on what the camera saw."""
    if action.text:
        return Entry(action.start, action.end, action.text)
    middle = (action.start + action.end) / 2
    drafted = next((each for each in timeline if each.is_action and each.start <= middle < each.end), None)
    if drafted and any(each.start <= middle < each.end for each in seen):
        return Entry(action.start, action.end, drafted.text, conflicts=drafted.conflicts)
    return Entry(action.start, action.end, NO_WORDS, conflicts=(UNDESCRIBED,))
