"""The junction tree: which hidden nodes are eliminated together, and in what order.

Each family is a *factor*, a set of nodes that equations tie together. A round takes low-degree nodes of which no
two share a factor. Each one's factors fuse into a clique, which leaves behind one new factor: its *separator*.
Chains and trees lose a fixed share of their nodes in every round, so the tree's height is logarithmic.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bldiagram.engine.arrays import Bools, Ints, grouped, totals, totals_before
from bldiagram.engine.limits import MAX_CLIQUE, MAX_NUMBERS, TooDenseError

ONE_CLIQUE = 200  # so few elements cost less as one dense clique than another round does
_LOW_DEGREE = 0.3  # the share of nodes, by degree, that may be taken in a round
_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True, slots=True)
class Cliques:
    """Cliques, numbered so that each comes before its parent."""

    home: Ints  # the clique that eliminates each node
    parent: Ints  # −1 at a root
    level: Ints  # height above the leaves
    separator_clique: Ints  # with `separator_node`, sorted pairs
    separator_node: Ints


def single_clique(weight: Ints) -> Cliques | None:
    """All the nodes together, if they are few enough."""
    none, count = weight[:0], min(len(weight), 1)
    if weight.sum() > ONE_CLIQUE:
        return None
    return Cliques(np.zeros(len(weight), np.int64), np.full(count, -1), np.zeros(count, np.int64), none, none)


def find_cliques(weight: Ints, factor: Ints, member: Ints, has_children: Bools, late: Bools) -> Cliques:
    """Order nodes with `weight` elements each, given sorted pairs of a factor and one of its members.

    Among equals a node without children goes first, and `late` nodes wait for their neighbours.
    """
    ties = np.maximum(np.bincount(member, minlength=len(weight)) - 1, 0)
    home, nodes = np.zeros_like(weight), np.arange(len(weight))
    rounds, separators, numbers = [0], [(nodes[:0], nodes[:0])], 0
    while weight[nodes].sum() > ONE_CLIQUE:
        sizes = weight[nodes]
        factor, member = _without_singletons(factor, member)
        pivots = _independent(_priority(sizes, factor, member, has_children[nodes], late[nodes]), factor, member)
        clique, inside, factor, member = _fuse(pivots, factor, member, len(nodes))

        clique_sizes = totals(clique, sizes[inside], len(pivots))
        numbers += int((np.bincount(clique) ** 2).sum())  # a floor, as cliques may yet merge
        if clique_sizes.max() > MAX_CLIQUE or numbers > MAX_NUMBERS:
            raise TooDenseError(int(nodes[pivots[clique_sizes.argmax()]]), int(clique_sizes.max()))

        # A node that is now in one clique and nothing else goes with it.
        gone = np.bincount(np.concatenate([inside, member]), minlength=len(nodes))[inside] == 1
        home[nodes[inside[gone]]] = rounds[-1] + clique[gone]
        separators.append((rounds[-1] + clique[~gone], nodes[inside[~gone]]))
        rounds.append(rounds[-1] + len(pivots))

        stays = np.ones(len(nodes), bool)
        stays[inside[gone]] = False
        factor = np.concatenate([clique[~gone], factor + len(pivots)])
        member = (np.cumsum(stays) - 1)[np.concatenate([inside[~gone], member])]
        nodes = nodes[stays]
    if len(nodes):
        home[nodes] = rounds[-1]
        rounds.append(rounds[-1] + 1)
    separator_clique, separator_node = map(np.concatenate, zip(*separators, strict=True))
    return _merged(weight, ties, home, rounds, separator_clique, separator_node)


def _without_singletons(factor: Ints, member: Ints) -> tuple[Ints, Ints]:
    ties = np.bincount(factor) > 1
    kept = ties[factor]
    return (np.cumsum(ties) - 1)[factor[kept]], member[kept]


def _priority(weight: Ints, factor: Ints, member: Ints, has_children: Bools, late: Bools) -> Ints:
    """A distinct key for each node that may go in this round; the least goes first."""
    count = len(weight)
    ready = (totals(member, np.bincount(factor)[factor] - 1, count) <= 2) & ~late
    chain_like = ready.mean() >= _LOW_DEGREE
    own = weight if chain_like else _with_twins(weight, factor, member)
    degree = totals(member, np.bincount(factor, weight[member])[factor] - own[member], count)
    if late.any():
        degree = np.where(late, 8 * degree + 64, degree)
    if not chain_like:
        low = int(_LOW_DEGREE * count)
        ready |= degree <= np.partition(degree, low)[low]
    index = np.arange(count)
    # Parity halves a chain that is numbered in order; the scramble does nearly as well on any other.
    tie_break = (has_children * 2 + (index & 1)) << 31 | (index * 2654435761) & (2**31 - 1)
    return np.where(ready, np.minimum(degree, 2**29) << 33 | tie_break, _NEVER)


def _with_twins(weight: Ints, factor: Ints, member: Ints) -> Ints:
    """The weight of each node and of those in just the same factors, which would go with it at no further cost."""
    marks = np.zeros_like(weight)
    np.add.at(marks, member, np.random.default_rng(0).integers(2**62, size=factor.max(initial=0) + 1)[factor])
    kind = np.unique(marks, return_inverse=True)[1]
    return totals(kind, weight, len(weight))[kind]


def _independent(key: Ints, factor: Ints, member: Ints) -> Ints:
    """Nodes of which no two share a factor, preferring low keys."""
    chosen, factors = np.zeros(len(key), bool), int(factor.max(initial=-1)) + 1
    for _ in range(4):
        open_ = key[member] < _NEVER
        factor, member = factor[open_], member[open_]
        least = np.full(factors, _NEVER)
        np.minimum.at(least, factor, keys := key[member])
        wins = key < _NEVER
        wins[member[keys > least[factor]]] = False
        chosen |= wins
        taken = np.zeros(factors, bool)
        taken[factor[wins[member]]] = True
        key[member[taken[factor]]] = key[wins] = _NEVER
        if not len(member):
            break
    return np.flatnonzero(chosen)


def _fuse(pivots: Ints, factor: Ints, member: Ints, count: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Each pivot's clique as sorted pairs of clique and node, then the pairs of the factors that remain."""
    clique_of = np.full(count, -1)
    clique_of[pivots] = np.arange(len(pivots))
    absorber = np.full(int(factor.max(initial=-1)) + 1, -1)
    np.maximum.at(absorber, factor, clique_of[member])
    absorbed = absorber[factor] >= 0
    keys = np.concatenate([clique_of[pivots] << 32 | pivots, absorber[factor[absorbed]] << 32 | member[absorbed]])
    keys.sort()
    keys = keys[np.concatenate([[True], keys[1:] != keys[:-1]])]
    clique, inside = keys >> 32, keys & (2**32 - 1)
    factor, member = factor[~absorbed], member[~absorbed]

    # A factor that lies within a new clique adds no tie. Looking in each node's largest clique finds most.
    largest = np.full(count, -1)
    np.maximum.at(largest, inside, np.bincount(clique)[clique] << 32 | clique)
    absorber[factor] = largest[member]
    remains = np.zeros(len(absorber), bool)
    remains[factor[(absorber[factor] != largest[member]) | (largest[member] < 0)]] = True
    return clique, inside, factor[remains[factor]], member[remains[factor]]


