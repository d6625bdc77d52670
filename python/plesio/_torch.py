"""PyTorch's tensors, and the operator that its compilers, tracers and transforms see."""

from typing import Any

import numpy as np
import torch
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import get_proxy_mode
from torch.utils._python_dispatch import is_in_torch_dispatch_mode

from ._backward import attach_fused
from ._derivatives import attach, measure
from ._frameworks import HOST, ROLES, Array, Framework, wrong_type
from ._search import QUANTITIES, Search, Settings, Structures, convert, shared_search

_READABLE = {role: [getattr(torch, name) for name in names] for role, (_, names) in ROLES.items()}
_PLAIN = (torch.Tensor, torch.nn.Parameter)


class Torch(Framework):
    module = torch

    def __init__(self, place: torch.device) -> None:
        self.place = place
        self.device = HOST if place.type == "cpu" else place.index

    def stream(self) -> int:
        # The public call makes an object, which takes several microseconds.
        return 0 if self.device == HOST else torch._C._cuda_getCurrentRawStream(self.device)

    def is_tracing(self) -> bool:
        # Unlike `_is_recorded`, it lets the dispatch modes pass that only watch a call.
        return torch.jit.is_tracing() or get_proxy_mode() is not None  # type: ignore[attr-defined, no-untyped-call]

    def convert(self, name: str, role: str, value: Array) -> Array:
        if not isinstance(value, torch.Tensor):
            # PyTorch would read a list of numbers as floats of 32 bits.
            value = torch.as_tensor(np.array(value), device=self.place)
        if value.dtype not in _READABLE[role]:
            is_wrong = value.is_complex() or (role == "integers" and value.is_floating_point())
            if (is_wrong or value.dtype == torch.bool) and value.numel() > 0:
                raise wrong_type(name, role, value.dtype)
            value = value.to(_READABLE[role][0])
        return value if value.device == self.place else value.to(self.place)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        try:
            return torch.empty(shape, dtype=getattr(torch, dtype), device=self.place)
        except RuntimeError as error:
            if "memory" not in str(error):
                raise
            raise MemoryError(str(error)) from error

    def like(self, found: Array, positions: Array) -> Array:
        return found.to(positions.dtype) if positions.is_floating_point() else found

    def export(self, array: Array) -> object:
        # DLPack would lose the sign of a view that is negated lazily.
        return torch.to_dlpack(array.resolve_neg())  # type: ignore[attr-defined]


# `torch.compile` can look an object up, but not make one that lasts. A GPU's number has 8 bits.
_CPU = Torch(torch.device("cpu"))
_GPUS = [Torch(torch.device("cuda", number)) for number in range(128)]


def framework_on(place: torch.device) -> Framework:
    if place.type not in ("cpu", "cuda"):
        raise ValueError(f"the positions are on {place}, but must be on the CPU or on CUDA")
    return _CPU if place.type == "cpu" else _GPUS[place.index]


def _run(search: Search, quantities: str, given: Structures) -> dict[str, Array]:
    framework = framework_on(given.positions.device)
    return search.run(framework, quantities, convert(framework, given))


@torch.library.custom_op("plesio::edges", mutates_args=(), tags=(torch.Tag.cudagraph_unsafe,))
def _edges(
    settings: str,
    owner: int,
    quantities: str,
    positions: torch.Tensor,
    cell: torch.Tensor | None,
    pbc: torch.Tensor | None,
    system: torch.Tensor | None,
    types: torch.Tensor | None,
    radii: torch.Tensor | None,
) -> list[torch.Tensor]:
    """The `settings` alone decide the result. The `owner` only lends its working memory."""
    search = Search.by_number.get(owner)
    if search is None or search.text != settings:
        search = shared_search(Settings.from_text(settings))
    found = _run(search, quantities, Structures(positions, cell, pbc, system, types, radii))
    return [found[letter] for letter in quantities]


