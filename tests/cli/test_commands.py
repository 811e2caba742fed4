import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import bldiagram as bl
from bldiagram.cli import examples, main
from bldiagram.model.drawing import DrawingOptions

MODELS = Path(__file__).parents[2] / "models"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    for name in ("glucose.yaml", "nile.yaml", "nile.csv"):
        shutil.copy(MODELS / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("cases.csv").write_text("id,D0,D2\n007,5.4,9.8\n=x,5.4,\n")
    Path("data.csv").write_text("name,value,stage\nD2,7,late\n")


def run(line, *more, status=0):
    result = CliRunner().invoke(main, [*line.split(), *more], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def test_help_does_not_import_numpy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "bldiagram", "--help"], capture_output=True, text=True
    )
    assert "adjust" in result.stdout
    assert "click" in result.stderr
    assert "numpy" not in result.stderr


def test_adjust_prints_a_table_with_its_warnings():
    assert "G0 4.16 1.0583 4.7085 0.87855 31.1%" in " ".join(run("adjust glucose.yaml").split())
    text = run("adjust nile.yaml --nodes level_1871")
    assert "1107.2" in text
    assert "798.37" not in text
    assert "'level_1899' looks broken" in text


@pytest.mark.parametrize(
    ("options", "data", "stages"),
    [
        ("", None, None),
        ("--observe d2=7", {"D0": 5.4, "D2": 7}, None),
        ("--no-data --observe G=NA,2 --observe D0=-1", {"G": [None, 2], "D0": -1}, None),
        ("--data data.csv", {"D2": 7}, {"late": ["D2"]}),
        ("--ignore D0", {"D2": 9.8}, None),
        ("--stage both=D2,D0 --stage next=G", None, {"both": ["D2", "D0"], "next": ["G"]}),
    ],
)
def test_json_is_what_python_gives(glucose, options, data, stages):
    assert json.loads(run(f"adjust glucose.yaml --json {options}")) == glucose.adjust(data, stages).to_dict()


def test_results_are_written_by_suffix(glucose):
    analysis = glucose.adjust()
    for name, reader in (("r.csv", pd.read_csv), ("r.tsv", pd.read_table), ("r.xlsx", pd.read_excel)):
        run(f"adjust glucose.yaml -o {name}")
        assert reader(name)["mean"].tolist()[2:] == pytest.approx(analysis["G"].mean, rel=1e-14)
    run("adjust glucose.yaml --nodes G -o r.json")
    assert json.loads(Path("r.json").read_text())["nodes"] == {"G": analysis.to_dict()["nodes"]["G"]}
    assert [arc["parent"] for arc in json.loads(run("adjust glucose.yaml --table arcs --nodes G --json"))] == [
        "D0",
        "D2",
    ]


def test_many_cases(glucose):
    rows = json.loads(run("adjust glucose.yaml --cases cases.csv --id id --nodes G --json"))
    assert [row["id"] for row in rows] == ["007", "=x"]
    assert rows[1]["G0 mean"] == pytest.approx(4.16 + 0.62 / 1.12 * (5.4 - 4.16))
    run("adjust glucose.yaml --cases cases.csv --id id -o out.csv")
    assert [line.split(",")[0] for line in Path("out.csv").read_text().splitlines()] == ["id", "007", "'=x"]
    assert "007" in run("adjust glucose.yaml --cases cases.csv --id id")


def test_design_ranks_and_chooses():
    result = json.loads(
        run("design glucose.yaml --no-data --target G0 --candidates D2,D0 --budget 2 --cost D0=3 --json")
    )
    assert result["ranking"][0]["resolution"] == pytest.approx(0.62**2 / 1.12**2)
    assert [choice["name"] for choice in result["chosen"]] == ["D2"]
    assert "Chosen" in run("design glucose.yaml --no-data --target G --count 1")
    run("design glucose.yaml --no-data --target G --count 1 -o d.csv")
    assert pd.read_csv("d.csv")["list"].tolist() == ["ranking", "ranking", "chosen"]


def test_check_gives_implied_covariances_or_every_fault():
    assert run("check nile.yaml --nodes flow_1871,level_1872").split("\n")[3].split() == [
        "flow_1871",
        "0",
        "1015099",
        "1000000",
    ]
    Path("bad.yaml").write_text("nodes:\n  A: {mean: 0, var: -1}\n  B: {mean: 0, vr: 1}\ndata: {C: 1}\n")
    assert [line[:16] for line in run("check bad.yaml", status=1).splitlines()[1:]] == [
        f"bad.yaml, line {n}" for n in (2, 3, 4)
    ]


