"""Each transformation of PyTorch, with each option, against the same edges in plain PyTorch."""

import io
import subprocess
import sys

import numpy as np
import pytest

import plesio.vesin
from plesio import Index, NeighborList
from reference import crystal, random_batch

torch = pytest.importorskip("torch")
geometric = pytest.importorskip("plesio.torch_geometric")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")

CUTOFF, ATOMS = 3.5, 12
OPTIONS = {
    "plain": {},
    "half": {"half": True},
    "sorted and strict": {"sorted": True, "strict": True},
    "skin": {"skin": 0.5},
    "nearest": {"nearest": 4},
    "nearest alone": {"cutoff": None, "nearest": 4},
    "max_edges": {"max_edges": 400},
    "nearest in max_edges": {"nearest": 4, "max_edges": 4 * ATOMS},
    "types": {"cutoff": {(0, 1): CUTOFF, (1, 1): 2.5}},
    "radii": {"cutoff": 0.5, "max_edges": 400},
    "batch": {"max_edges": 400},
    "plane": {"cutoff": 1.7},
}


def energy_of(i, vectors, lengths):
    """It is NaN for padding, until that is masked."""
    return torch.where(i >= 0, (5 - lengths) ** 2 + vectors[:, 0] ** 3 / lengths, 0).sum()


