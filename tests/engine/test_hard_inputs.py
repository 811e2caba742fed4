"""Inputs on which a joint matrix, a pseudo-inverse or jitter gives a wrong answer in silence."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracle import Dense, exactly_adjusted
from simulated import simulate

import bldiagram as bl
from bldiagram.engine import ordering


def assert_exact_to_a_millionth_of_an_sd(model):
    mean, var = exactly_adjusted(model)
    analysis = bl.Diagram.from_dict(model).adjust()
    for name, own in Dense(model).at.items():
        sd = np.sqrt(var.diagonal()[own])
        assert (np.abs(analysis[name].mean - mean[own]) <= 1e-6 * sd + 1e-11).all(), name
        assert (np.abs(analysis[name].var - var[np.ix_(own, own)]) <= 1e-6 * np.outer(sd, sd) + 1e-20).all(), name


def scalars(data, **nodes):
    """A model from `name=(noise variance, {parent: coefficient})`."""
    specs = {
        name: {"coef": {p: [[c]] for p, c in coef.items()}, "intercept": [0.0], "noise_var": [[var]]}
        for name, (var, coef) in nodes.items()
    }
    return {"nodes": specs, "data": {name: [value] for name, value in data.items()}}


@pytest.mark.parametrize("seed", range(15))
def test_vague_priors_with_precise_links(seed, any_cliques):
    model, rng = simulate(seed, 7, sizes=(1, 2), singular=0.2 * (seed % 2)), np.random.default_rng(seed)
    for node in model["nodes"].values():
        node["noise_var"] = node["noise_var"] * (rng.choice([1, 2.0**-14]) if node["coef"] else 2.0**44)
    assert_exact_to_a_millionth_of_an_sd(model)


@pytest.mark.parametrize("vague", [1e12, 1e20, 1e40])
def test_a_vague_start_gives_the_limit_all_along_a_chain(vague):
    names, diagram = [f"x{t}" for t in range(3000)], bl.Diagram()
    diagram.add_node("x0", mean=0, var=vague)
    diagram.add_nodes(names[1:], names[:-1], coef=1, noise_var=1e-8)
    diagram.add_node("y", coef={names[-1]: 1}, noise_var=1e-6)
    analysis = diagram.adjust({"y": 3})
    assert_allclose(analysis.means(names), 3, rtol=1e-11)
    assert_allclose(analysis.vars(names).ravel(), 1e-6 + 1e-8 * np.arange(3000)[::-1], rtol=1e-9)
    assert_allclose([analysis[name].prior_var[0, 0] for name in names[::500]], vague, rtol=1e-9)


def test_a_vague_prior_does_not_hide_later_stages():
    model = scalars({"a": 0, "b": 10}, x=(1e14, {}), a=(1, {"x": 1}), b=(1, {"x": 1}))
    second = bl.Diagram.from_dict(model).adjust()["x"].stages[1]
    assert (second.size_ratio, second.share, second.warning) == (pytest.approx(50), pytest.approx(0.5), True)


@pytest.mark.parametrize("faint", [1e-7, 1e-10, 1e-13, 6e-17])
@pytest.mark.parametrize("data", [{"z": 1.3}, {"y": 1.3}])
@pytest.mark.parametrize("first", ["a", "b"])
def test_a_faint_parent_of_an_exact_node_keeps_its_own_beliefs(faint, data, first, any_cliques):
    coef = {"a": faint, "b": 1} if first == "a" else {"a": 1, "b": faint}
    nodes = {"a": (1, {}), "b": (1, {}), "y": (0, coef), "z": (1, {"y": 1}), "w": (1, {"a": 1}), "v": (1, {"b": 1})}
    assert_exact_to_a_millionth_of_an_sd(scalars(data, **nodes))


def test_the_cosine_of_a_right_angle_is_no_information():
    model = scalars({"b": 0.3, "y": 0.3}, a=(1, {}), b=(1, {}), y=(0, {"a": np.cos(np.pi / 2), "b": 1}))
    assert bl.Diagram.from_dict(model).adjust()["a"].var[0, 0] == pytest.approx(1)


@pytest.mark.parametrize("angle", [np.pi / 2, 0.3])
def test_a_long_exact_rotation_is_a_regression_on_its_start(angle):
    count, rng = 2000, np.random.default_rng(0)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    states, readings, diagram = [f"x{t}" for t in range(count)], [f"y{t}" for t in range(count)], bl.Diagram()
    diagram.add_node("x0", mean=[0, 0], var=4)
    diagram.add_nodes(states[1:], states[:-1], coef=[turn], noise_var=0)
    diagram.add_nodes(readings, states, coef=[[[1, 0]]], noise_var=1)
    values = rng.normal(size=count)
    analysis = diagram.adjust(dict(zip(readings, values, strict=True)))
    design = np.c_[np.cos(angle * np.arange(count)), -np.sin(angle * np.arange(count))]
    var = np.linalg.inv(design.T @ design + np.eye(2) / 4)
    assert_allclose(analysis.means(states)[:, 0], design @ var @ design.T @ values, atol=1e-10)
    assert_allclose(analysis.vars(states)[:, 0, 0], np.einsum("ti,ij,tj->t", design, var, design), rtol=1e-8)


def test_an_exact_chain_with_a_fading_direction():
    count, step = 400, np.array([[0.75, 0.25], [0.25, 0.75]])
    states, diagram = [f"x{t}" for t in range(count)], bl.Diagram()
    diagram.add_node("x0", mean=[0, 0], var=1)
    diagram.add_nodes(states[1:], states[:-1], coef=[step], noise_var=0)
    diagram.add_node("y", coef={states[-1]: [1, 0]}, noise_var=0.5)
    analysis = diagram.adjust({"y": 2})
    start = np.eye(2) - 0.25
    powers = np.array([np.linalg.matrix_power(step, t) for t in range(count)])
    assert_allclose(analysis.means(states), 1, atol=1e-7)
    assert_allclose(analysis.vars(states), powers @ start @ powers, atol=1e-7)


def test_a_small_difference_of_large_readings_survives():
    model = scalars({"a": 1e12 + 1, "b": 1e12}, a=(1, {}), b=(1, {}), d=(0, {"a": 1, "b": -1}))
    assert bl.Diagram.from_dict(model).adjust()["d"].mean[0] == 1


def test_a_combination_that_cancels_has_rank_zero(any_cliques):
    model = scalars({}, a=(1, {}), b=(2, {}), t=(0, {"a": 0.1, "b": 0.3}), z=(0, {"t": 10, "a": -1, "b": -3}))
    node = bl.Diagram.from_dict(model).adjust({"a": 1})["z"]
    assert (node.rank, node.resolution, node.prior_var[0, 0], node.size_ratio) == (0, 0, 0, None)


def smooth(count):
    grid = np.linspace(0, 1, count)
    return grid, np.exp(-8 * (grid[:, None] - grid) ** 2)


def test_a_smooth_curve_with_noisy_readings():
    grid, var = smooth(300)
    diagram = bl.Diagram()
    diagram.add_node("f", mean=5, var=var)
    diagram.add_node("y", coef={"f": 1}, noise_var=0.01)
    values = 5 + np.sin(4 * grid) + np.random.default_rng(0).normal(0, 0.1, 300)
    curve, gain = diagram.adjust({"y": values})["f"], var @ np.linalg.inv(var + 0.01 * np.eye(300))
    assert_allclose(curve.mean, 5 + gain @ (values - 5), atol=1e-8)
    assert_allclose(curve.var, var - gain @ var, atol=1e-10)


@pytest.mark.parametrize("way", ["own elements", "a child by regression", "a child by moments"])
@pytest.mark.parametrize("seen", [slice(0, 30), slice(0, None, 2), slice(45, 75), slice(0, None, 17)], ids=str)
def test_a_smooth_curve_seen_without_noise_is_not_extrapolated_from_rounding(way, seen, any_cliques):
    var, diagram = smooth(120)[1], bl.Diagram()
    diagram.add_node("f", mean=100, var=var)
    if way == "a child by regression":
        diagram.add_node("y", coef={"f": np.eye(120)[seen]}, noise_var=0)
    elif way == "a child by moments":
        diagram.add_node("y", mean=100, var=var[seen, seen], cov={"f": var[seen]})
    for truth in np.random.default_rng(0).multivariate_normal(np.full(120, 100.0), var, 5, method="eigh"):
        values = np.full(120, np.nan)
        values[seen] = truth[seen]
        analysis = diagram.adjust({"f": values} if way == "own elements" else {"y": truth[seen]})
        assert (np.abs(analysis["f"].mean - truth) < 5 * analysis["f"].sd + 1e-5).all()
        assert (
            (np.linalg.eigvalsh(var[seen, seen]) > 1e-11).sum() <= analysis.discrepancy.expected <= analysis["f"].rank
        )
        assert analysis.discrepancy.value < 60


def test_a_jump_in_a_smooth_curve_is_a_contradiction():
    grid, var = smooth(120)
    diagram = bl.Diagram()
    diagram.add_node("f", mean=0, var=var)
    with pytest.raises(bl.DataError, match="exact relation"):
        diagram.adjust({"f": np.where(grid < 0.6, grid > 0.3, np.nan)})


def test_many_exact_copies_count_once_and_must_agree():
    names, diagram = [f"y{i}" for i in range(500)], bl.Diagram()
    diagram.add_node("x", mean=0, var=4)
    diagram.add_nodes(names, ["x"] * 500, coef=3, noise_var=0)
    data = dict.fromkeys(names, 6.0)
    assert_allclose(diagram.adjust(data).discrepancy, (1, 1))
    with pytest.raises(bl.DataError, match=r"y317.*miss it by -?0\.5\b"):
        diagram.adjust(data | {"y317": 6.5})


def test_a_broken_relation_is_named_with_its_gap(any_cliques):
    diagram = bl.Diagram()
    diagram.add_node("a", mean=0, var=1)
    diagram.add_node("b", mean=0, var=1)
    diagram.add_node("hidden", coef={"a": 1, "b": 2}, intercept=1, noise_var=0)
    diagram.add_node("t", coef={"hidden": 1}, noise_var=0)
    with pytest.raises(bl.DataError, match=r"t − 2·b − a = 1 for certain, and the data miss it by 0\.25"):
        diagram.adjust({"a": 1, "b": 2, "t": 6.25})


def test_a_long_broken_sum_is_named_in_part():
    names, diagram = [f"a{i}" for i in range(300)], bl.Diagram()
    diagram.add_nodes(names, noise_var=1)
    diagram.add_node("total", coef=dict.fromkeys(names, 1), noise_var=0)
    with pytest.raises(bl.DataError, match=r"total − a\d+.*miss it by 2\b"):
        diagram.adjust(dict.fromkeys(names, 1) | {"total": 302})


def test_overflow_is_an_error_and_not_a_number():
    names, diagram = [f"x{t}" for t in range(3000)], bl.Diagram()
    diagram.add_node("x0", mean=1, var=1)
    diagram.add_nodes(names[1:], names[:-1], coef=2, noise_var=1)
    with pytest.raises(bl.ModelError, match="beyond floating point"):
        diagram.adjust()


def test_a_graph_too_dense_is_refused(monkeypatch):
    monkeypatch.setattr(ordering, "MAX_CLIQUE", 50)
    names, diagram = [f"a{i}" for i in range(300)], bl.Diagram()
    diagram.add_nodes(names, noise_var=1)
    diagram.add_node("total", coef=dict.fromkeys(names, 1), noise_var=1)
    with pytest.raises(bl.ModelError, match="too dense"):
        diagram.adjust()


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_chain_has_logarithmic_height(shuffled):
    count = 20_000
    nodes = np.random.default_rng(0).permutation(count) if shuffled else np.arange(count)
    factor, member = np.repeat(np.arange(count - 1), 2), np.c_[nodes[:-1], nodes[1:]].ravel()
    cliques = ordering.find_cliques(np.full(count, 2), factor, member, np.ones(count, bool), np.zeros(count, bool))
    assert cliques.level.max() < 16
