"""A `neighbor_list_fn` for the models of TorchSim."""

import functools

import torch

from ._neighbor_list import NeighborList

__all__ = ["neighbor_list_fn"]


@functools.lru_cache(maxsize=4)
def _list_for(cutoff: float) -> NeighborList:
    return NeighborList(cutoff, strict=True)


def neighbor_list_fn(
    positions: torch.Tensor,
    cell: torch.Tensor,
    pbc: torch.Tensor,
    cutoff: float | torch.Tensor,
    system_idx: torch.Tensor,
    self_interaction: bool = False,
    max_neighbors: int | None = None,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The edges as a tensor of shape (2, E), each edge's system, and the shifts as floats.

    `cell` has the shape (B, 3, 3), with a vector in each row, and `pbc` the shape (B, 3).
    Either may be flat, or be one for all systems. `max_neighbors` only sizes a buffer of
    TorchSim's, and has no effect.
    """
    cell, pbc = cell.reshape(-1, 3, 3).squeeze(0), torch.as_tensor(pbc)
    if pbc.ndim > 0:
        pbc = pbc.reshape(-1, 3).squeeze(0)
    i, j, shifts = _list_for(float(cutoff)).compute("ijS", positions, cell, pbc, system_idx)
    if self_interaction:
        atoms = torch.arange(len(positions), device=positions.device)
        i, j = torch.cat([i, atoms]), torch.cat([j, atoms])
        shifts = torch.cat([shifts, shifts.new_zeros((len(atoms), 3))])
    return torch.stack([i, j]), system_idx[i].long(), shifts.to(positions.dtype)
