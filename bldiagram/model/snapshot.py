"""A diagram as it stood at one moment, ready to be solved: the names on one side and the engine on the other."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from bldiagram.engine.arrays import Ints, grouped
from bldiagram.engine.limits import ContradictionError, PrecisionError, TooDenseError, TooManyTargetsError
from bldiagram.engine.solver import Solver
from bldiagram.errors import DataError, DiagramError, ModelError, UnknownNameError, listing, suggestion
from bldiagram.model import wording
from bldiagram.model.pieces import build_network
from bldiagram.model.records import Outline
from bldiagram.model.store import NodeStore


def outline_of(store: NodeStore, title: str | None, drawing: Mapping[str, Any]) -> Outline:
    return Outline(title, store.parents(), dict(store.labels), dict(store.positions), dict(drawing))


class Snapshot:
    """It keeps the store that it is given, which must not be changed afterwards."""

    def __init__(self, store: NodeStore) -> None:
        if missing := [name for name in store.unstated if name not in store.drafts]:
            raise ModelError(f"Beliefs are still missing for {listing(missing)}. State each node's.", missing[0])
        if not store.names:
            raise ModelError("The diagram has no nodes. Add at least one.")
        self.network = build_network(store.pieces(), np.array(store.sizes, np.int64))
        self.store, self.solver = store, Solver(self.network)
        self.names, self.index = self.store.names, self.store.index

    @cached_property
    def by_size(self) -> dict[int, Ints]:
        """The nodes of each size. Results are worked out for all of them at once."""
        return dict(grouped(self.network.sizes))

    @cached_property
    def slots(self) -> list[int]:
        """Each node's place among those of its size."""
        slots = np.zeros_like(self.network.sizes)
        for nodes in self.by_size.values():
            slots[nodes] = np.arange(len(nodes))
        return list(slots.tolist())

    def node(self, name: str) -> int:
        if not isinstance(name, str) or name not in self.index:
            raise UnknownNameError(f"There is no node named {name!r}.{suggestion(name, self.names)}")
        return self.index[name]

    def nodes(self, names: Iterable[str]) -> Ints:
        try:
            return np.fromiter(map(self.index.__getitem__, [names] if isinstance(names, str) else names), np.int64)
        except KeyError as unknown:
            self.node(unknown.args[0])
            raise

    def stacked_elements(self, names: Iterable[str]) -> Ints:
        """The elements of nodes of one size, a column for each node."""
        nodes = self.nodes(names)
        sizes = self.network.sizes[nodes]
        if len(other := nodes[sizes != sizes[:1]]):
            pair = listing([self.names[nodes[0]], self.names[other[0]]])
            raise DiagramError(f"{pair} differ in size, so they cannot be stacked. Ask for each size in turn.")
        return self.network.stacked_elements(nodes, int(sizes.max(initial=0)))

    def places(self, name: str) -> list[int]:
        """Every element that a name could stand for: a node's, or one as `element`, `node.element` or `node[i]`."""
        starts = self.network.starts
        if not isinstance(name, str):
            return []
        if name in self.index:
            return list(range(starts[self.index[name]], starts[self.index[name] + 1]))
        places = self._named_elements.get(name, [])
        node, _, position = name.removesuffix("]").rpartition("[")
        if not places and name.endswith("]") and node in self.index and position.isdecimal() and len(position) < 9:
            return self.places(node)[int(position) :][:1]
        return places

    def locate(self, name: str) -> Ints:
        """A node's elements, or the one element that a name stands for."""
        places = self.places(name)
        if len(places) > 1 and name not in self.index:
            raise UnknownNameError(f"{name!r} is an element of several nodes. Write {listing(self.labels(places))}.")
        if not places:
            hint = suggestion(name, [*self.names, *self._named_elements])
            raise UnknownNameError(f"There is no node or element named {name!r}.{hint}")
        return np.array(places)

    def labels(self, elements: Ints | Sequence[int]) -> list[str]:
        """For each element, the shortest name that `locate` takes back to it."""
        nodes = self.network.owner[elements]
        labels = []
        for node, position in zip(nodes.tolist(), (elements - self.network.starts[nodes]).tolist(), strict=True):
            name = self.names[node]
            if self.store.sizes[node] == 1:
                labels.append(name)
            elif name in self.store.elements:
                own = self.store.elements[name][position]
                labels.append(own if len(self._named_elements[own]) == 1 and own not in self.index else f"{name}.{own}")
            else:
                labels.append(f"{name}[{position}]")
        return labels

    @cached_property
    def _named_elements(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for name, elements in self.store.elements.items():
            for element, own in enumerate(elements, int(self.network.starts[self.index[name]])):
                places.setdefault(own, []).append(element)
                places.setdefault(f"{name}.{own}", []).append(element)
        return places

    @contextmanager
    def in_words(self) -> Iterator[None]:
        """Turn the engine's faults into errors that name nodes."""
        try:
            yield
        except TooDenseError as fault:
            raise wording.too_dense(self.names[fault.node], fault.size) from None
        except TooManyTargetsError as fault:
            raise DiagramError(
                f"The joint variance of {fault.count:,} quantities would take over 1 GB to work out. Ask for fewer, "
                "or for combinations of them."
            ) from None
        except PrecisionError as fault:
            name = self.names[self.network.owner[fault.element]]
            raise ModelError(
                f"Beliefs about node {name!r} are beyond floating point: they overflow, or are a small difference of "
                "quantities over 1e12 times as uncertain. Rescale the nodes, or make vague variances less vast.",
                name,
            ) from None
        except ContradictionError as fault:
            raise self._contradiction(fault) from None

    def _contradiction(self, fault: ContradictionError) -> DataError:
        if not len(fault.elements):
            return DataError("The data break a relation that the model holds for certain. Give exact nodes some noise.")
        nodes = self.network.owner[fault.elements]
        order = np.argsort(-self.network.depth[nodes], kind="stable")
        unit, name = fault.weights[order[0]], self.names[nodes[order[0]]]
        terms = wording.combination(fault.weights[order] / unit, self.labels(fault.elements[order]))
        relation = f"{terms} = {fault.constant / unit + 0:.10g}" if fault.whole else f"{terms} + … (a long sum)"
        return DataError(
            f"The data for {name!r} break an exact relation: the model holds {relation} for certain, and the data "
            f"miss it by {fault.gap / unit:.6g}. Correct a value, or give the exact node some noise.",
            name,
        )
