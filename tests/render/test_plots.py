"""The wheel, the trajectory, intervals and curves put the analysis's numbers where their axes say."""

import numpy as np
import pytest
from render import diagrams
from render.markup import SVG, area, faults, numbers, of_class, parse, path_points, texts, tip

import bldiagram as bl
from bldiagram.render.curves import curves
from bldiagram.render.intervals import intervals
from bldiagram.render.trajectory import trajectory
from bldiagram.render.wheel import wheel


def value_at(root, ys):
    """Read heights off the labels of the left axis, as a person would."""
    ticks = [t for t in root.iter(f"{SVG}text") if t.get("text-anchor") == "end"]
    heights = [float(t.get("y")) - 0.36 * float(t.get("font-size")) for t in ticks]
    return np.polyval(np.polyfit(heights, [float(t.text.replace("−", "-")) for t in ticks], 1), ys)


def test_a_wheel_is_filled_to_the_canonical_resolutions(glucose):
    root = parse(wheel(glucose, "G"))
    first, second = map(area, of_class(root, "sector"))
    resolutions = glucose["G"].canonical_resolutions
    assert second / first == pytest.approx(resolutions[1] / resolutions[0], rel=0.02)
    ratios = [float(shading.get("data-size-ratio")) for shading in of_class(root, "diagnostic")]
    assert ratios == pytest.approx(glucose["G"].canonical_size_ratios, rel=1e-5)
    assert "1.01 × G0 − 0.114 × G2" in [words.replace("\xa0", " ") for words in texts(root)]


def test_a_wheel_tells_numbered_elements_from_their_coefficients():
    picture = wheel(diagrams.stated({"q": {"elements": [60, "61-64"], "mean": 0, "var": [[4, 0], [0, 4]]}}), "q")
    terms = {words.replace("\xa0", " ") for words in texts(parse(picture)) if "×" in words}
    assert terms == {"0.5 × q[60]", "0.5 × q[61-64]"}


def test_rows_of_different_scales_have_an_axis_each():
    def lengths(picture):
        bars = (row.findall(f"{SVG}path")[-1] for row in of_class(parse(picture), "interval"))
        return [np.ptp(path_points(bar.get("d")).real) for bar in bars]

    nodes = {"inflation": {"mean": 0.04, "sd": 0.015}, "loss": {"mean": 1.2e11, "sd": 1.5e10}}
    mixed = diagrams.stated(nodes | {"seen": {"coef": {"inflation": 1}, "noise_sd": 0.01}}, {"seen": 0.04})
    own = intervals(mixed)
    assert min(lengths(own)) > 100 and faults(own) == []
    assert "own scale" in own.title and {"0.04", "120,000,000,000"} <= set(texts(parse(own)))
    first = of_class(parse(own), "interval")[0].find(f"{SVG}circle")
    (tick,) = (text for text in parse(own).iter(f"{SVG}text") if text.text == "0.04")
    assert first.get("cx") == of_class(parse(own), "reading")[0].get("cx") == tick.get("x")
    assert min(lengths(intervals(mixed, scale="shared"))) < 1
    assert min(lengths(intervals(mixed, x_label="Pounds"))) < 1


def test_rows_of_like_scales_share_an_axis_unless_asked():
    assert ["own scale" in intervals(diagrams.hierarchy(5), scale=s).title for s in (None, "own")] == [False, True]


@pytest.mark.parametrize("names", [None, ["c"]])
def test_intervals_mark_a_scattered_sample(names):
    analysis = diagrams.scattered_sample()
    (body,) = of_class(parse(intervals(analysis, names)), "body")
    assert [tip(mark) for mark in body if of_class(mark, "warning")] == [analysis.warnings[0].message]


def test_a_wheel_lists_only_the_resolved_directions_of_a_large_node():
    root = parse(wheel(diagrams.field(size=60, readings=6), "field"))
    assert len(of_class(root, "direction")) == 60
    assert "and 54 more, all unresolved" in texts(root)


def test_a_long_series_gives_a_small_file():
    picture = intervals(diagrams.series(2000))
    assert len(path_points(of_class(parse(picture), "adjusted")[0].get("d"))) <= 2 * picture.width
    assert faults(picture) == []


def test_a_wheel_of_a_known_quantity_says_so():
    diagram = bl.Diagram()
    diagram.add_node("c", mean=3, var=0)
    analysis = diagram.adjust()
    assert "no directions" in wheel(analysis, "c").svg
    assert faults(trajectory(analysis, "c")) == faults(intervals(analysis)) == []


