import numpy as np
import pytest

import plesio


def skip_unless_built_for(positions):
    try:
        plesio.NeighborList(1.0).compute("i", positions)
    except ValueError as error:
        if "without CUDA" not in str(error):
            raise
        pytest.skip(str(error))


class NumPy:
    def put(self, array):
        return np.array(array)

    def get(self, array):
        assert isinstance(array, np.ndarray)
        return array

    def compute(self, neighbors, quantities, *arrays, **named):
        """Takes and returns NumPy's arrays, and checks that the results come from this library."""
        found = neighbors.compute(
            quantities,
            *[self.put(array) for array in arrays],
            **{name: self.put(array) for name, array in named.items()},
        )
        return [self.get(array) for array in found]


class Torch(NumPy):
    def __init__(self, device):
        self.module = pytest.importorskip("torch")
        self.device = device
        if device == "cuda":
            if not self.module.cuda.is_available():
                pytest.skip("PyTorch finds no GPU")
            skip_unless_built_for(self.put(np.eye(3)))

    def put(self, array):
        return self.module.as_tensor(np.array(array), device=self.device)

    def get(self, array):
        assert array.device.type == self.device
        return array.detach().cpu().numpy()


class CuPy(NumPy):
    def __init__(self):
        self.module = pytest.importorskip("cupy")
        if not self.module.is_available():
            pytest.skip("CuPy finds no GPU")
        skip_unless_built_for(self.put(np.eye(3)))

    def put(self, array):
        return self.module.asarray(array)

    def get(self, array):
        assert isinstance(array, self.module.ndarray)
        return array.get()


@pytest.fixture(params=["numpy", "torch-cpu", "torch-cuda", "cupy"])
def library(request):
    name, _, device = request.param.partition("-")
    return Torch(device) if device else {"numpy": NumPy, "cupy": CuPy}[name]()


@pytest.fixture(params=["cpu", "cuda"])
def tensors(request):
    return Torch(request.param)


@pytest.fixture
def cuda_tensors():
    return Torch("cuda")


@pytest.fixture
def cupy_arrays():
    return CuPy()


@pytest.fixture
def rng():
    return np.random.default_rng(7)
