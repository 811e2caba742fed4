"""Numbers from files reach the elements that they are labelled for."""

import numpy as np
import pandas as pd
import pytest

import bldiagram as bl

NUMBERED = ",1,2,3\n1,1,0,0\n2,0,4,0\n3,0,0,9"
AGES = "P: {elements: [60, 61, 62], mean: 0, var: 1}"


@pytest.fixture
def load(saved):
    def load(model, **tables):
        for name, text in tables.items():
            saved(f"{name}.csv", text)
        return bl.load(saved("m.yaml", model))

    return load


def prior(diagram, names):
    return diagram.adjust({}, {}).joint(names)


@pytest.mark.parametrize(
    ("elements", "text", "variances"),
    [
        ("[3, 2, 1]", NUMBERED, [9, 4, 1]),
        ("[3, 2, 1]", NUMBERED.replace(",1,2,3", ",V1,V2,V3"), [9, 4, 1]),
        ("[a, b, c]", NUMBERED, [1, 4, 9]),
        ("[61, 60]", "age,60,61\n60,1,0\n61,0,4", [4, 1]),
        ("[61, 60]", "60,61\n1,0\n0,4", [4, 1]),
        ("[61, 60]", "60,1,0\n61,0,4", [4, 1]),
        ("[61, 60]", "age,var\n60,1\n61,4", [4, 1]),
        ("[b, a]", "name,0\na,1\nb,4", [4, 1]),
        ("[a, b]", "0,1\n1,0\n0,4", [1, 4]),
        ("[a, b, c]", "0\n10\n20\n30", [10, 20, 30]),
        ("[a, b, c]", "0\n10\n20", [0, 10, 20]),
        ("[1, 2, 3]", "3,1,2", [3, 1, 2]),
        ("[1, 2, 3]", "3\n1\n2", [3, 1, 2]),
    ],
)
def test_labels_that_are_numbers(load, elements, text, variances):
    diagram = load(f"nodes: {{X: {{elements: {elements}, mean: 0, var: {{file: v.csv}}}}}}", v=text)
    np.testing.assert_allclose(prior(diagram, ["X"]).var, np.diag(variances))


def test_numbered_files_in_different_orders(load):
    tables = {"v": NUMBERED, "mean": pd.Series([30, 10, 20], [3, 1, 2]).to_csv(), "c": ",3,1,2\nq,1,0,0"}
    joint = prior(load("joint: {mean: {file: mean.csv}, var: {file: v.csv}}", **tables), list("123"))
    assert (joint.mean.tolist(), joint.var.diagonal().tolist()) == ([10, 20, 30], [1, 4, 9])
    diagram = load("nodes: {X: {mean: 0, var: {file: v.csv}}, Y: {coef: {X: {file: c.csv}}, noise_var: 0}}")
    assert prior(diagram, ["Y"]).var.item() == 9


@pytest.mark.parametrize("text", ["61,60,62\n0.02,0.01,0.03", "age,rate\n61,0.02\n60,0.01\n62,0.03"])
def test_a_block_is_matched_to_numbered_elements(load, text):
    diagram = load(f"nodes: {{{AGES}, Y: {{coef: {{P: {{file: c.csv}}}}, noise_var: 1}}}}", c=text)
    assert diagram.to_dict()["nodes"]["Y"]["coef"]["P"] == [0.01, 0.02, 0.03]


def test_data_that_start_with_0_go_by_the_size_of_their_node(load):
    model = f"nodes: {{{AGES}, Y: {{coef: {{P: 1}}, noise_var: 1}}}}\ndata: {{Y: {{file: d.csv}}}}"
    assert load(model, d="0\n3\n1").data == load(model, d="0\n0\n3\n1").data == {"Y": [0, 3, 1]}


