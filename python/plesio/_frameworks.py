"""What differs between the libraries whose arrays Plesio takes. PyTorch is in `_torch`."""

import sys
from typing import Any

import numpy as np

# A NumPy array, a PyTorch tensor or a CuPy array. As an argument, also what converts to one.
Array = Any

HOST = -1

# For each role of an argument: the kinds of NumPy types that it takes, and the types that the
# kernels read. The others are converted to the first of those.
ROLES = {
    "real numbers": ("fiu", ("float64", "float32")),
    "integers": ("iu", ("int64", "int32")),
    "booleans": ("biuf", ("bool",)),
}
READABLE = {role: [np.dtype(name) for name in names] for role, (_, names) in ROLES.items()}


def wrong_type(name: str, role: str, dtype: object) -> TypeError:
    return TypeError(f"{name} must hold {role}, but its type is {dtype}")


def readable(name: str, role: str, array: Array) -> Array:
    """A NumPy or CuPy array in one of the types of `role`. It is copied only if it has another."""
    if array.dtype in READABLE[role]:
        return array
    # An empty list has floats, whatever it stands for.
    if array.dtype.kind not in ROLES[role][0] and array.size > 0:
        raise wrong_type(name, role, array.dtype)
    return array.astype(READABLE[role][0])


class Framework:
    """A library on one device. This one is NumPy."""

    device = HOST
    # The module with the functions that all three libraries have.
    module: Any = np

    def stream(self) -> int:
        return 0

    def is_tracing(self) -> bool:
        """Whether a graph is being recorded, which would miss what native code writes."""
        return False

    def convert(self, name: str, role: str, value: Array) -> Array:
        """`value` as an array of this library and device that the kernels can read."""
        array = readable(name, role, np.asarray(value))
        return array if array.flags.aligned else array.copy()

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return np.empty(shape, dtype)

    def like(self, found: Array, positions: Array) -> Array:
        """A vector or a length in the type of `positions`, if those are floats of any size."""
        dtype = getattr(positions, "dtype", None)
        if not isinstance(dtype, np.dtype) or dtype.kind != "f":
            return found
        return found.astype(dtype.newbyteorder("="), copy=False)

    def export(self, array: Array) -> object:
        """What the native module reads through DLPack. No stream waits for another."""
        return array

    def make_bytes(self, count: int) -> object:
        return self.export(self.empty((count,), "uint8"))


class CuPy(Framework):
    def __init__(self, device: int) -> None:
        self.device = device
        self.module = sys.modules["cupy"]

    def stream(self) -> int:
        return int(self.module.cuda.get_current_stream(self.device).ptr)

    def convert(self, name: str, role: str, value: Array) -> Array:
        with self.module.cuda.Device(self.device):
            return readable(name, role, self.module.asarray(value))

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        with self.module.cuda.Device(self.device):
            return self.module.empty(shape, dtype)

    def export(self, array: Array) -> object:
        return array.__dlpack__(stream=-1)


NUMPY = Framework()
