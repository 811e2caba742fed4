"""Withdrawing a source: what it alone added, given everything else, and where beliefs would stand without it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from bldiagram.engine.arrays import Bools, Floats
from bldiagram.errors import DataError
from bldiagram.model.adjustment import Measured, step_fields
from bldiagram.model.evidence import NEVER, Evidence
from bldiagram.model.graph import Names, listed
from bldiagram.model.passes import Passes
from bldiagram.model.records import Step
from bldiagram.model.results import AnyResults


@dataclass(frozen=True, slots=True)
class Loss(Step):
    """The source's step, taken last; then a node's beliefs without it, and how far its mean would move."""

    elements: tuple[str, ...]
    mean: Floats
    var: Floats
    shift: Floats


class Withdrawal(Mapping[str, Loss], Generic[AnyResults]):
    """Each node's loss, by name. `without` is the whole analysis of the remaining data."""

    def __init__(self, results: AnyResults, source: Names) -> None:
        names = listed(source)
        self.source, self._results = ", ".join(map(str, names)), results
        passes = results.passes
        remaining = _without(passes, _elements(passes, names))
        self.without = results.with_passes(Passes(passes.model, remaining, passes.start))
        self._measured: dict[int, Measured] = {}

    def __getitem__(self, name: str) -> Loss:
        model, after = self._results.passes.model, self.without[name]
        size = len(after.elements)
        if size not in self._measured:
            whole = self._results.passes.whole(size)
            self._measured[size] = Measured(whole.prior, self.without.passes.stacked(size), whole.after)
        fields = step_fields(self._measured[size].measures[:, model.slots[model.node(name)]].tolist())
        return Loss(self.source, *fields, after.elements, after.mean, after.var, after.mean - self._results[name].mean)

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        return f"<Withdrawal of {self.source!r}>"


def _elements(passes: Passes, names: list[str]) -> Bools:
    """The observed elements of some stages, nodes or elements."""
    entry, gone = passes.evidence.entry, np.zeros(len(passes.evidence.entry), bool)
    present = (entry >= passes.start) & (entry < passes.end)
    stages = {stage.name: number for number, stage in enumerate(passes.evidence.stages)}
    for name in names:
        own = np.flatnonzero(entry == stages[name]) if name in stages else passes.model.locate(name)
        if not present[own].any():
            raise DataError(f"{name!r} has no data in this analysis, so there is nothing to withdraw.", name)
        gone[own] = present[own]
    return gone


def _without(passes: Passes, gone: Bools) -> Evidence:
    evidence, model = passes.evidence, passes.model
    entry = np.where(gone, NEVER, evidence.entry)
    entering = entry < NEVER
    kept = np.bincount(entry[entering], minlength=len(evidence.stages)) > 0
    entry[entering] = (np.cumsum(kept) - 1)[entry[entering]]
    touched = set(model.network.owner[gone].tolist())
    staying = set(model.network.owner[entering].tolist())
    if partly := touched & evidence.within.keys() & staying:
        raise DataError(f"Withdraw the whole of the sample {model.names[min(partly)]!r}, not some of its elements.")
    left = {model.names[node] for node in touched - staying}
    stages = [
        replace(stage, nodes=tuple(name for name in stage.nodes if name not in left))
        for stage, stays in zip(evidence.stages, kept, strict=True)
        if stays
    ]
    within = {node: part for node, part in evidence.within.items() if node not in touched}
    values = np.where(gone, np.nan, evidence.values)
    return Evidence(values, entry, int(kept[: evidence.real].sum()), within, lambda: stages)
