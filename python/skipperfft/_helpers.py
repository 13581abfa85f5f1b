"""scipy.fft's functions that transform nothing."""

import operator
from typing import Any

from ._arguments import Indices, as_tuple
from ._arrays import library_of


def _odd_fast_lengths(real: bool, target: int, limit: int) -> list[int]:
    if target < 0:
        raise ValueError("Target length must be positive")
    if target >= 1 << 60:
        raise ValueError(f"Target length is too large to perform an FFT: {target}")
    lengths = [1]
    for prime in (3, 5) if real else (3, 5, 7, 11):
        for length in lengths:
            if length * prime <= limit:
                lengths.append(length * prime)
    return lengths


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` up with no prime factor above 11, or above 5 if `real`."""
    target = operator.index(target)
    odd = _odd_fast_lengths(real, target, 2 * target)
    return target and min(length << ((target - 1) // length).bit_length() for length in odd)


def prev_fast_len(target: int, real: bool = False) -> int:
    """The greatest length up to `target` with no prime factor above 11, or above 5 if `real`."""
    target = operator.index(target)
    odd = _odd_fast_lengths(real, target, target)
    return target and max(length << ((target // length).bit_length() - 1) for length in odd)


def _rotate(x: Any, axes: Indices, sign: int) -> Any:
    library = library_of(x)
    x = x if hasattr(x, "ndim") else library.accept(x)
    chosen = as_tuple(range(x.ndim) if axes is None else axes, "axes") or ()
    return library.module.roll(x, [sign * (x.shape[axis] // 2) for axis in chosen], chosen) if chosen else x


def fftshift(x: Any, axes: Indices = None) -> Any:
    """Moves the zero frequency to the middle of each of `axes`, or of every axis."""
    return _rotate(x, axes, 1)


def ifftshift(x: Any, axes: Indices = None) -> Any:
    """Undoes `fftshift`."""
    return _rotate(x, axes, -1)
