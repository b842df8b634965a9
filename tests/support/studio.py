"""Editing a recording over HTTP, as the studio's page does."""

from benchside.db.tables import new_id


class Studio:
    def __init__(self, client, recording):
        self.client, self.url = client, f"/recordings/{recording.id}"
        self.reload()

    def reload(self):
        contents = self.client.get(f"{self.url}/contents").json()
        self.version, self.lines = contents["version"], contents["lines"]
        self.layer = contents["layer"]
        self.spans = {span["id"]: span for span in contents["spans"]}
        return self

    def send(self, edit_id=None, **edit):
        body = {"transcript_version": self.version, "layer": self.layer} | edit
        return self.client.put(f"{self.url}/edits/{edit_id or new_id()}", json=body)

    def extent(self, start, end, quote=None):
        """From one (line, offset) to another."""
        first, last = self.lines[start[0]], self.lines[end[0]]
        bounds = {"start_line_id": first["id"], "start_offset": start[1]}
        bounds |= {"end_line_id": last["id"], "end_offset": end[1]}
        said = self.words_in(bounds) if quote is None else quote
        return {
            "start": first["start"],
            "end": max(first["end"], last["end"]),
            "quote": said,
            "range": bounds,
        }

    def new_span(self, start, end, quote=None, labels=("PLAN",)):
        return {"id": new_id(), "version": None, "labels": labels, "extent": self.extent(start, end, quote)}

    def rewriting(self, first, count, *texts):
        """A correction that puts these texts in the place of `count` lines."""
        old = self.lines[first : first + count]
        ids = [line["id"] for line in old] + [new_id() for _ in texts]
        after = [
            old[0] | {"id": key, "text": text, "words": []} for key, text in zip(ids, texts, strict=False)
        ]
        return {"before": old, "after": after}

    def words_in(self, bounds):
        ids = [line["id"] for line in self.lines]
        covered = self.lines[ids.index(bounds["start_line_id"]) : ids.index(bounds["end_line_id"]) + 1]
        texts = [line["text"] for line in covered]
        texts[-1] = texts[-1][: bounds["end_offset"]]
        return " ".join(texts)[bounds["start_offset"] :]
