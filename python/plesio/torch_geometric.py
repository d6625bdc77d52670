"""Stand-ins for `radius`, `radius_graph`, `knn` and `knn_graph` of `torch_geometric.nn`.

They take up to three coordinates, and ignore `num_workers`. A point that has more neighbors than
`max_num_neighbors` keeps the nearest.
"""

import math

import torch
from torch import Tensor

from ._index import Tree


def _points(name: str, x: Tensor) -> Tensor:
    x = x.detach().unsqueeze(1) if x.ndim == 1 else x.detach()
    if x.shape[1] > 3:
        raise NotImplementedError(f"{name} has {x.shape[1]} dimensions, but Plesio has 1 to 3")
    return torch.nn.functional.pad(x, (0, 1)) if x.shape[1] == 1 else x


def _tree(x: Tensor, batch_size: int | None, *batches: Tensor | None) -> Tree:
    """The first of the `batches` is that of `x`."""
    if batch_size is None:
        batch_size = max([int(b.max()) + 1 for b in batches if b is not None and len(b)] + [1])
    return Tree(_points("x", x), None, None, batches[0], batch_size)


def _nearest(tree: Tree, y: Tensor | None, batch: Tensor | None, k: int, r: float) -> Tensor:
    table, _ = tree.nearest(y, max(min(k, tree.size), 1), r, batch, strict=True, measures=False)
    is_found = table[:, :k] >= 0
    return torch.stack([is_found.nonzero()[:, 0], table[:, :k][is_found]])


def _within(tree: Tree, y: Tensor | None, batch: Tensor | None, most: int, r: float) -> Tensor:
    if most < tree.size and (tree.count(y, r, batch, strict=True) > most).any():
        return _nearest(tree, y, batch, most, r)
    edges: Tensor = tree.within("E", y, r, batch, strict=True)[0]
    return edges


def _flowing(edges: Tensor, flow: str) -> Tensor:
    if flow not in ("source_to_target", "target_to_source"):
        raise ValueError(f"flow must be 'source_to_target' or 'target_to_source', but is {flow!r}")
    return edges.flip(0) if flow == "source_to_target" else edges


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
    tree = _tree(x, batch_size, batch_x, batch_y)
    return _within(tree, _points("y", y), batch_y, max_num_neighbors, r)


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
    y = _points("x", x) if loop else None
    return _flowing(_within(_tree(x, batch_size, batch), y, batch, max_num_neighbors, r), flow)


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
    return _nearest(_tree(x, batch_size, batch_x, batch_y), _points("y", y), batch_y, k, math.inf)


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
    y = _points("x", x) if loop else None
    return _flowing(_nearest(_tree(x, batch_size, batch), y, batch, k, math.inf), flow)