def test_a_trajectory_has_each_stage_s_interval(glucose):
    root = parse(trajectory(glucose, "G"))
    for index, panel in enumerate(of_class(root, "panel")):
        stops = [(glucose["G"].prior_mean, glucose["G"].prior_sd)]
        stops += [(glucose.after(stage)["G"].mean, glucose.after(stage)["G"].sd) for stage in ("D0", "D2")]
        for interval, (mean, sd) in zip(of_class(panel, "interval"), stops, strict=True):
            ends = value_at(panel, path_points(interval.find(f"{SVG}path").get("d")).imag)
            assert ends == pytest.approx([mean[index] - 2 * sd[index], mean[index] + 2 * sd[index]], abs=0.01)
    assert "−0.51" in texts(root)
    assert len(of_class(parse(trajectory(glucose, "G", ["G2"])), "panel")) == 1


def test_a_planned_stage_has_a_width_but_no_mean():
    planned = diagrams.planned()
    last = of_class(parse(trajectory(planned, "level")), "interval")[-1]
    assert numbers(tip(last)) == pytest.approx(planned.after("again")["level"].sd, abs=1e-3)


def test_the_nile_has_its_band_its_readings_and_its_warnings(nile):
    root = parse(intervals(nile))
    levels, flows = ([f"{kind}_{year}" for year in range(1871, 1971)] for kind in ("level", "flow"))
    band = value_at(root, path_points(of_class(root, "adjusted")[0].get("d")).imag)
    means, sds = nile.means(levels)[:, 0], np.sqrt(nile.vars(levels)[:, 0, 0])
    assert band == pytest.approx(np.concatenate([means + 2 * sds, (means - 2 * sds)[::-1]]), abs=0.2)
    readings = value_at(root, [float(point.get("cy")) for point in of_class(root, "reading")])
    assert readings == pytest.approx(nile.means(flows)[:, 0], abs=0.2)
    assert {"level_1899", "flow_1913", "Prior ± 2 sd (wider than the plot)"} <= set(texts(root))
    assert intervals(nile, levels, observed=flows).svg == intervals(nile).svg
    assert "1900" in texts(parse(intervals(nile, x=range(1871, 1971))))


def test_readings_on_another_scale_are_not_plotted_unasked():
    analysis = diagrams.hierarchy(5)  # each count is a multiple of its rate
    assert of_class(parse(intervals(analysis)), "reading") == []
    assert len(of_class(parse(intervals(analysis)), "interval")) == 6


@pytest.mark.parametrize(("coef", "readings"), [(1, 1), (-1, 0)])
def test_a_reading_of_minus_a_node_is_not_plotted_as_its_own(coef, readings):
    diagram = bl.Diagram()
    diagram.add_node("x", mean=0, var=1)
    diagram.add_node("y", coef={"x": coef}, noise_var=1)
    assert len(of_class(parse(diagram.adjust({"y": 2}).intervals()), "reading")) == readings


def test_one_large_node_runs_along_its_elements():
    values = np.full(60, np.nan)
    values[[3, 30]] = 0.5, -0.5
    root = parse(intervals(diagrams.field(), ["field"], observed=values))
    assert len(of_class(root, "interval")) == 60
    assert len(of_class(root, "prior")) == 1
    assert value_at(root, [float(p.get("cy")) for p in of_class(root, "reading")]) == pytest.approx(
        [0.5, -0.5], abs=0.01
    )


def test_one_element_of_each_node(glucose):
    assert [tip(row) for row in of_class(parse(intervals(glucose, element="G0")), "interval")] == [
        "G: prior 4.2 ± 1.1, adjusted 4.71 ± 0.88"
    ]


def test_curves():
    x = np.array([1, 4, 2, 8])
    root = parse(curves(x, {"<a>": x / (x + 3), "b": x / 10}, title="Design", x_label="n"))
    heights = value_at(root, path_points(of_class(root, "curve")[0].get("d")).imag)
    assert heights == pytest.approx(np.sort(x / (x + 3)), abs=1e-3)
    assert {"<a>", "b", "Design", "n"} <= set(texts(root))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: wheel(a, "g"), "no node 'g' to draw. Did you mean 'G'"),
        (lambda a: wheel(a, "G", view="parents"), "no drawing option 'view'"),
        (lambda a: trajectory(a, "G", [2]), "no element 2. Its elements are 'G0' and 'G2'"),
        (lambda a: intervals(a, []), "no nodes to plot"),
        (lambda a: intervals(a, ["G"], observed=["D0"]), "differ in size"),
        (lambda a: intervals(a, ["G"], observed=["D0", "D2"]), "one node for each"),
        (lambda a: intervals(a, ["G"], x=[1, 2, 3]), "list of 2 numbers"),
        (lambda a: intervals(a, style="dots"), "'band' or 'rows'"),
        (lambda a: intervals(a, scale="log"), "'shared' or 'own'"),
        (lambda a: intervals(a, style="band", scale="own"), "A band has one scale"),
        (lambda a: curves([1, 2], {"a": [1, np.inf]}), "'a' must be finite"),
        (lambda a: curves([1, 2], {}), "no series"),
    ],
)
def test_bad_requests(glucose, call, message):
    with pytest.raises(bl.DiagramError, match=message):
        call(glucose)
