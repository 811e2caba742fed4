"""Many cases against one adjustment each."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from oracle import Dense
from simulated import simulate

import bldiagram as bl
from bldiagram.engine import cases


def simulated_cases(model, diagram, count, gaps):
    dense, rng = Dense(model), np.random.default_rng(0)
    values, vectors = np.linalg.eigh(dense.noise_var)
    noise = rng.normal(size=(count, len(values))) * np.sqrt(values * (values > 1e-9)) @ vectors.T
    draws = np.linalg.solve(dense.to_noise, (dense.intercept + noise).T).T
    table = pd.DataFrame(draws, columns=diagram.adjust({}).joint(list(diagram)).elements)
    table = table.iloc[:, rng.permutation(dense.observed)]
    return table.mask(rng.random(table.shape) < gaps)


@pytest.fixture(params=["one pass", "a pass a pattern"])
def either_route(request, monkeypatch):
    if request.param != "one pass":
        monkeypatch.setattr(cases, "_MOST_READINGS", 0)


@pytest.mark.parametrize("gaps", [0, 0.2, 0.9])
@pytest.mark.parametrize(("seed", "singular"), [(0, 0), (1, 0.6), (2, 0.6)])
def test_each_row_is_its_own_adjustment(seed, singular, gaps, either_route):
    model = simulate(seed, 12, singular=singular, observed=0.6)
    diagram = bl.Diagram.from_dict(model)
    table, seen = simulated_cases(model, diagram, 30, gaps), []
    results = diagram.adjust_many(table, progress=lambda *state: seen.append(state))
    assert seen[-1] == (30, 30)
    for (_, row), (_, got) in zip(table.iterrows(), results.iterrows(), strict=True):
        analysis = diagram.adjust(row.to_dict())
        want = analysis.joint(list(diagram))
        assert_allclose(got[[f"{label} mean" for label in want.elements]], want.mean, atol=1e-8)
        assert_allclose(got[[f"{label} sd" for label in want.elements]], want.sd, atol=1e-8)
        assert_allclose(got[["discrepancy", "expected"]], analysis.discrepancy, atol=1e-8)


@pytest.fixture
def balance():
    diagram = bl.Diagram()
    diagram.add_nodes(["a", "b"], noise_var=1e12)
    diagram.add_node("total", coef={"a": 1, "b": 1}, noise_var=0)
    return diagram


def test_a_contradictory_row_is_named(balance, either_route):
    table = pd.DataFrame({"who": ["x", "y", "z"], "a": [1, None, 1], "b": [2, 2, 2], "total": [3, 9, 4]})
    with pytest.raises(bl.DataError, match=r"'z'.*total − b − a = 0.*miss it by 1"):
        balance.adjust_many(table, id="who")
    results = balance.adjust_many(table[:2].set_index(pd.Index([7, 5])), id="who", nodes="a")
    assert list(results.columns) == ["who", "a mean", "a sd", "discrepancy", "expected"]
    assert results.loc[5, ["who", "a mean", "a sd"]].tolist() == ["y", pytest.approx(7), 0]


def test_a_dask_table_stays_lazy_and_runs_on_a_cluster(balance):
    dd, distributed = pytest.importorskip("dask.dataframe"), pytest.importorskip("distributed")
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": np.arange(400), "a": rng.normal(size=400), "total": rng.normal(size=400)})
    table.loc[::3, "a"] = np.nan
    lazy = balance.adjust_many(dd.from_pandas(table, npartitions=5), id="id")
    broken = balance.adjust_many(dd.from_pandas(table.assign(b=0.0), npartitions=5), id="id")
    assert lazy.npartitions == 5
    cluster = distributed.LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster):
        pd.testing.assert_frame_equal(lazy.compute(), balance.adjust_many(table, id="id"))
        with pytest.raises(bl.DataError, match="exact relation"):
            broken.compute()
