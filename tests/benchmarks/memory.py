"""Peak resident memory, each job in a process of its own, with its imports and its input."""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

import workloads
from timing import duration, heading, row

LARGE = {"chain of 100,000": ("chain", 100_000), "tree of 100,000": ("tree", 100_000), "100² lattice": ("lattice", 100)}
PARTITION = 100_000


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def solve(tool, shape, size):
    work = getattr(workloads, shape)(size)
    if tool == "GTSAM":
        import peers

        peers.gtsam_solve(work, by_clique=shape == "lattice")
    else:
        import ours

        ours.solve(work)
    return peak_megabytes()


def partition(seed, names):
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(seed)
    values = rng.normal(size=(PARTITION, len(names)))
    return pd.DataFrame(np.where(rng.random(values.shape) < 0.2, np.nan, values), columns=names)


def on_a_cluster(rows):
    """The time, and the largest peak of any worker, to adjust a table that is never whole in memory."""
    import dask.dataframe as dd
    import ours
    from distributed import Client, LocalCluster

    work = workloads.scalars()
    table = dd.from_map(partition, range(rows // PARTITION), names=list(work.data))
    with (
        tempfile.TemporaryDirectory() as scratch,
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, local_directory=scratch
        ) as cluster,
        Client(cluster) as client,
    ):
        start = time.perf_counter()
        results = ours.build_one_by_one(work).adjust_many(table, nodes=work.hidden_names[:20])
        assert results["discrepancy"].count().compute() == rows
        return time.perf_counter() - start, max(client.run(peak_megabytes).values())


def in_a_fresh_process(job, *arguments):
    # A process inherits its parent's peak, so start from the fork server, which has done nothing.
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(job, *arguments).result()


def main():
    heading("Peak memory", "bldiagram", "GTSAM")
    for title, workload in LARGE.items():
        row(title, *(f"{in_a_fresh_process(solve, tool, *workload):.0f} MB" for tool in ("bldiagram", "GTSAM")))
    heading("Rows through Dask, on two workers", "Time", "Peak of a worker")
    for rows in (1_000_000, 10_000_000):
        seconds, peak = in_a_fresh_process(on_a_cluster, rows)
        row(f"{rows:,}", duration(seconds), f"{peak:.0f} MB")
