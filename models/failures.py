"""Will a six-hour job finish?

A unit's failures up to t months are Poisson with mean (t/η)^φ, and φ and η are uniform over stated ranges. A job on k
units, started when the last month ends, finishes with chance exp(−k · rate · 6 hours).

A linear fit to a chance can leave 0 to 1. So the logarithm of each month's count adjusts the logarithm of the rate,
which is also nearly linear in it, and chances are worked out from that. The grid that gives the prior moments gives
the full Bayes answer too, which is printed for comparison.

The table has a row for each unit: its number, and then its count for each month. An empty cell is a unit that was
not watched. The bundled table is simulated.
"""

from types import SimpleNamespace

import numpy as np
from _script import amount, arguments, read_matrix, run
from scipy.special import gammaln, softmax, xlogy

import bldiagram as bl

JOB = 6 / 730  # months
JOB_UNITS = (1, 8, 48)
GRID = 100
MOST_FAILURES = 1e9
RATE = "log rate now"


def parse(argv=None):
    parser = arguments(__doc__, "failures.csv")
    add, ends = parser.add_argument, {"nargs": 2, "type": amount, "metavar": ("LOW", "HIGH")}
    add("--months", nargs="+", metavar="COLUMN", help="the columns of counts, in order (all but the first)")
    add("--phi", default=(0.5, 1.2), help="the range of φ; under 1, failures grow rarer (0.5 1.2)", **ends)
    add("--eta", default=(0.1, 0.6), help="the range of η, in months (0.1 0.6)", **ends)
    add("--rate-mean", type=amount, default=5, help="exchangeable units: the first month's expected rate (5)")
    add("--rate-var", type=amount, default=5, help="the variance of the rate that they share (5)")
    add("--unit-var", type=amount, default=0, help="the variance of a unit's own rate about that (none)")
    return parser.parse_args(argv)


def read_counts(table, months):
    try:
        months = months or list(bl.read_columns(table))[1:]
    except bl.DataError as error:
        raise bl.DataError(f"{error} If that column holds no counts, name those that do with --months.") from None
    if not months:
        raise bl.DataError(f"{table} has one column, which is taken for the units. If it holds counts, use --months.")
    counts = read_matrix(table, months, may_be_empty=months)
    for month, column in zip(months, counts.T, strict=True):
        seen = column[~np.isnan(column)]
        if not len(seen):
            raise bl.DataError(f"{table}: column {month!r} has no counts.")
        if len(wrong := seen[(seen < 0) | (seen > MOST_FAILURES) | (seen % 1 > 0)]):
            raise bl.DataError(f"{table}: column {month!r} holds {wrong[0]:g}, which is not a count of failures.")
    return counts


def prior_grid(phi_range, eta_range, months):
    """For equally likely pairs of φ and η: the pair, a unit's mean count in each month, and its rate in the job."""
    steps = (np.arange(GRID) + 0.5) / GRID
    phi, eta = (axis.ravel() for axis in np.meshgrid(*(a + (b - a) * steps for a, b in (phi_range, eta_range))))
    with np.errstate(all="ignore"):
        means = np.diff((np.append(np.arange(months + 1), months + JOB) / eta[:, None]) ** phi[:, None])
    if not ((means > 0) & (means < MOST_FAILURES)).all():
        raise bl.ModelError(f"These φ and η give a month no failures, or over {MOST_FAILURES:g}. Narrow their ranges.")
    return SimpleNamespace(phi=phi, eta=eta, monthly=means[:, :-1], rate=means[:, -1] / JOB)


def log_count_moments(mean):
    """The mean and variance of log(N + ½) for Poisson N: by summing, or for large means by the series."""
    n, small = np.arange(100), np.minimum(mean, 40)[:, None]
    chances, logs = np.exp(n * np.log(small) - small - gammaln(n + 1)), np.log(n + 0.5)
    first, second = chances @ logs, chances @ logs**2
    large = np.maximum(mean, 40)
    return np.where(mean < 40, [first, second - first**2], [np.log(large), 1 / large + 0.5 / large**2])


def adjust(grid, watched, totals):
    """`watched` is the number of units in each month, and `totals` their failures."""
    months = [f"month {month}" for month in range(1, len(totals) + 1)]
    expected, noise = np.stack([log_count_moments(mean) for mean in (watched * grid.monthly).T], axis=1)
    levels = dict(zip((f"level in {month}" for month in months), expected, strict=True))
    table = {"φ": grid.phi, "η": grid.eta, **levels, RATE: np.log(grid.rate)}
    nodes = {"φ and η": ["φ", "η"], "monthly levels": list(levels), RATE: [RATE]}
    arcs = [("φ and η", "monthly levels"), ("φ and η", RATE), ("monthly levels", RATE)]
    diagram = bl.Diagram.from_samples(table, nodes, arcs, title="Will a six-hour job finish?")
    for month, own, var in zip(months, np.eye(len(months)), noise, strict=True):
        diagram.add_node(month, coef={"monthly levels": own}, noise_var=var.mean())
    return diagram.adjust(dict(zip(months, np.log(totals + 0.5), strict=True)), {month: [month] for month in months})


def chance(rate, units):
    return np.exp(-units * JOB * rate)


def rates(analysis):
    """The rate at the adjusted expectation of its logarithm, and 2 sd below and above."""
    logs = analysis[RATE].mean + analysis[RATE].sd * [0, -2, 2]
    return np.exp(np.minimum(logs, 700))  # any more would overflow


def analyse(options):
    counts = read_counts(options.table, options.months)
    watched, totals = np.isfinite(counts).sum(axis=0), np.nansum(counts, axis=0)
    grid = prior_grid(options.phi, options.eta, len(totals))
    # A Poisson count's own variance is its rate, so it is expected to be the rate's mean.
    var = options.rate_var + options.unit_var + options.rate_mean
    return SimpleNamespace(
        analysis=adjust(grid, watched, totals),
        grid=grid,
        posterior=softmax((xlogy(totals, grid.monthly) - watched * grid.monthly).sum(axis=1)),
        units=bl.Exchangeable(mean=options.rate_mean, var=var, cov=options.rate_var).adjust(counts[:, :1]),
    )


def describe(result):
    linear, on_grid = rates(result.analysis), result.grid.rate
    line = "{:28}{:8.4g}   {:.4g} to {:.4g}".format
    yield f"{'':28}{'linear':>8}   {'± 2 sd':22}full Bayes"
    yield f"{line('failures a unit-month', *linear):60} {result.posterior @ on_grid:.4g}"
    for units in JOB_UNITS:
        middle, high, low = chance(linear, units)
        name, full = f"chance on {units} unit{'s' * (units > 1)}", result.posterior @ chance(on_grid, units)
        yield f"{line(name, middle, low, high):60} {full:.4g}"
    yield from map(str, result.analysis.warnings)
    shared = result.units["M"]
    yield f"\nAs exchangeable units, the first month's common rate is {shared.mean[0]:.5g} ± {shared.sd[0]:.2g}."


def pictures(result):
    yield "failures", result.analysis.draw(nodes=["φ and η", "monthly levels", RATE], ring="elements")
    yield "failures-trajectory", result.analysis.trajectory(RATE)


def main(argv=None):
    run(parse(argv), analyse, describe, pictures)


if __name__ == "__main__":
    main()
