import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bldiagram as bl
from bldiagram.files.frames import to_frame, write_table
from bldiagram.files.text import analysis_text, figure, table_text

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "a\r=1", "#REF!"]


def test_elements_are_those_of_a_dense_adjustment(glucose):
    var = np.array([[1.12, 0.72, 0.62, 0.3], [0.72, 2.43, 0.3, 0.43], [0.62, 0.3, 1.12, 0.72], [0.3, 0.43, 0.72, 2.43]])
    mean, gain = np.array([4.16, 6.25] * 2), var[:, :2] @ np.linalg.inv(var[:2, :2])
    resolved = np.diag(gain @ var[:2])
    frame = to_frame(glucose.adjust())
    assert frame[["node", "element", "observed"]].values.tolist()[1:3] == [["D2", "D2", True], ["G", "G0", False]]
    np.testing.assert_allclose(frame["mean"], mean + gain @ ([5.4, 9.8] - mean[:2]))
    np.testing.assert_allclose(frame["sd"] ** 2, np.diag(var) - resolved, atol=1e-14)
    np.testing.assert_allclose(frame["resolution"], resolved / np.diag(var))
    np.testing.assert_allclose(frame[["prior_mean", "prior_sd"]].T, [mean, np.sqrt(np.diag(var))])


@pytest.mark.parametrize("data", [{}, {"D2": 9.8, "D0": 0}])
def test_steps_and_arcs_are_those_of_each_node(glucose, data):
    analysis = glucose.adjust(data)
    steps, arcs = [], []
    for name, node in analysis.to_dict()["nodes"].items():
        for kind, own in (("parent", node["parents"]), ("stage", node["stages"]), ("residual", [node["residual"]])):
            steps += [step | {"node": name, "kind": kind} for step in own]
        for step in node["parents"]:
            flows = {f"{side}_{key}": value for side in ("leaving", "arriving") for key, value in step[side].items()}
            arcs.append(flows | {"parent": step["source"], "child": name})
    for kind, rows in (("steps", steps), ("arcs", arcs)):
        frame = to_frame(analysis, kind)
        found = frame.astype(object).where(frame.notna(), None).to_dict("records")
        assert found == [{key: row[key] for key in frame} for row in rows]


def test_a_lone_node_has_no_arcs():
    assert len(to_frame(bl.Diagram.from_dict({"nodes": {"A": {"mean": 0, "var": 1}}}).adjust(), "arcs")) == 0


@pytest.mark.parametrize(("suffix", "separator"), [(".csv", ","), (".tsv", "\t")])
def test_delimited_tables_keep_every_digit_and_hold_no_formula(tmp_path, suffix, separator):
    texts = [*FORMULAS, "-5", "007", 'a,"b"', "β"]
    values = np.random.default_rng(0).normal(size=len(texts)) * 10.0 ** np.arange(-100, 120, 20)
    values[2] = np.nan
    write_table(pd.DataFrame({"=id": texts, "x": values}), path := tmp_path / f"t{suffix}")
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file, delimiter=separator)
    assert header == ["'=id", "x"]
    assert [row[0] for row in rows] == [f"'{text}" for text in texts[:5]] + texts[5:]
    np.testing.assert_array_equal([float(row[1] or "nan") for row in rows], values)


def test_workbooks_hold_text_as_text(tmp_path):
    frame = pd.DataFrame({"=id": ["=1+1", "#REF!", "007", "\x1b"], "x": [1.5, np.nan, 3, 4], "n": [2**60, 1, 2, 3]})
    write_table(frame, tmp_path / "t.xlsx")
    texts, values, counts = openpyxl.load_workbook(tmp_path / "t.xlsx").active.columns
    assert [(cell.value, cell.data_type) for cell in texts] == [
        (t, "s") for t in ["=id", "=1+1", "#REF!", "007", "\\x1b"]
    ]
    assert [cell.value for cell in values] == ["x", 1.5, None, 3, 4]
    assert counts[1].value == str(2**60)


def test_columns_line_up_and_names_cannot_drive_the_terminal():
    text = table_text(["name", "x"], [["水位", 1.5], ["e\u0301", None], ["\x1b[2J\n", 100], ["[red]", -2.0]])
    assert text.split("\n") == ["name         x", "水位       1.5", "e\u0301", "\\x1b[2J\\n  100", "[red]       -2"]


@pytest.mark.parametrize(
    ("value", "sd", "text"),
    [(1234567.8, 0, "1234568"), (1000000.123456, 0.01, "1000000.1235"), (-0.0, 0, "0"), (1.234567e-9, 1, "1.2346e-09")],
)
def test_figures_show_the_digits_that_matter(value, sd, text):
    assert figure(value, sd) == text


def test_a_long_analysis_shows_its_ends_and_its_warnings(nile):
    text = analysis_text(nile.adjust(), most=4)
    assert [line.split()[0] for line in text.split("\n")[3:8]] == [
        "level_1871",
        "flow_1871",
        "…",
        "level_1970",
        "flow_1970",
    ]
    assert "196 more" in text
    assert "reading of 'flow_1913'" in text
    assert "prior beliefs" in analysis_text(nile.adjust({}))
