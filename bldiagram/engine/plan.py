"""The elimination plan for one pattern of observed elements. It holds positions only, so any data can use it.

A clique's *front* is the matrix of all the rows that reach it. Its columns are the *frontal* elements, which it
eliminates, then its separator, then the right-hand sides. Fronts of about one shape and level form a *group*, and
are padded to be one stack.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bldiagram.engine.arrays import Bools, Ints, chunks, compact, grouped, offsets, spans, totals, totals_before
from bldiagram.engine.limits import MAX_NUMBERS, TooDenseError
from bldiagram.engine.network import Equations, Network
from bldiagram.engine.ordering import Cliques, by_level, find_cliques, single_clique

_GROUP_OVERHEAD = 25_000  # the fixed cost of one more group, in the units of `_work`


@dataclass(frozen=True, slots=True)
class Route:
    """Where a stack of rows goes. Rows past a member's count hold no hidden element, and go nowhere."""

    clique: Ints
    columns: Ints  # −1 for a column that is observed or is padding
    first_row: Ints  # for soft rows, and for exact ones
    row_count: Ints


@dataclass(frozen=True, slots=True)
class Group:
    """A stack of fronts. In arrays of elements, −1 is padding."""

    frontal: Ints
    separator: Ints
    heights: Ints  # each member's soft rows, counting those kept free at the top
    exact_height: int
    route: Route


@dataclass(frozen=True, slots=True)
class Source:
    """Nodes' equations on their way to the fronts."""

    equations: Equations
    hidden: Ints  # the rows of the family in which some member is hidden
    route: Route


