"""Data, stages, plans and carrying on."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from oracle import Dense, assert_step, part, step
from simulated import simulate

import bldiagram as bl
from bldiagram.model import passes


@pytest.mark.parametrize(
    "data",
    [
        {"G": [None, 7]},
        {"G": (np.nan, 7.0), "D0": None},
        {"G": {"G2": 7}},
        {"G": pd.Series({"G2": 7, "G0": pd.NA})},
        {"G": np.ma.array([3, 7], mask=[True, False])},
        {"G2": 7},
        {"G.G2": 7},
        {"G[1]": np.int32(7)},
    ],
)
def test_ways_to_give_one_element(glucose, data):
    analysis = glucose.adjust(data)
    assert_allclose(analysis["G"].mean, [4.16 + 0.72 / 2.43 * 0.75, 7])
    assert [stage.nodes for stage in analysis.stages] == [("G",)]


@pytest.mark.parametrize(
    ("data", "stages", "message"),
    [
        ({"d0": 1}, None, "Did you mean 'D0'"),
        ({"G": [1, 2, 3]}, None, "a list of 3, but must be a list of 2"),
        ({"G": 1}, None, "must be a list of 2"),
        ({"G": {"G3": 1}}, None, "'G3' is not an element"),
        ({"D0": np.inf}, None, "holds inf"),
        ({"D0": "5.4"}, None, "not a number"),
        ({"G": [1, 2], "G0": 1}, None, "also given under another name"),
        (None, {"a": ["D0"], "b": ["D2", "D0"]}, "'D0' is in both stage 'a' and stage 'b'"),
        (None, {"a": ["D22"]}, "In stage 'a'.*Did you mean 'D2'"),
        (None, {"a": []}, "one or more"),
    ],
)
def test_bad_data(glucose, data, stages, message):
    with pytest.raises(bl.DataError, match=message):
        glucose.adjust(data, stages)


def test_default_stages_follow_the_data_in_at_most_eight_runs():
    model = simulate(0, 40, observed=0.5)
    stages = bl.Diagram.from_dict(model).adjust().stages
    assert [list(stage.nodes) for stage in stages] == [run.tolist() for run in np.array_split(list(model["data"]), 8)]


def test_a_plan_comes_last_and_resolves_what_its_data_will(glucose):
    planned = glucose.adjust({"D0": 5.4}, {"later": ["D2"]})
    real, alone = glucose.adjust()["G"], glucose.adjust({"D0": 5.4})["G"]
    assert [(stage.name, stage.planned) for stage in planned.stages] == [("other", False), ("later", True)]
    plan = planned["G"].stages[1]
    assert plan.resolution == pytest.approx(real.stages[1].resolution)
    assert (plan.size, plan.size_ratio, plan.path_correlation, plan.warning) == (None, None, None, False)
    assert planned["G"].resolution == pytest.approx(alone.resolution)
    assert planned.after("later")["G"].mean is None
    assert_allclose(planned.after("later")["G"].var, real.var)
    assert_allclose(planned.after("other")["G"].mean, alone.mean)


def test_a_plan_for_an_exact_node_is_no_contradiction(glucose):
    glucose.add_node("sum", coef={"D0": 1, "D2": 1}, noise_var=0)
    assert glucose.adjust(stages={"check": "sum"})["G"].stages[-1].resolution == 0


def test_unknown_names_in_a_question(glucose):
    analysis = glucose.adjust()
    with pytest.raises(KeyError, match="Did you mean 'G'"):
        analysis["g"]
    with pytest.raises(bl.DiagramError, match="no stage 'D1'"):
        analysis.after("D1")
    with pytest.raises(bl.DiagramError, match="differ in size"):
        analysis.means(["D0", "G"])


@pytest.mark.parametrize(("value", "flagged"), [(2.99, False), (3.01, True)])
def test_in_one_dimension_a_warning_is_three_sds(value, flagged):
    diagram = bl.Diagram()
    diagram.add_node("x", mean=0, var=1)
    diagram.add_node("y", coef={"x": 1}, noise_var=3)
    analysis = diagram.adjust({"y": 2 * value})
    assert (analysis["x"].warning, analysis["y"].residual.warning, bool(analysis.warnings)) == (flagged,) * 3
    assert sum(flag.kind == "stage" for flag in analysis.warnings) == flagged


@pytest.mark.parametrize("seed", range(3))
def test_carrying_on_equals_adjusting_at_once(seed, any_cliques):
    model = simulate(seed, 25, singular=0.2, observed=0.5)
    dense, diagram, data = Dense(model), bl.Diagram.from_dict(model), list(model["data"].items())
    first, whole = diagram.adjust(dict(data[:5])), diagram.adjust()
    later = first.adjust(dict(data[5:]))
    assert_allclose(np.add(first.discrepancy, later.discrepancy), whole.discrepancy)
    states = dense.given(dense.seen(dict(data[:5]))), dense.given(dense.observed)
    for name, own in dense.at.items():
        before, after = (part(state, own) for state in states)
        assert_allclose(later[name].prior_mean, first[name].mean, atol=1e-9)
        assert_allclose(later[name].mean, whole[name].mean, atol=1e-9)
        assert_step(later[name], step(before, before, after))
    with pytest.raises(bl.DataError, match="observed already"):
        first.adjust(dict(data[:1]))


def test_since_measures_against_what_a_stage_left(glucose):
    later, carried = glucose.adjust().since("D0"), glucose.adjust({"D0": 5.4}).adjust({"D2": 9.8})
    assert [stage.name for stage in later.stages] == ["D2"]
    assert later.to_dict() == carried.to_dict()


@pytest.mark.parametrize("ignore", ["G0", "G[0]", ["G.G0", "patient"]])
def test_an_element_is_set_aside_however_it_was_given(glucose, ignore):
    data = {"G": [1, 7], "patient": "x"} if "patient" in ignore else {"G": [1, 7]}
    assert glucose.adjust(data, ignore=ignore).to_dict() == glucose.adjust({"G2": 7}).to_dict()


def test_too_many_steps_are_refused_before_any_is_taken(glucose, monkeypatch):
    monkeypatch.setattr(passes, "MOST_STEPS", 5)
    with pytest.raises(bl.DataError, match="2 stages for 3 nodes"):
        glucose.adjust().to_dict()


def test_the_dictionary_holds_what_the_attributes_do():
    analysis = bl.Diagram.from_dict(simulate(0, 15, singular=0.3)).adjust()

    def assert_same(content, record):
        for key, value in content.items():
            own = getattr(record, key)
            if key in ("stages", "parents"):
                for pair in zip(value, own, strict=True):
                    assert_same(*pair)
            elif isinstance(value, dict):
                assert_same(value, own)
            else:
                assert np.array_equal(value, own), key

    for name, content in analysis.to_dict()["nodes"].items():
        assert_same(content, analysis[name])


def test_nothing_has_a_mean_since_a_plan(glucose):
    analysis = glucose.adjust({"D0": 5.4}, {"plan": ["D2"], "later": ["G"]})
    with pytest.raises(bl.DataError, match="only planned"):
        analysis.since("plan")
    assert "Baseline" in analysis.draw(baseline="plan").svg


def test_copies_and_pickles_stand_alone(glucose):
    analysis, other = glucose.adjust(), copy.copy(glucose)
    other.add_node("Z", mean=0, var=1)
    other.data["Z"] = 1
    assert ("Z" in glucose, "Z" in glucose.data, "Z" in other) == (False, False, True)
    assert pickle.loads(pickle.dumps(analysis)).to_dict() == glucose.adjust().to_dict()
    with pytest.raises(ValueError, match="read-only"):
        analysis.beliefs.mean[:] = 0


def test_arrays_serve_as_lists(glucose):
    assert [stage.name for stage in glucose.adjust(stages=np.array(["D2", "D0"])).stages] == ["D2", "D0"]
    assert glucose.design("G0", ["G2"], costs=pd.Series({"G2": 3})).ranking[0].cost == 3
    assert not glucose.separated("D0", "G", None)


@pytest.mark.parametrize(
    "call",
    [
        lambda diagram: diagram.adjust().withdraw(0),
        lambda diagram: diagram.adjust()[["G", "D0"]],
        lambda diagram: diagram.marginalise(["D0", "D2"]),
        lambda diagram: diagram.design("G", [["D0", "D2"]]),
        lambda diagram: diagram.design("G", costs=[1, 2]),
        lambda diagram: diagram.adjust_many({"D0": [1]}, progress=True),
        lambda diagram: diagram.add_nodes(["x", "y"], [["D0"], None], coef=1, noise_var=1),
    ],
)
def test_a_call_of_the_wrong_shape_is_explained(glucose, call):
    with pytest.raises(bl.DiagramError):
        call(glucose)
