"""The data card: what a release holds, who and what made it, and how well it resists guessing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from sqlmodel import Session, col, select

from benchside.analysis.audit import GUESSER, GroupAudit, ShortcutResult, Verdict, picked_by
from benchside.analysis.checks import CHECKS
from benchside.analysis.contrast import SET_SIZE
from benchside.analysis.items import plain_title, sorted_groups, title_with_id
from benchside.annotation.agreement import STRETCH_NOTE
from benchside.core.grouping import grouped
from benchside.core.model_names import PROVIDERS, bare_id, public_id
from benchside.core.wording import applicable, counted
from benchside.db.tables import Candidate, CandidateSource, Item, Release, Revision
from benchside.formats.markdown import escape, table
from benchside.questions.audit import AuditReport
from benchside.questions.screening_summary import ScreeningSummary
from benchside.questions.service import ItemRevision
from benchside.releases import video_runs
from benchside.releases.figures import Agreement, ReleaseFigures
from benchside.releases.review_figures import AGREEMENT_NOTE, ReviewFigures

FILE_NAME = "DATA_CARD.md"


def write(
    db: Session, release: Release, items: Sequence[ItemRevision], report: AuditReport, note: str
) -> str:
    """The card names no recording and no person, so it can go into a public export."""
    groups, faults = report.groups, report.faults
    titles = {each.id: group.title for group in groups.values() for each in group.questions}
    recordings = {item.recording_id for item, _ in items}
    stages = sorted_groups({item.group for item, _ in items})
    in_order = sorted(
        items, key=lambda each: (stages.index(each.item.group), bool(each.revision.contrast_set))
    )
    by_stage = grouped(in_order, lambda each: titles.get(each.item.id, each.item.group))
    sets = sum(bool(revision.contrast_set) for _, revision in items) // SET_SIZE
    revisions = select(Revision).join(Item).where(col(Item.recording_id).in_(recordings))
    history = grouped(db.exec(revisions.order_by(col(Revision.number))), lambda revision: revision.item_id)
    failed = sorted(Counter(CHECKS[each.check].title for each in faults).items())
    runs = video_runs.samplings(db, release.project_id, recordings)
    parsers = sorted({each.blind.parser_version or 0 for each in groups.values() if each.blind} - {0})
    figures = ReleaseFigures.model_validate(release.figures)
    parts = [
        f"# {escape(release.name)}",
        f"{counted(len(items), 'question')} on {counted(len(recordings), 'recording')}, "
        f"frozen with Benchside on {release.created_at:%Y-%m-%d}. {escape(note)}".strip(),
        " ".join(figures.model_notes),
        f"Content hash (SHA-256): `{release.content_hash}`",
        "## Items",
        table(
            ("Stage", "Items", "Edited by a person", "Words that they changed"),
            (
                (title_with_id(stage), len(each), *_edit_figures(each, history))
                for stage, each in by_stage.items()
            ),
        ),
        "Words changed are a mean over the edited items. Imported items count as accepted.",
        sets
        and f"The contrast items form {counted(sets, 'set')}. A set is three clips that share a question "
        "and its options, each of which is right for one clip. Without the video it is at chance by "
        "construction, as long as it is kept whole and its items are asked one at a time.",
        "## Who wrote what",
        table(("Writer", "Stage", "Saw the video", "Items"), _question_writers(items, history)),
        table(("Distractors from", "Count"), _distractor_writers(db, items, history)),
        *_review(figures),
        *(_votes(figures.review) if figures.review else ()),
        *_agreement(figures.agreement),
        "## Audit",
        "Accuracy without the video, in percent, with 95% intervals. A rule is named by the option that it "
        "always picks. The guesser is trained on how the options look, and tested on items that it has not "
        "seen.",
        table(("Stage", "Chance", "Best rule", "Guesser", "Shortcuts"), _audit_rows(groups)),
        table(("Failed check", "Items"), failed) if failed else "No item fails a rule-based check.",
        "## Meaning",
        "The rules and the guesser read no meaning. These are the blind scores of a model that neither "
        "screened nor chose these items, in percent, with 95% intervals. A better one may score higher.",
        table(("Stage", "Model", "Answered", "Blind score", "Chance", "Finding"), _meaning_rows(groups)),
        parsers and f"The replies were read by Benchside's parser {' and '.join(map(str, parsers))}.",
        *(_screening(report.screening) if report.screening else ()),
        runs and "## Runs with video",
        runs and table(("Model", "Condition", "Sampling"), runs),
    ]
    return "\n\n".join(applicable(*parts)) + "\n"


History = dict[str, list[Revision]]
Texts = dict[int, str]


def _edit_figures(items: Sequence[ItemRevision], history: History) -> tuple[str, str]:
    """Edits are measured against the nearest draft, since a person may have gone back to an earlier one."""
    from rapidfuzz.distance import Indel  # imported late, since it would slow every start

    shares = []
    for item, revision in items:
        words, drafts = _words(_texts(revision)), map(_words, _drafts(history[item.id]))
        if share := min(Indel.normalized_distance(draft, words) for draft in drafts):
            shares.append(share)
    return f"{len(shares)} ({len(shares) / len(items):.0%})", f"{fmean(shares):.0%}" if shares else "–"


def _drafts(revisions: Sequence[Revision]) -> Iterator[Texts]:
    """Yield the first wording, then each wording that jobs alone would have made, without people's edits."""
    draft = _texts(revisions[0])
    yield draft
    for old, new in pairwise(revisions):
        if new.author_id is None:
            before = _texts(old)
            draft = {
                index: draft.get(index, "") if text == before.get(index) else text
                for index, text in _texts(new).items()
            }
            yield draft


