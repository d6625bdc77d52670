"""PyTorch's tensors, their derivatives, and the operator that `torch.compile` sees."""

import functools

import numpy as np
import torch

from ._frameworks import HOST, ROLES, Array, Framework, wrong_type
from ._search import QUANTITIES, Search, Structures, convert

_READABLE = {role: [getattr(torch, name) for name in names] for role, (_, names) in ROLES.items()}


def _as_tensor(name: str, role: str, value: Array, device: torch.device) -> torch.Tensor:
    if not isinstance(value, torch.Tensor):
        # PyTorch would read a list of numbers as floats of 32 bits.
        value = torch.as_tensor(np.array(value), device=device)
    if value.dtype not in _READABLE[role]:
        is_wrong = value.is_complex() or (role == "integers" and value.is_floating_point())
        if (is_wrong or value.dtype == torch.bool) and value.numel() > 0:
            raise wrong_type(name, role, value.dtype)
        value = value.to(_READABLE[role][0])
    tensor: torch.Tensor = value if value.device == device else value.to(device)
    return tensor


class Torch(Framework):
    module = torch

    def __init__(self, place: torch.device) -> None:
        if place.type not in ("cpu", "cuda"):
            raise ValueError(f"the positions are on {place}, but must be on the CPU or on CUDA")
        self.place = place
        self.device = HOST if place.type == "cpu" else place.index

    def stream(self) -> int:
        # The public call makes an object, which takes several microseconds.
        return 0 if self.device == HOST else torch._C._cuda_getCurrentRawStream(self.device)

    def convert(self, name: str, role: str, value: Array) -> Array:
        return _as_tensor(name, role, value, self.place)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return torch.empty(shape, dtype=getattr(torch, dtype), device=self.place)

    def export(self, array: Array) -> object:
        return torch.to_dlpack(array)  # type: ignore[attr-defined]


torch_on = functools.cache(Torch)


def _run(search: Search, quantities: str, given: Structures) -> dict[str, Array]:
    framework = torch_on(given.positions.device)
    return search.run(framework, quantities, convert(framework, given))


@torch.library.custom_op("plesio::edges", mutates_args=(), tags=(torch.Tag.cudagraph_unsafe,))
def _edges(
    search: int,
    quantities: str,
    max_edges: int,
    positions: torch.Tensor,
    cell: torch.Tensor | None,
    pbc: torch.Tensor | None,
    system: torch.Tensor | None,
    types: torch.Tensor | None,
    radii: torch.Tensor | None,
) -> list[torch.Tensor]:
    given = Structures(positions, cell, pbc, system, types, radii)
    found = _run(Search.by_number[search], quantities, given)
    return [found[letter] for letter in quantities]


@_edges.register_fake
def _(
    search: int, quantities: str, max_edges: int, positions: torch.Tensor, *others: object
) -> list[torch.Tensor]:
    edges = max_edges or torch.library.get_ctx().new_dynamic_size()
    shapes = {"S": (edges, 3), "D": (edges, 3), "n": ()}
    dtypes = {"S": torch.int32, "D": positions.dtype, "d": positions.dtype}
    return [
        positions.new_empty(shapes.get(letter, (edges,)), dtype=dtypes.get(letter, torch.int64))
        for letter in quantities
    ]


def _detached(value: Array) -> torch.Tensor | None:
    if isinstance(value, torch.Tensor):
        return value.detach()
    return None if value is None else torch.as_tensor(np.array(value))


def _run_operator(search: Search, quantities: str, given: Structures) -> dict[str, Array]:
    tensors = [_detached(value) for value in given]
    found = _edges(search.number, quantities, search.settings.max_edges, *tensors)
    return dict(zip(quantities, found, strict=True))


def _vectors(given: Structures, found: dict[str, Array]) -> torch.Tensor:
    """The edges' vectors in PyTorch's own operations, which it can differentiate at will."""
    positions, cell = given.positions, given.cell
    # Padding stands for particle 0 with itself.
    i, j = found["i"].clamp(min=0), found["j"].clamp(min=0)
    vectors: torch.Tensor = positions.index_select(0, j) - positions.index_select(0, i)
    if cell is None:
        return vectors
    if cell.ndim == 3 and given.system is not None:
        cell = cell.index_select(0, given.system.index_select(0, i))
    # A product of matrices may be rounded to half precision on a GPU.
    offsets: torch.Tensor = (found["S"].unsqueeze(2) * cell).sum(dim=1)
    return vectors + offsets.to(vectors.dtype)


def compute(search: Search, quantities: str, given: Structures) -> dict[str, Array]:
    positions, cell, pbc, system, types, radii = given
    positions = _as_tensor("positions", "real numbers", positions, positions.device)
    if cell is not None:
        cell = _as_tensor("cell", "real numbers", cell, positions.device)
    if system is not None:
        system = _as_tensor("system", "integers", system, positions.device)
    given = Structures(positions, cell, pbc, system, types, radii)
    tracks = (
        (positions.requires_grad or (cell is not None and cell.requires_grad))
        and torch.is_grad_enabled()
        and ("D" in quantities or "d" in quantities)
    )
    needed = quantities + "ijSD" if tracks else quantities
    run = _run_operator if torch.compiler.is_compiling() else _run
    found = run(search, "".join([letter for letter in QUANTITIES if letter in needed]), given)
    if not tracks or len(positions) == 0:
        return found
    # The values stay those of the search, which works in double and marks a failure with NaN.
    tracked = _vectors(given, found)
    found["D"] = found["D"] + (tracked - tracked.detach())
    if "d" in quantities:
        squares = found["D"].square().sum(dim=1)
        # At length zero, as in padding, the root has no derivative.
        roots = torch.where(squares > 0, squares, 1).sqrt()
        found["d"] = found["d"] + (roots - roots.detach())
    return found
