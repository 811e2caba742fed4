"""Kriging a field, and choosing the next site

The field has a constant mean and a squared-exponential covariance, and is read with noise. It is estimated on a grid
over the rectangle that the readings span. The next site is the grid point at which one more reading would resolve
most of the grid's average.

The table has a row for each reading. The bundled one is simulated, and the default beliefs are those that made it.
"""

from functools import partial
from itertools import product
from types import SimpleNamespace

import numpy as np
from _script import amount, arguments, ranges, read_matrix, run

import bldiagram as bl

COLUMNS, ROWS = 7, 5


def parse(argv=None):
    parser = arguments(__doc__, "kriging.csv")
    add = parser.add_argument
    add("--columns", nargs=3, default=["x", "y", "value"], metavar=("X", "Y", "VALUE"), help="(x y value)")
    add("--mean", type=float, default=20, help="the field's prior mean (20)")
    add("--sd", type=amount, default=4, help="its prior sd (4)")
    add("--length", type=amount, default=25, help="its length scale, in the units of x and y (25)")
    add("--noise-sd", type=amount, default=0.5, help="the sd of a reading's error (0.5)")
    return parser.parse_args(argv)


def analyse(options):
    table = read_matrix(options.table, options.columns)
    sites, readings = table[:, :2], {"readings": table[:, 2]}
    low, high = ranges(sites, options.columns)
    cells = np.array(list(product(range(COLUMNS), range(ROWS))))
    grid = low + (high - low) * cells / [COLUMNS - 1, ROWS - 1]
    names = [f"{chr(ord('A') + column)}{row + 1}" for column, row in cells]

    kernel = partial(bl.kernel, length=options.length, var=options.sd**2)
    diagram = bl.Diagram("A field, kriged")
    diagram.add_node("readings", mean=[options.mean] * len(sites), var=kernel(sites, nugget=options.noise_sd**2))
    diagram.add_node("field", mean=[options.mean] * len(grid), var=kernel(grid), cov={"readings": kernel(grid, sites)})
    diagram.add_node("average", coef={"field": np.full(len(grid), 1 / len(grid))}, noise_var=0)
    candidates = {f"a reading at {name}": point for name, point in zip(names, grid, strict=True)}
    for name, candidate, own, cell in zip(names, candidates, np.eye(len(grid)), cells, strict=True):
        diagram.add_node(name, coef={"field": own}, noise_var=0, pos=cell)
        diagram.add_node(candidate, coef={name: 1}, noise_sd=options.noise_sd)

    ranking = diagram.adjust(readings).design("average", candidates).ranking
    best = ranking[0].name
    analysis = diagram.adjust(readings, stages={"the readings": ["readings"], best: [best]})
    return SimpleNamespace(analysis=analysis, names=names, grid=grid, ranking=ranking, candidates=candidates)


def describe(result):
    analysis, average = result.analysis, result.analysis["average"]
    for row in reversed(range(ROWS)):
        yield f"{row + 1} " + "".join(f"{analysis[name].mean[0]:9.4g}" for name in result.names[row::ROWS])
    yield "  " + "".join(f"{name[0]:>9}" for name in result.names[::ROWS])
    yield f"\nThe average is {average.mean[0]:.4g} ± {average.sd[0]:.2g}. One more reading would leave an sd of:"
    for choice in result.ranking[:3]:
        x, y = result.candidates[choice.name]
        yield f"  {average.prior_sd[0] * np.sqrt(1 - choice.total):.3g} with {choice.name} ({x:.4g}, {y:.4g})"
    yield from map(str, analysis.warnings)


def pictures(result):
    yield "kriging", result.analysis.draw(nodes=result.names, numbers=True)


def main(argv=None):
    run(parse(argv), analyse, describe, pictures)


if __name__ == "__main__":
    main()
