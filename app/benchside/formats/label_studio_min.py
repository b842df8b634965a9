"""Label Studio's JSON-MIN, rewritten as its full export. A row is one annotation beside its task's data."""

from typing import Any

from benchside.core.grouping import grouped
from benchside.formats.records import JsonRecord, records

_LABEL_KEYS = ("labels", "paragraphlabels")
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_ROWS_LOOKED_AT = 50


def is_json_min(document: object) -> bool:
    rows = document[:_ROWS_LOOKED_AT] if isinstance(document, list) else []
    return any(
        isinstance(row, dict)
        and not row.keys() & {"start", "correct_answer"}
        and (row.keys() >= {"annotation_id", "lead_time"} or any(map(_kind_of_regions, row.values())))
        for row in rows
    )


def full_tasks(document: object, name: str, notes: list[str]) -> list[JsonRecord]:
    tasks = []
    for rows in grouped(records(document, name), lambda row: row.optional_text("id") or row.place).values():
        fields = {key: rows[0].get(key) for key in rows[0].names() if key not in _BOOKKEEPING}
        data = {key: value for key, value in fields.items() if not _kind_of_regions(value)}
        annotations = [{"result": _results(row, notes)} for row in rows]
        tasks.append(JsonRecord({"data": data, "annotations": annotations}, rows[0].place))
    return tasks


def _kind_of_regions(value: object) -> str | None:
    first = value[0] if isinstance(value, list) and value and isinstance(value[0], dict) else {}
    return next((key for key in _LABEL_KEYS if key in first and "start" in first), None)


def _results(row: JsonRecord, notes: list[str]) -> list[dict[str, Any]]:
    results = [
        {"type": kind, "from_name": key, "value": region}
        for key in row.names()
        if (kind := _kind_of_regions(row.get(key)))
        for region in row.get(key)
    ]
    for key in (key for key in row.names() if key.startswith("transcri")):
        texts = [typed] if isinstance(typed := row.get(key), str) else typed
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            continue
        # JSON-MIN keeps the regions' words in order, but without their times or ids.
        if len(texts) == len(results) and all(isinstance(each["value"], dict) for each in results):
            pairs = zip(results, texts, strict=True)
            return results + [{"type": "textarea", "value": a["value"] | {"text": [b]}} for a, b in pairs]
        notes.append(f"“{key}” is not read, as JSON-MIN does not say which regions it is of. Export JSON.")
    return results
