"""How a diagram and an analysis show themselves in Jupyter. Both stay quick, however large the diagram is."""

from itertools import islice
from typing import TYPE_CHECKING

from bldiagram.errors import DiagramError
from bldiagram.model.records import Outline
from bldiagram.render.influence import draw, draw_structure
from bldiagram.render.parts import wording
from bldiagram.render.parts.svg import escape, tag
from bldiagram.render.selection import label_of
from bldiagram.render.web import tables
from bldiagram.render.web.tables import words

if TYPE_CHECKING:
    from collections.abc import Callable

    from bldiagram.model.results import Results
    from bldiagram.render.picture import Picture

_DRAWN_UNASKED = 250  # nodes, and twice as many arcs
_ROWS = 20
_WARNINGS = 5


def _is_small(outline: Outline) -> bool:
    return len(outline.parents) <= _DRAWN_UNASKED and sum(map(len, outline.parents.values())) <= 2 * _DRAWN_UNASKED


def _picture(outline: Outline, drawn: "Callable[[], Picture]") -> str:
    if not _is_small(outline):
        first = next(iter(outline.parents))
        return words("p", f"Too large to draw unasked. For a part, call .draw(around={first!r}, radius=2).")
    try:
        return drawn()._repr_html_()
    except DiagramError as error:  # a fault in the drawing options must not hide the numbers
        return words("p", f"No picture. {error}")


def diagram_html(outline: Outline) -> str:
    """The structure: a picture where it is small, and otherwise its first nodes with their parents."""
    picture = _picture(outline, lambda: draw_structure(outline))
    if _is_small(outline):
        return picture
    nodes, arcs = len(outline.parents), sum(map(len, outline.parents.values()))
    size = f"{outline.title or 'A diagram'}: {wording.count(nodes, 'node')} and {wording.count(arcs, 'arc')}."
    rows = (
        tables.row(escape(label_of(outline, name)), [", ".join(parents[:8]) + ", …" * (len(parents) > 8)])
        for name, parents in islice(outline.parents.items(), _ROWS)
    )
    listed = tables.table(("Node", "Parents"), rows) + tables.left_out(nodes, _ROWS, "node")
    return tag("div", words("p", size), listed, picture)


def summary_html(results: "Results") -> str:
    """The picture, the worst warnings and the first adjusted beliefs."""
    elements = ((results[name], index) for name in results.names for index in range(len(results[name].elements)))
    listed = list(islice(elements, _ROWS + 1))
    rows = [
        tables.row(
            escape(label_of(results.outline, node.name) + f": {node.elements[index]}" * (len(node.elements) > 1)),
            tables.belief_cells(node, index),
        )
        for node, index in listed[:_ROWS]
    ]
    parts = [_picture(results.outline, lambda: draw(results)), words("p", tables.overview(results))]
    if not _is_small(results.outline):
        parts.append(words("p", "The warnings are in .warnings.") * results.has_data)
    elif results.warnings:
        parts.append(tag("ol", *(words("li", flag.message) for flag in results.warnings[:_WARNINGS])))
        parts.append(tables.left_out(len(results.warnings), _WARNINGS, "warning"))
    parts.append(tables.table(("Expectation ± sd", *tables.BELIEF_COLUMNS), rows))
    parts.append(words("p", f"The first {_ROWS} elements are shown.") * (len(listed) > _ROWS))
    return tag("div", *parts)
