"""Everything that an analysis says about one node."""

from functools import cached_property

import numpy as np

from bldiagram.engine.arrays import Bools, Floats
from bldiagram.model.adjustment import Adjustment, Measured, step_fields
from bldiagram.model.beliefs import Beliefs
from bldiagram.model.passes import Passes
from bldiagram.model.records import ParentStep, Step


class NodeResult(Adjustment):
    """The node adjusted by all the data; and then step by step, by `stages`, by `parents` and as its `residual`."""

    source = "all the data"

    def __init__(self, name: str, passes: Passes, beliefs: Beliefs) -> None:
        model = passes.model
        self.name, self._node, self._passes, self._beliefs = name, model.node(name), passes, beliefs
        self.elements, self._slot = model.store.elements_of(name), model.slots[self._node]

    def __repr__(self) -> str:
        with np.printoptions(precision=4, threshold=8):
            return f"<NodeResult {self.name!r}: mean {self.mean}, sd {self.sd}>"

    @cached_property
    def _measured(self) -> Measured:
        return self._passes.whole(len(self.elements))

    @property
    def _span(self) -> slice:
        start = self._passes.model.network.starts[self._node]
        return slice(start, start + len(self.elements))

    @property
    def mean(self) -> Floats:
        return self._passes.final.mean[self._span].copy()

    @property
    def var(self) -> Floats:
        return self._beliefs[self.name].var

    @property
    def observed(self) -> Bools:
        """Which elements have data."""
        return ~np.isnan(self._passes.evidence.values[self._span])

    @cached_property
    def stages(self) -> list[Step]:
        passes = self._passes
        rows = zip(passes.evidence.stages[passes.start :], passes.stage_table[self._node].tolist(), strict=True)
        return [Step(stage.name, *step_fields(row)) for stage, row in rows]

    @cached_property
    def parents(self) -> list[ParentStep]:
        model = self._passes.model
        arcs = slice(*model.network.parent_starts[self._node : self._node + 2])
        steps = []
        for parent, rows in zip(model.network.parents[arcs], self._passes.parent_table[arcs].tolist(), strict=True):
            name, (in_turn, leaving, arriving) = model.names[parent], map(step_fields, rows)
            steps.append(ParentStep(name, *in_turn, Step(name, *leaving), Step(name, *arriving)))
        return steps

    @cached_property
    def residual(self) -> Step:
        return Step("residual", *step_fields(self._passes.residual_table[self._node].tolist()))
