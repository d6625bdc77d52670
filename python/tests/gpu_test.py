"""Streams, CUDA graphs and the frameworks' allocators."""

import numpy as np
import pytest

from plesio import NeighborList
from reference import assert_edges, crystal, edges_of, random_batch


def test_runs_on_pytorchs_current_stream(cuda_tensors, rng):
    torch = cuda_tensors.module
    batch = random_batch(rng, [40, 60])
    source, *others = map(cuda_tensors.put, batch)
    positions = source.flip(0)
    neighbors = NeighborList(4.0)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        neighbors.compute("ijS", positions, *others)
        # A call on any other stream would overtake the copy.
        torch.cuda._sleep(10**8)
        positions.copy_(source)
        found = [cuda_tensors.get(x) for x in neighbors.compute("ijS", positions, *others)]
    assert_edges(found, edges_of(batch, 4.0))


def test_runs_on_cupys_current_stream(cupy_arrays, rng):
    cupy = cupy_arrays.module
    batch = random_batch(rng, [40, 60])
    source, *others = map(cupy_arrays.put, batch)
    positions = source[::-1].copy()
    ballast = cupy.ones(2**26)
    neighbors = NeighborList(4.0)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        neighbors.compute("ijS", positions, *others)
        for _ in range(100):
            ballast += 1
        positions[...] = source
        found = [cupy_arrays.get(x) for x in neighbors.compute("ijS", positions, *others)]
    assert_edges(found, edges_of(batch, 4.0))


def test_a_cuda_graph_follows_positions_and_cells_and_shows_an_overflow(cuda_tensors, rng):
    torch = cuda_tensors.module
    given = [cuda_tensors.put(array) for array in random_batch(rng, [40, 60])]
    neighbors = NeighborList(4.0, max_edges=4000)
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        neighbors.compute("ijSdn", *given)
    with torch.cuda.graph(graph, stream=stream):
        results = neighbors.compute("ijSdn", *given)

    def replay(batch):
        for tensor, array in zip(given, batch, strict=True):
            tensor.copy_(torch.as_tensor(array))
        graph.replay()
        return [cuda_tensors.get(tensor) for tensor in results]

    for sizes in [[40, 60], [99, 1], [10, 90]]:
        batch = random_batch(rng, sizes, periodic=True)
        *_, lengths, count = replay(batch._replace(positions=batch[0] / 2, cell=batch[1] / 2))
        assert count > 4000
        assert np.all(np.isnan(lengths))
        *found, _, count = replay(batch)
        assert_edges([array[:count] for array in found], edges_of(batch, 4.0))


def test_refuses_to_wait_in_a_cuda_graph(cuda_tensors):
    torch = cuda_tensors.module
    positions, neighbors, stream = (
        cuda_tensors.put(np.eye(3)),
        NeighborList(4.0),
        torch.cuda.Stream(),
    )
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        neighbors.compute("i", positions)
    with (
        torch.cuda.graph(torch.cuda.CUDAGraph(), stream=stream),
        pytest.raises(ValueError, match="needs max_edges"),
    ):
        neighbors.compute("i", positions + 1)


def assert_borrows_memory(arrays, rng, bytes_in_use):
    positions, cell = map(arrays.put, crystal(rng, 50000))
    before = bytes_in_use()
    neighbors = NeighborList(5.0)
    count = int(neighbors.compute("n", positions, cell)[0])
    assert bytes_in_use() - before > 4 * count
    del neighbors
    assert bytes_in_use() <= before


def test_working_memory_is_pytorchs(cuda_tensors, rng):
    assert_borrows_memory(cuda_tensors, rng, cuda_tensors.module.cuda.memory_allocated)


def test_working_memory_is_cupys(cupy_arrays, rng):
    assert_borrows_memory(cupy_arrays, rng, cupy_arrays.module.get_default_memory_pool().used_bytes)
