"""The report: one HTML file that works offline. Every number and shape is made here; its script only shows them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any, Unpack

from bldiagram.errors import DiagramError
from bldiagram.model.drawing import DrawingOptions, View
from bldiagram.output import write_whole
from bldiagram.render.diagram.content import chosen_view
from bldiagram.render.influence import draw
from bldiagram.render.options import drawing_options
from bldiagram.render.parts.svg import escape, tag
from bldiagram.render.selection import label_of, part
from bldiagram.render.web.panels import Panels
from bldiagram.render.web.tables import overview, words

if TYPE_CHECKING:
    from bldiagram.model.results import Results

_MOST_WARNINGS = 50


@dataclass(frozen=True, repr=False)
class Report:
    """A page to explore an analysis in. It shows itself in Jupyter, and `save` writes it."""

    html: str
    title: str

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise DiagramError(f"Cannot save a report as {os.fspath(path)!r}: the name must end in .html.")
        write_whole(path, self.html)

    def _repr_html_(self) -> str:
        style = "width:100%;height:720px;border:1px solid #ccc"
        return tag("iframe", srcdoc=self.html, title=self.title, sandbox="allow-scripts", style=style)

    def __repr__(self) -> str:
        return f"<Report {self.title!r}; write it with .save('name.html')>"


def _asset(name: str) -> str:
    return files("bldiagram.render.web").joinpath(name).read_text(encoding="utf-8")


def _views(results: "Results", options: Mapping[str, Any], first: View) -> tuple[str, str]:
    """The pictures, and the buttons that switch between them."""
    pictures, buttons = [], []
    for view in ("evidence", "parents") if results.stages else ("parents",):
        own: dict[str, Any] = {"view": view} | ({"baseline": None} if view == "parents" else {})
        pictures.append(tag("div", draw(results, **{**options, **own}).svg, class_="view", data_view=view))
        buttons.append(words("button", f"By {view}", data_view=view, aria_pressed=str(view == first).lower()))
    return "".join(pictures), "".join(buttons)


def _stages(results: "Results", baseline: str | None) -> str:
    """The stops of the stage slider, each with the number of the last stage that it shows."""
    stops = ["Before any data"]
    stops += [f"After {stage.name}{' (planned)' * stage.planned}" for stage in results.stages]
    first = 0 if baseline is None else 1 + [stage.name for stage in results.stages].index(baseline)
    return "".join(words("option", stop, value=place) for place, stop in enumerate(stops) if place >= first)


def report(results: "Results", **options: Unpack[DrawingOptions]) -> Report:
    """Both views of an analysis, with a panel for each node and arc drawn, and the warnings in order."""
    settings = drawing_options(results.outline, options, results.stages)
    first, shown = chosen_view(results, settings), part(results.outline, settings)
    flags = results.warnings[:_MOST_WARNINGS]
    # A warning leads to its node even where that lies outside the part drawn.
    names = dict.fromkeys([*shown.parents, *(flag.node for flag in flags)])
    ids = {name: f"node-{index}" for index, name in enumerate(names)}
    panels = Panels(results, ids, settings.get("theme", "colour"), settings.get("baseline"))

    templates = [tag("template", panels.node(name), id=ids[name], data_name=name) for name in names]
    templates += [
        tag(
            "template",
            panels.arc(step, name),
            id=f"{ids[step.source]}-{ids[name]}",
            data_parent=step.source,
            data_child=name,
        )
        for name in shown.parents
        for step in results[name].parents
        if step.source in shown.parents
    ]
    views, buttons = _views(results, options, first)
    title = settings.get("title") or results.outline.title or "Bayes linear analysis"
    page = Template(_asset("report.html")).substitute(
        title=escape(title),
        overview=escape(overview(results)),
        views=views,
        view_buttons=buttons,
        stages=_stages(results, settings.get("baseline")),
        nodes="".join(words("option", label_of(results.outline, name), value=ids[name]) for name in names),
        warning_count=f"{len(results.warnings):,}",
        warnings=panels.warnings(flags),
        templates="\n".join(templates),
        style=_asset("report.css"),
        script=_asset("report.js"),
    )
    return Report(page, title)
