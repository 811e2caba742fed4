"""Kinematics, comparison, and the link to ordinary conditioning."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracle import Dense, inverse
from scipy.linalg import eigh
from simulated import simulate

import bldiagram as bl

VAR = np.array([[1, 0.5, 0.2], [0.5, 1, 0.5], [0.2, 0.5, 1]])


@pytest.fixture
def three():
    return bl.Diagram.from_joint(["a", "b", "c"], [1, 2, 3], VAR)


def test_the_published_revision(three):
    first = three.revise({("b", "c"): ([2.2, 2.8], [[0.5, 0.1], [0.1, 0.6]])})["a"]
    assert (first.mean[0].round(3), first.var[0, 0].round(3)) == (1.12, 0.884)


@pytest.mark.parametrize("factor", [0, 0.3, 1, 40])
@pytest.mark.parametrize("seed", range(4))
def test_one_revision_follows_the_formula(seed, factor, any_cliques):
    model, names = simulate(seed, 14, singular=0.5 * (seed % 2)), ("n9", "n2", "n3")
    dense = Dense(model)
    own = dense.elements(names)
    var = dense.var[np.ix_(own, own)]
    gain, change = dense.var[:, own] @ inverse(var)[0], var @ np.linspace(-1, 1, len(own))
    new_var = factor * var + np.outer(change, change)
    revised = bl.Diagram.from_dict(model).revise({names: (dense.mean[own] + change, new_var)})
    joint = revised.joint(list(model["nodes"]))
    assert_allclose(joint.mean, dense.mean + gain @ change, atol=1e-7)
    assert_allclose(joint.var, dense.var + gain @ (new_var - var) @ gain.T, atol=1e-7)
    assert_allclose(revised["n9"].var, new_var[: len(dense.at["n9"]), : len(dense.at["n9"])], atol=1e-7)


def test_several_revisions_add_their_precisions_in_any_order(three):
    revisions = {"a": (1.5, 0.4), "c": (2, 1.3), ("a", "b"): ([0, 1], [0.5, 0.5])}
    singly = [three.revise({key: value}).joint(["a", "b", "c"]) for key, value in revisions.items()]
    precision = sum(np.linalg.inv(one.var) for one in singly) - 2 * np.linalg.inv(VAR)
    pull = sum(np.linalg.solve(one.var, one.mean) for one in singly) - 2 * np.linalg.solve(VAR, [1, 2, 3])
    for order in (revisions, dict(reversed(revisions.items()))):
        joint = three.revise(order).joint(["a", "b", "c"])
        assert_allclose(joint.var, np.linalg.inv(precision))
        assert_allclose(joint.mean, np.linalg.solve(precision, pull))


def test_a_revision_to_no_variance_is_an_observation(three):
    revised, limit = (three.revise({"b": (4, var), "c": (2, 1.5)}).joint(["a", "b", "c"]) for var in (0, 1e-12))
    assert_allclose(revised.mean, limit.mean)
    assert_allclose(revised.var, limit.var, atol=1e-10)
    assert_allclose(three.revise({"b": (4, 0), "c": (2, 0)})["a"].mean, three.adjust({"b": 4, "c": 2})["a"].mean)


def test_revising_after_data_keeps_the_data(three):
    revised = three.adjust({"c": 5}).revise({"b": (4, 0)})
    assert_allclose(revised["a"].mean, three.adjust({"b": 4, "c": 5})["a"].mean)


@pytest.mark.parametrize(
    ("revisions", "message"),
    [
        ({"a": (0, 50), "b": (0, 50)}, "cannot be combined"),
        ({"a": (0, 0), "twice": (1, 0)}, "two different values"),
        ({("a", "twice"): ([0, 0], 1)}, "known for certain"),
        ({("a", "twice"): ([1, 3], 0)}, "known for certain"),
        ({"a": (0, -1)}, "negative"),
        ({"a": 3}, "must be a pair"),
    ],
)
def test_revisions_that_cannot_hold(three, revisions, message):
    three.add_node("twice", coef={"a": 2}, noise_var=0)
    with pytest.raises(bl.DataError, match=message):
        three.revise(revisions)


def test_comparison_is_the_generalised_eigenproblem(three):
    other = np.array([[3, 0.1, 0], [0.1, 0.2, 0], [0, 0, 1]])
    backwards = bl.Diagram.from_joint(["c", "b", "a"], [3, 2, 2], other[::-1, ::-1])
    comparison = bl.compare(three, backwards)
    ratios, directions = eigh(other, VAR, eigvals_only=True), comparison.directions
    assert_allclose(comparison.variance_ratios, sorted(ratios, key=lambda ratio: -abs(np.log(ratio))))
    assert_allclose(directions.T @ VAR @ directions, np.eye(3), atol=1e-12)
    assert_allclose(directions.T @ other @ directions, np.diag(comparison.variance_ratios), atol=1e-12)
    assert_allclose(comparison.mean_shifts, directions[0])


def test_comparison_of_singular_variances_in_mixed_units():
    comparison = bl.compare((0, [1e12, 0, 1e-12, 0, 1]), (0, [0, 5, 3e-12, 0, 1e-16]))
    assert_allclose(sorted(comparison.variance_ratios), [0, 1e-16, 3, np.inf])


def test_adjusting_by_a_partition_is_conditioning():
    rng = np.random.default_rng(0)
    chances, outcomes, cell = rng.dirichlet(np.ones(12)), rng.normal(size=12), np.arange(12) % 3
    table = np.c_[np.eye(3)[cell], outcomes]
    mean, var = chances @ table, np.cov(table.T, aweights=chances, ddof=0)
    diagram = bl.Diagram.from_joint({"cell": 3, "x": 1}, mean, var)
    for k in range(3):
        expected = np.average(outcomes[cell == k], weights=chances[cell == k])
        assert diagram.adjust({"cell": np.eye(3)[k]})["x"].mean[0] == pytest.approx(expected)


@pytest.mark.parametrize("seen", "abc")
def test_a_revision_that_changes_nothing_is_taken(three, seen):
    analysis = three.adjust({seen: 1})
    present = analysis.joint(["a", "b", "c"])
    revised = analysis.revise({("a", "b", "c"): (present.mean, present.var)}).joint(["a", "b", "c"])
    assert_allclose(revised.var, present.var, atol=1e-12)


def test_revisions_agree_to_the_rounding_of_large_means():
    diagram = bl.Diagram()
    diagram.add_node("a", mean=1e8, var=1)
    diagram.add_node("b", coef={"a": 3}, noise_var=0)
    assert diagram.revise({"a": (1e8 + 0.1, 0), "b": (3 * (1e8 + 0.1), 0)})["a"].mean == pytest.approx(
        [1e8 + 0.1], 1e-14
    )


def test_comparison_sees_past_a_vague_prior_and_qualified_names():
    diagrams = [bl.Diagram(), bl.Diagram()]
    for diagram, noise in zip(diagrams, (1, 4), strict=True):
        diagram.add_node("x", mean=0, var=1e14)
        diagram.add_node("y", coef={"x": 1}, noise_var=noise)
    assert_allclose(bl.compare(*diagrams).variance_ratios, [4, 1], rtol=1e-6)
    analysis = bl.Exchangeable([0, 0], [2, 10], [1, 1], elements=["a", "b"]).adjust([[1, 2], [3, 4]])
    assert_allclose(bl.compare(analysis, analysis["M"], targets="M").variance_ratios, 1)
