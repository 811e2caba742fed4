"""Results and diagrams as text for a terminal."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from bldiagram.engine.arrays import Floats, Ints
from bldiagram.model.store import NodeStore
from bldiagram.model.wording import percent

if TYPE_CHECKING:
    from bldiagram.model.results import Results

_MOST_NODES, _MOST_PARENTS, _MOST_WARNINGS = 20, 6, 20


def harmless(text: str) -> str:
    """With control characters spelt out, so that text cannot move the cursor, change colours or reorder a line."""
    if text.isprintable():
        return text
    return "".join(
        letter
        if letter.isprintable() or letter in "\u200c\u200d" or unicodedata.category(letter) == "Zs"
        else ascii(letter)[1:-1]
        for letter in text
    )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def figure(value: float, sd: float = 0.0) -> str:
    """To five significant digits, or as many more as it takes to see a hundredth of `sd`."""
    if value != value:
        return ""
    digits = 5
    if 0 < sd < abs(value) < math.inf:
        digits = min(max(math.floor(math.log10(abs(value))) - math.floor(math.log10(sd)) + 3, 5), 15)
    return f"{value:.0f}" if 10**digits <= abs(value) + 0.5 < 1e9 else f"{value + 0.0:.{digits}g}"


def _mean_figure(mean: float, sd: float) -> str:
    return figure(mean, sd) if sd else f"{mean + 0.0:.12g}"


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return harmless(value)
    if isinstance(value, bool | np.bool_):
        return "yes" if value else ""
    return "" if value is None else figure(value) if isinstance(value, float) else harmless(str(value))


def _is_figure(cell: str) -> bool:
    return cell == "observed" or (not cell.strip("0123456789.,%e+-−<>…") and cell != "e")


def table_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Aligned columns: figures to the right and text to the left. Floats are rounded, and None is left blank."""
    columns: list[Iterable[str]] = []
    for column in zip(header, *rows, strict=True):
        cells = list(map(_cell, column))
        widths = list(map(_width, cells))
        width, to_right = max(widths), len(columns) > 0 and all(map(_is_figure, cells[1:]))
        gaps = [" " * (width - own) for own in widths]
        columns.append(map(str.__add__, gaps, cells) if to_right else map(str.__add__, cells, gaps))
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def columns_text(header: Sequence[str], columns: Sequence[Sequence[Any]]) -> str:
    """A table of results, in which each mean has the digits that the sd beside it calls for."""
    shown = list(columns)
    for position, (name, following) in enumerate(pairwise(header)):
        if name.endswith("mean") and following == name.removesuffix("mean") + "sd":
            pairs = zip(columns[position], columns[position + 1], strict=True)
            shown[position] = [None if mean is None else _mean_figure(mean, sd) for mean, sd in pairs]
    return table_text(header, zip(*shown, strict=True))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def element_figures(results: "Results") -> dict[str, Any]:
    """Columns with a row for each element."""
    passes, model = results.passes, results.passes.model
    resolution = np.empty(len(model.network.owner))
    for size, nodes in model.by_size.items():
        resolution[model.network.stacked_elements(nodes, size)] = passes.whole(size).element_resolutions
    return {
        "observed": ~np.isnan(passes.evidence.values),
        "prior_mean": passes.prior.mean.copy(),
        "prior_sd": passes.prior.solution.sd.copy(),
        "mean": passes.final.mean.copy(),
        "sd": passes.final.solution.sd.copy(),
        "resolution": resolution,
    }


