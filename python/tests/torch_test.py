"""Derivatives, `torch.compile` and data loaders."""

import numpy as np
import pytest

from plesio import NeighborList, _native
from reference import assert_edges, crystal, edges_of, one_system, random_batch, vectors_of

torch = pytest.importorskip("torch")


def tracked(tensors, batch):
    positions, cell, pbc, system = map(tensors.put, batch)
    return positions.requires_grad_(), cell.requires_grad_(), pbc, system


@pytest.mark.parametrize("max_edges", [None, 150])
@pytest.mark.parametrize("sizes", [[4], [3, 1, 2]], ids=str)
def test_has_the_first_and_second_derivatives_of_finite_differences(tensors, rng, sizes, max_edges):
    positions, cell, pbc, system = tracked(tensors, random_batch(rng, sizes, periodic=True))
    neighbors = NeighborList(3.0, sorted=True, max_edges=max_edges)

    def edges(positions, cell):
        if len(sizes) == 1:
            return neighbors.compute("Dd", positions, cell[0])
        return neighbors.compute("Dd", positions, cell, pbc, system)

    assert edges(positions, cell)[1].count_nonzero() > 20
    assert torch.autograd.gradcheck(edges, (positions, cell), nondet_tol=1e-12)
    assert torch.autograd.gradgradcheck(edges, (positions, cell), nondet_tol=1e-12)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("max_edges", [None, 4000])
@pytest.mark.parametrize("quantities", ["d", "D", "Dd"])
def test_the_backward_kernel_has_the_gradients_of_plain_operations(
    tensors, rng, monkeypatch, dtype, max_edges, quantities
):
    positions, cell, pbc, system = tracked(tensors, random_batch(rng, [40, 0, 25, 3]))
    own = positions.to(getattr(torch, dtype))
    i, j, shifts, *found = NeighborList(4.0, max_edges=max_edges).compute(
        "ijS" + quantities, own, cell, pbc, system
    )
    vectors = own[j].double() - own[i] + (shifts.unsqueeze(2) * cell[system[i]]).sum(dim=1)
    vectors = vectors[i >= 0]
    plain = {"D": vectors, "d": vectors.norm(dim=1)}
    weights = [torch.randn_like(array) for array in found]
    expected = torch.autograd.grad(
        [plain[letter] for letter in quantities],
        (positions, cell),
        [array[i >= 0] for array in weights],
        retain_graph=True,
    )
    kernel, calls = _native.pull_back, []
    monkeypatch.setattr(_native, "pull_back", lambda *given: calls.append(kernel(*given)))
    for create_graph in (False, True):
        gradients = torch.autograd.grad(found, (positions, cell), weights, True, create_graph)
        tolerance = 1e-11 if dtype == "float64" else 1e-4
        torch.testing.assert_close(gradients, expected, rtol=0, atol=tolerance)
        assert len(calls) == 1


def test_has_a_jacobian_in_one_batch_and_lengths_that_may_be_changed_in_place(tensors, rng):
    positions, cell = map(tensors.put, crystal(rng, 5))

    def lengths(x):
        return NeighborList(3.0).compute("d", x, cell)[0].mul_(2)

    jacobian = torch.autograd.functional.jacobian
    expected = jacobian(lengths, positions)
    assert expected.any()
    torch.testing.assert_close(jacobian(lengths, positions, vectorize=True), expected)


def test_tracking_changes_no_value(tensors, rng):
    positions, *others = tracked(tensors, random_batch(rng, [30, 8]))
    neighbors = NeighborList(4.0, sorted=True)
    found = neighbors.compute("Dd", positions.float(), *others)
    with torch.no_grad():
        plain = neighbors.compute("Dd", positions.float(), *others)
    for with_graph, without in zip(found, plain, strict=True):
        assert with_graph.requires_grad and not without.requires_grad
        assert torch.equal(with_graph, without)


