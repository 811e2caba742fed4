"""Prior against adjusted intervals across many nodes: a band along a series, or a row for each of a few."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from bldiagram.engine.arrays import Floats
from bldiagram.errors import DiagramError
from bldiagram.model.drawing import PlotOptions
from bldiagram.model.records import Flag
from bldiagram.render.options import plot_options, theme_of
from bldiagram.render.parts import glyphs, svg, wording
from bldiagram.render.parts.axes import TICK_SIZE, Scale, band, bottom_axis, framed, in_focus, interval_bar, number_row
from bldiagram.render.parts.geometry import Box
from bldiagram.render.parts.page import Entry, Legend, compose
from bldiagram.render.parts.text import shorten, text_width
from bldiagram.render.parts.theme import INK, PAPER, Theme, tint
from bldiagram.render.picture import Picture
from bldiagram.render.selection import label_of
from bldiagram.render.series import Observed, Series, gather

if TYPE_CHECKING:
    from bldiagram.model.results import Results

_PRIOR_BAND, _PRIOR_BAR = "#efefef", "#d2d2d2"
_SPECK = "#a0a0a0"
_FRAME = Box(0, 0, 720, 290)
_ROW, _ROWS_WIDTH = 21.0, 470.0
_DOT = 3.8
_FEW, _MOST_ROWS = 12, 100
_MOST_TIPS = 400


class _Plot(NamedTuple):
    markup: str
    bounds: Box
    prior: Entry
    adjusted: str


def _value_scale(series: Series, start: float, end: float) -> Scale:
    wanted = np.append(series.adjusted.ends, [reading.value for reading in series.readings])
    return Scale.covering(in_focus(wanted, series.prior.ends, stretch=2.5), start, end)


def _prior_words(runs_off: bool) -> str:
    return "Prior ± 2 sd" + " (runs off the scale)" * runs_off


def _tip(series: Series, place: int) -> str:
    prior, adjusted = (wording.estimate(mean[place], sd[place]) for mean, sd in (series.prior, series.adjusted))
    return f"{series.labels[place]}: prior {prior}, adjusted {adjusted}"


def _reading(at: complex, radius: float = 2.8, tip: str | None = None) -> str:
    return svg.circle(at, radius, tip, fill=PAPER, stroke=INK, stroke_width=radius / 2.6, class_="reading")


def _readings(series: Series, points: Sequence[complex]) -> str:
    if len(points) > _MOST_TIPS:  # one speck for each pixel that holds any
        specks = dict.fromkeys(f"M{point.real:.0f},{point.imag:.0f}h0" for point in points)
        return svg.stroke("".join(specks), _SPECK, 1.5, stroke_linecap="round", class_="reading")
    tips = (f"{node or series.labels[place]} {wording.estimate(value, 0)}" for place, value, node in series.readings)
    return "".join(
        _reading(point, 2.8 if len(points) < 60 else 2.2, tip) for point, tip in zip(points, tips, strict=True)
    )


def _envelope(xs: Floats, ends: Floats) -> tuple[Floats, Floats, Floats]:
    """The extremes in each pixel's width, so that a series of any length gives a small file."""
    starts = np.unique(np.round(xs), return_index=True)[1]
    return xs[starts], np.maximum.reduceat(ends[0], starts), np.minimum.reduceat(ends[1], starts)


