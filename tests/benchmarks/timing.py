"""Timing rivals in turn, and printing Markdown tables."""

import gc
import time


def best_times(*jobs, seconds=3.0, least=3):
    """The best time of each job. They take turns, so that a busy moment falls on all alike."""
    best, rounds, stop = [float("inf")] * len(jobs), 0, time.perf_counter() + seconds
    while rounds < least or (time.perf_counter() < stop and rounds < 200):
        for i, job in enumerate(jobs):
            if best[i] > 0.05:
                gc.collect()
            start = time.perf_counter()
            job()
            best[i] = min(best[i], time.perf_counter() - start)
        rounds += 1
    return best


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def heading(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
