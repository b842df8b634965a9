import random
from statistics import fmean

import numpy as np
import pytest

from benchside.analysis import guesser
from benchside.analysis.audit import audit
from benchside.analysis.items import Question
from benchside.analysis.option_measures import measure
from benchside.analysis.shared_words import shared_word_counts
from benchside.analysis.shortcuts import rule_credits
from benchside.analysis.words import content_words
from benchside.core.times import Period
from tests.analysis import plain_audit

PIECES = ["the", "to", "flask", "flasks", "Rinsed", "rinse", "don't", "it’s", "Straße", "滴定管"]
PIECES += ["2.5mL", "-3", "-", "pH>7", "a/b", ".", "\0", ""]
SPACES = [" ", " ", " ", "", "\n", "\N{NO-BREAK SPACE}", "\N{IDEOGRAPHIC SPACE}", ", "]


def text(chance):
    return "".join(chance.choice(PIECES) + chance.choice(SPACES) for _ in range(chance.randrange(7)))


def time(chance):
    start = chance.choice([0, 100, 100.1, 700, chance.randrange(3000)])
    return f"{start}s-{max(start + chance.choice([30, 30, 30.2, 0, -5]), 0):.1f}s"


def questions(seed, kinds, sizes):
    """Full of ties. In half of the items the longest option is the answer, which can be learned."""
    chance = random.Random(seed)
    for number in range(60):
        kind = chance.choice(kinds)
        options = [chance.choice(kind)(chance) for _ in range(chance.choice(sizes))]
        if number % 2:
            options.sort(key=len, reverse=True)
        now = chance.choice([None, Period(0, 30), Period(700, 730), Period(2900, 2930)])
        yield Question(str(number), "", "group", str(number % 5), text(chance), tuple(options), now)


MIXES = pytest.mark.parametrize(
    ("kinds", "sizes"),
    [([[text]], [3]), ([[time]], [3]), ([[text], [time], [text, time]], [2, 3, 4, 7])],
    ids=["texts", "times", "mixed"],
)


@pytest.mark.parametrize("size", [1, 2, 5])
def test_shared_words_are_those_of_each_pair_of_sets(size):
    chance = random.Random(size)
    groups = [[text(chance) for _ in range(size)] for _ in range(200)]
    bags = [[set(content_words(each)) for each in group] for group in groups]
    shared = shared_word_counts([each for group in groups for each in group], size)
    assert np.moveaxis(shared, 2, 0).tolist() == [[[len(a & b) for b in own] for a in own] for own in bags]


@MIXES
@pytest.mark.parametrize("seed", range(3))
def test_the_figures_are_those_of_the_plain_computation(seed, kinds, sizes):
    items, expected = list(questions(seed, kinds, sizes)), {}
    scores = [plain_audit.rule_scores(each) for each in items]
    for name, credits in rule_credits(measure(items), len(items)).items():
        plain = [plain_audit.picks(each[name])[0] if each[name] else np.nan for each in scores]
        np.testing.assert_array_equal(credits, plain, err_msg=name)
        if not np.isnan(plain).all():
            expected[name] = np.where(np.isnan(plain), [1 / len(each.options) for each in items], plain)
    expected["guesser"] = plain_audit.guess(items, [each.recording for each in items])
    assert guesser.guess(items, measure(items)).tolist() == expected["guesser"]
    accuracies = [(name, each.accuracy) for name, each in audit(items)["group"].results.items()]
    assert accuracies == [(name, 100 * fmean(each)) for name, each in expected.items()]


def test_options_that_nothing_tells_apart_are_at_chance():
    items = [Question(str(number), "", "group", "r", "", ("the", "its")) for number in range(20)]
    assert {each.accuracy for each in audit(items)["group"].results.values()} == {50}


def test_no_rule_applies_to_an_open_question():
    items = [Question("", "", "", "", "Why?", options) for options in [("To mix.",), ("To mix.", "No.")]]
    np.testing.assert_array_equal(rule_credits(measure(items), 2)["longest_text"], [np.nan, 1])