def _named_ticks(labels: Sequence[str], xs: Floats) -> list[tuple[float, str]]:
    widest = min(max(text_width(label, TICK_SIZE) for label in labels[:: 1 + len(labels) // 200]), 120) + 18
    fewest = math.ceil(len(labels) * widest / _FRAME.width)
    every = next(m * 10**p for p in range(12) for m in (1, 2, 5) if m * 10**p >= fewest)
    return [(xs[place], shorten(labels[place], widest - 8, TICK_SIZE)) for place in range(0, len(labels), every)]


def _warning_rules(worst_first: Sequence[tuple[float, Flag]], theme: Theme) -> Iterator[str]:
    """Badges over dotted rules for the worst warnings that have room, and their nodes' names where those do too."""
    flags: dict[float, Flag] = {}
    for x, flag in worst_first[:_FEW]:
        if all(abs(x - other) > 2.4 * glyphs.MARK_RADIUS for other in flags):
            flags[x] = flag
    for x, limit in pairwise([*sorted(flags), _FRAME.right + 10]):
        flag = flags[x]
        rule = svg.stroke(f"M0,8V{_FRAME.height + 12}", theme.larger, 0.8, stroke_dasharray="2 3")
        name = svg.text(flag.node, 11, TICK_SIZE) * (x + text_width(flag.node, TICK_SIZE) + 21 < limit)
        yield svg.moved(x - 12j, rule, glyphs.badge(theme), name, tip=flag.message)


def _as_band(series: Series, x: Floats | None, x_label: str, y_label: str, theme: Theme) -> _Plot:
    along = np.arange(len(series.labels), dtype=float) if x is None else x
    across = Scale.covering(along, _FRAME.left, _FRAME.right, padding=0.01)
    up, xs, order = _value_scale(series, _FRAME.bottom, _FRAME.top), across(along), np.argsort(along, kind="stable")
    ticks = _named_ticks(series.labels, xs) if x is None else across.ticks_abreast(80, whole=bool((x % 1 == 0).all()))
    axes, bounds = framed(_FRAME, up, ticks, x_label, y_label)
    colour = theme.colour(0)

    # A prior that covers the whole plot would be no more than a grey background.
    fills_plot = series.prior.ends[0].max() <= up.low and series.prior.ends[1].min() >= up.high
    parts = (
        []
        if fills_plot
        else [band(*_envelope(xs[order], up(series.prior.ends[:, order])), _PRIOR_BAND, class_="prior")]
    )
    shape = _envelope(xs[order], up(series.adjusted.ends[:, order]))
    readings = _readings(series, [complex(xs[place], up(value)) for place, value, _ in series.readings])
    specks = len(series.readings) > _MOST_TIPS  # so many would hide the band, so they go beneath it
    parts += [axes, readings * specks, band(*shape, colour, fill_opacity=0.3, class_="adjusted")]
    at, lows, highs = _envelope(xs[order], np.tile(up(series.adjusted.mean[order]), (2, 1)))
    line = dict.fromkeys(np.column_stack([at + 1j * lows, at + 1j * highs]).ravel().tolist())
    parts.append(svg.stroke(svg.polyline(line), colour, 2 if len(xs) <= _MOST_TIPS else 1, stroke_linejoin="round"))
    for place in range(len(xs)) if len(xs) <= _MOST_TIPS else ():
        strip = Box.at(complex(xs[place], _FRAME.centre.imag), _FRAME.width / len(xs), _FRAME.height)
        parts.append(svg.rect(strip, _tip(series, place), fill="none", pointer_events="all", class_="interval"))
    parts.append(readings * (not specks))
    parts += _warning_rules([(float(xs[place]), flag) for place, flag in series.warnings.items()], theme)

    swatch = Box.at(0, 18, 12)
    prior = Entry(svg.rect(swatch, fill=_PRIOR_BAND), _prior_words(up.cuts_off(series.prior.ends)))
    beyond = Entry(interval_bar(8j, -8j, (True, True), _PRIOR_BAR, 4), "Prior ± 2 sd (wider than the plot)")
    return _Plot(
        "".join(parts),
        Box.union([bounds, _FRAME.grown(9), Box(0, -22 * bool(series.warnings), 0, 0)]),
        beyond if fills_plot else prior,
        svg.rect(swatch, fill=tint(colour, 0.3)) + svg.stroke("M-9,0H9", colour, 2),
    )


def _adjusted_bar(low: complex, middle: complex, high: complex, theme: Theme) -> str:
    return interval_bar(low, high, (False, False), theme.colour(0), 3.5) + svg.circle(
        middle, _DOT, fill=theme.colour(0)
    )


def _scales_differ(series: Series) -> bool:
    """Whether one axis would hide some uncertain quantity under its dot, prior and all, or make it look like zero."""
    across = _value_scale(series, 0, _ROWS_WIDTH)
    unit = (across.high - across.low) / _ROWS_WIDTH
    hidden = (series.prior.sd > 0) & (np.ptp(series.prior.ends, axis=0) < 2 * _DOT * unit)
    at_zero = (series.adjusted.sd > 0) & (abs(series.adjusted.ends).max(axis=0) < unit)
    return bool((hidden | at_zero).any())


def _own_scale(series: Series, place: int) -> Scale:
    wanted = np.append(series.adjusted.ends[:, place], [value for at, value, _ in series.readings if at == place])
    return Scale.covering(in_focus(wanted, series.prior.ends[:, place], stretch=10), 0, _ROWS_WIDTH)


def _as_rows(series: Series, value_label: str, own_scales: bool, theme: Theme) -> _Plot:
    count = len(series.labels)
    if own_scales:
        scales, pitch = [_own_scale(series, place) for place in range(count)], _ROW + 38
        frames = [Box(0, pitch * place, _ROWS_WIDTH, pitch * place + _ROW) for place in range(count)]
    else:
        scales, pitch = [_value_scale(series, 0, _ROWS_WIDTH)] * count, _ROW
        frames = [Box(0, 0, _ROWS_WIDTH, _ROW * count + 4)]
    axes = [
        bottom_axis(across.ticks_abreast(75), frame, value_label * (frame is frames[-1]), grid=True)
        for across, frame in zip(scales, frames, strict=False)
    ]
    labels, parts = [shorten(label, 220, 12.5) for label in series.labels], [markup for markup, _ in axes]
    rows = zip(labels, scales, series.prior.ends.T, series.adjusted.ends.T, strict=True)
    for place, (label, across, (low, high), ends) in enumerate(rows):
        y = 1j * (pitch * place + _ROW / 2)
        left, right = across(np.array([low, high])) + y
        prior = interval_bar(left, right, (low < across.low, high > across.high), _PRIOR_BAR, 10)
        start, end = across(ends) + y
        adjusted = _adjusted_bar(start, complex(across(series.adjusted.mean[place])) + y, end, theme)
        name = svg.text(label, y - 10, 12.5, "end")
        parts.append(svg.tag("g", name, prior, adjusted, tip=_tip(series, place), class_="interval"))
        if place in series.warnings:
            parts.append(svg.moved(_ROWS_WIDTH + 14 + y, glyphs.badge(theme), tip=series.warnings[place].message))
    points = [complex(scales[place](value), pitch * place + _ROW / 2) for place, value, _ in series.readings]
    parts.append(_readings(series, points))
    beside = Box(-12 - max(text_width(label, 12.5) for label in labels), 0, _ROWS_WIDTH + 24, 0)
    runs_off = any(map(Scale.cuts_off, scales, series.prior.ends.T))
    prior_key = Entry(svg.stroke("M-9,0H9", _PRIOR_BAR, 10), _prior_words(runs_off))
    bounds = Box.union([beside, *(room for _, room in axes)])
    return _Plot("".join(parts), bounds, prior_key, _adjusted_bar(-9, 0, 9, theme))


def intervals(
    results: "Results",
    names: Sequence[str] | None = None,
    element: str | int | None = None,
    *,
    observed: Observed = True,
    x: ArrayLike | None = None,
    style: Literal["band", "rows"] | None = None,
    scale: Literal["shared", "own"] | None = None,
    x_label: str = "",
    y_label: str = "",
    **options: Unpack[PlotOptions],
) -> Picture:
    """Expectation ± 2 sd, before and after the data, for the named nodes or else all that are not observed.

    `element` picks one element of each node. `observed` puts readings beside the intervals: by default those of
    children that are a node plus noise, or else a node's name for each node, a value for each interval, or False.
    `x` gives each interval a position, such as its year. `scale` gives rows one axis or one each: by default one,
    unless it has no title and would hide some row's intervals.
    """
    settings = plot_options(options, results.outline)
    if style not in ("band", "rows", None):
        raise DiagramError(f"The option 'style' should be 'band' or 'rows', not {style!r}.")
    if scale not in ("shared", "own", None):
        raise DiagramError(f"The option 'scale' should be 'shared' or 'own', not {scale!r}.")
    series, theme = gather(results, names, element, observed), theme_of(settings)
    count, own_scales = len(series.labels), scale == "own"
    if style == "rows" and x is not None:
        raise DiagramError("Rows have no x axis: leave out 'x', or use style='band'.")
    if own_scales and (style == "band" or x is not None):
        raise DiagramError("A band has one scale: scale='own' goes with rows only, and with no 'x'.")
    many = count > (_FEW if series.ordered else _MOST_ROWS) and not own_scales
    if style == "band" or (not style and (x is not None or many)):
        plot = _as_band(series, None if x is None else number_row(x, "The values of x", count), x_label, y_label, theme)
    else:
        own_scales = own_scales or (not (scale or x_label or y_label) and count > 1 and _scales_differ(series))
        plot = _as_rows(series, x_label or y_label, own_scales, theme)

    reading = _reading(0) if len(series.readings) <= _MOST_TIPS else svg.circle(0, 1.5, fill=_SPECK)
    keys = [Entry(plot.adjusted, "Adjusted ± 2 sd" if results.has_data else "Expectation ± 2 sd")]
    keys += [Entry(reading, "Observed")] * bool(series.readings)
    keys += [Entry(glyphs.badge(theme), "Warning" if len(series.warnings) <= _FEW else "The worst warnings")] * bool(
        series.warnings
    )
    keys += [plot.prior] * results.has_data
    first, last = (label_of(results.outline, series.names[end]) for end in (0, -1))
    about = (
        first if len(series.names) == 1 else f"{first} to {last}" if series.ordered else f"{len(series.names):,} nodes"
    )
    about += f", element {element}" * (element is not None) + ", each row on its own scale" * own_scales
    return compose(
        plot.markup,
        plot.bounds,
        title=results.outline.title,
        subtitle=f"{'Prior and adjusted' if results.has_data else 'Prior'} beliefs about {about}",
        description=f"Expectation ± 2 standard deviations, from {series.labels[0]} to {series.labels[-1]}.",
        legend=Legend(keys),
        options=settings,
    )
