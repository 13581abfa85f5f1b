"""fftconvolve, spectral_filter and modes, against SciPy on seeded random arguments."""

import random
from typing import Any

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from conftest import Place, noise

import skipperfft

TYPES = ["f4", "f8", "c8", "c16"]


def assert_near(found: Any, expected: Any, size: Any, note: object) -> None:
    """`size` is the norm of the result before it is cropped."""
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype), note
    assert np.linalg.norm(found - expected) <= 20 * np.finfo(expected.dtype).eps * size, note


def random_operands(dice: random.Random) -> tuple[Any, Any, Any]:
    rank = dice.choice([1, 1, 2, 3])
    axes = dice.sample(range(rank), dice.randint(1, rank))
    longest = [0, 3000, 60, 14][rank]
    shapes = []
    for d in range(rank):
        own, other = (dice.choice([1, *[dice.randint(2, longest)] * 5]) for _ in range(2))
        shapes.append((own, other) if d in axes else dice.choice([(own, own), (own, 1), (1, other)]))
    a, b = (noise(shape, dice.choice(TYPES), dice.randrange(99)) for shape in zip(*shapes, strict=True))
    return a, b, None if len(axes) == rank and dice.random() < 0.5 else axes


def precisely(x: Any) -> Any:
    return x.astype(np.result_type(x, np.float64))


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_fftconvolve_is_scipys(place: Place, mode: Any) -> None:
    dice = random.Random(mode)
    for _ in range(60):
        a, b, axes = random_operands(dice)
        try:
            expected = scipy.signal.fftconvolve(precisely(a), precisely(b), mode, axes).astype(np.result_type(a, b))
        except ValueError:
            with pytest.raises(ValueError, match="valid"):
                skipperfft.fftconvolve(place.upload(a), place.upload(b), mode, axes)
            continue
        found = place.download(skipperfft.fftconvolve(place.upload(a), place.upload(b), mode, axes))
        assert_near(
            found, expected, np.linalg.norm(scipy.signal.fftconvolve(a, b, axes=axes)), (a.shape, b.shape, axes)
        )


def test_causal_and_cyclic_convolutions(place: Place) -> None:
    dice = random.Random(1)
    for _ in range(60):
        a, b, given = random_operands(dice)
        axes = list(range(a.ndim)) if given is None else given
        full = scipy.signal.fftconvolve(precisely(a), precisely(b), axes=axes)
        dtype, size, note = np.result_type(a, b), np.linalg.norm(full), (a.shape, b.shape, axes)
        start = tuple(slice(a.shape[d] if d in axes else None) for d in range(a.ndim))
        found = skipperfft.fftconvolve(place.upload(a), place.upload(b), "causal", given)
        assert_near(place.download(found), full[start].astype(dtype), size, note)

        b = b[start]
        lengths = [a.shape[d] for d in axes]
        cyclic = np.fft.ifftn(
            np.fft.fftn(precisely(a), lengths, axes) * np.fft.fftn(precisely(b), lengths, axes), axes=axes
        )
        found = skipperfft.fftconvolve(place.upload(a), place.upload(b), "cyclic", dim=given)
        assert_near(place.download(found), (cyclic if dtype.kind == "c" else cyclic.real).astype(dtype), size, note)


def test_a_filter_for_each_channel_needs_no_batch_dimension(place: Place) -> None:
    x, taps = noise((3, 5, 70000), "f4"), noise((5, 70000), "f4", 1)
    expected = scipy.signal.fftconvolve(precisely(x), precisely(taps)[None], axes=-1)
    found = place.download(skipperfft.fftconvolve(place.upload(x), place.upload(taps), "causal", -1))
    assert_near(found, expected[..., :70000].astype("f4"), np.linalg.norm(expected), "")


def test_lists_integers_scalars_and_empty_arrays() -> None:
    pairs: Any = (
        ([1, 2, 3], [1, 1]),
        (np.array([3, 4], "i2"), np.array([1, 2], "f4")),
        (2.0, 3.0),
        ([], [1.0]),
        ([True], [2, 5]),
    )
    for a, b in pairs:
        found, expected = skipperfft.fftconvolve(a, b), scipy.signal.fftconvolve(a, b)
        assert found.shape == expected.shape and np.allclose(found, expected)
    assert skipperfft.fftconvolve(np.array([200, 1], "u1"), np.array([200], "u1")).tolist() == [40000, 200]
    backwards = noise((40,), "f8")[::-2]
    assert np.allclose(skipperfft.fftconvolve(backwards, backwards[:5]), np.convolve(backwards, backwards[:5]))


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_sixteen_bits_are_kept_and_computed_in_single(torch_place: Place, name: str) -> None:
    torch = torch_place.module
    dtype = getattr(torch, name)
    # The spectrum of these passes half's range, though the result does not.
    x = torch_place.upload(noise((2, 4096), "f4") + 30).to(dtype)
    taps = torch_place.upload(noise((1, 4096), "f4", 1) / 64).to(dtype)
    expected = skipperfft.fftconvolve(x.double(), taps.double(), "causal", -1)
    found = skipperfft.fftconvolve(x, taps, "causal", -1)
    assert found.dtype == dtype and (found - expected).norm() < torch.finfo(dtype).eps * expected.norm()
    found = skipperfft.fftconvolve(x, taps.float(), "causal", -1)
    assert found.dtype == torch.float32 and (found - expected).norm() < 1e-5 * expected.norm()


