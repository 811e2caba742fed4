"""The scripts as they are run: what they print, what they write, and what they refuse."""

import re
import subprocess
import sys
from importlib import import_module

import _simulate
import numpy as np
import pytest
from click.testing import CliRunner
from render.markup import faults

from bldiagram.cli import main as bldiagram

SEVEN = np.arange(7)


@pytest.mark.parametrize("name", ["calibration", "simulators", "failures", "kriging"])
def test_the_gallery_shows_what_a_script_prints_and_its_pictures_are_legible(models, name):
    script, gallery = import_module(name), (models.parent / "docs" / "gallery.md").read_text(encoding="utf-8")
    result = script.analyse(script.parse([]))
    shown = re.search(rf"python models/{name}\.py.*?```text\n(.*?)\n```", gallery, re.S)[1]
    assert "\n".join(script.describe(result)) == shown
    for _, picture in script.pictures(result):
        assert faults(picture) == []


def test_a_script_that_is_copied_out_runs_and_writes_only_where_it_is_asked(tmp_path):
    assert CliRunner().invoke(bldiagram, ["example", "kriging", "-o", str(tmp_path)]).exit_code == 0
    subprocess.run([sys.executable, "-B", "kriging.py", "-o", "out"], cwd=tmp_path, check=True, capture_output=True)
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")}
    assert written == {"kriging.py", "kriging.csv", "_script.py", "out/kriging.svg"}


def test_the_simulated_tables_are_made_as_they_say(models):
    tables = dict(_simulate.tables())
    assert tables == {name: (models / name).read_text(encoding="utf-8") for name in tables}
    assert {path.name for path in models.glob("*.csv")} - tables.keys() == {"nile.csv", "schools.csv"}


@pytest.mark.parametrize(
    ("name", "columns", "options", "cause"),
    [
        ("kriging", {"x": [1, 2], "y": [1, 2]}, "", "has no column 'value'"),
        ("kriging", {"x": [1, 2], "y": [1, 2], "value": [1, None]}, "", "'value' has an empty cell"),
        ("kriging", {"x": [1, 2], "y": [1, 1], "value": [1, 2]}, "", "'y' must hold at least two"),
        ("kriging", {"x": [], "y": [], "value": []}, "", "has no rows"),
        ("kriging", {"x": [1, 2]}, "--columns x x x", "Name each column once"),
        ("calibration", {"x": [1], "y": ["high"]}, "", "'high' is not a number"),
        ("calibration", {"x": [1], "y": [1]}, "--runs absent.csv", "absent.csv"),
        ("simulators", dict.fromkeys(["a", "b", "measured"], (1, 2)), "--inputs a --simulators b", "takes 6"),
        (
            "simulators",
            {"a": SEVEN, "b": 1e9 * SEVEN, "measured": SEVEN},
            "--inputs a --simulators b",
            "the same units",
        ),
        ("simulators", {"a": 1e200 * SEVEN, "b": SEVEN, "measured": SEVEN}, "--inputs a --simulators b", "too large"),
        ("failures", {"unit": [1], "May": [-1]}, "", "'May' holds -1, which is not a count"),
        ("failures", {"unit": [1], "May": [1.5]}, "", "'May' holds 1.5, which is not a count"),
        ("failures", {"unit": [1], "May": [None]}, "", "'May' has no counts"),
        ("failures", {"unit": ["a"], "May": [1]}, "", "name those that do with --months"),
        ("failures", {"May": [1]}, "", "use --months"),
        ("failures", {"unit": [1], "May": [1]}, "--phi 1 900", "Narrow their ranges"),
    ],
)
def test_bad_input_ends_in_a_message(table, name, columns, options, cause):
    with pytest.raises(SystemExit, match=cause):
        import_module(name).main([table(columns), *options.split()])
