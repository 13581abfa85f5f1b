"""Makes the spectrum of real values exactly Hermitian. python/mirror.hpp has the method, and the CPU's code."""

import itertools
from typing import Any

from ._arguments import Kind
from ._arrays import GpuLibrary
from ._core import MirrorJob

_SMALL_PRIMES = 2 * 3 * 5 * 7 * 11 * 13


def mirror_job(kind: Kind, turns: bool, halved_length: int) -> MirrorJob | None:
    """What must follow the real transform that serves a call of this `kind`, if it `turns` the direction round too."""
    if kind == "c2r":
        return MirrorJob.reverse if turns else None
    if turns:
        return MirrorJob.conjugate
    # A large prime factor makes the transform a convolution, whose DC and Nyquist bins are real only to rounding.
    has_large_factor = pow(_SMALL_PRIMES, 64, halved_length) != 0
    return MirrorJob.hermitian if kind == "c2c" or has_large_factor else None


def make_hermitian(library: GpuLibrary, spectrum: Any, lengths: dict[int, int]) -> None:
    """The last of `lengths` is that of the halved axis, along which `spectrum` may hold all the bins or only half."""
    bins = [slice(None)] * spectrum.ndim
    remaining = dict(lengths)
    while remaining:
        axis, length = remaining.popitem()
        if length > 2 and length == spectrum.shape[axis]:
            images = bins.copy()
            bins[axis], images[axis] = slice(1, (length + 1) // 2), slice(length // 2 + 1, None)
            # Along each other axis, index 0 is its own image and the rest is reversed. Of 2, both are their own.
            others = [d for d, n in remaining.items() if n > 2]
            for parts in itertools.product((slice(0, 1), slice(1, None)), repeat=len(others)):
                block = dict(zip(others, parts, strict=True))
                views = [spectrum[tuple(block.get(d, s) for d, s in enumerate(side))] for side in (bins, images)]
                library.store_mirror_images(views[0], views[1], (*others, axis))
        bins[axis] = slice(0, None, length // 2 if length % 2 == 0 else length)
    spectrum[tuple(bins)].imag[...] = 0
