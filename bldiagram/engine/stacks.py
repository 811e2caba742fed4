"""Linear algebra on stacks of matrices.

Many small matrices are worked on entry by entry, each NumPy call running along the whole stack. Few or large ones
go to LAPACK. This module alone makes that choice.
"""

from functools import lru_cache

import numpy as np
from scipy.linalg import blas, lapack

from bldiagram.engine.arrays import Bools, Floats, Ints

_UNDERFLOW = 1e-152  # the square of a smaller norm has lost its digits
_POOR_PIVOT = 1e-3
_WELL_CONDITIONED = 20


def as_stack(matrices: Floats) -> Floats:
    """From NumPy's layout, where the first axis runs over the matrices."""
    return np.ascontiguousarray(matrices.transpose(1, 2, 0))


def as_matrices(stack: Floats) -> Floats:
    return np.ascontiguousarray(stack.transpose(2, 0, 1))


def transposed(stack: Floats) -> Floats:
    return stack.swapaxes(0, 1)


def diagonal(stack: Floats) -> Floats:
    """A view of the diagonals, which can be written to."""
    view: Floats = np.einsum("iib->ib", stack)
    return view


def identity(size: int, count: int) -> Floats:
    stack = np.zeros((size, size, count))
    diagonal(stack)[:] = 1
    return stack


def row_norms(stack: Floats) -> Floats:
    norms: Floats = np.sqrt(np.einsum("ijb,ijb->ib", stack, stack))
    return norms


def apply(stack: Floats, vectors: Floats) -> Floats:
    """Each matrix times its vector."""
    result: Floats = np.einsum("ijb,jb->ib", stack, vectors)
    return result


def _entrywise_product(rows: int, inner: int, columns: int, count: int) -> bool:
    work = rows * inner * columns
    return work <= 100 or (count >= 8 and work <= 5 * (rows * inner + inner * columns + rows * columns))


def product(left: Floats, right: Floats) -> Floats:
    if _entrywise_product(*left.shape[:2], *right.shape[1:]):
        result: Floats = np.einsum("ijb,jkb->ikb", left, right)
        return result
    return (as_matrices(left) @ as_matrices(right)).transpose(1, 2, 0)


def gram(root: Floats) -> Floats:
    """The variance of which this is a root."""
    rows, inner, count = root.shape
    if _entrywise_product(rows, inner, rows, count):
        return product(root, transposed(root))
    matrices = as_matrices(root)
    return (matrices @ matrices.transpose(0, 2, 1)).transpose(1, 2, 0)


def solve_triangular(triangle: Floats, right: Floats, *, lower: bool) -> Floats:
    """`triangle⁻¹ · right`. Only the triangle's own half is read."""
    size, _, count = triangle.shape
    if not right.size:
        return right.copy()
    if size == 1:
        return right / triangle
    if size == 2 or size <= min(count, 16):
        solved = np.array(right, order="C")
        for i in range(size) if lower else reversed(range(size)):
            done = slice(i) if lower else slice(i + 1, size)
            if i != (0 if lower else size - 1):
                solved[i] -= np.einsum("jb,jkb->kb", triangle[i, done], solved[done])
            solved[i] /= triangle[i, i]
        return solved
    # Row-major matrices are their own transposes to BLAS, so solve the transposed system in place.
    solved = np.array(right.transpose(2, 0, 1), order="C")
    for matrix, target in zip(triangle.transpose(2, 0, 1), solved, strict=True):
        if matrix.flags.f_contiguous:
            blas.dtrsm(1.0, matrix, target.T, side=1, lower=lower, trans_a=1, overwrite_b=True)
        else:
            blas.dtrsm(1.0, matrix.T, target.T, side=1, lower=not lower, overwrite_b=True)
    return solved.transpose(1, 2, 0)


def cholesky(var: Floats) -> Floats:
    """Lower triangular roots of symmetric matrices. One that is not positive definite has NaN or 0 on its diagonal.

    The route depends on size alone, so a matrix gives the same bits whatever it is stacked with.
    """
    size = len(var)
    if size > 8:
        roots = np.array(var.transpose(2, 0, 1), order="C")
        for root in roots:
            if lapack.dpotrf(root.T, lower=True, overwrite_a=True)[1]:
                root[:] = np.nan
        return roots.transpose(2, 1, 0)
    root = np.array(var, order="C")
    with np.errstate(all="ignore"):
        for k in range(size):
            root[k:, k] /= np.sqrt(root[k, k])
            if k + 1 < size:
                root[k + 1 :, k + 1 :] -= root[k + 1 :, k, None] * root[k + 1 :, k]
                root[k, k + 1 :] = 0
    return root


