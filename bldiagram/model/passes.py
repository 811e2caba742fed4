"""The passes over the graph that an analysis needs, and the tables measured from them. Each is made on demand."""

from functools import cached_property

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Floats, Ints, chunks
from bldiagram.engine.flows import parent_steps
from bldiagram.engine.network import Equations
from bldiagram.engine.solver import Adjusted
from bldiagram.engine.steps import Change, Measures, Targets
from bldiagram.errors import DataError
from bldiagram.model.adjustment import Measured, Stacked
from bldiagram.model.evidence import Evidence
from bldiagram.model.records import Discrepancy
from bldiagram.model.snapshot import Snapshot

MOST_STEPS = 20_000_000
_ROOM = 20_000_000  # numbers
_FIELDS = len(Measures._fields)


class Passes:
    """Beliefs after the first `start` stages stand as the prior."""

    def __init__(self, model: Snapshot, evidence: Evidence, start: int = 0, final: Adjusted | None = None) -> None:
        self.model, self.evidence, self.start = model, evidence, start
        self.end = max(start, evidence.real)
        self._kept = {evidence.real: final} if final else {}
        self._wholes: dict[int, Measured] = {}
        self.final = self.after(self.end)

    def after(self, count: int) -> Adjusted:
        """Beliefs after some stages. A planned stage leaves the mean where the data put it."""
        if count in self._kept:
            return self._kept[count]
        values, planned = self.evidence.after(count)
        with self.model.in_words():
            adjusted = self.model.solver.adjust(values, planned, remember=count == self.end)
        if planned is not None:
            adjusted = Adjusted(self.after(self.evidence.real).mean, adjusted.solution, 0.0, 0)
        if count in (self.start, self.end) or self.is_cheap_to_keep(adjusted):
            self._kept[count] = adjusted
        return adjusted

    def is_cheap_to_keep(self, adjusted: Adjusted) -> bool:
        """Whether beliefs like these can be held for every stage."""
        return (adjusted.solution.plan.numbers + len(adjusted.mean)) * len(self.evidence.stages) < _ROOM

    @property
    def prior(self) -> Adjusted:
        return self.after(self.start)

    @property
    def within_samples(self) -> dict[int, Discrepancy]:
        """The discrepancy of each sample since the prior about its own mean."""
        entry, starts, within = self.evidence.entry, self.model.network.starts, self.evidence.within
        return {n: part for n, part in within.items() if entry[starts[n] : starts[n + 1]].min() >= self.start}

    def whole(self, size: int) -> Measured:
        """All the data as one step, for the nodes of one size."""
        if size not in self._wholes:
            prior = self.stacked(size, self.prior)
            self._wholes[size] = Measured(prior, prior, self.stacked(size))
        return self._wholes[size]

    def stacked(self, size: int, adjusted: Adjusted | None = None) -> Stacked:
        """Beliefs about the nodes of one size, by default after all the data."""
        return _stacked(adjusted or self.final, self.model.network.stacked_elements(self.model.by_size[size], size))

    @cached_property
    def stage_table(self) -> Floats:
        """Measures by node and stage."""
        stages, by_size = len(self.evidence.stages), self.model.by_size
        if (stages - self.start) * len(self.model.names) > MOST_STEPS:
            raise DataError(
                f"{stages - self.start:,} stages for {len(self.model.names):,} nodes are over the limit of "
                f"{MOST_STEPS:,} steps, as each stage is a pass over the whole graph. Group the data in fewer stages."
            )
        table = np.empty((stages - self.start, _FIELDS, len(self.model.names)))
        states = {size: self.whole(size).targets.prior for size in by_size}
        for count in range(self.start + 1, stages + 1):
            adjusted = self.after(count)
            for size, nodes in by_size.items():
                whole = self.whole(size)
                mean, root = whole.after if count == self.end else self.stacked(size, adjusted)
                before = states[size]
                states[size] = whole.targets.state(mean * np.nan if count > self.evidence.real else mean, root)
                table[count - self.start - 1][:, nodes] = whole.targets.measure(Change.between(before, states[size]))
        return table.transpose(2, 0, 1)

    @cached_property
    def parent_table(self) -> Floats:
        """Measures by arc, in the order of the network's parents, then as in turn, leaving and arriving."""
        network, prior = self.model.network, self.prior
        table = np.empty((len(network.parents), 3, _FIELDS))
        for part in network.equations:
            for parent_sizes, members in _by_parent_sizes(self.model, part):
                for at in chunks(len(members), 4 * len(part.family) ** 2):
                    family, nodes = part.family[:, members[at]], part.nodes[members[at]]
                    values = self.evidence.values[family[part.size :]]
                    arcs = network.parent_starts[nodes] + np.arange(len(parent_sizes))[:, None]
                    table[arcs] = parent_steps(*_stacked(prior, family), values, parent_sizes).transpose(0, 3, 1, 2)
        return table

    @cached_property
    def residual_table(self) -> Floats:
        """Measures by node, of its noise adjusted by all the data."""
        table = np.zeros((len(self.model.names), _FIELDS))
        table[:, [Measures._fields.index("size_ratio"), Measures._fields.index("path_correlation")]] = np.nan
        for equations in self.model.network.equations:
            for at in chunks(len(equations.nodes) * bool(equations.noise.rank), 4 * len(equations.family) ** 2):
                part = equations[at]
                prior = np.zeros((part.noise.rank, len(part.nodes))), stacks.identity(part.noise.rank, len(part.nodes))
                targets = Targets(*(_whitened_noise(self.prior, part)[:2] if self.start else prior))
                after = targets.state(*_whitened_noise(self.final, part))
                table[part.nodes] = np.transpose(targets.measure(Change.between(targets.prior, after)))
        return table


def _whitened_noise(adjusted: Adjusted, part: Equations) -> tuple[Floats, Floats, Floats]:
    """Beliefs about nodes' noise on the scale of its prior: the mean, a root, and the size of the root's terms."""
    mean, root = _stacked(adjusted, part.family)
    whitening = part.noise.whiten(stacks.identity(part.size, len(part.nodes)))
    error = part.noise_of(mean[:, None])[:, 0] - part.intercept
    terms = part.terms_of(adjusted.solution.sd[part.family][:, None])[:, 0]
    return (
        stacks.apply(whitening, error),
        stacks.product(whitening, part.noise_of(root)),
        stacks.apply(np.abs(whitening), terms),
    )


def _stacked(adjusted: Adjusted, elements: Ints) -> Stacked:
    return Stacked(adjusted.mean[elements], adjusted.solution.roots(elements))


def _by_parent_sizes(model: Snapshot, part: Equations) -> list[tuple[list[int], Ints]]:
    if not part.coef.shape[1]:
        return []
    owners = model.network.owner[part.family[part.size :]]
    breaks = owners[1:] != owners[:-1]
    if (breaks == breaks[:, :1]).all():
        patterns, kind = breaks[:, :1], np.zeros(len(part.nodes), np.int64)
    else:
        patterns, kind = np.unique(breaks, axis=1, return_inverse=True)
    cuts = ([0, *(np.flatnonzero(pattern) + 1), len(owners)] for pattern in patterns.T)
    return [(np.diff(cut).tolist(), np.flatnonzero(kind.ravel() == i)) for i, cut in enumerate(cuts)]
