"""A diagram's structure in Graphviz's DOT language."""

import re
from collections.abc import Mapping, Sequence

import graphviz

from bldiagram.model.records import Outline
from bldiagram.render.parts.text import printable

Arc = tuple[str, str]  # parent, child
Attributes = Mapping[str, str]

_RANKDIR = {"right": "LR", "down": "TB", "left": "RL", "up": "BT"}
_POS_UNIT = 1.5  # inches


def arcs_of(parents: Mapping[str, Sequence[str]]) -> list[Arc]:
    return [(parent, child) for child, its_parents in parents.items() for parent in its_parents]


def identifiers(names: Sequence[str]) -> dict[str, str]:
    """A plain name is its own id. DOT would read others as ports, markup or escapes, so they get a number."""
    return {name: name if re.fullmatch(r"\w+", name, re.ASCII) else f"#{index}" for index, name in enumerate(names)}


def digraph(
    nodes: Mapping[str, Attributes], arcs: Mapping[Arc, Attributes], **defaults: Attributes
) -> graphviz.Digraph:
    graph, ids = graphviz.Digraph(**defaults), identifiers(list(nodes))
    for name, attributes in nodes.items():
        graph.node(ids[name], **attributes)
    for (parent, child), attributes in arcs.items():
        graph.edge(ids[parent], ids[child], **attributes)
    return graph


def _label(words: str) -> str:
    # Graphviz reads both backslashes and HTML entities in a label.
    literal = printable(words).replace("\\", "\\\\").replace("&", "&amp;").replace('"', "&quot;")
    return literal.replace("\n", "\\n")


def to_graphviz(outline: Outline) -> graphviz.Digraph:
    """The bare structure, with each node's label, and its `pos` where it has one."""
    nodes = {name: {"label": graphviz.nohtml(_label(outline.labels.get(name, name)))} for name in outline.parents}
    for name, (x, y) in outline.positions.items():
        nodes[name]["pos"] = f"{x * _POS_UNIT:g},{y * _POS_UNIT:g}!"
    whole = {"rankdir": _RANKDIR[outline.drawing.get("direction", "right")]}
    if outline.title:
        whole |= {"label": graphviz.nohtml(_label(outline.title)), "labelloc": "t"}
    return digraph(nodes, {arc: {} for arc in arcs_of(outline.parents)}, graph_attr=whole)
