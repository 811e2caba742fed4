"""Calibrating a computer model

Runs of a simulator give η(x, t). Field measurements are η(x, θ) + δ(x) + ε, for an unknown θ. Before the runs, θ is
uncorrelated with the measurements, as nobody knows which way η moves with t. So there are two diagrams: the runs
adjust η, and that emulator gives the moments with which the measurements adjust θ, δ and reality.

The table holds the field measurements, and --runs the runs. The bundled ones are simulated. θ is taken to be uniform
over the range that the runs cover, and η's prior mean and variance are estimated from the runs.
"""

from types import SimpleNamespace

import numpy as np
from _script import HERE, amount, arguments, ranges, read_matrix, run

import bldiagram as bl

THETAS = 100
IMPLAUSIBLE = 3  # standard deviations
NUGGET = 1e-6  # of η's variance: the runs are rounded, and no simulator is perfectly smooth


def parse(argv=None):
    parser = arguments(__doc__, "calibration_field.csv")
    add = parser.add_argument
    add("--runs", default=HERE / "calibration_runs.csv", metavar="TABLE", help="the inputs, θ and output of each run")
    add("--at", metavar="TABLE", help="inputs at which to predict reality (from the runs' lowest to their highest)")
    add("--inputs", nargs="+", default=["x"], metavar="COLUMN", help="the columns of x (x)")
    add("--theta", default="theta", metavar="COLUMN", help="the column of θ in the runs (theta)")
    add("--response", default="y", metavar="COLUMN", help="the column of outputs, and of measurements (y)")
    add("--length", type=amount, default=0.5, help="η's length scale, as a share of each input's range (0.5)")
    add("--discrepancy-length", type=amount, default=0.3, help="the same for δ (0.3)")
    add("--discrepancy-sd", type=amount, default=0.3, help="the sd of δ, in the response's units (0.3)")
    add("--noise-sd", type=amount, default=0.1, help="the sd of ε, in the response's units (0.1)")
    return parser.parse_args(argv)


def emulate(runs, points, lengths):
    """η at some points (x, t). The runs enter in two halves, so that the second tests what the first taught."""
    inputs, outputs = runs[:, :-1], runs[:, -1]
    halves = dict(zip(["first runs", "later runs"], np.array_split(outputs, 2), strict=True))
    var = bl.kernel(np.vstack([inputs, points]), length=lengths, nugget=NUGGET)
    # Runs this close are correlated, so their plain variance would understate η's.
    errors = outputs - outputs.mean()
    var *= errors @ np.linalg.solve(var[: len(runs), : len(runs)], errors) / (len(runs) - 1)
    sizes = {name: len(half) for name, half in halves.items()} | {"simulator η": len(points)}
    arcs = [("first runs", "later runs"), *((name, "simulator η") for name in halves)]
    return bl.Diagram.from_joint(sizes, np.full(len(var), outputs.mean()), var, arcs).adjust(halves)


def calibrate(thetas, means, variances, discrepancy_var, noise_var, measured):
    """`means` and `variances` are the emulator's for each θ, at every input. The measured inputs come first."""
    joint = np.cov(np.column_stack([thetas, means]).T, bias=True)
    diagram = bl.Diagram()
    diagram.add_node("θ", mean=thetas.mean(), var=joint[0, 0])
    # What is unknown about θ adds to what the runs left unknown about η.
    var = joint[1:, 1:] + variances.mean(axis=0)
    diagram.add_node("simulator at θ", mean=means.mean(axis=0), var=var, cov={"θ": joint[1:, 0]})
    diagram.add_node("discrepancy δ", mean=np.zeros(len(var)), var=discrepancy_var)
    diagram.add_node("reality", coef={"simulator at θ": 1, "discrepancy δ": 1}, noise_var=0)
    diagram.add_node("field data", coef={"reality": np.eye(len(measured), len(var))}, noise_var=noise_var)
    return diagram.adjust({"field data": measured})


