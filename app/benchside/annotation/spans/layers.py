"""Annotators' own layers of spans. A layer's id is its annotator's account id."""

from collections.abc import Collection
from uuid import UUID, uuid5

from sqlmodel import Session, col, select

from benchside.db.tables import Recording, Span, now


def exist(db: Session, recording_id: str, layer: str | None = None) -> bool:
    """Whether that layer, or else any annotator's, has ever held a span."""
    in_layer = col(Span.layer) == layer if layer else col(Span.layer).is_not(None)
    query = select(Span.id).where(Span.recording_id == recording_id, in_layer)
    return db.exec(query.limit(1)).first() is not None


def among(db: Session, recording_ids: Collection[str]) -> set[str]:
    """Those of the recordings in which an annotator's layer has ever held a span."""
    layered = select(Span.id).where(Span.recording_id == Recording.id, col(Span.layer).is_not(None))
    return set(db.exec(select(Recording.id).where(col(Recording.id).in_(recording_ids), layered.exists())))


def copy_id(span_id: object, layer: str) -> UUID:
    """The id is derived from the original's, so that an edit which was already sent finds the copy."""
    return uuid5(UUID(layer), str(span_id))


def start(db: Session, recording_id: str, layer: str) -> bool:
    """Copy into a layer the agreed spans that its annotator made or last changed. True if that was all."""
    agreed = db.exec(select(Span).where(Span.recording_id == recording_id, col(Span.layer).is_(None))).all()
    authored = [span for span in agreed if layer in (span.author_id, span.editor_id)]
    to_copy = {span.id for span in authored} | {span.passage_id for span in authored}
    db.add_all(_copy(span, layer) for span in agreed if span.id in to_copy and not span.passage_id)
    db.flush()
    db.add_all(_copy(span, layer) for span in authored if span.passage_id)
    return all(span.id in to_copy or span.deleted_at for span in agreed)


def _copy(span: Span, layer: str) -> Span:
    key = str(copy_id(span.id, layer))
    fields = {"id": key, "annotation_id": key, "layer": layer, "settled_version": None, "created_at": now()}
    if span.passage_id:
        passage_id, number = str(copy_id(span.passage_id, layer)), span.annotation_id.rpartition(":")[2]
        fields |= {"passage_id": passage_id, "annotation_id": f"{passage_id}:{number}"}
    return Span.model_validate(span, update=fields)