class Plan:
    """Groups of fronts in an order that can be run, with the way there for every row.

    Arrays over elements and over cliques end with a spare entry, so that −1 can stand for none.
    """

    def __init__(self, network: Network, observed: Bools, late: Bools) -> None:
        self.network, self.observed, self.late = network, observed, late
        all_hidden = compact(np.flatnonzero(~observed))
        weight = np.bincount(network.owner[all_hidden], minlength=len(network.sizes))
        hidden_starts = offsets(weight)

        def hidden_elements(nodes: Ints) -> Ints:
            return all_hidden[spans(hidden_starts[nodes], weight[nodes])]

        nodes = np.flatnonzero(weight)
        cliques = single_clique(weight[nodes]) or _cliques_of(network, weight, nodes, late)
        self.parent, count = cliques.parent, len(cliques.parent)
        node_home = np.full(len(network.sizes), count)
        node_home[nodes] = cliques.home

        # Children go before their parents, which is how the equations already stand.
        nodes_in_order = nodes[np.argsort((cliques.home * 2 + late[nodes]) << 32 | 2**31 - network.depth[nodes])]
        frontal = hidden_elements(nodes_in_order)
        frontal_count = totals(cliques.home, weight[nodes], count)
        self._home, self._place = (np.full(len(observed) + 1, fill, np.int32) for fill in (count, -1))
        self._home[frontal] = node_home[network.owner[frontal]]
        self._place[frontal] = spans(np.zeros(count, np.int64), frontal_count)

        separator_nodes = nodes[cliques.separator_node]
        widths = weight[separator_nodes]
        separator = hidden_elements(separator_nodes)
        separator_count = totals(cliques.separator_clique, widths, count)
        self._separator_starts = offsets(separator_count)
        self._separator_keys = np.repeat(cliques.separator_clique, widths) << 32 | separator

        # One entry for each node's equations, then one for each clique's message.
        targets = np.concatenate([np.zeros_like(node_home), cliques.parent])
        row_count = np.zeros((2, len(targets)), np.int64)
        for part in network.equations:
            targets[part.nodes] = clique = self.clique_of(part.family)
            row_count[:, part.nodes] = np.array([[part.noise.rank], [part.size - part.noise.rank]]) * (clique >= 0)
        heights = _count_rows(cliques, targets, row_count, frontal_count, separator_count)

        memberships = [
            members[part]
            for level in by_level(cliques)
            for members, numbers in _alike(level, frontal_count[level], separator_count[level], heights[:, level])
            for part in chunks(len(members), numbers)
        ]
        self.group_of, self.slot, self.frontal_width, self.width = np.zeros((4, count + 1), np.int32)
        for index, members in enumerate(memberships):
            self.group_of[members], self.slot[members] = index, np.arange(len(members))
            self.frontal_width[members] = width = frontal_count[members].max()
            self.width[members] = width + separator_count[members].max()
        padding = self.frontal_width[:-1] - frontal_count
        # A large plan keeps no root for a leaf, but still takes the time to make one.
        root_rows = np.where(cliques.level > 0, self.width[:-1], self.width[:-1] // 8)
        numbers = (heights[0] + padding + 2 * heights[1] + root_rows) * self.width[:-1]
        self.numbers = int(numbers.sum())
        if self.numbers > MAX_NUMBERS:
            worst = int(numbers.argmax())
            raise TooDenseError(int((node_home == worst).argmax()), int(self.width[worst]))

        first_row = _stacked_rows(targets, row_count)
        first_row[0] += np.append(heights[1] + padding, 0)[targets]

        def route(entries: Ints, elements: Ints) -> Route:
            clique = targets[entries]
            return Route(
                *map(compact, (clique, self.columns(clique, elements), first_row[:, entries], row_count[:, entries]))
            )

        self.sources = []
        for equations in network.equations:
            for at in chunks(len(equations.nodes), 2 * equations.size * len(equations.family)):
                part = equations[at]
                hidden = np.flatnonzero(~observed[part.family].all(axis=1))
                self.sources.append(Source(part, hidden, route(part.nodes, part.family[hidden])))
        self.groups = []
        self.leaf_groups = sum(not cliques.level[members[0]] for members in memberships)  # these come first
        frontal_starts = offsets(frontal_count)
        for members in memberships:
            shared = _padded(separator, self._separator_starts[members], separator_count[members])
            self.groups.append(
                Group(
                    _padded(frontal, frontal_starts[members], frontal_count[members]),
                    shared,
                    heights[0, members] + padding[members],
                    int(heights[1, members].max()),
                    route(len(node_home) + members, shared),
                )
            )

    def clique_of(self, elements: Ints) -> Ints:
        """For each column of elements that share a clique, that clique; −1 where all are observed."""
        first = self._home[elements].min(axis=0).astype(np.int64)
        return np.where(first == self._home[-1], -1, first)

    def share_a_clique(self, elements: Ints) -> Bools:
        """For each column of hidden elements, whether one clique holds them all."""
        clique = self.clique_of(elements)
        keys = clique << 32 | elements
        found = np.append(self._separator_keys, -1)[np.searchsorted(self._separator_keys, keys)]
        return np.asarray(((self._home[elements] == clique) | (found == keys)).all(axis=0))

    def columns(self, clique: Ints, elements: Ints) -> Ints:
        """Where each column of elements stands in its clique's front; −1 for an element that is not hidden."""
        if elements.size < 2_000:
            return self._looked_up(clique, elements)
        # Rows that just count on from the row above, as within a node, need no search.
        follows = np.zeros(len(elements), bool)
        follows[1:] = (self._continues[elements[:-1]] & (elements[:-1] + 1 == elements[1:])).all(axis=1)
        heads, run = np.flatnonzero(~follows), np.cumsum(~follows) - 1
        first = self._looked_up(clique, elements[heads])[run]
        return np.where(first < 0, -1, first + (np.arange(len(elements)) - heads[run])[:, None])

    @cached_property
    def _continues(self) -> Bools:
        """Whether the next element is in the same node, and is hidden or observed likewise."""
        owner, observed = self.network.owner, self.observed
        return np.append((owner[1:] == owner[:-1]) & (observed[1:] == observed[:-1]), [False, False])

    def _looked_up(self, clique: Ints, elements: Ints) -> Ints:
        columns = self._place[elements]
        shared = np.flatnonzero((self._home[elements] != clique) & (columns >= 0))
        if len(shared):
            within = clique[shared % len(clique)].astype(np.int64)
            found = np.searchsorted(self._separator_keys, within << 32 | elements.take(shared))
            columns.put(shared, found - self._separator_starts[within] + self.frontal_width[within])
        return columns


def _cliques_of(network: Network, weight: Ints, nodes: Ints, late: Bools) -> Cliques:
    """`weight` counts each node's hidden elements, and `nodes` are those with any."""
    count = len(weight)
    factor = np.repeat(np.arange(count), network.parent_counts + 1)
    member = np.insert(network.parents, network.parent_starts[:-1], np.arange(count))
    number = np.full(count, -1)
    number[nodes] = np.arange(len(nodes))
    hidden = number[member] >= 0
    has_children = np.bincount(network.parents, minlength=count)[nodes] > 0
    try:
        return find_cliques(weight[nodes], factor[hidden], number[member[hidden]], has_children, late[nodes])
    except TooDenseError as fault:
        fault.node = int(nodes[fault.node])
        raise


def _count_rows(cliques: Cliques, targets: Ints, row_count: Ints, frontal: Ints, separator: Ints) -> Ints:
    """Fill in the rows of each message. Returns each front's soft and exact rows.

    A soft row is kept free for each exact one: to stand in for the element that it eliminates, or to take it over.
    """
    count = len(frontal)
    heights = np.array([totals(targets + 1, rows, count + 1)[1:] for rows in row_count])
    messages = row_count[:, len(targets) - count :]
    for level in by_level(cliques):
        soft, exact = heights[:, level]
        left = soft + exact - frontal[level]
        messages[:, level] = sent = np.minimum([left, exact], separator[level])
        for kind in range(2):
            np.add.at(heights[kind], cliques.parent[level], sent[kind])
    heights[0] += heights[1]
    return heights


def _stacked_rows(targets: Ints, row_count: Ints) -> Ints:
    """Each entry's first row, when the entries with one target are put one under another."""
    entries = np.flatnonzero(row_count[0] + row_count[1])
    keys = np.sort(targets[entries] << 32 | entries)
    order, first_row = keys & (2**32 - 1), np.zeros_like(row_count)
    for kind, counts in enumerate(row_count):
        if counts.any():
            first_row[kind, order] = totals_before(counts[order], keys >> 32)
    return first_row


def _padded(elements: Ints, starts: Ints, counts: Ints) -> Ints:
    index = np.arange(counts.max())[:, None]
    return compact(np.where(index < counts, elements.take(starts + index, mode="clip"), -1))


def _work(shape: list[int]) -> float:
    frontal, separator, extra_rows, exact = shape
    width = frontal + separator + 1
    return (frontal + extra_rows + width / 2 + 8 * exact) * width * (1 + min(width, 20) / 40 + width / 300)


def _alike(cliques: Ints, frontal: Ints, separator: Ints, heights: Ints) -> list[tuple[Ints, int]]:
    """Sort cliques into groups, padding wherever that costs less than a group of its own.

    Returns each group's members, and how many numbers one of its fronts holds.
    """
    shapes = np.array([frontal, separator, heights[0] - frontal, heights[1]])
    if len(cliques) == 1:
        return [(cliques, 1)]
    bands = np.ceil(3 * np.log2(shapes + 1)).astype(np.int64)
    kinds = [
        (shapes[:, at].max(axis=1).tolist(), at) for _, at in grouped(np.array([1 << 24, 1 << 16, 256, 1]) @ bands)
    ]
    groups: list[tuple[list[int], int, list[Ints]]] = []
    for shape, at in sorted(kinds, key=lambda kind: -_work(kind[0])):
        least, best = _GROUP_OVERHEAD + len(at) * _work(shape), None
        for index, (other, count, parts) in enumerate(groups):
            both = list(map(max, shape, other))
            added = (count + len(at)) * _work(both) - count * _work(other)
            if added < least:
                least, best = added, (index, (both, count + len(at), [*parts, at]))
        if best:
            groups[best[0]] = best[1]
        else:
            groups.append((shape, len(at), [at]))
    return [
        (
            cliques[np.sort(np.concatenate(parts))],
            (shape[0] + max(shape[2] + 2 * shape[3], shape[1])) * (shape[0] + shape[1] + 1),
        )
        for shape, _, parts in groups
    ]
