"""Runs the native search on the arrays of a framework. Every public call ends here."""

import functools
import itertools
import json
import math
import threading
import weakref
from typing import NamedTuple

import numpy as np

from . import _native
from ._frameworks import HOST, NUMPY, READABLE, Array, Framework

QUANTITIES = "ijSDdn"

TypeCutoffs = tuple[tuple[int, int, float], ...]


class Settings(NamedTuple):
    """The arguments of `_native.Settings`, and then the types of the integer results."""

    cutoff: float | None
    by_type: TypeCutoffs = ()
    half: bool = False
    sorted: bool = False
    strict: bool = False
    compares_roots: bool = False
    skin: float = 0.0
    nearest: int = 0
    max_edges: int = 0
    index_type: str = "int64"
    shift_type: str = "int32"

    @staticmethod
    @functools.lru_cache
    def from_text(text: str) -> "Settings":
        """The inverse of `json.dumps`."""
        cutoff, by_type, *others = json.loads(text)
        return Settings(cutoff, tuple(map(tuple, by_type)), *others)


class Forms(NamedTuple):
    """The shapes and types of a call's results. "P", "E" and "F" hold `i` and `j` in one array."""

    real_type: str
    axes: int = 3
    index_type: str = "int64"
    shift_type: str = "int32"

    def of(self, letter: str, edges: int) -> tuple[tuple[int, ...], str]:
        if letter in "ij":
            return (edges,), self.index_type
        if letter in "Dd":
            return ((edges, self.axes) if letter == "D" else (edges,)), self.real_type
        if letter == "S":
            return (edges, 3), self.shift_type
        return {"n": (), "P": (edges, 2), "E": (2, edges), "F": (2, edges)}[letter], "int64"


@functools.lru_cache
def edge_bytes(forms: Forms, quantities: str) -> int:
    arrays = [forms.of(letter, 1) for letter in quantities if letter != "n"]
    return sum(math.prod(shape) * np.dtype(name).itemsize for shape, name in arrays)


class Structures(NamedTuple):
    positions: Array
    cell: Array = None
    pbc: Array = None
    system: Array = None
    types: Array = None
    radii: Array = None


def check_quantities(quantities: str, known: str) -> None:
    for letter in quantities:
        if letter not in known:
            raise ValueError(f"the quantity {letter!r} is none of {', '.join(known)}")


def convert_pbc(framework: Framework, pbc: Array, has_cell: bool) -> Array:
    """One for all systems stays on the host if it is there, since a copy to a GPU would wait."""
    if pbc is None or isinstance(pbc, bool):
        pbc = [has_cell if pbc is None else pbc] * 3
    elif hasattr(pbc, "is_cuda") or hasattr(pbc, "__cuda_array_interface__"):
        if pbc.ndim == 0:
            pbc = pbc[None][[0, 0, 0]]
        if getattr(pbc, "is_cuda", True) or pbc.ndim > 1:
            return framework.convert("pbc", "booleans", pbc)
    pbc = NUMPY.convert("pbc", "booleans", pbc)
    if pbc.ndim == 0:
        return pbc.repeat(3)
    return pbc if pbc.ndim == 1 else framework.convert("pbc", "booleans", pbc)


def convert(framework: Framework, given: Structures) -> Structures:
    positions, cell, pbc, system, types, radii = given
    return Structures(
        framework.convert("positions", "real numbers", positions),
        None if cell is None else framework.convert("cell", "real numbers", cell),
        convert_pbc(framework, pbc, cell is not None),
        None if system is None else framework.convert("system", "integers", system),
        None if types is None else framework.convert("types", "integers", types),
        None if radii is None else framework.convert("radii", "real numbers", radii),
    )


def in_type_of(framework: Framework, found: dict[str, Array], positions: Array) -> dict[str, Array]:
    """For positions that had to be converted, such as floats of 16 bits."""
    return {
        letter: framework.like(array, positions) if letter in "Dd" else array
        for letter, array in found.items()
    }


def count_systems(given: Structures) -> int:
    if given.cell is not None and given.cell.ndim == 3:
        return len(given.cell)
    if given.pbc.ndim == 2:
        return len(given.pbc)
    if given.system is None or 0 in given.system.shape:
        return 1
    return min(max(int(given.system.max()), 0) + 1, 2**62)


# Their arrays take no room to speak of.
FEW_EDGES = 2**12


def make_room(edges: int, bytes_each: int) -> None:
    """Prepares the host for the arrays of so many edges."""
    if edges > 2**18:
        # Linux would grant arrays that do not fit, and end the process when they are filled.
        _native.check_host_bytes(float(edges * bytes_each))
    # This spares later results the page faults that would take longer than their search. glibc
    # gives freed memory back to the system unless it has once freed a block of at least half that
    # size, which counts up to 32 MiB. This block is never touched.
    bytes_per_edge = 32
    try:  # noqa: SIM105 (`suppress` is slow)
        NUMPY.empty((min(bytes_per_edge * edges, 31 << 20),), "uint8")
    except MemoryError:
        pass


_REALS = READABLE["real numbers"]


# CUDA's one handle for the default stream of each thread.
_PER_THREAD_STREAM = 2
_thread = threading.local()


class _Lifetime:
    """Stands for a thread, and ends with it."""


# A framework, a stream, a number for the thread if the stream is its own, and a number that tells
# apart the calls that run side by side there.
Place = tuple[Framework, int, int, int]


