"""Array types, and the index arithmetic that ragged data need."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]

CACHED_NUMBERS = 250_000  # a stack of this many numbers is worked on without leaving the processor's cache


def compact(positions: Ints) -> Ints:
    """For positions that are kept for long: these are a third of a large model's memory."""
    return positions.astype(np.int32)


def offsets(counts: Ints) -> Ints:
    """Where each of consecutive runs starts, and then where the last one ends."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def spans(starts: Ints, counts: Ints) -> Ints:
    """The ranges `start, ..., start + count − 1`, joined."""
    ends = offsets(counts)
    return np.repeat(starts - ends[:-1], counts) + np.arange(ends[-1])


def totals(labels: Ints, weights: Ints, length: int) -> Ints:
    """The sum of the weights under each label."""
    return np.bincount(labels, weights, length).astype(np.int64)


def totals_before(counts: Ints, labels: Ints) -> Ints:
    """For each entry, the sum of the earlier counts under its label. Equal labels must be next to each other."""
    before, opens = offsets(counts)[:-1], np.ones(len(labels), bool)
    opens[1:] = labels[1:] != labels[:-1]
    return before - np.maximum.accumulate(before * opens)


def grouped(keys: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct key, smallest first, with its positions in order."""
    if not len(keys):
        return
    if (keys == keys[0]).all():
        yield int(keys[0]), np.arange(len(keys))
        return
    # NumPy sorts 16-bit integers by radix, in linear time.
    order = np.argsort(keys.astype(np.int16) if np.abs(keys).max() < 2**15 else keys, kind="stable")
    ranked = keys[order]
    cuts = [0, *(np.flatnonzero(ranked[1:] != ranked[:-1]) + 1).tolist(), len(keys)]
    for start, stop in pairwise(cuts):
        yield int(ranked[start]), order[start:stop]


def chunks(count: int, numbers_each: int) -> list[slice]:
    """Even slices of `count` items, each small enough for the cache."""
    length = max(CACHED_NUMBERS // max(numbers_each, 1), 8)
    length = -(-count // max(-(-count // length), 1))
    return [slice(start, start + length) for start in range(0, count, max(length, 1))]
