"""stft and istft, against their definition and against PyTorch."""

import random
from typing import Any

import numpy as np
import pytest
from conftest import Place, assert_close, noise

import skipperfft

pytestmark = pytest.mark.filterwarnings("ignore:.*(window was not provided|length of signal is shorter)")
NUMPY_MODES = {"reflect": "reflect", "constant": "constant", "replicate": "edge", "circular": "wrap"}


@pytest.mark.parametrize("pad_mode", NUMPY_MODES)
@pytest.mark.parametrize("samples", [230, 160001])
def test_frames_are_padded_windowed_and_recovered(place: Place, pad_mode: str, samples: int) -> None:
    x, window = noise((2, samples), "f4"), np.hamming(400).astype("f4")
    padded = np.pad(x, ((0, 0), (200, 200)), NUMPY_MODES[pad_mode])  # type: ignore[call-overload]
    frames = np.lib.stride_tricks.sliding_window_view(padded, 400, -1)[:, ::160]
    found = skipperfft.stft(place.upload(x), 400, 160, window=place.upload(window), pad_mode=pad_mode)
    assert_close(place.download(found), np.fft.rfft(frames * window).swapaxes(1, 2))
    assert_close(place.download(skipperfft.istft(found, 400, 160, window=place.upload(window), length=samples)), x)


def random_arguments(dice: random.Random, place: Place) -> tuple[Any, dict[str, Any]]:
    size = dice.choice([dice.randint(2, 70), 64, 400])
    width = dice.choice([size, dice.randint(max(1, size // 2), size)])
    single = dice.random() < 0.5
    real, whole = ("f4", "c8") if single else ("f8", "c16")
    x = noise(dice.choice([(), (3,)]) + (dice.randint(size + 1, 9 * size),), dice.choice([real, real, whole]))
    window = dice.choice([None, *[noise((width,), dtype, 1) + 2 for dtype in (real, real, real, whole)]])
    return place.upload(x), {
        "n_fft": size,
        "hop_length": dice.choice([dice.randint(1, width), None if 4 <= size <= 4 * width else 1]),
        "win_length": width,
        "window": None if window is None else place.upload(window),
        "center": dice.random() < 0.7,
        "normalized": dice.random() < 0.3,
        "onesided": dice.choice([None, None, False]),
    }


def test_both_agree_with_pytorch(torch_place: Place) -> None:
    torch, dice = torch_place.module, random.Random(0)
    recovered = 0
    for _ in range(150):
        x, named = random_arguments(dice, torch_place)
        more: dict[str, Any] = {"pad_mode": dice.choice(list(NUMPY_MODES))}
        expected = torch.stft(x, **named, **more, return_complex=True)
        found = skipperfft.stft(x, **named, **more)
        assert_close(torch_place.download(found), torch_place.download(expected), named)

        spectra = torch_place.upload(noise(expected.shape, torch_place.download(expected).dtype))
        is_complex = x.is_complex() or (named["window"] is not None and named["window"].is_complex())
        more = {
            "return_complex": is_complex,
            "length": dice.choice([None, x.shape[-1], x.shape[-1] // 2, 2 * x.shape[-1]]),
        }
        try:
            expected = torch.istft(spectra, **named, **more)
        except RuntimeError:
            with pytest.raises(RuntimeError):
                skipperfft.istft(spectra, **named, **more)
            continue
        found = skipperfft.istft(spectra, **named, **more)
        assert_close(torch_place.download(found), torch_place.download(expected), named)
        recovered += 1
    assert recovered > 80


def test_frames_may_be_aligned_to_the_window(place: Place) -> None:
    x, window = noise((50,), "f8"), noise((6,), "f8", 1)
    frames = np.lib.stride_tricks.sliding_window_view(x, 6)[::4] * window
    found = skipperfft.stft(place.upload(x), 11, 4, 6, place.upload(window), False, align_to_window=True)
    assert_close(place.download(found), np.fft.rfft(np.pad(frames, ((0, 0), (2, 3)))).T)


def test_bad_arguments_raise_as_in_pytorch(place: Place) -> None:
    x, window = place.upload(noise((2, 64), "f4")), place.upload(np.hanning(16).astype("f4"))
    spectra = skipperfft.stft(x, 16, window=window)
    for words, call in (
        ("1D or 2D", lambda: skipperfft.stft(x[None], 16)),
        ("too short", lambda: skipperfft.stft(x, 128)),
        ("n_fft <= 64", lambda: skipperfft.stft(x, 65, center=False)),
        ("hop_length > 0", lambda: skipperfft.stft(x, 16, 0)),
        ("win_length <= n_fft", lambda: skipperfft.stft(x, 16, win_length=17)),
        ("window of win_length=8", lambda: skipperfft.stft(x, 8, window=window)),
        ("onesided", lambda: skipperfft.stft(x * 1j, 16, onesided=True)),
        ("return_complex", lambda: skipperfft.stft(x, 16, return_complex=False)),
        ("padding mode", lambda: skipperfft.stft(x, 16, pad_mode="mirror")),
        ("complex input", lambda: skipperfft.istft(x, 2, 1)),
        ("do not fit", lambda: skipperfft.istft(spectra, 20)),
        ("overlap add", lambda: skipperfft.istft(spectra, 16, 16, window=window)),
        (
            "overlap add",
            lambda: skipperfft.istft(spectra, 9, 9, window=window[:9] * 1j, center=False, return_complex=True),
        ),
    ):
        with pytest.raises(RuntimeError, match=words):
            call()  # type: ignore[no-untyped-call]
