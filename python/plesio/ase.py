"""Stands in for the two functions of `ase.neighborlist`."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._atoms import Cutoff, Found, apply_cutoff, find, in_order
from ._search import Settings, Structures

__all__ = ["neighbor_list", "primitive_neighbor_list"]

_SETTINGS = Settings(None, compares_roots=True, shift_type="int64")


class Atoms(Protocol):
    """What is read of an `ase.Atoms`."""

    @property
    def positions(self) -> Any: ...
    @property
    def cell(self) -> Any: ...
    @property
    def pbc(self) -> Any: ...
    @property
    def numbers(self) -> Any: ...


def _atoms_that_reach_themselves(settings: Settings, given: Structures) -> NDArray[np.intp]:
    if given.radii is not None:
        return np.flatnonzero(given.radii > 0)
    if given.types is None:
        return np.arange(len(given.positions))
    own = {a: cutoff for a, b, cutoff in settings.by_type if a == b}
    return np.flatnonzero(np.isin(given.types, [a for a, cutoff in own.items() if cutoff > 0]))


def _with_self_pairs(found: Found, atoms: NDArray[np.intp]) -> Found:
    places = np.searchsorted(found["i"], atoms)
    return {
        letter: np.insert(array, places, atoms if letter in "ij" else 0, axis=0)
        for letter, array in found.items()
    }


def _neighbors(
    quantities: Sequence[str], given: Structures, cutoff: Cutoff, self_interaction: bool
) -> Any:
    settings, given = apply_cutoff(_SETTINGS, given, cutoff)
    if not self_interaction:
        return in_order(find(settings, quantities, given), quantities)
    found = find(settings, [*quantities, "i"], given)
    return in_order(
        _with_self_pairs(found, _atoms_that_reach_themselves(settings, given)), quantities
    )


def _join(batch: Sequence[Atoms]) -> Structures:
    return Structures(
        np.concatenate([np.empty((0, 3)), *(atoms.positions for atoms in batch)]),
        np.array([atoms.cell.array for atoms in batch]).reshape(-1, 3, 3),
        np.array([atoms.pbc for atoms in batch]).reshape(-1, 3),
        np.repeat(np.arange(len(batch)), [len(atoms.positions) for atoms in batch]),
        np.concatenate([np.empty(0, int), *(atoms.numbers for atoms in batch)]),
    )


def _join_radii(batch: Sequence[Atoms], radii: Sequence[Any]) -> NDArray[Any]:
    if len(radii) != len(batch):
        raise ValueError(f"there are {len(batch)} systems, but radii for {len(radii)}")
    for system, (atoms, own) in enumerate(zip(batch, radii, strict=True)):
        if len(own) != len(atoms.positions):
            raise ValueError(
                f"system {system} has {len(atoms.positions)} atoms, but {len(own)} radii"
            )
    return np.concatenate(radii)


def neighbor_list(
    quantities: Sequence[str],
    a: Atoms | Sequence[Atoms],
    cutoff: Cutoff,
    self_interaction: bool = False,
    max_nbins: float = 1e6,
) -> Any:
    """The pairs of atoms that are less than the cutoff apart, ordered by the first atom.

    Args:
        quantities: Any of ``i`` and ``j`` for the two atoms, ``S`` for the shift, ``D`` for the
            vector ``positions[j] - positions[i] + S @ cell``, and ``d`` for its length.
        a: One `ase.Atoms`, or a list of them as one batch. In a batch, the atoms are numbered on
            from one structure to the next.
        cutoff: One number, a radius for each atom, or a dictionary such as ``{("O", "H"): 1.2}``.
            A batch may have a list with the radii of each structure.
        self_interaction: Whether each atom also makes a pair with itself, at distance 0.
        max_nbins: Has no effect, since memory follows the number of atoms.

    Returns:
        A tuple with an array for each letter, or for one letter its array alone.
    """
    if not isinstance(a, Sequence):
        cell = a.cell.array
        # ASE gives a periodic axis without a vector one of length 1.
        if any(p and not any(v) for p, v in zip(a.pbc.tolist(), cell.tolist(), strict=True)):
            cell = a.cell.complete().array
        given = Structures(a.positions, cell, a.pbc, None, a.numbers)
    else:
        given = _join(a)
        if isinstance(cutoff, list | tuple) and cutoff and np.ndim(cutoff[0]) > 0:
            cutoff = _join_radii(a, cutoff)
    return _neighbors(quantities, given, cutoff, self_interaction)


def primitive_neighbor_list(
    quantities: Sequence[str],
    pbc: ArrayLike,
    cell: ArrayLike,
    positions: ArrayLike,
    cutoff: Cutoff,
    numbers: ArrayLike | None = None,
    self_interaction: bool = False,
    use_scaled_positions: bool = False,
    max_nbins: float = 1e6,
) -> Any:
    """`neighbor_list` for the arrays of one structure."""
    points = np.asarray(positions, dtype=float)
    if points.size == 0:
        points = points.reshape(0, 3)
    if use_scaled_positions:
        points = np.dot(points, np.asarray(cell))
    return _neighbors(
        quantities, Structures(points, cell, pbc, None, numbers), cutoff, self_interaction
    )
