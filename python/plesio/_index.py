import math
import operator
from typing import Any

import numpy as np

from . import _native
from ._box import read_box
from ._dispatch import framework_of
from ._frameworks import HOST, NUMPY, Array
from ._search import FEW_EDGES, QUANTITIES, Forms, check_quantities, edge_bytes, make_room

_ROWS = {"E": (0, 1), "F": (1, 0)}


class Tree:
    """`Index` with what only the stand-ins need: systems, and pairs left out at the radius."""

    def __init__(
        self,
        points: Array,
        box: Array = None,
        pbc: Array = None,
        system: Array = None,
        systems: int = 1,
    ) -> None:
        self.framework = framework = framework_of(points)
        self.is_tracked = getattr(points, "requires_grad", False)
        points = framework.convert("points", "real numbers", points)
        self.axes = 2 if points.shape[-1:] == (2,) else 3
        self.box = read_box(box, pbc, self.axes)
        self.native = _native.Index(
            framework.export(points),
            self._export("system", "integers", system),
            systems,
            *self.box,
            framework.device,
            framework.stream(),
            framework.make_bytes,
        )
        self.size = len(points)
        self.is_narrow = points.dtype.itemsize == 4

    def _export(self, name: str, role: str, value: Array) -> object:
        framework = self.framework
        return None if value is None else framework.export(framework.convert(name, role, value))

    def _query(
        self,
        quantities: str,
        queries: Array,
        radius: Array,
        system: Array,
        strict: bool,
        half: bool = False,
    ) -> tuple["_native.Query", int, str]:
        """Also returns the number of rows, and the type of their lengths."""
        framework, rows, is_narrow = self.framework, self.size, self.is_narrow
        if framework.is_tracing():
            raise RuntimeError("a trace cannot record what an Index does: use a NeighborList")
        if (self.is_tracked or getattr(queries, "requires_grad", False)) and (
            {"d", "D"} & set(quantities) and framework.module.is_grad_enabled()
        ):
            raise ValueError(
                "the lengths from an Index have no gradients: detach the tensors, and work the "
                "lengths out from the indices, or use a NeighborList"
            )
        if queries is not None:
            queries = framework.convert("queries", "real numbers", queries)
            if queries.ndim == 1 and len(queries) == self.axes:
                queries = queries[None]
            rows = len(queries) if queries.ndim == 2 else 0
            is_narrow = is_narrow and queries.dtype.itemsize == 4
            queries = framework.export(queries)
        radii = None
        if not isinstance(radius, float):
            if getattr(radius, "ndim", 0) > 0 or isinstance(radius, (list, tuple)):
                radius, radii = 0, self._export("radius", "real numbers", radius)
            radius = float(radius)
        system = self._export("system", "integers", system)
        query = (framework.stream(), queries, system, radius, radii, strict, half)
        return query, rows, "float32" if is_narrow else "float64"

    def nearest(
        self,
        queries: Array,
        k: int,
        cutoff: float,
        system: Array = None,
        strict: bool = False,
        measures: bool = True,
    ) -> tuple[Array, Array]:
        if not 0 < operator.index(k) < 2**31:
            raise ValueError(f"k must be from 1 to {2**31 - 1}, but is {k}")
        query, rows, real = self._query("d" * measures, queries, float(cutoff), system, strict)
        framework = self.framework
        if rows * k > 2**18 and framework.device == HOST:
            _native.check_host_bytes(rows * k * (8.0 + measures * int(real[-2:]) / 8))
        indices = framework.empty((rows, k), "int64")
        distances = framework.empty((rows, k), real) if measures else None
        self.native.nearest(
            query, framework.export(indices), framework.export(distances) if measures else None
        )
        return indices, distances

    def count(
        self, queries: Array, radius: Array, system: Array = None, strict: bool = False
    ) -> Array:
        query, rows, _ = self._query("", queries, radius, system, strict)
        counts = self.framework.empty((rows,), "int64")
        self.native.count(query, self.framework.export(counts))
        return counts

    def within(
        self,
        quantities: str,
        queries: Array,
        radius: Array,
        system: Array = None,
        strict: bool = False,
        half: bool = False,
    ) -> tuple[Array, ...]:
        """Further letters give `i` and `j` in one array: "P" as its columns, "E" as its rows, and
        "F" as its rows with `j` first."""
        if system is None and self.framework is NUMPY:
            few = self.native.within_few(quantities, queries, radius, strict, half)
            if few is not None:
                return few
        query, _, real = self._query(quantities, queries, radius, system, strict, half)
        framework, forms = self.framework, Forms(real, self.axes)
        found: dict[str, Array] = {}

        def make_outputs(edges: int) -> list[object]:
            if edges > FEW_EDGES and framework.device == HOST:
                make_room(edges, edge_bytes(forms, quantities))
            outputs: list[object] = [None] * len(QUANTITIES)
            for letter in quantities:
                found[letter] = array = framework.empty(*forms.of(letter, edges))
                if letter == "P":
                    outputs[:2] = framework.export(array[:, 0]), framework.export(array[:, 1])
                elif letter in "EF":
                    outputs[:2] = [framework.export(array[n]) for n in _ROWS[letter]]
                else:
                    outputs[QUANTITIES.index(letter)] = framework.export(array)
            return outputs

        self.native.within(query, make_outputs)
        return tuple([found[letter] for letter in quantities])


