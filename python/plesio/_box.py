"""A box in any of the forms that people have one in, as three vectors."""

from collections.abc import Sequence

import numpy as np

from . import _native
from ._frameworks import NUMPY, Array

Vectors = Sequence[Sequence[float]]

_OPEN = (((0.0,) * 3,) * 3, (False,) * 3)


def _on_host(name: str, role: str, value: Array) -> Array:
    is_foreign = hasattr(value, "tolist") and not isinstance(value, np.ndarray)
    return NUMPY.convert(name, role, value.tolist() if is_foreign else value)


def read_box(box: Array, pbc: Array, axes: int) -> tuple[Vectors, Sequence[bool]]:
    """The vectors, and which are periodic, for points with so many `axes`."""
    if box is None and pbc is None:
        return _OPEN
    given = True if pbc is None else _on_host("pbc", "booleans", pbc).tolist()
    flags = [given] * axes if isinstance(given, bool) else given
    if len(flags) != axes or not isinstance(flags[0], bool):
        raise ValueError(f"pbc must have the shape () or ({axes},), but has {np.shape(flags)}")
    flags += [False] * (3 - axes)
    if box is None:
        if any(flags):
            raise ValueError("pbc makes an axis periodic, but there is no box")
        return _OPEN
    numbers = _on_host("box", "real numbers", box)
    with_angles = 6 if axes == 3 else 3
    vectors = np.zeros((3, 3))
    if numbers.shape == (with_angles,):
        values = numbers.tolist()
        if axes == 2:
            values = [*values[:2], 0, 90, 90, values[2]]
        return _native.box_from_angles(values[:3], values[3:]), flags
    if numbers.shape not in ((axes,), (axes, axes)):
        raise ValueError(
            f"box must have the shape ({axes}, {axes}) for vectors, ({axes},) for lengths or "
            f"({with_angles},) for lengths and angles, but has {numbers.shape}"
        )
    vectors[:axes, :axes] = numbers if numbers.ndim == 2 else np.diag(numbers)
    return vectors.tolist(), flags
