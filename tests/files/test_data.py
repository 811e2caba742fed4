import numpy as np
import openpyxl
import pandas as pd
import pytest

import bldiagram as bl
from bldiagram.files.data import read_cases, read_columns, read_data_table
from bldiagram.files.overlays import overlaid

CLEAN = {"D0": 5.4, "D2": 9.8}


def seen(analysis):
    """The observed values by element."""
    labelled = analysis.to_frame().query("observed")
    return dict(zip(labelled["element"], labelled["mean"], strict=True))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("d.csv", "name,value\nD0,5.4\nD2,9.8\n"),
        ("d.csv", "D2,D0\n9.8,5.4"),
        ("d.CSV", "\ufeffD0,D2\r\n5.4,9.8\r\n\r\n"),
        ("d.csv", "D0,D2\r5.4,9.8\r"),
        ("d.csv", "Readings, May\n\nName;Value\nD0;5,4\n;\nD2;9,8\n"),
        ("d.csv", "D0;D2\n5.4;9.8"),
        ("d.csv", "sep=|\nD0|D2\n5.4|9.8"),
        ("d.csv", 'D0,D2\n"5,4","9,8"'),
        ("d.csv", "D0\n\n d0 , D2\xa0,\n 54e-1 , ９.8 ,\n"),
        ("d.csv", "D0,D2,G0,G[1]\n5.4,9.8,,NA"),
        ("d.csv", "value,node\n5.4,D0\nn/a,G\n9.8,D2"),
        ("d.csv", ",D0,D2\n0,5.4,9.8"),
        ("d.tsv", "D0\tD2\n5,4\t9,8"),
        ("d.yaml", "d0: 5.4\nD2: 9.8\nG: null"),
        ("d.json", '{"data": {"D0": 5.4, "D2": 9.8}}'),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(glucose, saved, name, text):
    assert seen(glucose.adjust(saved(name, text))) == CLEAN


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("D0,D22\n1,2", "column 'D22': .*Did you mean 'D2'.*--ignore"),
        ("name,value\nD0,1\nD22,2", "row 3: .*Did you mean 'D2'"),
        ("name,value\nD0,1\nd0,2", "row 3: 'd0' has a value in an earlier row"),
        ("name,value,stgae\nD0,1,a", "Did you mean 'stage'"),
        ("name,value,stage\nG0,1,a\nG2,1,b", "row 3: 'G' is in both"),
        ("name,value\nD0,5,4", "row 2: there are 3 cells"),
        ("name,value\n", "no row of values"),
        ("D0,5.4\nD2,9.8", "without a header"),
        ("test,reading\nD0,5.4\nD2,9.8", "names under 'test'. Head its columns name,value"),
        ("D0,D2\n5.4", "row 2: '5.4' stands alone"),
        ("G0,G.G0\n1,2", "same element"),
        ("G\n1\n2", "Give each by its own name: 'G0' and 'G2'"),
        ("D0,D2\n1,2\n3,4", "row 3.*adjust_many"),
        ("D0,D2\n", "no row of values"),
        ("D0,D2\nmmol,mmol\n1,2", "row 2, column 'D0': 'mmol' is not a number"),
        ("D0,D2\n1,#DIV/0!", "row 2, column 'D2': '#DIV/0!' is not"),
        ("D0,D2\n1,1_0", "not a number"),
        ("D0,D2\n1,inf", "row 2, column 'D2'.*inf"),
        ('D0,D2\n1,"1,234"', "row 2, column 'D2'.*thousands"),
        ("D0;D2\n1;1.234", "thousands"),
        ("D0;D2\n1,5;1.234", "thousands"),
        ("D0;D2\n1.5;1,234", "thousands"),
        ('D0,D2\n1,"2', "row 2: this is not valid CSV"),
        ("D0,D2\n1,2".encode("utf-16"), "UTF-8"),
        ("", "is empty"),
    ],
)
def test_a_doubtful_file_gets_a_message_that_names_the_cause(glucose, saved, text, words):
    with pytest.raises(bl.DataError, match=words):
        glucose.adjust(saved("d.csv", text))


def test_stages_and_plans_come_from_a_column(glucose, saved):
    analysis = glucose.adjust(saved("d.csv", "name,value,stage\nG,,next\nD2,9.8,2 h\nD0,5.4,\n"))
    assert [(s.name, s.nodes, s.planned) for s in analysis.stages] == [
        ("2 h", ("D2",), False),
        ("other", ("D0",), False),
        ("next", ("G",), True),
    ]


def test_names_can_be_set_aside(glucose, saved):
    assert seen(glucose.adjust(saved("d.csv", "Who,D0,G0,D2\nme,5.4,1,9.8"), ignore=["who", "G0"])) == CLEAN
    assert seen(glucose.adjust(saved("d.csv", "D0,G0,G[1],D2\n5.4,1,2,9.8"), ignore=["g"])) == CLEAN
    path = saved("d.csv", "name,value,note\nwho,me,\nD0,5.4,x\nD2,9.8,")
    assert seen(glucose.adjust(path, ignore=["who", "note"])) == CLEAN


