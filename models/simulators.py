"""Combining simulators of unequal quality with measurements

    reality = Σ weight · simulator + discrepancy(inputs)        measured = reality + noise

No simulator is favoured beforehand. The discrepancy is an offset, a linear trend and a squared-exponential process.
Its prior and the noise's are fitted to the measurements, and fitted again whenever one is left out to be forecast.

The table has a row for each setting of the inputs, with every simulator's output there. Rows with no measurement are
predicted. The bundled table is simulated.
"""

from types import SimpleNamespace

import numpy as np
from _script import arguments, ranges, read_matrix, run
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

import bldiagram as bl

WEIGHT_SD = 0.5
FEWEST_MEASUREMENTS = 6
MOST_FOLDS = 40  # beyond this many measurements, several are left out at a time


def parse(argv=None):
    parser = arguments(__doc__, "simulators.csv")
    add = parser.add_argument
    add("--inputs", nargs="+", default=["x1", "x2", "x3"], metavar="COLUMN", help="the inputs (x1 x2 x3)")
    add("--simulators", nargs="+", default=["coarse", "medium", "fine"], metavar="COLUMN", help="(coarse medium fine)")
    add("--measured", default="measured", metavar="COLUMN", help="the measurements (measured)")
    return parser.parse_args(argv)


def discrepancy_var(x, trend_sd, smooth_sd, length):
    return trend_sd**2 * x @ x.T + bl.kernel(x, length=length, var=smooth_sd**2)


def fit_scales(x, errors, known_var, unit):
    """The discrepancy's two sds and its length, and the noise's sd, that make the errors likeliest if Gaussian."""
    units = np.array([unit, unit, 1, unit])

    def cost(logs):
        *scales, noise_sd = units * np.exp(logs)
        factor = cho_factor(known_var + discrepancy_var(x, *scales) + noise_sd**2 * np.eye(len(x)))
        return errors @ cho_solve(factor, errors) / 2 + np.log(factor[0].diagonal() / unit).sum()

    bounds = np.log([(1e-3, 10), (1e-3, 10), (0.3, 10), (1e-3, 10)])
    return units * np.exp(minimize(cost, np.log([0.3, 0.3, 1, 0.1]), bounds=bounds, tol=1e-6).x)


def combine(x, outputs, measured):
    """Adjust by the measurements that are not NaN. With no simulators, this is the field data alone."""
    seen = ~np.isnan(measured)
    unit = measured[seen].std() or 1.0
    for name, output in outputs.items():
        if output.std() > 100 * unit:
            raise bl.DataError(f"{name!r} varies over 100 times as much as the measurements. Give them the same units.")
    centred = {f"weight of {name}": output - output.mean() for name, output in outputs.items()}
    average = sum(centred.values(), np.zeros(len(x))) / max(len(centred), 1)
    offset = (measured - average)[seen].mean()
    known_var = unit**2 + sum(WEIGHT_SD**2 * np.outer(own[seen], own[seen]) for own in centred.values())
    *scales, noise_sd = fit_scales(x[seen], (measured - average - offset)[seen], known_var, unit)

    diagram = bl.Diagram("Simulators combined with measurements")
    for name in centred:
        diagram.add_node(name, mean=1 / len(centred), sd=WEIGHT_SD)
    diagram.add_node("discrepancy", mean=np.full(len(x), offset), var=unit**2 + discrepancy_var(x, *scales))
    diagram.add_node("reality", coef=centred | {"discrepancy": 1}, noise_var=0)
    diagram.add_node("measured", coef={"reality": 1}, noise_sd=noise_sd)
    return diagram.adjust({"measured": measured})


def forecasts(x, outputs, measured):
    """Each measurement's mean and sd, from a fit that never saw it."""
    mean, sd = np.full((2, len(x)), np.nan)
    seen = np.flatnonzero(~np.isnan(measured))
    for fold in range(min(len(seen), MOST_FOLDS)):
        others, left_out = measured.copy(), seen[fold::MOST_FOLDS]
        others[left_out] = np.nan
        forecast = combine(x, outputs, others)["measured"]
        mean[left_out], sd[left_out] = forecast.mean[left_out], forecast.sd[left_out]
    return mean, sd


def analyse(options):
    names = [*options.inputs, *options.simulators, options.measured]
    table = read_matrix(options.table, names, may_be_empty=[options.measured])
    inputs, measured = table[:, : len(options.inputs)], table[:, -1]
    if (count := np.isfinite(measured).sum()) < FEWEST_MEASUREMENTS:
        raise bl.DataError(f"Fitting the scales takes {FEWEST_MEASUREMENTS} measurements, but there are {count}.")
    ranges(inputs, options.inputs)
    # The mean squared distance from the centre is 1, however many inputs there are.
    x = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0) / np.sqrt(inputs.shape[1])
    outputs = dict(zip(options.simulators, table[:, len(options.inputs) : -1].T, strict=True))

    mean, sd = forecasts(x, outputs, measured)
    rivals = {"all combined": mean, "field data alone": forecasts(x, {}, measured)[0]}
    for name, output in outputs.items():
        gaps = measured - output
        rivals |= {f"{name}, raw": output, f"{name}, less its bias": output + (np.nansum(gaps) - gaps) / (count - 1)}
    return SimpleNamespace(
        analysis=combine(x, outputs, measured),
        errors={name: np.sqrt(np.nanmean((measured - forecast) ** 2)) for name, forecast in rivals.items()},
        covered=(np.abs(measured - mean) <= 2 * sd).sum(),
        count=count,
    )


def describe(result):
    analysis, reality = result.analysis, result.analysis["reality"]
    way = "one at a time" if result.count <= MOST_FOLDS else f"in {MOST_FOLDS} folds"
    yield f"Root mean square error, leaving measurements out {way}:"
    yield from (f"  {name:24}{error:8.3g}" for name, error in result.errors.items())
    yield f"{result.covered} of {result.count} measurements lie within 2 sd of their combined forecast."
    for name in filter(lambda name: name.startswith("weight of "), analysis):
        yield f"The {name} is {analysis[name].mean[0]:.2f} ± {analysis[name].sd[0]:.2f}."
    for row in np.flatnonzero(~analysis["measured"].observed):
        yield f"Reality at setting {row + 1} is {reality.mean[row]:.4g} ± {reality.sd[row]:.2g}."


def pictures(result):
    yield "simulators", result.analysis.draw(ring="elements", direction="down")


def main(argv=None):
    run(parse(argv), analyse, describe, pictures)


if __name__ == "__main__":
    main()
