"""pandas objects whose labels come in another order than the elements."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bldiagram as bl

MEAN = pd.Series({"b": 20.0, "a": 10.0})
VAR = pd.DataFrame([[4, 1], [1, 1.0]], index=["b", "a"], columns=["b", "a"])
ONLY_B = pd.Series({"b": 1, "a": 0})


@pytest.fixture
def pair():
    diagram = bl.Diagram()
    diagram.add_node("X", mean=MEAN, var=VAR, elements=pd.Index(["a", "b"]))
    return diagram


def test_a_node_s_keys_and_blocks(pair):
    pair.add_node("Y", coef={"X": ONLY_B}, noise_var=0)
    pair.add_node("Z", intercept=MEAN, coef={"X": VAR.loc[["a", "b"]]}, noise_var=VAR.loc[["a", "b"], ["a", "b"]])
    analysis = pair.adjust()
    assert_allclose(analysis["X"].var, [[1, 1], [1, 4]])
    assert_allclose([analysis["Y"].mean, analysis.joint({"t": {"X": ONLY_B}}).mean], 20)
    assert analysis["Z"].elements == ("b", "a")
    assert_allclose(analysis["Z"].mean, [20 + 90, 10 + 30])


def test_labels_that_do_not_fit_are_refused(pair):
    with pytest.raises(bl.ModelError, match="labelled 'b' and 'c', but must be labelled 'a' and 'b'"):
        pair.add_node("Y", coef={"X": ONLY_B.rename({"a": "c"})}, noise_var=0)
    with pytest.raises(bl.ModelError, match="labels that cannot be matched"):
        pair.add_node("Y", mean=[0, 0], var=[VAR["b"], VAR["a"]])
    with pytest.raises(bl.DataError, match="labels that cannot be matched"):
        bl.Exchangeable(MEAN, 2 * VAR, VAR).adjust([ONLY_B, MEAN])
    with pytest.raises(bl.ModelError, match="others is labelled"):
        bl.kernel(VAR, VAR.rename(columns={"a": "c"}))


def test_many_nodes_at_once():
    diagram = bl.Diagram()
    diagram.add_nodes(["a", "b"], intercept=MEAN, noise_var=MEAN / 10)
    diagram.add_nodes(["p", "q"], intercept=MEAN, noise_var=VAR, elements=["a", "b"])
    analysis = diagram.adjust()
    assert_allclose([analysis.means(["a", "b"]).ravel(), 10 * analysis.vars(["a", "b"]).ravel()], [[10, 20]] * 2)
    assert_allclose(analysis["q"].var, [[1, 1], [1, 4]])
    with pytest.raises(bl.ModelError, match="a number for each node, or one for each element"):
        diagram.add_nodes(["x", "y"], intercept=[1, 2], noise_var=1)


def test_the_methods():
    population = bl.Exchangeable([0, 0], [2, 10], [1, 1], elements=["a", "b"])
    assert population.sample_size(0.9, of=ONLY_B) == 81
    in_order = VAR.loc[["a", "b"], ["a", "b"]]
    assert_allclose(bl.compare((MEAN, VAR), (MEAN[::-1], in_order)).variance_ratios, 1)
    rows, keys = [[1, 2], [3, 9], [0, 1]], {"kurtosis": 3, "elements": ["a", "b"]}
    by_name, by_place = (bl.learn_variance(rows, VAR, spread, **keys) for spread in (VAR, in_order.to_numpy()))
    assert by_name.resolution == by_place.resolution
    assert_allclose(bl.kernel(in_order, length=MEAN), bl.kernel(in_order.to_numpy(), length=np.array([10, 20])))
