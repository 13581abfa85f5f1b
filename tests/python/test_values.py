"""Seeded random calls give what SciPy, torch.fft and cupy.fft give."""

import random
from typing import Any

import numpy as np
import pytest
import scipy.fft
from conftest import Place, assert_close, noise

import skipperfft

FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "dct", "idct", "dst", "idst"]


def random_call(family: str, place: Place, pick: random.Random) -> tuple[str, Any, dict[str, Any]]:
    """A function's name, a view with gaps and its axes in any order, and the other arguments."""
    is_fourier = family.endswith("fft")
    dtypes = ["float32", "float64"] + ["complex64", "complex128"] * (family not in ("rfft", "ihfft"))
    if not place.name.startswith("torch"):
        dtypes += [pick.choice(["float16", "int8", "uint8", "int16", "uint16", "int32", "bool"])]
    rank = pick.randint(1, 4)
    steps = [pick.choice([1, 1, 2] if place.name.startswith("torch") else [1, 1, 2, -1, -3]) for _ in range(rank)]
    shape = [pick.randint(2, [0, 200, 30, 12, 6][rank]) * abs(step) for step in steps]
    x = place.upload(noise(shape, pick.choice(dtypes), pick.randrange(1000)))
    x = x[tuple(slice(None, None, step) for step in steps)].swapaxes(pick.randrange(rank), pick.randrange(rank))

    suffix = pick.choice(["", "n", "2" if is_fourier and rank > 1 else "n"])
    axes = pick.sample(range(-rank, 0), {"": 1, "2": 2}.get(suffix) or pick.randint(1, rank))
    lengths = [pick.randint(2, 2 * x.shape[axis]) for axis in axes]
    arguments: dict[str, Any] = {"axes": axes} if suffix else {"axis": axes[0]}
    if pick.random() < 0.5:
        arguments |= {"s": lengths} if suffix else {"n": lengths[0]}
    if not is_fourier:
        arguments["type"] = pick.randint(1, 4)
        # SciPy ignores it for complex values.
        arguments["orthogonalize"] = None if "complex" in str(x.dtype) else pick.choice([None, False, True])
    return family + suffix, x, arguments | {"norm": pick.choice([None, "backward", "ortho", "forward"])}


@pytest.mark.parametrize("family", FAMILIES)
def test_random_calls_match_scipy(family: str, place: Place) -> None:
    pick = random.Random(family)
    # On a GPU each call compiles its kernels.
    for _ in range(6 if place.on_gpu else 150):
        name, x, arguments = random_call(family, place, pick)
        before = place.download(x)
        found = getattr(skipperfft, name)(x, **arguments)
        note = name, x.shape, x.dtype, arguments
        assert (type(found), getattr(found, "device", None)) == (type(x), getattr(x, "device", None)), note
        assert_close(place.download(found), getattr(scipy.fft, name)(before, **arguments), note)
        assert np.array_equal(place.download(x), before), note


@pytest.mark.parametrize("name", ["fft", "ifftn", "rfft2", "irfftn", "hfft", "ihfft", "fftshift", "ifftshift"])
def test_matches_the_arrays_own_library(name: str, place: Place) -> None:
    x = place.upload(noise((6, 35, 64), "float64"))
    if name in ("irfftn", "hfft"):
        # The libraries differ on a spectrum that is not Hermitian.
        x = place.module.fft.rfftn(x) if name == "irfftn" else place.module.fft.ihfft(x)
    assert_close(place.download(getattr(skipperfft, name)(x)), place.download(getattr(place.module.fft, name)(x)))


@pytest.mark.parametrize("name", ["fftn", "dctn"])
def test_overwrite_x_reuses_the_array(name: str, place: Place) -> None:
    values = noise((8, 15))
    x = place.upload(values)
    assert getattr(skipperfft, name)(x, overwrite_x=True) is x
    assert_close(place.download(x), getattr(scipy.fft, name)(values))


def test_broadcast_and_empty_arrays(place: Place) -> None:
    row = noise((12,))
    rows = place.module.broadcast_to(place.upload(row), (3, 12))
    assert_close(place.download(skipperfft.fft2(rows, overwrite_x=True)), scipy.fft.fft2(np.tile(row, (3, 1))))
    assert tuple(skipperfft.rfft(place.upload(np.empty((0, 8)))).shape) == (0, 5)
    assert place.download(skipperfft.fft(place.upload(np.empty((1, 0))), n=3)).tolist() == [[0, 0, 0]]


@pytest.mark.parametrize("name", ["fft", "rfft", "irfft", "dct"])
def test_numpy_arrays_that_cannot_be_read_as_they_are(name: str) -> None:
    values = noise((10,), "float64")
    records = np.zeros(10, [("flag", "u1"), ("value", "f8")])
    records["value"] = values
    frozen = values.copy()
    frozen.flags.writeable = False
    for x in (values.astype(">f8"), records["value"], frozen, values.tolist(), values.astype(object)):
        assert_close(getattr(skipperfft, name)(x, overwrite_x=True), getattr(scipy.fft, name)(values))


def test_what_only_tensors_have(torch_place: Place) -> None:
    place, torch = torch_place, torch_place.module
    x = place.upload(noise((4, 64), "complex64"))
    assert_close(place.download(skipperfft.fft(x.conj())), scipy.fft.fft(place.download(x).conj()))
    narrow = x.real.to(torch.bfloat16)
    assert_close(place.download(skipperfft.rfft(narrow)), scipy.fft.rfft(place.download(narrow.float())))
    half = skipperfft.rfft(x.real.half())
    assert half.dtype == torch.complex32
    assert np.allclose(place.download(half.to(torch.complex64)), scipy.fft.rfft(place.download(x).real), atol=0.02)
    learnt = x.clone().requires_grad_()
    assert skipperfft.fft(learnt, overwrite_x=True).requires_grad and torch.equal(learnt, x)
    with torch.no_grad():
        assert torch.equal(skipperfft.fft(learnt, overwrite_x=True), skipperfft.fft(x)) and torch.equal(learnt, x)
