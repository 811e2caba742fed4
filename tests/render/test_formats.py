"""Files, notebooks, and names that must stay text in all of them."""

import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pygraphviz
import pytest
from render import diagrams
from render.markup import nodes, parse, texts

import bldiagram as bl
from bldiagram.model.records import Outline
from bldiagram.render.dot import to_graphviz
from bldiagram.render.influence import draw
from bldiagram.render.intervals import intervals
from bldiagram.render.notebook import diagram_html, summary_html
from bldiagram.render.parts import wording
from bldiagram.render.parts.axes import Scale
from bldiagram.render.parts.text import text_width, wrap


@pytest.fixture(scope="module")
def picture():
    return draw(diagrams.model("glucose"))


@pytest.mark.parametrize(
    ("name", "start"), [("a.svg", b"<svg"), ("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.dot", b"digraph")]
)
def test_the_suffix_chooses_the_format(picture, tmp_path, name, start):
    picture.save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_failed_save_leaves_the_old_file(picture, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    plot = intervals(diagrams.model("glucose"))
    for shown, name, message in (
        (picture, "old.jpg", r"must end in \.svg, \.png, \.pdf or \.dot"),
        (plot, "old.dot", r"must end in \.svg, \.png or \.pdf"),
        (picture, "old.png", r"pip install 'bldiagram\[export\]'"),
    ):
        (tmp_path / name).write_text("kept")
        with pytest.raises(bl.DiagramError, match=message):
            shown.save(tmp_path / name)
        assert (tmp_path / name).read_text() == "kept"


def test_the_same_bytes_in_any_process_silently_and_with_an_empty_path():
    script = (
        "import hashlib; from render import diagrams; from bldiagram.render.report import report\n"
        "for analysis in diagrams.network(20, 30, seed=4), diagrams.hierarchy(9), diagrams.pinned(free=True):\n"
        "    print(hashlib.sha256(report(analysis).html.encode()).hexdigest())"
    )
    environment = os.environ | {"PATH": "", "PYTHONPATH": str(Path(__file__).parents[1])}
    first, second = (
        subprocess.run([sys.executable, "-c", script], env=environment | {"PYTHONHASHSEED": seed}, capture_output=True)
        for seed in "12"
    )
    assert (first.stderr, len(first.stdout.split())) == (b"", 3)
    assert first.stdout == second.stdout


def test_names_stay_text_in_svg():
    drawn = nodes(draw(diagrams.chain(diagrams.AWKWARD), numbers=False))
    assert {name: texts(node) for name, node in drawn.items()} == {name: [name] for name in diagrams.AWKWARD}


def test_control_characters_are_spelt_out():
    assert "a\\x00\\x1b\\u202e" in texts(parse(draw(diagrams.chain(["a\x00\x1b\u202e", "b"]))))


def test_names_stay_text_in_dot():
    names = [*diagrams.AWKWARD, "<b>bold</b>", 'x\\"', "Graph", "2a"]
    outline = Outline("<i>R&D</i>", {name: names[max(0, i - 1) : i] for i, name in enumerate(names)})
    graph = pygraphviz.AGraph(string=to_graphviz(outline).source)
    drawn = ElementTree.fromstring(graph.draw(format="svg", prog="dot"))
    assert texts(drawn) == ["<i>R&D</i>", *names]
    assert graph.edges() == list(pairwise(graph.nodes()))


def test_pictures_show_themselves(picture):
    assert picture._repr_svg_() == picture.svg
    assert "max-width:100%" in picture._repr_html_()
    assert repr(picture).startswith("<Picture") and len(repr(picture)) < 160


def test_a_notebook_shows_a_small_analysis_with_its_picture_and_warnings():
    nile = diagrams.model("nile")
    shown = summary_html(nile)
    assert "<svg" in shown and "<li>" in shown
    assert "1,107 ± 63" in shown
    assert "<svg" in diagram_html(nile.outline)
    assert "<b>" not in summary_html(diagrams.chain(diagrams.AWKWARD))


def test_a_notebook_lists_a_large_one():
    large = diagrams.series(600)
    for shown in summary_html(large), diagram_html(large.outline):
        assert "<svg" not in shown
        assert all(words in shown for words in ("1,200 nodes", "around=", "<table>"))
        assert len(shown) < 10_000


@pytest.mark.parametrize(
    ("mean", "sd", "written"),
    [
        (4.7085, 0.8811, "4.71 ± 0.88"),
        (-0.001, 0.996, "0.0 ± 1.0"),
        (1107.2, 63.4, "1,107 ± 63"),
        (-38681.2, 3891, "−38,681 ± 3,891"),
        (12401221.3, 606711.2, "12,401,221 ± 606,711"),
        (1.24e13, 6.1e11, "1.24e13 ± 6.1e11"),
        (0.99995, 2e-5, "0.999950 ± 0.000020"),
        (1, 1e-15, "1 ± 1e−15"),
        (0, 2e-7, "0 ± 2e−7"),
        (6234567, 0, "= 6,234,567"),
        (123456789, 0, "= 123,456,789"),
        (0, 0, "= 0"),
        (1.2347e-9, 2.5e-11, "1.235e−9 ± 2.5e−11"),
        (6.02e23, 1.5e21, "6.02e23 ± 1.5e21"),
        (1234.567, 0, "= 1,234.567"),
        (1 / 3, 0, "= 0.3333"),
    ],
)
def test_estimates_have_the_digits_that_matter(mean, sd, written):
    assert wording.estimate(mean, sd) == written


@pytest.mark.parametrize(
    ("low", "high", "written"),
    [
        (0, 1.6e7, "0 5,000,000 10,000,000 15,000,000"),
        (0, 16000, "0 5,000 10,000 15,000"),
        (1850, 2010, "1850 1900 1950 2000"),
        (0, 1.6e12, "0 5e11 1e12 1.5e12"),
        (0, 1.6e-4, "0.00000 0.00005 0.00010 0.00015"),
        (0, 1.6e-5, "0 5e−6 1e−5 1.5e−5"),
    ],
)
def test_an_axis_has_one_style(low, high, written):
    assert [words for _, words in Scale(low, high, 0, 320).ticks(100)] == written.split()


def test_a_percentage_is_never_rounded_to_nothing_or_everything():
    shares = 0, 1e-6, 0.014, 0.16, 0.996, 0.99999, 1
    assert [wording.percent(share) for share in shares] == ["0%", "<0.1%", "1.4%", "16%", "99.6%", ">99.9%", "100%"]


def test_wrapping_breaks_between_words_and_keeps_the_end_of_a_long_name():
    assert wrap("flow_1871 to flow_1883", 70, 12) == ["flow_1871 to", "flow_1883"]
    assert wrap("PersonnelSuffocation", 90, 12) == ["Personnel", "Suffocation"]
    lines = wrap("x" * 500 + "42", 80, 12, most=3)
    assert len(lines) == 3 and lines[-1].endswith("42")
    assert max(text_width(line, 12) for line in lines) <= 80
