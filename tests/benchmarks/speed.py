"""Build and solve, against other tools. A row is printed only once the answers agree."""

from functools import partial

import numpy as np
import ours
import pandas as pd
import peers
import workloads
from timing import best_times, duration, heading, row

GTSAM = {"GTSAM": peers.gtsam_solve}
CHAIN_PEERS = GTSAM | {"statsmodels": peers.statsmodels_smooth}
BY_CLIQUE = {"GTSAM": partial(peers.gtsam_solve, by_clique=True)}
WORKLOADS = {
    "chain of 10,000": (partial(workloads.chain, 10_000), CHAIN_PEERS),
    "chain of 100,000": (partial(workloads.chain, 100_000), CHAIN_PEERS),
    "tree of 10,000": (partial(workloads.tree, 10_000), GTSAM),
    "tree of 100,000": (partial(workloads.tree, 100_000), GTSAM),
    "50² lattice": (partial(workloads.lattice, 50), BY_CLIQUE),
    "100² lattice": (partial(workloads.lattice, 100), BY_CLIQUE),
    "size 500 with a child of 2,000": (
        partial(workloads.dense, 500, 2000),
        GTSAM | {"Cholesky": peers.cholesky_by_hand},
    ),
}


def as_arrays(work, answer):
    if isinstance(answer, pd.DataFrame):
        return answer.filter(like=" mean").to_numpy(), answer.filter(like=" sd").to_numpy() ** 2
    return peers.pgmpy_arrays(work, answer) if isinstance(answer, list) else answer


def race(title, work, job, rivals):
    answer = as_arrays(work, job())
    for rival in rivals.values():
        for mine, theirs in zip(answer, as_arrays(work, rival()), strict=True):
            np.testing.assert_allclose(mine, np.reshape(theirs, mine.shape), rtol=1e-6, atol=1e-6)
    own, *others = best_times(job, *rivals.values())
    versus = [f"{name} {duration(time)} (**{time / own:.2f}×**)" for name, time in zip(rivals, others, strict=True)]
    row(title, duration(own), "; ".join(versus))


def main():
    heading("Workload", "bldiagram", "Peer (its time over ours)")
    for title, (make, rivals) in WORKLOADS.items():
        work = make()
        race(title, work, partial(ours.solve, work), {name: partial(rival, work) for name, rival in rivals.items()})

    work = workloads.scalars()
    gtsam, one_row = partial(peers.gtsam_scalars, work), pd.DataFrame([work.data])
    rivals = {"GTSAM": gtsam, "pgmpy": partial(peers.pgmpy_cases, work, one_row)}
    race("150 scalars, one by one", work, lambda: ours.answer(ours.build_one_by_one(work), work), rivals)
    diagram = ours.build_one_by_one(work)
    diagram.adjust(dict.fromkeys(work.data, 0.5))
    race("the same, with new values", work, partial(ours.answer, diagram, work), {"GTSAM": gtsam})

    table = pd.DataFrame(work.rng.normal(size=(10_000, len(work.data))), columns=list(work.data))
    for title, cases in [("one pattern", table), ("a fifth missing", table.mask(work.rng.random(table.shape) < 0.2))]:
        race(
            f"the same on 10,000 rows, {title}",
            work,
            lambda cases=cases: ours.build_one_by_one(work).adjust_many(cases, nodes=work.hidden_names),
            {"pgmpy": partial(peers.pgmpy_cases, work, cases)},
        )