def _texts(revision: Revision) -> Texts:
    return dict(enumerate([revision.question, revision.answer, *revision.distractors]))


def _words(texts: Texts) -> list[str]:
    return " ".join(texts.values()).split()


def _question_writers(items: Sequence[ItemRevision], history: History) -> list[tuple[object, ...]]:
    def writer(item: Item) -> tuple[str, str, str]:
        if item.model:
            return public_writer(item.model), item.group, "yes" if item.saw_video else "no"
        return "a person" if history[item.id][0].author_id else "unknown (imported)", item.group, "–"

    counts = sorted(Counter(writer(item) for item, _ in items).items())
    return [(name, plain_title(stage), saw_video, count) for (name, stage, saw_video), count in counts]


def _distractor_writers(
    db: Session, items: Sequence[ItemRevision], history: History
) -> list[tuple[str, int]]:
    """Distractors may have been redrawn by another writer than the question's."""
    source_names = {CandidateSource.PERSON: "a person", CandidateSource.DRAWN: "the timing rules"}
    recordings = {item.recording_id for item, _ in items}
    query = select(Candidate).join(Item).where(col(Item.recording_id).in_(recordings))
    writers = {
        (each.item_id, each.text): source_names.get(each.source, each.model) for each in db.exec(query)
    }

    def writer(item: Item, revision: Revision, text: str) -> str:
        if revision.contrast_set:
            return "the other answers of a contrast set"
        first = next(each for each in history[item.id] if text in each.distractors)
        otherwise = "a person" if first.author_id else item.model or "unknown"
        return public_writer(writers.get((item.id, text)) or otherwise)

    return sorted(
        Counter(writer(item, each, text) for item, each in items for text in each.distractors).items()
    )


def _audit_rows(groups: dict[str, GroupAudit]) -> Iterator[tuple[object, ...]]:
    def figure(result: ShortcutResult) -> str:
        return f"{result.accuracy:.1f} ({result.low:.0f} to {result.high:.0f})"

    for group in groups.values():
        guesser = figure(group.results[GUESSER]) if GUESSER in group.results else "too few items"
        best = f"{picked_by(group.best_rule)}: {figure(group.results[group.best_rule])}"
        yield (
            plain_title(group.title),
            f"{group.chance:.1f}",
            best,
            guesser,
            "; ".join(map(picked_by, group.shortcuts)) or "none",
        )


