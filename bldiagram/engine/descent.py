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


class Solution:
    """Adjusted beliefs about every element: `means`, with a column for each right-hand side, `sd`, and roots.

    `variance_growth` and `growth` say by what factor the terms of an element's sd, and of its sd or mean, exceeded
    the result. Means are judged at the combination `typical` of the right-hand sides.
    """

    def __init__(self, plan: Plan, conditionals: list[Conditional], values: Floats, typical: Floats) -> None:
        self.plan, self._conditionals = plan, conditionals
        self._roots = Arena(plan, [len(group.frontal) + len(group.separator) for group in plan.groups], 0)
        count, exact = len(values), plan.network.has_exact_rows
        means = np.concatenate([values, np.zeros_like(values[:1])])
        sd, reach, sd_terms, mean_terms = np.zeros((4, count + 1))
        for index in reversed(range(len(plan.groups))):
            group, step, root = plan.groups[index], conditionals[index], self._roots[index]
            frontal = len(group.frontal)
            root[:frontal, :frontal] = step.root
            mean, terms = step.offset, np.einsum("irb,r->ib", step.offset_terms, typical)
            if len(group.separator):
                shared = root[frontal:, frontal:]
                self._gather(group.route.clique, group.route.columns, stacks.squared_up, shared)
                carried, size = stacks.product(step.gain, shared), np.abs(step.gain)
                sd_terms[group.frontal] = carried_terms = stacks.apply(size, sd[group.separator])
                if exact:
                    carried *= (stacks.row_norms(carried) > CANCELLED * carried_terms)[:, None]
                np.negative(carried, out=root[:frontal, frontal:])
                mean = mean - stacks.product(step.gain, means.take(group.separator, axis=0).transpose(0, 2, 1))
                terms += stacks.apply(size, reach[group.separator])
            means[group.frontal], mean_terms[group.frontal] = mean.transpose(0, 2, 1), terms
            sd[group.frontal] = stacks.row_norms(root[:frontal])
            reach[group.frontal] = np.einsum("irb,r->ib", np.abs(mean), typical)
            means[-1] = sd[-1] = reach[-1] = 0
        self.means, self.sd = means[:-1], sd[:-1]
        scale = np.maximum(self.sd, plan.network.rough_prior[1] if exact else 0)
        scale[scale <= SCALE_RANGE[0]] = np.inf
        self.variance_growth: Floats = sd_terms[:-1] / scale
        self.growth: Floats = np.maximum(self.variance_growth, mean_terms[:-1] / (scale + reach[:-1]))

    def roots(self, elements: Ints) -> Floats:
        """A square root for each column of elements, which must lie within one node's family."""
        return self._by_clique(elements, stacks.squared_up)

    def variances(self, elements: Ints) -> Floats:
        """The variance of each column of elements, which must lie within one node's family."""
        return self._by_clique(elements, stacks.gram)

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
        self._gather(clique, self.plan.columns(clique, elements), reduce, result)
        return result

    def _gather(self, clique: Ints, rows: Ints, reduce: Callable[[Floats], Floats], out: Floats) -> None:
        """Reduce some rows of each clique's root to a square matrix, taking cliques of like width together."""
        widths = self.plan.width[clique]
        small = widths.max(initial=0) * rows.size < 20_000
        for band, members in grouped(np.minimum(widths, 1) if small else np.frexp(widths * widths)[1].astype(np.int64)):
            if not band:
                continue
            index = np.arange(widths[members].max())[:, None]
            for part in chunks(len(members), 2 * len(rows) * len(index)):
                at = part if len(members) == len(clique) else members[part]
                columns = np.where(index < widths[at], index, -1)
                out[..., at] = reduce(self._roots.take(self._roots.addresses(clique[at], rows[:, at], columns)))