class Search:
    """Settings, and for each place that has used them, a finder with its memory."""

    # PyTorch's operator finds a search's memory by its number.
    by_number: "weakref.WeakValueDictionary[int, Search]" = weakref.WeakValueDictionary()
    _numbers = itertools.count()

    def __init__(self, settings: Settings, keeps_large: bool = True) -> None:
        self.settings = settings
        self.keeps_large = keeps_large
        self.finders: dict[Place, _native.Finder] = {}
        self._callers: dict[Place, object] = {}
        self.text = json.dumps(settings)
        self._native_settings = _native.Settings(*settings[:-2])
        plain = Settings(settings.cutoff, (), settings.half, settings.sorted, settings.strict)
        self._is_plain = settings == plain
        self._forms = {size: Forms(f"float{8 * size}", 3, *settings[-2:]) for size in (4, 8)}
        self.molecules = 0
        self.number = next(Search._numbers)
        Search.by_number[self.number] = self

    def __reduce__(self) -> tuple[type["Search"], tuple[Settings, bool]]:
        return Search, (self.settings, self.keeps_large)

    def run_on_molecule(
        self, quantities: str, positions: Array, cell: Array, pbc: Array
    ) -> tuple[Array, ...] | None:
        """The arrays for the letters, if this is one small molecule in NumPy's plainest arrays."""
        if not self._is_plain or type(positions) is not np.ndarray:
            return None
        if positions.size > 3 * _native.most_atoms_in_molecule:
            return None
        if cell is not None:
            if type(cell) is not np.ndarray or cell.size != 9 or cell.dtype not in _REALS:
                return None
            # A glance at the diagonal spares most crystals the attempt.
            room = abs(cell.item(0) * cell.item(4) * cell.item(8)) ** (1 / 3)
            if room < (positions.size / 6) ** (1 / 3) * (self.settings.cutoff or 0):
                return None
        if not all(x is None or (x.dtype in _REALS and x.flags.aligned) for x in (positions, cell)):
            return None
        # Without images within reach, it does not matter which axes are periodic.
        if not (pbc is None or pbc is False or (pbc is True and cell is not None)):
            return None
        found = _native.find_in_molecule(self._native_settings, quantities, positions, cell)
        self.molecules += found is not None
        return found

    def run(self, framework: Framework, quantities: str, given: Structures) -> dict[str, Array]:
        """`given` has been through `convert`."""
        stream = framework.stream()
        lifetime = None
        if stream == _PER_THREAD_STREAM:
            lifetime = vars(_thread).setdefault("lifetime", _Lifetime())
        place, caller = (framework, stream, id(lifetime), 0), object()
        while self._callers.setdefault(place, caller) is not caller:
            place = (*place[:3], place[3] + 1)
        try:
            return self._run_at(place, self._finder(place, lifetime), quantities, given)
        finally:
            del self._callers[place]

    def _run_at(
        self, place: Place, finder: _native.Finder, quantities: str, given: Structures
    ) -> dict[str, Array]:
        framework = place[0]
        export, forms = framework.export, self._forms[given.positions.dtype.itemsize]
        found: dict[str, Array] = {}

        def make_shifts(size: int) -> object:
            """The finder writes its shifts straight into this array."""
            found.clear()
            found["S"] = framework.empty((size // 12, 3), "int32")
            return export(found["S"])

        def make_outputs(edges: int, has_lent_shifts: bool) -> list[object]:
            letters = quantities.replace("S", "") if has_lent_shifts else quantities
            if edges > 2**22 and not self.keeps_large:
                self.finders.pop(place, None)
            if edges > FEW_EDGES and framework.device == HOST:
                make_room(edges, edge_bytes(forms, letters))
            outputs: list[object] = [None] * len(QUANTITIES)
            for letter in letters:
                found[letter] = array = framework.empty(*forms.of(letter, edges))
                outputs[QUANTITIES.index(letter)] = export(array)
            return outputs

        inputs = given if framework is NUMPY else [self._export(framework, x) for x in given]
        lends = "S" in quantities and self.settings.shift_type == "int32"
        size = edge_bytes(forms, quantities)
        systems = count_systems(given)
        edges = finder.find(
            inputs, systems, quantities, size, make_shifts if lends else None, make_outputs
        )
        for letter, array in found.items():
            if letter != "n" and array.shape[0] > edges:
                found[letter] = array[:edges]
            elif letter == "n" and self.settings.max_edges == 0:
                array[...] = edges
        return found

    def _finder(self, place: Place, lifetime: _Lifetime | None) -> _native.Finder:
        framework, stream, _, _ = place
        finder = self.finders.get(place)
        if finder is None:
            finder = self.finders[place] = _native.Finder(
                self._native_settings, framework.device, stream, framework.make_bytes
            )
            if lifetime is not None:
                weakref.finalize(lifetime, Search._forget, self.number, place)
        return finder

    @staticmethod
    def _forget(number: int, place: Place) -> None:
        if (search := Search.by_number.get(number)) is not None:
            search.finders.pop(place, None)

    @staticmethod
    def _export(framework: Framework, array: Array) -> object:
        on_host = array is None or isinstance(array, NUMPY.module.ndarray)
        return array if on_host else framework.export(array)


@functools.lru_cache(maxsize=8)
def shared_search(settings: Settings) -> Search:
    """For functions, which have no object to keep a search in. A large one's memory is let go."""
    return Search(settings, keeps_large=False)
