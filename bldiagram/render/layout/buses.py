"""A root that feeds many steps of a long series, such as a fixed bias, sends its arcs along one line beside it.

Left to Graphviz, each of those arcs would take a lane of its own and pull the series out of shape.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter

from bldiagram.render.layout.layers import footprints, in_layers
from bldiagram.render.layout.plan import LANE, NODE_GAP, Layout, Room
from bldiagram.render.parts.geometry import Route

_MANY_LAYERS = 8


def _feeders(room: Room) -> list[str]:
    """The roots with children in most of many layers."""
    parents: dict[str, list[str]] = {name: [] for name in room.labels}
    for parent, child in room.arcs:
        parents[child].append(parent)
    depths: dict[str, int] = {}
    for name in TopologicalSorter(parents).static_order():
        depths[name] = 1 + max((depths[parent] for parent in parents[name]), default=-1)
    reached = defaultdict(set)
    for parent, child in room.arcs:
        reached[parent].add(depths[child])
    enough = max(_MANY_LAYERS, max(depths.values()) / 2)
    return [name for name in parents if not parents[name] and len(reached[name]) >= enough]


def _with_buses(series: Layout, room: Room, feeders: Sequence[str], sizes: Mapping[str, complex]) -> Layout:
    centres, routes = dict(series.centres), dict(series.routes)
    halves: defaultdict[int, float] = defaultdict(float)  # of each layer's width
    for name, at in centres.items():
        halves[round(at.real)] = max(halves[round(at.real)], sizes[name].real / 2)
    floor = max(at.imag + sizes[name].imag - room.reach for name, at in centres.items()) + 3 * LANE
    first = min(x - half for x, half in halves.items()) - room.arc_length - 2 * LANE * len(feeders)
    widest, y = max(sizes[name].real for name in feeders), floor
    for lane, feeder in enumerate(feeders):
        centres[feeder] = start = complex(first - widest / 2 - NODE_GAP, y)
        level, y = 1j * (floor + lane * LANE), y + sizes[feeder].imag + NODE_GAP
        joining = [start, complex(first + lane * LANE, start.imag), first + lane * LANE + level] if lane else [start]
        for child in (child for parent, child in room.arcs if parent == feeder):
            end = centres[child]
            riser = end.real - halves[round(end.real)] - 4 - LANE * (len(feeders) - lane)
            approach = complex(riser, end.imag + room.reach * (0.9 - 0.5 * (len(feeders) - 1 - lane) / len(feeders)))
            routes[feeder, child] = Route.rounded([*joining, riser + level, approach, end], 14)
    return Layout(centres, routes)


def in_layers_with_buses(room: Room) -> Layout:
    feeders = _feeders(room)
    if not feeders:
        return in_layers(room)
    rest = replace(
        room,
        arcs=[arc for arc in room.arcs if arc[0] not in feeders],
        labels={name: size for name, size in room.labels.items() if name not in feeders},
        arc_length=room.arc_length + LANE * len(feeders),
    )
    return _with_buses(in_layers(rest), room, feeders, footprints(room))
