"""Stating nodes in any order: all of a diagram's at once, or one at a time into a bare structure."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from bldiagram.errors import ModelError, listing
from bldiagram.model import adding, wording
from bldiagram.model.graph import parents_first
from bldiagram.model.numbers import StatementError, as_floats
from bldiagram.model.quick import added_quickly
from bldiagram.model.statement import BELIEF_KEYS, Spec, Statement, links_of, nesting, read_statement, size_of
from bldiagram.model.store import NodeStore

MOST_FAULTS = 100
_DETAIL_KEYS = frozenset({"elements", "label", "pos", "sample"})
_PLAIN = frozenset({float, dict})
_WORTH_STACKING = 32  # fewer nodes by moments are taken one by one, and so give the same bits as `add_node`


def build_store(specs: Mapping[str, Spec]) -> tuple[NodeStore, list[ModelError]]:
    """A store of these nodes, in this order, which is of use only if the list of faults is empty."""
    store = NodeStore()
    if all(
        type(spec.get("noise_var", spec.get("var"))) is float and added_quickly(store, name, spec)
        for name, spec in specs.items()
    ):
        return store, []  # the commonest large model: scalar regressions, with parents first
    builder = _Builder(specs)
    try:
        builder.build()
    except ModelError as fault:
        builder.faults.append(fault)
    except _TooManyFaultsError:
        pass
    return builder.store, builder.faults


def extended_store(store: NodeStore, specs: Mapping[str, Spec]) -> NodeStore:
    """A new store, with these nodes after those of the old one."""
    for name in specs.keys() & store.index.keys():
        raise adding.repeated(name)
    extended, faults = build_store({**store.specs(), **specs})
    if faults:
        raise faults[0]
    return extended


def fill_in(store: NodeStore, name: str, spec: Spec) -> NodeStore:
    """Add a node to a store in which some have no beliefs yet. Returns the store to carry on with."""
    try:
        parents = tuple(links_of(spec))
        adding.parent_numbers(store, name, parents)
        if set(store.unstated.get(name, parents)) != set(parents):
            expected = listing(store.unstated[name]) or "none"
            raise ModelError(f"Node {name!r}: its parents in the graph are {expected}. Give a block for each.", name)
        spec = {"elements": store.elements[name], **spec} if name in store.elements else spec
        if any(parent in store.unstated for parent in parents) and (name in store.unstated or name not in store.index):
            details, draft = adding.read_details(store, spec, None), _draft(spec)
            if name not in store.index:
                store.extend([adding.check_name(name)], 0)
            store.unstated[name], store.drafts[name] = parents, draft
            for table, value in details:
                table[name] = value
            return store
    except StatementError as fault:
        raise wording.misstated(name, fault) from None
    store = store.copy() if store.drafts else store  # a draft that this releases may yet prove faulty
    ready = {name: spec}
    while ready:
        for name, spec in ready.items():
            adding.add_node(store, name, spec)
            store.drafts.pop(name, None)
        ready = store.specs(name for name in store.drafts if store.unstated.keys().isdisjoint(store.unstated[name]))  # type: ignore[assignment]
    return store


def _draft(spec: Spec) -> Spec:
    def plain(key: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {parent: plain(f"{key} for {parent!r}", block) for parent, block in value.items()}
        return as_floats(value, key).tolist()

    return {key: plain(key, value) for key, value in spec.items() if key in BELIEF_KEYS - _DETAIL_KEYS}


class _Builder:
    """Reads nodes of one shape as one stack. A node below a faulty one is passed over where it cannot be judged."""

    def __init__(self, specs: Mapping[str, Spec]) -> None:
        self.specs, self.store = specs, NodeStore()
        self.faults: list[ModelError] = []
        self._parents: dict[int, list[int]] = {}
        self._links: dict[str, Mapping[str, Any]] = {}
        self._by_moments: list[tuple[list[int], Statement]] = []
        self._kept: set[int] = set()

    def build(self) -> None:
        store = self.store
        store.extend([adding.check_name(name) for name in self.specs], 0)
        shapes: defaultdict[tuple[Any, ...], list[int]] = defaultdict(list)
        known: dict[Any, tuple[Any, ...]] = {}
        order = self._ordered()
        for name in order:
            node, spec = store.index[name], self.specs[name]
            if node not in self._parents:
                continue
            parent_sizes = tuple(map(store.sizes.__getitem__, self._parents[node]))
            values = (*spec.values(), *self._links[name].values())
            # Among nodes stated by single numbers, the keys and the parents' sizes settle the shape.
            kind = (
                (parent_sizes, *spec)
                if _PLAIN.issuperset(map(type, values)) and _DETAIL_KEYS.isdisjoint(spec)
                else None
            )
            try:
                shape = known.get(kind) or self._shape(name, parent_sizes, values)
            except StatementError as fault:
                self._note(wording.misstated(name, fault))
                continue
            if shape:
                store.sizes[node] = shape[0]
                shapes[shape].append(node)
                if kind:
                    known[kind] = shape
        for nodes in shapes.values():
            self._in_bulk(nodes, self._read)
        for nodes, statement in self._by_moments:
            if len(nodes) >= _WORTH_STACKING and len(statement.parent_sizes) == 1:
                self._in_bulk(
                    [node for node in nodes if self._has_stated_moments(self._parents[node][0])], self._convert
                )
        unsound: set[int] = set()
        if self._by_moments and len(self._kept) < len(order):
            faulty = {fault.node for fault in self.faults}
            for name in order:
                node = store.index[name]
                sound = name not in faulty and unsound.isdisjoint(self._parents.get(node, ()))
                if sound and node in store.statements and node not in self._kept:
                    self._in_bulk([node], self._convert)
                if not sound or node not in self._kept:
                    unsound.add(node)

    def _has_stated_moments(self, node: int) -> bool:
        return (node in self._kept or node in self.store.statements) and self.store.stated_moments(node) is not None

    def _ordered(self) -> list[str]:
        parents: dict[str, Collection[str]] = {}
        for node, (name, spec) in enumerate(self.specs.items()):
            self._links[name] = links_of(spec)
            parents[name] = own = spec.get("parents", self._links[name])
            try:
                self._parents[node] = adding.parent_numbers(self.store, name, own)
            except ModelError as fault:
                self._note(fault)
                parents[name] = ()
        return parents_first(parents)

    def _shape(self, name: str, parent_sizes: tuple[int, ...], values: Sequence[Any]) -> tuple[Any, ...] | None:
        """What a node must share with the others of a stack, its size first; or None if it cannot be read yet."""
        store, spec = self.store, self.specs[name]
        parents = self._parents[store.index[name]]
        bare = BELIEF_KEYS.isdisjoint(spec)
        if "parents" in spec and (not bare or len(set(parents)) < len(parents)):
            raise StatementError(
                "parents", "lists, once each, the parents of a node without beliefs. Else use cov or coef"
            )
        size = None if "parents" in spec or 0 in parent_sizes else size_of(spec, parent_sizes)
        if not _DETAIL_KEYS.isdisjoint(spec):
            for table, value in adding.read_details(store, spec, size):
                table[name] = value
        if size is None:
            store.unstated[name] = tuple(store.names[parent] for parent in parents)
            if not bare:
                store.drafts[name] = _draft(spec)
            return None
        return size, parent_sizes, *spec, *[type(value) is float or nesting(value) + 2 for value in values]

    def _in_bulk(self, nodes: list[int], work: Callable[[list[int]], None]) -> None:
        """Do all at once; or, if that fails, each half, until every fault has its node."""
        try:
            if nodes:
                work(nodes)
        except (StatementError, ModelError) as fault:
            if len(nodes) == 1:
                name = self.store.names[nodes[0]]
                self._note(wording.misstated(name, fault) if isinstance(fault, StatementError) else fault)
            else:
                self._in_bulk(nodes[: len(nodes) // 2], work)
                self._in_bulk(nodes[len(nodes) // 2 :], work)

    def _read(self, nodes: list[int]) -> None:
        store = self.store
        specs = [self.specs[store.names[node]] for node in nodes]
        parent_sizes = tuple(store.sizes[parent] for parent in self._parents[nodes[0]])
        statement = read_statement(specs, store.sizes[nodes[0]], parent_sizes)
        if needs_parents := statement.by_moments and bool(parent_sizes):
            self._by_moments.append((nodes, statement))
        else:
            self._keep(nodes, statement)
        if needs_parents or "sample" in specs[0]:
            store.statements.update((node, (statement, slot)) for slot, node in enumerate(nodes))

    def _convert(self, nodes: list[int]) -> None:
        statements = self.store.statements
        self._keep(nodes, statements[nodes[0]][0][[statements[node][1] for node in nodes]])

    def _keep(self, nodes: Sequence[int], statement: Statement) -> None:
        store = self.store
        names = [store.names[node] for node in nodes]
        parents = np.array([self._parents[node] for node in nodes], np.int64).T
        samples = np.array([store.samples.get(name, 1) for name in names], float) if store.samples else None
        store.keep(adding.as_piece(store, names, np.array(nodes), parents, statement, samples))
        self._kept.update(nodes)

    def _note(self, fault: ModelError) -> None:
        self.faults.append(fault)
        if len(self.faults) >= MOST_FAULTS:
            raise _TooManyFaultsError


class _TooManyFaultsError(Exception):
    pass
