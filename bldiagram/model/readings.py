"""Data by name, turned into a value for each element."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np

from bldiagram.engine import noise
from bldiagram.engine.arrays import Bools, Floats, Ints, grouped
from bldiagram.engine.exact import NO_SLACK, strain
from bldiagram.errors import DataError, UnknownNameError, suggestion
from bldiagram.model.labelled import by_label
from bldiagram.model.numbers import StatementError, as_floats, describe
from bldiagram.model.records import Discrepancy
from bldiagram.model.snapshot import Snapshot

_PLAIN = frozenset({float, int, list, tuple, np.ndarray, np.float64, type(None)})


@dataclass(frozen=True, slots=True)
class Readings:
    values: Floats  # NaN where there is none
    nodes: Ints  # those with any value, in the order of the data
    within: dict[int, Discrepancy] = field(default_factory=dict)  # of each sample about its own mean


def read_data(model: Snapshot, data: Mapping[str, Any], ignore: Sequence[str] = ()) -> Readings:
    """Keys name nodes or elements. A node takes a number, a list, or a mapping from its elements' names."""
    if not isinstance(data, Mapping):
        raise DataError(f"Data must map names to values, such as {{'A': 1.5}}, but got a {type(data).__name__}.")
    data = {name: value for name, value in data.items() if name not in ignore} if ignore else data
    network, names, given = model.network, list(data), list(data.values())
    nodes = np.fromiter(map(model.index.get, names, repeat(-1)), np.int64, len(names))
    values, within = np.full(len(network.owner), np.nan), {}
    regular, ignored = nodes >= 0, np.zeros(len(values), bool)
    for name in ignore:
        ignored[model.places(name)] = True
    if (model.store.samples and data) or not _PLAIN.issuperset(map(type, given)):
        regular &= [type(value) in _PLAIN and name not in model.store.samples for name, value in data.items()]
    singly = []
    for size, at in grouped(network.sizes[nodes] * regular):
        table = _table(given if len(at) == len(given) else [given[i] for i in at.tolist()], size) if size else None
        if table is None:
            singly += at.tolist()
        else:
            values[network.stacked_elements(nodes[at], size)] = table.T
    for i in singly:
        name = names[i]
        try:
            elements = model.locate(name)
            nodes[i] = network.owner[elements[0]]
            if name in model.store.samples:
                row, within[int(nodes[i])] = _sample(model, name, given[i], ignored[elements])
            else:
                row = _row(model, name, given[i], len(elements))
        except UnknownNameError as unknown:
            raise DataError(f"In the data: {unknown}", str(name)) from None
        except StatementError as fault:
            raise DataError(f"The data for {name!r}: the value {fault.problem}.", name) from None
        there = ~np.isnan(row)
        if not np.isnan(values[elements[there]]).all():
            raise DataError(f"The data for {name!r} give a value that is also given under another name.", name)
        values[elements[there]] = row[there]
    values[ignored] = np.nan
    if singly:
        nodes = nodes[np.sort(np.unique(nodes, return_index=True)[1])]
    seen = np.zeros(len(network.sizes), bool)
    seen[network.owner[~np.isnan(values)]] = True
    return Readings(values, nodes[seen[nodes]], within)


def _table(rows: list[Any], size: int) -> Floats | None:
    """The values of many nodes of one size, or None if they have to be looked at one by one."""
    try:
        table = as_floats(rows, "data", missing=True)
    except StatementError:
        return None
    return table.reshape(-1, size) if table.shape[1:] == (size,) or (size == table.ndim == 1) else None


def _by_element(model: Snapshot, name: str, value: Any) -> Any:
    """A mapping, or a pandas object with names for labels, as a list in the order of the node's elements."""
    labels = list(value.keys()) if hasattr(value, "keys") and name in model.index else None
    if labels is None or not (isinstance(value, Mapping) or any(isinstance(label, str) for label in labels)):
        return value
    elements = model.store.elements_of(name)
    for label in labels:
        if label not in elements or labels.count(label) > 1:
            problem = "is given twice." if label in elements else f"is not an element.{suggestion(label, elements)}"
            raise DataError(f"The data for {name!r}: {label!r} {problem}", name)
    return [by_label(value[element], "data") if element in labels else None for element in elements]


def _row(model: Snapshot, name: str, value: Any, size: int) -> Floats:
    row = as_floats(_by_element(model, name, value), "data", missing=True)
    if row.shape == (size,) or (not row.shape and (size == 1 or np.isnan(row))):
        return np.broadcast_to(row, size)
    wanted = f"a list of {size}, with null for a missing element" if size > 1 else "a single number"
    raise StatementError("data", f"is {describe(row.shape)}, but must be {wanted}")


def sample_rows(rows: Floats, size: int) -> Floats:
    """A sample as a row for each member."""
    if rows.shape[1:] != (size,) and not size == rows.ndim == 1:
        raise StatementError("sample", f"is {describe(rows.shape)}, but must have a row of {size} for each member")
    return rows.reshape(-1, size)


def _sample(model: Snapshot, name: str, value: Any, ignored: Bools) -> tuple[Floats, Discrepancy]:
    """A sample's mean, and its members' discrepancy about it. The mean alone may be given instead."""
    node, count = model.index[name], model.store.samples[name]
    size, ordered = model.store.sizes[node], _by_element(model, name, value)
    rows = as_floats(ordered, "data", missing=True)
    rows = rows if ordered is value else rows.T
    if rows.ndim < min(size, 2) or not rows.ndim:
        return _row(model, name, rows, size), Discrepancy(0.0, 0)
    rows = np.where(ignored, np.nan, sample_rows(rows, size))
    if len(rows) != count:
        raise StatementError("data", f"has {len(rows):,} members, but the node is a sample of {count:,}")
    absent = np.isnan(rows)
    if (absent != absent[0]).any():
        mend = "Make each incomplete member a node of its own, and lower `sample` to match"
        raise StatementError("data", f"has a gap in member {absent.any(axis=1).argmax() + 1}. {mend}")
    mean, seen = rows[0] + (rows - rows[0]).T.copy().mean(axis=1), np.flatnonzero(~absent[0])
    if not len(seen):
        return mean, Discrepancy(0.0, 0)
    piece, slot = model.store.home(node)
    ((_, factor),) = noise.factor(piece.var[seen[:, None], seen, slot][:, :, None] * count)
    members, centre = rows.T[seen, :, None], mean[seen, None, None]
    if factor.slack is not None and factor.rank < len(seen):
        exact, terms = factor.exact_rows(members - centre, np.abs(members) + np.abs(centre))
        slack = factor.slack.max(axis=1, keepdims=True) + (0 if piece.slack is None else piece.slack[..., slot].max())
        if strain(exact, terms, slack + NO_SLACK).max() > 1:
            member = np.abs(exact).max(axis=(0, 2)).argmax() + 1
            raise DataError(
                f"The data for {name!r} break an exact relation: members cannot differ in a direction without noise, "
                f"yet member {member} is {np.abs(exact).max():.6g} from their mean. Correct it, or add some noise.",
                name,
            )
    return mean, Discrepancy(float(np.square(factor.whiten(members - centre)).sum()), (count - 1) * factor.rank)
