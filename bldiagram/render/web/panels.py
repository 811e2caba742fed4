"""The report's side panels: the warnings, and what there is to know about a node or an arc."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from bldiagram.model.drawing import ThemeName
from bldiagram.model.records import Flag, ParentStep, Step
from bldiagram.model.results import against_baseline
from bldiagram.render.parts import wording
from bldiagram.render.parts.svg import escape, tag
from bldiagram.render.parts.theme import THEMES
from bldiagram.render.selection import label_of
from bldiagram.render.trajectory import Column, histories, plot_history
from bldiagram.render.web import tables
from bldiagram.render.web.tables import STEP_COLUMNS, step_row, words
from bldiagram.render.wheel import wheel

if TYPE_CHECKING:
    from bldiagram.model.node_result import NodeResult
    from bldiagram.model.results import Results


@dataclass(frozen=True)
class Panels:
    results: "Results"
    ids: Mapping[str, str]  # of the nodes that have a panel
    theme: ThemeName
    baseline: str | None

    @cached_property
    def _since(self) -> "Results | None":
        return None if self.baseline is None else against_baseline(self.results, self.baseline)

    @cached_property
    def _histories(self) -> dict[str, list[Column]]:
        return histories(self.results, self.ids, THEMES[self.theme])

    def _link(self, name: str) -> str:
        label = label_of(self.results.outline, name)
        return words("button", label, class_="link", data_panel=self.ids[name]) if name in self.ids else escape(label)

    def warnings(self, flags: Sequence[Flag]) -> str:
        if not flags:
            fit = "None: no change in belief is much larger than expected." if self.results.has_data else "None."
            return words("p", fit)
        items = (tag("li", words("button", flag.message, data_panel=self.ids[flag.node])) for flag in flags)
        return tag("ol", *items) + tables.left_out(len(self.results.warnings), len(flags), "warning")

    def _table(self, title: str, column: str, steps: Iterable[tuple[str, Step, int | None]]) -> str:
        """Each step comes with its heading, as markup, and the number of its stage."""
        rows = (step_row(heading, step, self.results.has_data, data_after=place) for heading, step, place in steps)
        return words("h3", title) + tables.table((column, *STEP_COLUMNS), rows)

    def _stages(self, title: str, results: "Results", name: str) -> str:
        first = 1 + len(self.results.stages) - len(results.stages)
        steps = enumerate(zip(results.stages, results[name].stages, strict=True), first)
        rows = ((escape(stage.name + " (planned)" * stage.planned), step, place) for place, (stage, step) in steps)
        return self._table(title, "Stage", rows)

    def _steps(self, node: "NodeResult") -> Iterator[str]:
        since, residuals = self._since, [("All the data", node.residual)]
        if since is not None:
            yield self._stages(f"By evidence, as in the ring: shares of what “{self.baseline}” left", since, node.name)
            yield self._stages("By evidence: shares of the prior uncertainty", self.results, node.name)
            residuals.insert(0, ("Since the baseline, as in the centre", since[node.name].residual))
        elif node.stages:
            yield self._stages("By evidence", self.results, node.name)
        if node.parents:
            yield self._table("By parents", "Parent", ((self._link(step.source), step, None) for step in node.parents))
        if rows := [(heading, step, None) for heading, step in residuals if step.size is not None]:
            yield self._table("Residual: the node's own noise", "Source", rows)

    def node(self, name: str) -> str:
        node, label = self.results[name], label_of(self.results.outline, name)
        parts = [words("h2", label if label == name else f"{label} ({name})")]
        parts += [words("p", flag.message, class_="flagged") for flag in self.results.warnings if flag.node == name]
        parts += [tables.beliefs(node), *self._steps(node)]
        origin = ", from the prior" * (self.baseline is not None)
        if node.stages:
            plot = plot_history(self.results, name, self._histories[name], None, {"theme": self.theme, "title": ""})
            parts += [words("h3", f"Data trajectory{origin}"), plot.svg]
        if node.rank > 1 and self.results.has_data:  # the wheel of one direction says no more than the ring
            parts += [
                words("h3", f"Canonical wheel{origin}"),
                wheel(self.results, name, theme=self.theme, title="").svg,
            ]
        return "".join(parts)

    def arc(self, step: ParentStep, child: str) -> str:
        parent_label, child_label = (label_of(self.results.outline, name) for name in (step.source, child))
        alone, last = wording.percent(step.leaving.resolution), wording.percent(step.arriving.resolution)
        verb = wording.resolves(step.leaving)
        sentence = f"On its own, {parent_label} {verb} {alone} of the uncertainty about {child_label}."
        if len(self.results.outline.parents[child]) > 1:
            adds = f"would add {last}, if all were known" if step.arriving.size is None else f"adds {last}"
            sentence += f" After the other parents it {adds}."
        flows = tables.flows(step, self.results.has_data)
        return tag("h2", self._link(step.source), " → ", self._link(child)) + words("p", sentence) + flows