@pytest.mark.parametrize(
    ("options", "picture"),
    [
        ("", lambda a: a.draw()),
        ("--view evidence --baseline D0 --no-numbers", lambda a: a.draw(view="evidence", baseline="D0", numbers=False)),
        ("--nodes G,D2 --theme print", lambda a: a.draw(nodes=["G", "D2"], theme="print")),
        ("--around D0 --radius 0 --no-arc-boxes", lambda a: a.draw(around="D0", radius=0, arc_boxes=False)),
        ("--wheel G --no-legend", lambda a: a.wheel("G", legend=False)),
        ("--trajectory G", lambda a: a.trajectory("G")),
        ("--intervals --nodes G --element 1", lambda a: a.intervals(["G"], 1)),
    ],
)
def test_draw_passes_its_options_on(glucose, options, picture):
    run(f"draw glucose.yaml -o g.svg {options}")
    assert Path("g.svg").read_text(encoding="utf-8") == picture(glucose.adjust()).svg


@pytest.mark.parametrize("command", ["draw", "report"])
def test_every_drawing_option_has_a_flag(command):
    assert DrawingOptions.__optional_keys__ <= {option.name for option in main.commands[command].params}


def test_a_bare_structure_is_checked_and_drawn():
    Path("s.yaml").write_text("nodes: {cause: {parents: []}, effect: {parents: [cause]}}")
    assert "still missing for 'cause' and 'effect'" in run("check s.yaml")
    assert 'data-name="effect"' in run("draw s.yaml -o -")
    run("draw s.yaml -o s.dot")
    assert "->" in Path("s.dot").read_text()


@pytest.mark.parametrize(("command", "name"), [("draw", "glucose.svg"), ("report", "glucose.html")])
def test_a_file_that_was_not_named_is_never_replaced(command, name):
    run(f"{command} glucose.yaml")
    assert "<svg" in Path(name).read_text(encoding="utf-8")
    assert "exists already" in run(f"{command} glucose.yaml", status=1)


def test_convert_writes_our_format(nile):
    Path("m.sem").write_text("A = 1 [2]\nB = 3A [1]\n")
    Path("m.yaml").write_text(run("convert m.sem"))
    assert bl.load("m.yaml").adjust()["B"].var.item() == pytest.approx(37)
    run("convert nile.yaml -o nile.yaml --force")
    Path("nile.csv").unlink()
    assert bl.load("nile.yaml").to_dict() == nile.to_dict()


def test_schema_describes_the_keys():
    schema = json.loads(run("schema"))
    assert schema["additionalProperties"] is False
    assert {"nodes", "repeat", "joint", "data"} <= schema["properties"].keys()


def test_examples_come_with_their_data():
    assert "The Nile" in run("example")
    run("example nile -o copy")
    assert len(bl.load("copy/nile.yaml")) == 200
    Path("copy/nile.csv").write_text("mine")
    assert "--force" in run("example nile -o copy", status=1)
    assert Path("copy/nile.csv").read_text() == "mine"


def test_a_script_comes_with_what_it_names(monkeypatch):
    Path("kit").mkdir()
    for name, text in {"a.py": "import _b", "_b.py": "open('c.csv')", "c.csv": "", "d.csv": ""}.items():
        Path("kit", name).write_text(text)
    monkeypatch.setattr(examples, "MODELS", Path("kit"))
    run("example a -o copy")
    assert {path.name for path in Path("copy").iterdir()} == {"a.py", "_b.py", "c.csv"}


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("adjust absent.yaml", 1, "absent.yaml: No such file"),
        ("adjust .", 1, ".:"),
        ("adjust glucose.yaml -o absent/r.csv", 1, "absent/r.csv: No such file"),
        ("adjust glucose.yaml --observe D22=1", 1, "Did you mean 'D2'"),
        ("adjust glucose.yaml --observe D0=5,4", 1, "single number"),
        ("adjust glucose.yaml --nodes GG", 1, "Did you mean 'G'"),
        ("adjust glucose.yaml --ignore D22", 1, "Did you mean 'D2'"),
        ("adjust glucose.yaml --data cases.csv --ignore id", 1, "--cases"),
        ("adjust glucose.yaml --data data.csv --ignore D22", 1, "named 'D22'. Did you mean 'D2'"),
        ("adjust glucose.yaml --no-data --ignore D22", 1, "Did you mean 'D2'"),
        ("adjust glucose.yaml --cases cases.csv --ignore idd", 1, "named 'idd'. Did you mean 'id'"),
        ("adjust glucose.yaml --stage a=D22", 1, "Error: In stage"),
        ("adjust glucose.yaml --observe G=12,000", 2, "two numbers"),
        ("adjust nile.yaml -o nile.csv", 1, "one of the inputs"),
        ("adjust glucose.yaml --data data.csv -o ./data.csv", 1, "one of the inputs"),
        ("adjust glucose.yaml --cases cases.csv --id id -o cases.csv", 1, "one of the inputs"),
        ("adjust glucose.yaml --observe X=1 -o data.csv", 1, "'X'"),
        ("convert glucose.yaml -o glucose.yaml", 1, "one of the inputs"),
        ("draw glucose.yaml --around X", 1, "no node 'X'"),
        ("example nil", 1, "Did you mean 'nile'"),
        ("adjust", 2, "MODEL"),
        ("adjust glucose.yaml --observe D0", 2, "NAME=1,2"),
        ("adjust glucose.yaml --observe D0=high", 2, "NAME=1,2"),
        ("adjust glucose.yaml --observe D0=1 --observe D0=2", 2, "twice"),
        ("adjust glucose.yaml -o r.txt", 2, "must end in"),
        ("adjust glucose.yaml --json -o r.csv", 2, "must end in .json"),
        ("adjust glucose.yaml --id id", 2, "--cases"),
        ("adjust glucose.yaml --cases cases.csv --observe D0=1", 2, "cannot go with"),
        ("draw glucose.yaml --wheel G --view parents", 2, "--view does not apply"),
        ("draw glucose.yaml --view sideways", 2, "'parents'"),
    ],
)
def test_a_failed_call_says_why_and_changes_no_file(line, status, words):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert words in run(line, status=status)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_what_is_ignored_may_be_in_the_file_or_the_model(glucose):
    Path("d.yaml").write_text("{who: me, G: [1, 2], D0: 3}")
    Path("d.csv").write_text("name,value,note\nWho,me,\nG0,1,\nG2,2,\nD0,3,x")
    for options in ("d.yaml --ignore who,G0,D2", "d.csv --ignore who,note,G0,D2"):
        result = json.loads(run(f"adjust glucose.yaml --json --data {options}"))
        assert result == glucose.adjust({"G2": 2, "D0": 3}).to_dict()


