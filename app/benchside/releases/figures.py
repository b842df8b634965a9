"""The figures of review and agreement that a release keeps, since both go on changing after it is frozen."""

from collections.abc import Sequence

from pydantic import BaseModel
from sqlmodel import Session, select

from benchside.analysis.agreement import AgreementScores
from benchside.annotation import progress
from benchside.annotation.agreement import AgreementReport, describe_suggestions
from benchside.core.wording import applicable, counted
from benchside.db.tables import Recording, Release, Span, SpanOrigin
from benchside.questions.service import ItemRevision
from benchside.recordings.service import Selection
from benchside.releases import funnel
from benchside.releases.funnel import Funnel
from benchside.releases.review_figures import ReviewFigures


class Agreement(BaseModel):
    recordings: int
    annotators: int
    words: int
    overall: AgreementScores
    labels: list[tuple[str, AgreementScores]]
    has_stretches: bool = False
    shared_suggestions: int = 0  # in how many of the recordings

    @property
    def suggestions_note(self) -> str:
        return describe_suggestions(self.shared_suggestions, self.recordings, self.overall)


class ReleaseFigures(BaseModel):
    total: Funnel
    by_stage: dict[str, Funnel]
    agreement: Agreement | None  # none unless two annotators finished one of its recordings
    review: ReviewFigures | None = None  # none in a release from before these were kept
    model_labelled: int = 0  # the items whose span a model labelled

    @classmethod
    def measure(cls, db: Session, selection: Selection, items: Sequence[ItemRevision]) -> "ReleaseFigures":
        """Rejections count even where they left a recording with no item. Agreement there does not."""
        recording_ids = [each.id for each in selection.recordings]
        item_ids = [item.id for item, _ in items]
        total, by_stage = funnel.count(db, recording_ids, item_ids)
        review = ReviewFigures.measure(db, recording_ids, selection.project.reviewers_needed, item_ids)
        released = {item.recording_id for item, _ in items}
        labelled = [each for each in selection.recordings if released & {each.id, each.interview_of_id}]
        report = AgreementReport.of(db, selection.project.id, progress.of_recordings(db, labelled))
        agreement = Agreement(
            recordings=len(report.recordings),
            annotators=len(report.names),
            words=report.words,
            overall=report.overall,
            labels=[(label.name, scores) for label, scores in report.labels],
            has_stretches=report.has_stretches,
            shared_suggestions=report.shared_suggestions,
        )
        spans = select(Span.id).join(Recording).where(Recording.project_id == selection.project.id)
        of_models = set(db.exec(spans.where(Span.origin == SpanOrigin.MODEL)))
        return cls(
            total=total,
            by_stage=by_stage,
            agreement=agreement if report.recordings else None,
            review=review,
            model_labelled=sum(item.span_id in of_models for item, _ in items),
        )

    @property
    def model_notes(self) -> list[str]:
        """Say where a model did what is usually done by people."""
        items, accepted = counted(self.total.released, "item"), self.total.released_by_model
        return applicable(
            self.model_labelled
            and f"The spans of {self.model_labelled:,} of the {items} are model-labelled.",
            accepted and f"A language model, and no person, accepted {accepted:,} of the {items}.",
        )

    @classmethod
    def of(cls, release: Release) -> "ReleaseFigures | None":
        """A release from before these figures were kept has none."""
        return cls.model_validate(release.figures) if release.figures else None
