"""The analysis: beliefs adjusted by data, with the questions that can be asked of them.

Like the diagram, this class only passes calls on, and imports what it needs when it is first used.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from bldiagram.model.drawing import DrawingOptions, PlotOptions
from bldiagram.model.evidence import Evidence, Stages, in_stages
from bldiagram.model.readings import read_data
from bldiagram.model.results import Results
from bldiagram.model.snapshot import Snapshot

if TYPE_CHECKING:
    from bldiagram.render.picture import Picture
    from bldiagram.render.report import Report


class Analysis(Results):
    """What `Diagram.adjust` returns. `analysis[name]` holds the results for one node."""

    def draw(self, **options: Unpack[DrawingOptions]) -> "Picture":
        """The influence diagram, shaded."""
        from bldiagram.render.influence import draw

        return draw(self, **options)

    def wheel(self, name: str, **options: Unpack[PlotOptions]) -> "Picture":
        """A node's canonical directions, each shaded by its resolution and its surprise."""
        from bldiagram.render.wheel import wheel

        return wheel(self, name, **options)

    def trajectory(self, name: str, **options: Unpack[PlotOptions]) -> "Picture":
        """Each element of a node after each stage."""
        from bldiagram.render.trajectory import trajectory

        return trajectory(self, name, **options)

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
    model: Snapshot, data: Any, stages: Stages | None, ignore: Iterable[str], default_stages: Stages | None = None
) -> Evidence:
    """Stages are those of the call, or else those of a table's stage column, or else the defaults."""
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    if not isinstance(data, Mapping):
        from bldiagram.files.data import read_data_table

        data, listed = read_data_table(data, model, ignored)
        default_stages = listed or default_stages
    elif ignored:
        data = {name: value for name, value in data.items() if name not in ignored}
    return in_stages(model, read_data(model, data), default_stages if stages is None else stages)
