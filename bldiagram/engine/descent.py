"""The pass down the junction tree, which gives every clique its adjusted mean and a root of its adjusted variance.

Each variance is then a sum of squares, so none can cancel to nothing or come out negative.
"""

from collections.abc import Callable, Iterator

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arena import Arena
from bldiagram.engine.arrays import Floats, Ints, chunks, grouped
from bldiagram.engine.front import Conditional
from bldiagram.engine.limits import CANCELLED, MAX_NUMBERS, TooManyTargetsError
from bldiagram.engine.network import SCALE_RANGE
from bldiagram.engine.plan import Plan

_ROOMY = 10_000_000  # numbers in a plan, under which there is no need to save memory


class Solution:
    """Adjusted beliefs about every element: `means`, with a column for each right-hand side, `sd`, and roots.

    `variance_growth` and `growth` say by what factor the terms of an element's sd, and of its sd or mean, exceeded
    the result. Means are judged at the combination `typical` of the right-hand sides.
    """

    def __init__(self, plan: Plan, conditionals: list[Conditional], values: Floats, typical: Floats) -> None:
        self.plan, self._conditionals = plan, conditionals
        # No clique is worked out from a leaf, so in a large plan their roots are made again when they are wanted.
        self._unkept = plan.leaf_groups if plan.numbers > _ROOMY and plan.leaf_groups < len(plan.groups) else 0
        heights = [(len(g.frontal) + len(g.separator)) * (i >= self._unkept) for i, g in enumerate(plan.groups)]
        self._roots = Arena(plan, heights, 0)
        count = len(values) + 1
        means, self._sd, reach = np.concatenate([values, np.zeros_like(values[:1])]), np.zeros(count), np.zeros(count)
        variance_growth, growth = np.zeros((2, count), np.float32)
        for index in reversed(range(len(plan.groups))):
            group, step = plan.groups[index], conditionals[index]
            root, sd_terms = self._clique_roots(index, slice(None), self._roots[index] if heights[index] else None)
            mean = step.offset - stacks.product(step.gain, means.take(group.separator, axis=0).transpose(0, 2, 1))
            mean_terms = np.einsum("irb,r->ib", step.offset_terms, typical)
            mean_terms += stacks.apply(np.abs(step.gain), reach[group.separator])
            means[group.frontal] = mean.transpose(0, 2, 1)
            self._sd[group.frontal] = scale = stacks.row_norms(root[: len(group.frontal)])
            reach[group.frontal] = size = np.einsum("irb,r->ib", np.abs(mean), typical)
            means[-1] = self._sd[-1] = reach[-1] = 0
            if plan.network.has_exact_rows:
                scale = np.maximum(scale, plan.network.rough_prior[1][group.frontal])
            scale[scale <= SCALE_RANGE[0]] = np.inf
            variance_growth[group.frontal] = sd_terms / scale
            growth[group.frontal] = np.maximum(sd_terms / scale, mean_terms / (scale + size))
        self.means: Floats = means[:-1]
        self.sd: Floats = self._sd[:-1]
        self.variance_growth, self.growth = variance_growth[:-1], growth[:-1]

    def _clique_roots(self, index: int, slots: Ints | slice, out: Floats | None = None) -> tuple[Floats, Floats]:
        """The roots of some of a group's cliques, from their parents'; and the terms of each frontal element's sd."""
        group, step = self.plan.groups[index], self._conditionals[index]
        frontal, gain = len(group.frontal), step.gain[..., slots]
        size = frontal + len(group.separator)
        root = np.zeros((size, size, gain.shape[-1])) if out is None else out
        root[:frontal, :frontal] = step.root[..., slots]
        terms = stacks.apply(np.abs(gain), self._sd[group.separator[:, slots]])
        if size > frontal:
            shared = root[frontal:, frontal:]
            self._gather(group.route.clique[slots], group.route.columns[:, slots], stacks.squared_up, shared)
            carried = stacks.product(gain, shared)
            if self.plan.network.has_exact_rows:
                carried *= (stacks.row_norms(carried) > CANCELLED * terms)[:, None]
            np.negative(carried, out=root[:frontal, frontal:])
        return root, terms

    def roots(self, elements: Ints) -> Floats:
        """A square root for each column of elements, which must lie within one node's family."""
        return self.sd[elements][None] if len(elements) == 1 else self._by_clique(elements, stacks.squared_up)

    def variances(self, elements: Ints) -> Floats:
        """The variance of each column of elements, which must lie within one node's family."""
        return self.sd[elements][None] ** 2 if len(elements) == 1 else self._by_clique(elements, stacks.gram)

    def joint_root(self, elements: Ints, weights: Floats | None = None) -> Floats:
        """A square root for any elements, or for combinations of them with one row of weights each."""
        count = len(elements) if weights is None else len(weights)
        loads = [load.reshape(-1, count) for _, _, load in self._noise_loads(elements, weights)]
        root = stacks.squared_up(np.concatenate([np.zeros((0, count)), *loads]).T[:, :, None])
        terms = self.sd[elements] if weights is None else np.abs(weights) @ self.sd[elements]
        root[(stacks.row_norms(root)[:, 0] <= CANCELLED * terms) | (terms == 0)] = 0
        return root[:, :, 0]

    def covariances(self, elements: Ints, weights: Floats) -> Floats:
        """The covariance of every element with some combinations, a column for each."""
        loads = {index: (at, load) for index, at, load in self._noise_loads(elements, weights)}
        cov = np.zeros((len(self.sd) + 1, len(weights)))
        for index in reversed(range(len(self.plan.groups))):
            group, step = self.plan.groups[index], self._conditionals[index]
            own = -stacks.product(step.gain, cov[group.separator].transpose(0, 2, 1))
            if index in loads:
                at, load = loads[index]
                own[..., at] += stacks.product(step.root[..., at], load.transpose(1, 2, 0))
            cov[group.frontal], cov[-1] = own.transpose(0, 2, 1), 0
        return cov[:-1]

    def _noise_loads(self, elements: Ints, weights: Floats | None) -> Iterator[tuple[int, Ints, Floats]]:
        """Write combinations in terms of the cliques' own noise. Yields a group, some members, and their weights.

        Going up the tree, weight on a clique's frontal elements turns into weight on its noise and its separator.
        Only the cliques between the elements and the root take part.
        """
        plan, count = self.plan, len(elements) if weights is None else len(weights)
        visits = list(self._paths_to_root(elements))
        touched = np.unique(np.concatenate([[-1], *(plan.groups[g].frontal[:, at].ravel() for g, at in visits)]))
        if (len(touched) + count) * count > MAX_NUMBERS // 4:
            raise TooManyTargetsError(count)
        load = np.zeros((len(touched), count))
        hidden = np.flatnonzero(~plan.observed[elements])
        rows = np.searchsorted(touched, elements[hidden])
        if weights is None:
            load[rows, hidden] = 1
        else:
            np.add.at(load, rows, weights.T[hidden])
        for index, at in visits:
            group, step = plan.groups[index], self._conditionals[index]
            load[0] = 0
            frontal = load[np.searchsorted(touched, group.frontal[:, at].T)]
            yield index, at, np.ascontiguousarray(step.root[..., at].T) @ frontal
            shared = np.searchsorted(touched, group.separator[:, at].T)
            np.subtract.at(load, shared, np.ascontiguousarray(step.gain[..., at].T) @ frontal)

    def _paths_to_root(self, elements: Ints) -> Iterator[tuple[int, Ints]]:
        plan = self.plan
        reached = np.zeros(len(plan.slot), bool)
        cliques = plan.clique_of(elements[None])
        while len(cliques := cliques[(cliques >= 0) & ~reached[cliques]]):
            reached[cliques] = True
            cliques = np.unique(plan.parent[cliques])
        cliques = np.flatnonzero(reached)
        for index, at in grouped(plan.group_of[cliques]):
            yield index, plan.slot[cliques[at]]

    def _by_clique(self, elements: Ints, reduce: Callable[[Floats], Floats]) -> Floats:
        size, count = elements.shape
        result = np.zeros((size, size, count))
        clique = self.plan.clique_of(elements)
        rows, group = self.plan.columns(clique, elements), self.plan.group_of[clique]
        unkept = np.flatnonzero((group < self._unkept) & (clique >= 0))
        for index, members in grouped(group[unkept]):
            at = unkept[members]
            slots, own = np.unique(self.plan.slot[clique[at]], return_inverse=True)
            picked = self._clique_roots(index, slots)[0][rows[:, at], :, own].transpose(0, 2, 1)
            result[..., at] = reduce(np.multiply(picked, (rows[:, at] >= 0)[:, None], order="C"))
        clique[unkept] = -1
        self._gather(clique, rows, reduce, result)
        return result

    def _gather(self, clique: Ints, rows: Ints, reduce: Callable[[Floats], Floats], out: Floats) -> None:
        """Reduce some rows of each clique's root to a square matrix, taking cliques of like width together."""
        widths = self.plan.width[clique]
        small = int(widths.max(initial=0)) * rows.size < 20_000
        for band, members in grouped(
            np.minimum(widths, 1) if small else np.frexp(np.square(widths, dtype=float))[1].astype(np.int64)
        ):
            if not band:
                continue
            index = np.arange(widths[members].max())[:, None]
            for part in chunks(len(members), 2 * len(rows) * len(index)):
                at = part if len(members) == len(clique) else members[part]
                columns = np.where(index < widths[at], index, -1)
                out[..., at] = reduce(self._roots.take(self._roots.addresses(clique[at], rows[:, at], columns)))