@pytest.mark.parametrize(
    ("node", "text", "words"),
    [
        ("mean: {file: t.csv}, var: 1", pd.Series([10, 20, 30]).to_csv(index=False), "a header or values"),
        ("elements: [1, 2], mean: 0, var: {file: t.csv}", "2,1\n1,2", "a header or values"),
        ("elements: [3, 2, 4], mean: 0, var: {file: t.csv}", NUMBERED, "nothing labelled '4'"),
        ("elements: [1, 2], mean: 0, var: {kernel: {inputs: {file: t.csv}}}", "t,x\n1,5\n2,6", "labels or values"),
        ("elements: [A, B], mean: {file: t.csv, column: x}, var: 1", "x\n1\n\n2", "row 3 is blank"),
        ("mean: {file: t.csv}, var: 1", "1\n\n2\n3", "row 2 is blank"),
        (
            "elements: [A, B, C], mean: {file: t.csv, column: x}, var: 1",
            "a,b,x\nC,B,1\nA,C,2\nB,A,3",
            "'a' and 'b' each hold",
        ),
    ],
)
def test_what_could_be_read_two_ways_is_refused(load, node, text, words):
    with pytest.raises(bl.ModelError, match=words):
        load(f"nodes: {{X: {{{node}}}}}", t=text)


def test_chosen_columns_are_matched_by_a_column_of_names(load):
    model = """
    nodes:
      X: {elements: [A, B, C], mean: &d {file: t.csv, column: depth}, var: {file: t.csv, columns: [C, A, B]}}
      Y: {coef: {X: *d}, noise_var: 1}
      Z: {elements: [3, 2, 1], mean: {file: n.csv, column: depth}, var: 1}
    data: {X: *d}
    """
    diagram = load(model, t="site,depth,A,B,C\nC,3,0,0,9\nA,1,1,0,0\nB,2,0,4,0", n=",depth\n1,10\n2,20\n3,30")
    nodes = diagram.to_dict()["nodes"]
    assert nodes["X"]["mean"] == nodes["Y"]["coef"]["X"] == diagram.data["X"] == [1, 2, 3]
    assert prior(diagram, ["X"]).var.diagonal().tolist() == [1, 4, 9]
    assert nodes["Z"]["mean"] == [30, 20, 10]


@pytest.mark.parametrize("points", ["{file: k.csv}", "{file: k.csv, columns: [x, y]}"])
def test_the_points_of_a_kernel_follow_the_elements(load, points):
    model = f"""
    nodes:
      X: {{elements: [C, A, B], mean: 0, var: {{kernel: {{inputs: &s {points}, nugget: {{file: n.csv}}}}}}}}
      Y: {{mean: 0, var: 1, cov: {{X: {{kernel: {{inputs: [[0, 1]], others: *s}}}}}}}}
      Z: {{elements: [B, C, A], mean: 0, var: 9, cov: {{X: {{kernel: {{inputs: *s}}}}}}}}
    """
    diagram = load(model, k="site,x,y\nA,0,0\nB,1,0\nC,3,0", n="A,1\nB,2\nC,3")
    a, b, c = [0, 0], [1, 0], [3, 0]
    np.testing.assert_allclose(prior(diagram, ["X"]).var, bl.kernel([c, a, b], nugget=[3, 1, 2]))
    np.testing.assert_allclose(prior(diagram, ["Y", "Z", "X"]).var[:4, 4:], bl.kernel([[0, 1], b, c, a], [c, a, b]))


def test_lengths_cannot_meet_their_columns_in_two_orders(load):
    model = """
    nodes:
      X: {mean: 0, var: {kernel: &f {inputs: &s {file: k.csv}, length: [100, 1]}}}
      Y: {mean: 0, var: 1, cov: {X: {kernel: {<<: *f, inputs: {file: k2.csv}, others: *s}}}}
    """
    with pytest.raises(bl.ModelError, match=r"same lengths .* columns: \[x, y\]"):
        load(model, k="x,y\n0,0\n10,3", k2="y,x\n1,5")
    mended = load(model.replace("k2.csv", "k2.csv, columns: [x, y]"))
    expected = bl.kernel([[5, 1]], [[0, 0], [10, 3]], length=[100, 1])
    np.testing.assert_allclose(prior(mended, ["Y", "X"]).var[:1, 1:], expected)