def test_spectral_filter_goes_there_and_back(place: Place) -> None:
    dice = random.Random(2)
    for _ in range(150):
        rank = dice.choice([1, 2, 2, 3])
        shape = [dice.randint(1, [0, 9000, 70, 16][rank]) for _ in range(rank)]
        axes = dice.sample(range(rank), dice.randint(1, rank))
        x = noise(shape, dice.choice(TYPES))
        s = [shape[d] + dice.choice([0, dice.randint(1, 9)]) for d in axes] if dice.random() < 0.3 else None
        lengths = s or [shape[d] for d in axes]
        halved = x.dtype.kind == "f" and (lengths[-1] <= 2 or dice.random() < 0.8)
        there, back = (np.fft.rfftn, np.fft.irfftn) if halved else (np.fft.fftn, np.fft.ifftn)
        spectrum = there(precisely(x), lengths, axes)
        kept = [n if dice.random() < 0.7 or (d == axes[-1] and not halved) else 1 for d, n in enumerate(spectrum.shape)]
        multiplier = noise(kept, dice.choice(TYPES), 1)
        whole = back(spectrum * multiplier, lengths, axes)
        dtype = np.result_type(x, multiplier.real, np.float32 if halved else np.complex64)
        found = place.download(
            skipperfft.spectral_filter(
                place.upload(x), place.upload(multiplier.swapaxes(0, -1).copy()).swapaxes(0, -1), axes, s=s
            )
        )
        expected = whole[tuple(map(slice, shape))].astype(dtype)
        assert_near(found, expected, np.linalg.norm(whole), (shape, axes, s, kept, multiplier.dtype))


def lowest(spectrum: Any, axes: Any, modes: Any, halved: bool) -> Any:
    """The index of the lowest frequencies."""
    index = [np.arange(n) for n in spectrum.shape]
    for d, count in zip(axes, modes, strict=True):
        index[d] = (
            np.arange(count) if halved and d == axes[-1] else np.fft.fftfreq(count, 1 / count).round().astype(int)
        )
    return np.ix_(*index)


@pytest.mark.parametrize("name", ["fftn", "rfftn"])
def test_modes_are_the_lowest_frequencies_in_the_usual_order(place: Place, name: str) -> None:
    dice = random.Random(name)
    for _ in range(60):
        rank = dice.choice([1, 2, 2, 3])
        shape = [dice.randint(1, [0, 900, 110, 20][rank]) for _ in range(rank)]
        axes = dice.sample(range(rank), dice.randint(1, rank))
        norm = dice.choice([None, "ortho", "forward"])
        x = noise(shape, dice.choice(TYPES[: 2 if name == "rfftn" else 4]))
        whole = getattr(scipy.fft, name)(x, axes=axes, norm=norm)
        modes = [dice.randint(1, min(whole.shape[d], dice.choice([12, 999]))) for d in axes]
        index, note = lowest(whole, axes, modes, name == "rfftn"), (shape, axes, modes)
        found = getattr(skipperfft, name)(place.upload(x), axes=axes, norm=norm, modes=modes)
        assert_near(place.download(found), whole[index], np.linalg.norm(whole), note)

        padded = np.zeros_like(whole)
        padded[index] = kept = noise(whole[index].shape, whole.dtype)
        s = [shape[d] for d in axes]
        expected = getattr(scipy.fft, "i" + name)(padded, s, axes, norm)
        found = getattr(skipperfft, "i" + name)(place.upload(kept), s, axes, norm, modes=modes)
        size = np.linalg.norm(kept) * np.linalg.norm(x) / np.linalg.norm(whole)
        assert_near(place.download(found), expected, max(2 * size, np.linalg.norm(expected)), note)


def test_modes_may_be_one_number_or_stand_for_the_last_axes() -> None:
    x = noise((3, 20, 30), "f8")
    expected = skipperfft.rfftn(x, axes=(1, 2), modes=(5, 5))
    for found in (
        skipperfft.rfft2(x, modes=5),
        skipperfft.rfftn(x, modes=(5, 5)),
        skipperfft.Plan("rfft2", x, modes=5)(x),
    ):
        assert np.array_equal(found, expected)


def test_bad_arguments_raise(place: Place) -> None:
    x = place.upload(noise((4, 6), "f8"))
    for failure, words, call in (
        (ValueError, "dimensionality", lambda: skipperfft.fftconvolve(x, x[0])),
        (ValueError, "incompatible shapes", lambda: skipperfft.fftconvolve(x, x[:3], axes=1)),
        (ValueError, "mode flags", lambda: skipperfft.fftconvolve(x, x, "most")),  # type: ignore[arg-type]
        (ValueError, "cannot be empty", lambda: skipperfft.fftconvolve(x, x, axes=())),
        (ValueError, "exceeds dimensionality", lambda: skipperfft.fftconvolve(x, x, axes=2)),
        (ValueError, "must not be longer", lambda: skipperfft.fftconvolve(x[:2], x, "cyclic")),
        (ValueError, "does not fit", lambda: skipperfft.spectral_filter(x, x[:, :5])),
        (ValueError, "data points", lambda: skipperfft.spectral_filter(x, x, s=(4, 5))),
        (ValueError, "from 1 to that, not 5", lambda: skipperfft.rfftn(x, modes=(2, 5))),
        (ValueError, "3 items for 2 axes", lambda: skipperfft.fft2(x, modes=(1, 1, 1))),
        (ValueError, "but it has 6", lambda: skipperfft.ifftn(x, (8, 8), modes=4)),
        (ValueError, "needs s", lambda: skipperfft.ifftn(x, modes=(4, 6))),
        (TypeError, "modes is for", lambda: skipperfft.hfftn(x, modes=2)),
        (TypeError, "only one", lambda: skipperfft.fft(x, axis=0, dim=1)),
    ):
        with pytest.raises(failure, match=words):
            call()  # type: ignore[no-untyped-call]
    if place.name != "numpy":
        with pytest.raises(TypeError, match="one library"):
            skipperfft.fftconvolve(x, np.ones((2, 2)))
