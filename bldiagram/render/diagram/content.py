"""What a diagram says, before anything has a place: results turned into sectors, wedges, numbers and tooltips."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TYPE_CHECKING

from bldiagram.errors import DiagramError, listing, suggestion
from bldiagram.model.drawing import DrawingOptions, View
from bldiagram.model.flags import sample_flags
from bldiagram.model.records import Outline, ParentStep, Step
from bldiagram.model.results import against_baseline
from bldiagram.render.dot import Arc
from bldiagram.render.options import theme_of
from bldiagram.render.parts import wording
from bldiagram.render.selection import default_view, label_of

if TYPE_CHECKING:
    from bldiagram.model.node_result import NodeResult
    from bldiagram.model.results import Results

NOTABLE = 0.01  # a step that resolves less of what was left has no diagnostic worth drawing
_FEW_NODES = 24  # numbers are shown unasked up to here
_FEW_ELEMENTS = 3


@dataclass(frozen=True, slots=True)
class Sector:
    step: Step
    key: int  # its source's colour and number
    start: float  # in turns
    extent: float
    hatched: bool
    numbered: bool
    tip: str
    stage: int | None  # counted from 1, in the evidence view
    measure: Callable[[Step], float]  # what the ring shows of a step, and so the arc's box too

    @property
    def middle(self) -> float:
        return self.start + self.extent / 2


@dataclass(frozen=True, slots=True)
class Face:
    """A node. The stages say when each part first shows, for the report to step through."""

    name: str
    label: str
    tip: str
    sectors: Sequence[Sector] = ()
    residual: Step | None = None
    observed: float = 0  # the share of its elements
    observed_at: int | None = None
    warning: str = ""
    warned_at: int | None = None
    numbers: Sequence[str] = ()

    @property
    def wedges(self) -> list[Sector]:
        return [sector for sector in self.sectors if is_notable(sector.step)]


@dataclass(frozen=True, slots=True)
class Content:
    outline: Outline
    faces: Mapping[str, Face]
    view: View | None = None  # None where no beliefs are stated
    flows: Mapping[Arc, Sector] = field(default_factory=dict)  # each arc's sector, in the parents view
    keys: Mapping[int, tuple[str, bool]] = field(default_factory=dict)  # what a colour stands for, and if it is hatched
    has_data: bool = False
    last_stage: int | None = None  # the last with data, in the evidence view


def is_notable(step: Step) -> bool:
    return step.size_ratio is not None and step.share >= NOTABLE


def bare(outline: Outline) -> Content:
    return Content(outline, {name: Face(name, label_of(outline, name), name) for name in outline.parents})


def chosen_view(results: "Results", options: DrawingOptions) -> View:
    stages = [stage.name for stage in results.stages]
    if not stages and (options.get("view") == "evidence" or "baseline" in options):
        raise DiagramError("The evidence view needs data or planned stages, and there are none. Draw view='parents'.")
    if "baseline" not in options:
        return options.get("view") or default_view(results.outline, results.stages)
    baseline = options["baseline"]
    if options.get("view") == "parents":
        raise DiagramError("A baseline is a stage of evidence, so it goes with view='evidence' only.")
    if baseline not in stages:
        hint = suggestion(baseline, stages) or f" The stages are {listing(stages)}."
        raise DiagramError(f"There is no stage {baseline!r} to take as the baseline.{hint}")
    if baseline == stages[-1]:
        raise DiagramError(f"The baseline {baseline!r} is the last stage, so no later one is left to draw.")
    return "evidence"


def _estimates(node: "NodeResult") -> list[str]:
    if len(node.elements) > _FEW_ELEMENTS:
        return []
    values = [wording.estimate(mean, sd) for mean, sd in zip(node.mean.tolist(), node.sd.tolist(), strict=True)]
    if len(values) == 1:
        return values
    return [f"{name}: {value}".replace(": =", " =") for name, value in zip(node.elements, values, strict=True)]


def _resolved(sectors: Sequence[Sector], by: str, view: View) -> list[str]:
    known, promised = ([sector.extent for sector in sectors if sector.hatched == hatched] for hatched in (False, True))
    lines = [f"{wording.percent(sum(known))} {by}"] if known else []
    condition = "if known" if view == "evidence" else "if all known" if known else "if parents known"
    return lines + [f"{'+' * bool(known)}{wording.percent(sum(promised))} {condition}"] * (sum(promised) >= 0.0005)


def _proviso(unknown: Sequence[str]) -> str:
    return f" after {listing(unknown, 3)}, if {'those' if len(unknown) > 1 else 'that'} were known" if unknown else ""


class _Reader:
    """Reads the nodes of one picture, so that they share colours."""

    def __init__(self, results: "Results", shown: Outline, options: DrawingOptions) -> None:
        self.view, self.options, self.whole = chosen_view(results, options), options, results
        self.results = against_baseline(results, options["baseline"]) if "baseline" in options else results
        self.has_data = results.has_data
        self.numbers = options.get("numbers", len(shown.parents) <= _FEW_NODES)
        self.verb = "by parents" if self.view == "parents" else "resolved" if self.has_data else "if known"
        self.keys: dict[int, tuple[str, bool]] = {}
        stages = list(enumerate(results.stages, 1)) if self.view == "evidence" else []
        self.stages = {stage.name: (place, stage) for place, stage in stages}
        self.entered = {name: place for place, stage in stages for name in stage.nodes}
        self.last_stage = max((place for place, stage in stages if not stage.planned), default=None)
        self.scattered = {flag.node: flag.message for flag in sample_flags(results.passes)}
        # A few parents get a colour each. With more, a colour stands for a place in the order of a node's parents.
        parents = dict.fromkeys(parent for name in shown.parents for parent in results.outline.parents[name])
        children = sum(bool(results.outline.parents[name]) for name in shown.parents)
        few = len(parents) <= len(theme_of(options).sources) or children == 1
        self.own_colours = {parent: key for key, parent in enumerate(parents)} if few else {}

    def _sectors(self, node: "NodeResult") -> list[Sector]:
        steps: Sequence[Step] = node.stages if self.view == "evidence" else node.parents
        theme, sectors, start = theme_of(self.options), [], 0.0
        unknown: list[str] = []  # the parents so far that are not observed
        for index, step in enumerate(steps):
            if isinstance(step, ParentStep):
                key, stage, known = self.own_colours.get(step.source, index), None, step.size is not None
                source = label_of(self.whole.outline, step.source)
                self.keys[key] = source if self.own_colours else wording.ordinal(index + 1), False
                numbered = theme.numbers(max(len(steps), len(self.own_colours)))
            else:
                stage, entry = self.stages[step.source]
                key, source, known = stage - 1, step.source, not entry.planned
                self.keys[key] = source if known else f"{source} (planned)", self.has_data and not known
                numbered = theme.numbers(len(self.stages))
            measure = attrgetter("element_resolution" if self.options.get("ring") == "elements" else "resolution")
            extent = min(max(measure(step), 0.0), 1 - start)
            tip = f"{source} on {label_of(self.whole.outline, node.name)}: {wording.describe(step)}"
            tip += "" if known else _proviso(unknown)
            if self.has_data and isinstance(step, ParentStep) and step.leaving.size is None:
                unknown.append(source)
            if self.options.get("ring") == "elements":
                tip += f"; mean element resolution {wording.percent(extent)}"
            sectors.append(Sector(step, key, start, extent, self.has_data and not known, numbered, tip, stage, measure))
            start += extent
        return sectors

    def face(self, name: str) -> Face:
        node, overall = self.results[name], self.whole[name]
        sectors, label = self._sectors(node), label_of(self.whole.outline, name)
        observed = statistics.fmean(overall.observed.tolist())
        estimates, resolved = _estimates(overall), _resolved(sectors, self.verb, self.view)
        warned = [sector for sector in sectors if sector.step.warning]
        surprises = [sector.tip for sector in warned]
        if node.residual.warning:
            surprises.append(f"Residual: {wording.describe(node.residual)}")
        onsets = [sector.stage for sector in warned]
        if name in self.scattered:
            surprises.append(self.scattered[name])
            onsets.append(self.entered.get(name))
        facts = [name if label == name else f"{label} ({name})", *(estimates or [f"{len(node.elements):,} elements"])]
        facts += [*resolved, "observed" if observed == 1 else "partly observed" if observed else ""]
        goes_without_saying = not node.rank or (observed == 1 and self.view == "evidence")
        return Face(
            name,
            label,
            "\n".join(filter(None, facts)),
            sectors,
            node.residual if is_notable(node.residual) else None,
            observed,
            self.entered.get(name),
            "\n".join(surprises),
            min(filter(None, onsets), default=self.last_stage),
            estimates + resolved * (not goes_without_saying) if self.numbers else (),
        )


def read(results: "Results", shown: Outline, options: DrawingOptions) -> Content:
    reader = _Reader(results, shown, options)
    faces = {name: reader.face(name) for name in shown.parents}
    flows = {
        (sector.step.source, name): sector
        for name, face in faces.items()
        for sector in face.sectors
        if reader.view == "parents" and sector.step.source in faces
    }
    keys = dict(sorted(reader.keys.items()))
    return Content(shown, faces, reader.view, flows, keys, reader.has_data, reader.last_stage)
