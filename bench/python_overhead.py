"""Times short calls, helpers and loops over many lengths beside SciPy's, on the CPU. It prints a Markdown table.

The status is 1 if a warm call is slower than SciPy's by more than both a microsecond and a tenth.
"""

import sys
import time
import timeit
from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy.fft

import skipperfft

_random = np.random.default_rng(1).random
NAMES: dict[str, Any] = {
    "real": _random(64),
    "values": _random(64) + 1j,
    "integers": np.arange(64),
    "square": _random((8, 8)),
    "rows": [_random(n) + 1j for n in range(1, 641)],
    "real_rows": [_random(n) for n in range(1, 641)],
    "targets": range(10**6, 10**6 + 2000),
}
# A statement, in which `m` is the module, and how many calls it makes.
TRANSFORMS = {
    "m.fft(values)": 1,
    "m.fft(values, 100)": 1,
    "m.fft([1.0, 2.0])": 1,
    "m.fft(real)": 1,
    "m.ifft(real)": 1,
    "m.fft(integers)": 1,
    "m.fft(values, workers=2)": 1,
    "m.rfft(real)": 1,
    "m.irfft(real)": 1,
    "m.hfft(values)": 1,
    "m.ihfft(real)": 1,
    "m.fft2(square)": 1,
    "m.rfftn(square, (8, 12), (0, 1))": 1,
    "m.dct(real, norm='ortho')": 1,
    "m.dct(real, 1, norm='ortho')": 1,
    "m.idct(real, norm='ortho')": 1,
    "m.dctn(square, 1, norm='ortho')": 1,
    "for x in rows: m.fft(x)": 640,
    "for x in real_rows: m.fft(x)": 640,
    "for x in real_rows: m.dct(x)": 640,
}
HELPERS = {
    "m.next_fast_len(1021)": 1,
    "for n in targets: m.next_fast_len(n)": 2000,
    "for n in targets: m.next_fast_len(n, True)": 2000,
    "for n in targets: m.prev_fast_len(n)": 2000,
    "for n in targets: m.next_fast_len(n << 20)": 2000,
    "m.fftshift(real)": 1,
    "m.ifftshift(square, axes=0)": 1,
    "m.fftfreq(64)": 1,
    "m.rfftfreq(64, 0.1)": 1,
    "m.get_workers()": 1,
    "with m.set_workers(2): pass": 1,
}


def microseconds(statement: str, module: Any, calls: int, repeats: int) -> float:
    """Of this thread's processor time, which other programs disturb less than they do the clock's."""
    timer = timeit.Timer(statement, timer=time.thread_time, globals=NAMES | {"m": module})
    return timer.timeit(repeats) / repeats / calls * 1e6


def warm_times(statement: str, calls: int, as_backend: bool) -> Iterable[float]:
    """Ours and SciPy's, each the best of 45 rounds taken in turn."""
    repeats = max(1, 100 // calls)
    rounds = []
    for _ in range(45):
        with scipy.fft.set_backend(skipperfft.scipy_backend if as_backend else "scipy"):
            ours = microseconds(statement, scipy.fft if as_backend else skipperfft, calls, repeats)
        rounds.append((ours, microseconds(statement, scipy.fft, calls, repeats)))
    return map(min, zip(*rounds, strict=True))


def main() -> int:
    print("| Statement | skipperfft, µs a call | scipy.fft | |\n|---|--:|--:|---|")
    loop = "for x in rows: m.fft(x)"
    ours, theirs = (microseconds(loop, module, TRANSFORMS[loop], 1) for module in (skipperfft, scipy.fft))
    print(f"| `{loop}`, the first time | {ours:.2f} | {theirs:.2f} | |")
    status = 0
    for statements, as_backend in ((TRANSFORMS | HELPERS, False), (TRANSFORMS, True)):
        for statement, calls in statements.items():
            ours, theirs = warm_times(statement, calls, as_backend)
            is_slower = ours > max(theirs + 1, 1.1 * theirs)
            status |= is_slower
            print(
                f"| `{statement}`{', as backend' * as_backend} | {ours:.2f} | {theirs:.2f} | {'slower' * is_slower} |"
            )
    return status


if __name__ == "__main__":
    sys.exit(main())
