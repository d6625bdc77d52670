"""Tells which library an array belongs to, without importing one that the program has not."""

import functools
import sys

import numpy as np

from ._frameworks import NUMPY, Array, CuPy, Framework

_cupy_on = functools.cache(CuPy)


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_jax_array(value: object) -> bool:
    jax = sys.modules.get("jax")
    return jax is not None and isinstance(value, jax.Array)


def framework_of(positions: Array) -> Framework:
    if isinstance(positions, np.ndarray):
        return NUMPY
    if is_tensor(positions):
        from ._torch import framework_on

        return framework_on(positions.device)
    cupy = sys.modules.get("cupy")
    if cupy is not None and isinstance(positions, cupy.ndarray):
        return _cupy_on(positions.device.id)
    return NUMPY
