"""Whole processes, and the reading and writing of files, each against a yardstick from the same run."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from timing import best_times, duration, heading, row

import bldiagram as bl
from bldiagram.files import schema
from bldiagram.files.data import read_cases
from bldiagram.files.frames import write_table

MODELS = Path(__file__).parent.parent.parent / "models"


def compare(job, ours, yardstick, theirs, target="", rounds=5):
    mine, other = best_times(ours, theirs, seconds=1, least=rounds)
    return job, duration(mine), yardstick, duration(other), f"{mine / other:.2f}", target


def python(*arguments):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return lambda: subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, capture_output=True, env=environment
    )


def processes(folder):
    scipy = ("import scipy.linalg", python("-c", "import scipy.linalg"), "≤ 1")
    yield compare("import bldiagram", python("-c", "import bldiagram"), *scipy)
    yield compare("bldiagram --help", python("-m", "bldiagram", "--help"), *scipy)
    yield compare("bldiagram adjust nile.yaml", python("-m", "bldiagram", "adjust", MODELS / "nile.yaml"), *scipy[:2])
    draw = python("-m", "bldiagram", "draw", MODELS / "glucose.yaml", "-o", folder / "glucose.svg")
    yield compare(
        "bldiagram draw glucose.yaml", draw, "import pgmpy.models", python("-c", "import pgmpy.models"), "< 1", 3
    )


def random_tree(count, size):
    rng = np.random.default_rng(0)
    diagram, names = bl.Diagram(), [f"x{i}" for i in range(count)]
    roots = rng.normal(size=(count - 1, size, size))
    diagram.add_node(names[0], mean=np.zeros(size), var=1)
    diagram.add_nodes(
        names[1:],
        [[names[parent]] for parent in rng.integers(np.arange(1, count))],
        coef=rng.normal(size=(count - 1, 1, size, size)) / size,
        intercept=rng.normal(size=(count - 1, size)),
        noise_var=roots @ roots.transpose(0, 2, 1) + np.eye(size),
    )
    return diagram


def loading(what, path, target, rounds):
    theirs = ("json.loads, then the schema", lambda: schema.adapter().validate_python(json.loads(path.read_text())))
    return compare(f"load JSON, {what}", lambda: bl.load(path), *theirs, target, rounds)


def model_files(folder):
    for count, size in ((10_000, 1), (10_000, 3), (100_000, 1)):
        path = folder / "tree.json"
        random_tree(count, size).save(path)
        yield loading(f"{count:,} nodes of size {size}", path, *(("≤ 2", 7) if count == 10_000 else ("", 2)))
    # Scalars are the least work for the schema, so these two are the hardest cases.
    backwards = dict(reversed(random_tree(10_000, 1).to_dict()["nodes"].items()))
    by_moments = {"x0": {"mean": 0.5, "var": 1.5}}
    for i, number in enumerate(np.random.default_rng(0).random(9_999).tolist(), 1):
        by_moments[f"x{i}"] = {"mean": number, "var": 1 + number, "cov": {f"x{i // 2}": number}}
    for how, nodes in (("children first", backwards), ("by moments", by_moments)):
        path.write_text(json.dumps({"nodes": nodes}))
        yield loading(f"10,000 nodes of size 1, {how}", path, "≤ 2", 7)
    path, tree = folder / "tree.yaml", random_tree(10_000, 1)
    content = tree.to_dict()
    theirs = ("PyYAML, in C", lambda: yaml.dump(content, Dumper=yaml.CSafeDumper))
    yield compare("save YAML, 10,000 nodes", lambda: tree.save(path), *theirs, rounds=2)
    theirs = ("PyYAML, in C", lambda: yaml.load(path.read_text(), yaml.CSafeLoader))
    yield compare("load YAML, 10,000 nodes", lambda: bl.load(path), *theirs, rounds=2)


def repeats(folder):
    (folder / "nile.yaml").write_text((MODELS / "nile.yaml").read_text())
    for years in (5_000, 50_000):
        pd.DataFrame({"year": range(years), "volume": np.arange(years) % 977}).to_csv(folder / "nile.csv", index=False)
        bl.load(folder / "nile.yaml").save(folder / "nile.json")
        yield compare(
            f"load a repeat of {2 * years:,} nodes",
            lambda: bl.load(folder / "nile.yaml"),
            "the same, written out as JSON",
            lambda: bl.load(folder / "nile.json"),
            rounds=2,
        )


def tables(folder):
    model = random_tree(10, 1)._model
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(100_000, 10)), columns=model.names)
    path, small = folder / "cases.csv", frame[:10_000].copy()
    theirs = ("pandas", lambda: frame.to_csv(path, index=False))
    yield compare("write CSV, 100,000 × 10", lambda: write_table(frame, path), *theirs, rounds=2)
    theirs = ("pandas", lambda: pd.read_csv(path))
    yield compare("read CSV, 100,000 × 10", lambda: read_cases(path, model), *theirs, rounds=2)
    yield compare(
        "cases in a DataFrame, 10,000 × 10", lambda: read_cases(small, model), "a copy", small.copy, rounds=50
    )
    book = folder / "cases.xlsx"
    theirs = ("pandas", lambda: small[:2000].to_excel(book, index=False))
    yield compare("write xlsx, 2,000 × 10", lambda: write_table(small[:2000], book), *theirs, rounds=2)
    yield compare(
        "read xlsx, 2,000 × 10", lambda: read_cases(book, model), "pandas", lambda: pd.read_excel(book), rounds=2
    )


def main():
    heading("Job", "Time", "Yardstick", "Its time", "Ratio", "Target")
    with tempfile.TemporaryDirectory() as folder:
        for part in (processes, model_files, repeats, tables):
            for cells in part(Path(folder)):
                row(*cells)
