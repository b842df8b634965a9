"""Making suggestions, and dealing with them over HTTP as the studio's page does."""

from benchside.annotation.suggestions import store
from benchside.db import transaction
from benchside.db.tables import Recording, new_id


def suggest(recording, *proposals, source="builtin"):
    with transaction() as db:
        store.replace(db, db.get_one(Recording, recording.id), source, proposals)


def offered(studio):
    return studio.client.get(f"{studio.url}/suggestions").raise_for_status().json()["suggestions"]


def dismiss(studio, suggestion, dismissed=True):
    studio.send(dismissals=[{"suggestion_id": suggestion["id"], "dismissed": dismissed}]).raise_for_status()


def accept(studio, suggestion):
    extent = {name: suggestion[name] for name in ("start", "end", "quote", "range")}
    span = {"id": new_id(), "version": None, "labels": suggestion["labels"], "extent": extent}
    studio.send(spans=[span | {"suggestion_id": suggestion["id"]}]).raise_for_status()
    return span
