"""Samples against their members written out, and variance learning against simulation."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import bldiagram as bl

MEAN, COV = np.array([4.16, 6.25]), np.array([[0.62, 0.30], [0.30, 0.43]])
VAR = np.array([[1.12, 0.72], [0.72, 2.43]])


@pytest.fixture
def patients():
    return bl.Exchangeable(mean=MEAN, var=VAR, cov=COV, elements=["fasting", "later"])


def written_out(rows, residual_var=VAR - COV):
    diagram, names = bl.Diagram(), [f"x{i}" for i in range(len(rows))]
    diagram.add_node("M", mean=MEAN, var=COV)
    diagram.add_nodes([*names, "X"], ["M"] * (len(rows) + 1), coef=1, noise_var=residual_var)
    return diagram.adjust(dict(zip(names, rows, strict=True)))


def assert_same(first, second, names=("M", "X")):
    assert_allclose(first.discrepancy, second.discrepancy)
    assert_allclose(first.means(names), second.means(names))
    assert_allclose(first.vars(names), second.vars(names), atol=1e-12)


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_a_sample_is_its_members(patients, gaps):
    rng = np.random.default_rng(0)
    rows = np.where(rng.random((25, 2)) < gaps, np.nan, rng.normal(5, 1, (25, 2)))
    assert_same(patients.adjust(rows), written_out(rows))
    assert_same(patients.adjust(pd.DataFrame(rows[:, ::-1], columns=["later", "fasting"])), written_out(rows))


@pytest.mark.parametrize(
    "keys", [{"coef": {"M": 1}, "noise_var": np.ones((2, 2))}, {"mean": MEAN, "var": COV + 1, "cov": {"M": COV}}]
)
def test_a_sample_node_with_singular_noise_in_a_file(tmp_path, keys):
    rows = np.array([[1.0, 2.5], [3.0, 4.5], [7.0, 8.5]])
    diagram = bl.Diagram()
    diagram.add_node("M", mean=MEAN, var=COV)
    diagram.add_node("S", sample=3, **keys)
    diagram.data = {"S": rows}
    diagram.save(tmp_path / "sample.yaml")
    assert_same(bl.load(tmp_path / "sample.yaml").adjust(), written_out(rows, np.ones((2, 2))), ["M"])
    assert diagram.adjust({})["M"].resolution == 0
    with pytest.raises(bl.DataError, match="exact relation"):
        diagram.adjust({"S": rows + np.eye(3, 2)})
    with pytest.raises(bl.DataError, match="has 2 members, but the node is a sample of 3"):
        diagram.adjust({"S": rows[:2]})


@pytest.mark.parametrize("n", [1, 2, 17])
def test_canonical_structure_for_every_n(patients, n):
    mean = written_out(np.zeros((n, 2)))["M"]
    assert_allclose(patients.canonical_resolutions(n), mean.canonical_resolutions)
    assert_allclose(patients.canonical_directions, mean.canonical_directions)
    assert patients.resolution(n, "later") == pytest.approx(mean.element_resolutions[1])


@pytest.mark.parametrize("of", [None, "later", [-1, 1], {"later": 1, "fasting": -1}])
@pytest.mark.parametrize("share", [0.3, 0.9, 0.97])
def test_sample_size_is_the_least_that_will_do(patients, share, of):
    weights = [0, 1] if of == "later" else [-1, 1]
    target, n = "M" if of is None else {"h": {"M": weights}}, patients.sample_size(share, of)
    reached = [written_out(np.zeros((k, 2))).joint(target).resolution for k in (n - 1, n)]
    assert reached[0] < share <= reached[1]


def test_sample_sizes_at_the_edges(patients):
    assert bl.Exchangeable(0, 2, 1).sample_size(0.9) == 9
    assert bl.Exchangeable(0, 2, 2).sample_size(1) == 1
    with pytest.raises(bl.DiagramError, match="No sample size resolves"):
        patients.sample_size(1)
    with pytest.raises(bl.DiagramError, match="no prior variance"):
        bl.Exchangeable([0, 0], 2, [[1, 1], [1, 1]]).sample_size(0.5, of=[1, -1])
    with pytest.raises(bl.ModelError, match="var − cov is incoherent"):
        bl.Exchangeable(0, 1, 2)
    assert "sample size" in patients.plot().svg


def test_a_variance_by_the_textbook_formula():
    values, n = np.array([1.0, 4, 2, 8, 5]), 5
    noise = 30 / n + 2 * (2 + 4**2) / (n * (n - 1))
    learned = bl.learn_variance(values, expected=4, var_of_variance=2, var_of_products=30)
    assert learned.adjusted[0, 0] == pytest.approx((2 * values.var(ddof=1) + noise * 4) / (2 + noise))
    known = bl.learn_variance(values, 4, 2, var_of_products=30, mean=3)
    assert known.adjusted[0] == pytest.approx(bl.Exchangeable(4, 32, 2).adjust((values - 3) ** 2)["M"].mean)


@pytest.mark.parametrize("mean", [None, 0])
def test_a_matrix_is_shrunk_by_the_share_that_simulation_finds_best(mean):
    rng, n, freedom, runs = np.random.default_rng(0), 6, 5, 100_000
    draws = rng.normal(size=(runs, freedom, 2)) @ np.linalg.cholesky(VAR).T
    truth = draws.transpose(0, 2, 1) @ draws / freedom
    rows = rng.normal(size=(runs, n, 2)) @ np.linalg.cholesky(truth).transpose(0, 2, 1)
    residuals = rows - (rows.mean(axis=1, keepdims=True) if mean is None else 0)
    sample = residuals.transpose(0, 2, 1) @ residuals / (n - (mean is None))
    scale = np.outer(VAR.diagonal(), VAR.diagonal())
    best = ((truth - VAR) * (sample - VAR) / scale).sum() / ((sample - VAR) ** 2 / scale).sum()
    wishart = (np.einsum("ik,jl", VAR, VAR) + np.einsum("il,jk", VAR, VAR)) / freedom
    learned = bl.learn_variance(rows[0], VAR, wishart, kurtosis=3, mean=mean)
    assert learned.resolution == pytest.approx(best, rel=0.02)
    assert_allclose(learned.sample, sample[0])


def test_a_learned_matrix_ignores_units_and_stays_non_negative():
    rows, units = np.array([[1.0, 9], [5, -3]]), np.array([1e-5, 1e7])
    spread, factor = np.array([[0.3, 0.2], [0.2, 0.9]]), np.outer(units, units)
    plain = bl.learn_variance(rows, VAR, spread, var_of_products=4 * spread)
    scaled = bl.learn_variance(rows * units, VAR * factor, spread * factor**2, var_of_products=4 * spread * factor**2)
    assert_allclose(scaled.adjusted / factor, plain.adjusted)
    assert np.linalg.eigvalsh(plain.adjusted).min() > 0
    with pytest.raises(bl.DataError, match="expected variance is 0"):
        bl.learn_variance(rows, np.ones((2, 2)), spread, kurtosis=3)


def test_part_of_a_sample_keeps_its_share_of_the_discrepancy(patients):
    diagram, rows = patients.diagram(2), np.array([[1.0, 10], [9, 20]])
    partly = diagram.adjust({"sample": rows}, ignore="later")
    assert_same(partly, written_out(rows * [1, np.nan]))
    with pytest.raises(bl.DataError, match="observed already"):
        partly.adjust({"sample": rows * [np.nan, 1]})


def test_one_row_is_a_sample_s_mean():
    diagram = bl.Exchangeable(0, 2, 1).diagram(4)
    assert diagram.adjust(pd.DataFrame({"sample": [5]}))["M"].mean == pytest.approx([4])


def test_a_vague_population_keeps_its_residual():
    assert bl.Exchangeable(0, 1e13 + 1, 1e13).adjust([1])["X"].var[0, 0] == pytest.approx(2)


@pytest.mark.parametrize(("spread", "kinds"), [(2.1, []), (2.2, ["sample"])])
def test_two_members_more_than_three_sds_apart_are_flagged(spread, kinds):
    assert [flag.kind for flag in bl.Exchangeable(0, 2, 1).adjust([-spread, spread]).warnings] == kinds
