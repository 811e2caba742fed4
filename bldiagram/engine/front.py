"""Eliminating the frontal elements of a stack of fronts:  frontal = offset − gain·separator + root·noise."""

from dataclasses import dataclass

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Bools, Floats, Ints
from bldiagram.engine.exact import ExactRows, RoughBeliefs, reduce_rows, soften

_TERMS_CARRIED = 1e4  # a bound on rounding grows faster than rounding does, so it is capped between cliques


@dataclass(frozen=True, slots=True)
class Conditional:
    """Beliefs about the frontal elements, given the separator."""

    root: Floats
    gain: Floats
    offset: Floats
    offset_terms: Floats


@dataclass(frozen=True, slots=True)
class Front:
    """A stack of fronts. The top soft rows are kept free, one for each exact row and each column of padding."""

    soft: Floats
    heights: Ints
    padding: Bools  # which frontal columns are not there
    separator: Ints  # how many separator columns are there
    exact: tuple[ExactRows, RoughBeliefs] | None = None


def eliminate(front: Front) -> tuple[Conditional, Floats, ExactRows | None]:
    """Returns the conditional, and the soft and exact rows that are left, without their frontal columns."""
    soft, absent = front.soft, front.padding
    frontal, count = absent.shape
    unknowns = frontal + int(front.separator.max())
    relation = exact = None
    if front.exact:
        rows, rough = front.exact
        relation, loose = _solve_exact(rows, rough, frontal, front.separator)
        soft = soft - stacks.product(soft[:, :frontal], relation)
        by_exact = stacks.diagonal(relation[:, :frontal]) != 0
        absent = absent | by_exact
        for member, softened in soften(rows, loose, rough):
            soft[absent[:, member].sum() + np.arange(len(softened)), :, member] = softened
        exact = _passed_on(rows, frontal, unknowns)
    if absent.any():
        column, members = np.nonzero(absent)
        soft[np.cumsum(absent, axis=0)[column, members] - 1, column, members] = 1

    crowded = (front.heights - frontal > front.separator).any()
    soft = stacks.triangularise(soft, unknowns if crowded else frontal, front.heights)
    top = np.concatenate([stacks.identity(frontal, count), soft[:frontal, frontal:]], axis=1)
    solved = stacks.solve_triangular(soft[:frontal, :frontal], top, lower=False)
    offset_terms = stacks.product(np.abs(solved[:, :frontal]), np.abs(top[:, unknowns:]))
    if relation is not None:
        solved *= ~by_exact[:, None]
        offset_terms *= ~by_exact[:, None]
        links = relation[:, :frontal]
        offset_terms += np.abs(relation[:, unknowns:]) + stacks.product(np.abs(links), offset_terms)
        solved -= stacks.product(links, solved)
        solved[:, frontal:] += relation[:, frontal:]
    conditional = Conditional(solved[:, :frontal], solved[:, frontal:unknowns], solved[:, unknowns:], offset_terms)
    return conditional, soft[frontal:, frontal:], exact


def _solve_exact(rows: ExactRows, rough: RoughBeliefs, frontal: int, separator: Ints) -> tuple[Floats, Bools]:
    """Take out a row for each frontal column that exact rows determine. Also returns the rows to be made soft."""
    shared = slice(frontal, len(rough.scale))
    row_of = reduce_rows(rows, slice(0, frontal), rough)
    column, member = np.nonzero(row_of >= 0)
    used = row_of[column, member]
    relation = np.zeros((frontal, rows.values.shape[1] - 1, len(separator)))
    relation[column, :, member] = rows.values[used, :-1, member]
    rows.values[used, :, member] = rows.terms[used, :, member] = 0
    if (_binding(rows, shared).sum(axis=0) <= separator).all():
        return relation, _binding(rows, slice(frontal))
    # Too many to pass on. Smooth rows turn soft, and the others are reduced to at most one for each column.
    loose = _binding(rows, slice(frontal)) | (rows.smooth & _binding(rows, shared))
    firm = ExactRows(rows.values * ~loose[:, None], rows.terms * ~loose[:, None])
    reduce_rows(firm, shared, rough)
    np.copyto(rows.values, firm.values, where=~loose[:, None])
    np.copyto(rows.terms, firm.terms, where=~loose[:, None])
    return relation, loose


def _binding(rows: ExactRows, columns: slice) -> Bools:
    return np.asarray((rows.values[:, columns] != 0).any(axis=1))


def _passed_on(rows: ExactRows, frontal: int, unknowns: int) -> ExactRows:
    shared = slice(frontal, unknowns)
    np.minimum(rows.terms[:, shared], _TERMS_CARRIED * np.abs(rows.values[:, shared]), out=rows.terms[:, shared])
    return ExactRows(rows.values[:, frontal:], rows.terms[:, frontal:]).front_first(_binding(rows, shared))
