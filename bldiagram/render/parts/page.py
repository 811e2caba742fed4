"""A picture's page: the heading above its body, and the legend below."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from bldiagram.model.drawing import PlotOptions
from bldiagram.model.records import Outline
from bldiagram.render.parts import svg
from bldiagram.render.parts.geometry import Box
from bldiagram.render.parts.text import FONT, text_width, wrap
from bldiagram.render.parts.theme import FAINT, INK, MUTED, PAPER
from bldiagram.render.picture import Picture

_MARGIN = 16.0
_NARROWEST = 580.0
_WIDEST_TEXT = 1200.0  # on a wider page the heading and legend grow, to stay legible when it is shrunk to fit
_SIZE, _LINE = 11.5, 14.5
_COLUMN, _SAMPLE = 285.0, 58.0


@dataclass(frozen=True, slots=True)
class Entry:
    """A sample, drawn about the origin, and what it means."""

    sample: str
    words: str


@dataclass(frozen=True, slots=True)
class Legend:
    """A row of short keys, such as the sources' colours, over columns of longer notes."""

    keys: Sequence[Entry] = field(default_factory=list)
    notes: Sequence[Entry] = field(default_factory=list)
    caption: str = ""  # stands before the keys


def _heading(title: str, subtitle: str, width: float) -> tuple[str, float]:
    parts, y = [], 0.0
    for words, size, bold, colour in ((title, 17, True, INK), (subtitle, 12.5, False, MUTED)):
        for row in wrap(words, width, size, bold, most=4) if words else []:
            parts.append(svg.text(row, 1j * (y + 0.65 * size), size, bold=bold, fill=colour))
            y += 1.35 * size
    return "".join(parts), y + 14


def _keys(legend: Legend, width: float, y: float) -> tuple[str, float]:
    parts = [svg.text(legend.caption, 1j * (y + 9), _SIZE, bold=True)] if legend.caption else []
    x = indent = text_width(legend.caption, _SIZE, True) + 10 if legend.caption else 0.0
    for key in legend.keys:
        (words,) = wrap(key.words, width - indent - 24, _SIZE, most=1)
        length = 24 + text_width(words, _SIZE)
        if x + length > width and x > indent:
            x, y = indent, y + 19
        parts += [svg.moved(complex(x + 9, y + 9), key.sample), svg.text(words, complex(x + 24, y + 9), _SIZE)]
        x += length + 16
    return "".join(parts), y + 25


def _notes(notes: Sequence[Entry], width: float, y: float) -> tuple[str, float]:
    parts, columns = [], max(1, int(width // _COLUMN))
    for first in range(0, len(notes), columns):
        row = notes[first : first + columns]
        wrapped = [wrap(note.words, width / columns - _SAMPLE - 12, _SIZE) for note in row]
        height = max(32.0, _LINE * max(map(len, wrapped))) + 7
        for column, (note, lines) in enumerate(zip(row, wrapped, strict=True)):
            at = complex(column * width / columns, y + height / 2)
            parts.append(svg.moved(at + _SAMPLE / 2 - 4, note.sample))
            top = at + _SAMPLE - 0.5j * _LINE * (len(lines) - 1)
            parts += [svg.text(words, top + 1j * _LINE * i, _SIZE, fill=MUTED) for i, words in enumerate(lines)]
        y += height
    return "".join(parts), y


def _legend(legend: Legend, width: float) -> tuple[str, float]:
    keys, y = _keys(legend, width, 22) if legend.keys else ("", 20)
    notes, y = _notes(legend.notes, width, y)
    # Samples lose their classes, so that a style sheet or a count finds only the real marks.
    return svg.stroke(f"M0,14H{width:.2f}", FAINT) + re.sub(r' (class|data-[a-z-]+)="[^"]*"', "", keys + notes), y


def compose(
    body: str,
    bounds: Box,
    *,
    title: str | None,
    subtitle: str,
    description: str,
    legend: Legend,
    options: PlotOptions,
    outline: Outline | None = None,
    zoom: float = 1,
) -> Picture:
    """Put a body, which lies within `bounds`, on a page."""
    bounds = Box(*(zoom * edge for edge in bounds))
    title = options.get("title", title)
    name = f"{title}. {subtitle}" if title and subtitle else title or subtitle
    has_heading = title != "" and bool(name)
    has_legend = options.get("legend", True) and bool(legend.keys or legend.notes)
    width = max(bounds.width, _NARROWEST if has_heading or has_legend else 0)
    scale = max(1.0, width / _WIDEST_TEXT)

    parts, y = [], _MARGIN
    if has_heading:
        heading, height = _heading(title or "", subtitle, width / scale)
        parts.append(svg.moved(complex(_MARGIN, y), heading, scale=scale, class_="heading"))
        y += height * scale
    corner = complex(_MARGIN + (width - bounds.width) / 2 - bounds.left, y - bounds.top)
    parts.append(svg.moved(corner, body, scale=zoom, class_="body"))
    y += bounds.height
    if has_legend:
        key, height = _legend(legend, width / scale)
        parts.append(svg.moved(complex(_MARGIN, y), key, scale=scale, class_="legend"))
        y += height * scale - 6

    page_width, page_height = math.ceil(width + 2 * _MARGIN), math.ceil(y + _MARGIN)
    document = svg.tag(
        "svg",
        svg.tag("desc", svg.escape(description)),
        svg.rect(Box(0, 0, page_width, page_height), fill=PAPER, class_="paper"),
        "\n".join(parts),
        tip=name,
        xmlns="http://www.w3.org/2000/svg",
        width=page_width,
        height=page_height,
        viewBox=f"0 0 {page_width} {page_height}",
        font_family=FONT,
        fill=INK,
        role="img",
    )
    return Picture(document + "\n", name, page_width, page_height, outline)
