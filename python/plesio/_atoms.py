"""What the stand-ins for ASE and matscipy share: their three forms of a cutoff."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._frameworks import NUMPY
from ._search import Settings, Structures, check_quantities, convert, shared_search

# One number, a radius for each atom, or a dictionary for pairs of atomic numbers or symbols.
Cutoff = float | ArrayLike | Mapping[tuple[Any, Any], float]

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
        # Every element has a place in the table, and those that are not named have no neighbors.
        highest = max(int(np.max(given.types, initial=0)), 118)
        table = [(_atomic_number(a), _atomic_number(b), float(c)) for (a, b), c in cutoff.items()]
        return settings._replace(by_type=((highest, highest, 0.0), *table)), given
    positions, cell, pbc, system, _, _ = given
    lengths = NUMPY.convert("the cutoff", "real numbers", cutoff)
    if lengths.ndim > 0 or lengths == 0:
        radii = lengths if lengths.ndim > 0 else np.zeros(len(positions))
        return settings, Structures(positions, cell, pbc, system, None, radii)
    return Settings(float(lengths), *settings[1:]), Structures(positions, cell, pbc, system)


def find(settings: Settings, quantities: str, given: Structures) -> Found:
    check_quantities(quantities, "ijSDd")
    return shared_search(settings).run(NUMPY, quantities, convert(NUMPY, given))


def in_order(found: Found, quantities: str) -> Any:
    """A tuple, or for one letter its array alone."""
    if len(quantities) == 1:
        return found[quantities]
    return tuple([found[letter] for letter in quantities])
