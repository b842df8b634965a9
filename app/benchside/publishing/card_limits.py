"""The limits of a benchmark that follow from its figures."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from benchside.analysis.audit import Verdict
from benchside.analysis.blind_score import MIN_ANSWERS
from benchside.analysis.items import TIMED_STAGES, plain_title, sorted_groups
from benchside.core.wording import applicable, counted
from benchside.db.tables import Release
from benchside.formats.hub import TEST
from benchside.publishing.rows import HubDataset
from benchside.releases.figures import ReleaseFigures

FEW_RECORDINGS = 10
LOW_ALPHA = 0.667  # the usual least for drawing even tentative conclusions


def of(release: Release, dataset: HubDataset) -> list[str]:
    limits = [*_of_size(dataset), *_of_clips(dataset), *_of_audit(release.audit), *_of_making(release)]
    note = dataset.excluded_note
    return limits + applicable(note and f"{note} The audit and the other figures are from before that.")


def _of_size(dataset: HubDataset) -> Iterator[str]:
    test = dataset.rows[TEST]
    if (recordings := len({row.recording for row in test})) < FEW_RECORDINGS:
        source = counted(recordings, "recording")
        yield f"The test split comes from only {source}, so scores may not hold for other people or tasks."
    sizes = Counter(row.stage for row in test)
    if small := sorted_groups({stage for stage, size in sizes.items() if size < MIN_ANSWERS}):
        stages = "; ".join(map(plain_title, small))
        yield f"A stage with fewer than {MIN_ANSWERS} test items gives a noisy score ({stages})."


def _of_clips(dataset: HubDataset) -> Iterator[str]:
    has_timed = any(row.stage in TIMED_STAGES for row in dataset.rows[TEST])
    if has_timed and any(video.clips for video in dataset.videos):
        yield (
            "One item's clip may show the moment that answers another item. "
            "A score counts only if the model was given one row at a time, with only that row's video."
        )


def _of_audit(audit: dict[str, Any]) -> Iterator[str]:
    """Version 0.1.0 kept no verdict, and tested nothing for meaning."""
    verdicts = {
        group.get("title", name): group.get(
            "verdict", Verdict.GUESSABLE if group["shortcuts"] else Verdict.UNTESTED
        )
        for name, group in audit.items()
    }
    meanings = {
        Verdict.GUESSABLE: "Some items can be guessed without the video",
        Verdict.BROKEN: "Some contrast sets are not whole",
        Verdict.UNTESTED: "No independent model has tried to guess the items without the video",
        Verdict.TOO_FEW: "Too few items were tried without the video to tell whether they can be guessed",
    }
    for verdict, meaning in meanings.items():
        if groups := [plain_title(title) for title, each in verdicts.items() if each == verdict]:
            yield f"{meaning} ({'; '.join(groups)})."


def _of_making(release: Release) -> Iterator[str]:
    if release.hard_by:
        yield "The items were chosen because one model missed them, so they are unfair to that model."
    if release.withdrawals:
        yield "Some material was withdrawn after the audit and the other figures were made."
    if (figures := ReleaseFigures.of(release)) is None:
        yield "It is not recorded how many items were reviewed, or how far annotators agreed."
        return
    yield from figures.model_notes
    if unreviewed := figures.total.released_unreviewed - figures.total.released_by_model:
        items = counted(figures.total.released, "item")
        yield f"Nobody is known to have reviewed {unreviewed:,} of the release's {items}."
    if figures.review and (unopened := figures.review.released.unopened):
        items = counted(figures.total.released, "item")
        yield f"Reviewers accepted {unopened:,} of the release's {items} in bulk, without opening them."
    if figures.agreement is None:
        yield "Agreement between annotators was not measured."
    elif (alpha := figures.agreement.overall.alpha) is not None and alpha < LOW_ALPHA:
        yield f"Annotators often disagreed on the labels (α = {alpha:z.2f})."
    if figures.agreement and figures.agreement.shared_suggestions:
        yield "Annotators were offered the same suggested spans, so their agreement is inflated."
