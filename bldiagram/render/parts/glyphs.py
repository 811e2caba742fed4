"""The marks that pictures and legends are made of. Each is drawn about the origin."""

import math
from functools import lru_cache

from bldiagram.render.parts import svg
from bldiagram.render.parts.geometry import Box, polar
from bldiagram.render.parts.svg import Value, xy
from bldiagram.render.parts.theme import INK, MUTED, PAPER, RULE, Theme, ink_on, tint

MARK_RADIUS = 7.0  # of a path correlation or a badge
TAG_RADIUS = 6.0
BOX_LENGTH, BOX_WIDTH = 50.0, 14.0
ARROW_LENGTH = 9.0
_HATCH_SPACING = 4.5


@lru_cache(maxsize=1024)
def arc_outline(radius: float, start: float, end: float, move: str = "M") -> str:
    """Part of a circle, between two shares of a turn. Drawn in halves, since one SVG arc cannot be a whole circle."""
    curve = f"A{radius:.4g},{radius:.4g} 0 0 {int(end < start)} "
    halfway = curve + xy(polar(radius, (start + end) / 2)) if abs(end - start) > 0.4 else ""
    return move + xy(polar(radius, start)) + halfway + curve + xy(polar(radius, end))


def sector_outline(inner: float, outer: float, start: float, end: float) -> str:
    whole = end - start > 1 - 1e-6
    if inner == 0:
        return arc_outline(outer, start, end) + ("Z" if whole else "L0,0Z")
    return arc_outline(outer, start, end) + arc_outline(inner, end, start, "M" if whole else "L") + "Z"


def spokes(inner: float, outer: float, turns: list[float]) -> str:
    return "".join(svg.polyline([polar(inner, turn), polar(outer, turn)]) for turn in turns)


@lru_cache(maxsize=256)  # whole strokes are the same on every ring
def _slant(inner: float, outer: float, foot: float, lean: float, *shares: float) -> str:
    return svg.polyline(polar(inner + share * (outer - inner), foot + share * lean) for share in shares)


def _hatch_outline(inner: float, outer: float, start: float, end: float) -> str:
    """Slanted strokes across a sector. They are real lines: a pattern needs an id, and ids clash in a notebook."""
    lean = (outer - inner) / (math.tau * outer)
    step = 1 / round(math.tau * outer / _HATCH_SPACING)
    feet = (index * step for index in range(math.ceil((start - lean) / step), math.ceil(end / step)))
    return "".join(
        _slant(inner, outer, foot, lean, max(0.0, (start - foot) / lean), min(1.0, (end - foot) / lean))
        for foot in feet
    )


def sector(
    inner: float,
    outer: float,
    start: float,
    end: float,
    colour: str,
    hatched: bool,
    tip: str | None = None,
    **marks: Value,
) -> str:
    outline = sector_outline(inner, outer, start, end)
    if not hatched:
        return svg.path(outline, tip, fill=colour, **marks)
    lines = svg.stroke(_hatch_outline(inner, outer, start, end), colour, 1.4, class_="hatch", pointer_events="none")
    return svg.path(outline, tip, fill=tint(colour, 0.12), stroke=colour, stroke_width=0.6, **marks) + lines


def ring_edges(inner: float, outer: float) -> str:
    return svg.stroke(arc_outline(outer, 0, 1) + arc_outline(inner, 0, 1), RULE, 0.7, pointer_events="none")


def observed_outline(radius: float, wholly: bool, **marks: Value) -> str:
    dashes = None if wholly else f"{radius * math.tau / 24:.2f} {radius * math.tau / 48:.2f}"
    return svg.circle(
        0, radius, None, fill="none", stroke=INK, stroke_width=2.2, stroke_dasharray=dashes, class_="observed", **marks
    )


def shade(size_ratio: float, theme: Theme) -> tuple[float, str]:
    """The share of a shape to shade for a size ratio, and the colour. A ratio and its inverse get the same share."""
    root = math.sqrt(max(size_ratio, 0))
    return (1 - 1 / root, theme.larger) if root > 1 else (1 - root, theme.smaller)


def diagnostic(radius: float, start: float, end: float, size_ratio: float, theme: Theme, inner: float = 0) -> str:
    """The shading of a wedge, grown from the middle until it covers its share of the area."""
    share, colour = shade(size_ratio, theme)
    reach = math.sqrt(inner**2 + share * (radius**2 - inner**2))
    outline = sector_outline(inner, reach, start, end)
    return svg.path(outline, fill=colour, class_="diagnostic", data_size_ratio=f"{size_ratio:.6g}")


@lru_cache(maxsize=256)
def path_correlation(value: float, colour: str = MUTED) -> str:
    """A pie filled to the magnitude, under its sign."""
    sign = "M-4,0H4" + ("M0,-4V4" if value >= 0 else "")
    pie = sector_outline(0, MARK_RADIUS, 0.25, 0.25 + min(abs(value), 1))
    return (
        svg.circle(0, MARK_RADIUS, fill=PAPER)
        + svg.path(pie, fill=tint(colour, 0.45))
        + svg.circle(0, MARK_RADIUS, fill="none", stroke=colour, class_="path-correlation", data_value=f"{value:.6g}")
        + svg.stroke(sign, INK, 1.7)
    )


def badge(theme: Theme) -> str:
    triangle = svg.path(
        "M0,-7L7,5.5H-7Z",
        fill=theme.larger,
        stroke=theme.larger,
        stroke_width=2,
        stroke_linejoin="round",
        class_="warning",
    )
    return triangle + svg.stroke("M0,-3.6V1.6M0,3V4.8", PAPER, 1.8)


def number_on(key: int, at: complex, background: str) -> str:
    return svg.text(str(key + 1), at, 8.5, "middle", True, fill=ink_on(background), pointer_events="none")


@lru_cache(maxsize=256)
def number_tag(key: int, colour: str) -> str:
    return svg.circle(0, TAG_RADIUS, fill=PAPER, stroke=colour, class_="number") + number_on(key, 0, PAPER)


def arrowhead(tip: complex, heading: complex, colour: str) -> str:
    base = tip - ARROW_LENGTH * heading
    return svg.path(svg.polyline([tip, base + 3.6j * heading, base - 3.6j * heading]) + "Z", fill=colour)


def box_half(side: int, resolution: float, size_ratio: float | None, colour: str, theme: Theme) -> str:
    """Half 0 (leaving) or 1 (arriving) of an arc box: a bar for the resolution over a thinner one for the shade."""
    length, top, divide = BOX_LENGTH / 2 - 1.5, -BOX_WIDTH / 2, BOX_WIDTH / 7
    left = 1.5 if side else -BOX_LENGTH / 2
    whole = Box(left, top, left + length, -top)
    parts = [svg.rect(whole, fill=PAPER)]
    if size_ratio is None:
        divide = -top
    else:
        share, shading = shade(size_ratio, theme)
        parts.append(svg.rect(Box(left, divide, left + share * length, -top), fill=shading, class_="diagnostic"))
    parts.append(svg.rect(Box(left, top, left + max(resolution, 0) * length, divide), fill=colour, class_="flow"))
    parts.append(svg.stroke(f"M{left:.2f},{divide:.2f}h{length:.2f}", RULE, 0.5))
    return "".join(parts) + svg.rect(whole, fill="none", stroke=MUTED, stroke_width=0.8)
