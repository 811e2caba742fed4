"""Tolerances, limits of size, and the faults that the engine reports by position for callers to put into words."""

from dataclasses import dataclass

from bldiagram.engine.arrays import Floats, Ints

STATED_RANK = 1e-13  # a stated variance under this, on the correlation scale, is zero
DERIVED_RANK = 1e-10  # likewise for a standard deviation that the engine worked out
CANCELLED = 1e-11  # a sum under this share of its terms is zero
DATA_ROUNDING = 1e-12  # data may miss an exact relation by this share of its terms
ROUNDING = 4e-16

MAX_CLIQUE = 12_000  # elements that have to be solved together
MAX_NUMBERS = 600_000_000  # held by all cliques at once


@dataclass
class NegativeVarianceError(Exception):
    """In one member of a stack, the combination with these weights has a negative variance."""

    member: int
    weights: Floats
    variance: float


@dataclass
class ContradictionError(Exception):
    """Data miss the exact relation `Σ weights·elements = constant` by `gap`.

    A long relation is not `whole`: it lists some of its elements, and its constant is unknown.
    """

    elements: Ints
    weights: Floats
    constant: float
    gap: float
    whole: bool


@dataclass
class TooDenseError(Exception):
    """The largest clique, which holds `node`, would have at least `size` elements."""

    node: int
    size: int


@dataclass
class TooManyTargetsError(Exception):
    """The joint variance of this many quantities would take too much memory."""

    count: int


@dataclass
class PrecisionError(Exception):
    """Floating point cannot hold the beliefs about this element."""

    element: int
