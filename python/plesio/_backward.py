"""Gives the vectors and lengths of a search their derivatives in reverse mode, in one kernel."""

from typing import Any

import torch
from torch.autograd import forward_ad
from torch.utils._python_dispatch import is_in_torch_dispatch_mode

from . import _native
from ._derivatives import pull_back
from ._frameworks import HOST, Array, Framework
from ._search import Structures

# See `PullBack::copies`.
_CELLS_ON_GPU = 256


def _may_fuse(*gradients: torch.Tensor | None) -> bool:
    """Whether nothing has to follow the backward pass itself."""
    return not (
        torch.compiler.is_compiling()
        or torch.is_grad_enabled()
        or forward_ad._current_level >= 0
        or is_in_torch_dispatch_mode()
        or torch._C._are_functorch_transforms_active()
        or any(
            type(x) is not torch.Tensor
            or torch._C._functorch.is_legacy_batchedtensor(x)
            or (x.is_cuda and torch.are_deterministic_algorithms_enabled())
            for x in gradients
            if x is not None
        )
    )


class _Lengths(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        positions: torch.Tensor,
        cell: torch.Tensor | None,
        system: Array,
        found: dict[str, Array],
        framework: Framework,
        is_padded: bool,
    ) -> tuple[torch.Tensor | None, ...]:
        # A view could not be changed in place afterwards.
        vectors, lengths = [found[q].detach() if q in found else None for q in "Dd"]
        is_batch = cell is not None and cell.ndim == 3
        context.set_materialize_grads(False)
        context.save_for_backward(
            found["i"],
            found["j"],
            None if cell is None else found["S"],
            None if lengths is None else vectors,
            system if is_batch else None,
        )
        context.form = (len(positions), None if cell is None else cell.shape, framework, is_padded)
        return vectors, lengths

    @staticmethod
    def backward(context: Any, by_vectors: Array, by_lengths: Array) -> tuple[Array, ...]:
        i, j, shifts, vectors, system = context.saved_tensors
        particles, cell_shape, framework, is_padded = context.form
        if by_vectors is None and by_lengths is None:
            return (None,) * 6
        cells = 0 if cell_shape is None else cell_shape.numel() // 9
        arrays = (i, j, shifts, vectors, by_vectors, by_lengths, system)
        if _may_fuse(by_vectors, by_lengths):
            like = by_lengths if by_vectors is None else by_vectors
            by_positions, by_cells = like.new_zeros((particles, 3)), None
            if cell_shape is not None:
                copies = 1 if framework.device == HOST else max(_CELLS_ON_GPU // max(cells, 1), 1)
                by_cells = like.new_zeros((copies, cells, 3, 3), dtype=torch.float64)
            given = [
                x if x is None else framework.export(x) for x in (*arrays, by_positions, by_cells)
            ]
            _native.pull_back(framework.device, framework.stream(), given)
            by_cells = None if by_cells is None else by_cells.sum(dim=0)
        else:
            by_positions, by_cells = pull_back(*arrays, particles, cells, is_padded)
        return by_positions, None if by_cells is None else by_cells.view(cell_shape), *[None] * 4


def attach_fused(
    framework: Framework, given: Structures, found: dict[str, Array], max_edges: int
) -> dict[str, Array]:
    """As `attach`, for tensors that have no tangents."""
    found["D"], found["d"] = _Lengths.apply(
        given.positions, given.cell, given.system, found, framework, max_edges > 0
    )
    return found
