"""Combined simulators against scikit-learn, and their forecasts against any leak of the value that is forecast."""

import numpy as np
import pandas as pd
import pytest
import simulators
from pytest import approx
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, WhiteKernel


@pytest.fixture
def study(models):
    table = pd.read_csv(models / "simulators.csv", comment="#")
    inputs = table[["x1", "x2", "x3"]].to_numpy()
    outputs = {name: table[name].to_numpy() for name in ("coarse", "medium", "fine")}
    return (inputs - inputs.mean(axis=0)) / inputs.std(axis=0), outputs, table.measured.to_numpy()


def test_the_field_data_alone_are_scikit_learn_s_fitted_process(study):
    x, _, measured = study
    kernel = (
        ConstantKernel(1, "fixed")
        + ConstantKernel(0.09, (1e-6, 100)) * DotProduct(0, "fixed")
        + ConstantKernel(0.09, (1e-6, 100)) * RBF(1, (0.3, 10))
        + WhiteKernel(0.01, (1e-6, 100))
    )
    process = GaussianProcessRegressor(kernel, alpha=0, normalize_y=True).fit(x[:24], measured[:24])
    mean, sd = process.predict(x[24:], return_std=True)
    ours = simulators.combine(x, {}, measured)["measured"]
    assert [*ours.mean[24:], *ours.sd[24:]] == approx([*mean, *sd], abs=0.01)


def test_the_weights_are_those_of_penalised_least_squares(study):
    x, outputs, measured = study
    analysis = simulators.combine(x, outputs, measured)
    design = np.column_stack([own - own.mean() for own in outputs.values()])[:24]
    noise_var = analysis["measured"].prior_var - analysis["reality"].prior_var
    precision = np.linalg.inv((analysis["discrepancy"].prior_var + noise_var)[:24, :24])
    errors = measured[:24] - analysis["discrepancy"].prior_mean[:24]
    weights = np.linalg.solve(design.T @ precision @ design + 4 * np.eye(3), design.T @ precision @ errors + 4 / 3)
    assert analysis.means([f"weight of {name}" for name in outputs])[:, 0] == approx(weights)


@pytest.mark.parametrize("most_folds", [40, 3])
def test_a_forecast_owes_nothing_to_the_measurement_that_it_forecasts(study, monkeypatch, most_folds):
    monkeypatch.setattr(simulators, "MOST_FOLDS", most_folds)
    x, outputs, measured = study
    few = np.where(np.arange(len(x)) < 7, measured, np.nan)
    before, after = (np.array(simulators.forecasts(x, outputs, few + shift * np.eye(len(x))[0])) for shift in (0, 50))
    assert np.isfinite(before[:, :7]).all()
    assert before[:, 0].tolist() == after[:, 0].tolist()
    assert before[0, 1] != approx(after[0, 1])
