"""A plain line plot, such as that of resolution against sample size."""

from collections.abc import Mapping
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from bldiagram.errors import DiagramError, listing
from bldiagram.model.drawing import PlotOptions
from bldiagram.render.options import plot_options, theme_of
from bldiagram.render.parts import svg, wording
from bldiagram.render.parts.axes import Scale, framed, number_row
from bldiagram.render.parts.geometry import Box
from bldiagram.render.parts.page import Entry, Legend, compose
from bldiagram.render.parts.theme import INK, Theme
from bldiagram.render.picture import Picture

_FRAME = Box(0, 0, 540, 280)
_DASHES = (None, "6 3", "1.5 2.5", "7 2 1.5 2", "3 3", "11 3", "1.5 5", "5 2 1.5 2 1.5 2")
_FEW_POINTS = 30


def _line(outline: str, key: int, theme: Theme, tip: str | None = None) -> str:
    dashes = _DASHES[(key if theme.grey else key // len(theme.sources)) % len(_DASHES)]
    colour = INK if theme.grey else theme.colour(key)
    return svg.stroke(outline, colour, 2, tip, stroke_dasharray=dashes, stroke_linejoin="round", class_="curve")


def curves(
    x: ArrayLike,
    series: Mapping[str, ArrayLike],
    *,
    x_label: str = "",
    y_label: str = "",
    **options: Unpack[PlotOptions],
) -> Picture:
    """One line for each named series, against the same `x`."""
    settings = plot_options(options)
    theme, xs = theme_of(settings), number_row(x, "The values of x")
    if not series:
        raise DiagramError("There are no series to plot.")
    rows = {str(name): number_row(values, f"The series {name!r}", len(xs)) for name, values in series.items()}
    across = Scale.covering(xs, _FRAME.left, _FRAME.right, padding=0.02)
    up = Scale.covering(np.array(list(rows.values())), _FRAME.bottom, _FRAME.top)
    axes, bounds = framed(_FRAME, up, across.ticks_abreast(80, whole=bool((xs % 1 == 0).all())), x_label, y_label)

    parts, order = [axes], np.argsort(xs, kind="stable")
    for key, (name, row) in enumerate(rows.items()):
        points = (across(xs) + 1j * up(row))[order].tolist()
        parts.append(_line(svg.polyline(points), key, theme, name))
        for point, index in zip(points, order, strict=True) if len(xs) <= _FEW_POINTS else ():
            x_words = wording.number(xs[index], 6, wording.needs_commas([xs[0], xs[-1]]))
            tip = f"{name} at {x_words}: {wording.number(row[index], 4)}"
            parts.append(svg.circle(point, 2.8, tip, fill=INK if theme.grey else theme.colour(key)))
    return compose(
        "".join(parts),
        bounds,
        title=None,
        subtitle="" if "title" in settings or not (x_label and y_label) else f"{y_label} against {x_label}",
        description=f"A line plot of {listing(rows)}.",
        legend=Legend([Entry(_line("M-10,0H11", key, theme), name) for key, name in enumerate(rows)]),
        options=settings,
    )
