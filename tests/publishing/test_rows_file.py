"""The Parquet files of a data set."""

from dataclasses import fields, replace
from io import BytesIO

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchside.core.errors import InputError
from benchside.formats.hub import COLUMNS, HubRow, read_rows, write_rows
from tests.support.hub_rows import ROWS

FIRST = vars(ROWS[0])


def parquet(*rows):
    """As another program would write them, with the types that it infers."""
    pq.write_table(pa.Table.from_pylist(list(rows)), file := BytesIO())
    return file.getvalue()


def test_rows_come_back_as_they_were_and_every_column_is_described():
    assert read_rows(write_rows(ROWS), "f") == ROWS
    assert [column.name for column in COLUMNS] == [field.name for field in fields(HubRow)]


def test_a_column_that_is_all_null_keeps_its_type():
    schema = pq.read_schema(BytesIO(write_rows(ROWS[1:])))
    assert schema.field("answer").type == schema.field("contrast_set").type == pa.string()
    assert schema.field("labels").type == pa.list_(pa.string())


def test_a_file_that_another_program_saved_again_is_read():
    resaved = dict(reversed(FIRST.items())) | {"__index_level_0__": 7, "frame_times": [0, 2]}
    assert read_rows(parquet(resaved), "f") == [replace(ROWS[0], frame_times=[0, 2])]


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (b"", "f is not a Parquet file"),
        (b'{"id": "a"}\n', "f is not a Parquet file"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "only a Git LFS pointer"),
        (write_rows(ROWS)[:-20], "f is damaged or incomplete"),
        (write_rows(ROWS).replace(b"One letter", b"Two letter", 1), "f is damaged or incomplete"),
        (write_rows([]), "f holds no rows"),
        (
            parquet({"id": "a", "text": "b"}),
            "not a data set that Benchside published: it has no column stage, q",
        ),
        (parquet(FIRST, FIRST), "f, row 2: row 1 has the same id"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_foreign_file_is_refused(data, says):
    with pytest.raises(InputError, match=says):
        read_rows(data, "f")


@pytest.mark.parametrize(
    ("column", "value"),
    [
        *(("answer", each) for each in ("D", "AB", "", 1, b"A")),
        *(("options", each) for each in (None, "AB", ["Heat"], ["Heat", None], ["Heat", " "], [1, 2])),
        *(("frame_times", each) for each in (None, [], [-1.0], [float("nan")], [None], 3.0)),
        *(("video", each) for each in ("../a.mp4", "clips/../../a.mp4", "/a.mp4", "..\\a.mp4", "C:a.mp4")),
        *(("video", each) for each in ("file:///a.mp4", "clips/..", "a\0.mp4", None)),
        ("id", b"\xff"),
        ("prompt", " "),
        ("question", "Why\0?"),
        ("labels", [["PLAN"]]),
    ],
)
def test_a_wrong_value_is_named_with_its_row(column, value):
    with pytest.raises(InputError, match=f"f, row 1: “{column}” "):
        read_rows(parquet(FIRST | {column: value}), "f")
