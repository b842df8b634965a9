"""Agreement between annotators, as tables for a paper. They name nobody."""

from collections.abc import Callable

from benchside.analysis.agreement import AgreementScores
from benchside.annotation.agreement import STRETCH_NOTE, AgreementReport
from benchside.core.wording import applicable, counted
from benchside.formats.paper_tables import Cell, Table

METHOD = (
    "κ and α are over words: 1 is full agreement and 0 is chance. κ is the mean over pairs of annotators. "
    "For F1, two spans of a label match if they share half of what they cover together."
)
_SCORES = ("Cohen’s κ", "Krippendorff’s α", "Span F1", "Spans")


def by_label(report: AgreementReport) -> Table:
    labelled = "labelled" if report.shared_suggestions else "independently labelled"
    scope = (
        f"{counted(len(report.names), 'annotator')} {labelled} {counted(report.words, 'word')} "
        f"in {counted(len(report.recordings), 'recording')}. Each one’s spans are counted."
    )
    rows = [(label.name, *_cells(report, scores)) for label, scores in report.labels]
    total = ("Overall", *_cells(report, report.overall))
    note = _note(report, f"{scope} {METHOD}")
    return Table("Agreement between annotators", ("Label", *_headings(report)), rows, note, total=total)


def confusion(report: AgreementReport) -> Table:
    names = {label.name: label.name for label, _ in report.labels} | {None: "No label"}
    rows: list[list[Cell]] = [
        [name, *(report.confusion[one, other] for other in names)] for one, name in names.items()
    ]
    note = "Words, by the label that one annotator (rows) and another (columns) gave them, over every pair."
    return Table("Confusion between labels", ("Label", *names.values()), rows, _note(report, note), wide=True)


def by_recording(report: AgreementReport) -> Table:
    headings = ["Recording", "Annotators", *_headings(report)]
    rows: list[list[Cell]] = [
        [each.progress.recording.name, len(each.progress.compared), *_cells(report, each.counts.overall())]
        for each in report.recordings
    ]
    if report.has_suggestions:
        headings.append("Shared suggestions")
        for row, each in zip(rows, report.recordings, strict=True):
            row.append("yes" if each.shared_suggestions else "no")
    return Table("Agreement by recording", headings, rows, _note(report, METHOD), wide=True)


TABLES: dict[str, Callable[[AgreementReport], Table]] = {
    "labels": by_label,
    "confusion": confusion,
    "recordings": by_recording,
}


def _note(report: AgreementReport, text: str) -> str:
    return " ".join(applicable(text, report.has_stretches and STRETCH_NOTE, report.suggestions_note))


def _headings(report: AgreementReport) -> tuple[str, ...]:
    """A CSV file has no caption, so suggestions get a column."""
    return (*_SCORES, "From suggestions") if report.has_suggestions else _SCORES


def _cells(report: AgreementReport, scores: AgreementScores) -> tuple[Cell, ...]:
    cells = scores.kappa, scores.alpha, scores.f1, scores.spans
    return (*cells, scores.suggested) if report.has_suggestions else cells
