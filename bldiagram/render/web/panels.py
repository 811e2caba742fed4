"""The report's side panels: the warnings, and what there is to know about a node or an arc."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from bldiagram.model.drawing import ThemeName
from bldiagram.model.records import Flag, ParentStep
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

    def _steps(self, node: "NodeResult") -> list[str]:
        parts = []
        if node.stages:
            rows = [
                step_row(escape(stage.name + " (planned)" * stage.planned), step, data_after=place)
                for place, (stage, step) in enumerate(zip(self.results.stages, node.stages, strict=True), 1)
            ]
            parts += [words("h3", "By evidence"), tables.table(("Stage", *STEP_COLUMNS), rows)]
        if node.parents:
            rows = [step_row(self._link(step.source), step) for step in node.parents]
            parts += [words("h3", "By parents"), tables.table(("Parent", *STEP_COLUMNS), rows)]
        if node.residual.size is not None:
            rows = [step_row("All the data", node.residual)]
            parts += [words("h3", "Residual: the node's own noise"), tables.table(("Source", *STEP_COLUMNS), rows)]
        return parts

    def node(self, name: str) -> str:
        node, label = self.results[name], label_of(self.results.outline, name)
        parts = [words("h2", label if label == name else f"{label} ({name})")]
        parts += [words("p", flag.message, class_="flagged") for flag in self.results.warnings if flag.node == name]
        parts += [tables.beliefs(node), *self._steps(node)]
        if node.stages:
            plot = plot_history(self.results, name, self._histories[name], None, {"theme": self.theme, "title": ""})
            parts += [words("h3", "Data trajectory"), plot.svg]
        if node.rank > 1 and self.results.has_data:  # the wheel of one direction says no more than the ring
            parts += [words("h3", "Canonical wheel"), wheel(self.results, name, theme=self.theme, title="").svg]
        return "".join(parts)

    def arc(self, step: ParentStep, child: str) -> str:
        parent_label, child_label = (label_of(self.results.outline, name) for name in (step.source, child))
        alone, last = wording.percent(step.leaving.resolution), wording.percent(step.arriving.resolution)
        sentence = f"On its own, {parent_label} resolves {alone} of the uncertainty about {child_label}."
        if len(self.results.outline.parents[child]) > 1:
            sentence += f" After the other parents it adds {last}."
        return tag("h2", self._link(step.source), " → ", self._link(child)) + words("p", sentence) + tables.flows(step)
