"""Data in the stages by which they enter."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Any, cast

import numpy as np

from bldiagram.engine.arrays import Bools, Floats, Ints
from bldiagram.errors import DataError, UnknownNameError
from bldiagram.model.numbers import axis_names
from bldiagram.model.readings import Readings
from bldiagram.model.records import Discrepancy, Stage
from bldiagram.model.snapshot import Snapshot

MOST_DEFAULT_STAGES = 8
NEVER = 2**30

Stages = Mapping[str, str | Iterable[str]] | Sequence[str | Sequence[str]]


@dataclass(frozen=True)
class Evidence:
    """Stages with data come first, then planned ones."""

    values: Floats
    entry: Ints  # the stage at which each element enters, or NEVER
    real: int  # how many stages have data
    within: Mapping[int, Discrepancy]
    list_stages: Callable[[], Iterable[Stage]]  # put off, as naming 100,000 nodes takes a while

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        return tuple(self.list_stages())

    def __reduce__(self) -> tuple[Any, ...]:
        return Evidence, (self.values, self.entry, self.real, self.within, partial(tuple, self.stages))

    def after(self, count: int) -> tuple[Floats, Bools | None]:
        """The values known after some stages, and the elements that are planned by then, if any."""
        values = self.values if count >= self.real else np.where(self.entry < count, self.values, np.nan)
        return values, (self.entry < count) if count > self.real else None

    def followed_by(self, later: "Evidence", model: Snapshot) -> "Evidence":
        """These data, without their plans, and then others."""
        known = self.entry < self.real
        taken = known.copy()
        # A sample's members are not kept, so its elements cannot come at different times.
        for node in {node for node, part in (*self.within.items(), *later.within.items()) if part.expected}:
            own = model.network.elements(np.array([node]))
            taken[own] = known[own].any()
        if len(twice := np.flatnonzero(taken & ~np.isnan(later.values))):
            name = model.names[model.network.owner[twice[0]]]
            raise DataError(f"{name!r} has been observed already. Leave it out of the later data.", name)
        return Evidence(
            np.where(known, self.values, later.values),
            np.where(known, self.entry, np.minimum(later.entry + self.real, NEVER)),
            self.real + later.real,
            {**self.within, **{node: part for node, part in later.within.items() if part.expected}},
            lambda: self.stages[: self.real] + later.stages,
        )


def in_stages(model: Snapshot, readings: Readings, stages: Stages | None) -> Evidence:
    nodes, stage_of = readings.nodes, np.full(len(model.names), NEVER, np.int32)
    members: list[tuple[str | None, Ints]]
    if stages is not None and (named := named_stages(stages)):
        members, real = _given_stages(model, nodes, named)
        for number, (_, group) in enumerate(members):
            stage_of[group] = number
    else:
        real = min(len(nodes), MOST_DEFAULT_STAGES)
        # As `numpy.array_split` does, the longer runs come first.
        lengths = [(len(nodes) + real - 1 - number) // real for number in range(real)]
        members = [(None, nodes[start:stop]) for start, stop in pairwise(accumulate(lengths, initial=0))]
        stage_of[nodes] = np.arange(real).repeat(lengths)
    entry = stage_of[model.network.owner]
    entry[np.isnan(readings.values) & (entry < real)] = NEVER

    def list_stages() -> Iterable[Stage]:
        for number, (name, group) in enumerate(members):
            own = tuple(map(model.names.__getitem__, group.tolist()))
            yield Stage(_run_name(own) if name is None else name, own, planned=number >= real)

    return Evidence(readings.values, entry, real, readings.within, list_stages)


def _run_name(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 2 else f"{names[0]} … {names[-1]}"


def named_stages(stages: Stages) -> dict[str, list[str]]:
    """Stages by name. In a list of stages, each is named after its nodes."""
    if isinstance(stages, str) or not isinstance(stages, Iterable):
        raise DataError("Stages must map each stage's name to a list of nodes, such as {'first': ['A']}.")
    named: dict[str, list[str]] = {}
    is_named = isinstance(stages, Mapping) or any(axis_names(stages))
    pairs = cast(Mapping[str, Any], stages).items() if is_named else ((None, given) for given in stages)
    for name, given in pairs:
        nodes = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        if not nodes or not all(isinstance(node, str) for node in nodes):
            raise DataError(f"Stage {name!r} must list the names of one or more nodes.", stage=name)
        if (name := _run_name(nodes) if name is None else str(name)) in named:
            raise DataError(f"There are two stages named {name!r}. Keep one.", stage=name)
        named[name] = list(map(str, nodes))
    return named


def _given_stages(
    model: Snapshot, observed: Ints, named: dict[str, list[str]]
) -> tuple[list[tuple[str | None, Ints]], int]:
    has_data, staged = np.zeros(len(model.names), bool), np.full(len(model.names), -1)
    has_data[observed] = True
    real: list[tuple[str | None, Ints]] = []
    planned: list[tuple[str | None, Ints]] = []
    for number, (name, names) in enumerate(named.items()):
        try:
            group = model.nodes(names)
        except UnknownNameError as unknown:
            raise DataError(f"In stage {name!r}: {unknown}", stage=name) from None
        if len(twice := group[staged[group] >= 0]):
            node, first = model.names[twice[0]], list(named)[staged[twice[0]]]
            raise DataError(f"Node {node!r} is in both stage {first!r} and stage {name!r}. Keep one.", node, name)
        staged[group] = number
        (real if has_data[group].any() else planned).append((name, group))
    if len(left_out := observed[staged[observed] < 0]):
        name = "other"
        while name in named:
            name += " data"
        real.append((name, left_out))
    return real + planned, len(real)
