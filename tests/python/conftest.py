"""The `place` fixture repeats a test for each array library and device. Those that are absent are skipped."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest


@dataclass
class Place:
    name: str
    module: Any
    upload: Callable[[Any], Any]
    download: Callable[[Any], Any]


def find_place(name: str) -> Place:
    if name == "numpy":
        return Place(name, np, np.array, np.array)
    if name == "cupy":
        cupy = pytest.importorskip("cupy")
        if not cupy.is_available():
            pytest.skip("CuPy finds no GPU")
        return Place(name, cupy, cupy.array, cupy.asnumpy)
    torch = pytest.importorskip("torch")
    device = name.removeprefix("torch-")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    return Place(name, torch, lambda x: torch.tensor(x, device=device), lambda x: x.numpy(force=True).copy())


@pytest.fixture(params=["numpy", "torch-cpu", "torch-cuda", "cupy"])
def place(request: pytest.FixtureRequest) -> Place:
    return find_place(request.param)


def noise(shape: Any, dtype: Any = np.complex128, seed: int = 0) -> Any:
    real, imaginary = np.random.default_rng(seed).uniform(-1, 1, (2, *shape))
    kind = np.dtype(dtype).kind
    return (real + 1j * imaginary if kind == "c" else real if kind == "f" else np.abs(real) * 100).astype(dtype)


def assert_close(found: Any, expected: Any, note: object = "") -> None:
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype), note
    assert np.linalg.norm(found - expected) <= 20 * np.finfo(expected.dtype).eps * np.linalg.norm(expected), note
