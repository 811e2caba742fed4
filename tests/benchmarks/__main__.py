"""Run the benchmarks, or those named: `python tests/benchmarks [speed memory ...]`."""

import os
import sys
from importlib import import_module

SECTIONS = ("speed", "shapes", "memory", "interfaces", "drawing", "hard_inputs")

if __name__ == "__main__":
    # One BLAS thread for every tool, set before any of them is imported.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"There is no benchmark {min(unknown)!r}. Choose from: {', '.join(SECTIONS)}.")
    for section in sys.argv[1:] or SECTIONS:
        import_module(section).main()
