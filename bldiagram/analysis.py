"""The analysis: beliefs adjusted by data, with the questions that can be asked of them.

Like the diagram, this class only passes calls on, and imports what it needs when it is first used.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

from bldiagram.model.beliefs import Beliefs, Targets
from bldiagram.model.drawing import DrawingOptions, PlotOptions
from bldiagram.model.evidence import Evidence, Stages, in_stages
from bldiagram.model.graph import Names, listed
from bldiagram.model.passes import Passes
from bldiagram.model.readings import read_data
from bldiagram.model.results import Results
from bldiagram.model.snapshot import Snapshot

if TYPE_CHECKING:
    import pandas as pd

    from bldiagram.methods.design import Design
    from bldiagram.methods.forecasts import Forecasts
    from bldiagram.methods.joint import Joint
    from bldiagram.methods.kinematics import Revisions
    from bldiagram.methods.withdrawal import Withdrawal
    from bldiagram.render.picture import Picture
    from bldiagram.render.report import Report

_ROWS_SHOWN = 60


class Analysis(Results):
    """What `Diagram.adjust` returns. `analysis[name]` holds the results for one node."""

    def __repr__(self) -> str:
        from bldiagram.files.text import analysis_text

        return analysis_text(self, most=_ROWS_SHOWN)

    def to_frame(self, kind: Literal["elements", "steps", "arcs"] = "elements") -> "pd.DataFrame":
        """A tidy table, with a row for each element, for each step of each node, or for each arc."""
        from bldiagram.files.frames import to_frame

        return to_frame(self, kind)

    def joint(self, targets: Targets) -> "Joint":
        """Any nodes, elements and combinations as one target, in the order given.

        A combination is a label with its weights: `{"rise": {"G2": 1, "G0": -1}}`.
        """
        from bldiagram.methods.joint import Joint

        return Joint(self.passes, targets)

    def adjust(self, data: Any, stages: Stages | None = None, *, ignore: Names = ()) -> Self:
        """Carry on: these adjusted beliefs are the prior for later data."""
        model, earlier = self.passes.model, self.passes.evidence
        evidence = earlier.followed_by(gather_evidence(model, data, stages, ignore), model)
        return self.with_passes(Passes(model, evidence, earlier.real))

    def withdraw(self, source: Names) -> "Withdrawal[Self]":
        """What each node would lose, and where it would stand, without a stage or some observed nodes."""
        from bldiagram.methods.withdrawal import Withdrawal

        return Withdrawal(self, source)

    def leave_one_out(self) -> "Forecasts":
        """Each observed node's forecast from all the other data."""
        from bldiagram.methods.forecasts import leave_one_out

        return leave_one_out(self.passes)

    def design(
        self,
        target: Targets,
        candidates: Names | None = None,
        *,
        count: int | None = None,
        budget: float | None = None,
        costs: Mapping[str, float] | None = None,
        by_element: bool = False,
    ) -> "Design":
        """Rank nodes or elements by what they would resolve of a target, after all that is observed or planned.

        With a `count` or a `budget`, also choose a set, one at a time. A candidate costs 1 unless `costs` has it.
        `by_element` takes the mean of the elements' resolutions, which suits a large smooth target.
        """
        from bldiagram.methods.design import design

        return design(self.passes, target, candidates, count, budget, costs, by_element)

    def revise(self, revisions: "Revisions") -> Beliefs:
        """Beliefs about every node once some are revised, without being observed, to a new `(mean, var)`."""
        from bldiagram.methods.kinematics import revise

        return revise(self.beliefs, revisions)

    def draw(self, **options: Unpack[DrawingOptions]) -> "Picture":
        """The influence diagram, shaded."""
        from bldiagram.render.influence import draw

        return draw(self, **options)

    def wheel(self, name: str, **options: Unpack[PlotOptions]) -> "Picture":
        """A node's canonical directions, each shaded by its resolution and its surprise."""
        from bldiagram.render.wheel import wheel

        return wheel(self, name, **options)

    def trajectory(
        self, name: str, elements: Sequence[str | int] | None = None, **options: Unpack[PlotOptions]
    ) -> "Picture":
        """Each element of a node after each stage."""
        from bldiagram.render.trajectory import trajectory

        return trajectory(self, name, elements, **options)

    def intervals(
        self, names: Sequence[str] | None = None, element: str | int | None = None, **options: Any
    ) -> "Picture":
        """Prior against adjusted intervals, across many nodes or along one large node."""
        from bldiagram.render.intervals import intervals

        return intervals(self, names, element, **options)

    def report(self, **options: Unpack[DrawingOptions]) -> "Report":
        """One HTML page to explore the analysis in."""
        from bldiagram.render.report import report

        return report(self, **options)

    def _repr_html_(self) -> str:
        from bldiagram.render.notebook import summary_html

        return summary_html(self)


def gather_evidence(
    model: Snapshot, data: Any, stages: Stages | None, ignore: Names, default_stages: Stages | None = None
) -> Evidence:
    """Stages are those of the call, or else those of a table's stage column, or else the defaults."""
    ignored = listed(ignore)
    if not isinstance(data, Mapping):
        from bldiagram.files.data import read_data_table

        data, tabled = read_data_table(data, model, ignored)
        default_stages = tabled or default_stages
    return in_stages(model, read_data(model, data, ignored), default_stages if stages is None else stages)
