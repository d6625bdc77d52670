"""The search as a call in XLA."""

import numpy as np
import pytest

from plesio import NeighborList
from reference import assert_edges, crystal, edges_of, one_system, random_batch, vectors_of

jax = pytest.importorskip("jax")
jnp = jax.numpy


@pytest.fixture(params=["cpu", "gpu"], autouse=True)
def device(request):
    if request.param != "cpu" and jax.default_backend() == "cpu":
        pytest.skip("JAX finds no GPU")
    own = jax.devices(request.param)[0]
    with jax.default_device(own), jax.enable_x64():
        yield own


def gradients_of(batch, cutoff):
    """Of the sum of (cutoff - d)², by the positions and the cells."""
    edges = edges_of(batch, cutoff)
    vectors = vectors_of(batch, edges)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    pulls = -2 * (cutoff - lengths) * vectors / lengths
    by_positions, by_cells = np.zeros_like(batch.positions), np.zeros_like(batch.cell)
    np.add.at(by_positions, edges[:, 1], pulls)
    np.add.at(by_positions, edges[:, 0], -pulls)
    np.add.at(by_cells, batch.system[edges[:, 0]], edges[:, 2:, None] * pulls[:, None])
    return by_positions, by_cells


def energy(positions, cell, *others):
    i, d, _ = NeighborList(4.0, max_edges=3000).compute("idn", positions, cell, *others)
    return jnp.where(i >= 0, (4 - d) ** 2, 0).sum()


@pytest.mark.parametrize("wide", [True, False], ids=["64 bits", "32 bits"])
def test_finds_the_edges_under_jit(rng, device, wide):
    neighbors = NeighborList(4.0, max_edges=3000)
    with jax.enable_x64(wide):
        find = jax.jit(lambda *batch: neighbors.compute("ijSDdn", *batch))
        for _ in range(3):
            batch = random_batch(rng, [20, 0, 35])
            assert "plesio_edges" in find.lower(*batch).as_text()
            found = find(*batch)
            assert found[0].devices() == {device}
            *edges, vectors, lengths, count = map(np.asarray, found)
            assert_edges([array[:count] for array in edges], edges_of(batch, 4.0))
            expected = vectors_of(batch, np.column_stack(edges)[:count])
            np.testing.assert_allclose(vectors[:count], expected, atol=1e-12 if wide else 1e-5)
            np.testing.assert_allclose(lengths, np.linalg.norm(vectors, axis=1), rtol=1e-6)
            assert (edges[0][count:] == -1).all() and not lengths[count:].any()


def test_has_gradients_by_the_positions_and_the_cells(rng):
    batch = random_batch(rng, [20, 30])
    found = jax.jit(jax.grad(energy, (0, 1)))(*batch)
    for own, expected in zip(found, gradients_of(batch, 4.0), strict=True):
        np.testing.assert_allclose(own, expected, atol=1e-10)


def test_searches_again_in_each_step_of_a_scan(rng):
    positions, cell = crystal(rng, 30)

    def step(x, _):
        return x - 0.05 * jax.grad(energy)(x, cell), None

    found, _ = jax.lax.scan(step, jnp.asarray(positions), length=5)
    first = edges_of(one_system(positions, cell), 4.0)
    for _ in range(5):
        positions = positions - 0.05 * gradients_of(one_system(positions, cell), 4.0)[0]
    assert not np.array_equal(edges_of(one_system(positions, cell), 4.0), first)
    np.testing.assert_allclose(found, positions, atol=1e-9)


def test_maps_over_structures(rng):
    positions, cells = map(np.array, zip(*[crystal(rng, 12) for _ in range(3)], strict=True))
    expected = [energy(jnp.asarray(x), cell) for x, cell in zip(positions, cells, strict=True)]
    np.testing.assert_allclose(jax.vmap(energy)(positions, cells), expected)


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize(
    "settings",
    [{"cutoff": {(0, 1): 3.0, (1, 1): 2.0}, "half": True}, {"nearest": 3}, {"cutoff": 0.2}],
    ids=str,
)
def test_takes_the_settings_of_any_list(rng, axes, settings):
    positions, cell = crystal(rng, 25)
    arrays = (positions[:, :axes], cell[:axes, :axes])
    named = {"types": rng.integers(0, 2, 25)} if "half" in settings else {}
    if settings.get("cutoff") == 0.2:
        named = {"radii": rng.uniform(1, 2, 25)}
    neighbors = NeighborList(**settings, sorted=True, max_edges=900)
    expected = neighbors.compute("ijSn", *arrays, **named)
    found = jax.jit(lambda *own: neighbors.compute("ijSn", *own, **named))(*arrays)
    assert expected[3] > 10 and all(map(np.array_equal, found, expected))


def test_edges_that_do_not_fit_are_not_lost_in_silence(rng):
    arrays = [jnp.asarray(array) for array in crystal(rng, 30)]
    neighbors = NeighborList(4.0, max_edges=50)
    for _ in range(2):
        lengths, count = neighbors.compute("dn", *arrays)
        assert count > 50 and jnp.isnan(lengths).all()
    with pytest.raises(Exception, match="max_edges is 50"):
        np.asarray(neighbors.compute("d", *arrays)[0])


def test_names_what_is_wrong():
    positions = jnp.eye(3)
    with pytest.raises(ValueError, match="needs max_edges"):
        jax.jit(lambda x: NeighborList(2.0).compute("i", x))(positions)
    with pytest.raises(Exception, match="cell must have the shape"):
        np.asarray(NeighborList(2.0, max_edges=9).compute("i", positions, jnp.ones(3))[0])
    assert len(NeighborList(2.0).compute("i", positions)[0]) == 6
