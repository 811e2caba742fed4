"""Folding a long layout into rows that read like lines of text. Arcs sweep back from one row to the next."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping

from bldiagram.render.dot import Arc
from bldiagram.render.layout.plan import LANE, Layout
from bldiagram.render.parts.geometry import Cubic, Route

_LONG = 1700.0  # a layout shorter than this is never folded unasked
_SLENDER = 4.0  # nor is one less than this many times as long as it is broad
_GUTTER = 16.0
_LEAD = 14.0  # keeps a sweep's turn clear of the arrowhead


def _gaps(layout: Layout, footprints: Mapping[str, complex]) -> list[float]:
    """The middle of each gap between layers."""
    spans = sorted(
        (at.real - footprints[n].real / 2, at.real + footprints[n].real / 2) for n, at in layout.centres.items()
    )
    gaps, reached = [], spans[0][1]
    for left, right in spans:
        if left > reached:
            gaps.append((reached + left) / 2)
        reached = max(reached, right)
    return gaps


def _layers_per_row(layout: Layout, footprints: Mapping[str, complex], layers: int) -> int:
    """Enough for a roughly square page, or all of them where folding would not help."""
    xs, ys = zip(*((at.real, at.imag) for at in layout.centres.values()), strict=True)
    length = max(xs) - min(xs)
    breadth = max(ys) - min(ys) + max(size.imag for size in footprints.values()) + 2 * _GUTTER
    if length < max(_LONG, _SLENDER * breadth):
        return layers
    wanted = max(2.0, layers * max(math.sqrt(length * breadth), 1100) / length)
    # Best is a count that fills every row, such as ten for a century.
    even = [count for count in range(math.ceil(0.65 * wanted), int(1.3 * wanted) + 1) if layers % count == 0]
    return min(even, key=lambda count: abs(count - wanted), default=math.ceil(layers / math.ceil(layers / wanted)))


def _pieces(route: Route, cuts: list[float]) -> dict[int, Route]:
    """A route's part in each row that it passes through."""
    pieces, last = {}, bisect(cuts, route.end.real)
    for row in range(bisect(cuts, route.start.real), last):
        pieces[row], route = route.cut(lambda point, edge=cuts[row]: point.real > edge)  # type: ignore[misc]
    return pieces | {last: route}


def fold(layout: Layout, footprints: Mapping[str, complex], per_row: int | None) -> Layout:
    gaps = _gaps(layout, footprints)
    if per_row is None:
        per_row = _layers_per_row(layout, footprints, len(gaps) + 1)
    cuts = gaps[per_row - 1 :: per_row] if per_row else []
    if not cuts:
        return layout

    rows = {name: bisect(cuts, at.real) for name, at in layout.centres.items()}
    pieces = {arc: _pieces(route, cuts) for arc, route in layout.routes.items()}
    heights: defaultdict[int, list[float]] = defaultdict(list)
    for name, at in layout.centres.items():
        heights[rows[name]] += [at.imag - footprints[name].imag * 0.6, at.imag + footprints[name].imag * 0.6]
    lanes: defaultdict[int, dict[str, int]] = defaultdict(dict)  # arcs from one parent share a lane
    for (parent, child), parts in pieces.items():
        for row, part in parts.items():
            heights[row] += [point.imag for cubic in part.cubics for point in cubic]
            if row < rows[child]:
                lanes[row].setdefault(parent, len(lanes[row]))

    shifts, gutters, y = [], [], 0.0
    for row, start in enumerate([2 * min(at.real for at in layout.centres.values()) - gaps[0], *cuts]):
        shifts.append(complex(-start, y - min(heights[row])))
        gutters.append(y + max(heights[row]) - min(heights[row]) + _GUTTER)
        y = gutters[-1] + LANE * len(lanes[row]) + _GUTTER

    def joined(arc: Arc) -> Route:
        cubics: list[Cubic] = []
        for row, part in pieces[arc].items():
            placed = part.mapped(shifts[row].__add__)
            if cubics:
                aside = LANE * lanes[row - 1][arc[0]]
                out, back, level = cubics[-1][3], placed.start, 1j * (gutters[row - 1] + aside)
                right, left = out + _LEAD + aside, back - _LEAD - aside
                cubics += Route.rounded([out, right, right.real + level, left.real + level, left, back], 14).cubics
            cubics += placed.cubics
        return Route(cubics)

    centres = {name: at + shifts[rows[name]] for name, at in layout.centres.items()}
    return Layout(centres, {arc: joined(arc) for arc in layout.routes})
