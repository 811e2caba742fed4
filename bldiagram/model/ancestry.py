"""Joint prior beliefs about a few nodes of a diagram that is still being built.

A node stated by moments needs the joint variance of its parents. Solving the whole diagram for each would take
quadratic time, so roots of the nodes used most recently are kept over shared noise, and extended a node at a time.
"""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from bldiagram.engine import noise, stacks
from bldiagram.engine.arrays import Floats
from bldiagram.engine.limits import CANCELLED, MAX_CLIQUE, TooDenseError
from bldiagram.model.pieces import Piece


class Ancestry:
    def __init__(self, home: Callable[[int], tuple[Piece, int]]) -> None:
        self._home = home
        self._marginals: dict[int, tuple[Floats, Floats]] = {}  # of every node met so far
        self._roots: dict[int, Floats] = {}  # least recently used first; a narrow one has zeros to its right
        self._dropped: set[int] = set()
        self._width = self._held = 0
        self._window = 128

    def joint(self, nodes: Sequence[int]) -> tuple[Floats, Floats]:
        """The nodes' prior mean, and a root of their prior variance."""
        if len(nodes) == 1 and nodes[0] in self._marginals:
            return self._marginals[nodes[0]]
        missing = self._missing(nodes)
        if missing is None:
            self._roots, self._dropped, self._width, self._held = {}, set(), 0, 0
            self._window = min(2 * self._window, 1024)
            missing = self._missing(nodes) or {}
        wanted = Counter([*nodes, *(parent for parents in missing.values() for parent in parents)])
        for node, parents in missing.items():
            self._extend(node, parents)
            wanted.subtract(parents)
            if self._width > 2 * min(self._held, self._window) + 64:
                self._shrink(wanted)
        return self._mean(nodes), self._stacked(nodes)

    def _missing(self, nodes: Sequence[int]) -> dict[int, list[int]] | None:
        """The ancestors that are not held, parents first; None if one was dropped, and its noise with it."""
        missing: dict[int, list[int]] = {}
        pending = list(reversed(nodes))
        while pending:
            node = pending[-1]
            if node in self._dropped:
                return None
            if node not in self._roots and node not in missing:
                piece, slot = self._home(node)
                parents = piece.parents[:, slot].tolist()
                if unmet := [parent for parent in parents if parent not in self._roots and parent not in missing]:
                    pending += unmet
                    continue
                missing[node] = parents
            pending.pop()
        return missing

    def _extend(self, node: int, parents: list[int]) -> None:
        piece, slot = self._home(node)
        coef, shared = piece.coef[..., slot].copy(), self._stacked(parents)
        carried = coef @ shared
        carried *= (_norms(carried) > CANCELLED * np.abs(coef) @ _norms(shared))[:, None]
        root = np.hstack([carried, noise.root_of(piece.var[..., slot])])
        self._roots[node], self._width, self._held = root, root.shape[1], self._held + len(root)
        if node not in self._marginals:
            self._marginals[node] = piece.intercept[:, slot] + coef @ self._mean(parents), _narrowed(root)
        if self._held > MAX_CLIQUE:
            raise TooDenseError(node, self._held)

    def _mean(self, nodes: Sequence[int]) -> Floats:
        return np.concatenate([np.zeros(0), *(self._marginals[node][0] for node in nodes)])

    def _stacked(self, nodes: Sequence[int]) -> Floats:
        roots = [self._roots.pop(node) for node in nodes]
        self._roots.update(zip(nodes, roots, strict=True))
        stacked, row = np.zeros((sum(map(len, roots)), self._width)), 0
        for root in roots:
            stacked[row : row + len(root), : root.shape[1]] = root
            row += len(root)
        return stacked

    def _shrink(self, wanted: Counter[int]) -> None:
        for node in [node for node in self._roots if not wanted[node]]:
            if self._held > self._window:
                self._held -= len(self._roots.pop(node))
                self._dropped.add(node)
        self._window = max(self._window, self._held)
        nodes = list(self._roots)
        root = _narrowed(self._stacked(nodes))
        ends = np.cumsum([len(self._roots[node]) for node in nodes])
        self._roots, self._width = dict(zip(nodes, np.split(root, ends[:-1]), strict=True)), root.shape[1]


def _norms(root: Floats) -> Floats:
    return stacks.row_norms(root[:, :, None])[:, 0]


def _narrowed(root: Floats) -> Floats:
    return stacks.squared_up(root[:, :, None].copy())[..., 0]
