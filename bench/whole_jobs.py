"""Seven jobs of applications.py as they are, on cuFFT, and rewritten with skipperfft: whole_jobs.py [WORDS]...

It takes the jobs whose names have any of the words. It fails unless their results and gradients agree.
"""

import functools
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import fft

import skipperfft

Function = Callable[[Any], Any]
Shape = tuple[int, ...]


class Job(NamedTuple):
    original: Function
    rewritten: Function
    x: Any
    # The original gives cuFFT a spectrum that is not Hermitian, for which it defines no result. The CPU's is NumPy's.
    is_compared_on_cpu: bool = False


def rand(*shape: int, dtype: Any = torch.float32, grad: bool = False) -> Any:
    return torch.randn(*shape, dtype=dtype, device="cuda", requires_grad=grad)


def operator(shape: Shape, modes: Shape) -> Job:
    dims = tuple(range(2, len(shape)))
    weight = rand(shape[1], shape[1], *modes, dtype=torch.complex64)
    low = (..., *map(slice, modes))
    # The original mixes only the frequencies from 0 up.
    both_signs = (*[2 * count - 1 for count in modes[:-1]], modes[-1])

    def original(x: Any) -> Any:
        spectrum = fft.rfftn(x, dim=dims)
        mixed = torch.zeros_like(spectrum)
        mixed[low] = torch.einsum("bi...,io...->bo...", spectrum[low], weight if x.is_cuda else weight.cpu())
        return fft.irfftn(mixed, s=shape[2:], dim=dims)

    def rewritten(x: Any) -> Any:
        spectrum = skipperfft.rfftn(x, dim=dims, modes=both_signs)
        return skipperfft.irfftn(torch.einsum("bi...,io...->bo...", spectrum[low], weight), shape[2:], dim=dims)

    return Job(original, rewritten, rand(*shape, grad=True), True)


def long_convolution(batch: int, width: int, length: int) -> Job:
    kernel, n = rand(width, length), 2 * length
    return Job(
        lambda x: fft.irfft(fft.rfft(x, n) * fft.rfft(kernel, n), n)[..., :length],
        lambda x: skipperfft.fftconvolve(x, kernel, "causal", -1),
        rand(batch, width, length, grad=True),
    )


def spectrogram() -> Job:
    window = torch.hann_window(400, device="cuda")
    return Job(
        lambda x: torch.stft(x, 400, 160, window=window, return_complex=True),
        lambda x: skipperfft.stft(x, 400, 160, window=window),
        rand(64, 480000),
    )


def blurred_images() -> Job:
    import cupy
    from cupyx.scipy import signal

    random = cupy.random.default_rng(0).random
    image, blur = random((8, 2160, 3840), cupy.float32), random((1, 65, 65), cupy.float32)
    return Job(
        lambda x: signal.fftconvolve(x, blur, "same", axes=(1, 2)),
        lambda x: skipperfft.fftconvolve(x, blur, "same", axes=(1, 2)),
        image,
    )


JOBS: dict[str, Callable[[], Job]] = {
    "neural operator 421x421": lambda: operator((16, 32, 421, 421), (12, 12)),
    "neural operator 128x128": lambda: operator((64, 64, 128, 128), (16, 16)),
    "neural operator 64x64x40": lambda: operator((16, 20, 64, 64, 40), (8, 8, 8)),
    "long convolution 4096": lambda: long_convolution(16, 768, 4096),
    "long convolution 32768": lambda: long_convolution(4, 768, 32768),
    "stft 400": spectrogram,
    "fftconvolve 4k": blurred_images,
}


def step(function: Function, x: Any, compiled: bool = False) -> Callable[[], Any]:
    """What applications.py times. A compiler gets the loss too."""
    wrap = torch.compile if compiled else lambda plain: plain
    if not getattr(x, "requires_grad", False):
        return functools.partial(wrap(function), x)
    loss = wrap(lambda x: function(x).square().sum())
    return lambda: torch.autograd.grad(loss(x), x)[0]


def microseconds(run: Callable[[], Any]) -> float:
    times = []
    for _ in range(8):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(10):
            run()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e5)
    return statistics.median(times[1:])


def peak_mebibytes(run: Callable[[], Any], x: Any) -> float:
    """Beyond what is held before, with both libraries' work memory."""
    if torch.is_tensor(x):
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        run()
        return float(torch.cuda.max_memory_allocated() - before) / 2**20
    cupy = sys.modules["cupy"]
    cupy.fft.config.get_plan_cache().clear()
    pool = cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        run()
    return float(pool.total_bytes()) / 2**20


def difference(first: Any, second: Any) -> float:
    with torch.no_grad():
        return float((abs(first - second) ** 2).sum() / (abs(first) ** 2).sum()) ** 0.5  # type: ignore[no-any-return]


def main(*words: str) -> int:
    os.environ["SKIPPER_PLANNING"] = "specialised"
    torch.manual_seed(0)
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
    print("job\toriginal, us\tcompiled\trewritten\tgain\toriginal, MiB\trewritten\tdifference")
    gains, errors = [], []
    for name, make in JOBS.items():
        if words and not any(word in name for word in words):
            continue
        original, rewritten, x, is_compared_on_cpu = make()
        steps = step(original, x), step(rewritten, x)
        results = (original(x.cpu()).cuda() if is_compared_on_cpu else original(x)), rewritten(x)
        error = max(difference(*results), difference(steps[0](), steps[1]()))
        del results
        torch.compiler.reset()
        compiled = f"{microseconds(step(original, x, True)):.0f}" if torch.is_tensor(x) else "-"
        theirs, ours = map(microseconds, steps)
        memory = [f"{peak_mebibytes(run, x):.0f}" for run in steps]
        print(name, f"{theirs:.0f}", compiled, f"{ours:.0f}", f"{theirs / ours:.2f}", *memory, f"{error:.1e}", sep="\t")
        gains.append(theirs / ours)
        errors.append(error)
    print(f"all\t\t\t\t{statistics.geometric_mean(gains):.2f}")
    return 0 if all(error < 1e-5 for error in errors) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
