"""Leave-one-out forecasts: each observed node, adjusted by all the other data.

Write the soft rows as A x − b = e, and let A_y be the columns of an observed node y. With ê and Var(e) adjusted by
all the data, the forecast of y has precision Λ = A_yᵀ (I − Var(e)) A_y and mean y − Λ⁻¹ A_yᵀ ê. So one pass serves
all nodes, but for those in an exact relation and those whose Λ is lost to rounding, which get a pass each.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Bools, Floats, Ints, grouped, offsets
from bldiagram.engine.descent import Solution
from bldiagram.engine.network import Network
from bldiagram.engine.whitening import rank_of, whitener
from bldiagram.model.passes import Passes
from bldiagram.model.records import Discrepancy

if TYPE_CHECKING:
    import pandas as pd

_LARGE_NODE = 64  # for such a node one more pass is the cheaper way
_ENOUGH_LEFT = 1e-6


@dataclass(frozen=True, slots=True)
class Forecast:
    """A node's observed elements: their values, and their mean and variance given all the other data."""

    elements: tuple[str, ...]
    value: Floats
    mean: Floats
    var: Floats
    discrepancy: Discrepancy

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.var.diagonal())

    @property
    def standardised_errors(self) -> Floats:
        """Value less forecast, in sds; 0 where the other data fix the element exactly."""
        return np.asarray((self.value - self.mean) / np.where(self.sd > 0, self.sd, np.inf))


class Forecasts(dict[str, Forecast]):
    """Forecasts by node."""

    def to_frame(self) -> "pd.DataFrame":
        """A row for each observed element."""
        import pandas as pd

        rows = [
            (name, *row)
            for name, own in self.items()
            for row in zip(own.elements, own.value, own.mean, own.sd, own.standardised_errors, strict=True)
        ]
        return pd.DataFrame(rows, columns=["node", "element", "value", "mean", "sd", "standardised_error"])


def leave_one_out(passes: Passes) -> Forecasts:
    model, values = passes.model, passes.evidence.values
    observed = np.flatnonzero(~np.isnan(values) & (passes.evidence.entry >= passes.start))
    nodes, first, counts = np.unique(model.network.owner[observed], return_index=True, return_counts=True)
    shortcut = _has_shortcut(model.network)[nodes]
    equations = _SoftRows(model.network, nodes[shortcut], passes.final.mean) if shortcut.any() else None
    found: dict[int, Forecast] = {}
    for size, at in grouped(counts):
        elements = observed[first[at] + np.arange(size)[:, None]]
        value, mean, root = values[elements], np.empty(elements.shape), np.empty((size, *elements.shape))
        done = shortcut[at]
        if equations and done.any():
            error, root[..., done], sound = equations.forecast_errors(passes.final.solution, elements[:, done])
            mean[:, done], done[np.flatnonzero(done)] = value[:, done] - error, sound
        for member in np.flatnonzero(~done).tolist():
            own, others = elements[:, member], values.copy()
            others[own] = np.nan
            with model.in_words():
                adjusted = model.solver.adjust(others, remember=False)
            mean[:, member], root[..., member] = adjusted.mean[own], adjusted.solution.roots(own[:, None])[..., 0]
        found.update(_records(passes, nodes[at], elements, mean, root))
    return Forecasts((model.names[node], found[node]) for node in nodes.tolist())


def _records(passes: Passes, nodes: Ints, elements: Ints, mean: Floats, root: Floats) -> Iterator[tuple[int, Forecast]]:
    model, value, whitening = passes.model, passes.evidence.values[elements], whitener(root)
    distances = np.square(stacks.apply(whitening, value - mean)).sum(axis=0).tolist()
    ranks, positions = rank_of(whitening).astype(int).tolist(), (elements - model.network.starts[nodes]).T.tolist()
    moments = zip(value.T, mean.T, stacks.as_matrices(stacks.gram(root)), strict=True)
    for node, own, arrays, distance, rank in zip(nodes.tolist(), positions, moments, distances, ranks, strict=True):
        names = model.store.elements_of(model.names[node])
        yield node, Forecast(tuple(names[i] for i in own), *arrays, Discrepancy(distance, rank))