@_edges.register_fake
def _(
    settings: str, owner: int, quantities: str, positions: torch.Tensor, *others: object
) -> list[torch.Tensor]:
    edges = Settings.from_text(settings).max_edges or torch.library.get_ctx().new_dynamic_size()
    shapes = {"S": (edges, 3), "D": (edges, 3), "n": ()}
    dtypes = {"S": torch.int32, "D": positions.dtype, "d": positions.dtype}
    return [
        positions.new_empty(shapes.get(letter, (edges,)), dtype=dtypes.get(letter, torch.int64))
        for letter in quantities
    ]


def _map_edges(
    info: Any, axes: tuple[int | None, ...], *arguments: Any
) -> tuple[list[torch.Tensor], list[int]]:
    if not Settings.from_text(arguments[0]).max_edges:
        raise ValueError(
            "under torch.func.vmap each structure needs arrays of the same length: give the "
            "NeighborList max_edges, or search them as one batch"
        )
    each = [
        _edges(*[x if a is None else x.select(a, n) for x, a in zip(arguments, axes, strict=True)])
        for n in range(info.batch_size)
    ]
    return [torch.stack(arrays) for arrays in zip(*each, strict=True)], [0] * len(each[0])


_edges.register_vmap(_map_edges)


def detached(value: Array) -> torch.Tensor | None:
    if isinstance(value, torch.Tensor):
        return value.detach()
    return None if value is None else torch.as_tensor(np.array(value))


def _run_operator(search: Search, quantities: str, given: Structures) -> dict[str, Array]:
    found = _edges(search.text, search.number, quantities, *[detached(value) for value in given])
    return dict(zip(quantities, found, strict=True))


def _is_recorded() -> bool:
    """Whether this call may go into a graph that nothing checks when it runs on other tensors."""
    if torch.compiler.is_dynamo_compiling():
        return torch.compiler.is_exporting()
    return torch.jit.is_tracing() or is_in_torch_dispatch_mode()  # type: ignore[attr-defined, no-untyped-call]


def _has_derivative(array: torch.Tensor | None) -> bool:
    return array is not None and (
        (array.requires_grad and torch.is_grad_enabled()) or forward_ad._current_level >= 0
    )


def is_transformed() -> bool:
    """Whether PyTorch follows this call in a way that it cannot follow one into native code."""
    return _is_recorded() or torch._C._are_functorch_transforms_active()


def is_dual(array: torch.Tensor) -> bool:
    return forward_ad.unpack_dual(array).tangent is not None  # type: ignore[no-untyped-call]


def compute(search: Search, quantities: str, given: Structures) -> dict[str, Array]:
    """The positions have been converted."""
    positions, cell, pbc, system, types, radii = given
    framework = framework_on(positions.device)
    if cell is not None:
        cell = framework.convert("cell", "real numbers", cell)
    if system is not None:
        system = framework.convert("system", "integers", system)
    given = Structures(positions, cell, pbc, system, types, radii)
    has_lengths = "D" in quantities or "d" in quantities
    if is_transformed():
        # A graph may drop `detach`, or be given tensors with derivatives later.
        found = _run_operator(search, "ijSn" if "n" in quantities else "ijS", given)
        return (
            measure(quantities, given, found, search.settings.max_edges) if has_lengths else found
        )
    by_cell = _has_derivative(cell)
    tracks = has_lengths and (by_cell or _has_derivative(positions))
    needed = quantities + ("ijSD" if by_cell else "ijD") if tracks else quantities
    # The operator takes longer to call than a small system to search.
    is_plain = not torch.compiler.is_compiling() and type(positions) in _PLAIN
    run = _run if is_plain else _run_operator
    found = run(search, "".join([letter for letter in QUANTITIES if letter in needed]), given)
    if not tracks:
        return found
    if not by_cell:
        given = given._replace(cell=None)
    if is_plain and forward_ad._current_level < 0:
        return attach_fused(framework, given, found, search.settings.max_edges)
    return attach(given, found, search.settings.max_edges)
