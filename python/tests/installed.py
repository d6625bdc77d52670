"""Checks a new installation: it works with NumPy alone, and needs no Kokkos from the system."""

import re
import sys
from pathlib import Path

import numpy as np

import plesio

package = Path(plesio.__file__).parent.resolve()
assert package.is_relative_to(Path(sys.prefix).resolve()), package
assert (package / "py.typed").exists()

(shifts,) = plesio.NeighborList(1.1).compute("S", [[0, 0, 0]], np.eye(3))
assert sorted(shifts.tolist()) == sorted([*np.eye(3).tolist(), *(-np.eye(3)).tolist()]), shifts

loaded = set(re.findall(r"/.*", Path("/proc/self/maps").read_text()))
assert any(Path(file).parent == package for file in loaded)
for file in map(Path, loaded):
    if re.search("kokkos|hwy|plesio", file.name):
        assert file.is_relative_to(package), file
