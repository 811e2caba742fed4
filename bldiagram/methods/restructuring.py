"""Arc reversal, marginalisation and merging. Each restates a few nodes, and keeps the joint beliefs that remain."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from bldiagram.engine import noise
from bldiagram.engine.arrays import Floats
from bldiagram.engine.limits import CANCELLED, DERIVED_RANK
from bldiagram.engine.moments import regress_roots
from bldiagram.errors import DataError, ModelError, listing
from bldiagram.model.evidence import Stages, named_stages
from bldiagram.model.readings import read_data
from bldiagram.model.snapshot import Snapshot
from bldiagram.model.statement import Spec

_LOST_IN_A_MATRIX = 3e-6  # an sd on the correlation scale, whose square keeps under five digits


@dataclass(frozen=True, slots=True)
class _Regression:
    """intercept + Σ coef·parent + root·noise"""

    coef: dict[str, Floats]
    intercept: Floats
    root: Floats

    def substituted(self, name: str, other: "_Regression") -> "_Regression":
        """With a parent written out as its own regression. The parent's noise takes the first columns."""
        weights = self.coef[name]
        coef: dict[str, Floats] = {}
        for parent in self.coef:  # the parent's parents take its place in the order
            for source in other.coef if parent == name else [parent]:
                coef[source] = _sum(self.coef.get(source, 0.0), weights, other.coef.get(source))
        root = np.hstack([_sum(0.0, weights, other.root), self.root])
        return _Regression(coef, self.intercept + weights @ other.intercept, root)


def _sum(start: Floats | float, weights: Floats, block: Floats | None) -> Floats:
    """`start + weights·block`, with what cancels set to zero, as an exact node would take it for information."""
    if block is None:
        return np.asarray(start)
    total = start + weights @ block
    return np.where(np.abs(total) > 1e-2 * CANCELLED * (np.abs(start) + np.abs(weights) @ np.abs(block)), total, 0)


class Restructuring:
    """A working copy of a diagram's nodes. Each operation returns the nodes of the new diagram."""

    def __init__(self, model: Snapshot, graph: "nx.DiGraph[str]") -> None:
        self._model, self._graph = model, graph
        self._changed: dict[str, _Regression] = {}

    def reverse_arc(self, parent: str, child: str) -> dict[str, Spec]:
        self._model.nodes([parent, child])
        if not self._graph.has_edge(parent, child):
            raise ModelError(f"There is no arc {parent} → {child} to reverse.", child)
        if between := self._between([parent, child]):
            raise ModelError(
                f"Reversing {parent} → {child} would make a cycle, as a path also joins them through "
                f"{listing(between)}. Reverse the arcs on that path first.",
                child,
            )
        self._reverse(parent, child)
        return self._specs()

    def marginalise(self, name: str) -> dict[str, Spec]:
        self._model.node(name)
        for child in self._in_order(self._graph.successors(name)):
            self._reverse(name, child)
        self._changed.pop(name, None)
        return {other: spec for other, spec in self._specs().items() if other != name}

    def merge(self, names: Sequence[str], into: str) -> dict[str, Spec]:
        model = self._model
        if not names or len(set(model.nodes(names).tolist())) < len(names):
            raise ModelError("Name the nodes to merge, each once.")
        if into in model.index and into not in names:
            raise ModelError(f"There is already a node named {into!r}. Merge into a new name.", into)
        if between := self._between(names):
            mend = "Merge that too, or reverse an arc first"
            raise ModelError(f"Merging would make a cycle, as a path leads out and back by {listing(between)}. {mend}.")
        elements = model.network.elements(model.nodes(names))
        rows = {name: np.flatnonzero(model.network.owner[elements] == model.index[name]) for name in names}

        # Start from the members themselves, and write each out in turn, children first.
        identity = np.eye(len(elements))
        merged = _Regression({name: identity[:, at] for name, at in rows.items()}, identity[0] * 0, identity[:, :0])
        for name in reversed(self._in_order(names)):
            merged = merged.substituted(name, self._regression(name))
        for child in {child for name in names for child in self._graph.successors(name)} - set(names):
            regression = self._regression(child)
            coef: dict[str, Floats] = {}
            for parent, block in regression.coef.items():
                if parent in rows:
                    coef.setdefault(into, np.zeros((len(block), len(elements))))[:, rows[parent]] = block
                else:
                    coef[parent] = block
            self._changed[child] = _Regression(coef, regression.intercept, regression.root)
        first = min(names, key=model.index.__getitem__)
        specs = self._specs() | {first: {"elements": model.labels(elements), **_spec(into, merged)}}
        return {
            into if name == first else name: spec for name, spec in specs.items() if name == first or name not in rows
        }

    def _reverse(self, parent: str, child: str) -> None:
        above = self._regression(parent)
        self._changed[child] = below = self._regression(child).substituted(parent, above)
        gain, root = regress_roots(np.pad(above.root, [(0, 0), (0, len(below.root.T) - len(above.root.T))]), below.root)
        coef = {name: _sum(above.coef.get(name, 0.0), -gain, block) for name, block in below.coef.items()}
        self._changed[parent] = _Regression(coef | {child: gain}, above.intercept - gain @ below.intercept, root)

    def _regression(self, name: str) -> _Regression:
        if name in self._changed:
            return self._changed[name]
        store = self._model.store
        if name in store.samples:
            raise ModelError(f"This would restate {name!r}, which is a sample. State its mean as a plain node.", name)
        piece, slot = store.home(store.index[name])
        blocks = np.split(piece.coef[..., slot], np.cumsum(piece.parent_sizes, dtype=int)[:-1], axis=1)
        coef = {store.names[parent]: block for parent, block in zip(piece.parents[:, slot], blocks, strict=False)}
        return _Regression(coef, piece.intercept[:, slot], noise.root_of(piece.var[..., slot]))

    def _between(self, names: Sequence[str]) -> list[str]:
        """Other nodes on a directed path from one of these to another."""
        below, above = (
            {node for layer in nx.bfs_layers(graph, list(names)) for node in layer}
            for graph in (self._graph, self._graph.reverse(copy=False))
        )
        return self._in_order((below & above) - set(names))

    def _in_order(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=lambda name: self._model.network.depth[self._model.index[name]])

    def _specs(self) -> dict[str, Spec]:
        specs: dict[str, Spec] = dict(self._model.store.specs())
        for name, regression in self._changed.items():
            kept = {key: value for key, value in specs[name].items() if key in ("elements", "label", "pos")}
            specs[name] = kept | _spec(name, regression)
        return specs


