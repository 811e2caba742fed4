"""An analysis as HTML tables."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from bldiagram.model.records import ParentStep, Step
from bldiagram.render.parts import wording
from bldiagram.render.parts.svg import Value, escape, tag

if TYPE_CHECKING:
    from bldiagram.model.node_result import NodeResult
    from bldiagram.model.results import Results

MOST_ROWS = 200
BELIEF_COLUMNS = "Prior", "Adjusted", "Resolved"
STEP_COLUMNS = "Resolves", "Size ratio", "Path correlation"


def words(name: str, text: str, **attributes: Value) -> str:
    """An element that holds only text."""
    return tag(name, escape(text), tip=None, **attributes)


def row(heading: str, cells: Iterable[str], **attributes: Value) -> str:
    """`heading` is markup, and `cells` are text."""
    return tag("tr", tag("th", heading, scope="row"), *(words("td", cell) for cell in cells), tip=None, **attributes)


def table(columns: Sequence[str], rows: Iterable[str]) -> str:
    header = tag("tr", *(words("th", column, scope="col") for column in columns))
    return tag("table", tag("thead", header), tag("tbody", *rows))


def left_out(total: int, shown: int, noun: str) -> str:
    return words("p", f"And {wording.count(total - shown, f'more {noun}')}.") if total > shown else ""


def belief_cells(node: "NodeResult", index: int) -> list[str]:
    prior = wording.estimate(node.prior_mean[index], node.prior_sd[index])
    adjusted = wording.estimate(node.mean[index], node.sd[index])
    return [prior, adjusted, "observed" if node.observed[index] else wording.percent(node.element_resolutions[index])]


def beliefs(node: "NodeResult") -> str:
    rows = [row(escape(element), belief_cells(node, i)) for i, element in enumerate(node.elements[:MOST_ROWS])]
    return table(("Expectation ± sd", *BELIEF_COLUMNS), rows) + left_out(len(node.elements), MOST_ROWS, "element")


def step_row(heading: str, step: Step, has_data: bool, **attributes: Value) -> str:
    ratio = "–" if step.size_ratio is None else wording.ratio(step.size_ratio) + " (warning)" * step.warning
    correlation = "–" if step.path_correlation is None else wording.signed(step.path_correlation)
    cells = wording.percent(step.resolution) + " if known" * (has_data and step.size is None), ratio, correlation
    return row(heading, cells, class_="flagged" if step.warning else None, **attributes)


def flows(step: ParentStep, has_data: bool) -> str:
    readings = (
        ("Leaving: on its own", step.leaving),
        ("In the ring: in its turn", step),
        ("Arriving: after the others", step.arriving),
    )
    return table(("Flow", *STEP_COLUMNS), (step_row(heading, flow, has_data) for heading, flow in readings))


def overview(results: "Results") -> str:
    """The size of the analysis and how the data fit, in a sentence or two."""
    size = wording.count(len(results.names), "node")
    if not results.has_data:
        return f"{size}. There are no data yet, so these are prior beliefs."
    value, expected = results.discrepancy
    stages = wording.count(sum(not stage.planned for stage in results.stages), "stage")
    fit = f"The data's discrepancy is {wording.number(value)}, where {expected:,} is expected."
    return f"{size}, adjusted in {stages}. {fit}"
