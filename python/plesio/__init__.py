"""Exact neighbor lists for NumPy, PyTorch and CuPy.

`neighbor_list` takes ASE's `Atoms`, and `NeighborList` takes arrays. The modules `plesio.ase`,
`plesio.matscipy`, `plesio.vesin` and `plesio.torchsim` stand in for those packages' functions.
"""

from . import _native
from ._neighbor_list import NeighborList
from .ase import neighbor_list

__all__ = ["NeighborList", "neighbor_list"]
__version__: str = _native.version
