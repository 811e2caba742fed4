"""Graphviz's layouts: layers from left to right, and circles about a hub."""

import statistics
from collections import Counter
from collections.abc import Mapping
from itertools import combinations

import pygraphviz

from bldiagram.render.dot import Arc, Attributes, digraph, identifiers
from bldiagram.render.layout.plan import NODE_GAP, Layout, Room
from bldiagram.render.parts.geometry import Route, polar, turns_of

# Graphviz sees empty boxes, so it never looks for a font.
_NODE = {"label": "", "shape": "box", "fixedsize": "true"}
_ARC = {"dir": "none", "headclip": "false", "tailclip": "false"}


def _inches(points: float) -> str:
    return f"{points / 72:.3f}"


def _point(text: str) -> complex:
    x, y = text.split(",")
    return complex(float(x), -float(y))


def _run(program: str, nodes: Mapping[str, Attributes], arcs: Mapping[Arc, Attributes], **whole: str) -> Layout:
    dot = digraph(nodes, arcs, graph_attr=whole, node_attr=_NODE, edge_attr=_ARC)
    graph = pygraphviz.AGraph(string=dot.source)
    graph.layout(program)
    ids = identifiers(list(nodes))
    return Layout(
        {name: _point(graph.get_node(ids[name]).attr["pos"]) for name in nodes},
        {
            (a, b): Route.through([_point(at) for at in graph.get_edge(ids[a], ids[b]).attr["pos"].split()])
            for a, b in arcs
        },
    )


def footprints(room: Room) -> dict[str, complex]:
    """Each node's extent along the flow and across it.

    A footprint is centred on its ring. It is made broad enough that neighbours leave room for a label on one side.
    """
    sizes = {
        name: size if room.label_side.imag else complex(size.imag, size.real) for name, size in room.labels.items()
    }
    least, ring = min(size.imag for size in sizes.values()), 2 * room.reach
    return {name: complex(max(ring, size.real), ring + 2 * size.imag - least) for name, size in sizes.items()}


def _readings(room: Room) -> set[Arc]:
    """In a time series, the arcs from each state to its one reading. The two belong in the same layer."""
    children, parents = Counter(a for a, _ in room.arcs), Counter(b for _, b in room.arcs)
    hanging = [(a, b) for a, b in room.arcs if parents[b] == 1 and b in room.leaves]
    readings = Counter(a for a, _ in hanging)
    linked = {end for a, b in room.arcs if readings[a] == readings[b] == 1 and children[a] <= 3 for end in (a, b)}
    return {(a, b) for a, b in hanging if a in linked} if 3 * len(linked) > len(room.labels) else set()


def in_layers(room: Room) -> Layout:
    readings = _readings(room)
    states = {state for state, _ in readings}
    nodes = {
        name: {"width": _inches(size.real), "height": _inches(size.imag)} | ({"group": "s"} if name in states else {})
        for name, size in footprints(room).items()
    }
    # Arcs that meet at one node need distance to fan out.
    fan = max(Counter(child for _, child in room.arcs).values(), default=0)
    layout = _run(
        "dot",
        nodes,
        {arc: {"minlen": "0"} if arc in readings else {} for arc in room.arcs},
        rankdir="LR",
        ranksep=_inches(room.arc_length + 12 * min(max(fan - 2, 0), 14)),
        nodesep=_inches(max(NODE_GAP, room.arc_length - 24) if readings else NODE_GAP),
        # Many separate pieces go in a grid, not in one long column.
        **({"pack": "16", "packmode": "array_i"} if len(nodes) - len(room.arcs) > 5 else {}),
    )
    above = sum(layout.centres[reading].imag < layout.centres[state].imag for state, reading in readings)
    return layout.mapped(complex.conjugate) if 2 * above > len(readings) else layout


def in_circles(room: Room) -> dict[str, complex] | None:
    """Circles about the most central node, at Graphviz's angles. None if the diagram is in several pieces."""
    import networkx

    graph = networkx.Graph(list(room.arcs))
    if len(graph) < len(room.labels) or not networkx.is_connected(graph):
        return None
    hub = networkx.barycenter(graph)[0]
    nodes = {name: {"root": "true"} if name == hub else {} for name in room.labels}
    found = _run("twopi", nodes, {arc: {} for arc in room.arcs}, ranksep="20").centres
    # Many spokes leave an opening at the bottom, for the hub's label.
    opening = min(0.22, 5 / len(graph[hub])) * (len(graph[hub]) > 6)
    turns = {name: (opening / 2 - 0.25) + turns_of(at - found[hub]) % 1 * (1 - opening) for name, at in found.items()}
    circles = [{name: polar(1, turns[name]) for name in layer} for layer in networkx.bfs_layers(graph, hub)]
    pitch = statistics.median(map(abs, footprints(room).values())) + NODE_GAP
    radii = [0.0]
    for circle in circles[1:]:
        nearest = min((abs(a - b) for a, b in combinations(circle.values(), 2)), default=2.0)
        radii.append(max(pitch / nearest, radii[-1] + max(pitch, 2 * room.reach + room.arc_length)))
    # Inner circles move out towards their neighbours, so that arcs fan in at an open angle.
    for depth in range(len(radii) - 2, 0, -1):
        radii[depth] = max(radii[depth], radii[depth + 1] * depth / (depth + 1))
    return {name: radius * way for radius, circle in zip(radii, circles, strict=True) for name, way in circle.items()}
