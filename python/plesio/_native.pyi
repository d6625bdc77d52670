from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

version: str
most_atoms_in_molecule: int
# The handlers of XLA's calls, if the package was built with its headers.
xla_on_host: object
xla_on_gpu: object

def check_host_bytes(count: float, /) -> None: ...
def set_threads(count: int, /) -> None: ...
def threads() -> int: ...

# The arrays are i, j, S, D, the gradients by D and by d, the particles' systems, and the gradients
# by the positions and by some copies of the cells, which it adds to.
def pull_back(device: int, stream: int, arrays: Sequence[object], /) -> None: ...
def take_turn() -> None: ...
def give_turn_back() -> None: ...
def start_turns_anew() -> None: ...

class Settings:
    def __init__(
        self,
        cutoff: float | None,
        by_type: Sequence[tuple[int, int, float]],
        half: bool,
        sorted: bool,
        strict: bool,
        compares_roots: bool,
        skin: float,
        nearest: int,
        max_edges: int,
    ) -> None: ...

def find_in_molecule(
    settings: Settings,
    quantities: str,
    positions: object,
    cell: object,
) -> tuple[Any, ...] | None: ...

class Finder:
    def __init__(
        self, settings: Settings, device: int, stream: int, make_bytes: Callable[[int], object], /
    ) -> None: ...
    # The inputs are the positions, cell, pbc, system, types and radii, and the outputs are those
    # of "ijSDdn". Each is None or can be read through DLPack. `make_outputs` learns how long to
    # make them, and whether the last array from `make_shifts`, which learns its bytes, holds the
    # shifts. The result is the number of edges.
    def find(
        self,
        inputs: Sequence[object],
        systems: int,
        quantities: str,
        edge_bytes: int,
        make_shifts: Callable[[int], object] | None,
        make_outputs: Callable[[int, bool], Sequence[object]],
    ) -> int: ...
    @property
    def searches(self) -> int: ...
    @property
    def small_searches(self) -> int: ...

def box_from_angles(lengths: Sequence[float], degrees: Sequence[float], /) -> list[list[float]]: ...
def rows_as_lists(i: object, j: object, rows: int, sorts: bool, /) -> list[list[int]]: ...

# The stream, the queries, their systems, the radius, the radii, and whether it is strict and half.
Query: TypeAlias = tuple[int, object, object, float, object, bool, bool]

class Index:
    def __init__(
        self,
        points: object,
        system: object,
        systems: int,
        cell: Sequence[Sequence[float]],
        pbc: Sequence[bool],
        device: int,
        stream: int,
        make_bytes: Callable[[int], object],
    ) -> None: ...
    def nearest(self, query: Query, indices: object, distances: object) -> None: ...
    def count(self, query: Query, counts: object, /) -> None: ...
    def within(self, query: Query, make_outputs: Callable[[int], Sequence[object]], /) -> None: ...
    # For a few queries in NumPy, with a number or an array as the radius. None if it declines.
    def within_few(
        self, quantities: str, queries: object, radius: object, strict: bool, half: bool
    ) -> tuple[Any, ...] | None: ...
    def copy_points(self, stream: int, target: object, /) -> None: ...
