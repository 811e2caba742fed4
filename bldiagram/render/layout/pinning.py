"""Layouts from given positions: spread until nothing overlaps, with arcs that bend round what is in their way."""

from collections.abc import Mapping
from itertools import count

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.errors import DiagramError
from bldiagram.render.layout.plan import NODE_GAP, Layout, Room
from bldiagram.render.parts.geometry import Points, Route, line, polar, unit

_LARGEST_PAGE = 40_000.0
_BERTH = 6.0  # between an arc and a node that it passes


def _crowding(room: Room, offsets: Points, own: Points, others: Points) -> Floats:
    """By what factor the offsets between nodes, with labels of the given sizes, must grow for them to be clear."""
    ring = 2 * room.reach
    if not room.label_side.imag:
        offsets, own, others = (1j * np.conj(z) for z in (offsets, own, others))
    abreast = (np.maximum(own.real, ring) + np.maximum(others.real, ring)) / 2 + NODE_GAP
    stacked = ring + np.where(offsets.imag > 0, own.imag, others.imag) + NODE_GAP
    with np.errstate(divide="ignore", over="ignore"):
        return np.asarray(np.minimum(abreast / abs(offsets.real), stacked / abs(offsets.imag)))


def spread(room: Room, positions: Mapping[str, complex]) -> dict[str, complex]:
    """The positions at the smallest scale that leaves room for every node, label and arc."""
    names, points = list(positions), np.array(list(positions.values()))
    if len(names) == 1:
        return {names[0]: 0}
    sizes = np.array([room.labels[name] for name in names])
    crowding = _crowding(room, points - points[:, None], sizes[:, None], sizes)
    np.fill_diagonal(crowding, 0)
    if not crowding.max() < _LARGEST_PAGE / (float(abs(points - points[0]).max()) or np.inf):
        first, second = divmod(int(crowding.argmax()), len(names))
        raise DiagramError(
            f"Nodes {names[first]!r} and {names[second]!r} are pinned too close together to be drawn apart. "
            "Change the pos of one, or remove it."
        )
    lengths = [abs(positions[a] - positions[b]) for a, b in room.arcs if a in positions and b in positions]
    scale = max(crowding.max(), (2 * room.reach + room.arc_length) / min(lengths, default=np.inf))
    return {name: complex(scale * (point - points[0])) for name, point in positions.items()}


def settle(room: Room, pinned: Mapping[str, complex], layered: Mapping[str, complex]) -> dict[str, complex]:
    """Add the free nodes. Each keeps its layered offset from a placed neighbour, or takes the nearest clear place."""
    centres = dict(pinned)
    while len(centres) < len(layered):
        frontier = ((a, b) if a in centres else (b, a) for a, b in room.arcs if (a in centres) != (b in centres))
        anchor, name = next(frontier, None) or (next(iter(pinned)), next(n for n in layered if n not in centres))
        wanted = centres[anchor] + layered[name] - layered[anchor]
        points, sizes = np.array(list(centres.values())), np.array([room.labels[other] for other in centres])
        linked = [centres[end] for arc in room.arcs if name in arc for end in arc if end in centres]
        for step in count():
            spot = wanted + polar(30 * step**0.5, 0.382 * step)  # a sunflower's spiral
            clear = _crowding(room, points - spot, np.array(room.labels[name]), sizes).max() <= 1.01
            if clear and all(abs(spot - end) >= 2 * room.reach + 0.9 * room.arc_length for end in linked):
                centres[name] = spot
                break
    return centres


def _route(start: complex, end: complex, others: Points, clearance: float, away: complex) -> Route:
    """The straightest curve that passes clear of the other nodes, or else the one that comes nearest to that."""
    _, near, far, _ = line(start, end)
    span = abs(end - start)
    others = others[abs(others - (start + end) / 2) < span / 2 + 8 * clearance]
    sideways = 1j * unit(end - start)
    sideways *= -1 if (sideways * away.conjugate()).real < 0 else 1
    tried = []
    for bulge in (0, *(side * size * clearance for size in (0.6, 1.2, 1.8, 2.5, 3.3, 4.2, 5.5, 7) for side in (1, -1))):
        route = Route([(start, near + bulge * sideways, far + bulge * sideways, end)])
        room = abs(route.points(clearance)[:, None] - others).min(initial=np.inf)
        if room >= clearance:
            return route
        tried.append((room, route))
    return max(tried, key=lambda attempt: attempt[0])[1]


def connect(room: Room, centres: Mapping[str, complex]) -> Layout:
    points = np.array(list(centres.values()))
    routes = {}
    for parent, child in room.arcs:
        start, end = centres[parent], centres[child]
        others = points[(points != start) & (points != end)]
        routes[parent, child] = _route(start, end, others, room.reach + _BERTH, -room.label_side)
    return Layout(centres, routes)


def straightened(room: Room, layout: Layout) -> Layout:
    """The same layout, with a straight line for each arc that then passes clear of the other nodes."""
    points, routes = np.array(list(layout.centres.values())), dict(layout.routes)
    for arc, route in layout.routes.items():
        span = route.end - route.start
        others = (points - route.start) / span
        beside = abs(others - np.clip(others.real, 0, 1)) * abs(span)
        if np.count_nonzero(beside < room.reach + _BERTH) <= 2:  # its own two ends
            routes[arc] = Route([line(route.start, route.end)])
    return Layout(layout.centres, routes)
