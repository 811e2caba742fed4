"""A node's data trajectory: beliefs about each element as they stood after each stage."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Unpack

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.model.drawing import PlotOptions
from bldiagram.model.records import Step
from bldiagram.render.diagram.legend import correlation_note, warning_note
from bldiagram.render.options import plot_options, theme_of
from bldiagram.render.parts import glyphs, svg, wording
from bldiagram.render.parts.axes import SPREAD, TICK_SIZE, Scale, in_focus, interval_bar, left_axis
from bldiagram.render.parts.geometry import Box
from bldiagram.render.parts.page import Entry, Legend, compose
from bldiagram.render.parts.text import shorten, text_width, wrap
from bldiagram.render.parts.theme import INK, MUTED, PAPER, RULE, Theme
from bldiagram.render.picture import Picture
from bldiagram.render.selection import element_index, label_of, require_nodes

if TYPE_CHECKING:
    from bldiagram.model.results import Results

_PANELS = 6
_PANEL_GAP = 30.0
_ROOMY = 52.0  # the narrowest column that has room for numbers
_ROW_TITLES = "Resolves", "Size ratio", "Path correlation"


class Column(NamedTuple):
    title: str
    mean: Floats  # after a planned stage, the last that is known
    sd: Floats
    planned: bool
    colour: str


def histories(results: "Results", names: Iterable[str], theme: Theme) -> dict[str, list[Column]]:
    """Beliefs at first and after each stage. A stage's beliefs cost a pass over the diagram, so nodes share it."""
    columns = {name: [Column("prior", results[name].prior_mean, results[name].prior_sd, False, RULE)] for name in names}
    for key, stage in enumerate(results.stages):
        beliefs = results.after(stage.name)
        for name, history in columns.items():
            moments = beliefs[name]
            mean = history[-1].mean if moments.mean is None else moments.mean
            history.append(Column(stage.name, mean, moments.sd, stage.planned, theme.line(key)))
    return columns


def _mark(low: complex, middle: complex, high: complex, cut: tuple[bool, bool], colour: str, planned: bool) -> str:
    dot = svg.circle(middle, 3.6, fill=PAPER if planned else INK, stroke=INK if planned else PAPER)
    return interval_bar(low, high, cut, colour, 4, planned) + dot


def _panel(columns: Sequence[Column], element: int, pitch: float, height: float) -> tuple[str, float, bool]:
    """One element's panel, the x at which it begins, and whether an interval runs off it."""
    means, sds = np.array([(column.mean[element], column.sd[element]) for column in columns]).T
    ends = means[:, None] + SPREAD * sds[:, None] * [-1, 1]
    tight = sds <= 8 * sds[sds > 0].min(initial=np.inf)
    up = Scale.covering(in_focus(np.append(ends[tight], means[-1]), ends, stretch=3), height, 0, padding=0.1)
    grid, left = left_axis(up, 0, pitch * len(columns))
    xs = pitch * (np.arange(len(columns)) + 0.5)
    middles, inside = xs + 1j * up(means), (up.low <= means) & (means <= up.high)
    known = [at for at, column, seen in zip(middles, columns, inside, strict=True) if seen and not column.planned]
    parts = [grid, svg.stroke(svg.polyline(known), MUTED, 1.1) if known else ""]
    for column, x, middle, seen, (low, high) in zip(columns, xs, middles, inside, ends, strict=True):
        bottom, top, cut = complex(x, up(low)), complex(x, up(high)), (low < up.low, high > up.high)
        drawn = (
            _mark(bottom, middle, top, cut, column.colour, column.planned)
            if seen
            else interval_bar(bottom, top, cut, column.colour, 4)
        )
        mean, sd = column.mean[element], column.sd[element]
        value = f"sd will be {wording.number(sd)}" if column.planned else wording.estimate(mean, sd)
        parts.append(svg.tag("g", drawn, tip=f"{column.title}: {value}", class_="interval"))
    return "".join(parts), left, up.cuts_off(ends)


def _step_marks(step: Step, column: Column, roomy: bool, theme: Theme) -> str:
    """A stage's entries in the three rows under the panels."""
    ratio = "" if step.size_ratio is None else wording.ratio(step.size_ratio)
    parts = []
    if roomy:
        parts.append(svg.text(wording.percent(step.resolution), 0, TICK_SIZE, "middle"))
        parts.append(svg.text(ratio or "–", 20j + 9 * step.warning, TICK_SIZE, "middle"))
    if step.warning:
        parts.append(svg.moved(20j - roomy * (text_width(ratio, TICK_SIZE) / 2 + 2), glyphs.badge(theme)))
    if step.path_correlation is not None:
        parts.append(svg.moved(40j, glyphs.path_correlation(step.path_correlation, column.colour)))
        parts.append(svg.text(wording.signed(step.path_correlation), 56j, TICK_SIZE, "middle") if roomy else "")
    return svg.tag("g", *parts, tip=f"{step.source}: {wording.describe(step)}")


