"""The diagram: beliefs stated over a graph of nodes.

This class only passes calls on. Files, pictures and methods are imported when they are first used, as most
programs need few of them.
"""

import copy
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from bldiagram.analysis import Analysis, gather_evidence
from bldiagram.errors import DataError
from bldiagram.model import adding
from bldiagram.model.beliefs import Beliefs, Targets
from bldiagram.model.building import extended_store, fill_in
from bldiagram.model.drawing import DrawingOptions
from bldiagram.model.evidence import Stages, named_stages
from bldiagram.model.factorise import Arcs, Layout, Nodes, specs_from_joint, specs_from_samples
from bldiagram.model.graph import Names, as_networkx, listed, structure_specs
from bldiagram.model.passes import Passes
from bldiagram.model.records import Outline
from bldiagram.model.snapshot import Snapshot, outline_of
from bldiagram.model.statement import Spec
from bldiagram.model.store import NodeStore

if TYPE_CHECKING:
    import graphviz
    import networkx as nx
    import pandas as pd

    from bldiagram.files.documents import Document
    from bldiagram.methods.design import Design
    from bldiagram.methods.kinematics import Revisions
    from bldiagram.methods.restructuring import Restructuring
    from bldiagram.render.picture import Picture

_NODE_KEYS = "mean var sd corr cov coef intercept noise_var noise_sd sample elements label pos".split()  # noqa: SIM905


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
        self._before_a_change()
        given: list[object] = [
            mean,
            var,
            sd,
            corr,
            cov,
            coef,
            intercept,
            noise_var,
            noise_sd,
            sample,
            elements,
            label,
            pos,
        ]
        spec = {key: value for key, value in zip(_NODE_KEYS, given, strict=True) if value is not None}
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
        self._before_a_change()
        keys = {"coef": coef, "intercept": intercept, "noise_var": noise_var, "elements": elements}
        adding.add_nodes(self._store, names, parents, {key: value for key, value in keys.items() if value is not None})

    def add_repeated(self, nodes: Mapping[str, Mapping[str, Any]], over: Any, **keys: Any) -> None:
        """Add a template of nodes once for each item of a range or row of a table, as `repeat` does in a file."""
        from bldiagram.files.repeats import expand_in_python

        specs, data, stages = expand_in_python(nodes, over, **keys)
        earlier, data = named_stages(self.stages), {**self.data, **data}
        self._store = extended_store(self._store, specs)
        self._snapshot = self._graph = None
        self.data = data
        self.stages = earlier | {stage: earlier.get(stage, []) + names for stage, names in stages.items()}

    def __copy__(self) -> Self:
        """A diagram that can be changed without changing this one."""
        other = type(self)(self.title)
        other._store, other._document = self._store.copy(), self._document
        other.data, other.stages, other.drawing = copy.deepcopy((self.data, self.stages, self.drawing))
        return other

    def __repr__(self) -> str:
        from bldiagram.files.text import diagram_text

        return diagram_text(self._store, self.title)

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

        Both `data` and `stages` default to the diagram's own. `ignore` sets aside columns, elements or nodes.
        """
        model = self._model
        try:
            evidence = gather_evidence(model, self.data if data is None else data, stages, ignore, self.stages)
            return Analysis(Passes(model, evidence), self.title, dict(self.drawing))
        except DataError as error:
            if self._document and (data is None or (stages is None and error.stage in self.stages)):
                raise self._document.located(error) from None
            raise

    def adjust_many(
        self,
        table: Any,
        id: str | None = None,
        nodes: Iterable[str] | None = None,
        *,
        ignore: Iterable[str] = (),
        progress: Callable[[int, int], None] | None = None,
    ) -> "pd.DataFrame":
        """Adjust by each row of a table on its own. The diagram's own data play no part.

        Returns a row for each case: the `id` column, the mean and sd of each element of `nodes` (by default, all),
        and the row's discrepancy with its expectation. A Dask DataFrame gives a Dask DataFrame, not yet computed.
        """
        from bldiagram.files.data import read_cases
        from bldiagram.methods.many import adjust_many

        read = partial(read_cases, id=id, ignore=listed(ignore))
        return adjust_many(self._model, table, read, None if nodes is None else listed(nodes), progress)

    def design(self, target: Targets, candidates: Iterable[str] | None = None, **limits: Any) -> "Design":
        """`Analysis.design`, after the diagram's own data and plans."""
        return self.adjust().design(target, candidates, **limits)

    def revise(self, revisions: "Revisions") -> Beliefs:
        """Prior beliefs once some are revised to a new `(mean, var)`. To revise after data, ask an analysis."""
        return self.adjust({}, {}).revise(revisions)

    def separated(self, a: Names, b: Names, given: Names = (), *, numerically: bool = False) -> bool:
        """Whether `given` leaves `a` nothing to tell about `b`: by the graph, or `numerically` by the covariances."""
        from bldiagram.methods.separation import NO_CORRELATION, separated_in_graph

        if numerically:
            return self.partial_correlation(a, b, given) < NO_CORRELATION
        return separated_in_graph(self.graph, a, b, given)

    def partial_correlation(self, a: Names, b: Names, given: Names = ()) -> float:
        """The largest correlation between a combination of `a` and one of `b`, both adjusted by `given`."""
        from bldiagram.methods.separation import partial_correlation

        return partial_correlation(self.adjust({}, {}).beliefs, a, b, given)

    def reverse_arc(self, parent: str, child: str) -> Self:
        """A diagram with the same joint beliefs and this arc reversed. Each end gains the other's parents."""
        return self._restated(self._restructuring().reverse_arc(parent, child), {})

    def marginalise(self, name: str) -> Self:
        """A diagram without this node or its data, and with the same joint beliefs about the rest."""
        return self._restated(self._restructuring().marginalise(name), {name: None})

    def merge(self, names: Sequence[str], into: str) -> Self:
        """A diagram with the same joint beliefs, in which these nodes are the elements of one."""
        names = listed(names)
        return self._restated(self._restructuring().merge(names, into), dict.fromkeys(names, into))

    def draw(self, **options: Unpack[DrawingOptions]) -> "Picture":
        """The picture after the diagram's own data, if any; or its bare structure while beliefs are missing."""
        from bldiagram.render.influence import draw_structure

        return draw_structure(self._outline, **options) if self._store.unstated else self.adjust().draw(**options)

    def to_graphviz(self) -> "graphviz.Digraph":
        """The bare structure."""
        from bldiagram.render.dot import to_graphviz

        return to_graphviz(self._outline)

    @classmethod
    def from_graph(cls, graph: "nx.DiGraph[Any]", title: str | None = None) -> Self:
        """A structure without beliefs, to be drawn, asked about separation, and filled in by `add_node`."""
        return cls._from_specs(structure_specs(graph), title)

    @classmethod
    def from_joint(
        cls, nodes: Nodes, mean: ArrayLike, var: ArrayLike, arcs: Arcs | None = None, title: str | None = None
    ) -> Self:
        """A diagram from one mean and variance over all elements. `nodes` gives each node's elements, or its size.

        Without `arcs`, each node gets the parents that it needs among those before it.
        """
        return cls._from_specs(specs_from_joint(nodes, mean, var, arcs), title)

    @classmethod
    def from_samples(
        cls, table: Any, nodes: Nodes | None = None, arcs: Arcs | None = None, title: str | None = None
    ) -> Self:
        """A diagram with the moments of a table of samples. `nodes` gives each node's columns.

        With `arcs`, each node is its least-squares regression on its parents.
        """
        from bldiagram.files.data import read_columns

        columns = read_columns(table, None if nodes is None else list(dict.fromkeys(Layout(nodes).labels)))
        layout = Layout(list(columns) if nodes is None else nodes)
        rows = np.column_stack([columns[label] for label in layout.labels])
        return cls._from_specs(specs_from_samples(layout, rows, arcs), title)

    @classmethod
    def from_dict(
        cls, content: Mapping[str, Any], *, folder: str | os.PathLike[str] | None = None, allow_outside: bool = False
    ) -> Self:
        """A diagram from the contents of a model file. Files that it refers to are looked for in `folder`."""
        from bldiagram.files.documents import from_content

        return cls._from_document(from_content(content, folder=folder, allow_outside=allow_outside))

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

    @classmethod
    def _from_specs(cls, specs: Mapping[str, Spec], title: str | None) -> Self:
        diagram = cls(title)
        diagram._store = extended_store(diagram._store, specs)
        return diagram

    def _restructuring(self) -> "Restructuring":
        from bldiagram.methods.restructuring import Restructuring

        return Restructuring(self._model, self.graph)

    def _restated(self, specs: Mapping[str, Spec], renamed: Mapping[str, str | None]) -> Self:
        from bldiagram.methods.restructuring import carry_over

        diagram = self._from_specs(specs, self.title)
        diagram.data, diagram.stages, diagram.drawing = carry_over(
            self._model, renamed, self.data, self.stages, self.drawing
        )
        return diagram

    def _before_a_change(self) -> None:
        if self._snapshot is not None:
            self._store = self._store.copy()  # analyses keep the old one
        self._snapshot = self._graph = None

    @property
    def _outline(self) -> Outline:
        return outline_of(self._store, self.title, copy.deepcopy(self.drawing))

    @property
    def _model(self) -> Snapshot:
        if self._snapshot is None:
            self._snapshot = Snapshot(self._store)
        return self._snapshot


def load(path: str | os.PathLike[str], *, allow_outside: bool = False) -> Diagram:
    """Read a model file: YAML, JSON, pgmpy's JSON or pyAgrum's `.sem`.

    Files that it refers to must lie in or below its folder, unless `allow_outside`.
    """
    from bldiagram.files.documents import read

    return Diagram._from_document(read(path, allow_outside=allow_outside))
