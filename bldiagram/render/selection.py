"""Which nodes a picture shows, and in which view."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from bldiagram.errors import DiagramError, listing, suggestion
from bldiagram.model.drawing import DrawingOptions, View
from bldiagram.model.records import Outline, Stage

MOST_NODES = 1000
MOST_ARCS = 2000


def label_of(outline: Outline, name: str) -> str:
    return outline.labels.get(name, name)


def require_nodes(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise DiagramError(f"There is no node {name!r} to draw.{suggestion(name, known)}")


def neighbourhood(outline: Outline, centre: str, radius: int) -> set[str]:
    """The nodes within `radius` arcs of one, followed either way."""
    children = defaultdict(list)
    for child, parents in outline.parents.items():
        for parent in parents:
            children[parent].append(child)
    reached, frontier = {centre}, {centre}
    while frontier and radius:
        frontier = {near for name in frontier for near in (*outline.parents[name], *children[name])} - reached
        reached |= frontier
        radius -= 1
    return reached


def _refuse(amount: int, things: str, example: str) -> DiagramError:
    return DiagramError(
        f"{amount:,} {things} are too many to lay out: the limit is {MOST_NODES:,} nodes and {MOST_ARCS:,} arcs. "
        f"Draw a part, with around={example!r}, radius=2 or with nodes=[...] (--around, --radius or --nodes on the "
        "command line). Its numbers still come from the whole diagram."
    )


def part(outline: Outline, options: DrawingOptions) -> Outline:
    """The outline of the nodes to draw, with the arcs between them."""
    chosen: Collection[str] = outline.parents
    if "radius" in options and "around" not in options:
        raise DiagramError("The drawing option 'radius' counts arcs from a node: name that node with 'around'.")
    if "nodes" in options or "around" in options:
        require_nodes(options.get("nodes", []), outline.parents)
        chosen = set(options.get("nodes", []))
        if "around" in options:
            require_nodes([options["around"]], outline.parents)
            chosen |= neighbourhood(outline, options["around"], options.get("radius", 1))
    if not chosen:
        raise DiagramError("There are no nodes to draw.")
    if len(chosen) > MOST_NODES:
        raise _refuse(len(chosen), "nodes", options.get("around", next(iter(outline.parents))))
    parents = {name: [p for p in outline.parents[name] if p in chosen] for name in outline.parents if name in chosen}
    if (arcs := sum(map(len, parents.values()))) > MOST_ARCS:
        raise _refuse(arcs, "arcs", next(iter(parents)))
    return Outline(
        outline.title,
        parents,
        {name: outline.labels[name] for name in parents if name in outline.labels},
        {name: outline.positions[name] for name in parents if name in outline.positions},
        options,
    )


def default_view(outline: Outline, stages: Sequence[Stage]) -> View:
    """Parents tell the whole story when all of them are observed, for then no evidence flows against an arc."""
    observed = {name for stage in stages for name in stage.nodes}
    whole_story = all(parent in observed for parents in outline.parents.values() for parent in parents)
    return "parents" if not stages or (whole_story and not stages[-1].planned) else "evidence"


def element_index(node: str, elements: Sequence[str], element: str | int) -> int:
    """An element's place in its node, from its name or its index."""
    if element in elements:
        return elements.index(element)
    if not isinstance(element, str) and element in range(len(elements)):
        return int(element)
    raise DiagramError(f"Node {node!r} has no element {element!r}. Its elements are {listing(elements)}.")
