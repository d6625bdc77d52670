"""The kernels for small systems, streams, CUDA graphs and the frameworks' allocators."""

import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from plesio import NeighborList
from reference import as_rows, assert_edges, crystal, edges_of, one_system, random_batch


def small_searches(neighbors):
    return sum(finder.small_searches for finder in neighbors._search.finders.values())


@pytest.mark.parametrize("half", [False, True])
def test_small_systems_have_the_edges_that_the_engine_finds(cuda_tensors, rng, half):
    neighbors = NeighborList(4.5, half=half, sorted=True)
    for turn in range(1, 41):
        batch = random_batch(rng, rng.integers(1, 400 if turn % 4 == 0 else 40, rng.integers(1, 9)))
        if turn % 3 == 0:
            batch = batch._replace(positions=batch.positions.astype("float32"))
        found = cuda_tensors.compute(neighbors, "ijSDd", *batch)
        assert small_searches(neighbors) == turn
        for ours, engines in zip(found, neighbors.compute("ijSDd", *batch), strict=True):
            np.testing.assert_array_equal(ours, engines)
        if not half:
            assert_edges(found[:3], edges_of(batch, 4.5))


@pytest.mark.parametrize(("strict", "each"), [(False, 32), (True, 26)])
def test_small_systems_decide_ties_at_the_cutoff(cuda_tensors, strict, each):
    neighbors = NeighborList(2.0, strict=strict)
    positions = np.argwhere(np.ones((3, 2, 1))).astype(float)
    (i,) = cuda_tensors.compute(neighbors, "i", positions, np.diag([3.0, 2.0, 1.0]))
    assert (len(i), small_searches(neighbors)) == (6 * each, 1)


def test_unusual_small_systems_go_to_the_engine(cuda_tensors, rng):
    usual = random_batch(rng, [20, 30], periodic=True)
    skewed = usual.cell.copy()
    skewed[1, 1] += 500 * skewed[1, 0]
    for batch in [
        usual._replace(positions=usual.positions + 1e6),
        usual._replace(cell=skewed),
        random_batch(rng, [20, 0, 30]),
        random_batch(rng, [20, 30, 0]),
        random_batch(rng, [1] * 9 + [2200]),
        one_system(np.zeros((1, 3)), np.eye(3) / 2),
    ]:
        neighbors = NeighborList(4.0, sorted=True)
        found = cuda_tensors.compute(neighbors, "ijS", *batch)
        assert small_searches(neighbors) == 0
        np.testing.assert_array_equal(as_rows(*found), as_rows(*neighbors.compute("ijS", *batch)))


@pytest.mark.parametrize("skin", [0.0, 0.5])
def test_runs_on_pytorchs_current_stream(cuda_tensors, rng, skin):
    torch = cuda_tensors.module
    batch = random_batch(rng, [40, 60])
    source, *others = map(cuda_tensors.put, batch)
    positions = source.flip(0)
    neighbors = NeighborList(4.0, skin=skin)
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

    # The graph keeps what it needs of the list, whose memory these would take.
    del neighbors
    gc.collect()
    with torch.cuda.stream(stream):
        others = [torch.full((2**n,), -1, device="cuda") for n in range(4, 18) for _ in range(20)]
    torch.cuda.synchronize()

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
    assert all((other == -1).all() for other in others)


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


def test_each_threads_default_stream_has_memory_of_its_own(cupy_arrays, rng):
    cupy = cupy_arrays.module
    neighbors = NeighborList(4.0, max_edges=3_000_000)
    structures = [crystal(rng, 100_000, outside=0) for _ in range(4)]
    barrier = threading.Barrier(4, timeout=120)

    def work(structure):
        (expected,) = NeighborList(4.0).compute("d", *structure)
        with cupy.cuda.Stream.ptds:
            given = [cupy.asarray(array) for array in structure]
            barrier.wait()
            sums = [neighbors.compute("dn", *given)[0].sum() for _ in range(30)]
            np.testing.assert_allclose([float(own) for own in sums], expected.sum(), rtol=1e-12)
        barrier.wait()
        finders = len(neighbors._search.finders)
        barrier.wait()
        return finders

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, structures)) == [4] * 4
    assert not neighbors._search.finders


def test_a_call_on_the_second_gpu_leaves_the_first_alone(cuda_tensors):
    if cuda_tensors.module.cuda.device_count() < 2:
        pytest.skip("this needs two GPUs")
    program = (
        "import torch, plesio\n"
        "plesio.NeighborList(2.0).compute('i', torch.eye(3, device='cuda:1'))\n"
        "assert not torch._C._cuda_hasPrimaryContext(0)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_nearest_always_fit_in_a_cuda_graph(cuda_tensors, rng):
    torch = cuda_tensors.module
    positions, cell = map(cuda_tensors.put, crystal(rng, 3000))
    neighbors = NeighborList(4.0, nearest=6, sorted=True, max_edges=6 * 3000)
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(2):
            neighbors.compute("dn", positions, cell)
    with torch.cuda.graph(graph, stream=stream):
        lengths, count = neighbors.compute("dn", positions, cell)
    for _ in range(3):
        positions /= 2
        cell /= 2
        graph.replay()
        (expected,) = NeighborList(4.0, nearest=6, sorted=True).compute("d", positions, cell)
        assert torch.equal(lengths[:count], expected)
