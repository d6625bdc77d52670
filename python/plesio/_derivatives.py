"""The edges' vectors and lengths in PyTorch's own operations, which it can differentiate."""

import math

import torch

from ._frameworks import Array
from ._search import Structures


def _rows(array: torch.Tensor, rows: torch.Tensor, is_padded: bool) -> torch.Tensor:
    if is_padded:
        # The index of padding is -1, and the array may be empty.
        array = torch.cat([array.new_zeros((1, *array.shape[1:])), array])
        rows = rows + 1
    return array.index_select(0, rows)


def _systems(
    system: torch.Tensor, i: torch.Tensor, shifts: torch.Tensor, is_padded: bool
) -> torch.Tensor:
    systems = _rows(system, i, is_padded)
    # A call that has failed has no shifts, and may have any number as a system.
    return torch.where(shifts.any(dim=1), systems, -1) if is_padded else systems


def _vectors(given: Structures, found: dict[str, Array], is_padded: bool) -> torch.Tensor:
    positions, i = given.positions, found["i"]
    vectors = _rows(positions, found["j"], is_padded) - _rows(positions, i, is_padded)
    if given.cell is not None:
        cell = given.cell
        if cell.ndim == 3 and given.system is not None:
            cell = _rows(cell, _systems(given.system, i, found["S"], is_padded), is_padded)
        # A product of matrices may be rounded to half precision on a GPU.
        a, b, c = (found["S"].unsqueeze(2) * cell).unbind(1)
        vectors = vectors + (a + b + c).to(vectors.dtype)
    # Padding is constant, whatever the caller works out from it.
    return torch.where((i >= 0).unsqueeze(1), vectors, 0) if is_padded else vectors


def _roots(squares: torch.Tensor) -> torch.Tensor:
    """At zero the root has no derivative. There, this gives 1 and a derivative of 0."""
    return torch.where(squares == 0, 1, squares).sqrt()


def attach(given: Structures, found: dict[str, Array], max_edges: int) -> dict[str, Array]:
    """Gives "D" and "d" their derivatives. Their values stay those of the search."""
    tracked = _vectors(given, found, max_edges > 0)
    found["D"] = found["D"] + (tracked - tracked.detach())
    if "d" in found:
        lengths = found["d"]
        if lengths.dtype == torch.float64:
            roots = _roots(found["D"].square().sum(dim=1))
        else:
            # In their own unit, no squares of floats underflow.
            unit = torch.where(lengths == 0, 1, lengths)
            roots = unit * _roots((found["D"] / unit.unsqueeze(1)).square().sum(dim=1))
        found["d"] = lengths + (roots - roots.detach())
    return found


def measure(
    quantities: str, given: Structures, found: dict[str, Array], max_edges: int
) -> dict[str, Array]:
    """Works "D" and "d" out from "ijS" alone, step by step as the definition does."""
    cell = None if given.cell is None else given.cell.double()
    exact = given._replace(positions=given.positions.double(), cell=cell)
    vectors = _vectors(exact, found, max_edges > 0)
    if max_edges > 0 and "n" in found:
        vectors = vectors * torch.where(found["n"] > max_edges, math.nan, 1)
    found["D"] = vectors.to(given.positions.dtype)
    if "d" in quantities:
        x, y, z = vectors.square().unbind(1)
        squares = x + y + z
        found["d"] = torch.where(squares == 0, 0, _roots(squares)).to(given.positions.dtype)
    return found


def _sums(values: torch.Tensor, rows: torch.Tensor, count: int, is_padded: bool) -> torch.Tensor:
    """The transpose of `_rows`."""
    sums = values.new_zeros((count + is_padded, *values.shape[1:]))
    return sums.index_add(0, rows + 1, values)[1:] if is_padded else sums.index_add(0, rows, values)


def pull_back(
    i: torch.Tensor,
    j: torch.Tensor,
    shifts: Array,
    vectors: Array,
    by_vectors: Array,
    by_lengths: Array,
    system: Array,
    particles: int,
    cells: int,
    is_padded: bool,
) -> tuple[torch.Tensor, torch.Tensor | None]:
    """The gradients by the positions, and with `shifts` by the cells, from those by the edges."""
    pulls = by_vectors
    if by_lengths is not None:
        # In double, no squares of floats underflow.
        wide = vectors.double()
        directions = (wide / _roots(wide.square().sum(dim=1, keepdim=True))).to(vectors.dtype)
        along = by_lengths.unsqueeze(1) * directions
        pulls = along if pulls is None else pulls + along
    if is_padded:
        pulls = torch.where((i >= 0).unsqueeze(1), pulls, 0)
    by_positions = _sums(pulls, j, particles, is_padded) - _sums(pulls, i, particles, is_padded)
    if shifts is None:
        return by_positions, None
    terms = shifts.unsqueeze(2) * pulls.unsqueeze(1)
    if system is None:
        return by_positions, terms.sum(dim=0)
    return by_positions, _sums(terms, _systems(system, i, shifts, is_padded), cells, is_padded)