def _meaning_rows(groups: dict[str, GroupAudit]) -> Iterator[tuple[object, ...]]:
    for group in groups.values():
        is_balanced = group.verdict == Verdict.BALANCED
        if (blind := group.blind) is None:
            finding = Verdict.BALANCED if is_balanced else Verdict.UNTESTED
            yield plain_title(group.title), "–", "–", "–", f"{group.chance:.1f}", finding
            continue
        told = "above chance" if blind.beats_chance else "not above chance"
        finding = Verdict.BALANCED if is_balanced else Verdict.TOO_FEW
        score = f"{blind.accuracy:.1f} ({blind.low:.0f} to {blind.high:.0f})"
        figures = f"{blind.n} of {group.n}", score, f"{blind.chance:.1f}"
        yield plain_title(group.title), blind.model, *figures, told if blind.is_telling else finding


def _screening(summary: ScreeningSummary) -> list[str]:
    rows = [(f"Screened by {public_id(bare_id(model))}", count) for model, count in summary.by_model.items()]
    rows += [
        ("Rewritten after being guessed", summary.rewritten),
        ("Still guessable", summary.guessable),
        ("With a doubtful key", summary.doubtful),
        ("Changed since they were screened", summary.changed),
    ]
    caveat = (
        "These results are model-labelled. That an item got past the model that screened it proves nothing."
    )
    return ["## Screening", caveat, table(("Screening", "Items"), rows)]


def _review(figures: ReleaseFigures) -> list[str]:
    total = figures.total
    rows = [
        (
            plain_title(name),
            each.drafted,
            each.imported,
            each.screened,
            each.reviewed,
            each.rejected,
            each.accepted,
            each.released,
        )
        for name, each in (*figures.by_stage.items(), ("All", total))
    ]
    return applicable(
        "## Review",
        "A model screens items, and a person reviews them. An item counts as reviewed if someone accepted or "
        "rejected its present wording in Benchside, by itself or with many others at once. Imported items "
        "arrive accepted, and any review that they had elsewhere is not known.",
        table(
            (
                "Stage",
                "Drafted",
                "Of those, imported",
                "Screened",
                "Reviewed",
                "Rejected",
                "Accepted",
                "Released",
            ),
            rows,
        ),
        f"Released without a review: {total.released_unreviewed:,} of {counted(total.released, 'item')}."
        if total.released_unreviewed
        else "Every released item was accepted by a reviewer, singly or in bulk.",
        total.decided_by_model
        and f"A language model accepted or rejected {counted(total.decided_by_model, 'item')}. "
        "That does not count as a review.",
        total.reasons and table(("Reason for rejection", "Items"), total.reasons.items()),
    )


def _votes(review: ReviewFigures) -> list[str]:
    agreement = review.agreement
    return applicable(
        f"A decision took {counted(review.reviewers_needed, 'reviewer')}.",
        table(("How items were accepted", "Accepted", "Released"), review.acceptance_rows),
        f"Agreement between reviewers was measured. {AGREEMENT_NOTE}"
        if agreement
        else "Agreement between reviewers was not measured, since no item had two independent votes.",
        agreement and table(("Agreement between reviewers", "Figure"), agreement.rows),
    )


def _agreement(agreement: Agreement | None) -> list[str]:
    if agreement is None:
        return [
            "## Agreement",
            "It was not measured, since no two annotators had finished the same part of a recording.",
        ]
    rows = [
        (
            name,
            *("–" if each is None else f"{each:z.2f}" for each in (scores.kappa, scores.alpha, scores.f1)),
            scores.spans,
        )
        for name, scores in (*agreement.labels, ("All", agreement.overall))
    ]
    caveats = applicable(agreement.has_stretches and STRETCH_NOTE, agreement.suggestions_note)
    return [
        "## Agreement",
        "This is agreement on which remarks in the transcript carry which label, and not on the answers. "
        f"It covers {counted(agreement.annotators, 'annotator')}, each working apart, and "
        f"{counted(agreement.words, 'word')} in {counted(agreement.recordings, 'recording')}. "
        "κ and α are over words. For F1, two spans match if they share at least half of their union.",
        *caveats,
        table(("Label", "Cohen’s κ", "Krippendorff’s α", "Span F1", "Spans"), rows),
    ]


def public_writer(model: str) -> str:
    """Keep a model's provider, and drop the folders of one that is named by its path."""
    provider, colon, model_id = model.partition(":")
    return f"{provider}:{public_id(model_id)}" if colon and provider in PROVIDERS else public_id(model)
