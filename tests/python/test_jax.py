"""The transforms of JAX arrays, on JAX's default device."""

import os
from typing import Any

import numpy as np
import pytest
import scipy.fft
from conftest import TRANSFORMS, assert_close, noise, run_script

import skipperfft

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
jax = pytest.importorskip("jax")
check_grads = pytest.importorskip("jax.test_util").check_grads


@pytest.fixture(autouse=True)
def double_precision() -> Any:
    with jax.enable_x64(True):
        yield


def argument_sets(name: str) -> list[dict[str, Any]]:
    sizes: dict[str, Any] = {"s": (7, 3), "axes": (2, 1)} if name[-1] in "2n" else {"n": 7, "axis": 1}
    if "fft" in name:
        return [{}, {"norm": "ortho", **sizes}]
    return [{"type": type, **({"norm": "ortho", **sizes} if name[-1] == "n" else {})} for type in (1, 2, 3, 4)]


@pytest.mark.parametrize("name", TRANSFORMS)
def test_transforms_work_under_jit_vmap_and_grad(name: str) -> None:
    x = noise((2, 4, 6), "f8" if name.startswith(("rfft", "ihfft")) or "fft" not in name else "c16")
    for named in argument_sets(name):
        expected = getattr(scipy.fft, name)(x, **named)

        def function(x: Any, named: Any = named) -> Any:
            return getattr(skipperfft, name)(jax.numpy.asarray(x), **named)

        for found in (function(x), jax.jit(function)(x), jax.vmap(function, 1)(np.stack([0 * x, x], 1))[1]):
            assert isinstance(found, jax.Array)
            assert_close(np.asarray(found), expected, named)
        check_grads(function, (x,), order=2)


def test_modes_and_real_input_have_gradients() -> None:
    def low_pass(x: Any) -> Any:
        spectrum = skipperfft.rfftn(jax.numpy.asarray(x), modes=(5, 3))
        return skipperfft.fftshift(skipperfft.fft(skipperfft.irfftn(spectrum, (9, 10), modes=(5, 3)), dim=0))

    x = noise((9, 10), "f8")
    expected = skipperfft.fftshift(
        skipperfft.fft(skipperfft.irfftn(skipperfft.rfftn(x, modes=(5, 3)), (9, 10), modes=(5, 3)), dim=0)
    )
    assert_close(np.asarray(jax.jit(low_pass)(x)), expected)
    check_grads(jax.jit(low_pass), (x,), order=2)


def test_shards_keep_their_types() -> None:
    script = """
        import jax
        from jax.sharding import AxisType, NamedSharding, PartitionSpec

        def loss(x):
            return (skipperfft.irfft(skipperfft.rfft(x)) ** 2).sum(1)

        x, rows = np.arange(24.0, dtype="f4").reshape(4, 6), PartitionSpec("i")
        mesh = jax.make_mesh((2,), ("i",), (AxisType.Explicit,))
        with jax.set_mesh(mesh):
            sharded = jax.device_put(x, NamedSharding(mesh, rows))
            for f in (loss, jax.shard_map(loss, mesh=mesh, in_specs=rows, out_specs=rows)):
                print(np.allclose(jax.jit(jax.grad(lambda x: f(x).sum()))(sharded), 2 * x, atol=1e-4))
    """
    assert run_script(script, JAX_PLATFORMS="cpu", JAX_NUM_CPU_DEVICES="2").split() == ["True", "True"]


def test_other_types_and_sizes() -> None:
    with jax.enable_x64(False):
        for dtype in ("int32", "bfloat16", "float32"):
            found = skipperfft.rfft(jax.numpy.arange(100000).astype(dtype) % 7)
            assert_close(
                np.asarray(found), scipy.fft.rfft(np.asarray(jax.numpy.arange(100000).astype(dtype) % 7, "f4"))
            )
    assert skipperfft.fft(jax.numpy.ones((0, 4))).shape == (0, 4)


def test_bad_arguments_raise() -> None:
    x = jax.numpy.ones(4)
    with pytest.raises(TypeError, match="real sequence"):
        skipperfft.rfft(x * 1j)
    with pytest.raises(ValueError, match="data points"):
        skipperfft.fft(x, 0)
    with pytest.raises(TypeError, match="JAX"):
        skipperfft.fftconvolve(x, x)


def test_out_plans_and_scipys_backend_give_numpy_arrays() -> None:
    x, out = jax.numpy.arange(4.0), np.empty(4, complex)
    with scipy.fft.set_backend(skipperfft.scipy_backend, only=True):
        served = scipy.fft.fft(x)
    for found in (served, skipperfft.fft(x, out=out), skipperfft.Plan("fft", x)(x)):
        assert type(found) is np.ndarray and np.allclose(found, [6, -2 + 2j, -2, -2 - 2j])
