"""Exact neighbor lists for NumPy, PyTorch, JAX and CuPy.

`neighbor_list` takes ASE's `Atoms`, and `NeighborList` takes arrays. An `Index` finds the points
near other points. The modules `plesio.ase`, `plesio.matscipy`, `plesio.mdanalysis`, `plesio.scipy`,
`plesio.torch_geometric`, `plesio.torchsim` and `plesio.vesin` stand in for those packages' calls.
"""

import sys

from . import _native
from ._index import Index
from ._neighbor_list import NeighborList
from ._process import get_num_threads, set_num_threads
from .ase import neighbor_list

# A saved model needs the operators before any call has brought them in.
if sys.modules.get("torch") is not None:
    from . import _torch, torch_geometric  # noqa: F401

__all__ = ["Index", "NeighborList", "get_num_threads", "neighbor_list", "set_num_threads"]
__version__: str = _native.version