def _ends(count: int, most: int | None) -> tuple[list[int], int | None]:
    """The first and last of too many rows, and where the gap is."""
    if most is None or count <= most:
        return list(range(count)), None
    return [*range((most + 1) // 2), *range(count - most // 2, count)], (most + 1) // 2


def analysis_text(results: "Results", most: int | None = None, nodes: Iterable[str] | None = None) -> str:
    """At most `most` elements, of `nodes` or of all; then the stages, the discrepancy and the warnings."""
    model = results.passes.model
    chosen = np.arange(len(model.network.owner)) if nodes is None else np.concatenate([*map(model.locate, nodes)])
    shown, gap = _ends(len(chosen), most)
    elements = chosen[shown]
    columns = (column[elements].tolist() for column in element_figures(results).values())
    rows = [
        [label, figure(prior, prior_sd), figure(prior_sd), *_adjusted(mean, sd, share, observed)]
        for label, observed, prior, prior_sd, mean, sd, share in zip(model.labels(elements), *columns, strict=True)
    ]
    header = ["element", "prior mean", "prior sd", "mean", "sd", "resolved"]
    if not results.has_data:
        header, rows = header[:3], [row[:3] for row in rows]
    if any(stage.planned for stage in results.stages):
        header += ["sd with plans", "resolved with plans"]
        rows = [row + planned for row, planned in zip(rows, _planned(results, elements), strict=True)]
    if gap is not None:
        rows.insert(gap, [f"… {len(chosen) - len(shown):,} more", *[""] * (len(header) - 1)])
    table = table_text(header, rows)
    parts = [harmless(results.title or ""), table, _evidence_text(results), _warnings_text(results, most)]
    return "\n\n".join(filter(None, parts))


def _adjusted(mean: float, sd: float, share: float, observed: bool) -> list[str]:
    return [_mean_figure(mean, 0), "", "observed"] if observed else [figure(mean, sd), figure(sd), percent(share)]


def _planned(results: "Results", elements: Ints) -> list[list[str]]:
    """What would be left of each element, and resolved, once every planned stage is in."""
    passes = results.passes
    priors, sds = (
        own.solution.sd[elements].tolist() for own in (passes.prior, passes.after(len(passes.evidence.stages)))
    )
    observed = ~np.isnan(passes.evidence.values[elements])
    return [
        ["", ""] if is_seen or not prior else [figure(sd), percent(max(1 - (sd / prior) ** 2, 0))]
        for prior, sd, is_seen in zip(priors, sds, observed, strict=True)
    ]


def _evidence_text(results: "Results") -> str:
    shown, gap = _ends(len(results.stages), _MOST_NODES)
    stages = [harmless(results.stages[i].name) + " (planned)" * results.stages[i].planned for i in shown]
    if gap is not None:
        stages.insert(gap, "…")
    lines = [f"Stages: {'; '.join(stages)}."] if stages else []
    if not results.has_data:
        return "\n".join(["There are no data, so these are prior beliefs.", *lines])
    value, expected = results.discrepancy
    return "\n".join([*lines, f"Discrepancy of the data: {figure(value)}, where {expected:,} is expected."])


def _warnings_text(results: "Results", most: int | None) -> str:
    if not results.has_data or not (flags := results.warnings):
        return "No warnings." if results.has_data else ""
    shown = flags if most is None else flags[:_MOST_WARNINGS]
    lines = [f"{counted(len(flags), 'warning')}{', worst first' * (len(flags) > 1)}:"]
    lines += [f"- {harmless(flag.message)}" for flag in shown]
    return "\n".join(lines + [f"- and {len(flags) - len(shown):,} more"] * (len(shown) < len(flags)))


def moments_text(labels: Sequence[str], mean: Floats, var: Floats) -> str:
    """A mean, beside a variance matrix."""
    means = map(_mean_figure, mean.tolist(), np.sqrt(np.abs(var.diagonal())).tolist())
    rows = zip(labels, means, var.tolist(), strict=True)
    return table_text(["element", "mean", *labels], [[label, centre, *row] for label, centre, row in rows])


def summary_text(store: NodeStore) -> str:
    arcs = sum(map(len, store.parents().values()))
    return f"{counted(len(store.names), 'node')} and {counted(arcs, 'arc')}"


def diagram_text(store: NodeStore, title: str | None) -> str:
    """A heading, and the size and parents of each node, or of the first and last of many."""
    heading = f"Diagram{f' {harmless(repr(title))}' if title else ''}: {summary_text(store)}"
    shown, gap = _ends(len(store.names), _MOST_NODES)
    parents = store.parents()
    rows = []
    for node in shown:
        own = parents[store.names[node]]
        listed = ", ".join(own[:_MOST_PARENTS]) + f" and {len(own) - _MOST_PARENTS:,} more" * (len(own) > _MOST_PARENTS)
        rows.append([store.names[node], store.sizes[node] or "no beliefs yet", listed])
    if gap is not None:
        rows.insert(gap, [f"… {len(store.names) - len(shown):,} more", "", ""])
    return f"{heading}\n{table_text(['node', 'size', 'parents'], rows)}" if rows else heading
