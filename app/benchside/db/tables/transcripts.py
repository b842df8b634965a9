from typing import Any

from benchside.db.tables.base import Row, belongs_to, json_dict, json_list


class Line(Row, table=True):
    recording_id: str = belongs_to("recording")
    position: int
    source_id: str | None = None  # what an imported file called this line
    speaker: str | None = None
    speaker_label: str | None = None
    text: str
    language: str | None = None  # as Whisper heard it
    start: float
    end: float
    words: list[list[Any]] = json_list()  # each a `Word`; empty where no times were measured
    extra: dict[str, Any] = json_dict()

    @property
    def speaker_name(self) -> str | None:
        return self.speaker_label or self.speaker
