"""The results of an adjustment, by name."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from bldiagram.engine.arrays import Floats
from bldiagram.errors import DataError, UnknownNameError, suggestion
from bldiagram.model.beliefs import Beliefs
from bldiagram.model.flags import find_flags
from bldiagram.model.node_result import NodeResult
from bldiagram.model.passes import Passes
from bldiagram.model.plain import plain_nodes, without_collection
from bldiagram.model.records import Discrepancy, Flag, Outline, Stage
from bldiagram.model.snapshot import outline_of

AnyResults = TypeVar("AnyResults", bound="Results")


class Results:
    """Beliefs adjusted by data. Only the adjustment itself is done at once; each diagnostic waits to be asked for."""

    def __init__(self, passes: Passes, title: str | None, drawing: dict[str, Any]) -> None:
        self.passes, self.title, self._drawing = passes, title, drawing
        self.beliefs = Beliefs(passes.model, passes.final.mean, passes.final.solution)
        self._nodes: dict[str, NodeResult] = {}
        self._after: dict[int, Beliefs] = {}

    def __getitem__(self, name: str) -> NodeResult:
        self.passes.model.node(name)
        if name not in self._nodes:
            self._nodes[name] = NodeResult(name, self.passes, self.beliefs)
        return self._nodes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self.passes.model.index

    @cached_property
    def names(self) -> Sequence[str]:
        return tuple(self.passes.model.names)

    @cached_property
    def outline(self) -> Outline:
        return outline_of(self.passes.model.store, self.title, self._drawing)

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self.passes.evidence.stages[self.passes.start :]

    @property
    def has_data(self) -> bool:
        return self.passes.evidence.real > 0

    @cached_property
    def discrepancy(self) -> Discrepancy:
        passes = self.passes
        value, expected = passes.final.discrepancy, passes.final.rank
        if passes.start:
            value, expected = max(value - passes.prior.discrepancy, 0.0), expected - passes.prior.rank
        for within in passes.within_samples.values():
            value, expected = value + within.value, expected + within.expected
        return Discrepancy(value, expected)

    @cached_property
    def warnings(self) -> list[Flag]:
        """Flagged residuals and samples, and one entry for each flagged stage, worst first."""
        return find_flags(self.passes)

    def means(self, names: Iterable[str]) -> Floats:
        """The adjusted means of nodes of one size, as an (n, d) array."""
        return self.beliefs.means(names)

    def vars(self, names: Iterable[str]) -> Floats:
        """The adjusted variances of nodes of one size, as an (n, d, d) array."""
        return self.beliefs.vars(names)

    def after(self, stage: str | int) -> Beliefs:
        """Beliefs as they stood, or will stand, after a stage, given by its name or its position."""
        count = self._stages_through(stage)
        if count in self._after:
            return self._after[count]
        adjusted = self.passes.after(count)
        mean = adjusted.mean if count <= self.passes.evidence.real else None
        beliefs = Beliefs(self.passes.model, mean, adjusted.solution)
        self._after = {**(self._after if self.passes.is_cheap_to_keep(adjusted) else {}), count: beliefs}
        return beliefs

    def since(self, stage: str | int) -> Self:
        """The later stages alone, measured against what this one left."""
        later = against_baseline(self, stage)
        if later.passes.start > later.passes.evidence.real:
            raise DataError(f"Stage {stage!r} is only planned, so no means are known since it. Ask for after(stage).")
        return later

    def to_dict(self) -> dict[str, Any]:
        """Every result, as plain JSON data."""
        with without_collection():
            return {"discrepancy": self.discrepancy._asdict(), "nodes": plain_nodes(self.passes, self.beliefs)}

    def with_passes(self, passes: Passes) -> Self:
        """Results for other evidence about the same diagram."""
        return type(self)(passes, self.title, self._drawing)

    def _stages_through(self, stage: str | int) -> int:
        names = [own.name for own in self.stages]
        if isinstance(stage, int | np.integer) and -len(names) <= stage < len(names):
            return self.passes.start + int(stage) % len(names) + 1
        if stage not in names:
            raise UnknownNameError(f"There is no stage {stage!r}.{suggestion(stage, names)}")
        return self.passes.start + names.index(str(stage)) + 1


def against_baseline(results: AnyResults, stage: str | int) -> AnyResults:
    """Steps measured against what a stage left. If it is only planned, the means say nothing."""
    passes = results.passes
    final = passes.after(passes.evidence.real)
    return results.with_passes(Passes(passes.model, passes.evidence, results._stages_through(stage), final))