@pytest.mark.parametrize("max_edges", [None, 5])
def test_a_structure_without_edges_has_forces_of_zero(tensors, max_edges):
    positions = tensors.put(9 * np.eye(3)).requires_grad_()
    (lengths,) = NeighborList(1.0, max_edges=max_edges).compute("d", positions)
    assert not torch.autograd.grad(lengths.sum(), positions)[0].any()


def energy_of(lengths, i):
    return torch.where(i >= 0, (4.0 - lengths) ** 2, 0).sum()


def reference_energy(batch):
    """The energy and its derivative by the positions."""
    edges = edges_of(batch, 4.0)
    vectors = vectors_of(batch, edges)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    gradient = np.zeros_like(batch.positions)
    np.add.at(gradient, edges[:, 0], 4 * (4.0 - lengths) * vectors / lengths)
    return ((4.0 - lengths) ** 2).sum(), gradient


@pytest.mark.parametrize("max_edges", [None, 2000])
def test_compiles_as_one_graph(tensors, rng, max_edges):
    torch.compiler.reset()
    neighbors = NeighborList(4.0, max_edges=max_edges)

    # Without max_edges the graph has shapes that depend on the data, which Inductor is slow at.
    @torch.compile(fullgraph=True, backend="inductor" if max_edges else "aot_eager")
    def energy(*batch):
        i, lengths, count = neighbors.compute("idn", *batch)
        return energy_of(lengths, i), count

    for _ in range(3):
        batch = random_batch(rng, [20, 30])
        given = tracked(tensors, batch)
        found, count = energy(*given)
        expected, gradient = reference_energy(batch)
        assert count == len(edges_of(batch, 4.0))
        assert found.item() == pytest.approx(expected)
        found.backward()
        np.testing.assert_allclose(tensors.get(given[0].grad), gradient, atol=1e-10)


@pytest.mark.parametrize("pbc", [None, True, (True, False, True)], ids=str)
def test_compiles_with_pbc_that_is_no_tensor(tensors, rng, pbc):
    torch.compiler.reset()
    positions, cell = crystal(rng, 20)
    neighbors = NeighborList(4.0, max_edges=1000)
    compiled = torch.compile(
        lambda x, h: neighbors.compute("ijSn", x, h, pbc), fullgraph=True, backend="aot_eager"
    )
    *found, count = map(tensors.get, compiled(tensors.put(positions), tensors.put(cell)))
    expected = edges_of(one_system(positions, cell, True if pbc is None else pbc), 4.0)
    assert_edges([array[:count] for array in found], expected)


def test_an_overflow_under_compile_is_not_silent(tensors, rng):
    torch.compiler.reset()
    given = [tensors.put(array) for array in random_batch(rng, [30], periodic=True)]
    neighbors = NeighborList(4.0, max_edges=50)
    compiled = torch.compile(neighbors.compute, fullgraph=True, backend="aot_eager")
    for _ in range(2):
        lengths, count = compiled("dn", *given)
        assert count > 50 and lengths.isnan().all()
    with pytest.raises(RuntimeError, match="max_edges is 50"):
        compiled("d", *given)


class Graphs(torch.utils.data.Dataset):
    def __init__(self, batches):
        self.batches = batches
        self.neighbors = NeighborList(4.0)

    def __len__(self):
        return len(self.batches)

    def __getitem__(self, index):
        return self.neighbors.compute("ijS", *map(torch.as_tensor, self.batches[index]))


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_works_in_the_workers_of_a_data_loader(rng, start):
    graphs = Graphs([random_batch(rng, [atoms]) for atoms in (5, 80, 30, 200)])
    assert len(graphs[1][0]) > 0
    loader = torch.utils.data.DataLoader(
        graphs, batch_size=None, num_workers=2, multiprocessing_context=start, timeout=120
    )
    for found, batch in zip(loader, graphs.batches, strict=True):
        assert_edges([tensor.numpy() for tensor in found], edges_of(batch, 4.0))


def test_refuses_a_device_that_it_cannot_read():
    with pytest.raises(ValueError, match="on meta"):
        NeighborList(1.0).compute("i", torch.empty((3, 3), device="meta"))
