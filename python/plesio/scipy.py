"""A stand-in for `scipy.spatial.cKDTree` and `KDTree`, for Euclidean distances in up to three axes.

The arguments that only choose SciPy's algorithm are ignored, `eps` and `workers` among them.
"""

import math
from typing import Any

import numpy as np

from . import _native
from ._frameworks import Array
from ._index import Tree


def _check_metric(p: float) -> None:
    if p != 2:
        raise NotImplementedError(f"p is {p}, but Plesio has only the Euclidean distance, p=2")


def _real(values: Array) -> Array:
    array = np.asarray(values)
    if array.dtype.kind == "c":
        raise TypeError("a tree takes no complex data")
    return array


def _in_plane(array: Array) -> Array:
    """A line is searched as the first axis of a plane."""
    return array if array.shape[-1] > 1 else np.concatenate([array, np.zeros_like(array)], -1)


def _radius(r: float) -> float:
    """SciPy takes radii whose squares overflow."""
    return math.inf if r > 1e150 else r


class cKDTree:
    """It has `query`, `query_ball_point`, `query_ball_tree` and `query_pairs`."""

    _index_type: type = int

    def __init__(
        self,
        data: Array,
        leafsize: int = 16,
        compact_nodes: bool = True,
        copy_data: bool = False,
        balanced_tree: bool = True,
        boxsize: Array = None,
    ) -> None:
        data = _real(data)
        self.data = (np.array if copy_data else np.asarray)(data, dtype=float)
        if self.data.ndim != 2:
            raise ValueError(f"data must be of shape (n, m), but is of {self.data.shape}")
        self.n, self.m = self.data.shape
        if not 0 < self.m <= 3:
            raise NotImplementedError(f"data has {self.m} dimensions, but Plesio has 1 to 3")
        self.leafsize = leafsize
        self.boxsize = None if boxsize is None else np.broadcast_to(boxsize, self.m).astype(float)
        box = None if self.boxsize is None else _in_plane(self.boxsize)
        self._tree = Tree(_in_plane(self.data), box, None if box is None else box > 0)

    def __reduce__(self) -> tuple[type["cKDTree"], tuple[Any, ...]]:
        return type(self), (self.data, self.leafsize, True, False, True, self.boxsize)

    def __getattr__(self, name: str) -> Any:
        if name in ("count_neighbors", "indices", "size", "sparse_distance_matrix", "tree"):
            raise NotImplementedError(f"Plesio's stand-in has no {name}")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    @property
    def mins(self) -> Array:
        return self.data.min(axis=0)

    @property
    def maxes(self) -> Array:
        return self.data.max(axis=0)

    def _queries(self, x: Array) -> tuple[Array, tuple[int, ...]]:
        """As rows, and the shape that they came in."""
        x = _real(x)
        if x.shape[-1:] != (self.m,):
            raise ValueError(f"x must consist of vectors of length {self.m}, but is of {x.shape}")
        return _in_plane(x.reshape(-1, self.m)), x.shape[:-1]

    def query(
        self,
        x: Array,
        k: Array = 1,
        eps: float = 0,
        p: float = 2,
        distance_upper_bound: float = math.inf,
        workers: int = 1,
    ) -> tuple[Array, Array]:
        """The distances and indices of the nearest. A missing one has infinity and `n`."""
        _check_metric(p)
        if k is None:
            raise ValueError("k must be an integer or a sequence of them")
        queries, shape = self._queries(x)
        ranks = None if isinstance(k, (int, np.integer)) else np.asarray(k) - 1
        most = k if ranks is None else int(ranks.max()) + 1
        bound = max(_radius(distance_upper_bound), 1e-150)
        indices, distances = self._tree.nearest(queries, most, bound, strict=True)
        if distance_upper_bound <= 0:
            indices[:], distances[:] = -1, math.inf
        if bound < math.inf or most > self.n:
            indices[indices < 0] = self.n
        if ranks is not None:
            indices, distances = indices[:, ranks], distances[:, ranks]
        if ranks is not None or k != 1:
            shape += indices.shape[1:]
        if not shape:
            return distances.item(), self._index_type(indices.item())
        return distances.reshape(shape), indices.reshape(shape)

    def query_ball_point(
        self,
        x: Array,
        r: Array,
        p: float = 2,
        eps: float = 0,
        workers: int = 1,
        return_sorted: bool | None = None,
        return_length: bool = False,
    ) -> Any:
        """For each point a list of the indices within `r`, or their number."""
        _check_metric(p)
        queries, shape = self._queries(x)
        radius = _radius(r) if isinstance(r, (int, float)) else np.broadcast_to(r, shape).ravel()
        if return_length:
            return self._tree.count(queries, radius).reshape(shape)[()]
        if not shape:
            (j,) = self._tree.within("j", queries, radius)
            return (np.sort(j) if return_sorted else j).tolist()
        i, j = self._tree.within("ij", queries, radius)
        rows = _native.rows_as_lists(
            i, j, len(queries), return_sorted is None or bool(return_sorted)
        )
        return np.fromiter(rows, object, len(queries)).reshape(shape)

    def query_ball_tree(self, other: "cKDTree", r: float, p: float = 2, eps: float = 0) -> Any:
        """For each point of this tree a list of those of the `other` within `r`."""
        return other.query_ball_point(self.data, r, p).tolist()

    def query_pairs(self, r: float, p: float = 2, eps: float = 0, output_type: str = "set") -> Any:
        """The pairs (i, j) with i < j within `r`, as a set or as the rows of an array."""
        _check_metric(p)
        if output_type not in ("set", "ndarray"):
            raise ValueError(f"output_type must be 'set' or 'ndarray', but is {output_type!r}")
        if output_type == "ndarray":
            return self._tree.within("P", None, _radius(float(r)), half=True)[0]
        i, j = self._tree.within("ij", None, _radius(float(r)), half=True)
        return set(zip(i.tolist(), j.tolist(), strict=True))


class KDTree(cKDTree):
    """The same, but that a single index is one of NumPy's integers."""

    _index_type = np.intp
