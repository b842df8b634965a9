import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchside.analysis.options import lettered_options


@pytest.mark.slow
@settings(derandomize=True, database=None, deadline=None)
@given(st.text(), st.lists(st.text(), min_size=2, max_size=26, unique=True))
def test_it_orders_options_as_the_method_does(key, texts):
    expected = list(texts)
    random.Random(key).shuffle(expected)

    choices, correct = lettered_options(key, texts[0], texts[1:])

    assert list(choices.values()) == expected
    assert "".join(choices) == "ABCDEFGHIJKLMNOPQRSTUVWXYZ"[: len(texts)]
    assert choices[correct] == texts[0]


def test_it_follows_the_answer_when_a_distractor_has_the_same_text():
    for key in map(str, range(20)):
        assert lettered_options(key, "x", ["x", "x"])[1] == lettered_options(key, "x", ["y", "z"])[1]