def analyse(options):
    names = [*options.inputs, options.theta, options.response]
    runs, field = read_matrix(options.runs, names), read_matrix(options.table, [*options.inputs, options.response])
    low, high = ranges(runs, names)
    if len(np.unique(runs, axis=0)) > len(np.unique(runs[:, :-1], axis=0)):
        raise bl.DataError("Two runs have the same inputs and θ, but differ. The simulator must be deterministic.")
    new = read_matrix(options.at, options.inputs) if options.at else np.linspace(low[:-2], high[:-2], 31)
    x, measured, span = np.vstack([field[:, :-1], new]), field[:, -1], (high - low)[:-1]
    thetas = low[-2] + span[-1] * (np.arange(THETAS) + 0.5) / THETAS

    def emulated(inputs, values):
        return emulate(runs, [[*point, theta] for theta in values for point in inputs], options.length * span)

    slices = [emulated(x, [theta])["simulator η"] for theta in thetas]
    means, variances = np.array([own.mean for own in slices]), np.array([own.var for own in slices])
    discrepancy_var = bl.kernel(x, length=options.discrepancy_length * span[:-1], var=options.discrepancy_sd**2)

    # History matching: for each θ, the worst miss of any measurement, against all that could explain it.
    allowed = variances.diagonal(axis1=1, axis2=2) + options.discrepancy_sd**2 + options.noise_sd**2
    misses = np.abs(measured - means[:, : len(field)]) / np.sqrt(allowed[:, : len(field)])
    return SimpleNamespace(
        options=options,
        x=x,
        measured=measured,
        thetas=thetas,
        implausibility=misses.max(axis=1),
        emulator=emulated(field[:, :-1], thetas[THETAS // 10 :: THETAS // 5]),
        calibrated=calibrate(thetas, means, variances, discrepancy_var, options.noise_sd**2, measured),
    )


def not_ruled_out(result):
    """The first and last θ of each plausible stretch."""
    edges = np.flatnonzero(np.diff(result.implausibility <= IMPLAUSIBLE, prepend=False, append=False))
    return list(zip(result.thetas[edges[::2]], result.thetas[edges[1::2] - 1], strict=True))


def describe(result):
    calibrated, eta = result.calibrated, result.emulator["simulator η"]
    theta, delta, reality = (calibrated[name] for name in ("θ", "discrepancy δ", "reality"))
    yield f"The runs cut the sd of η at the field inputs from {eta.prior_sd.mean():.2g} to {eta.sd.mean():.2g}."
    yield f"The field data resolve {theta.resolution:.0%} of θ, and {delta.element_resolutions.mean():.0%} of δ."
    yield f"θ: {theta.mean[0]:.3g} ± {theta.sd[0]:.2g}, from {theta.prior_mean[0]:.3g} ± {theta.prior_sd[0]:.2g}"
    stretches = ", ".join(f"{first:.3g} to {last:.3g}" for first, last in not_ruled_out(result))
    yield f"Not ruled out: {stretches or 'nothing, so the simulator or the stated variances are wrong'}"
    value, expected = calibrated.discrepancy
    yield f"The field data's squared distance from what the runs foretold is {value:.1f}, against {expected} expected."
    yield from map(str, [*result.emulator.warnings, *calibrated.warnings])
    yield f"\n{', '.join(result.options.inputs):>12}  {'reality':>16}  {'δ':>16}"
    for row in range(len(result.measured), len(result.x), 1 if result.options.at else 6):
        beliefs = (f"{node.mean[row]:.3g} ± {node.sd[row]:.2g}" for node in (reality, delta))
        yield "{:>12}  {:>16}  {:>16}".format(", ".join(f"{value:.3g}" for value in result.x[row]), *beliefs)


def pictures(result):
    yield "calibration-runs", result.emulator.draw(view="evidence", ring="elements", title="What the runs resolve")
    yield "calibration-field", result.calibrated.draw(ring="elements", title="What the field data then resolve")
    if len(inputs := result.options.inputs) == 1:
        readings = np.append(result.measured, np.full(len(result.x) - len(result.measured), np.nan))
        axes = {"x": result.x[:, 0], "x_label": inputs[0], "y_label": result.options.response}
        title = "Reality, from the runs alone and with the field data"
        yield "calibration-reality", result.calibrated.intervals(["reality"], observed=readings, title=title, **axes)


def main(argv=None):
    run(parse(argv), analyse, describe, pictures)


if __name__ == "__main__":
    main()