def _cost(size: Ints) -> Ints:
    return np.asarray(size * size * (size + 60) + 30 * np.minimum(size, 30) ** 2)


def _merged(
    weight: Ints, ties: Ints, home: Ints, rounds: list[int], separator_clique: Ints, separator_node: Ints
) -> Cliques:
    """Merge each clique into its parent where one larger clique is less work than the two."""
    count = rounds[-1]
    parent = np.full(count, count)
    np.minimum.at(parent, separator_clique, home[separator_node])
    frontal = totals(home, weight, count + 1)
    size = frontal + totals(separator_clique, weight[separator_node], count + 1)
    # Roughly the rows that a clique sends up. A parent that gets very many pays for each column that it gains.
    sent = np.minimum(totals(home, ties * weight, count + 1), size - frontal)
    surplus = np.maximum(totals(parent, sent[:-1], count + 1) - 3 * size, 0)
    into, level = np.arange(count + 1), np.zeros(count + 1, np.int64)
    by_round = [np.arange(start, stop) for start, stop in pairwise(rounds)]
    for cliques in by_round:
        above = parent[cliques]
        joined = size[above] + frontal[cliques]
        saving = _cost(size[cliques]) + _cost(size[above]) - _cost(joined)
        worth = np.flatnonzero((saving > 0) & (above < count) & (joined > 24))
        worth = worth[np.lexsort((-saving[worth], above[worth]))]
        # Siblings that merge make the parent larger for each other.
        merging, targets = cliques[worth], above[worth]
        grown = size[targets] + totals_before(frontal[merging], targets)
        joined = grown + frontal[merging]
        grown, joined = np.minimum([grown, joined], MAX_CLIQUE + 1)
        extra = _cost(joined) - _cost(grown) + surplus[targets] * (joined**2 - grown**2)
        pays = (joined <= MAX_CLIQUE) & (extra < _cost(size[merging]))
        into[merging[pays]] = targets[pays]
        for grows in (frontal, size):
            np.add.at(grows, targets[pays], frontal[merging[pays]])
        np.maximum.at(level, above, level[cliques] + (into[cliques] == cliques))
    for cliques in reversed(by_round):
        into[cliques] = into[into[cliques]]
    kept = into == np.arange(count + 1)
    number = np.cumsum(kept) - 1
    number[-1] = -1
    number, kept, listed = number[into], kept[:-1], kept[separator_clique]
    separators = number[separator_clique[listed]], separator_node[listed]
    return Cliques(number[home], number[parent[kept]], level[:-1][kept], *separators)


def by_level(cliques: Cliques) -> list[Ints]:
    return [members for _, members in grouped(cliques.level)]
