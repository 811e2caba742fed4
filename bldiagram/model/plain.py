"""All results as plain data, made a whole stack at a time."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from bldiagram.engine import stacks
from bldiagram.model.adjustment import step_fields
from bldiagram.model.beliefs import Beliefs
from bldiagram.model.passes import Passes


@contextmanager
def without_collection() -> Iterator[None]:
    """For work that makes many containers and no cycles, whose time the garbage collector would only double."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def plain_nodes(passes: Passes, beliefs: Beliefs) -> dict[str, dict[str, Any]]:
    model, network = passes.model, passes.model.network
    nodes: dict[str, dict[str, Any]] = {name: {"elements": list(model.store.elements_of(name))} for name in model.names}
    for size, members in model.by_size.items():
        whole, ranks = passes.whole(size), passes.whole(size).targets.rank.astype(int).tolist()
        resolutions, sizes, ratios, _, warnings, *_ = zip(*map(step_fields, whole.measures.T.tolist()), strict=True)
        columns: dict[str, Iterable[Any]] = {
            "rank": ranks,
            "prior_mean": whole.prior.mean.T.tolist(),
            "prior_var": stacks.as_matrices(whole.prior_var).tolist(),
            "mean": whole.after.mean.T.tolist(),
            "var": beliefs.variances(network.stacked_elements(members, size)).tolist(),
            "element_resolutions": whole.element_resolutions.T.tolist(),
            "resolution": resolutions,
            "canonical_resolutions": [
                own[:rank] for own, rank in zip(whole.canonical[0].T.tolist(), ranks, strict=True)
            ],
            "bearing": whole.bearings.T.tolist(),
            "size": sizes,
            "size_ratio": ratios,
            "warning": warnings,
        }
        for node, row in zip(members.tolist(), zip(*columns.values(), strict=True), strict=True):
            nodes[model.names[node]].update(zip(columns, row, strict=True))

    stages = [stage.name for stage in passes.evidence.stages[passes.start :]]
    arcs, starts = [], network.parent_starts.tolist()
    for parent, rows in zip(network.parents.tolist(), passes.parent_table, strict=True):
        in_turn, leaving, arriving = (_step(model.names[parent], row) for row in rows.tolist())
        arcs.append(in_turn | {"leaving": leaving, "arriving": arriving})
    for node, own in enumerate(nodes.values()):
        own["stages"] = list(map(_step, stages, passes.stage_table[node].tolist()))
        own["parents"] = arcs[starts[node] : starts[node + 1]]
        own["residual"] = _step("residual", passes.residual_table[node].tolist())
    return nodes


def _step(source: str, row: list[float]) -> dict[str, Any]:
    resolution, size, ratio, correlation, warning, _, _ = step_fields(row)
    return {
        "source": source,
        "resolution": resolution,
        "size": size,
        "size_ratio": ratio,
        "path_correlation": correlation,
        "warning": warning,
    }
