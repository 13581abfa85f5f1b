"""torch.stft and torch.istft, for NumPy, CuPy and PyTorch arrays. Bad arguments raise RuntimeError, as there."""

import math
from operator import index
from typing import Any

from ._arguments import FOURIER, thread_count
from ._arrays import NumPy
from ._compile import call
from ._frames import Analysis, Framing, Synthesis
from ._jobs import apply, bits_of, identify_all, is_complex
from ._linear import End, Linear


def stft(
    input: Any,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
    *,
    workers: int | None = None,
) -> Any:
    """The short-time Fourier transform of a signal or a batch of them, as complex values by frequency and frame."""
    if return_complex is not None and not return_complex:
        raise RuntimeError("stft always gives complex values, so return_complex must not be False")
    arguments = n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided, align_to_window, workers
    return call(analyse, input, *arguments)


def istft(
    input: Any,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
    *,
    workers: int | None = None,
) -> Any:
    """The signal whose `stft` is nearest to `input`. On a GPU it waits for the device, to check the overlap."""
    arguments = n_fft, hop_length, win_length, window, center, normalized, onesided, length, return_complex, workers
    return call(synthesise, input, *arguments)


def _require(holds: Any, message: str) -> None:
    if not holds:
        raise RuntimeError(message)


def _sizes(n_fft: int, hop_length: int | None, win_length: int | None, window: Any) -> tuple[int, int, int]:
    size = index(n_fft)
    hop = size // 4 if hop_length is None else index(hop_length)
    width = size if win_length is None else index(win_length)
    _require(size > 0, f"expected n_fft > 0, but got {size}")
    _require(hop > 0, f"expected hop_length > 0, but got {hop}")
    _require(0 < width <= size, f"expected 0 < win_length <= n_fft, but got win_length={width}")
    if window is not None:
        _require(tuple(window.shape) == (width,), f"expected a window of win_length={width}, not {tuple(window.shape)}")
    return size, hop, width


