import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchside.core.decoding import Decoding
from benchside.core.errors import InputError
from benchside.formats.conditions import BLIND
from benchside.formats.eval_results import EvalResults, ResultRow, read_results, write_results
from benchside.formats.item_metadata import ItemMetadata, Query, read_item_metadata, write_item_metadata
from benchside.formats.results_name import ResultsName
from benchside.formats.vqa import VqaItem, read_vqa, write_vqa

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)

texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)
filled = texts.filter(str.strip)
ids = filled.map(str.strip)
categories = texts | st.lists(filled, max_size=2)
extras = st.dictionaries(texts.map("x_{}".format), st.none() | texts | st.lists(st.integers()), max_size=2)
times = st.floats(0, 30_000)
intervals = st.tuples(times, times).map(lambda pair: tuple(sorted(pair)))
items = st.builds(
    VqaItem,
    question=filled,
    answer=filled,
    distractors=st.lists(filled, min_size=1, max_size=12).map(tuple),
    annotation_id=ids,
    category=categories,
    stage=ids,
    rationale=st.none() | texts,
    current_point=st.none() | filled,
    extra=extras,
)
query = st.builds(lambda span, *rest: Query(*span, *rest), intervals, st.none() | intervals, extras)
queries = st.dictionaries(ids, query, max_size=3)
rows = st.builds(
    ResultRow,
    key=ids,
    annotation_id=texts,
    stage=ids,
    category=categories,
    question=texts,
    choices=st.fixed_dictionaries(dict.fromkeys("ABC", texts)),
    correct_letter=st.sampled_from("ABC"),
    prompt=texts,
    response=st.none() | texts,
    usage=st.none() | extras,
    error=st.none() | texts,
    extra=extras,
)

ITEM = {
    "question": "Why?",
    "correct_answer": "a",
    "incorrect_answer1": "b",
    "annotation_id": "x",
    "stage": "s",
}
ROW = {"key": "x:s", "stage": "s", "choices": {"A": "a", "B": "b"}, "correct_letter": "B", "response": None}


def as_file(document):
    return json.dumps(document).encode()


@seeded
@given(st.lists(items, max_size=3, unique_by=lambda item: item.key))
def test_it_reads_back_the_items_that_it_wrote(items):
    assert read_vqa(write_vqa(items), "vqa.json") == items


@seeded
@given(st.builds(ItemMetadata, texts, times, queries, queries, times, extras))
def test_it_reads_back_the_metadata_that_it_wrote(metadata):
    # Control characters in a file's very first words can make its encoding a guess.
    with Decoding("utf-8").applied():
        assert read_item_metadata(write_item_metadata(metadata), "item_metadata.json") == metadata


@seeded
@given(st.builds(EvalResults, texts, texts, texts, st.lists(rows, max_size=3), extras))
def test_it_reads_back_the_results_that_it_wrote(results):
    assert read_results(write_results(results), "eval_results.json") == results


@pytest.mark.parametrize(
    ("name", "read", "write"),
    [("vqa.json", read_vqa, write_vqa), ("item_metadata.json", read_item_metadata, write_item_metadata)],
)
def test_it_rewrites_published_files_with_the_same_keys_in_the_same_order(shared, name, read, write):
    data = (shared / "cognitive-vqa" / "session03" / name).read_bytes()
    rewritten = write(read(data, name))
    assert json.loads(rewritten, object_pairs_hook=list) == json.loads(data, object_pairs_hook=list)


def test_it_writes_an_items_keys_in_the_methods_order():
    item = VqaItem(
        "Why?", "a", ("b", "c"), "x", "PLAN", "stage2", "Said so.", "1s-2s", {"note": 1, "stage": 0}
    )
    [fields] = json.loads(write_vqa([item]))
    assert " ".join(fields) == (
        "question correct_answer incorrect_answer1 incorrect_answer2 rationale "
        "annotation_id category stage current_point note"
    )
    assert f"{fields['annotation_id']}:{fields['stage']}" == item.key == "x:stage2"


def test_it_keeps_unknown_keys_at_every_level_of_the_metadata():
    query = {"reference_start": 1, "reference_end": 2, "video_window": {"start": 0, "end": 9, "c": 3}, "b": 2}
    document = {
        "video": "v",
        "video_duration_seconds": 9,
        "queries": {"x": query},
        "interview_queries": {},
        "a": 1,
    }
    assert json.loads(write_item_metadata(read_item_metadata(as_file(document), "m"))) == document


def test_it_reads_results_that_hold_only_what_scoring_needs():
    [row] = read_results(as_file({"results": [ROW]}), "r").rows
    assert row == ResultRow("x:s", "", "s", "", "", {"A": "a", "B": "b"}, "B", "", None, None)


@pytest.mark.parametrize(
    ("read", "document", "message"),
    [
        (read_vqa, ITEM, "f: this should be a list"),
        (read_vqa, [ITEM | {"question": " "}], "f, row 1: “question” is empty"),
        (read_vqa, [ITEM | {"incorrect_answer1": None}], "f, row 1: “incorrect_answer1” is missing"),
        (read_vqa, [ITEM | {f"incorrect_answer{n}": "b" for n in range(1, 27)}], "at most 25"),
        (read_vqa, [ITEM, ITEM], "f, row 2: row 1 has the same annotation_id and stage"),
        (
            read_item_metadata,
            {"video_duration_seconds": 9, "queries": {"x": {}}},
            "f, queries, x: “reference",
        ),
        (read_results, {"results": [ROW | {"correct_letter": "C"}]}, "row 1: .* should be one of A, B"),
        (read_results, {"results": [ROW | {"choices": {"1": "a"}}]}, "row 1, choices: each option needs"),
        (read_results, {"results": [ROW | {"response": ["B"]}]}, "row 1: “response” should be text"),
    ],
)
def test_it_says_where_a_file_is_wrong(read, document, message):
    with pytest.raises(InputError, match=message):
        read(as_file(document), "f")


@pytest.mark.parametrize(
    ("model", "temperature", "suffix"),
    [
        ("gemini-3.1-pro-preview", 0.0, ""),
        ("gemini-3.1-pro-preview", 1, "_temp1_0"),
        ("Org/Small--1.7B", 0.25, "_model_org_small_1_7b_temp0_25"),
    ],
)
def test_it_names_a_blind_run_as_the_method_does(model, temperature, suffix):
    assert str(ResultsName(BLIND, model, temperature)) == f"eval_results_no_video_no_text{suffix}.json"
