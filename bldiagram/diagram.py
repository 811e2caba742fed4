"""The diagram: beliefs stated over a graph of nodes.

This class only passes calls on. Files, pictures and methods are imported when they are first used, as most
programs need few of them.
"""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, Unpack

from numpy.typing import ArrayLike

from bldiagram.analysis import Analysis, gather_evidence
from bldiagram.errors import DataError
from bldiagram.model import adding
from bldiagram.model.building import fill_in
from bldiagram.model.drawing import DrawingOptions
from bldiagram.model.evidence import Stages
from bldiagram.model.graph import as_networkx
from bldiagram.model.passes import Passes
from bldiagram.model.records import Outline
from bldiagram.model.snapshot import Snapshot, outline_of
from bldiagram.model.store import NodeStore

if TYPE_CHECKING:
    import graphviz
    import networkx as nx

    from bldiagram.files.documents import Document
    from bldiagram.render.picture import Picture


class Diagram:
    """A directed acyclic graph in which each node is separated from its non-descendants by its parents.

    `data`, `stages` and `drawing` hold the defaults that a model file gives, and may be changed.
    """

    def __init__(self, title: str | None = None) -> None:
        self.title = title
        self.data: dict[str, Any] = {}
        self.stages: dict[str, Any] = {}
        self.drawing: dict[str, Any] = {}
        self._store = NodeStore()
        self._snapshot: Snapshot | None = None
        self._graph: nx.DiGraph[str] | None = None
        self._document: Document | None = None

    def add_node(
        self,
        name: str,
        *,
        mean: ArrayLike | None = None,
        var: ArrayLike | None = None,
        sd: ArrayLike | None = None,
        corr: ArrayLike | None = None,
        cov: Mapping[str, ArrayLike] | None = None,
        coef: Mapping[str, ArrayLike] | None = None,
        intercept: ArrayLike | None = None,
        noise_var: ArrayLike | None = None,
        noise_sd: ArrayLike | None = None,
        sample: int | None = None,
        elements: Sequence[str] | None = None,
        label: str | None = None,
        pos: ArrayLike | None = None,
    ) -> None:
        """Add a node by moments (`mean`, `var`, `cov`) or by regression (`coef`, `intercept`, `noise_var`).

        The keys of `cov` or `coef` are its parents, which must be in the diagram already.
        """
        self._snapshot = self._graph = None
        if sd is corr is cov is noise_sd is sample is elements is label is pos is None:
            if coef is intercept is noise_var is None:
                if adding.add_scalar(self._store, name, {}, mean, var):
                    return
            elif mean is var is None:
                constant = 0.0 if intercept is None else intercept
                if adding.add_scalar(self._store, name, coef, constant, noise_var):
                    return
        spec = _given(mean=mean, var=var, sd=sd, corr=corr, cov=cov, coef=coef, intercept=intercept)
        spec |= _given(noise_var=noise_var, noise_sd=noise_sd, sample=sample, elements=elements, label=label, pos=pos)
        if self._store.unstated:
            self._store = fill_in(self._store, name, spec)
        else:
            adding.add_node(self._store, name, spec)

    def add_nodes(
        self,
        names: Iterable[str],
        parents: Sequence[Sequence[str]] | ArrayLike | None = None,
        *,
        coef: ArrayLike | None = None,
        intercept: ArrayLike | None = None,
        noise_var: ArrayLike | None = None,
        elements: Sequence[str] | None = None,
    ) -> None:
        """Add n regressions of one shape, each with k parents, which may be earlier names of the same call.

        `parents` is n × k, `coef` (n, k, d, parent's d), `intercept` (n, d) and `noise_var` (n, d, d). Leave out
        the first axis to share one.
        """
        self._snapshot = self._graph = None
        spec = _given(coef=coef, intercept=intercept, noise_var=noise_var, elements=elements)
        adding.add_nodes(self._store, names, parents, spec)

    def __iter__(self) -> Iterator[str]:
        return iter(tuple(self._store.names))

    def __len__(self) -> int:
        return len(self._store.names)

    def __contains__(self, name: object) -> bool:
        return name in self._store.index

    @property
    def graph(self) -> "nx.DiGraph[str]":
        """The nodes and arcs, as a graph that cannot be changed."""
        if self._graph is None:
            self._graph = as_networkx(self._outline)
        return self._graph

    def adjust(self, data: Any = None, stages: Stages | None = None, *, ignore: Iterable[str] = ()) -> Analysis:
        """Adjust every node by data: a mapping from names to values, a table file, or a pandas object.

        Both `data` and `stages` default to the diagram's own. `ignore` sets aside names that match no node.
        """
        model = self._model
        try:
            evidence = gather_evidence(model, self.data if data is None else data, stages, ignore, self.stages)
            return Analysis(Passes(model, evidence), self.title, dict(self.drawing))
        except DataError as error:
            if self._document and (data is None or (stages is None and error.stage in self.stages)):
                raise self._document.located(error) from None
            raise

    def draw(self, **options: Unpack[DrawingOptions]) -> "Picture":
        """The picture after the diagram's own data, if any; or its bare structure while beliefs are missing."""
        from bldiagram.render.influence import draw_structure

        return draw_structure(self._outline, **options) if self._store.unstated else self.adjust().draw(**options)

    def to_graphviz(self) -> "graphviz.Digraph":
        """The bare structure."""
        from bldiagram.render.dot import to_graphviz

        return to_graphviz(self._outline)

    @classmethod
    def from_dict(cls, content: Mapping[str, Any]) -> Self:
        """A diagram from the contents of a model file."""
        from bldiagram.files.documents import from_content

        return cls._from_document(from_content(content))

    def to_dict(self) -> dict[str, Any]:
        """The contents of a model file, as plain JSON data."""
        from bldiagram.files.documents import Document, to_content

        return to_content(Document(self._store, self.title, self.data, self.stages, self.drawing))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, as YAML or JSON by its suffix. It loads to the same numbers, bit for bit."""
        from bldiagram.files.documents import write

        write(path, self.to_dict())

    def _repr_html_(self) -> str:
        from bldiagram.render.notebook import diagram_html

        return diagram_html(self._outline)

    @classmethod
    def _from_document(cls, document: "Document") -> Self:
        diagram = cls(document.title)
        diagram._store, diagram._document = document.store, document
        diagram.data, diagram.stages, diagram.drawing = document.data, document.stages, document.drawing
        return diagram

    @property
    def _outline(self) -> Outline:
        return outline_of(self._store, self.title, copy.deepcopy(self.drawing))

    @property
    def _model(self) -> Snapshot:
        if self._snapshot is None:
            self._snapshot = Snapshot(self._store)
        return self._snapshot


def load(path: str | os.PathLike[str]) -> Diagram:
    """Read a model file."""
    from bldiagram.files.documents import read

    return Diagram._from_document(read(path))


def _given(**keys: Any) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}