def test_values_are_not_taken_for_names_that_are_numbers(saved):
    diagram = bl.Diagram.from_dict({"nodes": {name: {"mean": 0, "var": 1} for name in "12"}})
    assert seen(diagram.adjust(saved("d.csv", "Title\n2,1\n1,2"))) == {"2": 1, "1": 2}
    with pytest.raises(bl.DataError, match="column 'x'"):
        diagram.adjust(saved("d.csv", "1,x\n1,2\n3,4"))


def test_case_matters_where_two_names_fit(saved):
    diagram = bl.Diagram.from_dict({"nodes": {name: {"mean": 0, "var": 1} for name in ("ab", "AB")}})
    assert seen(diagram.adjust(saved("d.csv", "AB,ab\n1,2"))) == {"AB": 1, "ab": 2}
    assert seen(diagram.adjust(saved("d.csv", "AB,ab\n1,2"), ignore=["ab"])) == {"AB": 1}
    with pytest.raises(bl.DataError, match="any of 'ab' and 'AB'"):
        diagram.adjust(saved("d.csv", "Ab\n1"))


@pytest.mark.parametrize(
    "source",
    [
        pd.Series({"d2": 9.8, "D0": 5.4, "G0": np.nan}),
        pd.DataFrame({"D2": [9.8], "D0": ["5.4"], "G0": pd.array([None], dtype="Int64")}, index=["me"]),
        pd.DataFrame({"name": ["D2", "D0"], "value": [9.8, 5.4]}),
        pd.DataFrame({"name": ["D2", "D0"], "value": [9.8, 5.4]}).set_index("name"),
    ],
)
def test_pandas_objects_are_matched_by_name(glucose, source):
    assert seen(glucose.adjust(source)) == CLEAN


@pytest.mark.parametrize("source", [[5.4, 9.8], np.ones(2), pd.Series([5.4, 9.8]), pd.DataFrame([[5.4, 9.8]])])
def test_nothing_is_matched_by_position(glucose, source):
    with pytest.raises(bl.DataError):
        glucose.adjust(source)


def test_workbooks(glucose, tmp_path):
    path, table = tmp_path / "d.xlsx", [["Readings"], [], [None, "D0", "D2", "G0"], [None, 5.4, "9.8"]]
    assert seen(glucose.adjust(workbook(path, notes=[["D0", "is fasting"]], data=table))) == CLEAN
    for sheets, words in [
        ({"May": table, "June": table}, "'May' and .*'June' could be meant"),
        ({"May": table, "June": [["D0"], [1]]}, "'May' and .*'June' could be meant"),
        ({"data": [["D0", "D2"], [1, "=A2*2"]]}, "row 2, column 'D2': 'a formula with no saved result'"),
        ({"data": [["D0", "D2"], [1, "#REF!"]]}, "'#REF!' is not a number"),
    ]:
        with pytest.raises(bl.DataError, match=words):
            glucose.adjust(workbook(path, **sheets))
    path.write_text("D0,D2")
    with pytest.raises(bl.DataError, match="not an xlsx workbook"):
        glucose.adjust(path)


def test_rows_feed_a_sample(saved):
    nodes = {
        "M": {"mean": [0, 0], "var": 1},
        "Y": {"coef": {"M": 1}, "noise_var": 2, "sample": 3, "elements": ["a", "b"]},
    }
    diagram = bl.Diagram.from_dict({"nodes": nodes | {"Z": {"mean": 0, "var": 1}}})
    long = "name,value\nZ,1\n" + "".join(f"a,{a}\nb,{b}\n" for a, b in [(1, 4), (2, 5), (6, 6)])
    for text in ("b,a,Z\n4,1,1\n5,2,\n6,6,", long):
        analysis = diagram.adjust(saved("d.csv", text))
        np.testing.assert_allclose(analysis["M"].mean, np.array([3, 5]) / (1 + 2 / 3))
        assert analysis.discrepancy.expected == 7
    assert seen(diagram.adjust(saved("d.csv", "b,a\n5,3"))) == {"a": 3, "b": 5}
    for text in ("b,a\n4,1\n5,2", "b,a\n4,1\n5,2\nNA,NA", "b,a\n4,1\nNA,NA\nNA,NA", "b,a\n4,1\n5,2\n6,6\n7,7"):
        with pytest.raises(bl.DataError, match="sample of 3"):
            diagram.adjust(saved("d.csv", text))


@pytest.mark.parametrize("text", ["sample\n5\nNA\nNA", "name,value\nsample,5\nsample,NA\nsample,NA"])
def test_a_lone_member_among_missing_ones_is_not_the_mean(saved, text):
    with pytest.raises(bl.DataError, match="sample of 3"):
        bl.Exchangeable(0, 2, 1).diagram(3).adjust(saved("d.csv", text))


