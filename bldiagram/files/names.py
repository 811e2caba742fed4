"""Matching the names in a table to a model's nodes and elements."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from bldiagram.errors import DataError, UnknownNameError, listing, suggestion
from bldiagram.files.cells import folded
from bldiagram.model.snapshot import Snapshot


class Names:
    """Case and spacing do not matter where only one name fits."""

    def __init__(self, model: Snapshot, ignore: Iterable[str], *, strict: bool = False) -> None:
        self.model, self._strict = model, strict
        ignored = [ignore] if isinstance(ignore, str) else list(map(str, ignore))
        self._ignored_names = set(ignored)
        self._ignored_loosely = {folded(name) for name in ignored if len(self.fits(name)) != 1}
        self._ignored_elements = {element for name in ignored for element in self._located(name)}

    def is_ignored(self, name: str) -> bool:
        """Whether it has been set aside, under any of its names or as part of its node."""
        if name in self._ignored_names or not self._ignored_names:
            return name in self._ignored_names
        elements = self._located(name)
        return self._ignored_elements.issuperset(elements) if elements else folded(name) in self._ignored_loosely

    def check_ignored(self, labels: Iterable[str]) -> None:
        """If strict, each name that is set aside must be the model's, or one of a source's labels."""
        unknown = sorted(name for name in self._ignored_names if self._strict and not self._located(name))
        known = {folded(label): label for label in labels} if unknown else {}
        for name in unknown:
            if folded(name) not in known:
                if self.fits(name):
                    self.locate(name)  # which says why it will not do
                hint = suggestion(name, [*known.values(), *self.model.names, *self._elements])
                raise DataError(f"--ignore: there is no column, row, node or element named {name!r}.{hint}")

    def _located(self, name: str) -> list[int]:
        with suppress(DataError):
            return self.locate(name) if self.fits(name) else []
        return []

    def fits(self, name: str) -> list[str]:
        """The model's own spellings that this one could stand for."""
        if name in self.model.index or name in self._elements:
            return [name]
        node, bracket, position = name.rpartition("[")
        if bracket and node in self.model.index:
            return [name]
        found = self._loose.get(folded(name), [])
        return found or [f"{fit}[{position}" for fit in self._loose.get(folded(node), []) if bracket]

    def spelling(self, name: str) -> str:
        if len(fits := self.fits(name)) > 1:
            raise DataError(f"{name!r} could be any of {listing(fits)}. Write it as the model does.", name)
        return fits[0] if fits else name

    def locate(self, name: str) -> list[int]:
        """The elements that a name stands for."""
        try:
            return list(self.model.locate(self.spelling(name)).tolist())
        except UnknownNameError as unknown:
            raise DataError(str(unknown), name) from None

    def element(self, name: str) -> int:
        """The one element that a name stands for."""
        node = self.model.index.get(name)
        if node is not None and self.model.store.sizes[node] == 1:
            return self._starts[node]
        first, *others = elements = self.locate(name)
        if others:
            labels = listing(self.model.labels(elements), 4)
            raise DataError(f"{name!r} has {len(elements):,} elements. Give each by its own name: {labels}.", name)
        return first

    @cached_property
    def _starts(self) -> list[int]:
        return list(self.model.network.starts.tolist())

    @cached_property
    def _elements(self) -> dict[str, None]:
        named = self.model.store.elements.items()
        return {spelling: None for node, own in named for name in own for spelling in (name, f"{node}.{name}")}

    @cached_property
    def _loose(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for name in self.model.index | self._elements:
            spellings[folded(name)].append(name)
        return spellings
