"""Markup as strings. Everything that a user wrote passes through `escape`, so it stays text."""

import html
from collections.abc import Iterable
from functools import lru_cache

from bldiagram.render.parts.geometry import Box, Route
from bldiagram.render.parts.text import other_font, printable

Value = str | float | None

_CAP_HEIGHT = 0.72  # in ems


def escape(text: str) -> str:
    return html.escape(printable(text)).replace("\n", "&#10;")


def xy(point: complex) -> str:
    return f"{point.real:.2f},{point.imag:.2f}"


@lru_cache(maxsize=4096)  # most attributes recur on every node
def _attribute(keyword: str, value: Value) -> str:
    if value is None:
        return ""
    written = escape(value) if isinstance(value, str) else f"{round(float(value), 2) + 0:.8g}"
    return f' {keyword.rstrip("_").replace("_", "-")}="{written}"'


def tag(name: str, /, *children: str, tip: str | None = None, **attributes: Value) -> str:
    """An element. `children` are markup; `tip` is its tooltip. `class_` is `class`, and `data_name` is `data-name`."""
    opening = name + "".join(map(_attribute, attributes, attributes.values()))
    title = "" if tip is None else f"<title>{escape(tip)}</title>"
    return f"<{opening}>{title}{''.join(children)}</{name}>"


def moved(offset: complex, *children: str, scale: float = 1, tip: str | None = None, **attributes: Value) -> str:
    transform = f"translate({xy(offset)})" + (f" scale({scale:.3f})" if scale != 1 else "")
    return tag("g", *children, transform=transform, tip=tip, **attributes)


def circle(centre: complex, radius: float, tip: str | None = None, **attributes: Value) -> str:
    return tag("circle", cx=centre.real or None, cy=centre.imag or None, r=radius, tip=tip, **attributes)


def rect(box: Box, tip: str | None = None, **attributes: Value) -> str:
    return tag("rect", x=box.left, y=box.top, width=box.width, height=box.height, tip=tip, **attributes)


def path(outline: str, tip: str | None = None, **attributes: Value) -> str:
    return f'<path d="{outline}"' + tag("path", tip=tip, **attributes).removeprefix("<path")


def stroke(outline: str, colour: str, width: float = 1, tip: str | None = None, **attributes: Value) -> str:
    return path(outline, tip, fill="none", stroke=colour, stroke_width=width, **attributes)


def polyline(points: Iterable[complex]) -> str:
    return "M" + "L".join(map(xy, points))


def curve(route: Route) -> str:
    return f"M{xy(route.start)}" + "".join(f"C{xy(b)} {xy(c)} {xy(d)}" for _, b, c, d in route.cubics)


def text(words: str, at: complex, size: float, anchor: str = "start", bold: bool = False, **attributes: Value) -> str:
    """One line, with `at` halfway up its capitals. Renderers disagree on `dominant-baseline`, so it is not used."""
    return tag(
        "text",
        escape(words),
        tip=None,
        x=at.real,
        y=at.imag + size * _CAP_HEIGHT / 2,
        font_size=size,
        font_family=other_font(words),
        text_anchor=None if anchor == "start" else anchor,
        font_weight="bold" if bold else None,
        **attributes,
    )