def _has_shortcut(network: Network) -> Bools:
    usable = np.ones(len(network.sizes), bool)
    for part in network.equations:
        if part.noise.rank < part.size or part.size > _LARGE_NODE:
            usable[network.owner[part.family]] = False
    return usable


class _SoftRows:
    """A and ê, for the equations in which some given nodes appear."""

    def __init__(self, network: Network, nodes: Ints, mean: Floats) -> None:
        wanted = np.zeros(len(network.owner), bool)
        wanted[network.elements(nodes)] = True
        self._errors: Floats = np.zeros(len(wanted))
        entries = []
        for equations in network.equations:
            if len(members := np.flatnonzero(wanted[equations.family].any(axis=0))):
                part = equations[members]
                rows = part.noise.whiten(np.concatenate([stacks.identity(part.size, len(members)), -part.coef], axis=1))
                error = part.noise_of(mean[part.family][:, None]) - part.intercept[:, None]
                self._errors[part.family[: part.size]] = part.noise.whiten(error)[:, 0]
                entries.append(
                    [a.ravel() for a in np.broadcast_arrays(rows, part.family[: part.size, None], part.family)]
                )
        values, rows, columns = map(np.concatenate, zip(*entries, strict=True))
        self._transposed: Any = csr_array((values, (columns, rows)), shape=(len(wanted), len(wanted)))

    def forecast_errors(self, solution: Solution, elements: Ints) -> tuple[Floats, Floats, Bools]:
        """For a column of elements for each node: value less forecast, a root of its variance, and whether sound."""
        size, count = elements.shape
        own = self._transposed[elements.T.ravel()]
        ties = (own @ self._transposed.T).tocoo()
        member, position = np.divmod(ties.row, size)
        tied = ties.col.astype(np.int64)
        precision = np.zeros((size, size, count))
        which, entry = np.nonzero(tied == elements[:, member])
        precision[position[entry], which, member[entry]] = ties.data[entry]
        scale = np.sqrt(stacks.diagonal(precision))

        # Subtract the adjusted variance of what ties each node to its hidden neighbours.
        hidden = ~solution.plan.observed[tied]
        member, position, data = member[hidden].astype(np.int64), position[hidden], ties.data[hidden]
        keys, column = np.unique(member << 32 | tied[hidden], return_inverse=True)
        weights = np.zeros((size, len(keys)))
        weights[position, column] = data
        neighbours = np.bincount(keys >> 32, minlength=count)
        starts = offsets(neighbours)
        for width, at in grouped(neighbours):
            if width:
                spots = starts[at] + np.arange(width)[:, None]
                precision[..., at] -= _variances(solution, keys[spots] & (2**32 - 1), weights[:, spots])

        spectrum, axes = np.linalg.eigh((precision / scale / scale[:, None]).transpose(2, 0, 1))
        root = stacks.as_stack(axes / np.sqrt(np.maximum(spectrum, _ENOUGH_LEFT))[:, None]) / scale[:, None]
        pull = (own @ self._errors).reshape(count, size).T
        return stacks.apply(stacks.gram(root), pull), root, spectrum[:, 0] > _ENOUGH_LEFT


def _variances(solution: Solution, elements: Ints, weights: Floats) -> Floats:
    """The variance of some combinations of each column of hidden elements."""
    together = solution.plan.share_a_clique(elements)
    var = np.empty((len(weights), len(weights), len(together)))
    if together.any():
        var[..., together] = stacks.gram(stacks.product(weights[..., together], solution.roots(elements[:, together])))
    for member in np.flatnonzero(~together).tolist():
        root = solution.joint_root(elements[:, member], weights[..., member])
        var[..., member] = root @ root.T
    return var