def triangularise(stack: Floats, columns: int, heights: Ints) -> Floats:
    """Reflect rows until the first `columns` are upper triangular. The stack may be overwritten.

    Rows are swapped so that a light row never serves as pivot for a heavy one, which would round it away: that is
    what keeps vague priors and precise readings apart. Rows from a member's height on must be zero, and stay so.
    """
    rows, width, count = stack.shape
    columns = min(columns, rows - 1)
    if columns <= 0:
        return stack
    if rows * width <= 640 and count >= 2 * columns:
        return _reflect(stack, columns, swap=True)
    flipped = np.array(stack.transpose(2, 1, 0), order="C")
    for matrix, height in zip(flipped.transpose(0, 2, 1), heights.tolist(), strict=True):
        if height > max(2 * width, 1000) and _by_cholesky(matrix):
            continue
        # Gaussian elimination picks much the same rows, and unlike QR it is offered with row pivoting.
        swaps = lapack.dgetrf(matrix[:height, :columns])[1]
        lapack.dlaswp(matrix, swaps, overwrite_a=True)
        _qr_in_place(matrix)
    return _upper_part(flipped)


def squared_up(root: Floats) -> Floats:
    """A square root of the same variance. The argument may be overwritten."""
    size, width, count = root.shape
    if width <= size:
        return root if width == size else np.concatenate([root, np.zeros((size, size - width, count))], axis=1)
    if size * width <= 300 and count >= 12 * size:
        return transposed(_reflect(transposed(root), size, swap=False)[:size])
    if size > 64:
        flipped = as_matrices(root)
        for matrix in flipped:
            _qr_in_place(matrix.T)
    else:
        flipped = np.linalg.qr(root.transpose(2, 1, 0), mode="raw")[0]
    return transposed(_upper_part(flipped))


def _by_cholesky(matrix: Floats) -> bool:
    """Put R at the top of a tall matrix at a third of QR's cost, if its columns are far enough from dependent."""
    square = matrix.T @ matrix
    upper, failed = lapack.dpotrf(square)
    if failed or not np.abs(lapack.dtrtri(upper / np.sqrt(square.diagonal()))[0]).max() < _WELL_CONDITIONED:
        return False
    matrix[: len(upper)] = upper
    return True


def _qr_in_place(matrix: Floats) -> None:
    least = min(matrix.shape)
    if least > 80:
        lapack.dgeqrt(32 if least > 300 else 16, matrix, overwrite_a=True)
    else:
        lapack.dgeqrf(matrix, overwrite_a=True)


def _upper_part(flipped: Floats) -> Floats:
    """The stack of R factors in LAPACK's output."""
    rows = min(flipped.shape[1:])
    upper: Floats = flipped[:, :, :rows].transpose(2, 1, 0) * _on_or_above(rows, flipped.shape[1])
    return upper


@lru_cache(maxsize=32)
def _on_or_above(rows: int, columns: int) -> Bools:
    return ~np.tri(rows, columns, -1, dtype=bool)[:, :, None]


def _reflect(stack: Floats, columns: int, *, swap: bool) -> Floats:
    """Householder's QR, along the whole stack at once."""
    for k in range(columns):
        block = stack[k:, k:]
        column, rest = block[:, 0], block[:, 1:]
        norm = np.sqrt(np.einsum("ib,ib->b", column, column))
        if swap and len(poor := np.flatnonzero(np.abs(column[0]) < _POOR_PIVOT * norm)):
            best = np.abs(column[:, poor]).argmax(axis=0)
            block[0, :, poor], block[best, :, poor] = block[best, :, poor], block[0, :, poor]
        live = norm > _UNDERFLOW
        norm = np.copysign(norm, column[0])
        if rest.size:
            mirror = column / np.where(live, norm, np.inf)
            mirror[0] += live
            weights = np.einsum("ib,ijb->jb", mirror, rest)
            weights /= np.maximum(mirror[0], 1)
            rest -= mirror[:, None] * weights
        column[0], column[1:] = -norm, 0
    return stack
