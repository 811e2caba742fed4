"""Time drawing against Graphviz's own layout of the same simulated 300-node diagrams, in one run.

Drawing is timed from an analysis to the finished SVG, layout included.
An analysis computes its diagnostics when they are first drawn, so that first drawing is timed too.
Graphviz is timed on `to_graphviz()`, from DOT text to positions and routes.
"""

import statistics
import sys
import time
from pathlib import Path

import pygraphviz
from timing import duration, heading, row

from bldiagram.render.dot import to_graphviz
from bldiagram.render.influence import draw

sys.path.insert(0, str(Path(__file__).parents[1]))
from render import diagrams

REPEATS = 7
VIEWS = "parents", "evidence"
DIAGRAMS = {
    "network, 450 arcs between any nodes": lambda: diagrams.network(300, 450, seed=1),
    "network, 450 arcs between near nodes": lambda: diagrams.network(300, 450, seed=1, reach=20),
    "network, 600 arcs between any nodes": lambda: diagrams.network(300, 600, seed=1),
    "time series of 150 steps": lambda: diagrams.series(150),
}


def seconds(work, *arguments, **options):
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def lay_out(dot):
    pygraphviz.AGraph(string=dot).layout("dot")


def one_run(analysis, dot):
    first = [seconds(draw, analysis, view=view) for view in VIEWS]
    return seconds(lay_out, dot), *(seconds(draw, analysis, view=view) for view in VIEWS), *first


def main():
    heading(
        "Drawing 300 nodes",
        "Graphviz alone",
        *(f"{view} view{when}" for when in ("", ", first time") for view in VIEWS),
    )
    for name, build in DIAGRAMS.items():
        dot = to_graphviz(build().outline).source
        layout, *times = map(statistics.median, zip(*(one_run(build(), dot) for _ in range(REPEATS)), strict=True))
        row(name, duration(layout), *(f"{taken / layout:.1f}×" for taken in times))
