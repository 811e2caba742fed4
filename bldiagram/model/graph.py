"""Questions about the graph alone."""

from collections.abc import Collection, Hashable, Mapping
from typing import TYPE_CHECKING, TypeVar

from bldiagram.errors import ModelError
from bldiagram.model.records import Outline

if TYPE_CHECKING:
    import networkx as nx

Node = TypeVar("Node", bound=Hashable)


def parents_first(parents: Mapping[Node, Collection[Node]]) -> list[Node]:
    """The nodes in their given order, except that each comes after its parents. A cycle is named in the error."""
    placed: dict[Node, None] = {}
    for start, own in parents.items():
        if all(map(placed.__contains__, own)):
            placed[start] = None
            continue
        path = {start: iter(own)}
        while path:
            node = next(reversed(path))
            parent = next((candidate for candidate in path[node] if candidate not in placed), None)
            if parent is None:
                placed[path.popitem()[0]] = None
            elif parent in path:
                raise _cycle([str(step) for step in [*path][[*path].index(parent) :]])
            else:
                path[parent] = iter(parents[parent])
    return list(placed)


def _cycle(against_the_arcs: list[str]) -> ModelError:
    first, *others = against_the_arcs
    names = [first, *reversed(others), first]
    shown = names if len(names) <= 14 else [*names[:8], "…", *names[-4:]]
    return ModelError(f"The arcs form a cycle: {' → '.join(shown)}. Remove or reverse one of them.", first)


def as_networkx(outline: Outline) -> "nx.DiGraph[str]":
    """A graph that cannot be changed. A node's predecessors are in the order of its parents."""
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(outline.parents)
    graph.add_edges_from((parent, name) for name, parents in outline.parents.items() for parent in parents)
    nx.set_node_attributes(graph, dict(outline.labels), "label")
    nx.set_node_attributes(graph, dict(outline.positions), "pos")
    nx.freeze(graph)
    return graph
