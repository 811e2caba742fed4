"""Checking nodes and adding them to a store. Nothing is added until everything has been checked."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import length_hint
from typing import Any

import numpy as np

from bldiagram.engine import moments, noise, stacks
from bldiagram.engine.arrays import Floats, Ints, grouped
from bldiagram.engine.limits import NegativeVarianceError, TooDenseError
from bldiagram.errors import ModelError, listing, suggestion
from bldiagram.model import wording
from bldiagram.model.labelled import in_element_order, in_node_order
from bldiagram.model.numbers import StatementError, as_floats
from bldiagram.model.pieces import Piece
from bldiagram.model.quick import added_quickly
from bldiagram.model.statement import Spec, Statement, links_of, read_regressions, read_statement, size_of
from bldiagram.model.store import NodeStore

Details = list[tuple[dict[str, Any], Any]]  # tables of the store, each with what a node is to have there


def add_node(store: NodeStore, name: str, spec: Spec) -> None:
    """Add a node, or give beliefs to one that has none. Its parents must have theirs."""
    if added_quickly(store, name, spec):
        return
    check_name(name)
    if name in store.index and name not in store.unstated:
        raise repeated(name)
    node = store.index.get(name, len(store.names))
    try:
        parents = parent_numbers(store, name, links_of(spec))
        parent_sizes = tuple(store.sizes[parent] for parent in parents)
        read_details(store, spec, None)  # the elements must be sound before labels are matched to them
        spec = in_element_order(spec, store.elements, dict(zip(links_of(spec), parent_sizes, strict=True)))
        size = size_of(spec, parent_sizes)
        statement = read_statement([spec], size, parent_sizes)
        details = read_details(store, spec, size)
    except StatementError as fault:
        raise wording.misstated(name, fault) from None
    sample = np.array([spec.get("sample", 1)], float)
    elements = spec.get("elements", store.elements.get(name))
    piece = as_piece(store, [name], np.array([node]), np.array([parents], np.int64).T, statement, sample, elements)
    if node == len(store.names):
        store.extend([name], size)
    store.sizes[node] = size
    store.unstated.pop(name, None)
    store.keep(piece)
    if (statement.by_moments and parents) or "sample" in spec:
        store.statements[node] = statement, 0
    for table, value in details:
        table[name] = value


def add_nodes(store: NodeStore, names: Iterable[str], parents: Any, spec: Spec) -> None:
    """Add regressions of one shape from arrays."""
    if isinstance(names, str):
        raise ModelError(f"add_nodes takes a list of names. For the one node {names!r}, use add_node.")
    names = names.tolist() if hasattr(names, "tolist") else list(names)
    if not names:
        return
    if set(map(type, names)) != {str} or "" in names:
        names = [check_name(name) for name in names]
    start = len(store.names)
    store.extend(names, 0)
    try:
        if len(store.index) != len(store.names):
            raise repeated(next(name for i, name in enumerate(store.names) if store.index[name] != i))
        numbers = _parent_table(store, names, parents)
        earlier = set(map(store.sizes.__getitem__, numbers[numbers < start].tolist()))
        if bool(len(numbers)) != ("coef" in spec):
            raise StatementError("coef", "and parents must be given together")
        if "noise_var" not in spec:
            raise StatementError("noise_var", "is missing. Give 0 if the parents determine the nodes exactly")
        read_details(store, spec, None)
        statement = read_regressions(len(names), len(numbers), max(earlier, default=None), in_node_order(spec, names))
        size = len(statement.var)
        if len(earlier | ({size} if (numbers >= start).any() else set())) > 1 or 0 in earlier:
            raise StatementError("parents", "must all be of one size, and have beliefs already. Use add_node")
        details = read_details(store, spec, size)
        nodes = np.arange(start, len(store.names))
        store.keep(as_piece(store, names, nodes, numbers, statement, elements=spec.get("elements")))
    except BaseException as fault:
        del store.names[start:], store.sizes[start:]
        store.index = {name: node for node, name in enumerate(store.names)}
        if isinstance(fault, StatementError):
            raise wording.misstated(names[fault.member if fault.member < len(names) else 0], fault) from None
        raise
    store.sizes[start:] = [size] * len(names)
    for table, value in details:
        table.update(dict.fromkeys(names, value))


def check_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise ModelError(f"A node's name must be text, and not empty, but got {name!r}.")
    return str(name)


def parent_numbers(store: NodeStore, name: str, parents: Iterable[str]) -> list[int]:
    try:
        if name in parents:
            raise ModelError(f"The arcs form a cycle: {name} → {name}. A node cannot be its own parent.", name)
        return [store.index[parent] for parent in parents]
    except KeyError as unknown:
        hint = suggestion(unknown.args[0], store.names) or " Add it, or correct the name."
        raise ModelError(
            f"Node {name!r}: its parent {unknown.args[0]!r} is not a node.{hint}", name, "parents"
        ) from None


def read_details(store: NodeStore, spec: Spec, size: int | None) -> Details:
    """Check the keys that are not beliefs."""
    details: Details = []
    if "elements" in spec:
        given = spec["elements"]
        elements = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else ()
        if not elements or not all(isinstance(element, str) and element for element in elements):
            raise StatementError("elements", "must be a list of names")
        if len(set(elements)) != len(elements) or size not in (None, len(elements)):
            raise StatementError("elements", f"must be {size or len(elements)} different names: {listing(elements)}")
        details.append((store.elements, tuple(map(str, elements))))
    if "label" in spec:
        if not isinstance(spec["label"], str):
            raise StatementError("label", "must be text")
        details.append((store.labels, spec["label"]))
    if "pos" in spec:
        if (position := as_floats(spec["pos"], "pos")).shape != (2,):
            raise StatementError("pos", "must be two numbers, x and y")
        details.append((store.positions, tuple(position.tolist())))
    if "sample" in spec:
        if not isinstance(spec["sample"], int | np.integer) or not 1 <= spec["sample"] < 2**53:
            raise StatementError("sample", "must be a whole number, at least 1")
        details.append((store.samples, int(spec["sample"])))
    return details


def as_piece(
    store: NodeStore,
    names: Sequence[str],
    nodes: Ints,
    parents: Ints,
    statement: Statement,
    samples: Floats | None = None,
    elements: Sequence[str] | None = None,
) -> Piece:
    """Check that a statement is coherent, and turn it into regressions. The mean of a sample has 1/n of the noise.

    Several nodes by moments may come at once only if each has one parent, whose own moments were stated.
    """
    coef, intercept, var, slack, factors = statement.links, statement.centre, statement.var, None, None
    key = statement.keys[1]
    try:
        factors = noise.factor(var)
        if statement.by_moments and len(parents):
            key = "cov"
            parent_mean, parent_root = _parents_prior(store, parents)
            coef, root, slack = moments.regress(var, statement.links, parent_root)
            intercept, var, factors = intercept - stacks.apply(coef, parent_mean), stacks.gram(root), None
    except NegativeVarianceError as fault:
        name = names[fault.member]
        own = (
            list(elements)
            if elements is not None
            else store.elements.get(name) or wording.default_elements(name, len(var))
        )
        above = [store.names[parent] for parent in parents[:, fault.member]] if key == "cov" else []
        labels = [*own, *chain.from_iterable(map(store.elements_of, above))]
        raise ModelError(f"Node {name!r}: {key} is incoherent, {wording.negative(fault, labels)}", name, key) from None
    except TooDenseError as fault:
        raise wording.too_dense(names[0], fault.size) from None
    if samples is not None and (samples != 1).any():
        var, factors = var / samples, None
    return Piece(nodes, parents, statement.parent_sizes, coef, intercept, var, slack, factors)


def _parents_prior(store: NodeStore, parents: Ints) -> tuple[Floats, Floats]:
    if len(parents) == 1 and all(stated := [store.stated_moments(parent) for parent in parents[0].tolist()]):
        homes = [home for home in stated if home]
        size, slots = len(homes[0][0]), np.array([home[2] for home in homes])
        mean, var = np.empty((size, len(homes))), np.empty((size, size, len(homes)))
        for _, at in grouped(np.array([id(home[1]) for home in homes])):
            mean[:, at], var[..., at] = (stack[..., slots[at]] for stack in homes[at[0]][:2])
        return mean, noise.roots(var)
    mean, root = store.ancestry.joint(parents[:, 0].tolist())
    return mean[:, None], root[:, :, None]


def _parent_table(store: NodeStore, names: list[str], parents: Any) -> Ints:
    """The numbers of each node's parents, with a row for each parent."""
    rows = [] if parents is None else parents.tolist() if hasattr(parents, "tolist") else parents
    if not isinstance(rows, Sequence) or isinstance(rows, str | Mapping):
        raise StatementError("parents", "must be a list with a row of names for each node")
    if not rows:
        return np.zeros((0, len(names)), np.int64)
    kinds = set(map(type, rows))
    if len(rows) != len(names) or (kinds != {str} and (str in kinds or len(set(map(length_hint, rows))) > 1)):
        raise StatementError("parents", f"must have {len(names)} rows of equal length, one for each name")
    try:
        flat = rows if kinds == {str} else chain.from_iterable(rows)
        numbers = np.fromiter(map(store.index.__getitem__, flat), np.int64).reshape(len(names), -1).T
    except TypeError:
        raise StatementError("parents", "must be a list with a row of names for each node") from None
    except KeyError:
        for name, row in zip(names, rows, strict=True):
            parent_numbers(store, name, [row] if isinstance(row, str) else row)
        raise
    if (late := (numbers >= np.arange(store.index[names[0]], len(store.names))).any(axis=0)).any():
        raise StatementError("parents", "must come before it in the list of names", int(late.argmax()))
    if (twice := (np.diff(np.sort(numbers, axis=0), axis=0) == 0).any(axis=0)).any():
        raise StatementError("parents", "has one name twice. Add up its coefficients", int(twice.argmax()))
    return np.ascontiguousarray(numbers)


def repeated(name: str) -> ModelError:
    return ModelError(f"There is already a node named {name!r}. Give each node its own name.", name)
