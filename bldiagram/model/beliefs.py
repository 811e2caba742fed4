"""Means and variances, by name."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from bldiagram.engine import stacks
from bldiagram.engine.arrays import Floats, Ints
from bldiagram.engine.descent import Solution
from bldiagram.errors import DiagramError
from bldiagram.model.labelled import by_label
from bldiagram.model.numbers import StatementError, as_floats, vectors
from bldiagram.model.snapshot import Snapshot

# A node or an element, or a mapping from a label to the weights of a combination.
Target = str | Mapping[str, Mapping[str, float | Sequence[float] | Floats]]
Targets = Target | Iterable[Target]


@dataclass(frozen=True, slots=True)
class Moments:
    """Beliefs about some labelled quantities. The mean is None if it waits on data that are only planned."""

    elements: tuple[str, ...]
    mean: Floats | None
    var: Floats
    root: Floats | None = field(default=None, repr=False)  # where it is known, it holds what `var` rounds away

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.var.diagonal())


@dataclass(frozen=True, slots=True)
class Selection:
    """Elements, or combinations of them with a row of weights each."""

    labels: tuple[str, ...]
    elements: Ints
    weights: Floats | None = None

    def of(self, values: Floats) -> Floats:
        return values[self.elements] if self.weights is None else self.weights @ values[self.elements]

    def __add__(self, other: "Selection") -> "Selection":
        return _joined([self, other])


def select(model: Snapshot, targets: Targets) -> Selection:
    parts = []
    for target in [targets] if isinstance(targets, str | Mapping) else targets:
        if isinstance(target, Mapping):
            parts += [_combination(model, label, terms) for label, terms in target.items()]
        else:
            elements = model.locate(target)
            parts.append(Selection(tuple(model.labels(elements)), elements))
    if not parts:
        raise DiagramError("Name at least one node, element or combination.")
    return _joined(parts)


def _combination(model: Snapshot, label: str, terms: object) -> Selection:
    if not isinstance(terms, Mapping) or not terms:
        raise DiagramError(f"Write a combination as a label and its weights: {{'total': {{{label!r}: 1, ...}}}}.")
    elements, weights = [], []
    for name, given in terms.items():
        elements.append(model.locate(name))
        try:
            own = by_label(given, name, model.store.elements_of(name) if name in model.index else None)
            weights.append(vectors(as_floats(own, name)[None], len(elements[-1]), name)[:, 0])
        except StatementError as fault:
            raise DiagramError(f"In the combination {label!r}, the weight of {name!r} {fault.problem}.") from None
    return Selection((label,), np.concatenate(elements), np.concatenate(weights)[None])


def _joined(parts: list[Selection]) -> Selection:
    labels = tuple(label for part in parts for label in part.labels)
    elements = np.concatenate([part.elements for part in parts])
    if all(part.weights is None for part in parts):
        return Selection(labels, elements)
    from scipy.linalg import block_diag

    blocks = [np.eye(len(part.elements)) if part.weights is None else part.weights for part in parts]
    return Selection(labels, elements, block_diag(*blocks))


class Beliefs(Mapping[str, Moments]):
    """Beliefs about every node at one point. `extra` is a further root over all elements, added to the solution's."""

    def __init__(self, model: Snapshot, mean: Floats | None, solution: Solution, extra: Floats | None = None) -> None:
        self.model, self.mean, self.solution, self._extra = model, mean, solution, extra
        if mean is not None:
            mean.flags.writeable = False  # it is shared
        self._by_size: dict[int, Floats] = {}

    def __getitem__(self, name: str) -> Moments:
        model, node = self.model, self.model.node(name)
        size = model.store.sizes[node]
        if size not in self._by_size:
            self._by_size[size] = self.variances(model.network.stacked_elements(model.by_size[size], size))
        start = model.network.starts[node]
        mean = None if self.mean is None else self.mean[start : start + size].copy()
        return Moments(model.store.elements_of(name), mean, self._by_size[size][model.slots[node]].copy())

    def __iter__(self) -> Iterator[str]:
        return iter(self.model.names)

    def __len__(self) -> int:
        return len(self.model.names)

    def __repr__(self) -> str:
        return f"<Beliefs about {len(self):,} nodes>"

    def means(self, names: Iterable[str]) -> Floats:
        """The means of nodes of one size, as an (n, d) array."""
        if self.mean is None:
            raise DiagramError("Means are not known after a planned stage. Its variances are.")
        return self.mean[self.model.stacked_elements(names).T]

    def vars(self, names: Iterable[str]) -> Floats:
        """The variances of nodes of one size, as an (n, d, d) array."""
        return self.variances(self.model.stacked_elements(names))

    def joint(self, targets: Targets) -> Moments:
        """Joint beliefs about any nodes, elements and combinations, in the order given."""
        selection = select(self.model, targets)
        root = self.root(selection)
        return Moments(selection.labels, None if self.mean is None else selection.of(self.mean), root @ root.T, root)

    def root(self, selection: Selection) -> Floats:
        with self.model.in_words():
            root = self.solution.joint_root(selection.elements, selection.weights)
        return root if self._extra is None else np.hstack([root, selection.of(self._extra)])

    def variances(self, elements: Ints) -> Floats:
        """For each column of elements of one node."""
        if not elements.size:
            return np.zeros((0, 0, 0))
        var = self.solution.variances(elements)
        if self._extra is not None:
            var += stacks.gram(self._extra[elements].transpose(0, 2, 1))
        return stacks.as_matrices(var)
