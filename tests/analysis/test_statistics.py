import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from benchside.analysis.intervals import clustered_accuracy, critical_t, variance_of_mean, wilson_interval
from benchside.analysis.significance import paired_difference


def clustered(seed, spans, models=1, rate=0.6):
    """Spans of one to four items. Each model finds some spans easy and others hard."""
    chance = np.random.default_rng(seed)
    clusters = np.repeat(np.arange(spans), chance.integers(1, 5, spans))
    ease = chance.beta(rate / 2, (1 - rate) / 2, (models, spans))
    return *(chance.random((models, len(clusters))) < ease[:, clusters]).astype(float), clusters


def robust_fit(values, clusters):
    return OLS(values, np.ones(len(values))).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True
    )


@pytest.mark.parametrize("df", [1, 2, 3, 4, 5, 30, 101, 11_999, 200_000])
def test_critical_values_are_scipys(df):
    assert critical_t(df) == pytest.approx(stats.t.ppf(0.975, df), rel=1e-8)


@pytest.mark.parametrize(("right", "n"), [(0, 1), (1, 2), (0, 9), (9, 9), (3, 10), (417, 1251)])
def test_unrelated_items_get_wilsons_interval(right, n):
    found, expected = (
        clustered_accuracy(1.0 * (np.arange(n) < right), np.arange(n)),
        stats.binomtest(right, n),
    )
    assert (found.low / 100, found.high / 100) == pytest.approx(expected.proportion_ci(method="wilson"))


@pytest.mark.parametrize("seed", range(3))
def test_related_items_get_wilsons_interval_on_statsmodels_effective_number(seed):
    scores, clusters = clustered(seed, 40)
    n, rate, fit = len(scores), scores.mean(), robust_fit(scores, clusters)
    assert variance_of_mean(scores, 3 * clusters) == pytest.approx(fit.bse[0] ** 2)
    design_effect = (fit.bse[0] / stats.sem(scores)) ** 2
    effective = n / design_effect * (stats.t.ppf(0.975, n - 1) / stats.t.ppf(0.975, 39)) ** 2
    found, expected = (
        clustered_accuracy(scores, clusters),
        proportion_confint(rate * effective, effective, method="wilson"),
    )
    assert (found.low / 100, found.high / 100) == pytest.approx(expected)


@pytest.mark.parametrize(("spans", "rate"), [(15, 0.6), (60, 0.6), (60, 0.9)])
def test_intervals_cover_the_truth_where_plain_ones_do_not(spans, rate):
    ours, plain = [], []
    for seed in range(1000):
        scores, clusters = clustered(seed, spans, rate=rate)
        found, (low, high) = clustered_accuracy(scores, clusters), wilson_interval(scores.mean(), len(scores))
        ours.append(found.low <= 100 * rate <= found.high)
        plain.append(low <= 100 * rate <= high)
    assert np.mean(plain) < 0.88
    assert 0.93 < np.mean(ours) < 0.985


@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (6, 0), (3, 3), (4, 13), (160, 130), (400, 350)])
def test_unrelated_items_get_mcnemars_test(wins, losses):
    first, second = np.repeat([[1.0, 0, 1], [0, 1, 1]], [wins, losses, 5], axis=1)
    expected = mcnemar([[5, wins], [losses, 0]], exact=wins + losses <= 300)
    assert paired_difference(first, second, np.arange(len(first))).p == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("seed", range(4))
def test_related_items_and_repeats_get_scipys_permutation_test(seed):
    *repeats, second, clusters = clustered(seed, 11, models=4)
    first = np.mean(repeats, axis=0)
    found, sums = (
        paired_difference(first, second, clusters),
        np.rint(3 * np.bincount(clusters, first - second)),
    )
    assert found.p == pytest.approx(stats.permutation_test([sums], np.sum, permutation_type="samples").pvalue)
    assert (found.low / 100, found.high / 100) == pytest.approx(
        robust_fit(first - second, clusters).conf_int()[0]
    )


def test_equal_models_are_told_apart_at_most_one_time_in_twenty():
    assert (
        0.02
        < np.mean([paired_difference(*clustered(seed, 60, models=2)).is_clear for seed in range(1000)])
        <= 0.055
    )


def test_no_variance_is_not_taken_for_certainty():
    same = paired_difference(np.ones(10), np.ones(10), np.arange(10))
    assert (same.p, same.low < -20, same.high > 20) == (1, True, True)
    alone = paired_difference(np.ones(3), np.zeros(3), np.zeros(3, int))
    assert (alone.p, alone.low, alone.high) == (1, -100, 100)
    assert clustered_accuracy(np.ones(20), np.arange(20) // 2).low == pytest.approx(wilson_interval(1, 10)[0])
