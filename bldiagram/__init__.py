"""Bayes linear influence diagrams.

>>> import bldiagram as bl
>>> diagram = bl.Diagram()
>>> diagram.add_node("level", mean=10, var=4)
>>> diagram.add_node("reading", coef={"level": 1}, noise_var=4)
>>> diagram.adjust({"reading": 12})["level"]
<NodeResult 'level': mean [11.], sd [1.4142]>
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bldiagram.errors import DataError, DiagramError, ModelError

if TYPE_CHECKING:
    from bldiagram.analysis import Analysis
    from bldiagram.comparing import compare
    from bldiagram.diagram import Diagram, load
    from bldiagram.exchangeable import Exchangeable, learn_variance
    from bldiagram.files.data import read_columns
    from bldiagram.model.kernels import kernel

__all__ = [
    "Analysis",
    "DataError",
    "Diagram",
    "DiagramError",
    "Exchangeable",
    "ModelError",
    "compare",
    "kernel",
    "learn_variance",
    "load",
    "read_columns",
]

# Imported on first use, so that `bldiagram --help` need not wait for SciPy.
_MODULES = {
    "Analysis": "analysis",
    "Diagram": "diagram",
    "Exchangeable": "exchangeable",
    "compare": "comparing",
    "kernel": "model.kernels",
    "learn_variance": "exchangeable",
    "load": "diagram",
    "read_columns": "files.data",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return list(__all__)
