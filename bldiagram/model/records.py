"""The records that an adjustment is reported in. Pictures and tables are made from these alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


@dataclass(frozen=True, slots=True)
class Outline:
    """A diagram without its numbers. `parents` holds every node, in the order in which they were stated."""

    title: str | None
    parents: Mapping[str, Sequence[str]]
    labels: Mapping[str, str] = field(default_factory=dict)
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    drawing: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Stage:
    """Nodes that enter together. A planned stage has no values yet."""

    name: str
    nodes: tuple[str, ...]
    planned: bool = False


@dataclass(frozen=True, slots=True)
class Step:
    """What one source adds to earlier ones, measured against the target's prior variance."""

    source: str
    resolution: float
    size: float | None
    size_ratio: float | None
    path_correlation: float | None
    warning: bool
    share: float  # of the variance that earlier sources left
    element_resolution: float  # the mean over the elements that are uncertain


@dataclass(frozen=True, slots=True)
class ParentStep(Step):
    """A parent's step, with its arc's flows: the parent on its own, and after all the others."""

    leaving: Step
    arriving: Step


class Discrepancy(NamedTuple):
    """The squared standardised distance of the data from their expectation, and what it should be on average."""

    value: float
    expected: int


@dataclass(frozen=True, slots=True)
class Flag:
    """A warning. `node` is where to look: the residual's or sample's node, or the one that a stage moved most."""

    kind: Literal["residual", "stage", "sample"]
    node: str
    source: str
    size_ratio: float
    message: str

    def __str__(self) -> str:
        return self.message
