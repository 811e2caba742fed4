"""What the scripts in this folder share: their first arguments, their tables, and how they end."""

import argparse
import sys
from pathlib import Path

import numpy as np

import bldiagram as bl

HERE = Path(__file__).parent


def arguments(description, table):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", nargs="?", default=HERE / table, help=f"your own table, in place of {table}")
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="save the pictures here")
    return parser


def amount(text):
    """An option's value that must be above 0."""
    if not 1e-100 < (value := float(text)) < 1e100:
        raise argparse.ArgumentTypeError(f"{text} is not a finite number above 0")
    return value


def read_matrix(table, names, may_be_empty=()):
    """The named columns of a table, side by side."""
    columns = bl.read_columns(table, names)
    if len(columns) < len(names):
        raise bl.DataError(f"Name each column once, but got {', '.join(names)}.")
    for name, column in columns.items():
        if not len(column):
            raise bl.DataError(f"{table} has no rows.")
        if name not in may_be_empty and np.isnan(column).any():
            raise bl.DataError(f"{table}: column {name!r} has an empty cell. Fill it in, or remove its row.")
        if (np.abs(column) > 1e100).any():
            raise bl.DataError(f"{table}: column {name!r} has values too large to square. Use larger units.")
    return np.column_stack(list(columns.values()))


def ranges(matrix, names):
    """The lowest and the highest value in each column."""
    low, high = matrix.min(axis=0), matrix.max(axis=0)
    if (low == high).any():
        raise bl.DataError(f"Column {names[np.argmax(low == high)]!r} must hold at least two different values.")
    return low, high


def run(options, analyse, describe, pictures):
    """Print the answer, and save its pictures if asked. Bad input ends in a message and status 1."""
    try:
        result = analyse(options)
        print(*describe(result), sep="\n")
        if options.output:
            options.output.mkdir(parents=True, exist_ok=True)
            for name, picture in pictures(result):
                picture.save(options.output / f"{name}.svg")
    except (bl.DiagramError, OSError) as error:
        sys.exit(f"Error: {error}")
