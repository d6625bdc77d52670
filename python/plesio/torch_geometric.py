"""Stand-ins for `radius`, `radius_graph`, `knn` and `knn_graph` of `torch_geometric.nn`.

They take up to three coordinates, and ignore `num_workers`. A point that has more neighbors than
`max_num_neighbors` keeps the nearest.
"""

import math

import torch
from torch import Tensor

from ._frameworks import Array
from ._index import Tree
from ._torch import detached, is_transformed


def _unwrapped(x: Tensor | None) -> Array:
    """NumPy's short calls take far less time than PyTorch's."""
    if x is None:
        return None
    return x.numpy(force=True) if x.is_cpu else x.detach()


def _points(name: str, x: Tensor) -> Array:
    x = x.unsqueeze(1) if x.ndim == 1 else x
    if (axes := x.shape[1]) > 3:
        raise NotImplementedError(f"{name} has {axes} dimensions, but Plesio has 1 to 3")
    x = x.double() if x.dtype == torch.bfloat16 else x
    return _unwrapped(torch.nn.functional.pad(x, (0, 1)) if axes == 1 else x)


def _search(
    x: Tensor,
    y: Tensor | None,
    batch_x: Tensor | None,
    batch_y: Tensor | None,
    batch_size: int | None,
    r: float,
    most: int,
    flips: bool,
) -> Tensor:
    """The rows i and j, or j and i if it `flips`. Without `y`, each point seeks the others."""
    systems, of_queries = _unwrapped(batch_x), _unwrapped(batch_y)
    if batch_size is None:
        batches = [systems] if batch_y is batch_x else [systems, of_queries]
        batch_size = max([int(b.max()) + 1 for b in batches if b is not None and len(b)] + [1])
    tree = Tree(_points("x", x), None, None, systems, batch_size)
    queries, framework = None if y is None else _points("y", y), tree.framework
    if r == math.inf or (
        most < tree.size and (tree.count(queries, r, of_queries, strict=True) > most).any()
    ):
        k = max(min(most, tree.size), 1)
        table = tree.nearest(queries, k, r, of_queries, strict=True, measures=False)[0][:, :most]
        is_found = table >= 0
        i = framework.module.where(is_found)[0]
        edges = framework.empty((2, len(i)), "int64")
        edges[int(flips)], edges[int(not flips)] = i, table[is_found]
    else:
        (edges,) = tree.within("F" if flips else "E", queries, r, of_queries, strict=True)
    return edges if isinstance(edges, Tensor) else torch.from_numpy(edges)


_operator = torch.library.custom_op(
    "plesio::graph", _search, mutates_args=(), tags=(torch.Tag.cudagraph_unsafe,)
)


@_operator.register_fake
def _unknown_edges(x: Tensor, *_: object) -> Tensor:
    return x.new_empty((2, torch.library.get_ctx().new_dynamic_size()), dtype=torch.int64)


def _edges(x: Tensor, y: Tensor | None, *rest: Array) -> Tensor:
    """`_search`, as an operator if PyTorch follows the call."""
    if not (torch.compiler.is_compiling() or is_transformed()):
        return _search(x, y, *rest)
    edges: Tensor = _operator(detached(x), detached(y), *rest)
    return edges


def _flips(flow: str) -> bool:
    if flow not in ("source_to_target", "target_to_source"):
        raise ValueError(f"flow must be 'source_to_target' or 'target_to_source', but is {flow!r}")
    return flow == "source_to_target"


def _refuse_cosine(cosine: bool) -> None:
    if cosine:
        raise NotImplementedError("cosine is set, but Plesio has only the Euclidean distance")


def radius(
    x: Tensor,
    y: Tensor,
    r: float,
    batch_x: Tensor | None = None,
    batch_y: Tensor | None = None,
    max_num_neighbors: int = 32,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """The indices into `y` and into `x` of the pairs that are nearer than `r`."""
    return _edges(x, y, batch_x, batch_y, batch_size, r, max_num_neighbors, False)


def radius_graph(
    x: Tensor,
    r: float,
    batch: Tensor | None = None,
    loop: bool = False,
    max_num_neighbors: int = 32,
    flow: str = "source_to_target",
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """The edges between the points that are nearer than `r`."""
    y = x if loop else None
    return _edges(x, y, batch, batch, batch_size, r, max_num_neighbors, _flips(flow))


def knn(
    x: Tensor,
    y: Tensor,
    k: int,
    batch_x: Tensor | None = None,
    batch_y: Tensor | None = None,
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """The indices into `y` and into `x` of the `k` nearest of each point of `y`."""
    _refuse_cosine(cosine)
    return _edges(x, y, batch_x, batch_y, batch_size, math.inf, k, False)


def knn_graph(
    x: Tensor,
    k: int,
    batch: Tensor | None = None,
    loop: bool = False,
    flow: str = "source_to_target",
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """The edges between each point and its `k` nearest."""
    _refuse_cosine(cosine)
    return _edges(x, x if loop else None, batch, batch, batch_size, math.inf, k, _flips(flow))
