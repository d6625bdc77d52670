"""A small equivariant model trains through the operator, and runs in a new process after export."""

import subprocess
import sys

import numpy as np
import pytest
import vesin

from plesio import NeighborList
from reference import crystal

torch = pytest.importorskip("torch")

CUTOFF = 4.0


class Model(torch.nn.Module):
    """Each atom gets vectors from its edges, passes them on once, and takes their products."""

    def __init__(self, find):
        super().__init__()
        self.find = find
        torch.manual_seed(1)
        self.radial = torch.nn.Sequential(
            torch.nn.Linear(1, 8), torch.nn.SiLU(), torch.nn.Linear(8, 8)
        )
        self.readout = torch.nn.Linear(4, 1)
        self.double()

    def forward(self, positions, cell):
        i, j, vectors, lengths = self.find(positions, cell)
        lengths = lengths.unsqueeze(1)
        weights = (self.radial(lengths) * (1 - lengths / CUTOFF) ** 2).unsqueeze(2)
        empty = positions.new_zeros((len(positions), 4, 3))
        first = empty.index_add(0, i, weights[:, :4] * (vectors / lengths).unsqueeze(1))
        second = empty.index_add(0, i, weights[:, 4:] * first[j])
        return self.readout((first * (first + second)).sum(dim=2)).sum()


def with_plesio():
    neighbors = NeighborList(CUTOFF)
    return lambda positions, cell: neighbors.compute("ijDd", positions, cell)


def with_vesin(positions, cell):
    arrays = [x.detach().cpu().numpy() for x in (positions, cell)]
    found = vesin.NeighborList(cutoff=CUTOFF, full_list=True).compute(*arrays, True, "ijS")
    i, j, shifts = [torch.tensor(x.astype(int), device=cell.device) for x in found]
    vectors = positions[j] - positions[i] + shifts.double() @ cell
    return i, j, vectors, vectors.norm(dim=1)


def loss_of(model, positions, cell):
    """Of the forces and the stress, which should vanish."""
    given = (positions.clone().requires_grad_(), cell.clone().requires_grad_())
    gradients = torch.autograd.grad(model(*given), given, create_graph=True)
    return sum(gradient.square().mean() for gradient in gradients)


def test_trains_with_the_gradients_of_a_peer_and_runs_after_export(tensors, rng, tmp_path):
    positions, cell = map(tensors.put, crystal(rng, 24))
    ours, theirs = [Model(find).to(tensors.device) for find in (with_plesio(), with_vesin)]
    turn = tensors.put(np.linalg.qr(rng.normal(size=(3, 3)))[0])
    torch.testing.assert_close(ours(positions @ turn, cell @ turn), ours(positions, cell))
    optimizer, losses = torch.optim.Adam(ours.parameters(), 0.01), []
    for _ in range(20):
        theirs.load_state_dict(ours.state_dict())
        for model in (theirs, ours):
            model.zero_grad()
            loss = loss_of(model, positions, cell)
            loss.backward()
        torch.testing.assert_close(*[[p.grad for p in m.parameters()] for m in (ours, theirs)])
        losses.append(loss.item())
        optimizer.step()
    assert losses[-1] < losses[0] / 2

    torch.export.save(torch.export.export(ours, (positions, cell)), tmp_path / "model.pt2")
    other = [tensors.put(array) for array in crystal(rng, 24)]
    torch.save(other, tmp_path / "other.pt")
    program = """if True:
        import torch, plesio
        print(torch.export.load("model.pt2").module()(*torch.load("other.pt")).item())
        """
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert float(printed) == pytest.approx(ours(*other).item(), rel=1e-10)