def _whole_window(library: NumPy, window: Any, x: Any, size: int, width: int, bits: int) -> Any:
    """A shorter one is centred between zeros."""
    device = library.device(x)
    if window is None:
        window = library.zeros((width,), library.dtype(bits, False), device) + 1
    if width == size:
        return window
    before, after = (
        library.zeros((count,), window.dtype, device) for count in ((size - width) // 2, (size - width + 1) // 2)
    )
    return library.joined([before, window, after])


def _windowed(job: Analysis | Synthesis, library: NumPy, x: Any, window: Any, threads: int) -> Any:
    """The engine's windows are real."""
    if not is_complex(library, window):
        return apply(job, library, x, window, threads)
    return apply(job, library, x, window.real, threads) + 1j * apply(job, library, x, window.imag, threads)


def analyse(
    x: Any,
    n_fft: int,
    hop_length: int | None,
    win_length: int | None,
    window: Any,
    center: bool,
    pad_mode: str,
    normalized: bool,
    onesided: bool | None,
    align_to_window: bool | None,
    workers: int | None,
) -> Any:
    library, arrays = identify_all("stft", x, *[window] * (window is not None))
    x, window = arrays[0], None if window is None else arrays[1]
    size, hop, width = _sizes(n_fft, hop_length, win_length, window)
    _require(x.ndim in (1, 2), f"stft expects a 1D or 2D input, not one of {x.ndim} dimensions")
    _require(not center or align_to_window is None, "stft align_to_window should only be set when center is False")
    samples = int(x.shape[-1])
    if center:
        if pad_mode not in ("reflect", "constant", "replicate", "circular"):
            raise NotImplementedError(f"Unrecognised padding mode {pad_mode}")
        margin = size // 2
        most = {"reflect": samples - 1, "circular": samples}.get(pad_mode, margin if samples else -1)
        _require(margin <= most, f"a signal of {samples} samples is too short for {pad_mode} padding of {margin}")
    else:
        margin, pad_mode = (size - width) // 2 if align_to_window else 0, "constant"
    _require(
        size <= samples + 2 * margin * center, f"expected n_fft <= {samples + 2 * margin * center}, but got {size}"
    )
    frames = 1 + (samples - width if align_to_window else samples + 2 * margin - size) // hop

    has_complex = any(is_complex(library, array) for array in arrays)
    _require(not (onesided and has_complex), "Cannot have onesided output if window or input is complex")
    is_onesided = not has_complex if onesided is None else onesided
    bins, bits = (size // 2 + 1 if is_onesided else size,), bits_of(library, *arrays)
    scale = 1 / math.sqrt(size) if normalized else 1.0
    transform = FOURIER["rfft" if is_onesided else "fft"]
    dft = Linear(transform, bits, (-1,), (size,), scale, End((size,), is_windowed=True), End(bins), bins)
    job = Analysis(Framing(samples, frames, size, hop, margin, pad_mode), dft)
    with library.scope(library.device(x)):
        window = _whole_window(library, window, x, size, width, bits)
        return _windowed(job, library, x, window, thread_count(workers)).swapaxes(-1, -2)


def synthesise(
    x: Any,
    n_fft: int,
    hop_length: int | None,
    win_length: int | None,
    window: Any,
    center: bool,
    normalized: bool,
    onesided: bool | None,
    length: int | None,
    return_complex: bool,
    workers: int | None,
) -> Any:
    library, arrays = identify_all("istft", x, *[window] * (window is not None))
    x, window = arrays[0], None if window is None else arrays[1]
    size, hop, width = _sizes(n_fft, hop_length, win_length, window)
    _require(is_complex(library, x), "istft requires a complex input, as stft gives it")
    _require(
        x.ndim in (2, 3) and 0 not in x.shape, f"istft expects 2 or 3 dimensions, none empty, not {tuple(x.shape)}"
    )
    _require(hop <= width, f"expected 0 < hop_length <= win_length, but got hop_length={hop}")
    bins, frames = int(x.shape[-2]), int(x.shape[-1])
    is_onesided = bins != size if onesided is None else onesided
    _require(bins == (size // 2 + 1 if is_onesided else size), f"{bins} frequencies do not fit n_fft={size}")
    _require(not (is_onesided and return_complex), "Cannot have onesided output if window or input is complex")
    _require(
        return_complex or window is None or not is_complex(library, window), "a complex window needs return_complex"
    )
    margin = size // 2 if center else 0
    covered = (frames - 1) * hop + size - margin
    samples = covered - margin if length is None else index(length)
    _require(samples > 0, f"the signal would have {samples} samples")

    bits, threads = bits_of(library, *arrays), thread_count(workers)
    framing = Framing(min(samples, covered), frames, size, hop, margin, "constant")
    source = End((size if return_complex else size // 2 + 1,))
    transform, scale = FOURIER["ifft" if return_complex else "irfft"], 1 / (math.sqrt(size) if normalized else size)
    dft = Linear(transform, bits, (-1,), (size,), scale, source, End((size,), is_windowed=True), (size,))
    device = library.device(x)
    with library.scope(device):
        window = _whole_window(library, window, x, size, width, bits)
        signal = _windowed(Synthesis(framing, dft), library, x.swapaxes(-1, -2), window, threads)
        # Frames that are 1 throughout give the sum of the squared windows.
        ones = library.zeros((frames, 1), library.dtype(bits, True), device) + 1
        envelope = Synthesis(framing, dft._replace(scale=1.0, source=End((1,))), not is_complex(library, window))
        window = library.converted(window, library.dtype(bits, is_complex(library, window)))
        if not envelope.must_not_vanish:
            apply(envelope._replace(must_not_vanish=True), library, ones, abs(window) ** 2, threads)
        signal = signal / _windowed(envelope, library, ones, window * window, threads)
        if samples <= covered:
            return signal
        zeros = library.zeros((*signal.shape[:-1], samples - covered), signal.dtype, device)
        return library.joined([signal, zeros])
