"""Colours. Sources stay apart under the three kinds of colour blindness, and red and blue are left to diagnostics."""

from dataclasses import dataclass

INK = "#1c1c1c"
MUTED = "#595959"
RULE = "#8c8c8c"
FAINT = "#e4e4e4"
PAPER = "#ffffff"


@dataclass(frozen=True, slots=True)
class Theme:
    sources: tuple[str, ...]
    larger: str  # a change larger than expected
    smaller: str
    grey: bool = False  # shades alone cannot tell sources apart, so they carry numbers

    def colour(self, key: int) -> str:
        """The first colour is not used again, so that the two ends of a full ring differ."""
        return self.sources[key and 1 + (key - 1) % (len(self.sources) - 1)]

    def line(self, key: int) -> str:
        return MUTED if self.grey else self.colour(key)

    def numbers(self, sources: int) -> bool:
        """Whether so many sources need numbers to be told apart."""
        return sources > (1 if self.grey else len(self.sources))


THEMES = {
    "colour": Theme(
        ("#1f9976", "#f7b91d", "#6d28a7", "#b3c468", "#5c3d2b", "#b574e0", "#22343c", "#8b87a0"), "#d7191c", "#a5d0f2"
    ),
    "print": Theme(
        ("#666666", "#bdbdbd", "#404040", "#9e9e9e", "#575757", "#cccccc", "#303030", "#adadad"),
        "#000000",
        "#c9c9c9",
        grey=True,
    ),
}


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def tint(colour: str, strength: float) -> str:
    """The colour thinned with white. Unlike transparency, this prints the same everywhere."""
    return "#" + bytes(round(255 - strength * (255 - channel)) for channel in _channels(colour)).hex()


def ink_on(colour: str) -> str:
    red, green, blue = _channels(colour)
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 128 else PAPER