class Index:
    """A copy of some points, which is built once and then asked which of them lie near others.

    In a periodic box a point counts once, at its nearest image. Several threads may ask at once.
    All results are new arrays, of the library and on the device of `points`.

    Args:
        points: Of shape (N, 3) or (N, 2).
        box: A matrix with a vector in each row, or the lengths of a rectangular box, or the lengths
            followed by the angles in degrees. In two dimensions there is one angle.
        pbc: Which axes of the box are periodic: one boolean, or one for each. By default all are.

    Each method takes `queries` of shape (M, 3) or (M, 2), or a single position as one query.
    With None, each point of the index seeks the others.
    """

    def __init__(self, points: Array, box: Array = None, pbc: Array = None) -> None:
        self._tree = Tree(points, box, pbc)

    def __len__(self) -> int:
        return self._tree.size

    def __reduce__(self) -> tuple[type["Index"], tuple[Any, ...]]:
        tree, points = self._tree, np.empty((len(self), 3))
        tree.native.copy_points(tree.framework.stream(), points)
        axes, (vectors, pbc) = tree.axes, tree.box
        points = points[:, :axes].astype("float32" if tree.is_narrow else "float64")
        points = tree.framework.convert("points", "real numbers", points)
        return Index, (points, [row[:axes] for row in vectors[:axes]], pbc[:axes])

    def nearest(
        self, queries: Array = None, k: int = 1, cutoff: float = math.inf
    ) -> tuple[Array, Array]:
        """The indices of the `k` nearest points within the `cutoff`, and their distances.

        Both have the shape (M, k). A row is in order of distance and then of index, and one that
        is short is filled up with -1 and infinity.
        """
        return self._tree.nearest(queries, k, cutoff)

    def within(self, queries: Array, radius: Array, quantities: str = "ijd") -> tuple[Array, ...]:
        """An edge from each query to each point within the `radius`, in the order of the queries.

        Args:
            radius: One number, or one for each query.
            quantities: Any of ``i`` for the query, ``j`` for the point, ``D`` for the vector from
                the query to the point, and ``d`` for its length.
        """
        if quantities.strip("ijDd"):
            check_quantities(quantities, "ijDd")
        return self._tree.within(quantities, queries, radius)

    def count(self, queries: Array, radius: Array) -> Array:
        """How many points lie within the `radius` of each query. Each may have its own."""
        return self._tree.count(queries, radius)

    def pairs(self, radius: float, quantities: str = "ijd") -> tuple[Array, ...]:
        """Each pair of the index's own points within the `radius`, once and with i < j."""
        if quantities.strip("ijDd"):
            check_quantities(quantities, "ijDd")
        return self._tree.within(quantities, None, float(radius), half=True)
