"""A diagram as stacks of equations: x − coef·parents = intercept + noise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Floats, Ints, compact, offsets, spans
from bldiagram.engine.noise import Noise

_PROBES = 8
SCALE_RANGE = (1e-140, 1e140)


@dataclass(frozen=True, slots=True)
class Equations:
    """Nodes alike in size, in their number of parent elements and in the rank of their noise."""

    nodes: Ints
    family: Ints  # each node's own elements, then its parents'
    coef: Floats
    intercept: Floats
    noise: Noise

    @property
    def size(self) -> int:
        return len(self.intercept)

    def __getitem__(self, members: slice | Ints) -> "Equations":
        arrays = (self.coef[..., members], self.intercept[..., members])
        return Equations(self.nodes[members], self.family[:, members], *arrays, self.noise[members])

    def noise_of(self, family: Floats) -> Floats:
        """`x − coef·parents`, for any columns of values of the family."""
        return family[: self.size] - stacks.product(self.coef, family[self.size :])

    def terms_of(self, family: Floats) -> Floats:
        """The size of the terms in `noise_of`."""
        return np.abs(family[: self.size]) + stacks.product(np.abs(self.coef), np.abs(family[self.size :]))


@dataclass(frozen=True)
class Network:
    """Every node's equations, with the graph that joins them."""

    sizes: Ints
    parent_counts: Ints
    parents: Ints  # node after node
    depth: Ints  # each node's place in an order in which parents come first
    equations: list[Equations]

    @cached_property
    def starts(self) -> Ints:
        """Each node's first element, and then the number of elements."""
        return offsets(self.sizes)

    @cached_property
    def parent_starts(self) -> Ints:
        return offsets(self.parent_counts)

    @cached_property
    def owner(self) -> Ints:
        """Each element's node."""
        return np.repeat(compact(np.arange(len(self.sizes))), self.sizes)

    @cached_property
    def has_exact_rows(self) -> bool:
        return any(part.noise.rank < part.size for part in self.equations)

    def elements(self, nodes: Ints) -> Ints:
        """The elements of any nodes, in one run."""
        return spans(self.starts[nodes], self.sizes[nodes])

    def stacked_elements(self, nodes: Ints, size: int) -> Ints:
        """The elements of nodes of one size, a column for each node."""
        return self.starts[nodes] + np.arange(size)[:, None]

    @cached_property
    def rough_prior(self) -> tuple[Floats, Floats]:
        """Each element's prior mean, and the size of the terms that make up its variation, within a small factor.

        Exact rows have no weight to compare them by, so their pivots are chosen on this scale, which changes with
        the units as the elements do. It is found by running a few seeded draws down the graph.
        """
        from scipy.sparse import csr_array
        from scipy.sparse.linalg import spsolve_triangular

        count, rng = len(self.owner), np.random.default_rng(0)
        place = np.argsort(self.elements(np.argsort(self.depth)))
        draws, own_var = np.zeros((count, 1 + _PROBES)), np.zeros(count)
        entries = []
        for part in self.equations:
            own, inputs = place[part.family[: part.size]], place[part.family[part.size :]]
            root = part.noise.root()
            noise = stacks.product(root, rng.standard_normal((root.shape[1], _PROBES, root.shape[2])))
            draws[own, 0], draws[own, 1:] = part.intercept, noise.transpose(0, 2, 1)
            own_var[own] = stacks.row_norms(root) ** 2
            entries.append([a[part.coef != 0] for a in np.broadcast_arrays(part.coef, own[:, None], inputs)])
        values, rows, columns = map(np.concatenate, zip(*entries, strict=True))
        links = csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=(count, count))
        with np.errstate(all="ignore"):
            draws = spsolve_triangular(-links, draws, unit_diagonal=True)
            scale = np.sqrt(own_var + links.power(2) @ (draws[:, 1:] ** 2).mean(axis=1))
        scale = np.clip(np.nan_to_num(scale, nan=np.inf), *SCALE_RANGE)
        return np.nan_to_num(draws[place, 0], posinf=0, neginf=0), scale[place]
