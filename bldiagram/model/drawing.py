"""The options of a picture. A call takes them as keywords, and a model file holds them under `drawing:`.

An option in a call overrides the file's. In a call, `None` sets the file's value aside and restores the default.
"""

from typing import Literal

from typing_extensions import TypedDict

View = Literal["parents", "evidence"]
Centre = Literal["equal", "aligned"]
Direction = Literal["right", "down", "left", "up"]
Ring = Literal["resolution", "elements"]
ThemeName = Literal["colour", "print"]


class PlotOptions(TypedDict, total=False, closed=False):
    """What every picture takes."""

    theme: ThemeName
    title: str  # in place of the model's; "" leaves the heading out
    legend: bool


class DrawingOptions(PlotOptions, total=False, closed=True):
    """What an influence diagram takes."""

    view: View
    centre: Centre
    ring: Ring
    baseline: str  # the ring is what this stage left; "first" is the first, whatever its name
    direction: Direction
    wrap: int  # layers to a row of a long diagram; 0 keeps one row
    nodes: list[str]
    around: str
    radius: int  # arcs from `around`
    numbers: bool
    arc_boxes: bool
    path_correlations: bool
