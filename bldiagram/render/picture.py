"""A finished picture, and the files that it can be saved as."""

import os
from dataclasses import dataclass
from pathlib import Path

from bldiagram.errors import DiagramError
from bldiagram.model.records import Outline
from bldiagram.output import write_whole

_PNG_SCALE = 3.0  # pixels to a unit of the SVG
_PNG_PIXELS = 40e6


@dataclass(frozen=True, repr=False)
class Picture:
    """An SVG picture. It shows itself in Jupyter, and `save` writes it."""

    svg: str
    title: str
    width: int
    height: int
    outline: Outline | None = None  # of the nodes drawn, where this is a diagram

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .svg, .png or .pdf file, or the bare structure of a diagram as .dot."""
        suffix = Path(path).suffix.lower()
        if suffix == ".svg":
            write_whole(path, self.svg)
        elif suffix in (".png", ".pdf"):
            write_whole(path, self._converted(suffix))
        elif suffix == ".dot" and self.outline is not None:
            from bldiagram.render.dot import to_graphviz

            write_whole(path, to_graphviz(self.outline).source)
        else:
            endings = ".svg, .png or .pdf" if self.outline is None else ".svg, .png, .pdf or .dot"
            raise DiagramError(f"Cannot save this picture as {os.fspath(path)!r}: the name must end in {endings}.")

    def _converted(self, suffix: str) -> bytes:
        try:
            import vl_convert
        except ImportError as error:
            raise DiagramError(
                f"Saving a {suffix} file needs the export extra: pip install 'bldiagram[export]'. SVG needs nothing."
            ) from error
        if suffix == ".pdf":
            return vl_convert.svg_to_pdf(self.svg)
        scale = min(_PNG_SCALE, (_PNG_PIXELS / (self.width * self.height)) ** 0.5)
        return vl_convert.svg_to_png(self.svg, ppi=72 * scale)

    def _repr_html_(self) -> str:
        # Inline, a picture keeps its tooltips. As an image it would not.
        return self.svg.replace("<svg ", '<svg style="max-width:100%;height:auto" ', 1)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture {self.title!r}, {self.width} × {self.height}; write it with .save('name.svg')>"
