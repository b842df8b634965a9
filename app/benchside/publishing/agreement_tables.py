"""Agreement between annotators, as tables for a paper. They name nobody."""

from collections.abc import Callable

from benchside.analysis.agreement import AgreementScores
from benchside.annotation.agreement import AgreementReport
from benchside.core.wording import counted
from benchside.formats.paper_tables import Cell, Table

METHOD = (
    "κ and α are over words: 1 is full agreement and 0 is chance. κ is the mean over pairs of annotators. "
    "For F1, two spans of a label match if they share half of what they cover together."
)
_SCORES = ("Cohen’s κ", "Krippendorff’s α", "Span F1", "Spans")


def by_label(report: AgreementReport) -> Table:
    scope = (
        f"{counted(len(report.names), 'annotator')} independently labelled {counted(report.words, 'word')} "
        f"in {counted(len(report.recordings), 'recording')}. Each one’s spans are counted."
    )
    rows = [(label.name, *_cells(scores)) for label, scores in report.labels]
    total = ("Overall", *_cells(report.overall))
    return Table("Agreement between annotators", ("Label", *_SCORES), rows, f"{scope} {METHOD}", total=total)


def confusion(report: AgreementReport) -> Table:
    names = {label.name: label.name for label, _ in report.labels} | {None: "No label"}
    rows: list[list[Cell]] = [
        [name, *(report.confusion[one, other] for other in names)] for one, name in names.items()
    ]
    note = "Words, by the label that one annotator (rows) and another (columns) gave them, over every pair."
    return Table("Confusion between labels", ("Label", *names.values()), rows, note, wide=True)


def by_recording(report: AgreementReport) -> Table:
    rows = [
        (each.progress.recording.name, len(each.progress.finished), *_cells(each.counts.overall()))
        for each in report.recordings
    ]
    return Table("Agreement by recording", ("Recording", "Annotators", *_SCORES), rows, METHOD, wide=True)


TABLES: dict[str, Callable[[AgreementReport], Table]] = {
    "labels": by_label,
    "confusion": confusion,
    "recordings": by_recording,
}


def _cells(scores: AgreementScores) -> tuple[Cell, ...]:
    return scores.kappa, scores.alpha, scores.f1, scores.spans
