"""Scales, axes and interval marks, shared by the plots."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bldiagram.engine.arrays import Floats
from bldiagram.errors import DiagramError
from bldiagram.render.parts import svg, wording
from bldiagram.render.parts.geometry import Box, unit
from bldiagram.render.parts.text import shorten, text_width
from bldiagram.render.parts.theme import FAINT, MUTED, RULE

TICK_SIZE = 11.5
SPREAD = 2.0  # an interval reaches this many standard deviations each way


@dataclass(frozen=True, slots=True)
class Scale:
    """Takes values from `low` to `high` to page coordinates from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    @classmethod
    def covering(cls, values: Floats, start: float, end: float, padding: float = 0.06) -> "Scale":
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        flat = high - low <= 1e-12 * abs(high)
        margin = (abs(high) / 10 or 1) if flat else padding * (high - low)
        return cls(low - margin, high + margin, start, end)

    def __call__(self, values: Floats | float) -> Floats:
        """Values beyond the scale stop at its ends."""
        return np.asarray(np.interp(values, (self.low, self.high), (self.start, self.end)))

    def cuts_off(self, values: Floats) -> bool:
        return bool(values.min() < self.low or values.max() > self.high)

    def ticks(self, spacing: float, whole: bool = False) -> list[tuple[float, str]]:
        """Round values about `spacing` apart on the page: where each goes, and how it is written."""
        rough = max((self.high - self.low) * spacing / abs(self.end - self.start), whole)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= 0.8 * rough)
        values = [step * i for i in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        written = wording.in_one_style(values, step, digits=1, grouped=wording.needs_commas(values))
        return [(float(self(value)), words) for value, words in zip(values, written, strict=True)]

    def ticks_abreast(self, spacing: float, whole: bool = False) -> list[tuple[float, str]]:
        """Ticks for a level axis, where long figures need more room."""
        ticks = self.ticks(spacing, whole)
        needed = 10 + max((text_width(words, TICK_SIZE) for _, words in ticks), default=0)
        crowded = len(ticks) > 1 and ticks[1][0] - ticks[0][0] < needed
        return self.ticks_abreast(1.3 * spacing, whole) if crowded else ticks


def number_row(values: ArrayLike, what: str, length: int | None = None, missing: bool = False) -> Floats:
    try:
        row = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise DiagramError(f"{what} must be numbers.") from None
    if row.ndim != 1 or not row.size or row.size != (length or row.size):
        raise DiagramError(
            f"{what} must be a flat list of {length or 'one or more'} numbers, not of shape {row.shape}."
        )
    if not (np.isfinite(row) | missing & np.isnan(row)).all():
        raise DiagramError(f"{what} must be finite.")
    return row


def in_focus(wanted: Floats, others: Floats, stretch: float) -> Floats:
    """The values for a scale to cover. A vague prior would flatten the rest, so it is left to run off the scale."""
    both = np.concatenate([wanted.ravel(), others.ravel()])
    extent = np.nanmax(wanted) - np.nanmin(wanted)
    return both if not extent or np.nanmax(both) - np.nanmin(both) <= stretch * extent else wanted


def left_axis(scale: Scale, left: float, right: float) -> tuple[str, float]:
    """Grid lines with their values, and the x at which the values begin."""
    ticks = scale.ticks(30)
    grid = svg.stroke("".join(f"M{left:.2f},{y:.2f}H{right:.2f}" for y, _ in ticks), FAINT, 0.8)
    values = [svg.text(words, complex(left - 7, y), TICK_SIZE, "end", fill=MUTED) for y, words in ticks]
    return grid + "".join(values), left - 8 - max((text_width(words, TICK_SIZE) for _, words in ticks), default=0)


def bottom_axis(ticks: Sequence[tuple[float, str]], frame: Box, title: str, grid: bool = False) -> tuple[str, Box]:
    """The base line with its labels, and the room that frame and labels take."""
    lines = svg.stroke("".join(f"M{x:.2f},{frame.top:.2f}V{frame.bottom:.2f}" for x, _ in ticks), FAINT, 0.8)
    marks = "".join(f"M{x:.2f},{frame.bottom:.2f}v4" for x, _ in ticks)
    parts = [lines * grid, svg.stroke(f"M{frame.left:.2f},{frame.bottom:.2f}H{frame.right:.2f}{marks}", RULE)]
    boxes = [frame.grown(6)]
    for x, words in ticks:
        boxes.append(Box.at(complex(x, frame.bottom + 15), text_width(words, TICK_SIZE) + 4, 16))
        parts.append(svg.text(words, boxes[-1].centre, TICK_SIZE, "middle", fill=MUTED))
    if title:
        boxes.append(Box.at(complex(frame.centre.real, frame.bottom + 36), frame.width, 18))
        parts.append(svg.text(shorten(title, frame.width, 12.5), boxes[-1].centre, 12.5, "middle"))
    return "".join(parts), Box.union(boxes)


def framed(frame: Box, y: Scale, ticks: Sequence[tuple[float, str]], x_label: str, y_label: str) -> tuple[str, Box]:
    """Both axes of a plot, with their titles."""
    grid, left = left_axis(y, frame.left, frame.right)
    base, bounds = bottom_axis(ticks, frame, x_label)
    parts = [grid, base]
    if y_label:
        upright = svg.text(shorten(y_label, frame.height, 12.5), 0, 12.5, "middle", transform="rotate(-90)")
        parts.append(svg.moved(complex(left - 13, frame.centre.imag), upright))
        left -= 22
    return "".join(parts), bounds._replace(left=min(left, bounds.left))


def interval_bar(
    start: complex, end: complex, cut: tuple[bool, bool], colour: str, width: float, dashed: bool = False
) -> str:
    """A bar, with a point on each end that runs off the scale."""
    points, ends = [], [start, end]
    for side, (tip, other) in enumerate(((start, end), (end, start))):
        if cut[side]:
            heading = unit(tip - other)
            ends[side] = base = tip - 7 * heading
            across = 1j * heading * (width / 2 + 2.5)
            points.append(svg.path(svg.polyline([tip, base + across, base - across]) + "Z", fill=colour))
    return svg.stroke(svg.polyline(ends), colour, width, stroke_dasharray="4 2.5" if dashed else None) + "".join(points)


def band(x: Floats, low: Floats, high: Floats, colour: str, **marks: svg.Value) -> str:
    outline = svg.polyline([*(x + 1j * high).tolist(), *(x + 1j * low)[::-1].tolist()])
    return svg.path(outline + "Z", None, fill=colour, **marks)
