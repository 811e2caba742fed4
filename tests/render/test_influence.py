"""The marks of a diagram say what the analysis found."""

import numpy as np
import pytest
from render import diagrams
from render.markup import SVG, area, nodes, of_class, parse, path_points, texts, tip

import bldiagram as bl
from bldiagram.render.influence import draw, draw_structure
from bldiagram.render.parts.theme import THEMES

RED, BLUE = THEMES["colour"].larger, THEMES["colour"].smaller


def resolutions(node):
    return {sector.get("data-source"): float(sector.get("data-resolution")) for sector in of_class(node, "sector")}


def surprise(z):
    """One reading that lies z standard deviations from its expectation."""
    diagram = bl.Diagram()
    diagram.add_node("reading", mean=0, var=1)
    diagram.add_node("target", coef={"reading": 1}, noise_var=1)
    return nodes(draw(diagram.adjust({"reading": z})))["target"]


def test_glucose_shows_what_goldstein_and_wooff_found(glucose):
    picture = draw(glucose)
    g = nodes(picture)["G"]
    assert resolutions(g) == {"D0": pytest.approx(0.16, abs=0.005), "D2": pytest.approx(0.01, abs=0.005)}
    first, second = of_class(g, "diagnostic")
    assert second.get("fill") == RED
    assert area(second) > 3 * area(first)
    (arc,) = (arc for arc in of_class(parse(picture), "arc") if arc.get("data-parent") == "D2")
    assert float(of_class(arc, "path-correlation")[0].get("data-value")) < 0


def test_sectors_run_anticlockwise_from_three_o_clock(glucose):
    start = 0
    for sector, step in zip(of_class(nodes(draw(glucose))["G"], "sector"), glucose["G"].parents, strict=True):
        turns = -np.angle(path_points(sector.get("d"))) / (2 * np.pi)
        assert (turns.min(), turns.max()) == pytest.approx((start, start + step.resolution), abs=1e-3)
        start += step.resolution


def test_a_full_ring_and_an_empty_one(glucose):
    (full,) = of_class(nodes(draw(glucose, view="evidence"))["D0"], "sector")
    radii = abs(path_points(full.get("d")))
    assert area(full) == pytest.approx(np.pi * (radii.max() ** 2 - radii.min() ** 2), rel=1e-3)
    assert of_class(nodes(draw(glucose, view="parents"))["D0"], "sector") == []


@pytest.mark.parametrize(("z", "share", "colour"), [(2, 1 / 2, RED), (4, 3 / 4, RED), (0.25, 3 / 4, BLUE)])
def test_shading_covers_its_share_of_the_wedge(z, share, colour):
    (shading,), (whole,) = of_class(surprise(z), "diagnostic"), of_class(surprise(0), "diagnostic")
    assert shading.get("fill") == colour
    assert area(shading) / area(whole) == pytest.approx(share, abs=2e-3)


def test_a_change_of_the_expected_size_is_blank():
    assert area(of_class(surprise(1), "diagnostic")[0]) == pytest.approx(0, abs=1e-3)


def test_a_badge_needs_a_warning():
    assert [len(of_class(surprise(z), "warning")) for z in (2.9, 3.1)] == [0, 1]


def test_aligned_wedges_lie_under_their_sectors(glucose):
    g = nodes(draw(glucose, centre="aligned"))["G"]
    for sector, shading in zip(of_class(g, "sector"), of_class(g, "diagnostic"), strict=True):
        ends = [np.angle(path_points(shape.get("d"))).min() for shape in (sector, shading)]
        assert ends[0] == pytest.approx(ends[1], abs=0.01)


