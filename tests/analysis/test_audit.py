import random
from dataclasses import replace

import pytest
from scipy.stats import binomtest

from benchside.analysis.audit import Verdict, audit, items_to_redraw
from benchside.analysis.blind_score import blind_score
from benchside.analysis.intervals import wilson_interval
from benchside.analysis.items import Question
from benchside.core.times import Period


def timed(number, *starts, recording="r", now=None):
    options = tuple(f"{start}s-{start + 30}s" for start in starts)
    return Question(str(number), str(number), "stage2", recording, "When?", options, now)


@pytest.mark.parametrize(("right", "n"), [(0, 5), (5, 5), (58, 117), (1, 2000)])
def test_the_interval_is_scipys(right, n):
    expected = binomtest(right, n).proportion_ci(method="wilson")
    assert wilson_interval(right / n, n) == pytest.approx((100 * expected.low, 100 * expected.high), abs=1e-9)


def test_a_tie_splits_its_credit():
    results = audit([timed(0, 500, 1000, 200, now=Period(900, 950))])["stage2"].results
    accuracy = {rule: round(result.accuracy) for rule, result in results.items()}
    assert accuracy == {
        "widest": 33, "narrowest": 33, "earliest": 0, "middle": 100, "latest": 0, "latest_past": 100,
        "loneliest": 0, "longest_text": 0, "middle_text": 50, "shortest_text": 50,
    }  # fmt: skip


def test_a_rule_that_is_never_right_is_a_shortcut_and_blames_the_items_where_it_helps():
    items = [timed(n, *[(500, 200, 800), (800, 200, 500)][n % 2]) for n in range(60)]
    groups = audit(items)
    earliest = groups["stage2"].shortcuts["earliest"]
    assert (earliest.accuracy, len(earliest.blamed)) == (0, 60)
    assert 30 <= len(items_to_redraw(groups, [])) < 60


def test_the_guesser_finds_what_no_rule_does_but_not_what_holds_in_one_recording_only():
    def items(usual):
        chance = random.Random(0)
        for number in range(400):
            answer = usual(number % 4) + chance.randrange(100)
            yield timed(number, answer, *chance.sample(range(1000, 3900), 2), recording=str(number % 4))

    everywhere = audit(items(lambda _: 2400))["stage2"].results
    assert everywhere["guesser"].accuracy > max(70, everywhere["middle"].accuracy + 10)
    assert not audit(items(lambda recording: 1100 + 800 * recording))["stage2"].results["guesser"].is_shortcut


@pytest.mark.parametrize(("count", "guessable"), [(2, False), (9, False), (10, True)])
def test_a_few_items_are_too_few_to_show_guessing(count, guessable):
    items = [timed(number, 100, 400, 700) for number in range(count)]
    blind = blind_score("lucky", items, {each.id: 1 for each in items})
    group = replace(audit(items)["stage2"], blind=blind)
    assert (bool(group.shortcuts), blind.beats_chance) == (guessable, guessable)
    assert group.verdict == (Verdict.GUESSABLE if guessable else Verdict.TOO_FEW)