def test_a_printed_mean_has_the_digits_that_its_sd_calls_for():
    Path("m.yaml").write_text(
        "nodes: {a: {mean: 0.9999984, sd: 1e-7}, b: {mean: 2023.456, sd: 0.001}, D0: {mean: 0, sd: 1}}"
    )
    Path("c.csv").write_text("D0\n1234.5678")
    for line in ("check m.yaml --covariances", "adjust m.yaml --table elements", "adjust m.yaml --cases c.csv"):
        assert {"0.9999984", "2023.456"} <= set(run(line).split())
    assert "1234.5678" in run("adjust m.yaml --cases c.csv").split()


def test_adjust_shows_what_plans_would_resolve():
    Path("m.yaml").write_text("nodes: {a: {mean: 0, var: 1}, y: &y {coef: {a: 1}, noise_var: 1}, z: *y}")
    rows = [line.split() for line in run("adjust m.yaml --observe y=2 --stage 1=y --stage 2=z").splitlines()]
    assert rows[1] == ["a", "0", "1", "1", "0.70711", "50.0%", "0.57735", "66.7%"]
    assert run("adjust m.yaml --stage 1=y").splitlines()[1].split() == ["a", "0", "1", "0.70711", "50.0%"]


def test_faults_are_placed_in_the_model_only_if_they_are_its_own():
    assert "glucose.yaml" not in run("check glucose.yaml --stage a=D0 --stage b=D0", status=1)
    Path("m.yaml").write_text("nodes: {a: {mean: 0, var: 1}}\ndata: {a: [1, 2]}")
    assert "m.yaml, line 2" in run("adjust m.yaml --stage 1=a", status=1)


def test_check_looks_at_the_drawing_and_the_data_of_a_bare_structure():
    Path("s.yaml").write_text("nodes: {cause: {parents: []}}\ndrawing:\n  around: case\n  nodes: [cause, nope]")
    faults = run("check s.yaml --no-data", status=1).splitlines()
    assert faults[1] == "s.yaml, line 3: In drawing.around: There is no node named 'case'. Did you mean 'cause'?"
    assert faults[2] == "s.yaml, line 4: In drawing.nodes: There is no node named 'nope'."
    Path("s.yaml").write_text("nodes: {cause: {parents: []}}")
    assert "absent.csv: No such file" in run("check s.yaml --data absent.csv", status=1)


def test_names_cannot_drive_the_terminal():
    name = "\x1b]0;x\x07[red]"
    Path("m.json").write_text(json.dumps({"title": name, "nodes": {name: {"mean": 0, "var": 1}}, "data": {name: 9}}))
    Path("cycle.json").write_text(json.dumps({"nodes": {name: {"parents": [name]}}}))
    for text in (run("adjust m.json"), run("check m.json --covariances"), run("check cycle.json", status=1)):
        assert "\\x1b]0;x\\x07[red]" in text
        assert "\x07" not in text
