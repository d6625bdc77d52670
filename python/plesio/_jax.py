"""JAX's arrays. The search is a call of fixed size in XLA, and the lengths are JAX's own work."""

import functools

import jax
import jax.numpy as jnp
import numpy as np

from . import _native
from ._frameworks import NUMPY, ROLES, Array, Framework, wrong_type
from ._search import Settings, Structures, convert, count_systems

_TARGET = "plesio_edges"


@functools.cache
def _register() -> None:
    if not hasattr(_native, "xla_on_host"):
        raise RuntimeError("this package was built without the headers of jaxlib")
    jax.ffi.register_ffi_target(_TARGET, _native.xla_on_host, platform="cpu")
    jax.ffi.register_ffi_target(_TARGET, _native.xla_on_gpu, platform="CUDA")


class Jax(Framework):
    module = jnp

    def convert(self, name: str, role: str, value: Array) -> Array:
        array = jnp.asarray(value)
        kinds, names = ROLES[role]
        if array.dtype.name in names:
            return array
        kind = "f" if jnp.issubdtype(array.dtype, jnp.floating) else array.dtype.kind
        if kind not in kinds and array.size > 0:
            raise wrong_type(name, role, array.dtype)
        return array.astype(jax.dtypes.canonicalize_dtype(names[0]))

    def like(self, found: Array, positions: Array) -> Array:
        is_real = jnp.issubdtype(positions.dtype, jnp.floating)
        return found.astype(positions.dtype) if is_real else found


JAX = Jax()


def framework_for(settings: Settings, positions: Array) -> Framework:
    """Without a fixed size, the arrays go through NumPy."""
    if settings.max_edges == 0 and isinstance(positions, jax.core.Tracer):
        raise ValueError("under jit, grad or vmap the NeighborList needs max_edges")
    return JAX if settings.max_edges > 0 else NUMPY


def _search(settings: Settings, given: Structures, counts: bool) -> dict[str, Array]:
    _register()
    shows_systems = given.pbc.ndim == 2 or (given.cell is not None and given.cell.ndim == 3)
    if isinstance(given.system, jax.core.Tracer) and not shows_systems:
        raise ValueError("under jit a batch needs a cell or a pbc for each of its systems")
    edges, index = settings.max_edges, jax.dtypes.canonicalize_dtype("int64")
    forms = [((edges,), index)] * 2 + [((edges, 3), np.dtype("int32"))] + [((), index)] * counts
    numbers = [settings.cutoff is not None, settings.cutoff or 0, settings.half, settings.sorted]
    numbers += [settings.strict, settings.nearest, edges, *np.ravel(settings.by_type)]
    results = [jax.ShapeDtypeStruct(*form) for form in forms]  # type: ignore[no-untyped-call]
    call = jax.ffi.ffi_call(_TARGET, results, vmap_method="sequential")
    with jax.ensure_compile_time_eval():
        systems = count_systems(given)
    found = call(
        *[jax.lax.stop_gradient(array) for array in given if array is not None],
        settings=np.array(numbers, dtype=np.float64),
        given=np.int64(sum(1 << n for n, array in enumerate(given) if array is not None)),
        systems=np.int64(systems),
    )
    return dict(zip("ijSn", found, strict=False))


@jax.jit
def _measure(given: Structures, found: dict[str, Array]) -> tuple[Array, Array]:
    """The vectors and their lengths, in the widest floats that JAX has been allowed."""
    wide = jax.dtypes.canonicalize_dtype("float64")
    i, cell = found["i"], given.cell
    # The index of padding is -1, and there may be no particle.
    positions = jnp.pad(given.positions.astype(wide), [(0, 1), (0, 0)])
    vectors = positions[found["j"]] - positions[i]
    if cell is not None and cell.size > 0:
        if cell.ndim == 3 and given.system is not None:
            cell = cell.take(jnp.pad(given.system, (0, 1))[i], axis=0, mode="clip")
        # A product of matrices may be rounded to half precision on a GPU.
        terms = found["S"][:, :, None] * cell.astype(wide)
        vectors += terms[:, 0] + terms[:, 1] + terms[:, 2]
    vectors = jnp.where(i[:, None] >= 0, vectors, 0)
    if "n" in found:
        vectors *= jnp.where(found["n"] > len(i), jnp.nan, 1)
    # In their own unit, no squares underflow. At zero the root has no derivative.
    unit = jax.lax.stop_gradient(abs(vectors).max(axis=1))
    is_zero = unit == 0
    squares = ((vectors / jnp.where(is_zero, 1, unit)[:, None]) ** 2).sum(axis=1)
    lengths = unit * jnp.sqrt(jnp.where(is_zero, 1, squares))
    return vectors.astype(given.positions.dtype), lengths.astype(given.positions.dtype)


def compute(settings: Settings, quantities: str, given: Structures) -> dict[str, Array]:
    """The positions have been converted, and the `settings` have `max_edges`."""
    pbc = given.cell is not None if given.pbc is None else given.pbc
    pbc = JAX.convert("pbc", "booleans", pbc)
    pbc = jnp.broadcast_to(pbc, 3) if pbc.ndim == 0 else pbc
    # `convert` would read pbc on the host, where a traced array has no values.
    given = convert(JAX, given._replace(pbc=None))._replace(pbc=pbc)
    found = _search(settings, given, "n" in quantities)
    if "D" in quantities or "d" in quantities:
        found["D"], found["d"] = _measure(given, found)
    return found
