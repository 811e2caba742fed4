"""Time drawing against Graphviz's own layout of the same simulated 300-node diagrams, in one run.

Run it as `python tests/benchmarks/drawing.py`. Drawing is timed from a fresh analysis to the finished SVG, so it
includes computing the diagnostics. Graphviz is timed on `to_graphviz()`, from DOT text to positions and routes.
"""

import statistics
import sys
import time
from pathlib import Path

import pygraphviz

from bldiagram.render.dot import to_graphviz
from bldiagram.render.influence import draw

sys.path.insert(0, str(Path(__file__).parents[1]))
from render import diagrams

REPEATS = 7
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


def main():
    print(f"{'':38}{'Graphviz':>10}{'parents':>18}{'evidence':>18}")
    for name, build in DIAGRAMS.items():
        dot = to_graphviz(build().outline).source
        runs = [
            (seconds(lay_out, dot), seconds(draw, build(), view="parents"), seconds(draw, build(), view="evidence"))
            for _ in range(REPEATS)
        ]
        layout, *views = map(statistics.median, zip(*runs, strict=True))
        print(f"{name:38}{layout:8.3f} s" + "".join(f"{view:9.3f} s ({view / layout:3.1f}×)" for view in views))


if __name__ == "__main__":
    main()
