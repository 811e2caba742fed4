import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, Matern, WhiteKernel

import bldiagram as bl
from bldiagram.model.kernels import kernel

VAR = np.array([[4, 1, 0.5], [1, 3, -1], [0.5, -1, 2]])
LABELLED = pd.DataFrame(VAR, list("abc"), list("abc"))


@pytest.mark.parametrize("nu", [None, 0.5, 1.5, 2.5, 0.8, 7])
def test_kernels_are_those_of_scikit_learn(nu):
    rng, length = np.random.default_rng(0), [0.5, 2, 1]
    x, y = rng.normal(size=(7, 3)), rng.normal(size=(4, 3))
    theirs = 3 * (RBF(length) if nu is None else Matern(length, nu=nu)) + WhiteKernel(0.1)
    keys = {"length": length, "var": 3, "nugget": 0.1} | ({} if nu is None else {"kind": "matern", "nu": nu})
    np.testing.assert_allclose(kernel(x, **keys), theirs(x), rtol=1e-11)
    np.testing.assert_allclose(kernel(x, y, **keys), theirs(x, y), rtol=1e-11)
    assert (kernel(x, **keys) == kernel(x, **keys).T).all()


def test_kernels_keep_their_digits_far_from_the_origin_and_far_apart():
    np.testing.assert_allclose(kernel([1e15, 1e15 + 1], length=3)[0, 1], np.exp(-1 / 18), rtol=1e-15)
    for nu in (2.5, 30):
        assert kernel([0, 1e-200, 1e200], kind="matern", nu=nu)[0].tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"length": 0}, "above 0"),
        ({"length": [1, 2]}, "length is a list of 2"),
        ({"var": -1}, "negative"),
        ({"nu": 1.5}, "only with"),
        ({"kind": "rbf"}, "kinds are"),
        ({"others": [[1, 2]]}, "2 columns"),
        ({"others": [np.nan]}, "finite"),
        ({"others": np.zeros(10_001)}, "limit"),
    ],
)
def test_a_bad_kernel_is_refused(keys, words):
    with pytest.raises(bl.ModelError, match=words):
        kernel([0, 1], **keys)


def test_kriging_from_a_file_is_a_gaussian_process(saved):
    rng = np.random.default_rng(1)
    sites, new = pd.DataFrame(rng.uniform(0, 5, (15, 3)), columns=["x", "y", "z"]), [[1, 1], [2, 4]]
    saved("sites.csv", sites.to_csv(index=False))
    text = f"""
    nodes:
      readings:
        mean: 0
        var: {{kernel: &k {{inputs: &sites {{file: sites.csv, columns: [x, y]}}, length: [1, 2], var: 4, nugget: 0.2}}}}
      field:
        mean: 0
        var: {{kernel: {{<<: *k, inputs: {new}, nugget: 0}}}}
        cov: {{readings: {{kernel: {{<<: *k, inputs: {new}, others: *sites}}}}}}
    data: {{readings: {{file: sites.csv, column: z}}}}
    """
    result = bl.load(saved("m.yaml", text)).adjust()["field"]
    process = GaussianProcessRegressor(4 * RBF([1, 2]), alpha=0.2, optimizer=None).fit(sites.values[:, :2], sites.z)
    mean, var = process.predict(new, return_cov=True)
    np.testing.assert_allclose(result.mean, mean, atol=1e-10)
    np.testing.assert_allclose(result.var, var, atol=1e-10)


@pytest.mark.parametrize(
    "text",
    [
        LABELLED.to_csv(header=False, index=False),
        LABELLED.to_csv(),
        LABELLED.to_csv(index=False),
        LABELLED.to_csv(header=False),
        LABELLED.to_csv(index_label="name"),
        LABELLED.loc[list("cab"), list("bca")].to_csv(),
        LABELLED.loc[list("cab"), list("cab")].to_csv(index=False).upper(),
        "Variances\n\n" + LABELLED.to_csv(sep=";", decimal=","),
        pd.DataFrame(VAR).to_csv(),
        pd.DataFrame(VAR, [1, 2, 3], ["V1", "V2", "V3"]).to_csv(),
    ],
)
def test_a_matrix_file_is_matched_by_its_labels(saved, text):
    saved("v.csv", text)
    diagram = bl.load(saved("m.yaml", "nodes: {X: {elements: [a, b, c], mean: 0, var: {file: v.csv}}}"))
    assert diagram.to_dict()["nodes"]["X"]["var"] == VAR.tolist()


