"""Stands in for `matscipy.neighbours.neighbour_list`."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._atoms import Cutoff, apply_cutoff, find, in_order
from ._search import Settings, Structures
from .ase import Atoms

__all__ = ["neighbour_list"]

_SETTINGS = Settings(None, strict=True, index_type="int32")


def _usual_form(cutoff: Cutoff, atoms: int) -> Cutoff:
    """matscipy also takes a table by atomic numbers, and only the default of a `defaultdict`."""
    if isinstance(cutoff, defaultdict) and cutoff.default_factory is not None:
        cutoff = cutoff.default_factory()
    if isinstance(cutoff, float | Mapping):
        return cutoff
    lengths = np.asarray(cutoff)
    if lengths.ndim == 1 and len(lengths) != atoms:
        raise TypeError(f"there are {atoms} atoms, but {len(lengths)} radii")
    if lengths.ndim != 2:
        return lengths
    if not np.array_equal(lengths, lengths.T):
        raise ValueError("a table of cutoffs must be square and symmetric")
    return {(a, b): lengths[a, b] for a, b in zip(*np.triu(lengths).nonzero(), strict=True)}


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
    settings, given = apply_cutoff(_SETTINGS, given, _usual_form(cutoff, len(given.positions)))
    return in_order(find(settings, quantities, given), quantities)
