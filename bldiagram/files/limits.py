"""How large input may be. Each of these limits is checked before the memory that it guards is taken."""

from collections.abc import Iterator, Mapping
from itertools import chain
from operator import length_hint

from bldiagram.engine.limits import MAX_CLIQUE
from bldiagram.errors import ModelError
from bldiagram.model.graph import parents_first
from bldiagram.model.numbers import StatementError
from bldiagram.model.statement import Spec, links_of, size_of
from bldiagram.model.wording import too_dense

MAX_FILE_BYTES = 500_000_000  # of a workbook, once unpacked
MAX_NESTING = 32
MAX_EXPANSION = 20_000_000  # values that aliases, or repeats, may add to those written out
MAX_REPEATED_NODES = 2_000_000
MAX_STATED_NUMBERS = 300_000_000  # in the variances and blocks of all nodes, as full matrices
MAX_CELLS = 50_000_000
MAX_LINES_ABOVE_HEADER = 50

TOO_DEEP = f"Lists and mappings are nested more than {MAX_NESTING} deep, which is the limit."


def check_numbers(count: int, node: str | None = None) -> None:
    if count > MAX_STATED_NUMBERS:
        raise ModelError(
            f"The model is too large: as full matrices, its variances and blocks would hold {count:,} numbers or "
            f"more, and the limit is {MAX_STATED_NUMBERS:,}. Use fewer or smaller nodes.",
            node,
        )


def size_or_one(spec: Spec, parent_sizes: list[int] | None = None) -> int:
    """A node's size. What is wrong with it, if it has none, is reported when the node is read."""
    try:
        return size_of(spec, parent_sizes or [1] * len(links_of(spec)))
    except StatementError:
        return 1


def family_sizes(specs: Mapping[str, Spec]) -> Iterator[tuple[str, int, int]]:
    """Each node, with its size and that of all its parents."""
    parents = {name: [parent for parent in links_of(spec) if parent in specs] for name, spec in specs.items()}
    sizes: dict[str, int] = {}
    for name in parents_first(parents):
        parent_sizes = [sizes.get(parent, 1) for parent in links_of(specs[name])]
        sizes[name] = size_or_one(specs[name], parent_sizes)
        yield name, sizes[name], sum(parent_sizes)


def check_size(specs: Mapping[str, Spec], *, for_prior: bool = False) -> None:
    """A few lines can state a great deal, as a node takes its parent's size and a number stands for a matrix.

    The prior has no data to cut the graph, so there each node has to be solved together with its parents.
    """
    blocks = [block for spec in specs.values() for block in (spec.get("coef") or spec.get("cov") or {}).values()]
    values = chain(blocks, chain.from_iterable(spec.values() for spec in specs.values()))
    largest = max(map(length_hint, values), default=0)
    may_be_dense = for_prior and largest * (1 + max(map(len, map(links_of, specs.values())), default=0)) > MAX_CLIQUE
    if (len(specs) + len(blocks)) * largest**2 <= MAX_STATED_NUMBERS and not may_be_dense:
        return
    count = 0
    for name, size, above in family_sizes(specs):
        count += size * (size + above)
        check_numbers(count, name)
        if for_prior and size + above > MAX_CLIQUE:
            raise too_dense(name, size + above)