def test_means_and_blocks_follow_the_labels_of_the_variance(saved):
    saved("v.csv", LABELLED.to_csv())
    saved("mean.csv", "name,mean\nc,3\na,1\nb,2\n")
    saved("block.csv", ",c,b,a\nq,6,5,4\np,3,2,1\n")
    saved("row.csv", "b,c,a\n2,3,1\n")
    text = """
    nodes:
      Y: {elements: [p, q], coef: {X: {file: block.csv}}, noise_var: 1}
      Z: {coef: {X: {file: row.csv}}, noise_var: 1}
      X: {mean: {file: mean.csv}, var: {file: v.csv}}
    """
    nodes = bl.load(saved("m.yaml", text)).to_dict()["nodes"]
    assert nodes["X"]["mean"] == nodes["Z"]["coef"]["X"] == [1, 2, 3]
    assert nodes["Y"]["coef"]["X"] == [[1, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (",a,b,d\na,1,0,0\nb,0,1,0\nd,0,0,1", "nothing labelled 'c'"),
        (",a\na,1\nb,0.5\nc,0.5", "in full"),
        ("1\n0,1\n0,0,1", "in full"),
        ("1,0,0\n0,,0\n0,0,1", "row 2, column '2': the cell has no value"),
        ("1,0,0\n0,1,x\n0,0,1", "row 2, column '3': 'x' is not a number"),
    ],
)
def test_a_bad_matrix_file_is_refused(saved, text, words):
    saved("v.csv", text)
    with pytest.raises(bl.ModelError, match=f"line 1: Node 'X': var: .*{words}"):
        bl.load(saved("m.yaml", "nodes: {X: {elements: [a, b, c], mean: 0, var: {file: v.csv}}}"))


def test_a_joint_specification_gives_back_its_moments(saved):
    saved("v.csv", LABELLED.to_csv())
    diagram = bl.load(saved("m.yaml", "joint: {nodes: {c: 1, P: [b, a]}, mean: [3, 2, 1], var: {file: v.csv}}"))
    joint = diagram.adjust().beliefs.joint(list("abc"))
    np.testing.assert_allclose(joint.mean, [1, 2, 3])
    np.testing.assert_allclose(joint.var, VAR)
    with pytest.raises(bl.ModelError, match=r"line 1: In joint: There is no arc"):
        bl.load(saved("m.yaml", "joint: {mean: 0, var: {file: v.csv}, arcs: [[a, b], [b, c]]}"))


@pytest.mark.parametrize("way", ["../v.csv", "..\\v.csv", "link.csv", "absolute"])
@pytest.mark.parametrize(
    "text",
    [
        "nodes: {A: {mean: 0, var: {file: 'PATH', column: A}}}",
        "repeat: {over: 'PATH', nodes: {A: {mean: 0, var: <A>}}}",
        "nodes: {A: {mean: 0, var: 7}}\ndata: 'PATH'",
    ],
)
def test_paths_stay_in_the_folder_unless_allowed(saved, way, text):
    outside = saved("v.csv", "A\n7\n")
    path = saved("inner/m.yaml", text.replace("PATH", str(outside) if way == "absolute" else way))
    (path.parent / "link.csv").symlink_to(outside)
    with pytest.raises(bl.DiagramError, match="outside the model's folder"):
        bl.load(path)
    assert bl.load(path, allow_outside=True).adjust()["A"].prior_var.item() == pytest.approx(7)


def test_content_without_a_folder_cannot_read_files(saved, monkeypatch):
    folder = saved("v.csv", "7").parent
    monkeypatch.chdir(folder)
    content = {"nodes": {"A": {"mean": 0, "var": {"file": "v.csv"}}}}
    with pytest.raises(bl.ModelError, match="folder="):
        bl.Diagram.from_dict(content)
    assert bl.Diagram.from_dict(content, folder=folder).to_dict()["nodes"]["A"]["var"] == 7


def test_pandas_heading_over_a_named_index_is_not_an_element(tmp_path):
    pd.Series({"a": 1, "b": 4}).rename_axis("name").to_csv(tmp_path / "m.csv")

    def mean(**keys):
        content = {"nodes": {"x": {"mean": {"file": "m.csv"}, "var": 1, **keys}}}
        return bl.Diagram.from_dict(content, folder=tmp_path).adjust()["x"].mean

    np.testing.assert_allclose(mean(elements=["b", "a"]), [4, 1])
    with pytest.raises(bl.ModelError, match="could be a header or values"):
        mean()
