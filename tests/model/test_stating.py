"""The ways to state a node, and the errors for those that cannot be right."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracle import Dense
from simulated import by_moments, simulate

import bldiagram as bl


@pytest.fixture
def pair():
    diagram = bl.Diagram()
    diagram.add_node("alpha", mean=1, var=2)
    diagram.add_node("v", mean=[0, 1], var=[[1, 1], [1, 1]], elements=["left", "right"])
    return diagram


@pytest.mark.parametrize(
    ("keys", "mean", "var"),
    [
        ({"mean": [1, 2], "var": 3}, [1, 2], [[3, 0], [0, 3]]),
        ({"mean": 1, "var": [3, 4]}, [1, 1], [[3, 0], [0, 4]]),
        ({"mean": 0, "sd": [2, 3], "corr": 0.5}, [0, 0], [[4, 3], [3, 9]]),
        ({"mean": 0, "sd": 2, "corr": [[1, -0.5], [-0.5, 1]]}, [0, 0], [[4, -2], [-2, 4]]),
        ({"coef": {"v": 2}, "noise_sd": 3}, [0, 2], [[13, 4], [4, 13]]),
        ({"coef": {"v": [1, 2]}, "intercept": 1, "noise_var": 0}, [3], [[9]]),
        ({"coef": {"alpha": [1, 2]}, "noise_var": [0, 1]}, [1, 2], [[2, 4], [4, 9]]),
        ({"coef": {"alpha": np.float32(2)}, "noise_var": np.array(1)}, [2], [[9]]),
    ],
)
def test_short_forms(pair, keys, mean, var):
    pair.add_node("x", **keys)
    node = pair.adjust()["x"]
    assert_allclose(node.mean, mean, atol=1e-12)
    assert_allclose(node.var, var, atol=1e-12)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"coef": {"Alpha": 1}, "noise_var": 1}, "'Alpha' is not a node. Did you mean 'alpha'"),
        ({"coef": {"x": 1}, "noise_var": 1}, "cycle: x → x"),
        ({"coef": {"alpha": 1}}, "noise_var is missing"),
        ({"coef": {"alpha": 1}, "var": 1}, "var cannot go with coef"),
        ({"coef": ["alpha"], "noise_var": 1}, "must map each parent"),
        ({"var": 1}, "mean is missing"),
        ({"mean": 0, "var": 1, "sd": 1}, "sd cannot go with var"),
        ({"mean": [0, 0], "var": 1, "corr": 0.2}, "corr needs sd"),
        ({"mean": [0, 0], "sd": 1, "corr": 1.2}, "not between"),
        ({"mean": [0, 0], "var": [1, 1, 1]}, "var is a list of 3, but must be 2 × 2"),
        ({"mean": [0, 0], "var": [[1, 0], [1]]}, "different lengths"),
        ({"mean": 0, "var": 1, "cov": {"v": [1, 2, 3]}}, "cov for 'v' is a list of 3"),
        ({"mean": np.nan, "var": 1}, "mean holds nan"),
        ({"mean": 0, "var": np.inf}, "var holds inf"),
        ({"mean": 0, "var": 10**400}, "var holds inf"),
        ({"mean": "1", "var": 1}, "'1', which is not a number"),
        ({"mean": True, "var": 1}, "not a number"),
        ({"mean": 0, "var": -1}, "cannot be negative"),
        ({"mean": [0, 0], "var": [[1, 0.5], [0.4, 1]]}, "not symmetric: it has 0.5 in row 1, column 2, but 0.4"),
        ({"mean": [0, 0], "var": [[1, 2], [2, 1]]}, r"x\[0\] − x\[1\] would have the negative variance -2"),
        ({"mean": [0, 0], "var": [[0, 1e-9], [1e-9, 1]]}, "incoherent"),
        ({"mean": 0, "var": 2, "cov": {"alpha": 3}}, "x − alpha would have the negative variance -2"),
        ({"mean": 0, "var": 100, "cov": {"v": [0.1, 0.2]}}, "cov is incoherent.*left.*right"),
        ({"mean": [0, 0], "var": 1, "elements": ["a", "a"]}, "different names"),
        ({"mean": 0, "var": 1, "pos": [1]}, "two numbers"),
        ({"mean": 0, "var": 1, "sample": 0}, "at least 1"),
        ({"mean": np.zeros(10_001), "var": 1}, "10,001 elements"),
    ],
)
def test_a_bad_node_is_named_and_changes_nothing(pair, keys, message):
    before = pair.to_dict()
    with pytest.raises(bl.ModelError, match=message) as caught:
        pair.add_node("x", **keys)
    assert caught.value.node == "x"
    assert pair.to_dict() == before


def test_names_are_distinct_text(pair):
    for name, message in [("alpha", "already"), ("", "not empty"), (3, "must be text")]:
        with pytest.raises(bl.ModelError, match=message):
            pair.add_node(name, mean=0, var=1)


def test_a_cycle_is_named_along_its_arcs():
    nodes = {child: {"coef": {parent: 1}, "noise_var": 1} for parent, child in ["ca", "ab", "bc", "cd"]}
    with pytest.raises(bl.ModelError, match="a → b → c → a"):
        bl.Diagram.from_dict({"nodes": nodes})


def test_add_nodes_is_add_node_many_times():
    rng, names = np.random.default_rng(0), [f"x{i}" for i in range(40)]
    parents = [[["p", "q", *names][j] for j in rng.choice(i + 2, 2, replace=False)] for i in range(40)]
    coef, intercept = rng.normal(size=(40, 2, 3, 3)) / 3, rng.normal(size=(40, 3))
    bulk, single = bl.Diagram(), bl.Diagram()
    for diagram in (bulk, single):
        diagram.add_nodes(["p", "q"], intercept=[1, 2, 3], noise_var=np.eye(3))
    bulk.add_nodes(np.array(names), np.array(parents), coef=coef, intercept=intercept, noise_var=np.diag([1, 0, 2]))
    for name, own, blocks, constant in zip(names, parents, coef, intercept, strict=True):
        single.add_node(name, coef=dict(zip(own, blocks, strict=True)), intercept=constant, noise_var=[1, 0, 2])
    coef[:] = 0  # the diagram must not share the caller's arrays
    assert bulk.to_dict() == single.to_dict()
    assert bulk.adjust({"x39": [1, 2, 3]}).to_dict() == single.adjust({"x39": [1, 2, 3]}).to_dict()


@pytest.mark.parametrize(
    ("names", "parents", "keys", "message"),
    [
        (["a", "a"], None, {}, "already a node named 'a'"),
        (["a", "alpha"], None, {}, "already a node named 'alpha'"),
        (["a", "b"], [["b"], ["alpha"]], {"coef": 1}, "'a': parents must come before"),
        (["a", "b"], [["alpha"], ["alpa"]], {"coef": 1}, "'b'.*Did you mean 'alpha'"),
        (["a", "b"], [["alpha"]], {"coef": 1}, "2 rows"),
        (["a", "b"], [["alpha"], ["v"]], {"coef": 1}, "of one size"),
        (["a"], [["alpha", "alpha"]], {"coef": [1, 1]}, "twice"),
        (["a", "b"], [["v"], ["v"]], {"coef": np.ones((3, 1, 2, 2))}, "3 entries"),
        (["a", "b"], [["v"], ["v"]], {"coef": np.ones((2, 2))}, "must be"),
        (["a", "b"], None, {"noise_var": [np.eye(2), [[1, 3], [3, 1]]]}, "'b': noise_var is incoherent"),
        (["a", "b"], None, {"intercept": [[0], [np.nan]]}, "'b': intercept holds nan"),
    ],
)
def test_bad_nodes_in_bulk_change_nothing(pair, names, parents, keys, message):
    before = pair.to_dict()
    with pytest.raises(bl.ModelError, match=message):
        pair.add_nodes(names, parents, **{"noise_var": 1} | keys)
    assert pair.to_dict() == before


@pytest.mark.parametrize("shape", ["lattice", "band", "star"])
def test_moments_and_regressions_mix_one_by_one(shape):
    model, diagram = simulate(0, 400, shape), bl.Diagram()
    for i, (name, moments) in enumerate(by_moments(model)["nodes"].items()):
        diagram.add_node(name, **(moments if i % 7 == 0 else model["nodes"][name]))
    dense, analysis = Dense(model), diagram.adjust(model["data"])
    assert_allclose(analysis.joint(list(diagram)).var, dense.given(dense.observed)[1], atol=1e-8)


def test_moments_on_far_apart_parents_of_a_long_chain():
    names, diagram = [f"x{t}" for t in range(1500)], bl.Diagram()
    diagram.add_node("x0", mean=0, var=1)
    diagram.add_nodes(names[1:], names[:-1], coef=1, noise_var=1)
    for late, early in [(1499, 1400), (700, 3), (1200, 0)]:
        cov = {f"x{late}": late - early, f"x{early}": 0}  # those of x_late − x_early
        diagram.add_node(f"d{late}", mean=0, var=late - early, cov=cov)
        assert diagram.adjust({f"x{late}": 5, f"x{early}": 2})[f"d{late}"].mean == pytest.approx([3])


def test_the_graph_is_a_frozen_view_and_an_analysis_is_a_snapshot(glucose):
    analysis = glucose.adjust()
    assert list(glucose.graph.predecessors("G")) == ["D0", "D2"]
    with pytest.raises(nx.NetworkXError):
        glucose.graph.add_edge("G", "D0")
    glucose.add_node("Rise", coef={"G": [-1, 1]}, noise_var=0)
    analysis["G"].mean[:] = 0
    assert ("Rise" in glucose.graph, "Rise" in analysis) == (True, False)
    assert_array_equal(analysis["G"].mean, analysis.means(["G"])[0])
    assert glucose.adjust()["Rise"].mean == pytest.approx(np.diff(analysis["G"].mean))


@pytest.mark.parametrize("suffix", ["yaml", "json"])
def test_a_saved_diagram_gives_the_same_bits(tmp_path, suffix):
    model, diagram = simulate(1, 30, singular=0.3), bl.Diagram("β")
    for i, (name, moments) in enumerate(by_moments(model)["nodes"].items()):
        diagram.add_node(name, **(moments if i % 2 else model["nodes"][name]))
    diagram.data = model["data"]
    diagram.save(tmp_path / f"model.{suffix}")
    again = bl.load(tmp_path / f"model.{suffix}")
    assert again.to_dict() == diagram.to_dict()
    assert again.adjust().to_dict() == diagram.adjust().to_dict()
