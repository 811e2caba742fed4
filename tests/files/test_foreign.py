import json

import numpy as np
import pytest

import bldiagram as bl


def network():
    return {
        "nodes": ["y.1", "2"],
        "arcs": [["2", "y.1"]],
        "cpds": {
            "2": {"coefficients": {"(Intercept)": [1]}, "variance": [4], "parents": []},
            "y.1": {"coefficients": {"2": [3], "(Intercept)": [-1]}, "variance": [1e-05], "parents": ["2"]},
        },
    }


def test_pgmpy_networks_hold_residual_variances(saved):
    joint = bl.load(saved("n.json", json.dumps(network()))).adjust().beliefs.joint(["2", "y.1"])
    np.testing.assert_allclose(joint.mean, [1, 2])
    np.testing.assert_allclose(joint.var, [[4, 12], [12, 36.00001]], rtol=1e-14)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda n: n["arcs"].clear(), "no arc from it"),
        (lambda n: n["arcs"].append(["y.1", "2"]), "not among the parents"),
        (lambda n: n["nodes"].append("z"), "no entry in cpds"),
        (lambda n: n["nodes"].pop(), "not listed"),
        (lambda n: n["cpds"]["2"]["coefficients"].update(z=[1]), "needs coefficients for just"),
        (lambda n: n["cpds"]["2"].update(variance=[1, 2]), "list of one number"),
        (lambda n: n["cpds"]["2"].update(variance=[-1]), "negative"),
        (lambda n: n["cpds"]["2"].update(std=[1]), "no key 'std'"),
    ],
)
def test_a_pgmpy_file_that_disagrees_with_itself_is_refused(saved, change, words):
    content = network()
    change(content)
    with pytest.raises(bl.ModelError, match=rf"n\.json, line \d+: .*{words}"):
        bl.load(saved("n.json", json.dumps(content, indent=1)))


def test_equations_hold_standard_deviations(saved):
    text = """
    # in any order
    C = 9 + 2A - 1.5*B + A -+1 [0.5]  # terms add up
    A=4.5[3]
    B = 1e-05A +
        -2
        [1e-05]
    E = -C[0]
    """
    assert bl.load(saved("m.sem", text)).to_dict()["nodes"] == {
        "C": {"coef": {"A": 3, "B": -1.5}, "intercept": 8, "noise_var": 0.25},
        "A": {"mean": 4.5, "var": 9},
        "B": {"coef": {"A": 1e-5}, "intercept": -2, "noise_var": 1e-5 * 1e-5},
        "E": {"coef": {"C": -1}, "intercept": 0, "noise_var": 0},
    }


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("B = A", "not an equation"),
        ("B = A [1] + 2", "not an equation"),
        ("B = A [-1]", "not an equation"),
        ("B = A*E [1]", "not understood"),
        ("B = A^2 [1]", "not understood"),
        ("B = 1,5A [1]", "not understood"),
        ("B = A E [1]", "not understood"),
        ("B = A + [1]", "not understood"),
        ("B = 2E+3 [1]", "exponent or the node 'E'"),
        ("B = Z [1]", "'Z' is not a node"),
        ("A = 2 [1]", "already"),
    ],
)
def test_a_line_that_is_not_understood_is_an_error(saved, line, words):
    with pytest.raises(bl.ModelError, match=f"line 3: .*{words}"):
        bl.load(saved("m.sem", f"A = 1 [1]\nE = 1 [1]\n{line}\n"))