def test_a_data_file_in_yaml_has_its_faults_placed(glucose, saved):
    with pytest.raises(bl.DataError, match=r"line 2: .*'D22'.*\n.*line 3: .*list of 2"):
        glucose.adjust(saved("d.yaml", "D0: 1\nD22: 2\nG: 3"))
    assert read_data_table(saved("d.yaml", "data: {D0: 1}\nstages: {1: D0}"), glucose._model) == (
        {"D0": 1},
        {"1": "D0"},
    )


def test_values_are_laid_over_others_by_element(glucose):
    for data in ({"G": [1, 2], "D0": 3}, {"G0": 1, "G2": 2, "D0": 3}):
        assert seen(glucose.adjust(overlaid(glucose._model, data, {"g2": 7, "D0": None}))) == {"G0": 1, "G2": 7}
        assert seen(glucose.adjust(overlaid(glucose._model, data, {"G": [8, None]}))) == {"D0": 3, "G0": 8}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.csv", "Clinic\n\nid,G2,d0\n007,1,\n\n1e3,2,3\n"),
        ("c.yaml", "- {id: 007, G2: 1}\n- {id: 1e3, G2: 2, d0: 3}"),
        ("c.json", '{"id": ["007", "1e3"], "G2": [1, 2], "d0": [null, 3]}'),
    ],
)
def test_cases_keep_their_ids(glucose, saved, name, text):
    cases = read_cases(saved(name, text), glucose._model, "id")
    assert (cases.elements.tolist(), cases.ids.tolist(), cases.ids.name) == ([3, 0], ["007", "1e3"], "id")
    np.testing.assert_array_equal(cases.values, [[1, np.nan], [2, 3]])
    assert cases.describe(1).endswith(f"{name}, row {6 if name == 'c.csv' else 2} (id '1e3')")


def test_cases_from_a_frame(glucose):
    frame = pd.DataFrame({"D2": [1, 2], "note": ["a", "b"], "D0": [3.0, np.nan]}, index=[10, 20])
    cases = read_cases(frame, glucose._model, ignore=["note"])
    np.testing.assert_array_equal(cases.values, [[1, 3], [2, np.nan]])
    assert (cases.index.tolist(), cases.ids, cases.describe(1)) == ([10, 20], None, "The row labelled 20")
    assert read_cases(frame[:0], glucose._model, "note").values.shape == (0, 2)
    with pytest.raises(bl.DataError, match=r"row 2, column 'D0'.*inf"):
        read_cases(frame.fillna(np.inf), glucose._model, "note")


@pytest.mark.parametrize("seed", range(12))
def test_any_dialect_reads_back_every_digit(saved, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(30, 4)) * 10.0 ** rng.integers(-20, 20, (30, 4))
    values[:, 1:][rng.random((30, 3)) < 0.2] = np.nan
    separator, decimal = [(",", "."), (";", ","), ("\t", "."), ("\t", ","), (";", "."), (",", ",")][seed % 6]
    text = pd.DataFrame(values, columns=["a", "b, c", "d;e", "f"]).to_csv(
        sep=separator, decimal=decimal, index=seed > 5, na_rep=rng.choice(["", "NA", "NaN"]), lineterminator="\r\n"
    )
    columns = read_columns(saved("t.csv", (("A title\r\n" if seed % 4 else "") + text).encode()))
    assert list(columns) == ["a", "b, c", "d;e", "f"]
    np.testing.assert_array_equal(np.column_stack(list(columns.values())), values)


@pytest.mark.parametrize(
    ("cell", "value"),
    [("1,234.5", 1234.5), ("1.234,5", 1234.5), ("-1\xa0234,5", -1234.5), ("1'234", 1234), ("1,234,567", 1234567)],
)
def test_thousands_are_read_where_they_are_plain_to_see(saved, cell, value):
    assert read_columns(saved("t.tsv", f"a\tb\n{cell}\t−５．５"))["a"].tolist() == [value]


@pytest.mark.parametrize("row", ["1.234\t1.234,5", "1.234\t1.234.567", "1,234\t1,234.5", "1,234\t2"])
def test_what_may_be_a_thousand_is_not_read_as_a_fraction(saved, row):
    with pytest.raises(bl.DataError, match=r"row 3, column 'a'.*thousands"):
        read_columns(saved("t.tsv", f"a\tb\n1\t2\n{row}"))


def test_chosen_columns(saved):
    path = saved("t.csv", "who,Height\nme,1\nyou,2\n")
    assert read_columns(path, ["height"])["height"].tolist() == [1, 2]
    with pytest.raises(bl.DataError, match="Did you mean 'Height'"):
        read_columns(path, ["hieght"])
    with pytest.raises(bl.DataError, match="row 4: 'Total' adds up"):
        read_columns(saved("t.csv", "who,x\nme,1\nyou,2\nTotal,3"), ["x"])
    with pytest.raises(bl.DataError, match="starts with numbers"):
        read_columns(saved("t.csv", "1,2\n3,4"))
