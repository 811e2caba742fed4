"""Nothing collides and nothing is clipped, judged from the geometry of the finished picture."""

import dataclasses
import io
from functools import cache

import numpy as np
import pytest
from render import diagrams
from render.markup import centres, faults, of_class, parse, shapes

import bldiagram as bl
from bldiagram.render.influence import draw, draw_structure
from bldiagram.render.intervals import intervals
from bldiagram.render.parts.geometry import Box
from bldiagram.render.parts.text import text_width
from bldiagram.render.trajectory import trajectory
from bldiagram.render.wheel import wheel

HARD = {
    "16 nodes": lambda: diagrams.network(16, 20, seed=1),
    "24 nodes, all observed": lambda: diagrams.network(24, 32, seed=2, observed=1),
    "46 nodes": lambda: diagrams.network(46, 70, seed=3),
    "11 parents": lambda: diagrams.many_parents(11),
    "long names": diagrams.long_names,
    "hierarchy": lambda: diagrams.hierarchy(12),
    "series with a bias": diagrams.series_with_a_bias,
    "star of 9": lambda: diagrams.star(8),
    "star of 48": lambda: diagrams.star(47),
    "triangle": diagrams.triangle,
    "pinned": diagrams.pinned,
    "partly pinned": lambda: diagrams.pinned(free=True),
    "planned": diagrams.planned,
    "unconnected": lambda: diagrams.simulated({f"n{i}": [] for i in range(20)}, ["n3"]),
}
STYLES = {
    "evidence": {"view": "evidence", "numbers": True},
    "parents": {"view": "parents", "arc_boxes": True},
    "print, downwards": {"view": "parents", "arc_boxes": True, "theme": "print", "direction": "down"},
}


@cache
def hard(name):
    return HARD[name]()


@pytest.mark.parametrize("path", diagrams.MODELS, ids=lambda path: path.stem)
def test_every_model_is_legible(path):
    analysis = bl.load(path).adjust()
    assert faults(draw(analysis)) == []
    assert faults(draw(analysis, view="parents")) == []
    assert faults(draw_structure(analysis.outline)) == []


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", HARD)
def test_hard_diagrams_are_legible(name, style):
    picture = draw(hard(name), **STYLES[style])
    assert faults(picture) == []
    if "arc_boxes" in STYLES[style]:
        assert len(of_class(parse(picture), "arc-box")) == len(of_class(parse(picture), "arc"))


def test_the_check_finds_a_collision_and_a_clipped_label():
    picture = draw(diagrams.model("glucose"))
    at = centres(picture)
    moved = picture.svg.replace(*(f"translate({at[name].real:.2f},{at[name].imag:.2f})" for name in ("D0", "G")))
    assert any("meets" in fault for fault in faults(dataclasses.replace(picture, svg=moved)))
    assert any("clipped" in fault for fault in faults(dataclasses.replace(picture, width=picture.width - 60)))


def test_a_lone_node_is_legible():
    assert faults(draw(diagrams.simulated({"alone": []}), legend=False, title="")) == []


def test_plots_are_legible():
    named, field, many = diagrams.long_names(), diagrams.field(), diagrams.many_parents(30)
    pictures = [wheel(field, "field"), trajectory(field, "field"), intervals(field), intervals(named, named.names)]
    pictures += [trajectory(many, "child"), trajectory(named, named.names[1]), wheel(named, named.names[0])]
    assert [faults(picture) for picture in pictures] == [[]] * len(pictures)


def test_a_long_series_folds_into_rows_in_reading_order():
    picture = draw(diagrams.series(100))
    assert 0.4 < picture.width / picture.height < 2.5
    at = centres(picture)
    order = [(round(at[f"x{t}"].imag), at[f"x{t}"].real) for t in range(100)]
    assert order == sorted(order)
    assert all(at[f"y{t}"].real == at[f"x{t}"].real and at[f"y{t}"].imag > at[f"x{t}"].imag for t in range(100))


@pytest.mark.parametrize("analysis", [diagrams.series_with_a_bias, lambda: diagrams.hierarchy(40)])
def test_a_node_with_many_children_does_not_stretch_the_page(analysis):
    picture = draw(analysis())
    assert 0.5 < picture.width / picture.height < 2


@pytest.mark.parametrize("units", [8, 47])
def test_a_star_fills_its_page(units):
    picture = draw(diagrams.star(units), legend=False)
    assert 0.6 < picture.width / picture.height < 1.7
    assert picture.width * picture.height / (units + 1) < 230**2
    assert faults(picture) == []


def test_a_column_of_layers_is_widened_and_its_arcs_run_straight():
    picture = draw(hard("triangle"))
    assert picture.height < 2.6 * picture.width
    lines = [shape.points for shape in shapes(parse(picture)) if shape.kind == "line"]
    assert sum(abs(np.diff(points)).sum() < 1.001 * abs(points[-1] - points[0]) for points in lines) > 0.8 * len(lines)


@pytest.mark.parametrize("name", ["triangle", "star of 9", "star of 48", "hierarchy"])
def test_a_label_is_nearest_to_its_own_ring(name):
    drawn = [shape for shape in shapes(parse(draw(hard(name)))) if shape.owner is not None]
    rings = {shape.owner: shape.points.mean() for shape in drawn if shape.kind == "ring"}
    for owner in rings:
        box = Box.of(np.concatenate([shape.points for shape in drawn if shape.owner is owner and shape.kind == "text"]))
        gaps = {
            ring: abs(at - complex(np.clip(at.real, box.left, box.right), np.clip(at.imag, box.top, box.bottom)))
            for ring, at in rings.items()
        }
        assert gaps.pop(owner) + 3 < min(gaps.values()), owner.get("data-name")


def test_a_badge_stands_clear_of_arrowheads():
    drawn = list(shapes(parse(draw(diagrams.model("meters")))))
    (badge,) = (shape.points.mean() for shape in drawn if shape.kind == "warning")
    assert min(abs(shape.points - badge).min() for shape in drawn if shape.kind == "line") > 22


def test_text_in_chromium_is_no_wider_than_was_allowed_for(page):
    page.set_content(draw(diagrams.long_names()).svg + draw(diagrams.chain(diagrams.AWKWARD)).svg)
    lines = page.eval_on_selector_all(
        "text",
        "all => all.map(t => [t.textContent, +t.getAttribute('font-size'), t.hasAttribute('font-weight'),"
        " t.getComputedTextLength()])",
    )
    assert len(lines) > 60
    # A label has 1.5 units of padding at each end.
    assert [line for line in lines if line[3] > text_width(*line[:3]) + 1.5] == []


def test_chromium_and_resvg_show_the_same_picture(page):
    import vl_convert
    from PIL import Image

    for picture in (draw(diagrams.model("glucose")), draw(diagrams.planned(), theme="print")):
        page.set_content(f'<body style="margin:0">{picture.svg}')
        shots = page.locator("svg").screenshot(), vl_convert.svg_to_png(picture.svg)
        size = picture.width // 8, picture.height // 8  # coarse enough to ignore how edges are smoothed
        a, b = (
            np.asarray(Image.open(io.BytesIO(shot)).convert("RGB").resize(size, Image.BOX), float) for shot in shots
        )
        assert a.std() > 15
        assert abs(a - b).mean() < 1.5
        assert abs(a - b).max() < 64
