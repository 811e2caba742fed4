"""The numbers of an interval plot: beliefs about a run of elements, and the readings that go beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bldiagram.engine.arrays import Floats
from bldiagram.errors import DiagramError
from bldiagram.model.records import Flag
from bldiagram.render.parts.axes import SPREAD, number_row
from bldiagram.render.selection import element_index, label_of, require_nodes

if TYPE_CHECKING:
    from bldiagram.model.results import Results

Observed = Sequence[str] | ArrayLike | bool


class Beliefs(NamedTuple):
    mean: Floats
    sd: Floats

    @property
    def ends(self) -> Floats:
        """The lower ends, over the upper ones."""
        return np.array([self.mean - SPREAD * self.sd, self.mean + SPREAD * self.sd])


class Reading(NamedTuple):
    place: int
    value: float
    node: str | None


@dataclass(frozen=True, slots=True)
class Series:
    names: Sequence[str]
    labels: Sequence[str]
    prior: Beliefs
    adjusted: Beliefs
    readings: Sequence[Reading]
    warnings: dict[int, Flag]  # by place, the worst first
    ordered: bool  # as a time series is, or the elements of one node


def _pairs(results: "Results", names: Sequence[str], given: Sequence[str] | None) -> Iterator[tuple[str, str]]:
    """Each node with each node that holds readings of it."""
    if given is None:
        wanted, parents = set(names), results.outline.parents
        for child in (name for stage in results.stages if not stage.planned for name in stage.nodes):
            if len(parents[child]) == 1 and (parent := parents[child][0]) in wanted:
                yield from [(parent, child)] * results.passes.model.store.is_parent_plus_noise(child)
        return
    require_nodes(given, results.outline.parents)
    if len(given) != len(names):
        raise DiagramError(f"'observed' must name one node for each of the {len(names)} plotted, not {len(given)}.")
    for name, child in zip(names, given, strict=True):
        if len(results[child].elements) != len(results[name].elements):
            raise DiagramError(f"Node {child!r} cannot be plotted beside {name!r}: they differ in size.")
        yield name, child


def _readings(results: "Results", places: dict[str, dict[int, int]], observed: Observed) -> list[Reading]:
    if observed is False:
        return []
    listed = [observed] if isinstance(observed, str) else np.ravel(observed).tolist()
    if observed is not True and not all(isinstance(name, str) for name in listed):
        values = number_row(listed, "The observed values", sum(map(len, places.values())), missing=True)
        return [Reading(place, value, None) for place, value in enumerate(values.tolist()) if not np.isnan(value)]
    return [
        Reading(place, float(results[child].mean[index]), child)
        for name, child in _pairs(results, list(places), None if observed is True else listed)
        for index, place in places[name].items()
        if results[child].observed[index]
    ]


def _default_names(results: "Results", element: str | int | None) -> list[str]:
    names = [name for name in results.names if not isinstance(element, str) or element in results[name].elements]
    return [name for name in names if not results[name].observed.all()] or names or list(results.names)


def gather(results: "Results", names: Sequence[str] | None, element: str | int | None, observed: Observed) -> Series:
    chosen = _default_names(results, element) if names is None else [names] if isinstance(names, str) else list(names)
    if not chosen:
        raise DiagramError("There are no nodes to plot.")
    require_nodes(chosen, results.outline.parents)
    labels: list[str] = []
    places: dict[str, dict[int, int]] = {}  # of each node's elements, along the plot
    numbers = []
    for name in dict.fromkeys(chosen):
        node, label = results[name], label_of(results.outline, name)
        indices = list(range(len(node.elements))) if element is None else [element_index(name, node.elements, element)]
        places[name] = {index: len(labels) + offset for offset, index in enumerate(indices)}
        prefix = f"{label}: " * (len(chosen) > 1)
        labels += [label] if len(indices) == 1 else [prefix + own for own in node.elements]
        numbers.append(np.array([node.prior_mean, node.prior_sd, node.mean, node.sd])[:, indices])
    prior_mean, prior_sd, mean, sd = np.concatenate(numbers, axis=1)

    readings = _readings(results, places, observed)
    # A warning belongs to a whole node, so it has a place only where the node has just one.
    place_of = {name: next(iter(own.values())) for name, own in places.items() if len(own) == 1}
    if len(labels) == len(places):
        place_of |= {reading.node: reading.place for reading in readings if reading.node}
    warnings: dict[int, Flag] = {}
    for flag in results.warnings:
        if flag.kind != "stage" and flag.node in place_of:
            warnings.setdefault(place_of[flag.node], flag)
    linked = all(before in results.outline.parents[after] for before, after in pairwise(places))
    return Series(
        list(places),
        labels,
        Beliefs(prior_mean, prior_sd),
        Beliefs(mean, sd),
        readings,
        warnings,
        ordered=len(places) == 1 or (linked and len(labels) == len(places)),
    )