def test_only_steps_that_matter_get_a_wedge(nile):
    node = nodes(draw(nile, view="evidence", baseline=None, nodes=["level_1899"]))["level_1899"]
    steps = [step for step in nile["level_1899"].stages if step.size_ratio is not None]
    expected = [step for step in steps if step.share >= 0.01]
    assert 0 < len(expected) < len(steps)
    ratios = [float(shading.get("data-size-ratio")) for shading in of_class(node, "diagnostic")]
    assert ratios == pytest.approx([step.size_ratio for step in (*expected, nile["level_1899"].residual)], rel=1e-5)


def test_an_arc_box_is_filled_to_its_two_flows(glucose):
    arcs = {(a.get("data-parent"), a.get("data-child")): a for a in of_class(parse(draw(glucose)), "arc")}
    for step, sector in zip(glucose["G"].parents, of_class(nodes(draw(glucose))["G"], "sector"), strict=True):
        arc = arcs[step.source, "G"]
        assert of_class(arc, "line")[0].get("stroke") == sector.get("fill")
        for kind, flow in (("leaving", step.leaving), ("arriving", step.arriving)):
            (half,) = of_class(arc, kind)
            filled = float(of_class(half, "flow")[0].get("width")) / float(half.find(f"{SVG}rect").get("width"))
            assert filled == pytest.approx(flow.resolution, abs=1e-3)


def test_boxes_give_way_to_tooltips_on_a_crowded_diagram():
    root = parse(draw(diagrams.network(24, 32, seed=2), view="parents"))
    assert of_class(root, "arc-box") == []
    assert all("Leaving" in tip(arc) and "Arriving" in tip(arc) for arc in of_class(root, "arc"))


def test_the_evidence_view_has_plain_arcs_and_correlations_by_the_rings(glucose):
    picture = draw(glucose, view="evidence")
    assert len({line.get("stroke") for line in of_class(parse(picture), "line")}) == 1
    assert of_class(parse(picture), "arc-box") == []
    (mark,) = of_class(nodes(picture)["G"], "path-correlation")
    assert float(mark.get("data-value")) == pytest.approx(glucose["G"].stages[1].path_correlation, abs=1e-5)
    assert of_class(parse(draw(glucose, view="evidence", path_correlations=False)), "path-correlation") == []


def test_what_is_not_yet_known_is_hatched_only_beside_data():
    planned = diagrams.planned()
    assert len(of_class(nodes(draw(planned))["level"], "hatch")) == 2
    assert len(of_class(nodes(draw(planned, view="parents"))["first"], "hatch")) == 1
    prior = parse(draw(diagrams.simulated({"a": [], "b": ["a"]})))
    assert len(of_class(prior, "sector")) == 1
    assert of_class(prior, "hatch") == of_class(prior, "diagnostic") == []


def test_a_step_that_rests_on_an_unobserved_parent_is_hatched():
    picture = draw(diagrams.difference(), view="parents")
    c = nodes(picture)["C"]
    assert len(of_class(c, "hatch")) == 2
    assert texts(c)[-1] == "100% if parents known"
    assert tip(of_class(c, "sector")[1]) == "B on C: would resolve 98% after 'A', if that were known"
    (arc,) = (arc for arc in of_class(parse(picture), "arc") if arc.get("data-parent") == "B")
    assert "alone): resolves 2.5%" in tip(arc) and "parents): would resolve 98%" in tip(arc)
    leaving, arriving = (flow.get("fill") for flow in of_class(arc, "flow"))
    assert leaving == of_class(arc, "line")[0].get("stroke") != arriving


def test_an_observed_parent_is_solid_before_an_unobserved_one():
    analysis = diagrams.simulated({"seen": [], "hidden": [], "child": ["seen", "hidden"]}, ["seen"])
    child = nodes(draw(analysis, view="parents"))["child"]
    assert len(of_class(child, "hatch")) == 1
    assert [words.split("% ")[1] for words in texts(child)[2:]] == ["by parents", "if all known"]


