"""Slips in tables and lists that would otherwise give a wrong answer without a word."""

import numpy as np
import pytest

import bldiagram as bl

EACH_ROW = "repeat: {over: t.csv, nodes: {y<row>: {mean: 0, var: 1}}, data: {y<row>: <y>}}"


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,3.33\nb,3.33\nc,3.33\nTotal,10.00", "row 5: 'Total' adds up"),
        ("a,33\nb,33\nc,33\nTotal,100", "row 5: 'Total' adds up"),
        ("a,3\nb,4\nTotal,7\nSource: made up,", "row 4: 'Total' adds up"),
        ("a,3\nb,4\nTotal,7\n,provisional", "row 4: 'Total' adds up"),
        ("a,3\nb,4\nTotal claims,7", "row 4: 'Total claims' adds up"),
        ("a,3\nb,4\n,7", "row 4: this row has no label"),
        ("2001,3\n2002,4\n,7", "row 4: this row has no label"),
        ("a,3\nb,4\nc,4\nAverage,3.67", "row 5: 'Average' is the average"),
        ("a,3\nb,4\nTotal,7\nMean,3.5", "row 4: 'Total' adds up"),
    ],
)
def test_a_row_of_totals_is_not_an_observation(saved, rows, words):
    saved("t.csv", f"who,y\n{rows}")
    with pytest.raises(bl.ModelError, match=words):
        bl.load(saved("m.yaml", EACH_ROW))


@pytest.mark.parametrize(
    "rows",
    [
        "a,3\nb,4\nc,7",
        "Shell,3\nBP,4\nTotal,8",
        "Poor,3\nGood,4\nAverage,9",
        "Total A,3\nTotal B,4\nTotal C,7",
        "a,3\nb,4\nSumatra,7",
        "a,3\n,4\n,7",
        "a,3\nb,4\n,8",
        "a,3\n\nb,4\n,\nc,5",
    ],
)
def test_honest_rows_are_read(saved, rows):
    saved("t.csv", f"who,y\n{rows}")
    assert list(bl.load(saved("m.yaml", EACH_ROW)).data.values()) == [3, 4, int(rows[-1])]


@pytest.mark.parametrize("text", ["y\n3\n\n8", 'y\n3\n""\n8', "\ufeffy\r\n3\r\n \r\n8\r\n"])
def test_a_blank_line_in_one_column_does_not_shift_time(saved, text):
    saved("t.csv", text)
    with pytest.raises(bl.ModelError, match=r"row 3 is blank.*Write NA"):
        bl.load(saved("m.yaml", EACH_ROW))
    saved("t.csv", "\ny\n3\nNA\n8\n\n")
    assert bl.load(saved("m.yaml", EACH_ROW)).data == {"y1": 3, "y2": None, "y3": 8}


def test_rows_that_are_known_only_by_position_have_no_gaps(saved, glucose):
    for text in ("D0\n3\n\n8", "D0,D2\n3,4\n,\n8,9"):
        with pytest.raises(bl.DataError, match="row 3 is blank"):
            glucose.adjust_many(saved("t.csv", text))
    with pytest.raises(bl.DiagramError, match="row 3 is blank"):
        glucose.add_repeated({"x<row>": {"coef": {"x<row-1>": "<D0>"}, "noise_var": 1}}, over=saved("t.csv", text))
    assert glucose.adjust_many(saved("t.csv", "id,D0\na,3\n,\nb,8"), id="id")["id"].tolist() == ["a", "b"]


def test_a_comma_does_not_split_a_number(saved):
    with pytest.raises(bl.ModelError, match=r"line 2: 12,000 would be read as two.*\n.*line 2: 15,050"):
        bl.load(saved("m.yaml", "nodes:\n  é: {mean: [12,000, 15,050], var: 1}"))
    diagram = bl.load(saved("m.yaml", "nodes: {X: {elements: [01,02,03,04], mean: [12,0,0.5, 007], var: 1}}"))
    np.testing.assert_array_equal(diagram.adjust()["X"].mean, [12, 0, 0.5, 7])


@pytest.mark.parametrize("other", ["north sea", "North  Sea"])
def test_a_group_is_spelt_one_way(saved, other):
    saved("t.csv", f"area\nNorth Sea\n{other}")
    with pytest.raises(bl.ModelError, match=f"row 3: '{other}' differs from 'North Sea' only by case or spacing"):
        bl.load(saved("m.yaml", "repeat: {over: t.csv, nodes: {<area>: {mean: 0, var: 1}}}"))


def test_a_panel_is_told_what_first_covers(saved):
    saved("t.csv", "pump,month\nA,1\nA,2\nB,1\nB,2")
    model = """
    repeat:
      over: t.csv
      nodes: {<pump>_<month>: {coef: {<pump>_<month-1>: 1}, noise_var: 1}}
      first: {<pump>_<month>: {mean: 0, var: 1}}
    """
    with pytest.raises(bl.ModelError, match=r"'B_0'.*`first` covers only the first rows"):
        bl.load(saved("m.yaml", model))
