"""The analyses that are model files, each against a result worked out another way."""

import _simulate
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.tsa.statespace.structural import UnobservedComponents

import bldiagram as bl

SCHOOLS = list("ABCDEFGH")
PIPES = list(_simulate.true_flows())
METERS = [f"{pipe}_meter" for pipe in PIPES]
# In minus out at each junction, with a column for each pipe.
BALANCES = np.array(
    [
        [junction.get(pipe, 0) for pipe in PIPES]
        for junction in (
            {"river": 1, "well": 1, "main": -1},
            {"main": 1, "north": -1, "south": -1},
            {"north": 1, "homes": -1, "school": -1},
            {"south": 1, "farm": -1, "factory": -1},
        )
    ]
)


def test_the_chance_of_a_hit_is_the_beta_binomial_s(models):
    diagram, counts = bl.load(models / "target.yaml"), np.arange(11)
    posteriors = stats.beta(2 + counts, 3 + 10 - counts)
    assert [diagram.adjust({"hits": hits})["chance"].mean[0] for hits in counts] == approx(posteriors.mean())
    chance, next_hits = (diagram.adjust()[name] for name in ("chance", "next_hits"))
    assert chance.var[0, 0] == approx(stats.betabinom(10, 2, 3).pmf(counts) @ posteriors.var())
    assert [*chance.mean, *chance.sd, posteriors.std()[7]] == approx([0.6, 0.115, 0.122], abs=5e-4)
    assert [*next_hits.mean, *next_hits.sd] == approx([6, 1.8], abs=0.05)


@pytest.fixture
def schools(models):
    table = pd.read_csv(models / "schools.csv")
    return bl.load(models / "schools.yaml").adjust(), table.estimate.to_numpy(), table.standard_error.to_numpy()


def shrunk(estimates, errors, spread):
    """The normal hierarchy's posterior means: overall, and then of each school."""
    weights = 1 / (errors**2 + spread**2)
    overall = weights @ estimates / (weights.sum() + 1 / 15**2)
    return np.append(overall, overall + spread**2 * weights * (estimates - overall))


def test_schools_shrink_as_the_formula_says(schools):
    analysis, estimates, errors = schools
    means = analysis.means(["overall", *SCHOOLS])[:, 0]
    assert means == approx(shrunk(estimates, errors, 10))
    assert [*means[[0, 1, 3]], *analysis["overall"].sd] == approx([7.2, 13.6, 4.3, 5.2], abs=0.05)


def test_how_far_schools_are_from_full_bayes_with_an_unknown_spread(schools):
    analysis, estimates, errors = schools
    spreads = np.sqrt(300) * (np.arange(200) + 0.5) / 200  # uniform, with a mean square of 100
    chances = [stats.multivariate_normal(cov=15**2 + np.diag(errors**2 + own**2)).pdf(estimates) for own in spreads]
    full = np.average([shrunk(estimates, errors, own) for own in spreads], axis=0, weights=chances)
    gaps = np.abs(analysis.means(["overall", *SCHOOLS])[:, 0] - full)
    assert (gaps.argmax(), full[1]) == (1, approx(10.2, abs=0.05))


def test_which_school_to_measure_again(schools):
    analysis, _, errors = schools
    prior = 15**2 + 10**2 * np.eye(8)

    def resolution(precisions):
        return 1 - np.trace(np.linalg.inv(np.eye(8) + prior * precisions)) / 8

    ranking = analysis.design(SCHOOLS, [f"again_{school}" for school in SCHOOLS]).ranking
    totals = {
        f"again_{school}": resolution((1 + own) / errors**2) for school, own in zip(SCHOOLS, np.eye(8), strict=True)
    }
    assert {choice.name: choice.total for choice in ranking} == approx(totals)
    assert [(choice.name, round(choice.resolution, 3)) for choice in (*ranking[:2], ranking[-1])] == [
        ("again_A", 0.019),
        ("again_C", 0.019),
        ("again_E", 0.016),
    ]


