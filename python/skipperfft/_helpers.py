"""scipy.fft's functions that transform nothing."""

import functools
import operator
import sys
from typing import Any

import numpy as np

from . import _core
from ._arguments import Indices, as_tuple, either
from ._compile import is_compiled
from ._libraries import identify, is_jax


def _checked(target: int) -> int:
    target = operator.index(target)
    if target < 0:
        raise ValueError("Target length must be positive")
    if target >= 1 << 60:
        raise ValueError(f"Target length is too large to perform an FFT: {target}")
    return target


@functools.lru_cache(1024)
def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` up with no prime factor above 11, or above 5 if `real`."""
    return _core.next_fast_length(_checked(target), bool(real))


@functools.lru_cache(1024)
def prev_fast_len(target: int, real: bool = False) -> int:
    """The greatest length up to `target` with no prime factor above 11, or above 5 if `real`."""
    return _core.previous_fast_length(_checked(target), bool(real))


# torch.compile then calls them while it traces.
for _function in (next_fast_len, prev_fast_len):
    vars(_function.__wrapped__)["_dynamo_marked_constant"] = True


def _frequencies(name: str, n: int, d: Any, device: Any, xp: Any) -> Any:
    if xp is None:
        xp = np
    elif not hasattr(xp, "fft"):
        return xp.asarray(getattr(np.fft, name)(n, d), **({} if device is None else {"device": device}))
    function = getattr(xp.fft, name)
    if device is None:
        return function(n, d=d)
    if xp.__name__ == "cupy":
        # CuPy's functions take no device.
        with xp.cuda.Device(int(device)):
            return function(n, d=d)
    return function(n, d=d, device=device)


def fftfreq(n: int, d: Any = 1.0, device: Any = None, *, xp: Any = None) -> Any:
    """The frequencies of `fft`'s bins for `n` samples that are `d` apart, as an array of the module `xp` or NumPy."""
    return _frequencies("fftfreq", n, d, device, xp)


def rfftfreq(n: int, d: Any = 1.0, device: Any = None, *, xp: Any = None) -> Any:
    """The frequencies of `rfft`'s bins for `n` samples that are `d` apart, as an array of the module `xp` or NumPy."""
    return _frequencies("rfftfreq", n, d, device, xp)


def _rotate(x: Any, axes: Indices, sign: int) -> Any:
    if type(x) is not np.ndarray and (is_compiled(x) or is_jax(x)):
        shifts = sys.modules["torch"].fft if is_compiled(x) else sys.modules["jax"].numpy.fft
        return (shifts.fftshift if sign > 0 else shifts.ifftshift)(x, as_tuple(axes, "axes"))
    library, x = identify(x)
    x = x if hasattr(x, "ndim") else library.accept(x)
    chosen = tuple(range(x.ndim)) if axes is None else as_tuple(axes, "axes")
    if not chosen:
        return library.with_room(library.module.roll, x, 0)
    return library.with_room(library.module.roll, x, [sign * (x.shape[axis] // 2) for axis in chosen], chosen)


def fftshift(x: Any, axes: Indices = None, *, dim: Indices = None) -> Any:
    """Moves the zero frequency to the middle of each of `axes`, or of every axis."""
    return _rotate(x, axes if dim is None else either(axes, None, dim), 1)


def ifftshift(x: Any, axes: Indices = None, *, dim: Indices = None) -> Any:
    """Undoes `fftshift`."""
    return _rotate(x, axes if dim is None else either(axes, None, dim), -1)