def test_an_observed_parent_that_adds_nothing_is_still_known():
    stated = {"a": {"mean": 0, "var": 1}, "b": {"mean": 0, "var": 1}, "c": {"coef": {"a": 1, "b": 0}, "noise_var": 1}}
    picture = draw(diagrams.stated(stated, {"a": 1, "b": 1}), view="parents")
    assert "b on c: resolves 0%" in picture.svg and "would" not in picture.svg


@pytest.mark.parametrize("view", ["parents", "evidence"])
def test_a_scattered_sample_has_a_badge(view):
    analysis = diagrams.scattered_sample()
    drawn = nodes(draw(analysis, view=view))
    assert ("stage_table" in vars(analysis.passes)) == (view == "evidence")
    (flag,) = analysis.warnings
    assert [name for name, node in drawn.items() if of_class(node, "warning")] == ["c"]
    assert f"Warning\n{flag.message}" in map(tip, drawn["c"])


def test_observed_nodes_are_marked(glucose):
    assert [name for name, node in nodes(draw(glucose)).items() if of_class(node, "observed")] == ["D0", "D2"]
    partly = bl.load(diagrams.MODELS[0].with_name("glucose.yaml")).adjust({"G": [5, None]})
    assert of_class(nodes(draw(partly))["G"], "observed")[0].get("stroke-dasharray")


def test_beyond_eight_sources_neighbours_differ_and_carry_numbers():
    picture = draw(diagrams.many_parents(11))
    child = nodes(picture)["child"]
    fills = [sector.get("fill") for sector in of_class(child, "sector")]
    assert len(set(fills[:8])) == 8
    assert all(fills[i] != fills[i - 1] for i in range(11))
    assert {str(number) for number in range(1, 12)} <= set(texts(child))
    assert [texts(arc) for arc in of_class(parse(picture), "arc")] == [[str(number)] for number in range(1, 12)]


def test_the_default_view(glucose):
    prior = diagrams.simulated({"a": [], "b": ["a"]})
    views = [draw(analysis, title="").title.split()[0] for analysis in (glucose, prior, diagrams.series(3))]
    assert views == ["Parents", "Parents", "Evidence"]


def test_a_baseline_makes_the_ring_what_that_stage_left(nile):
    first, name = nile.stages[0].name, "level_1899"
    picture = draw(nile, baseline=first, nodes=[name])
    left = 1 - nile[name].stages[0].resolution
    assert resolutions(nodes(picture)[name]) == pytest.approx(
        {step.source: step.resolution / left for step in nile[name].stages[1:] if step.resolution / left > 1e-4}
    )
    assert first in picture.title


def test_rings_by_element():
    field = diagrams.field()
    picture = draw(field, ring="elements")
    assert resolutions(nodes(picture)["field"])["readings"] == pytest.approx(field["field"].element_resolutions.mean())
    assert field["field"].resolution < 0.2 < field["field"].element_resolutions.mean()
    assert "element resolution" in picture.title


def test_title_description_and_tooltips(glucose):
    root = parse(draw(glucose))
    assert tip(root).startswith("Glucose tolerance test. Parents view")
    assert "3 nodes and 3 arcs" in root.findtext(f"{SVG}desc")
    marks = [mark for kind in ("sector", "wedge", "arc") for mark in of_class(root, kind)]
    assert len(marks) == 11
    assert all("%" in tip(mark) and "size ratio" in tip(mark) for mark in marks)


def test_the_legend_explains_only_what_is_drawn(glucose):
    def legend(analysis):
        return " ".join(texts(of_class(parse(draw(analysis)), "legend")[0]))

    assert all(word in legend(glucose) for word in ("Ring", "Red", "Blue", "Arc box", "Path correlation", "observed"))
    assert "Hatched" not in legend(glucose)
    assert "Hatched" in legend(diagrams.planned())


def test_a_structure_is_bare(glucose):
    root = parse(draw_structure(glucose.outline))
    assert [len(of_class(root, kind)) for kind in ("node", "arc", "sector", "legend")] == [3, 3, 0, 0]
