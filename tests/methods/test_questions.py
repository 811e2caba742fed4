"""Joint targets, withdrawal, forecasts and design, each against the dense definitions."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracle import Dense, assert_step, inverse, part, step
from simulated import simulate

import bldiagram as bl


@pytest.fixture(params=[("band", 0), ("tree", 0.3), ("lattice", 0.2)], ids=str)
def case(request):
    model = simulate(7, 200, *request.param)
    return Dense(model), bl.Diagram.from_dict(model).adjust()


def test_joint_beliefs_in_the_order_asked_for(case):
    dense, analysis = case
    names = ["n150", "n3", "n77", "n151", "n199"]
    weights = np.random.default_rng(0).normal(size=len(dense.mean))
    total = {"total": {name: weights[own] for name, own in dense.at.items()}}
    rows = np.vstack([np.eye(len(weights))[dense.elements(names)], weights])
    prior, final = ((rows @ m, rows @ v @ rows.T) for m, v in ((dense.mean, dense.var), dense.given(dense.observed)))
    joint = analysis.joint([*names, total])
    assert joint.elements[-1] == "total"
    assert_allclose(joint.mean, final[0], atol=1e-7)
    assert_allclose(joint.var, final[1], atol=1e-7)
    assert_step(joint, step(prior, prior, final))

    directions, resolved = joint.canonical_directions, prior[1] - final[1]
    assert_allclose(directions.T @ prior[1] @ directions, np.eye(joint.rank), atol=1e-7)
    assert_allclose(directions.T @ resolved @ directions, np.diag(joint.canonical_resolutions), atol=1e-7)
    standardised = directions * joint.prior_sd[:, None]
    assert (standardised.max(axis=0) >= -standardised.min(axis=0) - 1e-9).all()
    clear = resolved.diagonal() > 1e-4
    want = (final[0] - prior[0])[clear] / np.sqrt(resolved.diagonal()[clear])
    assert_allclose(joint.standardised_adjustments[clear], want, atol=1e-5)
    assert_allclose(sum(stage.resolution_transform for stage in joint.stages), joint.resolution_transform, atol=1e-6)
    assert_allclose(sum(stage.bearing for stage in joint.stages), joint.bearing, atol=1e-7)

    seen = dense.observed
    gain = rows @ dense.var[:, seen] @ inverse(dense.var[np.ix_(seen, seen)])[0]
    assert_allclose(joint.coefficients, gain, atol=1e-6)


def test_a_step_by_any_source_is_a_parent_s_step(glucose):
    analysis = glucose.adjust()
    target, later = analysis.joint("G"), analysis["G"].parents[1]
    for got, want in [(target.by("D2", after="D0"), later), (target.by("D2"), later.leaving)]:
        assert_step(got, (want.resolution, want.size, want.size_ratio, want.path_correlation))
    assert glucose.adjust({}).joint("G").by("D2").size is None
    assert list(target.coefficients.columns) == ["D0", "D2"]


def test_a_combination_that_is_certain_has_no_rank(glucose):
    glucose.add_node("rise", coef={"G": [-0.3, 0.7]}, noise_var=0)
    joint = glucose.adjust().joint({"nothing": {"rise": 1, "G0": 0.3, "G2": -0.7}})
    assert (joint.rank, joint.resolution, joint.var[0, 0], joint.canonical_directions.shape) == (0, 0, 0, (1, 0))


def test_withdrawing_a_stage(case):
    dense, analysis = case
    stage = analysis.stages[2]
    withdrawal = analysis.withdraw(stage.name)
    rest = dense.given(np.setdiff1d(dense.observed, dense.seen(stage.nodes)))
    states = (dense.mean, dense.var), rest, dense.given(dense.observed)
    assert len(withdrawal.without.stages) == len(analysis.stages) - 1
    for name, own in dense.at.items():
        prior, without, final = (part(state, own) for state in states)
        assert_step(withdrawal[name], step(prior, without, final))
        assert_allclose(withdrawal[name].shift, without[0] - final[0], atol=1e-7)
        assert_allclose(withdrawal[name].var, without[1], atol=1e-7)


def test_withdrawing_what_was_never_seen(glucose):
    with pytest.raises(bl.DataError, match="nothing to withdraw"):
        glucose.adjust().withdraw("G")


def test_leave_one_out(case):
    dense, analysis = case
    forecasts = analysis.leave_one_out()
    assert len(forecasts.to_frame()) == len(dense.observed)
    for name, forecast in forecasts.items():
        own = dense.seen([name])
        mean, var = dense.given(np.setdiff1d(dense.observed, own), own)
        assert_allclose(forecast.mean, mean, atol=1e-7)
        assert_allclose(forecast.var, var, atol=1e-7)
        metric, rank = inverse(var)
        assert_allclose(forecast.discrepancy, ((forecast.value - mean) @ metric @ (forecast.value - mean), rank), 1e-5)


def test_noisy_readings_need_no_pass_of_their_own(nile, monkeypatch):
    analysis = nile.adjust()
    monkeypatch.setattr(analysis.passes.model.solver, "adjust", None)
    errors = {name: own.standardised_errors[0] for name, own in analysis.leave_one_out().items()}
    assert min(errors, key=errors.get) == "flow_1913"


def test_the_only_reading_of_a_vague_level_is_forecast_by_its_prior():
    diagram = bl.Diagram()
    diagram.add_node("x", mean=2, var=1e18)
    diagram.add_node("y", coef={"x": 1}, noise_var=1)
    forecast = diagram.adjust({"y": 5}).leave_one_out()["y"]
    assert (forecast.mean[0], forecast.var[0, 0]) == pytest.approx((2, 1e18))


def resolution(dense, target, names):
    source, own = np.union1d(dense.observed, dense.elements(names)), dense.elements(target)
    metric, rank = inverse(dense.var[np.ix_(own, own)])
    return 1 - np.trace(metric @ dense.given(source, own)[1]) / rank


def test_design_ranks_and_chooses_as_trying_each_would(case):
    dense, analysis = case
    target, candidates = ["n100", "n5", "n101"], [f"n{i}" for i in [*range(5), *range(88, 100), *range(102, 114)]]
    design, so_far = analysis.design(target, candidates, count=3), []
    assert design.resolution == pytest.approx(resolution(dense, target, []))
    assert_allclose([c.total for c in design.ranking], [resolution(dense, target, [c.name]) for c in design.ranking])
    for choice in design.chosen:
        assert choice.total == pytest.approx(max(resolution(dense, target, [*so_far, c]) for c in candidates))
        so_far.append(choice.name)
    assert len(so_far) == 3 or design.chosen[-1].total == pytest.approx(resolution(dense, target, candidates))


def test_design_counts_plans_and_keeps_to_a_budget():
    diagram, noise = bl.Diagram(), {"dear": 0.01, "fair": 1, "cheap": 4, "booked": 2}
    diagram.add_node("x", mean=0, var=1)
    for name, var in noise.items():
        diagram.add_node(name, coef={"x": 1}, noise_var=var)
    analysis, costs = diagram.adjust(stages={"plan": "booked"}), {"dear": 100, "fair": 3, "cheap": 0.1}
    for budget in (0, 1, 3.1, 100, 104):
        sets = [s for n in range(4) for s in combinations(costs, n) if sum(map(costs.get, s)) <= budget]
        best = max(sets, key=lambda names: sum(1 / noise[name] for name in names))
        design = analysis.design("x", budget=budget, costs=costs)
        assert {choice.name for choice in design.chosen} == set(best)
    assert design.resolution == pytest.approx(1 / 3)
    with pytest.raises(bl.DiagramError, match="Did you mean 'dear'"):
        analysis.design("x", costs={"Dear": 1})


def test_design_by_element_is_the_mean_of_their_resolutions(glucose):
    for choice in glucose.adjust({}).design("G", by_element=True).ranking:
        assert choice.total == pytest.approx(glucose.adjust({choice.name: 0})["G"].element_resolutions.mean())
