"""A stated variance, factored: V = L Lᵀ on some of its elements, with the others exact combinations of those.

Equations whose noise has this variance then split in two. *Soft* rows are multiplied by L⁻¹, so that their noise
is uncorrelated with unit variance. *Exact* rows have no noise at all.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Bools, Floats, Ints, grouped
from bldiagram.engine.limits import CANCELLED, ROUNDING, STATED_RANK, NegativeVarianceError

CLEARLY_POSITIVE = 1e-6  # after a smaller pivot, Cholesky without pivoting cannot be trusted to find the rank
SLACK_SDS = 5


@dataclass(frozen=True, slots=True)
class Noise:
    """A stack of variances of one size and rank."""

    lower: Floats  # L
    order: Ints | None = None  # the elements of L, then the others; None where L covers them all as they come
    relation: Floats | None = None  # the others, as combinations of the elements of L
    relation_terms: Floats | None = None  # the scale on which those weights were rounded
    slack: Floats | None = None  # how far the others may stray: see `slack_of`

    @property
    def rank(self) -> int:
        return len(self.lower)

    def __getitem__(self, members: slice | Ints) -> "Noise":
        parts = (self.order, self.relation, self.relation_terms, self.slack)
        return Noise(self.lower[..., members], *(p if p is None else p[..., members] for p in parts))  # type: ignore[arg-type]

    def ordered(self, rows: Floats) -> Floats:
        return rows if self.order is None else np.take_along_axis(rows, self.order[:, None], axis=0)

    def whiten(self, rows: Floats) -> Floats:
        """The soft rows of equations with this noise."""
        return stacks.solve_triangular(self.lower, self.ordered(rows)[: self.rank], lower=True)

    def exact_rows(self, rows: Floats, terms: Floats) -> tuple[Floats, Floats]:
        """The exact rows of equations with this noise, and the size of the terms that went into each entry."""
        assert self.relation is not None and self.relation_terms is not None
        rows, terms, rank = self.ordered(rows), self.ordered(terms), self.rank
        return (
            rows[rank:] - stacks.product(self.relation, rows[:rank]),
            np.maximum(terms[rank:], stacks.product(self.relation_terms, terms[:rank])),
        )

    def root(self) -> Floats:
        if self.order is None or self.relation is None:
            return self.lower
        root = np.concatenate([self.lower, stacks.product(self.relation, self.lower)])
        return np.take_along_axis(root, np.argsort(self.order, axis=0)[:, None], axis=0)


def factor(var: Floats) -> list[tuple[Ints | slice, Noise]]:
    """Factor a stack of symmetric matrices. Returns the members of each rank, with their factors."""
    count = var.shape[-1]
    if len(var) == 1 and var.min() > 0:
        return [(slice(None), Noise(np.sqrt(var)))]
    if count > 1 and (var[..., 0] == var[..., -1]).all() and (var == var[..., :1]).all():
        return [(slice(None), factor(var[..., :1])[0][1][np.zeros(count, np.int64)])]
    lower = stacks.cholesky(var)
    pivots = stacks.diagonal(lower)
    clear = ((pivots * pivots > CLEARLY_POSITIVE * stacks.diagonal(var)) & (pivots > 0)).all(axis=0)
    if clear.all():
        return [(slice(None), Noise(lower))]
    doubtful = np.flatnonzero(~clear)
    parts: list[tuple[Ints | slice, Noise]] = []
    if clear.any():
        parts.append((np.flatnonzero(clear), Noise(lower[..., clear])))
    try:
        stated = var[..., doubtful]
        sd = np.sqrt(np.abs(stacks.diagonal(stated)))
        return parts + [(doubtful[members], noise) for members, noise in factor_on_scale(stated, sd)]
    except NegativeVarianceError as fault:
        fault.member = int(doubtful[fault.member])
        raise


def roots(var: Floats) -> Floats:
    """Square roots of a stack of stated variances, with a column of zeros for each rank that one lacks."""
    root = np.zeros(var.shape)
    for members, noise in factor(var):
        root[:, : noise.rank, members] = noise.root()
    return root


def slack_of(sd: Floats, blur: Floats | float, smooth: Bools) -> Floats:
    """How far elements may stray from an exact relation, in two columns.

    The first is for the rounding of a variance that is plainly singular. The second is for one that is `smooth`:
    its directions fade away, and those under the limit of rank have a variance that is tiny but real.
    """
    rounding = SLACK_SDS * sd * np.sqrt(2 * ROUNDING * blur)
    return np.stack([rounding, smooth * np.maximum(rounding, SLACK_SDS * sd * STATED_RANK**0.5)], axis=1)


def root_of(var: Floats) -> Floats:
    """A square root of one stated variance."""
    return roots(var[:, :, None])[..., 0]


def factor_on_scale(var: Floats, sd: Floats, blur: Floats | None = None) -> list[tuple[Ints, Noise]]:
    """Factor by Cholesky with pivoting, deciding rank against the standard deviations `sd`.

    `blur` is the factor by which a member's rounding exceeds that of a stated number.
    """
    size, _, count = var.shape
    blur = np.ones(count) if blur is None else blur
    unit = np.where(sd > 0, sd, 1)
    scaled = (var + stacks.transposed(var)) / 2 / unit / unit[:, None]
    # An element that is certain covaries with nothing, on any scale.
    faulty = ((sd == 0) & (scaled != 0).any(axis=1)).any(axis=0)
    floor = np.maximum(STATED_RANK, 4 * ROUNDING * blur)
    packed, order = stacks.as_matrices(scaled).copy(), np.tile(np.arange(size), (count, 1))
    ranks = np.zeros(count, np.int64)
    for i in np.flatnonzero(stacks.diagonal(scaled).max(axis=0) > floor).tolist():
        packed[i], pivots, ranks[i], _ = lapack.dpstrf(packed[i], tol=floor[i], lower=True)
        order[i] = pivots - 1
    parts = []
    for rank, members in grouped(ranks):
        at = np.ascontiguousarray(order[members].T)
        root = stacks.as_stack(np.tril(packed[members, :, :rank]))
        left = scaled[at[rank:, None], at[rank:], members] - stacks.gram(root[rank:])
        faulty[members] |= ~(np.abs(left) <= 10 * STATED_RANK * blur[members]).all(axis=(0, 1))
        parts.append((members, _in_units(root, at, sd[at, members])))
    if faulty.any():
        member = int(faulty.argmax())
        raise NegativeVarianceError(member, *most_negative(var[..., member], unit[:, member]))
    return parts


def most_negative(var: Floats, sd: Floats) -> tuple[Floats, float]:
    """The combination with the least variance on the scale `sd`, and that variance."""
    weights = np.linalg.eigh(var / sd / sd[:, None])[1][:, 0]
    weights = np.where(np.abs(weights) > 1e-12, weights, 0) / sd
    weights /= np.abs(weights).max() * np.sign(weights[weights != 0][0])
    return weights, float(weights @ var @ weights)


def _in_units(root: Floats, order: Ints, sd: Floats) -> Noise:
    rank = root.shape[1]
    relation = stacks.transposed(
        stacks.solve_triangular(stacks.transposed(root[:rank]), stacks.transposed(root[rank:]), lower=False)
    )
    # Rounding that is left here would later be taken for an exact pivot.
    relation[np.abs(relation) < CANCELLED] = 0
    units = sd[rank:, None] / sd[:rank]
    terms = np.where(relation == 0, 0, np.maximum(np.abs(relation), 1)) * units
    slack = slack_of(sd[rank:], 1, np.asarray((stacks.diagonal(root[:rank]) ** 2 < CLEARLY_POSITIVE).any(axis=0)))
    return Noise(root[:rank] * sd[:rank, None], order, relation * units, terms, slack)
