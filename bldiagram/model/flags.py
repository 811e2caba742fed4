"""Warnings, in plain sentences."""

import numpy as np

from bldiagram.engine.steps import Measures
from bldiagram.errors import listing
from bldiagram.model.passes import Passes
from bldiagram.model.records import Flag


def find_flags(passes: Passes) -> list[Flag]:
    """Flagged residuals and samples, and one entry for each flagged stage, worst first."""
    if passes.end == passes.start:
        return []
    residuals = Measures(*passes.residual_table.T)
    flags = [
        _residual_flag(passes, node, float(residuals.size_ratio[node]))
        for node in np.flatnonzero(residuals.warning).tolist()
    ]
    flags += sample_flags(passes)
    for stage, table in zip(passes.evidence.stages[passes.start :], passes.stage_table.transpose(1, 2, 0), strict=True):
        steps = Measures(*table)
        if len(flagged := np.flatnonzero(steps.warning)):
            worst = flagged[steps.size_ratio[flagged].round(9).argmax()]
            name, ratio, others = passes.model.names[worst], float(steps.size_ratio[worst]), len(flagged) - 1
            also = f", and surprised {others:,} other node{'s' * (others > 1)} too" if others else ""
            message = f"Stage {stage.name!r} changed beliefs about {name!r} {_times(ratio)}{also}."
            flags.append(Flag("stage", name, stage.name, ratio, message))
    return sorted(flags, key=lambda flag: -float(f"{flag.size_ratio:.9g}"))


def sample_flags(passes: Passes) -> list[Flag]:
    """Samples whose members scatter too widely about their own mean, by the rule for steps with every λ = 1."""
    flags = []
    for node, (value, expected) in passes.within_samples.items():
        if expected and value**0.5 > expected**0.5 + 2:
            name, ratio = passes.model.names[node], value / expected
            message = f"The members of {name!r} stray from their mean {_times(ratio)}. Check them and their variance."
            flags.append(Flag("sample", name, "sample", ratio, message))
    return flags


def _residual_flag(passes: Passes, node: int, ratio: float) -> Flag:
    model, network = passes.model, passes.model.network
    name = model.names[node]
    parents = [model.names[parent] for parent in network.parents[slice(*network.parent_starts[node : node + 2])]]
    if not np.isnan(passes.evidence.values[slice(*network.starts[node : node + 2])]).all():
        forecast = "what the rest of the evidence suggests" if parents else "its prior"
        message = f"The reading of {name!r} strays from {forecast} {_times(ratio)}. Check the value and its variance."
    elif parents:
        link = f"The link from {listing(parents, 3)} to {name!r} looks broken"
        message = f"{link}: the data moved its noise {_times(ratio)}."
    else:
        message = f"The prior for {name!r} looks wrong: the data moved it {_times(ratio)}."
    return Flag("residual", name, "residual", ratio, message)


def _times(ratio: float) -> str:
    def figure(value: float) -> str:
        return f"{value:.1f}" if value < 100 else f"{value:,.0f}" if value < 1e6 else f"{value:.2g}"

    return f"{figure(ratio**0.5)} times as far as expected (size ratio {figure(ratio)})"
