"""The rows of a published data set, and the Parquet files that hold them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, NamedTuple

from benchside.core.errors import InputError
from benchside.core.times import parse_seconds
from benchside.formats.jsonfile import check_count, check_size
from benchside.formats.records import JsonRecord, records, refuse_repeats

TEST, DEV = "test", "dev"
ANSWERS_PATH = "answers.json"
TEXT, TEXTS, NUMBERS = "string", "list of string", "list of float64"

_LEAVES_FOLDER = re.compile(r"^/|[\\:]|(^|/)\.\.(/|$)")


@dataclass(frozen=True)
class HubRow:
    """`COLUMNS` describes the fields."""

    id: str
    stage: str
    question: str
    options: list[str]
    answer: str | None
    prompt: str
    video: str
    frame_times: list[float]
    recording: str
    contrast_set: str | None
    labels: list[str]


class Column(NamedTuple):
    name: str
    type: str
    description: str


COLUMNS = (
    Column("id", TEXT, "The question's id, which says nothing about it."),
    Column("stage", TEXT, "The kind of question."),
    Column("question", TEXT, "The question alone."),
    Column("options", TEXTS, "The options in the order in which they are asked, from A on."),
    Column("answer", TEXT, "The letter of the correct option, or null where it is hidden."),
    Column("prompt", TEXT, "The whole text to send to a model with the video."),
    Column("video", TEXT, "The path of the silent video to show, which is a clip or a whole recording."),
    Column("frame_times", NUMBERS, "The seconds in that file at which to take stills in place of video."),
    Column("recording", TEXT, "The neutral name of the recording that the question is about."),
    Column("contrast_set", TEXT, "An id shared by three clips with the same question and options, or null."),
    Column("labels", TEXTS, "The labels of the remark that the question was written from."),
)


def split_path(split: str) -> str:
    return f"data/{split}.parquet"


def write_rows(rows: Iterable[HubRow]) -> bytes:
    import pyarrow as pa  # imported late, since it would slow every start
    import pyarrow.parquet as pq

    types = {TEXT: pa.string(), TEXTS: pa.list_(pa.string()), NUMBERS: pa.list_(pa.float64())}
    schema = pa.schema([(column.name, types[column.type]) for column in COLUMNS])
    file = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(list(map(vars, rows)), schema), file, write_page_checksum=True)
    return bytes(file.getvalue())


def read_rows(data: bytes, name: str) -> list[HubRow]:
    """Other columns are ignored."""
    found = records(_read_table(data, name), name)
    if not found:
        raise InputError(f"{name} holds no rows. Download or export it again.")
    rows = list(map(_row, found))
    refuse_repeats(found, (row.id for row in rows), "id")
    return rows


def _read_table(data: bytes, name: str) -> list[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    check_size(len(data), name)
    names = [column.name for column in COLUMNS]
    try:
        file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
        if missing := [each for each in names if each not in file.schema_arrow.names]:
            raise InputError(
                f"{name} is not a data set that Benchside published: it has no column {', '.join(missing)}."
            )
        check_count(file.metadata.num_rows, name)
        rows: list[dict[str, Any]] = file.read(names, use_threads=False).to_pylist()
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        if data.startswith(b"version https://git-lfs"):
            raise InputError(f"{name} is only a Git LFS pointer. Fetch it with `git lfs pull`.") from error
        problem = "is damaged or incomplete" if data.startswith(b"PAR1") else "is not a Parquet file"
        raise InputError(f"{name} {problem}. Download or export it again.") from error
    return rows


def _row(record: JsonRecord) -> HubRow:
    for name in record.names():
        if not _is_storable(record.get(name)):
            raise record.error(f"“{name}” holds something that is neither plain text nor a number.")
    options, answer = record.get("options"), record.optional_text("answer")
    if options != record.texts("options") or not 2 <= len(options) <= len(ascii_uppercase):
        raise record.error(f"“options” should be a list of 2 to {len(ascii_uppercase)} texts, none empty.")
    letters = ascii_uppercase[: len(options)]
    if answer not in (None, *letters):
        raise record.wrong_value("answer", f"a letter from A to {letters[-1]}, or null")
    if _LEAVES_FOLDER.search(video := record.filled_text("video")):
        raise record.wrong_value("video", "a path inside the data set's folder")
    return HubRow(
        id=record.identifier("id"),
        stage=record.identifier("stage"),
        question=record.filled_text("question"),
        options=options,
        answer=answer,
        prompt=record.filled_text("prompt"),
        video=video,
        frame_times=_frame_times(record),
        recording=record.identifier("recording"),
        contrast_set=record.optional_text("contrast_set") or None,
        labels=record.texts("labels"),
    )


def _frame_times(record: JsonRecord) -> list[float]:
    values = record.get("frame_times")
    times = list(map(parse_seconds, values)) if isinstance(values, list) else []
    if not times or None in times:
        raise record.error("“frame_times” should be a list of one or more seconds, none negative.")
    return [time for time in times if time is not None]


def _is_storable(value: object) -> bool:
    """Parquet also has bytes and dates, and text with a null character, which PostgreSQL refuses."""
    if isinstance(value, list):
        return all(map(_is_storable, value))
    return "\0" not in value if isinstance(value, str) else isinstance(value, int | float | None)
