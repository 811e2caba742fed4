import numpy as np
import pandas as pd
import pytest

import bldiagram as bl
from bldiagram.files.repeats import expand_in_python

ROOT = {"mean": 0, "var": 1}


def link(parent):
    return {"coef": {parent: 1}, "noise_var": 1}


def test_the_nile_gives_the_published_levels(nile):
    analysis = nile.adjust()
    assert list(nile)[:3] == ["level_1871", "flow_1871", "level_1872"]
    ends = ["level_1871", "level_1970"]
    np.testing.assert_allclose(analysis.means(ends).ravel(), [1107.20389814, 798.37029261], rtol=1e-10)
    np.testing.assert_allclose(analysis.vars(ends).ravel(), [4015.96493689, 4032.15794181], rtol=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_members_of_groups_are_what_a_loop_would_make(saved, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(1, 2, (20, 3)), columns=["x", "se", "score"])
    table = table.assign(school=rng.choice(["007", "B", "c d"], 20))
    table.loc[3, "score"] = np.nan
    saved("pupils.csv", table.to_csv(index=False))
    text = """
    nodes: {beta: {mean: [0, 0], var: 1}}
    repeat:
      over: pupils.csv
      nodes:
        s_<school>: {mean: 0, var: 2, label: School <school>}
        p<row>: {coef: {s_<school>: 1, beta: [1, <x>]}, noise_sd: <se>}
      data: {p<row>: <score>}
      stages: {in <school>: p<row>}
    """
    by_hand = bl.Diagram()
    by_hand.add_node("beta", mean=[0, 0], var=1)
    for i, row in enumerate(table.itertuples(), 1):
        if f"s_{row.school}" not in by_hand:
            by_hand.add_node(f"s_{row.school}", mean=0, var=2, label=f"School {row.school}")
        by_hand.add_node(f"p{i}", coef={f"s_{row.school}": 1, "beta": [1, row.x]}, noise_sd=row.se)
        by_hand.data[f"p{i}"] = row.score
        by_hand.stages.setdefault(f"in {row.school}", []).append(f"p{i}")
    assert bl.load(saved("m.yaml", text)).to_dict() == by_hand.to_dict()


@pytest.mark.parametrize(
    ("over", "lag", "names"),
    [
        (range(3), "<t-1>", ["0", "1", "2"]),
        ("-1..1", "<t - 1>", ["-1", "0", "1"]),
        (np.array([3, 2, 1]), "<t+1>", ["3", "2", "1"]),
        ({"t": ["08", "09", "10"]}, "<t-1>", ["08", "09", "10"]),
        ({"T": ["1.0", "2.0", "3.0"]}, "<t-1>", ["1", "2", "3"]),
        (["May", "June", "July"], "<previous t>", ["May", "June", "July"]),
        ([{"t": 1}, {"t": 2.5}, {"t": 7}], "<previous t>", ["1", "2.5", "7"]),
        (
            pd.DataFrame({"t": pd.date_range("2020-01-30", periods=3)}),
            "<previous t>",
            ["2020-01-30", "2020-01-31", "2020-02-01"],
        ),
    ],
)
def test_a_chain_over_anything_with_rows(over, lag, names):
    specs, *_ = expand_in_python({"x<t>": link(f"x{lag}")}, over, first={"x<t>": ROOT})
    a, b, c = (f"x{name}" for name in names)
    assert specs == {a: ROOT, b: link(a), c: link(b)}


def test_several_first_rows_literal_brackets_and_sample_sizes():
    template = {"coef": {"<<x><t-1>": 0.5, "<<x><t-2>": np.float64(0.25)}, "noise_var": 1, "sample": "<t>"}
    specs, data, _ = expand_in_python(
        {"<<x><t>": template}, range(3), first=[{"<<x><t>": ROOT}] * 2, data={"<<x><t>": "<row>"}
    )
    last = {"coef": {"<x>1": 0.5, "<x>0": 0.25}, "noise_var": 1, "sample": 2}
    assert specs == {"<x>0": ROOT, "<x>1": ROOT, "<x>2": last}
    assert data == {"<x>0": 1, "<x>1": 2, "<x>2": 3}
    assert type(specs["<x>2"]["sample"]) is int


def test_a_template_may_hold_a_kernel():
    specs, *_ = expand_in_python({"f<l>": {"mean": 0, "var": {"kernel": {"inputs": [0, 1], "length": "<l>"}}}}, [1, 2])
    assert [spec["var"][0, 1] for spec in specs.values()] == pytest.approx([np.exp(-1 / 2), np.exp(-1 / 8)])


@pytest.mark.parametrize(
    ("nodes", "over", "keys", "words"),
    [
        ({"x<yaer>": ROOT}, {"year": [1]}, {}, "no column 'yaer'. Did you mean 'year'"),
        ({"x<t*2>": ROOT}, {"t": [1]}, {}, r"no column 't\*2'"),
        ({"x<a><b>": ROOT}, range(2), {}, "one column"),
        ({"x<t>": ROOT}, "3..1", {}, "low to high"),
        ({"x<t>": ROOT}, [], {}, "no rows"),
        ({"x<t>": ROOT}, ["a", None], {}, "row 2, column 't': the cell is empty"),
        ({"x<t>": link("x<t-1>")}, ["May"], {}, "write <previous t>"),
        ({"x<t>": link("x<previous t>")}, ["May"], {}, "under `first`"),
        ({"x<t>": ROOT}, [1], {"first": {"y<t>": ROOT}}, "not among"),
        ({"x<t>": {"mean": "<m>", "var": 1}}, {"t": [1, 2], "m": [0, None]}, {}, "row 2, column 'm'.*no value"),
        ({"x": {"mean": "<m>", "var": 1}}, [1, 2], {}, "row 2: node 'x' has been stated already"),
        ({"x<t>": ROOT}, {"t": [1, 1], "y": [5, 5]}, {"data": {"x<t>": "<y>"}}, "row 2: 'x1' has been given a value"),
        ({"x": {"coef": {"<a>": 1, "<b>": -1}, "noise_var": 0}}, {"a": ["p"], "b": ["p"]}, {}, "same name"),
        ({"x<t>": ROOT}, {"t": [1, 2], "y": [5]}, {}, "one length"),
    ],
)
def test_a_bad_repeat_is_refused(nodes, over, keys, words):
    with pytest.raises(bl.DiagramError, match=words):
        expand_in_python(nodes, over, **keys)


def test_a_fault_in_a_template_is_reported_once_at_its_line(saved):
    text = """
    repeat:
      - over: 1..50
        nodes:
          x<t>:
            mean: 0
            var: -1
      - over: 1..3
        nodes: {y<t>: {mean: 0, vra: 1}}
    """
    with pytest.raises(bl.ModelError) as caught:
        bl.load(saved("m.yaml", text))
    first, second = str(caught.value).splitlines()
    assert "line 6: Node 'x1': var holds -1" in first
    assert "line 8: Node 'y<t>': there is no key 'vra'" in second


def test_a_repeat_in_python_adds_to_the_stages():
    diagram = bl.Diagram()
    diagram.add_node("x", mean=0, var=1)
    diagram.stages = {"am": "x"}
    table = {"half": ["am", "pm", "am"], "y": [1, 2, 3]}
    diagram.add_repeated({"y<row>": link("x")}, table, data={"y<row>": "<y>"}, stages={"<half>": "y<row>"})
    assert [stage.nodes for stage in diagram.adjust().stages] == [("x", "y1", "y3"), ("y2",)]