class Model(torch.nn.Module):
    def __init__(self, option, device):
        super().__init__()
        self.settings = {"cutoff": CUTOFF, **OPTIONS[option]}
        self.neighbors = NeighborList(**self.settings)
        count = torch.arange(ATOMS, device=device)
        self.named = {
            "types": {"types": count % 3},
            "radii": {"radii": 1 + count / 16},
            "batch": {"system": count // 7},
        }.get(option, {})

    def forward(self, x, cell):
        return energy_of(*self.neighbors.compute("iDd", x, cell, **self.named))

    def in_plain_pytorch(self, x, cell):
        """A function like this one, on the edges that these have in NumPy."""
        named = {name: array.cpu().numpy() for name, array in self.named.items()}
        neighbors = NeighborList(**{**self.settings, "max_edges": None, "skin": 0})
        found = neighbors.compute("ijS", x.cpu().numpy(), cell.cpu().numpy(), **named)
        i, j, shifts = (torch.as_tensor(array, device=x.device) for array in found)
        assert len(i) > ATOMS // 2

        def energy(x, cell):
            cells = cell[self.named["system"][i]] if cell.ndim == 3 else cell
            vectors = x[j] - x[i] + (shifts[:, :, None] * cells).sum(1)
            return energy_of(i, vectors, vectors.norm(dim=1))

        return energy


def structure(option, tensors, rng):
    x, cell = random_batch(rng, [7, ATOMS - 7])[:2] if option == "batch" else crystal(rng, ATOMS)
    if option == "plane":
        x, cell = x[:, :2], cell[:2, :2]
    return tensors.put(x), tensors.put(cell)


def backward(function, x, cell, order=1):
    given = (x.clone().requires_grad_(), cell.clone().requires_grad_())
    value = function(*given)
    for _ in range(order - 1):
        value = torch.autograd.grad(value, given[0], create_graph=True)[0].square().sum()
    return value, *torch.autograd.grad(value, given)


def forward_mode(function, x, cell):
    ad = torch.autograd.forward_ad
    with ad.dual_level():
        return ad.unpack_dual(function(ad.make_dual(x, x.cos()), ad.make_dual(cell, cell.sin())))


def by_positions(function, x, cell):
    return backward(lambda own, unused: function(own, cell) + unused.sum(), x, cell)


def negated_lazily(function, *given):
    views = [torch.complex(array, -array).conj().imag for array in given]
    assert views[0].is_neg()
    return function(*views)


def checkpointed(function, x, cell):
    from torch.utils.checkpoint import checkpoint

    return backward(lambda *given: checkpoint(function, *given, use_reentrant=False), x, cell)


def in_inference(function, *given):
    with torch.inference_mode():
        return function(*given)


EVALUATIONS = {
    "backward": backward,
    "double backward": lambda f, *given: backward(f, *given, order=2),
    "forward mode": forward_mode,
    "by positions alone": by_positions,
    "grad": lambda f, *given: torch.func.grad(f, (0, 1))(*given),
    "jvp": lambda f, x, cell: torch.func.jvp(f, (x, cell), (x.cos(), cell.sin())),
    "jacfwd": lambda f, *given: torch.func.jacfwd(f, 1)(*given),
    "hessian": lambda f, *given: torch.func.hessian(f)(*given),
    "functionalize": lambda f, *given: torch.func.functionalize(f)(*given),
    "negative bit": negated_lazily,
    "checkpoint": checkpointed,
    "inference": in_inference,
}


@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("name", EVALUATIONS)
def test_evaluates_like_plain_pytorch(tensors, rng, name, option):
    model, evaluate = Model(option, tensors.device), EVALUATIONS[name]
    for _ in range(2):
        given = structure(option, tensors, rng)
        expected = evaluate(model.in_plain_pytorch(*given), *given)
        torch.testing.assert_close(evaluate(model, *given), expected)


def reloaded(program):
    file = io.BytesIO()
    torch.export.save(program, file)
    return torch.export.load(io.BytesIO(file.getvalue())).module()


def by_make_fx(**settings):
    from torch.fx.experimental.proxy_tensor import make_fx

    return lambda model, given: make_fx(model, _allow_non_fake_inputs=True, **settings)(*given)


def compiled(model, given):
    torch.compiler.reset()
    function = torch.compile(model, fullgraph="max_edges" in model.settings, backend="aot_eager")
    function(*given)
    return function


def traced(model, given):
    if not hasattr(torch.jit, "trace"):
        pytest.skip("this PyTorch has no torch.jit.trace")
    return torch.jit.trace(model, given, check_trace=False)


RECORDINGS = {
    "jit.trace": traced,
    "make_fx": by_make_fx(),
    "make_fx before dispatch": by_make_fx(pre_dispatch=True),
    "symbolic make_fx": by_make_fx(tracing_mode="symbolic"),
    "export": lambda model, given: reloaded(torch.export.export(model, given)),
    "strict export": lambda model, given: torch.export.export(model, given, strict=True).module(),
    "decomposed export": lambda model, given: (
        torch.export.export(model, given).run_decompositions().module()
    ),
    "compile": compiled,
}


@pytest.mark.filterwarnings("ignore:.*trace")
@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("name", RECORDINGS)
def test_a_record_serves_other_structures_and_their_derivatives(tensors, rng, name, option):
    model = Model(option, tensors.device)
    record = RECORDINGS[name](model, structure(option, tensors, rng))
    given = structure(option, tensors, rng)
    expected = backward(model.in_plain_pytorch(*given), *given)
    torch.testing.assert_close(backward(record, *given), expected)


class Graphs(torch.nn.Module):
    """The stand-ins for PyTorch Geometric, or else the same by brute force."""

    def __init__(self, is_stand_in):
        super().__init__()
        self.is_stand_in, self.settings = is_stand_in, {}

    def forward(self, x):
        if self.is_stand_in:
            found = [geometric.radius_graph(x, 0.4), geometric.knn(x, x, 3)]
        else:
            apart = torch.cdist(x, x)
            near = (apart < 0.4).fill_diagonal_(False)
            found = [near.nonzero().T, (apart.argsort().argsort() < 3).nonzero().T]
        return sum((x[edges[0]] * x[edges[1]] ** 2).sum() for edges in found)


@pytest.mark.filterwarnings("ignore:.*trace")
@pytest.mark.parametrize("name", RECORDINGS)
def test_a_record_of_the_graph_calls_serves_other_points(tensors, rng, name):
    first, second = [tensors.put(rng.random((30, 3))) for _ in range(2)]
    record = RECORDINGS[name](Graphs(True), (first,))
    torch.testing.assert_close(record(second), Graphs(False)(second))


def test_torch_func_follows_the_graph_calls(tensors, rng):
    x = tensors.put(rng.random((30, 3)))
    ours, expected = [torch.func.grad(Graphs(is_stand_in))(x) for is_stand_in in (True, False)]
    torch.testing.assert_close(ours, expected)


@pytest.mark.filterwarnings("ignore:.*trace")
@pytest.mark.parametrize("name", ["jit.trace", "make_fx", "make_fx before dispatch"])
def test_an_index_refuses_to_be_traced(tensors, rng, name):
    points = tensors.put(rng.random((30, 3)))
    index = Index(points)
    with pytest.raises(RuntimeError, match="trace cannot record"):
        RECORDINGS[name](lambda x: index.nearest(x)[1], (points,))


@pytest.mark.parametrize("option", OPTIONS)
def test_vmap_needs_a_fixed_number_of_edges(tensors, rng, option):
    model = Model(option, tensors.device)
    each = [structure(option, tensors, rng) for _ in range(3)]
    mapped = torch.func.vmap(torch.func.grad(model))
    given = [torch.stack(arrays) for arrays in zip(*each, strict=True)]
    if "max_edges" not in model.settings:
        with pytest.raises(ValueError, match="vmap .* max_edges"):
            mapped(*given)
        return
    expected = [backward(model.in_plain_pytorch(*own), *own)[1] for own in each]
    torch.testing.assert_close(mapped(*given), torch.stack(expected))


LOADER = """
import sys, torch, plesio
others = [plesio.NeighborList(1.0) for _ in range(10000)]
print(float(torch.export.load(sys.argv[1]).module()(*torch.load(sys.argv[2]))))
"""


def in_another_process(model, given, folder):
    torch.export.save(torch.export.export(model, given), folder / "model.pt2")
    torch.save(given, folder / "given.pt")
    command = [sys.executable, "-c", LOADER, folder / "model.pt2", folder / "given.pt"]
    return float(subprocess.check_output(command))


def test_an_exported_model_keeps_its_settings_in_another_process(rng, tmp_path):
    model, given = Model("types", "cpu"), tuple(map(torch.as_tensor, crystal(rng, ATOMS)))
    assert in_another_process(model, given, tmp_path) == pytest.approx(float(model(*given)))


@pytest.mark.parametrize("max_edges", [None, 5])
@pytest.mark.parametrize("systems", [None, 0, 2])
def test_no_particles_have_derivatives_of_zero(tensors, systems, max_edges):
    cell = np.eye(3) if systems is None else np.tile(np.eye(3), (systems, 1, 1))
    system = None if systems is None else tensors.put(np.zeros(0, int))
    neighbors = NeighborList(3.0, max_edges=max_edges)
    found = backward(
        lambda x, cell: energy_of(*neighbors.compute("iDd", x, cell, system=system)),
        tensors.put(np.zeros((0, 3))),
        tensors.put(cell),
    )
    assert [array.shape for array in found] == [(), (0, 3), cell.shape]
    assert not any(array.any() for array in found)


def test_a_mask_for_padding_does_not_hide_an_overflow(tensors, rng):
    neighbors = NeighborList(CUTOFF, max_edges=5)
    given = tuple(map(tensors.put, crystal(rng, ATOMS)))

    def model(x, cell):
        return energy_of(*neighbors.compute("iDdn", x, cell)[:3])

    for function in (model, RECORDINGS["make_fx"](model, given)):
        energy, forces, _ = backward(function, *given)
        assert energy.isnan() and forces.isnan().any()


@pytest.mark.parametrize("unit", [2.0**-90, 2.0**90])
def test_the_derivatives_of_lengths_in_float_have_no_unit(tensors, rng, unit):
    given = [tensors.put(array).float() for array in crystal(rng, ATOMS)]

    def gradients(scale):
        neighbors = NeighborList(CUTOFF * scale)
        scaled = [scale * array for array in given]
        return backward(lambda *s: neighbors.compute("d", *s)[0].sum(), *scaled)[1:]

    torch.testing.assert_close(gradients(unit), gradients(1), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_positions_of_16_bits_give_their_own_type(tensors, rng, dtype):
    given = [tensors.put(array).to(getattr(torch, dtype)) for array in crystal(rng, ATOMS)]
    neighbors = NeighborList(CUTOFF, sorted=True)
    exact = neighbors.compute("Dd", *[array.double() for array in given])
    found = neighbors.compute("Dd", given[0].requires_grad_(), given[1])
    torch.testing.assert_close(found, tuple(array.to(given[0].dtype) for array in exact))
    assert found[1].requires_grad


@pytest.mark.parametrize("name", ["backward", "forward mode", "grad", "make_fx"])
def test_the_stand_in_for_vesin_refuses_what_it_cannot_follow(rng, name):
    neighbors = plesio.vesin.NeighborList(cutoff=CUTOFF, full_list=True)
    given = tuple(map(torch.as_tensor, crystal(rng, ATOMS)))
    run = EVALUATIONS.get(name, lambda function, *given: RECORDINGS[name](function, given))
    with pytest.raises(RuntimeError, match="use plesio.NeighborList"):
        run(lambda x, cell: neighbors.compute(x, cell, True, "d")[0].sum(), *given)


def test_an_exported_model_finds_the_graph_calls_in_another_process(rng, tmp_path):
    given = (torch.as_tensor(rng.random((30, 3))),)
    assert in_another_process(Graphs(True), given, tmp_path) == pytest.approx(
        float(Graphs(False)(*given))
    )
