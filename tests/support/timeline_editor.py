"""Edits a timeline over HTTP, as the page does."""

from benchside.db import transaction
from benchside.db.tables import new_id
from benchside.timeline import entries


class Editor:
    def __init__(self, client, recording):
        self.client, self.recording, self.url = client, recording, f"/recordings/{recording.id}/timeline"

    def contents(self, **query):
        return self.client.get(f"{self.url}/entries", params=query).json()

    @property
    def entries(self):
        return self.contents()["entries"]

    @property
    def gist(self):
        return [(entry["start"], entry["end"], entry["text"]) for entry in self.entries]

    def draft(self, timeline, made_by="a model"):
        with transaction() as db:
            entries.replace(db, self.recording.id, timeline, made_by)

    def send(self, *changes, edit_id=None, **options):
        return self.client.put(f"{self.url}/edits/{edit_id or new_id()}", json={"changes": changes} | options)


def changing(entry, **fields):
    return {"id": entry["id"], "before": entry, "after": entry | {"edited": True} | fields}


def deleting(entry):
    return {"id": entry["id"], "before": entry, "after": None}


def adding(start, end, text, **fields):
    return {"id": new_id(), "before": None, "after": {"start": start, "end": end, "text": text, **fields}}


def undoing(change):
    return change | {"before": change["after"], "after": change["before"]}