def _spec(name: str, regression: _Regression) -> dict[str, Any]:
    root, sd = regression.root, np.linalg.norm(regression.root, axis=1)
    spread = np.linalg.svd(root[sd > 0] / sd[sd > 0, None], compute_uv=False)
    # A smooth variance fades away, but a vague one added to a precise one drops all at once.
    if ((spread[1:] > DERIVED_RANK) & (spread[1:] < _LOST_IN_A_MATRIX) & (spread[1:] < 1e-3 * spread[:-1])).any():
        raise ModelError(
            f"Node {name!r} would have a vague and a precise variance added into one matrix, which would round the "
            "precise one away. Keep the diagram as it is, or make the vague variance smaller.",
            name,
        )
    return {"coef": regression.coef, "intercept": regression.intercept, "noise_var": root @ root.T}


def carry_over(
    model: Snapshot,
    renamed: Mapping[str, str | None],
    data: Mapping[str, Any],
    stages: Stages,
    drawing: Mapping[str, Any],
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """A diagram's data, stages and drawing options, once nodes have been merged under a new name or dropped."""
    values = read_data(model, data).values
    new_data: dict[str, Any] = {}
    for key, value in data.items():
        name = model.names[model.network.owner[model.locate(key)[0]]]
        if name not in renamed and key == name:
            new_data[name] = copy.deepcopy(value)
        elif new := renamed.get(name, name):
            own = values[model.network.elements(model.nodes(renamed if name in renamed else [name]))]
            new_data[new] = [None if np.isnan(number) else number for number in own.tolist()]

    # A merged node enters at the first stage in which any of its parts had data, or else was planned.
    named = named_stages(stages)
    placed: set[str | None] = set()
    has_data = {
        name: not np.isnan(values[model.network.elements(model.nodes(own))]).all() for name, own in named.items()
    }
    planned = {name for stage, own in named.items() if not has_data[stage] for name in own}
    if any(renamed.values()) and 0 < len(planned & renamed.keys()) < len(renamed):
        some = listing(name for name in renamed if name in planned)
        raise DataError(f"Of the nodes to merge, only {some} would be in a planned stage. Plan them all, or none.")
    for stage in sorted(named, key=lambda stage: not has_data[stage]):
        names = [name for name in dict.fromkeys(renamed.get(name, name) for name in named[stage]) if name not in placed]
        named[stage] = [name for name in names if name]
        placed.update(names)
    new_stages = {stage: names for stage, names in named.items() if names}
    stale = {"nodes", "around", "radius", "baseline"} if renamed else set()
    return new_data, new_stages, {key: copy.deepcopy(value) for key, value in drawing.items() if key not in stale}