def _footer(columns: Sequence[Column], steps: Sequence[Step], pitch: float, theme: Theme) -> tuple[str, float]:
    """The stages' names and diagnostics, and the height that they take."""
    every, parts, lines = math.ceil(_ROOMY / pitch), [], 1
    for index in range(0, len(columns), every):
        name = wrap(columns[index].title, every * pitch - 6, TICK_SIZE, most=3)
        parts += [svg.text(w, complex(pitch * (index + 0.5), 14 * i), TICK_SIZE, "middle") for i, w in enumerate(name)]
        lines = max(lines, len(name))
    y = 14.0 * lines + 12
    if not steps:
        return "".join(parts), y
    rows = 3 if any(step.path_correlation is not None for step in steps) else 2
    titled = list(enumerate(_ROW_TITLES))[0 if every == 1 else 2 : rows]
    parts += [svg.text(title, complex(-7, y + 20 * row), TICK_SIZE, "end", fill=MUTED) for row, title in titled]
    for index, step in enumerate(steps, 1):
        parts.append(svg.moved(complex(pitch * (index + 0.5), y), _step_marks(step, columns[index], every == 1, theme)))
    return "".join(parts), y + (64 if rows == 3 else 28)


def _legend(columns: Sequence[Column], steps: Sequence[Step], runs_off: bool, theme: Theme) -> Legend:
    def sample(planned: bool) -> str:
        return _mark(13j, 0, -13j, (False, False), theme.line(0), planned)

    notes = [Entry(sample(False), "Expectation ± 2 standard deviations." + " An arrow runs off the scale." * runs_off)]
    if columns[-1].planned:
        notes.append(Entry(sample(True), "A planned stage: the width is known already, but not where it will lie."))
    if any(step.path_correlation is not None for step in steps):
        notes.append(correlation_note("stage", "earlier stages"))
    if any(step.warning for step in steps):
        notes.append(warning_note(theme))
    return Legend(notes=notes)


def trajectory(
    results: "Results", name: str, elements: Sequence[str | int] | None = None, **options: Unpack[PlotOptions]
) -> Picture:
    """Each element's expectation ± 2 sd after each stage. Unless `elements` are named, the first six are shown."""
    settings = plot_options(options, results.outline)
    require_nodes([name], results.outline.parents)
    return plot_history(results, name, histories(results, [name], theme_of(settings))[name], elements, settings)


def plot_history(
    results: "Results",
    name: str,
    columns: Sequence[Column],
    elements: Sequence[str | int] | None,
    settings: PlotOptions,
) -> Picture:
    node, theme, label = results[name], theme_of(settings), label_of(results.outline, name)
    wanted = [elements] if isinstance(elements, str) else elements or range(min(len(node.elements), _PANELS))
    shown = [element_index(name, node.elements, element) for element in wanted]
    pitch = max(18.0, min(480 / len(columns), 150), min(900 / len(columns), 68))
    width, height = pitch * len(columns), 190.0 if len(shown) == 1 else 120.0

    parts, left, runs_off, y = [], -8 - text_width(_ROW_TITLES[2], TICK_SIZE), False, 0.0
    for element in shown:
        panel, begins, cut = _panel(columns, element, pitch, height)
        heading = svg.text(shorten(node.elements[element], width, 12.5, True), -12j, 12.5, bold=True)
        parts.append(svg.moved(1j * y, heading * (len(node.elements) > 1), panel, class_="panel"))
        left, runs_off, y = min(left, begins), runs_off or cut, y + height + _PANEL_GAP
    y -= _PANEL_GAP - 4
    footer, depth = _footer(columns, node.stages, pitch, theme)
    parts += [svg.stroke(f"M0,{y}H{width:.2f}", RULE), svg.moved(1j * (y + 14), footer)]
    some = f" ({len(shown)} of {len(node.elements):,} elements)" * (len(shown) < len(node.elements))
    return compose(
        "".join(parts),
        Box(left, -22 if len(node.elements) > 1 else -8, width + max(0, _ROOMY - pitch) / 2, y + 14 + depth),
        title=results.outline.title,
        subtitle=f"Data trajectory of {label}{some}",
        description=f"Beliefs about {label} at first and after each of {wording.count(len(node.stages), 'stage')}.",
        legend=_legend(columns, node.stages, runs_off, theme),
        options=settings,
    )
