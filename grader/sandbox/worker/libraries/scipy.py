"""SciPy's sparse matrices and arrays."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from scipy import sparse

from .. import arrays
from . import Comparer, LibraryType, Support, array_of, take_over

_FORMATS = "bsr coo csc csr dia dok lil".split()
_MOST_ENTRIES_SHOWN = 200


def _parts(matrix: Any) -> list[Any]:
    entries, is_matrix = matrix.tocoo(), isinstance(matrix, sparse.spmatrix)
    places = [np.array(axis, np.int64) for axis in entries.coords]
    return [matrix.format, is_matrix, list(map(int, matrix.shape)), np.array(entries.data), places]


def _build(form: str, is_matrix: bool, shape: list[int], data: Any, places: list[Any]) -> Any:
    if form not in _FORMATS or not 0 <= min(shape) <= max(shape) <= arrays.LONGEST_AXIS:
        raise ValueError("not a sparse matrix")
    # Only this format's constructor checks that every place is within the shape.
    kind = sparse.coo_matrix if is_matrix else sparse.coo_array
    axes = tuple(array_of(axis, "i") for axis in places)
    return kind((array_of(data, "biufc"), axes), tuple(shape)).asformat(form)


def _dense(matrix: Any) -> Any:
    return matrix.toarray() if math.prod(matrix.shape) <= arrays.LONGEST_AXIS else None


def _mismatch(got: Any, expected: Any, compare: Comparer) -> str | None:
    if not sparse.issparse(got) or got.ndim != 2:
        return "it should be sparse" if (dense := _dense(expected)) is None else compare(got, dense)
    if got.shape != expected.shape:
        return f"the shape should be {expected.shape}, not {got.shape}"
    ours, theirs = (sparse.csr_array(each) for each in (got, expected))
    rows, columns = (ours != theirs).nonzero()
    if not len(rows) or not compare(ours[rows, columns], theirs[rows, columns]):
        return None
    for row, column, *pair in zip(
        rows, columns, ours[rows, columns], theirs[rows, columns], strict=True
    ):
        if difference := compare(*pair):
            return f"entry [{row}, {column}]{difference.removeprefix('it')}"
    return None


def _show(matrix: Any, show: Callable[[Any], str]) -> str:
    name = type(matrix).__name__
    if max(math.prod(matrix.shape), *matrix.shape) > _MOST_ENTRIES_SHOWN:
        return f"<{name} of shape {matrix.shape}, with {matrix.nnz:,} entries>"
    return f"sparse.{name}({show(matrix.toarray())})"


def _warm_up() -> None:
    for name in "linalg optimize spatial special stats".split():
        import_module(f"scipy.{name}")
    import_module("scipy.linalg").blas.dgemm(1, np.ones((200, 200)), np.ones((200, 200)))


SUPPORT = Support(
    (
        LibraryType(
            "scipy.sparse",
            (sparse.spmatrix, sparse.sparray),
            _parts,
            _build,
            _show,
            _dense,
            _mismatch,
            take_over,
        ),
    ),
    _warm_up,
)
