"""The nodes of a diagram. Names are kept in lists and numbers in stacks, so a node costs no Python object."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.model.ancestry import Ancestry
from bldiagram.model.pieces import Piece
from bldiagram.model.statement import Spec, Statement
from bldiagram.model.wording import default_elements

Row = tuple[int, list[int], Any]  # a node, its parents, and in one run its intercept, noise variance and blocks


@dataclass
class NodeStore:
    """Holds what has been checked; `adding` does the checking. A node of size 0 has no beliefs yet."""

    names: list[str] = field(default_factory=list)
    index: dict[str, int] = field(default_factory=dict)
    sizes: list[int] = field(default_factory=list)
    # The keys of a model file that few nodes have.
    elements: dict[str, tuple[str, ...]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    positions: dict[str, tuple[float, float]] = field(default_factory=dict)
    samples: dict[str, int] = field(default_factory=dict)
    # Where a piece does not hold the numbers as they were given: by moments, or for one member of a sample.
    statements: dict[int, tuple[Statement, int]] = field(default_factory=dict)
    # The parents of nodes without beliefs, and beliefs that are waiting for a parent's.
    unstated: dict[str, tuple[str, ...]] = field(default_factory=dict)
    drafts: dict[str, Spec] = field(default_factory=dict)

    # Nodes that came one by one, by their size and their parents' sizes.
    unstacked: defaultdict[tuple[int, tuple[int, ...]], list[Row]] = field(default_factory=lambda: defaultdict(list))
    _pieces: list[Piece] = field(default_factory=list)
    _homes: dict[int, tuple[Piece, int]] = field(default_factory=dict)
    _homed: int = 0
    _ancestry: Ancestry | None = None

    def copy(self) -> "NodeStore":
        self.pieces()  # so that no list of rows is shared
        other = NodeStore(**{key: copy.copy(value) for key, value in vars(self).items()})
        other._ancestry = None
        return other

    def extend(self, names: Sequence[str], size: int) -> None:
        self.index.update(zip(names, range(len(self.names), len(self.names) + len(names)), strict=True))
        self.names += names
        self.sizes += [size] * len(names)

    def keep(self, piece: Piece) -> None:
        self._pieces.append(piece)

    def pieces(self) -> list[Piece]:
        """Every node with beliefs, once any that came one by one have been stacked."""
        for (size, parent_sizes), rows in self.unstacked.items():
            nodes, parents, numbers = zip(*rows, strict=True)
            ends = np.cumsum([size, size * size, *(size * width for width in parent_sizes)])
            intercept, *parts, _ = np.split(np.array(numbers, float).T.copy(), ends)
            var, *blocks = (part.reshape(size, -1, len(rows)) for part in parts)
            coef = np.concatenate([var[:, :0], *blocks], axis=1)
            self.keep(Piece(np.array(nodes), np.array(parents, np.int64).T, parent_sizes, coef, intercept, var))
        self.unstacked.clear()
        return self._pieces

    def home(self, node: int) -> tuple[Piece, int]:
        """The piece that holds a node, and its place there."""
        if node not in self._homes:
            for piece in self.pieces()[self._homed :]:
                self._homes.update(zip(piece.nodes.tolist(), zip(repeat(piece), range(len(piece.nodes))), strict=False))
            self._homed = len(self._pieces)
        return self._homes[node]

    @property
    def ancestry(self) -> Ancestry:
        if self._ancestry is None:
            self._ancestry = Ancestry(self.home)
        return self._ancestry

    def stated_moments(self, node: int) -> tuple[Floats, Floats, int] | None:
        """The stacks that hold a node's prior mean and variance, and its place there, if those were given outright."""
        if self.samples and self.names[node] in self.samples:
            return None
        if node in self.statements:
            statement, slot = self.statements[node]
            return statement.centre, statement.var, slot
        piece, slot = self.home(node)
        return None if piece.parent_sizes else (piece.intercept, piece.var, slot)

    def is_parent_plus_noise(self, name: str) -> bool:
        """Whether a node with one parent is a plain reading of it, so that the two can share an axis."""
        piece, slot = self.home(self.index[name])
        coef, sd = piece.coef[..., slot], np.sqrt(piece.var[..., slot].diagonal())
        if len(coef) != len(coef.T) or np.abs(coef - np.eye(len(coef))).max() > 1e-9:
            return False
        return bool((np.abs(piece.intercept[:, slot]) <= 1e-6 * sd).all())

    def elements_of(self, name: str) -> tuple[str, ...]:
        return self.elements.get(name) or default_elements(name, self.sizes[self.index[name]])

    def parents(self) -> dict[str, Sequence[str]]:
        """Every node's parents, in the order of the nodes."""
        names = np.array(self.names, dtype=object)
        parents: dict[str, Any] = dict.fromkeys(self.names) | self.unstated
        for piece in self.pieces():
            parents.update(zip(names[piece.nodes], map(tuple, names[piece.parents.T].tolist()), strict=True))
        return parents

    def specs(self, names: Iterable[str] | None = None) -> dict[str, dict[str, Any]]:
        """Nodes in the keys of a model file, as plain data that give the same numbers again."""
        return {name: self._spec(name) for name in (self.names if names is None else names)}

    def _spec(self, name: str) -> dict[str, Any]:
        spec: dict[str, Any] = {"label": self.labels[name]} if name in self.labels else {}
        if name in self.elements:
            spec["elements"] = list(self.elements[name])
        if name in self.drafts:
            spec |= copy.deepcopy(self.drafts[name])
        elif name in self.unstated:
            spec["parents"] = list(self.unstated[name])
        else:
            spec |= self._beliefs(self.index[name])
        if name in self.samples:
            spec["sample"] = self.samples[name]
        if name in self.positions:
            spec["pos"] = list(self.positions[name])
        return spec

    def _beliefs(self, node: int) -> dict[str, Any]:
        piece, slot = self.home(node)
        parents = [self.names[parent] for parent in piece.parents[:, slot].tolist()]
        as_held = Statement(not parents, piece.intercept, piece.var, piece.coef, piece.parent_sizes)
        statement, slot = self.statements.get(node, (as_held, slot))
        centre, var, links = statement.keys
        beliefs, start = {centre: _brief(statement.centre[:, slot]), var: _brief_var(statement.var[..., slot])}, 0
        for parent, width in zip(parents, piece.parent_sizes, strict=True):
            beliefs.setdefault(links, {})[parent] = _brief_block(statement.links[:, start : start + width, slot])
            start += width
        return beliefs if statement.by_moments or not parents else {links: beliefs[links]} | beliefs


def _brief(vector: Floats) -> Any:
    return vector.tolist() if len(vector) > 1 else vector.item()


def _is_diagonal(matrix: Floats) -> bool:
    return bool(np.count_nonzero(matrix) == np.count_nonzero(matrix.diagonal()))


def _brief_var(var: Floats) -> Any:
    return _brief(var.diagonal()) if _is_diagonal(var) else var.tolist()


def _brief_block(block: Floats) -> Any:
    if 1 in block.shape:
        return _brief(block.ravel())
    scaled_identity = len(block) == len(block.T) and _is_diagonal(block) and (block.diagonal() == block[0, 0]).all()
    return block[0, 0].item() if scaled_identity else block.tolist()
