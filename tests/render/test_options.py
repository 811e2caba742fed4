"""Choosing what is drawn, and where."""

import re

import numpy as np
import pytest
from render import diagrams
from render.markup import centres, nodes, of_class, parse, texts

import bldiagram as bl
from bldiagram.model.records import Outline
from bldiagram.render.influence import draw, draw_structure
from bldiagram.render.parts.theme import THEMES
from bldiagram.render.selection import MOST_ARCS, MOST_NODES

# Machado, Oliveira and Fernandes's matrices for full protanopia, deuteranopia and tritanopia, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.fixture(scope="module")
def series():
    return diagrams.series(6, each_a_stage=True)


@pytest.mark.parametrize(("direction", "way"), [("right", 1), ("left", -1), ("down", 1j), ("up", -1j)])
def test_direction(direction, way):
    at = centres(draw(diagrams.chain(["a", "b"]), direction=direction))
    assert (at["b"] - at["a"]) / abs(at["b"] - at["a"]) == pytest.approx(way)


@pytest.mark.parametrize("free", [False, True])
def test_pinned_nodes_keep_their_arrangement(free):
    analysis = diagrams.pinned(free)
    at = centres(draw(analysis))
    scale = (at["b"] - at["a"]).real
    for name, (x, y) in analysis.outline.positions.items():
        assert at[name] - at["a"] == pytest.approx(scale * complex(x, -y), abs=0.05)


def test_two_nodes_pinned_to_one_place():
    with pytest.raises(bl.DiagramError, match="'a' and 'b' are pinned too close"):
        draw(diagrams.chain(["a", "b"], pos={"a": (1, 1), "b": (1, 1)}))


def test_wrap_sets_the_length_of_a_row(series):
    rows = [{at.imag for name, at in centres(draw(series, wrap=wrap)).items() if "x" in name} for wrap in (0, 3, 2)]
    assert [len(levels) for levels in rows] == [1, 2, 3]


def test_a_part_has_the_numbers_of_the_whole(series):
    whole, part = nodes(draw(series)), draw(series, around="x2", radius=1)
    assert set(nodes(part)) == {"x1", "x2", "x3", "y2"}
    assert "4 of 12 nodes" in part.title
    for name, node in nodes(part).items():
        assert [s.attrib for s in of_class(node, "sector")] == [s.attrib for s in of_class(whole[name], "sector")]
    assert set(nodes(draw(series, nodes=("x0", "y5")))) == {"x0", "y5"}
    assert set(nodes(draw(series, around="x2", radius=0))) == {"x2"}


def test_a_parent_outside_the_part_keeps_its_sector(series):
    (sector,) = of_class(nodes(draw(series, nodes=["x3"], view="parents"))["x3"], "sector")
    assert sector.get("data-source") == "x2"


def test_numbers_on_and_off():
    glucose = diagrams.model("glucose")
    assert texts(nodes(draw(glucose))["G"]) == ["G", "G0: 4.71 ± 0.88", "G2: 6.9 ± 1.5", "17% by parents"]
    assert texts(nodes(draw(glucose, numbers=False))["G"]) == ["G"]


def test_a_call_overrides_the_model_file():
    analysis = diagrams.series(4, each_a_stage=True, drawing={"baseline": "y0", "around": "x1", "radius": 1})
    assert "Baseline" in draw(analysis).title
    assert len(nodes(draw(analysis))) == 4
    assert "Baseline" not in draw(analysis, baseline=None).title + draw(analysis, view="parents").title
    assert list(nodes(draw(analysis, nodes=["y3"]))) == ["y3"]
    assert len(nodes(draw(analysis, around=None))) == 8
    assert len(nodes(draw_structure(analysis.outline))) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"center": "equal"}, "no drawing option 'center'. Did you mean 'centre'"),
        ({"view": "both"}, "'view' should be 'parents' or 'evidence', not 'both'"),
        ({"nodes": "x1"}, "'nodes' should be a valid list"),
        ({"nodes": []}, "no nodes to draw"),
        ({"nodes": ["X1"]}, "no node 'X1' to draw. Did you mean 'x1'"),
        ({"around": "z"}, "no node 'z'"),
        ({"radius": 2}, "name that node with 'around'"),
        ({"around": "x1", "radius": -1}, "'radius' should be 0 or more"),
        ({"baseline": "early"}, "no stage 'early'.*The stages are 'y0'"),
        ({"baseline": "y5"}, "is the last stage"),
        ({"baseline": "y0", "view": "parents"}, "goes with view='evidence' only"),
    ],
)
def test_bad_options(series, options, message):
    with pytest.raises(bl.DiagramError, match=message):
        draw(series, **options)


def test_the_evidence_view_needs_stages():
    with pytest.raises(bl.DiagramError, match="needs data or planned stages"):
        draw(diagrams.simulated({"a": []}), view="evidence")


def test_too_large_a_diagram_is_refused_with_the_way_to_draw_a_part():
    long = Outline(None, {f"n{i}": [f"n{i - 1}"] * bool(i) for i in range(MOST_NODES + 1)})
    with pytest.raises(bl.DiagramError, match=r"1,001 nodes are too many.*around='n0', radius=2"):
        draw_structure(long)
    assert len(nodes(draw_structure(long, around="n500", radius=2))) == 5
    dense = Outline(None, {f"n{i}": [f"n{j}" for j in range(i)] for i in range(70)})
    with pytest.raises(bl.DiagramError, match=f"2,415 arcs are too many.*{MOST_ARCS:,} arcs"):
        draw_structure(dense)


def test_the_print_theme_is_grey_and_numbers_its_sources():
    picture = draw(diagrams.model("glucose"), theme="print")
    assert all(red == green == blue for red, green, blue in re.findall('"#(..)(..)(..)"', picture.svg))
    assert texts(nodes(picture)["G"]).count("2") == 2  # by its sector, and on its wedge
    assert [texts(arc) for arc in of_class(parse(picture), "arc")] == [["1"], ["1"], ["2"]]


@pytest.mark.parametrize("vision", VISIONS)
def test_colours_stay_apart_for_colour_blind_readers(vision):
    theme = THEMES["colour"]
    rgb = np.array([list(bytes.fromhex(c[1:])) for c in (*theme.sources, theme.larger, theme.smaller, "#ffffff")]) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    xyz = np.clip(linear @ np.transpose(VISIONS[vision]), 0, 1) @ to_xyz.T / to_xyz.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    lab = np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)])
    assert np.linalg.norm(lab[:, None] - lab, axis=2)[np.triu_indices(len(lab), 1)].min() > 15


def test_the_first_stage_as_a_file_s_baseline_survives_other_data():
    reading = {"coef": {"x": 1}, "noise_var": 1}
    specs = {"x": {"mean": 0, "var": 1e6}, "y": reading, "z": reading}
    diagram = bl.Diagram.from_dict({"nodes": specs, "drawing": {"baseline": "first"}})
    assert "what was left after “y”" in diagram.adjust({"y": 1, "z": 2}).draw().svg
    assert "Baseline" not in diagram.adjust({"y": 1}).draw().svg
