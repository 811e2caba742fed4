"""Make the simulated tables in this folder again: `python models/_simulate.py`."""

from pathlib import Path

import numpy as np
import pandas as pd

import bldiagram as bl

TRUE_THETA = 0.7
TRUE_PHI, TRUE_ETA = 0.75, 0.25
TRUE_DEMANDS = {"homes": 46, "school": 12, "farm": 21, "factory": 58, "well": 35}
METER_SDS = [1.5, 0.5, 1, 2, 1, 1.5, 2.5, 2, 2]  # in the order of true_flows


def spread_out(random, count, dimensions):
    """A Latin hypercube in the unit cube."""
    return np.array([(random.permutation(count) + random.random(count)) / count for _ in range(dimensions)])


def simulator(x, theta):
    return 10 * (1 - np.exp(-(0.5 + 2 * theta) * x)) + np.sin(5 * x)


def reality(x):
    return simulator(x, TRUE_THETA) + 0.3 * np.cos(6 * x)


def calibration_runs(random):
    x, theta = spread_out(random, 14, 2).round(3)
    return "y = 10 (1 - exp(-(0.5 + 2 theta) x)) + sin(5 x)", {"x": x, "theta": theta, "y": simulator(x, theta)}


def calibration_field(random):
    x = np.linspace(0.05, 0.75, 8)
    recipe = f"y = the simulator at theta = {TRUE_THETA} + 0.3 cos(6 x) + normal noise of sd 0.1"
    return recipe, {"x": x, "y": reality(x) + random.normal(0, 0.1, len(x))}


def simulators(random):
    x1, x2, x3 = spread_out(random, 28, 3).round(3)
    trend, wave, twist = 30 + 12 * x1 - 8 * x2, 4 * np.sin(7 * x3), 10 * (x1 - 0.5) * (x2 - x3)
    measured = trend + wave + twist + random.normal(0, 0.3, len(x1))
    measured[-4:] = np.nan
    outputs = {
        "coarse": 1.1 * trend + 2 * np.cos(9 * x2),
        "medium": trend + 0.7 * wave + 2,
        "fine": trend + wave + 0.8 * twist - 1.5 * x2,
    }
    recipe = "measured = a trend + a wave + an interaction + normal noise of sd 0.3; each simulator gets a part wrong"
    return recipe, {"x1": x1, "x2": x2, "x3": x3, **outputs, "measured": measured}


def failures(random):
    means = np.diff((np.arange(7) / TRUE_ETA) ** TRUE_PHI)
    counts = {f"month_{month}": random.poisson(mean, 48) for month, mean in enumerate(means, 1)}
    return f"Poisson counts with phi = {TRUE_PHI} and eta = {TRUE_ETA} months", {"unit": range(1, 49), **counts}


def kriging(random):
    sites = (spread_out(random, 20, 2).T * [100, 80]).round(1)
    root = np.linalg.cholesky(bl.kernel(sites, length=25, var=16, nugget=0.25))
    recipe = "a Gaussian field of mean 20 and sd 4 with a squared-exponential length of 25 + normal noise of sd 0.5"
    return recipe, {"x": sites[:, 0], "y": sites[:, 1], "value": 20 + root @ random.normal(size=len(sites))}


def true_flows():
    flows = dict(TRUE_DEMANDS)
    flows |= {"north": flows["homes"] + flows["school"], "south": flows["farm"] + flows["factory"]}
    flows["main"] = flows["north"] + flows["south"]
    return flows | {"river": flows["main"] - flows["well"]}


def meters(random):
    flows = true_flows()
    values = random.normal(list(flows.values()), METER_SDS) + [12 * (pipe == "south") for pipe in flows]
    recipe = "balanced flows + each meter's normal noise; south_meter reads 12 too high"
    return recipe, {"name": [f"{pipe}_meter" for pipe in flows], "value": np.round(values, 1)}


def tables():
    """Each file's name and text. Its first line says how it was made."""
    for seed, make in enumerate([calibration_runs, calibration_field, simulators, failures, kriging, meters], 1):
        recipe, columns = make(np.random.default_rng(seed))
        rows = pd.DataFrame(columns).round(4).to_csv(index=False, lineterminator="\n")
        yield f"{make.__name__}.csv", f"# Simulated by _simulate.py with seed {seed}: {recipe}\n{rows}"


if __name__ == "__main__":
    for name, text in tables():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
