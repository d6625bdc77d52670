"""What the stand-ins for ASE and matscipy share: their three forms of a cutoff."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._frameworks import NUMPY
from ._search import Settings, Structures, check_quantities, convert, shared_search

# One number, a radius for each atom, or a dictionary for pairs of atomic numbers or symbols.
Cutoff = float | ArrayLike | Mapping[tuple[Any, Any], float]

# The library takes no longer cutoff. In an open box it is as good as an infinite one.
_LONGEST = 1e74

Found = dict[str, NDArray[Any]]


def _atomic_number(element: int | str) -> int:
    if not isinstance(element, str):
        return int(element)
    from ase.data import atomic_numbers

    if element not in atomic_numbers:
        raise ValueError(f"a cutoff names {element!r}, which is no chemical symbol")
    return int(atomic_numbers[element])


def apply_cutoff(
    settings: Settings, given: Structures, cutoff: Cutoff
) -> tuple[Settings, Structures]:
    """`given` has the atomic numbers as its types, which stay only if the cutoff needs them."""
    if isinstance(cutoff, Mapping):
        if given.types is None:
            raise ValueError("the cutoffs go by element, so the call needs the atomic numbers")
        table = [
            (_atomic_number(a), _atomic_number(b), min(max(float(length), 0), _LONGEST))
            for (a, b), length in cutoff.items()
        ]
        numbers = np.asarray(given.types)
        if numbers.dtype.kind == "f" and np.all(numbers % 1 == 0):
            numbers = numbers.astype(int)
        return settings._replace(by_type=((0, 0, 0.0), *table)), given._replace(types=numbers)
    positions, cell, pbc, system, _, _ = given
    lengths = NUMPY.convert("the cutoff", "real numbers", cutoff)
    if lengths.ndim > 0 or lengths <= 0:
        radii = (
            np.minimum(lengths, _LONGEST, dtype=float)
            if lengths.ndim > 0
            else np.zeros(len(positions))
        )
        return settings, Structures(positions, cell, pbc, system, None, radii)
    length = min(float(lengths), _LONGEST)
    return Settings(length, *settings[1:]), Structures(positions, cell, pbc, system)


def find(settings: Settings, letters: Sequence[str], given: Structures) -> Found:
    quantities = "".join(letters)
    check_quantities(quantities, "ijSDd")
    return shared_search(settings).run(NUMPY, quantities, convert(NUMPY, given))


def in_order(found: Found, quantities: Sequence[str]) -> Any:
    """A tuple, or for one letter its array alone."""
    if len(quantities) == 1:
        return found[quantities[0]]
    return tuple([found[letter] for letter in quantities])
