"""Failure rates against full Bayes, on a grid of its own."""

import failures
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.special import softmax


def analysed(*arguments):
    return failures.analyse(failures.parse(arguments))


def cumulative(phi, eta, months):
    return (np.asarray(months) / eta[:, None]) ** phi[:, None]


def full_bayes(totals):
    """The posterior chance of a job on 48 units, by Gauss-Legendre quadrature. Totals are sufficient."""
    points, weights = np.polynomial.legendre.leggauss(150)
    phi, eta = (axis.ravel() for axis in np.meshgrid(0.85 + 0.35 * points, 0.35 + 0.25 * points))
    means = 48 * np.diff(cumulative(phi, eta, range(7)))
    logs = np.log(np.outer(weights, weights)).ravel() + totals @ np.log(means).T - means.sum(axis=1)
    return softmax(logs, axis=-1) @ np.exp(-48 * np.diff(cumulative(phi, eta, [6, 6 + 6 / 730]))[:, 0])


def test_the_bundled_counts_against_full_bayes(models):
    counts, result = pd.read_csv(models / "failures.csv", comment="#", index_col=0), analysed()
    full = full_bayes(counts.sum().to_numpy())
    assert result.posterior @ failures.chance(result.grid.rate, 48) == approx(full, abs=1e-6)
    assert failures.chance(failures.rates(result.analysis), 48)[0] == approx(full, abs=0.005)
    assert [stage.name for stage in result.analysis.stages] == [f"month {month}" for month in range(1, 7)]


def test_how_far_it_is_from_full_bayes_over_the_prior():
    random = np.random.default_rng(0)
    phi, eta = random.uniform(0.5, 1.2, 500), random.uniform(0.1, 0.6, 500)
    totals = random.poisson(48 * np.diff(cumulative(phi, eta, range(7))))
    analysis = analysed().analysis
    rate = analysis.joint(failures.RATE)
    # The adjustment is linear, so its coefficients serve for every set of counts.
    expected = analysis.joint(list(rate.coefficients.columns)).prior_mean
    logs = rate.prior_mean + (np.log(totals + 0.5) - expected) @ rate.coefficients.to_numpy()[0]
    gaps = np.abs(failures.chance(np.exp(logs), 48) - full_bayes(totals))
    assert [gaps.mean(), gaps.max()] == approx([0.004, 0.026], abs=0.0005)
    errors = logs - np.log(np.diff(cumulative(phi, eta, [6, 6 + 6 / 730]))[:, 0] * 730 / 6)
    assert errors.std() == approx(rate.sd[0], rel=0.1)


def test_the_moments_of_a_log_count():
    means, counts = np.array([1e-6, 0.3, 5, 39.9, 40, 300]), np.arange(1000)
    chances, logs = stats.poisson(means[:, None]).pmf(counts), np.log(counts + 0.5)
    mean, var = failures.log_count_moments(means)
    assert mean == approx(chances @ logs, abs=1e-4)
    assert var == approx(chances @ logs**2 - (chances @ logs) ** 2, rel=1e-3)


@pytest.mark.parametrize(
    "counts",
    [
        np.zeros((48, 6)),
        np.zeros((1, 1)),
        np.full((3, 2), 1e9),
        [[0, 0, 0, 1e9, 1e9, 1e9]] * 48,
        [[1e9, 1e9, 1e9, 0, 0, 0]] * 48,
        [[1, np.nan], [np.nan, 40]],
        np.ones((2, 14)),
    ],
)
def test_no_table_gives_a_chance_outside_0_to_1(table, capsys, counts):
    failures.main([table(pd.DataFrame(counts).add_prefix("month ").reset_index())])
    lines = [line[28:].replace("to", "") for line in capsys.readouterr().out.split("\n") if line.startswith("chance")]
    chances = np.array([line.split() for line in lines], float)
    assert chances.shape == (3, 4)
    assert ((chances >= 0) & (chances <= 1)).all()


def test_exchangeable_units_with_one_rate_are_the_gamma_poisson_s(table):
    counts = [3] * 38 + [2] * 9
    path = table({"serial": [f"unit {unit}" for unit in range(47)], "crashes": counts})
    assert analysed(path, "--months", "crashes").units["M"].mean[0] == approx((5 + sum(counts)) / (1 + 47))
    credibility = 47 / (47 + (5 + 2) / 5)  # Bühlmann's, where each unit has a rate of its own
    own_rates = analysed(path, "--months", "crashes", "--unit-var", "2").units["M"]
    assert own_rates.mean[0] == approx(5 + credibility * (np.mean(counts) - 5))
