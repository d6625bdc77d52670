"""Stands in for `matscipy.neighbours.neighbour_list`."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._atoms import Cutoff, apply_cutoff, find, in_order
from ._search import Settings, Structures
from .ase import Atoms

__all__ = ["neighbour_list"]

_SETTINGS = Settings(None, strict=True, index_type="int32")


def _by_elements(quantities: str, given: Structures, table: NDArray[Any]) -> Any:
    """A row of the table is for the first atom. Elements beyond it have its longest cutoff."""
    if table.shape[0] != table.shape[1]:
        raise TypeError(f"a table of cutoffs must be square, but has the shape {table.shape}")
    elements, kinds = np.unique(np.asarray(given.types).astype(int), return_inverse=True)
    places = np.minimum(elements, len(table))
    cutoffs = np.pad(table, (0, 1), constant_values=table.max(initial=0))[np.ix_(places, places)]
    longer = np.maximum(cutoffs, cutoffs.T)
    pairs = {pair: longer[pair] for pair in zip(*np.triu_indices(len(longer)), strict=True)}
    settings, given = apply_cutoff(_SETTINGS, given._replace(types=kinds), pairs)
    if np.array_equal(cutoffs, longer):
        return in_order(find(settings, quantities, given), quantities)
    found = find(settings, quantities + "ijD", given)
    is_kept = np.square(found["D"]).sum(1) < cutoffs[kinds[found["i"]], kinds[found["j"]]] ** 2
    return in_order({letter: array[is_kept] for letter, array in found.items()}, quantities)


def neighbour_list(
    quantities: str,
    atoms: Atoms | None = None,
    cutoff: Cutoff | None = None,
    positions: ArrayLike | None = None,
    cell: ArrayLike | None = None,
    pbc: ArrayLike | None = None,
    numbers: ArrayLike | None = None,
    cell_origin: ArrayLike | None = None,
) -> Any:
    """Like `plesio.neighbor_list`, for `atoms` or else for the arrays, and with 32-bit integers.

    Without `pbc` no axis is periodic, and without a cell the atoms' bounding box serves as one.
    `cell_origin` has no effect on any result.
    """
    if cutoff is None:
        raise ValueError("the call needs a cutoff")
    if atoms is not None:
        if any(array is not None for array in (positions, cell, pbc, numbers, cell_origin)):
            raise ValueError("the call takes atoms or their arrays, but not both")
        given = Structures(atoms.positions, atoms.cell.array, atoms.pbc, None, atoms.numbers)
    elif positions is None:
        raise ValueError("the call needs atoms or positions")
    else:
        points = np.asarray(positions, dtype=float)
        if cell is None and pbc is not None and np.any(pbc):
            cell = np.diag(np.ptp(points, axis=0))
        types = np.ones(len(points), int) if numbers is None else numbers
        given = Structures(points, cell, False if pbc is None else pbc, None, types)
    # matscipy takes only the default of a `defaultdict`.
    if isinstance(cutoff, defaultdict) and cutoff.default_factory is not None:
        cutoff = cutoff.default_factory()
    if not isinstance(cutoff, float | Mapping):
        cutoff = np.asarray(cutoff)
        if cutoff.ndim == 2:
            return _by_elements(quantities, given, cutoff)
        if cutoff.ndim == 1 and len(cutoff) != len(given.positions):
            raise TypeError(f"there are {len(given.positions)} atoms, but {len(cutoff)} radii")
    settings, given = apply_cutoff(_SETTINGS, given, cutoff)
    return in_order(find(settings, quantities, given), quantities)
