"""The spectrum of real values is exactly Hermitian."""

import itertools
import tracemalloc
from typing import Any

import numpy as np
import pytest
import scipy.fft
from conftest import Place, assert_close, find_place, noise

import skipperfft


def assert_hermitian(spectrum: Any, axes: Any, note: object = "") -> None:
    assert np.array_equal(spectrum, np.roll(np.flip(spectrum, axes), 1, axes).conj()), note


@pytest.mark.parametrize("name", ["fft", "ifft"])
def test_along_one_axis(name: str, place: Place) -> None:
    for length, dtype in [(134, "f8")] if place.on_gpu else itertools.product(range(1, 257), ["f4", "f8"]):
        values = noise((3, length), dtype)
        found = place.download(getattr(skipperfft, name)(place.upload(values)))
        assert_close(found, getattr(scipy.fft, name)(values), length)
        assert_hermitian(found, 1, length)


@pytest.mark.parametrize("name", ["fftn", "ifftn"])
def test_along_any_axes(name: str, place: Place) -> None:
    shapes = [(6, 5, 12)] if place.on_gpu else [*itertools.product([1, 2, 3, 6, 7], repeat=3), (30, 67, 100)]
    for shape, axes in itertools.product(shapes, [(0, 1, 2), (2, 0), (1,)]):
        values = noise(shape, "f4")
        found = place.download(getattr(skipperfft, name)(place.upload(values), axes=axes, norm="ortho"))
        assert_close(found, getattr(scipy.fft, name)(values, axes=axes, norm="ortho"), (shape, axes))
        assert_hermitian(found, axes, (shape, axes))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16"])
def test_of_other_types_padded_and_cropped(dtype: str, place: Place) -> None:
    values = noise((9, 20), "uint8") % (2 if dtype == "bool" else 100)
    x = place.upload(values.astype(dtype))
    expected = scipy.fft.ifft2(values, (100, 15))
    for found in (skipperfft.ifft2(x, (100, 15)), skipperfft.Plan("ifftn", x, (100, 15))(x)):
        found = place.download(found.cdouble() if place.name.startswith("torch") else found)
        assert np.allclose(found, expected, rtol=1e-3, atol=1e-5)
        assert_hermitian(found, (0, 1))


@pytest.mark.parametrize("name", ["rfft", "ihfft"])
def test_dc_and_nyquist_bins_of_a_half_spectrum_are_real(name: str, place: Place) -> None:
    for length in [90, 134, 1 << 17] if place.on_gpu else [*range(1, 300), 10244, 65537, 3**9, 6**7]:
        found = place.download(getattr(skipperfft, name)(place.upload(noise((3, length), "f4"))))
        assert not found[:, [0, -1] if length % 2 == 0 else 0].imag.any(), length


def test_real_input_is_not_copied() -> None:
    x = noise((64, 1024), "f8")
    assert skipperfft.Plan("fftn", x).explain().startswith("r2c")
    tracemalloc.start()
    try:
        size = skipperfft.fft(x, 2048).nbytes
        assert tracemalloc.get_traced_memory()[1] < size + x.nbytes / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("piece_bytes", [1 << 20, 64])
@pytest.mark.parametrize("dtype", ["complex32", "complex64"])
def test_the_gpus_mirror_agrees_with_the_cpus(piece_bytes: int, dtype: str, monkeypatch: pytest.MonkeyPatch) -> None:
    """It is made of tensor operations, so it runs without a GPU too."""
    from skipperfft import _arrays, _hermitian, _torch

    torch = find_place("torch-cpu").module
    monkeypatch.setattr(_torch, "_PIECE_BYTES", piece_bytes)
    for shape, axes in itertools.product(itertools.product([1, 2, 5, 8], repeat=3), [(0, 1, 2), (0, 2), (1,)]):
        x = torch.tensor(noise(shape, "f2" if dtype == "complex32" else "f4"))
        expected = skipperfft.fftn(x, axes=axes)
        found = expected.clone()
        half = shape[axes[-1]] // 2 + 1
        torch.view_as_real(found).narrow(axes[-1], half, shape[axes[-1]] - half).fill_(7)
        _hermitian.make_hermitian(_arrays.instance_of(_torch.Torch), found, {d: shape[d] for d in axes})
        assert torch.equal(torch.view_as_real(found), torch.view_as_real(expected)), (shape, axes)


def test_a_kuramoto_sivashinsky_solver_stays_bounded() -> None:
    """Its state is a whole spectrum. Any part of that which is not Hermitian grows for ever, since no term sees it."""
    n, step = 96, 0.1
    k = skipperfft.fftfreq(n, 1 / n) / 8
    k[n // 2] = 0
    growth = np.exp(step * (k**2 - k**4))
    angle = 2 * np.pi * np.arange(n) / n
    with scipy.fft.set_backend(skipperfft.scipy_backend, only=True):
        spectrum = scipy.fft.fft(np.cos(angle) * (1 + np.sin(angle)))
        for _ in range(4000):
            spectrum = growth * (spectrum - 0.5j * step * k * scipy.fft.fft(scipy.fft.ifft(spectrum).real ** 2))
    assert 0.5 < abs(scipy.fft.ifft(spectrum)).max() < 5
