"""Positions in two dimensions, which the search takes as the plane z = 0."""

from ._frameworks import Array, Framework
from ._search import Structures


def _with_zeros(framework: Framework, array: Array, axis: int) -> Array:
    first = array[..., :1] if axis == -1 else array[..., :1, :]
    zeros = framework.module.zeros_like(first)
    return framework.module.concatenate([array, zeros], axis)


def in_space(framework: Framework, given: Structures) -> Structures:
    """Gives the arrays a third axis, which is open. The positions have been converted."""
    cell, pbc = given.cell, given.pbc
    if cell is not None:
        cell = framework.convert("cell", "real numbers", cell)
        if cell.shape[-2:] != (2, 2):
            raise ValueError(
                f"positions must have the shape (N, 3), or with a cell of 2 by 2 also (N, 2), "
                f"but have {tuple(given.positions.shape)} and the cell {tuple(cell.shape)}"
            )
        cell = _with_zeros(framework, _with_zeros(framework, cell, -1), -2)
    if pbc is None or isinstance(pbc, bool):
        pbc = [cell is not None if pbc is None else pbc] * 2
    if isinstance(pbc, (list, tuple)) and len(pbc) == 2 and isinstance(pbc[0], bool):
        pbc = (*pbc, False)
    else:
        pbc = framework.convert("pbc", "booleans", pbc)
        pbc = framework.module.stack([pbc, pbc]) if pbc.ndim == 0 else pbc
        if pbc.shape[-1] != 2:
            raise ValueError(
                f"in two dimensions pbc has two axes, but its shape is {tuple(pbc.shape)}"
            )
        pbc = _with_zeros(framework, pbc, -1)
    return Structures(_with_zeros(framework, given.positions, -1), cell, pbc, *given[3:])


def in_plane(found: dict[str, Array]) -> dict[str, Array]:
    return {letter: array[:, :2] if letter in "SD" else array for letter, array in found.items()}
