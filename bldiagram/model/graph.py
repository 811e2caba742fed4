"""Questions about the graph alone."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from bldiagram.errors import DiagramError, ModelError
from bldiagram.model.records import Outline

if TYPE_CHECKING:
    import networkx as nx

Node = TypeVar("Node", bound=Hashable)
Names = str | Iterable[str]


def listed(names: Names | None) -> list[str]:
    """One name, or several."""
    own = (
        [] if names is None else list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    )
    for name in own:
        if not isinstance(name, str):
            raise DiagramError(f"Expected a name or a list of names, but got {name!r:.60}.")
    return list(map(str, own))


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
                raise _cycle([*path][[*path].index(parent) :], list(parents))
            else:
                path[parent] = iter(parents[parent])
    return list(placed)


def _cycle(against_the_arcs: list[Node], order: list[Node]) -> ModelError:
    loop, members = against_the_arcs[::-1], set(against_the_arcs)
    start = loop.index(next(node for node in order if node in members))
    names = [str(node) for node in loop[start:] + loop[: start + 1]]
    shown = names if len(names) <= 14 else [*names[:8], "…", *names[-4:]]
    return ModelError(f"The arcs form a cycle: {' → '.join(shown)}. Remove or reverse one of them.", names[0])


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


def structure_specs(graph: "nx.DiGraph[Any]") -> dict[str, dict[str, Any]]:
    """Nodes without beliefs, named by `str`, and keeping any `elements`, `label` and `pos`."""
    if not hasattr(graph, "predecessors"):
        raise ModelError(f"The structure must be a networkx.DiGraph, but is a {type(graph).__name__}.")
    specs = {
        str(node): {"parents": [str(parent) for parent in graph.predecessors(node)]}
        | {key: attributes[key] for key in ("elements", "label", "pos") if attributes.get(key) is not None}
        for node, attributes in graph.nodes(data=True)
    }
    if len(specs) < len(graph):
        raise ModelError("Two nodes of the graph have the same name when written as text. Rename one.")
    return specs
