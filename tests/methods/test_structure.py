"""Separation, and the operations that change a graph but not its joint beliefs."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from oracle import Dense
from simulated import simulate

import bldiagram as bl


def collider():
    return bl.Diagram.from_graph(nx.DiGraph([("a", "c"), ("b", "c"), ("c", "d")]))


def test_a_structure_answers_separation_and_names_what_it_lacks():
    diagram = collider()
    assert diagram.separated("a", "b")
    assert not diagram.separated("a", "b", given="d")
    assert diagram.separated(["a", "b"], "d", given=["c"])
    assert diagram.draw().svg.count('class="node') == 4
    diagram.add_node("a", mean=0, var=1)
    with pytest.raises(bl.ModelError, match="missing for 'b', 'c' and 'd'"):
        diagram.adjust()
    with pytest.raises(bl.ModelError, match="parents in the graph are 'a' and 'b'"):
        diagram.add_node("c", coef={"a": 1}, noise_var=1)


def test_a_structure_is_filled_in_any_order_and_saved_half_done():
    diagram = collider()
    diagram.add_node("d", mean=0, var=4, cov={"c": 9})
    diagram.add_node("c", coef={"b": 1, "a": 1}, noise_var=1)
    diagram.add_node("a", mean=0, var=1)
    diagram = bl.Diagram.from_dict(before := diagram.to_dict())
    with pytest.raises(bl.ModelError, match="'d': cov is incoherent"):
        diagram.add_node("b", mean=0, var=1)
    assert diagram.to_dict() == before
    diagram.add_node("d", mean=0, var=4, cov={"c": 3})
    diagram.add_node("b", mean=0, var=1)
    assert diagram.adjust({"d": 4})["a"].mean == pytest.approx([1])
    assert diagram.partial_correlation("a", "b", "c") == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(4))
def test_separation_in_the_graph_shows_in_the_numbers(seed):
    model, rng = simulate(seed, 12, "tree", singular=0.3 * (seed % 2)), np.random.default_rng(seed)
    diagram, verdicts = bl.Diagram.from_dict(model), set()
    for _ in range(40):
        a, b, *given = rng.choice(list(diagram), rng.integers(2, 6), replace=False).tolist()
        verdicts.add((diagram.separated(a, b, given), diagram.separated(a, b, given, numerically=True)))
    assert {(True, True), (False, False)} <= verdicts
    assert (True, False) not in verdicts


def assert_same_beliefs(diagram, dense, names, targets=None):
    joint, own = diagram.adjust({}).joint(targets or names), dense.elements(names)
    assert_allclose(joint.mean, dense.mean[own], atol=1e-8)
    assert_allclose(joint.var, dense.var[np.ix_(own, own)], atol=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_reversal_and_marginalisation_keep_the_joint_beliefs(seed):
    model = simulate(seed, 9, singular=0.5 * (seed % 2), observed=0.6)
    dense, diagram, names = Dense(model), bl.Diagram.from_dict(model), list(model["nodes"])
    for parent, child in diagram.graph.edges:
        if len(list(nx.all_simple_paths(diagram.graph, parent, child))) > 1:
            with pytest.raises(bl.ModelError, match="cycle"):
                diagram.reverse_arc(parent, child)
            continue
        flipped = diagram.reverse_arc(parent, child)
        assert flipped.graph.has_edge(child, parent)
        assert_same_beliefs(flipped, dense, names)
        assert_allclose(flipped.adjust().discrepancy, dense.discrepancy(), rtol=1e-6)
    for name in names:
        smaller = diagram.marginalise(name)
        assert set(smaller.data) == set(model["data"]) - {name}
        assert_same_beliefs(smaller, dense, [other for other in names if other != name])


@pytest.mark.parametrize("seed", range(6))
def test_merging_keeps_the_beliefs_and_the_data(seed):
    model = simulate(seed, 9, singular=0.5 * (seed % 2), observed=0.6)
    dense, members = Dense(model), ["n5", "n3", "n4"]
    merged = bl.Diagram.from_dict(model).merge(members, into="all")
    others = [name for name in model["nodes"] if name not in members]
    assert_same_beliefs(merged, dense, members + others, ["all", *others])
    assert_allclose(merged.adjust()["all"].mean, dense.given(dense.observed, dense.elements(members))[0], atol=1e-8)


def test_merging_keeps_stages_and_refuses_a_cycle(glucose):
    glucose.stages = {"first": ["D0"], "second": ["D2"]}
    merged = glucose.merge(["D0", "D2"], into="D")
    assert (merged.data, merged.stages) == ({"D": [5.4, 9.8]}, {"first": ["D"]})
    assert merged.adjust()["D"].elements == ("D0", "D2")
    with pytest.raises(bl.ModelError, match="out and back by 'D2'"):
        glucose.merge(["D0", "G"], into="x")


@pytest.mark.parametrize("singular", [0, 0.4])
@pytest.mark.parametrize("seed", range(3))
def test_from_joint_finds_the_arcs(seed, singular):
    model = simulate(seed, 20, singular=singular)
    dense, sizes = Dense(model), {name: len(node["intercept"]) for name, node in model["nodes"].items()}
    arcs = {(p, name) for name, node in model["nodes"].items() for p, block in node["coef"].items() if block.any()}
    found = bl.Diagram.from_joint(sizes, dense.mean, dense.var)
    assert_same_beliefs(found, dense, list(sizes))
    assert_same_beliefs(bl.Diagram.from_joint(sizes, dense.mean, dense.var, sorted(arcs)), dense, list(sizes))
    assert singular or set(found.graph.edges) == arcs


def test_from_joint_refuses_a_missing_arc():
    var = [[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]]
    with pytest.raises(bl.ModelError, match=r"'a' and 'c' have the partial correlation 0\.3333 given 'b'"):
        bl.Diagram.from_joint(["a", "b", "c"], 0, var, arcs=[("a", "b"), ("b", "c")])


def test_from_samples_is_least_squares_node_by_node():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 4)) @ rng.normal(size=(4, 4)) + 50, columns=list("abcd"))
    whole = bl.Diagram.from_samples(table).adjust().joint(list("abcd"))
    assert_allclose(whole.var, table.cov())
    diagram = bl.Diagram.from_samples(table, {"x": ["b", "a"], "c": "c", "y": "d"}, [("x", "y")])
    design = np.c_[np.ones(60), table[["b", "a"]]]
    fit, squares = np.linalg.lstsq(design, table["d"])[:2]
    node = diagram.to_dict()["nodes"]["y"]
    assert_allclose([node["intercept"], *node["coef"]["x"], node["noise_var"]], [*fit, squares[0] / 59])
    with pytest.raises(bl.DataError, match="too few"):
        bl.Diagram.from_samples(table[:4])
    with pytest.raises(bl.DataError, match="no value for 'a'"):
        bl.Diagram.from_samples(table.mask(table == table.loc[3, "a"]))


@pytest.mark.parametrize("offset", [0, 1e7, 1e9])
@pytest.mark.parametrize("order", ["absc", "cabs", "sabc", "acsb"])
def test_from_samples_does_not_regress_on_rounding(offset, order):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), columns=list("abc"))
    fit = np.linalg.lstsq(np.c_[np.ones(20), table[["a", "b"]]], table["c"])[0]
    diagram = bl.Diagram.from_samples(table.assign(s=table.a + table.b + offset)[list(order)])
    analysis = diagram.adjust({"a": 1, "b": 1, "s": offset + 2})
    assert (analysis["c"].mean[0], analysis.discrepancy.expected) == (pytest.approx(fit.sum(), abs=1e-5), 2)


def test_a_total_that_is_constant_but_for_rounding_tells_nothing():
    shares = np.random.default_rng(0).dirichlet([2, 3, 4], 50)
    diagram = bl.Diagram.from_samples({"total": shares.sum(axis=1), "first": shares[:, 0]})
    assert diagram.adjust({"total": 1 + 1e-13})["first"].mean == pytest.approx([shares[:, 0].mean()])


def test_restructuring_refuses_to_round_noise_away():
    diagram = bl.Diagram()
    diagram.add_node("x", mean=0, var=1e14)
    diagram.add_node("y", coef={"x": [1, 1]}, noise_var=1)
    for operation in (lambda: diagram.marginalise("x"), lambda: diagram.merge(["x", "y"], "m")):
        with pytest.raises(bl.ModelError, match="vague and a precise"):
            operation()
    assert diagram.merge(["x"], "m").adjust({"y": [5, None]})["y"].var[1, 1] == pytest.approx(2)


def test_merging_neither_loses_nor_invents_a_plan(glucose):
    glucose.data, glucose.stages = {"D0": 5}, {"later": ["D2"]}
    with pytest.raises(bl.DataError, match="only 'D2' would be in a planned stage"):
        glucose.merge(["D0", "D2"], "D")
