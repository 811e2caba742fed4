"""Whether one set of nodes is separated from another by a third: by the graph, and by the numbers."""

import networkx as nx
import numpy as np

from bldiagram.engine import moments
from bldiagram.errors import UnknownNameError, suggestion
from bldiagram.model.beliefs import Beliefs, select
from bldiagram.model.graph import Names, listed

NO_CORRELATION = 1e-7


def separated_in_graph(graph: "nx.DiGraph[str]", first: Names, second: Names, given: Names) -> bool:
    """d-separation, which holds whatever the numbers are."""
    a, b, known = (set(listed(names)) for names in (first, second, given))
    for name in sorted((a | b | known) - set(graph), key=str):
        raise UnknownNameError(f"There is no node named {name!r}.{suggestion(name, graph)}")
    a, b = a - known, b - known
    return not (a and b) or (a.isdisjoint(b) and bool(nx.is_d_separator(graph, a, b, known)))


def partial_correlation(prior: Beliefs, first: Names, second: Names, given: Names) -> float:
    """The largest correlation between a combination of one set and one of the other, both adjusted by the third."""
    a, b = (select(prior.model, listed(names)) for names in (first, second))
    root = prior.root(a + b + select(prior.model, known) if (known := listed(given)) else a + b)
    return moments.partial_correlation(*np.split(root, [len(a.labels), len(a.labels) + len(b.labels)]))
