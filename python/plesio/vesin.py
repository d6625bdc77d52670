"""Stands in for the package `vesin`. Its exceptions have vesin's types."""

import math
from collections.abc import Sequence
from typing import Any

from ._atoms import Found
from ._dispatch import framework_of, is_tensor
from ._frameworks import Array, Framework
from ._search import Search, Settings, Structures, convert, in_type_of
from .ase import Atoms

__all__ = ["NeighborList", "ase_neighbor_list"]


def _positive(name: str, value: int | None) -> int | None:
    if value is not None and value <= 0:
        raise ValueError(f"`{name}` must be positive or None, got {value}")
    return None if value is None else int(value)


def _refuse_tracking(*arrays: Array) -> None:
    """vesin's own list has no derivatives either."""
    tensors = list(filter(is_tensor, arrays))
    if not tensors:
        return
    from ._torch import is_dual, is_transformed

    if is_transformed() or any(tensor.requires_grad or is_dual(tensor) for tensor in tensors):
        raise RuntimeError("for derivatives, traces and torch.func, use plesio.NeighborList")


def _spread(framework: Framework, found: Found, size: int, places: Array | None) -> Found:
    """Arrays of `size` edges, with those of `found` at `places` and padding elsewhere."""
    padded = {}
    for letter, array in found.items():
        dtype = str(array.dtype).removeprefix("torch.")
        padded[letter] = framework.empty((size, *array.shape[1:]), dtype)
        padded[letter][...] = -1 if letter in "ij" else 0
        if places is not None:
            padded[letter][places] = array
    return padded


def _count_up(framework: Framework, size: int) -> Array:
    ones = framework.empty((size,), "int64")
    ones[...] = 1
    return ones.cumsum(0) - 1


class NeighborList:
    """`skin`, `algorithm` and `n_threads` change no result in vesin, and have no effect here."""

    def __init__(
        self,
        *,
        cutoff: float,
        full_list: bool,
        sorted: bool = False,
        padded_to: int | None = None,
        fixed_n_pairs: int | None = None,
        skin: float = 0.0,
        algorithm: str = "auto",
        n_threads: int = 0,
    ) -> None:
        self.cutoff = float(cutoff)
        self.full_list = bool(full_list)
        self.sorted = bool(sorted)
        self.padded_to = _positive("padded_to", padded_to)
        self.fixed_n_pairs = _positive("fixed_n_pairs", fixed_n_pairs)
        self.skin = float(skin)
        self.algorithm = algorithm.lower()
        self.n_threads = int(n_threads)
        self._search: Search | None = None
        if self.padded_to and not self.full_list:
            raise ValueError("`padded_to != None` requires `full_list = true`")
        if self.padded_to and self.fixed_n_pairs:
            raise ValueError("`padded_to` and `fixed_n_pairs` can not be used together")
        if self.algorithm not in ("auto", "brute_force", "cell_list"):
            raise ValueError(f"the algorithm {algorithm!r} is none of auto, brute_force, cell_list")
        if self.n_threads < 0:
            raise ValueError("n_threads must be zero or a positive integer")

    def compute(
        self,
        points: Array,
        box: Array,
        periodic: Array,
        quantities: Sequence[str] = "ij",
        copy: bool = True,
    ) -> tuple[Array, ...]:
        """As `plesio.NeighborList.compute`, and ``P`` is i and j as two columns.

        The results are always the caller's own, whatever `copy` says.
        """
        quantities = "".join(quantities)
        for letter in quantities:
            if letter not in "ijPSDdn":
                raise ValueError(f"unexpected character in `quantities`: {letter}")
        _refuse_tracking(points, box)
        framework = framework_of(points)
        given = convert(framework, Structures(points, box, periodic))
        shapes = (given.positions.shape[1:], getattr(given.cell, "shape", ()), given.pbc.shape)
        if shapes != ((3,), (3, 3), (3,)):
            raise ValueError("points, box and periodic must have the shapes (N, 3), (3, 3), (3,)")
        letters = quantities.replace("P", "ij").replace("n", "i") + ("i" if self.padded_to else "")
        found = in_type_of(framework, self._find(framework, letters or "i", given), points)
        needed = len(next(iter(found.values())))
        if self.padded_to:
            found, needed = self._pad_rows(framework, found, len(points), "n" in quantities)
        elif self.fixed_n_pairs:
            found = self._pad_end(framework, found, needed, "n" in quantities)
        if "P" in quantities:
            found["P"] = framework.module.stack([found["i"], found["j"]], 1)
        if "n" in quantities:
            found["n"] = framework.empty((), "int64")
            found["n"][...] = needed
        return tuple([found[letter] for letter in quantities])

    def _find(self, framework: Framework, letters: str, given: Structures) -> Found:
        if not 0 < self.cutoff < math.inf:
            raise RuntimeError(f"cutoff must be a finite, positive number, but is {self.cutoff}")
        settings = Settings(self.cutoff, (), not self.full_list, self.sorted, strict=True)
        try:
            if self._search is None or self._search.settings != settings:
                self._search = Search(settings)
            return self._search.run(framework, letters, given)
        except ValueError as error:
            start = "the box matrix is not invertible: " if "singular" in str(error) else ""
            raise RuntimeError(f"{start}{error}") from error

    def _pad_end(self, framework: Framework, found: Found, pairs: int, counts: bool) -> Found:
        size = self.fixed_n_pairs or 0
        if pairs > size and not counts:
            raise RuntimeError(
                f"the pre-allocated output arrays can hold {size} pairs, "
                f"but this calculation needs {pairs} pairs"
            )
        return _spread(framework, found, size, slice(pairs) if pairs <= size else None)

    def _pad_rows(
        self, framework: Framework, found: Found, points: int, counts: bool
    ) -> tuple[Found, int]:
        """Also returns how many places the rows have, or need if they do not fit."""
        width = self.padded_to or 0
        i = found["i"]
        columns = _count_up(framework, len(i)) - framework.module.searchsorted(i, i)
        longest = int(columns.max()) + 1 if len(i) > 0 else 0
        if longest <= width:
            padded = _spread(framework, found, points * width, i * width + columns)
            padded["i"] = _count_up(framework, points * width) // width
            return padded, points * width
        if not counts:
            raise RuntimeError(
                f"point {int(i[columns >= width][0])} has more neighbors than the requested "
                f"`padded_to` ({width})"
            )
        return _spread(framework, found, points * width, None), points * longest


def ase_neighbor_list(
    quantities: Sequence[str],
    a: Atoms,
    cutoff: float,
    self_interaction: bool = False,
    max_nbins: int = 0,
) -> tuple[Any, ...]:
    """A full list of `a`, always as a tuple. `plesio.neighbor_list` takes more of ASE's forms."""
    if self_interaction or not isinstance(cutoff, float | int):
        raise ValueError("for self pairs or several cutoffs, use plesio.neighbor_list")
    calculator = NeighborList(cutoff=cutoff, full_list=True)
    return calculator.compute(a.positions, a.cell.array, a.pbc, quantities)
