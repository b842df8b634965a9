import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchside_workers.providers.json_fields import MAX_FIELD_CHARACTERS, fill_fields


def fill(*continuations):
    """The object made from a model that writes these texts in turn, and the beginnings that it was given."""
    script, beginnings = iter(continuations), []

    def complete(begun, finished):
        beginnings.append(begun)
        text = next(script)
        return next((text[:end] for end in range(1, len(text)) if finished(text[:end])), text)

    return json.loads(fill_fields(["a", "b"], complete)), beginnings


def test_it_lets_a_model_that_keeps_the_shape_run_on():
    assert fill(r'say \"hi\"", "b": "5 \u00b0C"} Hope that helps!') == (
        {"a": 'say "hi"', "b": "5 °C"},
        ['{"a": "'],
    )


@pytest.mark.parametrize("stray", ['one"}', 'one", "c": "x"}', "one\nmore", "one", 'one", "b": "'])
def test_it_begins_the_next_field_where_the_model_strays(stray):
    assert fill(stray, 'two"') == ({"a": "one", "b": "two"}, ['{"a": "', '{"a": "one", "b": "'])


def test_it_cuts_a_runaway_field_between_words():
    fields, _ = fill("again " * 500, 'two"')
    assert set(fields["a"].split()) == {"again"}
    assert len(fields["a"]) <= MAX_FIELD_CHARACTERS


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text('"\\\n\t,: abud8{}é'), min_size=2, max_size=2))
def test_it_gives_valid_json_whatever_the_model_writes(continuations):
    assert list(fill(*continuations)[0]) == ["a", "b"]


def test_the_first_field_can_be_begun_for_the_model():
    begun = []

    def complete(start, _finished):
        begun.append(start)
        return ' cool it", "b": "Other"}'

    assert json.loads(fill_fields(["a", "b"], complete, "To")) == {"a": "To cool it", "b": "Other"}
    assert begun == ['{"a": "To']