def test_the_nile_is_a_kalman_smoother_s(models, nile):
    model = UnobservedComponents(pd.read_csv(models / "nile.csv").volume.to_numpy(float), "local level")
    model.ssm.initialize_known(np.zeros(1), 1e6 * np.eye(1))
    smoothed, analysis = model.smooth([15099, 1469.1]), nile.adjust()
    levels = [f"level_{year}" for year in range(1871, 1971)]
    assert analysis.means(levels)[:, 0] == approx(smoothed.smoothed_state[0])
    assert analysis.vars(levels).ravel() == approx(smoothed.smoothed_state_cov.ravel())
    assert analysis.means(["level_1895", "level_1902"])[:, 0] == approx([1104, 874], abs=0.5)

    # The residual size ratios are the squares of the smoother's auxiliary residuals.
    drift = smoothed.smoothed_state_disturbance[0, 27] ** 2 / (
        1469.1 - smoothed.smoothed_state_disturbance_cov[0, 0, 27]
    )
    error = smoothed.smoothed_measurement_disturbance[0, 42] ** 2
    error /= 15099 - smoothed.smoothed_measurement_disturbance_cov[0, 0, 42]
    flags = {flag.node: flag.size_ratio for flag in analysis.warnings if flag.kind == "residual"}
    assert flags == approx({"level_1899": drift, "flow_1913": error})
    assert np.sqrt([drift, error]) == approx([3.2, 3.0], abs=0.05)


def reconciled(readings, with_priors):
    """Weighted least squares under the balances, by Lagrange multipliers. A reading of NaN gets no weight."""
    weights = np.isfinite(readings) / np.square(_simulate.METER_SDS)
    prior_weights = with_priors * np.pad(1 / np.square([15, 5, 10, 20, 15]), (0, 4))
    pulls = weights * np.nan_to_num(readings) + prior_weights * np.pad([40, 15, 25, 50, 40], (0, 4))
    system = np.block([[np.diag(weights + prior_weights), BALANCES.T], [BALANCES, np.zeros((4, 4))]])
    return np.linalg.solve(system, np.pad(pulls, (0, 4)))[:9]


@pytest.mark.parametrize(("ignored", "south", "flagged"), [([], 81.5, ["south_meter"]), (["south_meter"], 77.9, [])])
def test_meters_are_reconciled_as_by_constrained_least_squares(models, ignored, south, flagged):
    diagram = bl.load(models / "meters.yaml")
    readings = np.array([np.nan if meter in ignored else diagram.data[meter] for meter in METERS])
    analysis = diagram.adjust(models / "meters.csv", ignore=ignored)
    flows = analysis.means(PIPES)[:, 0]
    assert flows == approx(reconciled(readings, with_priors=True))
    assert np.abs(flows - reconciled(readings, with_priors=False)).max() == approx(0.07, abs=0.005)
    assert BALANCES @ flows == approx(0, abs=1e-10)
    assert analysis["south"].mean[0] == approx(south, abs=0.05)
    assert [flag.node for flag in analysis.warnings] == flagged


def test_the_faulty_meter_is_measured_against_the_others(models):
    analysis = bl.load(models / "meters.yaml").adjust()
    forecast = analysis.leave_one_out()["south_meter"]
    assert [*forecast.value, *forecast.standardised_errors] == approx([92.6, 5.1], abs=0.05)
    assert analysis.warnings[0].size_ratio == approx(forecast.standardised_errors[0] ** 2)
    assert _simulate.true_flows()["south"] == 79


@pytest.mark.parametrize(
    "alike", [["north"], ["south"], ["main"], ["homes", "school"], ["farm", "factory"], ["well", "river"]], ids=str
)
def test_a_fault_is_traced_as_far_as_the_balances_allow(models, alike):
    readings = {f"{pipe}_meter": flow + 15 * (pipe == alike[0]) for pipe, flow in _simulate.true_flows().items()}
    worst = bl.load(models / "meters.yaml").adjust(readings).warnings[: len(alike)]
    assert {flag.node for flag in worst} == {f"{pipe}_meter" for pipe in alike}
