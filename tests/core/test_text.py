import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchside.core.errors import InputError
from benchside.core.text import normal_form, normalise
from benchside.core.times import parse_seconds
from benchside.formats import jsonfile
from benchside.formats.jsonfile import read_json, write_json


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (" cafe\u0301\t\u00a0au\r\nlait ", "café au lait"),
        ("a\x00b\ud83d\u200b\ufeff \x07 c", "ab c"),
        ("\x1b[32mgreen\x1b[0m", "green"),
        ("👩\u200d🔬 \u200fשלום\u200e 5 µm²", "👩\u200d🔬 \u200fשלום\u200e 5 µm²"),
    ],
    ids=["spaces", "controls", "colours", "meaningful marks"],
)
def test_it_normalises_text(text, clean):
    assert normalise(text) == clean


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73\u0f73", "\uff9e\u0316"])
def test_it_divides_a_run_of_marks_that_would_take_long_to_sort(marks):
    runs = normal_form("NFKC", "q" + marks * 30_000).split("\u034f")
    assert len(runs) == 2000
    assert len("".join(runs)) >= 60_001


def test_it_divides_no_other_run():
    assert normalise("q" + "\u0316" * 30 + "→" * 99) == "q" + "\u0316" * 30 + "→" * 99


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(st.characters(exclude_categories=())))
def test_it_normalises_once_and_for_all(text):
    clean = normalise(text)
    assert normalise(clean) == clean == clean.encode().decode()


@pytest.mark.parametrize("time", [83.5, "83.5", " 83,5 ", "83.5s", "8.35e1", "1:23.5", "00:01:23,500"])
def test_it_reads_a_time_in_any_spelling(time):
    assert parse_seconds(time) == 83.5


@pytest.mark.parametrize(
    "time", [None, True, "", "nan", "1,234", "1:75", "1:75:00", -1, "1e999", 10**400, [1]]
)
def test_it_reads_no_time_where_it_would_have_to_guess(time):
    assert parse_seconds(time) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "a.json is empty"),
        ('[\n{"a": 1', "a.json, line 2.*stops before it is complete"),
        ("[1,\n]", "a.json, line .*no comma before"),
        ("// notes\n[]", "a.json, line 1.*no comments"),
        ("{}\n{}", "a.json, line 2.*more follows"),
        ("{'a': 1}", "a.json, line 1, column 2.*double quotes"),
        ('[{}, {"end": NaN}]', "a.json, row 2, end: JSON has no NaN"),
        ("[1e999]", "a.json, row 1: .*infinity"),
        ('[{"a": 1, "a": 2}]', "a.json, row 1: “a” is given twice"),
        pytest.param("[" * 60 + "]" * 60, "more than 50 deep", id="deep"),
        pytest.param("[" * 100_000, "more than 50 deep", id="very deep"),
        pytest.param("9" * 5000, "digits long", id="long number"),
    ],
)
def test_it_says_where_json_is_broken(text, message):
    with pytest.raises(InputError, match=message):
        read_json(text.encode(), "a.json")


def test_it_reads_json_copied_from_a_chat():
    assert read_json(b'```json\n{"a": "half an emoji\\ud83d"}\n```\n', "a.json") == {"a": "half an emoji"}


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.lists(st.text('"\\[]{},é', max_size=4), min_size=9, max_size=12), st.integers(0, 3), st.integers(1, 5)
)
def test_it_counts_rows_before_parsing_whatever_strings_hold(texts, depth, piece_length):
    document = [{text: [text, {}]} for text in texts]
    for _ in range(depth):
        document = {"rows": document, "more": [1, 2]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jsonfile, "MAX_ROWS", 10)
        patch.setattr(
            jsonfile, "_PIECE", re.compile(jsonfile._PIECE.pattern.replace("1000000", str(piece_length)))
        )
        if len(texts) <= 10:
            assert read_json(write_json(document), "a.json") == document
        else:
            with pytest.raises(InputError, match="over the limit of 10 rows"):
                read_json(write_json(document), "a.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[" + "{}," * 1_000_000 + "{}]", "1,000,000 rows"),
        ("[" + "[[[[[]]]]]," * 1_700_000 + "0]", "10,000,000 values"),
    ],
    ids=["rows", "values"],
)
def test_it_refuses_too_much_json_without_parsing_it(text, message, monkeypatch):
    monkeypatch.delattr(jsonfile, "json")
    with pytest.raises(InputError, match=message):
        read_json(text.encode(), "a.json")


def test_it_states_its_size_limit(monkeypatch):
    monkeypatch.setattr(jsonfile, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        read_json(b"[]" + b" " * 2**20, "a.json")
