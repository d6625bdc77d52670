"""Exact neighbor lists for NumPy, PyTorch and CuPy.

`neighbor_list` takes ASE's `Atoms`, and `NeighborList` takes arrays. The modules `plesio.ase`,
`plesio.matscipy`, `plesio.vesin` and `plesio.torchsim` stand in for those packages' functions.
"""

import sys

from . import _native, _process  # noqa: F401
from ._neighbor_list import NeighborList
from .ase import neighbor_list

# A saved model needs the operator before any call has brought it in.
if sys.modules.get("torch") is not None:
    from . import _torch  # noqa: F401

__all__ = ["NeighborList", "neighbor_list"]
__version__: str = _native.version
