"""Nodes as regressions on their parents, kept in stacks, and the engine's network that is made from them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bldiagram.engine import noise
from bldiagram.engine.arrays import Floats, Ints, compact, offsets
from bldiagram.engine.network import Equations, Network
from bldiagram.engine.noise import Noise
from bldiagram.model.graph import parents_first

Factors = list[tuple[Ints | slice, Noise]]


@dataclass(frozen=True, slots=True)
class Piece:
    """A stack of nodes whose sizes, and whose parents' sizes, are the same."""

    nodes: Ints
    parents: Ints  # a row for each parent
    parent_sizes: tuple[int, ...]
    coef: Floats
    intercept: Floats
    var: Floats
    slack: Floats | None = None  # where the noise was worked out from moments, how far rounding may have moved it
    factors: Factors | None = None  # of `var`, if checking it has found them already


def build_network(pieces: Sequence[Piece], sizes: Ints) -> Network:
    """The same nodes give the same network, however they were split into pieces."""
    by_shape: defaultdict[tuple[int, tuple[int, ...]], list[Piece]] = defaultdict(list)
    for piece in pieces:
        by_shape[len(piece.var), piece.parent_sizes].append(piece)
    merged = [_joined(alike) for alike in by_shape.values()]

    counts, starts = np.zeros_like(sizes), offsets(sizes)
    for piece in merged:
        counts[piece.nodes] = len(piece.parents)
    parent_starts = offsets(counts)
    parents = np.zeros(parent_starts[-1], np.int64)
    by_width: defaultdict[tuple[int, ...], list[Piece]] = defaultdict(list)
    for piece in merged:
        parents[parent_starts[piece.nodes] + np.arange(len(piece.parents))[:, None]] = piece.parents
        widths = [len(piece.var), *piece.parent_sizes]
        within = np.array([i for width in widths for i in range(width)])[:, None]
        family = starts[np.concatenate([piece.nodes[None], piece.parents])].repeat(widths, axis=0) + within
        # From here on a piece's "parents" are the elements of its family, so that pieces of one width can join.
        by_width[piece.coef.shape[:2]].append(replace(piece, parents=compact(family)))
    equations = [part for _, alike in sorted(by_width.items()) for part in _equations(_joined(alike))]
    return Network(sizes, counts, parents, _depths(counts, parents), equations)


def _joined(pieces: list[Piece]) -> Piece:
    """One piece, with its nodes in order."""
    first = pieces[0]
    nodes = np.concatenate([piece.nodes for piece in pieces])
    in_order = (nodes[1:] > nodes[:-1]).all()
    if len(pieces) == 1 and in_order:
        return first
    order = slice(None) if in_order else np.argsort(nodes)
    fields = zip(*((piece.parents, piece.coef, piece.intercept, piece.var) for piece in pieces), strict=True)
    parents, coef, intercept, var = (np.ascontiguousarray(np.concatenate(f, axis=-1)[..., order]) for f in fields)
    slack = None
    if any(piece.slack is not None for piece in pieces):
        slacks = [np.zeros((len(var), 2, len(piece.nodes))) if piece.slack is None else piece.slack for piece in pieces]
        slack = np.concatenate(slacks, axis=-1)[..., order]
    return Piece(nodes[order], parents, first.parent_sizes, coef, intercept, var, slack)


def _equations(piece: Piece) -> list[Equations]:
    parts = []
    for members, factor in piece.factors or noise.factor(piece.var):
        if piece.slack is not None and factor.slack is not None:
            more = factor.ordered(piece.slack[..., members])[factor.rank :]
            factor = replace(factor, slack=np.maximum(factor.slack, more))
        arrays = (piece.coef[..., members], piece.intercept[..., members])
        parts.append(Equations(piece.nodes[members], piece.parents[:, members], *arrays, factor))
    return parts


def _depths(counts: Ints, parents: Ints) -> Ints:
    nodes = np.arange(len(counts))
    if (parents < nodes.repeat(counts)).all():
        return nodes
    flat, starts = parents.tolist(), offsets(counts).tolist()
    return np.argsort(parents_first({node: flat[starts[node] : starts[node + 1]] for node in range(len(counts))}))
