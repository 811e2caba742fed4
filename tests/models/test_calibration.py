"""Calibration against scikit-learn's emulator, and against full Bayes on a grid of θ."""

import _simulate
import calibration
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.special import softmax
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel


@pytest.fixture(scope="module")
def result():
    return calibration.analyse(calibration.parse([]))


@pytest.fixture(scope="module")
def given_theta(models, result):
    """For each θ on the grid, the mean and variance of reality at every input."""
    runs = pd.read_csv(models / "calibration_runs.csv", comment="#")
    inputs, errors = runs[["x", "theta"]].to_numpy(), (runs.y - runs.y.mean()).to_numpy()
    shape = RBF(0.5 * np.ptp(inputs, axis=0)) + WhiteKernel(1e-6)
    scale = errors @ np.linalg.inv(shape(inputs)) @ errors / (len(runs) - 1)
    process = GaussianProcessRegressor(scale * shape, alpha=0, optimizer=None).fit(inputs, errors)
    slices = [process.predict([[x, theta] for (x,) in result.x], return_cov=True) for theta in result.thetas]
    means, variances = map(np.array, zip(*slices, strict=True))
    return means + runs.y.mean(), variances + 0.3**2 * RBF(0.3 * np.ptp(runs.x))(result.x)


def test_the_adjustment_is_the_best_linear_one(result, given_theta):
    means, variances = given_theta
    joint = np.cov(np.column_stack([result.thetas, means]).T, bias=True)
    joint[1:, 1:] += variances.mean(axis=0)
    prior, field = np.append(result.thetas.mean(), means.mean(axis=0)), slice(1, 9)
    gain = joint[:, field] @ np.linalg.inv(joint[field, field] + 0.1**2 * np.eye(8))
    ours = result.calibrated.joint(["θ", "reality"])
    assert ours.mean == approx(prior + gain @ (result.measured - prior[field]))
    assert ours.var == approx(joint - gain @ joint[field], abs=1e-8)


def test_how_far_it_is_from_full_bayes(result, given_theta):
    logs, realities = [], []
    for mean, var in zip(*given_theta, strict=True):
        field_var = var[:8, :8] + 0.1**2 * np.eye(8)
        logs.append(stats.multivariate_normal(mean[:8], field_var).logpdf(result.measured))
        realities.append(mean + var[:, :8] @ np.linalg.solve(field_var, result.measured - mean[:8]))
    posterior = softmax(logs)
    theta = posterior @ result.thetas
    assert [theta, np.sqrt(posterior @ (result.thetas - theta) ** 2)] == approx([0.670, 0.066], abs=5e-4)
    assert np.abs(result.calibrated["reality"].mean - posterior @ realities).max() == approx(0.04, abs=0.005)


def test_it_finds_the_truth_that_was_simulated(result):
    theta, reality = result.calibrated["θ"], result.calibrated["reality"]
    assert abs(theta.mean[0] - _simulate.TRUE_THETA) < theta.sd[0]
    misses = np.abs(reality.mean - _simulate.reality(result.x[:, 0])) / reality.sd
    assert misses.max() == approx(2.3, abs=0.05)


def test_history_matching_keeps_each_theta_that_misses_nothing_by_three_sd(result, given_theta):
    means, variances = given_theta
    sds = np.sqrt(np.einsum("tii->ti", variances)[:, :8] + 0.1**2)
    kept = result.thetas[(np.abs(result.measured - means[:, :8]) <= 3 * sds).all(axis=1)]
    assert calibration.not_ruled_out(result) == [(kept[0], kept[-1])]
    assert kept[0] < _simulate.TRUE_THETA < kept[-1]


def test_field_data_that_no_theta_explains_are_flagged(table, result, capsys):
    calibration.main([table({"x": result.x[:8, 0], "y": result.measured[::-1]})])
    printed = capsys.readouterr().out
    assert "Not ruled out: nothing" in printed
    assert "Stage 'field data' changed beliefs" in printed


def test_runs_that_contradict_each_other_are_refused(table):
    with pytest.raises(SystemExit, match="must be deterministic"):
        calibration.main(["--runs", table({"x": [0, 0, 1], "theta": [0, 0, 1], "y": [1, 2, 3]})])


def test_a_user_s_tables_may_have_several_inputs(table):
    a, b, k = _simulate.spread_out(np.random.default_rng(0), 40, 3)
    arguments = [
        table({"a": a[:10], "b": b[:10], "out": a[:10] + 0.3 * 5 * b[:10]}),
        *("--runs", table({"a": a, "b": b, "k": k, "out": a + k * 5 * b}, "runs.csv")),
        *("--at", table({"a": [0.5], "b": [0.6]}, "new.csv")),
        *["--inputs", "a", "b", "--theta", "k", "--response", "out", "--discrepancy-sd", "0.01", "--noise-sd", "0.01"],
    ]
    calibrated = calibration.analyse(calibration.parse(arguments)).calibrated
    assert [calibrated["θ"].mean[0], calibrated["reality"].mean[-1]] == approx([0.3, 1.4], abs=0.02)
