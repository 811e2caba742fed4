"""Reading shapes back out of a finished SVG, without the code that placed them."""

import re
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from bldiagram.render.parts.text import text_width

SVG = "{http://www.w3.org/2000/svg}"
_NUMBER = r"-?\d+\.?\d*(?:e[-+]?\d+)?"
_CIRCLE = np.exp(2j * np.pi * np.arange(24) / 24)


def parse(picture):
    return ElementTree.fromstring(picture.svg)


def of_class(root, name):
    return [element for element in root.iter() if name in element.get("class", "").split()]


def nodes(picture):
    return {group.get("data-name"): group for group in of_class(parse(picture), "node")}


def texts(root):
    return [element.text for element in root.iter(f"{SVG}text")]


def tip(element):
    return element.findtext(f"{SVG}title")


def numbers(text):
    return [float(number) for number in re.findall(_NUMBER, text)]


def centres(picture):
    return {name: complex(*numbers(group.get("transform"))) for name, group in nodes(picture).items()}


def path_points(outline):
    """Points along a path of lines, cubics and circular arcs about the origin."""
    points = []
    for command, arguments in re.findall(r"([MLCA])([^MLCAZ]*)", outline):
        values = numbers(arguments)
        end = complex(*values[-2:])
        if command == "C":
            t = np.linspace(0, 1, 40)
            b, c = complex(*values[:2]), complex(*values[2:4])
            points += list((1 - t) ** 3 * points[-1] + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * end)
        elif command == "A" and values[0]:
            sign = 1 if values[4] else -1
            turn = sign * (sign * np.angle(end / points[-1]) % (2 * np.pi))
            points += list(points[-1] * np.exp(1j * np.linspace(0, turn, 200)))
        else:
            points.append(end)
    return np.array(points)


def area(element):
    points = path_points(element.get("d"))
    return abs((points.conj() * np.roll(points, -1)).imag.sum()) / 2


class Shape(NamedTuple):
    kind: str
    owner: object  # the group that it belongs to
    points: np.ndarray
    words: str = ""


def _transformed(points, transforms):
    for name, arguments in reversed(re.findall(r"(\w+)\(([^)]*)\)", transforms)):
        values = numbers(arguments)
        if name == "translate":
            points = points + complex(*values)
        elif name == "rotate":
            points = points * np.exp(1j * np.radians(values[0]))
        else:
            points = points.real * values[0] + 1j * points.imag * values[-1]
    return points


def _rectangle(x, y, width, height):
    return complex(x, y) + np.array([0, width, width + 1j * height, 1j * height])


def _outline(element, within):
    """An element's kind and its corners, or None if it may lie on other things."""
    tag, own = element.tag.removeprefix(SVG), element.get("class", "")
    x, y, cx, cy, r, width, height, size = (
        float(element.get(key, 0)) for key in ("x", "y", "cx", "cy", "r", "width", "height", "font-size")
    )
    if tag == "text" and size > 9:  # smaller figures are written on the marks that they number
        width = text_width(element.text or "", size, element.get("font-weight") == "bold")
        left = x - width * {"start": 0, "middle": 0.5, "end": 1}[element.get("text-anchor", "start")]
        return "text", _rectangle(left, y - 0.8 * size, width, size)
    if tag == "circle" and own in ("ring", "observed", "path-correlation", "number"):
        return "ring" if own == "observed" else own, complex(cx, cy) + r * _CIRCLE
    if tag == "rect" and "arc-box" in within:
        return "arc-box", _rectangle(x, y, width, height)
    if own == "warning":
        return own, np.array([-7j, 7 + 5.5j, -7 + 5.5j])
    return ("line", path_points(element.get("d"))) if own == "line" else None


def shapes(element, transforms="", within="", owner=None):
    transforms, own = transforms + element.get("transform", ""), element.get("class", "")
    owner = element if own in ("node", "arc") else owner
    if found := _outline(element, within):
        yield Shape(found[0], owner, _transformed(found[1], transforms), element.text or "")
    for child in element:
        yield from shapes(child, transforms, f"{within} {own}", owner)


def _overlap(first, second):
    """Convex shapes overlap unless some side of one separates them."""
    sides = np.concatenate([np.roll(first, 1) - first, np.roll(second, 1) - second])
    sides = sides[abs(sides) > 0]
    a, b = ((points[:, None] / (sides / abs(sides))).imag for points in (first, second))
    return not ((a.max(0) <= b.min(0)) | (b.max(0) <= a.min(0))).any()


def faults(picture):
    """Every collision, everything cut off by the edge, and every arc that runs through another node's ring."""
    found, everything = [], list(shapes(parse(picture)))
    extents = np.array([(z.real.min(), z.imag.min(), z.real.max(), z.imag.max()) for _, _, z, _ in everything])
    for index, shape in enumerate(everything):
        low, high = extents[index, :2], extents[index, 2:]
        if low.min() < 0 or high[0] > picture.width or high[1] > picture.height:
            found.append(f"clipped {shape.kind} {shape.words}")
        near = ((extents[:index, :2] < high) & (extents[:index, 2:] > low)).all(axis=1)
        for other in (everything[i] for i in np.flatnonzero(near)):
            if other.kind == "line" and shape.kind == "ring":
                middle = shape.points.mean()
                if abs(other.points - middle).min() < abs(shape.points[0] - middle) - 0.5:
                    found.append(f"an arc runs through {shape.owner.get('data-name')}")
            elif "line" in (shape.kind, other.kind):
                continue
            elif shape.owner is other.owner and shape.kind == other.kind and shape.kind in ("ring", "arc-box"):
                continue  # parts of one mark
            elif _overlap(shape.points, other.points):
                found.append(f"{shape.kind} {shape.words} meets {other.kind} {other.words}")
    return found
