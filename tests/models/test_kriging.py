"""Kriging against scikit-learn's Gaussian process with the same fixed kernel."""

import kriging
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF


@pytest.fixture(scope="module")
def result():
    return kriging.analyse(kriging.parse([]))


@pytest.fixture
def readings(models):
    return pd.read_csv(models / "kriging.csv", comment="#").to_numpy()


def predicted(readings, grid):
    process = GaussianProcessRegressor(4**2 * RBF(25), alpha=0.5**2, optimizer=None)
    mean, var = process.fit(readings[:, :2], readings[:, 2] - 20).predict(grid, return_cov=True)
    return mean + 20, var


def test_the_field_is_scikit_learn_s(result, readings):
    mean, var = predicted(readings, result.grid)
    ours = result.analysis.joint(result.names)
    assert ours.mean == approx(mean, abs=1e-9)
    assert ours.var == approx(var, abs=1e-9)


def test_the_next_site_is_the_best_of_trying_every_one(result, readings):
    left = {
        name: predicted(np.vstack([readings, [*point, 0]]), result.grid)[1].mean()
        for name, point in result.candidates.items()
    }
    prior_var = result.analysis["average"].prior_var[0, 0]
    assert {choice.name: prior_var * (1 - choice.total) for choice in result.ranking} == approx(left)
    assert result.analysis.stages[-1].name == min(left, key=left.get)


def test_a_user_s_table_may_be_in_other_units(table, result, readings):
    path = table({"east": 5e5 + 1000 * readings[:, 0], "north": 1000 * readings[:, 1], "zinc": readings[:, 2]})
    theirs = kriging.analyse(kriging.parse([path, "--columns", "east", "north", "zinc", "--length", "25000"]))
    assert theirs.analysis.means(theirs.names) == approx(result.analysis.means(result.names))
