"""A node's canonical wheel: what the data resolved, and how far they moved beliefs, in each canonical direction."""

import math
from typing import TYPE_CHECKING, Unpack

import numpy as np

from bldiagram.model.drawing import PlotOptions
from bldiagram.render.diagram.legend import shading_notes
from bldiagram.render.options import plot_options, theme_of
from bldiagram.render.parts import glyphs, svg, wording
from bldiagram.render.parts.geometry import Box, polar
from bldiagram.render.parts.page import Entry, Legend, compose
from bldiagram.render.parts.text import shorten, wrap
from bldiagram.render.parts.theme import FAINT, MUTED, PAPER, RULE, Theme
from bldiagram.render.picture import Picture
from bldiagram.render.selection import label_of, require_nodes

if TYPE_CHECKING:
    from bldiagram.model.node_result import NodeResult
    from bldiagram.model.results import Results

_OUTER, _INNER, _CENTRE = 92.0, 52.0, 47.0
_LISTED, _TERMS, _NUMBERED = 8, 3, 24
_COLUMNS = 136.0, 222.0, 290.0, 306.0  # number, resolution, size ratio, combination
_RIGHT = 530.0
_SIZE = 12.0


def _factor(node: "NodeResult", index: int) -> str:
    """An element's name. One that could be read as arithmetic, such as an age, becomes an index of its node."""
    name = shorten(node.elements[index], 90, _SIZE)
    if name[:1].isalpha() and not set(name) & set("+-−×"):
        return name
    return f"{shorten(node.name, 45, _SIZE) * (len(node.elements) > 1)}[{name}]"


def _combination(node: "NodeResult", index: int) -> str:
    """A direction by the terms that weigh most in it."""
    coefficients = node.canonical_directions[:, index]
    weights = abs(coefficients) * node.prior_sd
    heavy = [i for i in np.argsort(-weights, kind="stable") if weights[i] > 1e-3 * weights.max()]
    terms = [
        f"{'−' if coefficients[i] < 0 else '+'} {wording.number(abs(coefficients[i]))} × {_factor(node, i)}"
        for i in sorted(heavy[:_TERMS])
    ]
    # Each term stays on one line.
    return " ".join(term.replace(" ", "\xa0") for term in terms).removeprefix("+\xa0") + "\xa0…" * (len(heavy) > _TERMS)


def _resolved(node: "NodeResult") -> int:
    return int((node.canonical_resolutions > 1e-9).sum())


def _filled(inner: float, outer: float, start: float, end: float, resolution: float, theme: Theme) -> str:
    reach = math.sqrt(inner**2 + min(max(resolution, 0), 1) * (outer**2 - inner**2))
    outline = glyphs.sector_outline(inner, reach, start, end)
    return svg.path(outline, fill=theme.colour(0), class_="sector", data_resolution=f"{resolution:.9g}")


def _wheel(node: "NodeResult", theme: Theme) -> str:
    parts, rank = [], node.rank
    for index, (resolution, ratio) in enumerate(
        zip(node.canonical_resolutions, node.canonical_size_ratios, strict=True)
    ):
        start, end = index / rank, (index + 1) / rank
        tip = f"Direction {index + 1}: {_combination(node, index)}\nresolution {wording.percent(resolution)}"
        drawn = svg.path(glyphs.sector_outline(0, _OUTER, start, end), fill=PAPER)
        drawn += _filled(_INNER, _OUTER, start, end, resolution, theme)
        if ratio is not None:
            tip += f", size ratio {wording.ratio(ratio)}"
            drawn += glyphs.diagnostic(_CENTRE, start, end, ratio, theme)
        if index % math.ceil(rank / _NUMBERED) == 0 and index <= rank - rank / _NUMBERED:
            drawn += svg.text(str(index + 1), polar(_OUTER + 13, (start + end) / 2), _SIZE, "middle", True)
        parts.append(svg.tag("g", drawn, tip=tip, class_="direction"))
    divided = rank if rank <= _NUMBERED else min(_resolved(node) + 1, rank)
    turns = [index / rank for index in range(divided)] if 1 < rank <= 3 * _NUMBERED else []
    dividers = (
        glyphs.spokes(0, _CENTRE, turns) + glyphs.spokes(_INNER, _OUTER, turns) + glyphs.arc_outline(_CENTRE, 0, 1)
    )
    return "".join(parts) + glyphs.ring_edges(_INNER, _OUTER) + svg.stroke(dividers, RULE, 0.7)


def _table(node: "NodeResult") -> tuple[str, float]:
    """The first directions, and the table's height."""

    def row(y: float, *cells: str, **style: svg.Value) -> str:
        anchors = "start", "end", "end", "start"
        return "".join(
            svg.text(cell, complex(x, y), _SIZE, anchor, x == _COLUMNS[0], **style)
            for cell, x, anchor in zip(cells, _COLUMNS, anchors, strict=True)
            if cell
        )

    if not node.rank:
        return row(8, "Nothing is uncertain here, so there are no directions.", "", "", "", fill=MUTED), 16
    parts, y = [row(8, "", "Resolution", "Size ratio", "Direction", fill=MUTED)], 19.0
    # The directions that no data touch are arbitrary, and on a large node they are most of them.
    listed = node.rank if node.rank <= _LISTED else min(max(_resolved(node), 1), _LISTED)
    for index in range(listed):
        ratio = node.canonical_size_ratios[index]
        first, *rest = wrap(_combination(node, index), _RIGHT - _COLUMNS[3], _SIZE, most=_TERMS + 1)
        resolution = wording.percent(node.canonical_resolutions[index])
        parts.append(svg.stroke(f"M{_COLUMNS[0]},{y}H{_RIGHT}", FAINT))
        parts.append(row(y + 12, str(index + 1), resolution, "–" if ratio is None else wording.ratio(ratio), first))
        parts += [row(y + 27 + 15 * i, "", "", "", words) for i, words in enumerate(rest)]
        y += 24 + 15 * len(rest)
    if node.rank > listed:
        parts.append(
            row(
                y + 10,
                "",
                "",
                "",
                f"and {node.rank - listed:,} more" + ", all unresolved" * (_resolved(node) <= listed),
                fill=MUTED,
            )
        )
        y += 20
    return "".join(parts), y


def wheel(results: "Results", name: str, **options: Unpack[PlotOptions]) -> Picture:
    """An equal sector for each canonical direction of a node, the best resolved first."""
    settings = plot_options(options, results.outline)
    require_nodes([name], results.outline.parents)
    node, theme, label = results[name], theme_of(settings), label_of(results.outline, name)
    table, height = _table(node)
    sample = _filled(7, 15, 0, 0.5, 0.8, theme) + _filled(7, 15, 0.5, 1, 0.3, theme) + glyphs.ring_edges(7, 15)
    notes = [Entry(sample, "A sector for each uncorrelated combination of the elements, filled to its resolution.")]
    if any(ratio is not None for ratio in node.canonical_size_ratios):
        notes += shading_notes(theme)
    reach = max(_OUTER + 22, height / 2)
    return compose(
        _wheel(node, theme) + svg.moved(-0.5j * height, table),
        Box(-_OUTER - 26, -reach, _RIGHT, reach),
        title=results.outline.title,
        subtitle=f"Canonical wheel of {label}: {wording.percent(node.resolution)} resolved in all",
        description=f"The canonical resolutions and size ratios of {label} in {wording.count(node.rank, 'direction')}.",
        legend=Legend(notes=notes),
        options=settings,
    )
