import operator
from collections.abc import Mapping

from ._dispatch import framework_of, is_jax_array, is_tensor
from ._frameworks import NUMPY, Array
from ._plane import in_plane, in_space
from ._search import QUANTITIES, Search, Settings, Structures, check_quantities, convert, in_type_of

_LARGEST = 2**31 - 1


def _count(name: str, value: int | None) -> int:
    if value is not None and not 0 < operator.index(value) <= _LARGEST:
        raise ValueError(f"{name} must be None or from 1 to {_LARGEST}, but is {value}")
    return 0 if value is None else int(value)


class NeighborList:
    """Finds the edges of arrays of positions, and keeps its working memory between calls.

    Args:
        cutoff: One number, or a dictionary such as ``{(1, 8): 1.2}`` for pairs of types. Pairs of
            types that it leaves out have no edges. With radii, a number adds to their sum.
        half: Keep one of (i, j, S) and (j, i, -S).
        sorted: Order each particle's edges by (j, S). They are always ordered by i.
        strict: Leave out pairs at exactly the cutoff.
        skin: Search this much further, and only filter those pairs until a particle has moved
            too far. The edges are the same with any skin. It does not go with `max_edges`.
        nearest: Keep only this many edges of each particle. It needs no cutoff.
        max_edges: Give arrays of this length, filled up with edges whose i and j are -1.
    """

    def __init__(
        self,
        cutoff: float | Mapping[tuple[int, int], float] | None = None,
        *,
        half: bool = False,
        sorted: bool = False,
        strict: bool = False,
        skin: float = 0.0,
        nearest: int | None = None,
        max_edges: int | None = None,
    ) -> None:
        table = cutoff if isinstance(cutoff, Mapping) else {}
        if cutoff is table and not table:
            raise ValueError("the dictionary of cutoffs is empty")
        self._search = Search(
            Settings(
                None if cutoff is None or isinstance(cutoff, Mapping) else float(cutoff),
                tuple(
                    (operator.index(a), operator.index(b), float(length))
                    for (a, b), length in table.items()
                ),
                half=bool(half),
                sorted=bool(sorted),
                strict=bool(strict),
                skin=float(skin),
                nearest=_count("nearest", nearest),
                max_edges=_count("max_edges", max_edges),
            )
        )

    @property
    def searches(self) -> int:
        """How many calls have searched. With a skin, the others have only filtered."""
        finders = list(self._search.finders.values())
        return self._search.molecules + sum(finder.searches for finder in finders)

    def compute(
        self,
        quantities: str,
        positions: Array,
        cell: Array = None,
        pbc: Array = None,
        system: Array = None,
        *,
        types: Array = None,
        radii: Array = None,
    ) -> tuple[Array, ...]:
        """Returns a new array for each letter, of the library and on the device of `positions`.

        Args:
            quantities: Any of ``i`` and ``j`` for the two particles, ``S`` for the shift, ``D`` for
                the vector ``positions[j] - positions[i] + S @ cell``, ``d`` for its length, and
                ``n`` for the number of edges.
            positions: Of shape (N, 3). If it is (N, 2), all other arrays have two axes too.
            cell: A vector in each row: of shape (3, 3), or (B, 3, 3) for B systems.
            pbc: Which axes are periodic: one boolean, three, or three for each system. By default
                all are if there is a cell, and otherwise none.
            system: Each particle's system, from 0 and in ascending order.
            types: An integer for each particle, if the cutoffs go by type.
            radii: One for each particle. A pair's cutoff is then their sum, plus `cutoff`.

        Raises:
            ValueError: A shape or a value is wrong.
            TypeError: An array has the wrong kind of numbers.
            RuntimeError: There are more edges than `max_edges`. If ``n`` is asked for, it is
                larger than `max_edges` instead, all vectors and distances are NaN, and no
                edge looks like padding.
            MemoryError: The edges do not fit in memory.
        """
        if system is None and types is None and radii is None:
            arrays = self._search.run_on_molecule(quantities, positions, cell, pbc)
            if arrays is not None:
                return arrays
        check_quantities(quantities, QUANTITIES)
        framework = framework_of(positions)
        settings = self._search.settings
        is_jax = framework is NUMPY and is_jax_array(positions)
        if is_jax:
            from . import _jax

            framework = _jax.framework_for(settings, positions)
        points = framework.convert("positions", "real numbers", positions)
        given = Structures(points, cell, pbc, system, types, radii)
        is_planar = points.ndim == 2 and points.shape[1] == 2
        if is_planar:
            given = in_space(framework, given)
        if is_tensor(positions):
            from ._torch import compute

            found = compute(self._search, quantities, given)
        elif is_jax and framework is not NUMPY:
            found = _jax.compute(settings, quantities, given)
        else:
            found = self._search.run(framework, quantities, convert(framework, given))
        if is_planar:
            found = in_plane(found)
        if points is not positions:
            found = in_type_of(framework, found, positions)
        return tuple([found[letter] for letter in quantities])
