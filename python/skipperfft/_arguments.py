"""scipy.fft's arguments: what they mean, and what is raised for bad ones."""

import contextlib
import contextvars
import itertools
import math
import operator
import os
from collections.abc import Iterable, Iterator
from numbers import Number
from typing import Any, Literal, NamedTuple, SupportsIndex

from ._arrays import Shape

Kind = Literal["c2c", "r2c", "c2r", "r2r", "conv", "rconv"]
Norm = Literal["backward", "ortho", "forward"] | None
Indices = SupportsIndex | Iterable[SupportsIndex] | None
# `n` or `axis` as a number, or `s` or `axes` as a tuple.
Choice = int | Shape | None


class Transform(NamedTuple):
    kind: Kind
    # Whether it undoes its pair, and so is the one that `norm="backward"` scales.
    is_inverse: bool
    # Whether the real side runs backwards, x[-j] for x[j], which turns the direction of a real transform round.
    mirrors: bool = False
    # Of r2r, "dct1" to "dst4".
    basis: str = ""
    orthogonalize: bool = False
    # How many of the lowest frequencies the spectrum has: along every axis, or along each.
    modes: int | Shape | None = None


FOURIER = {
    "fft": Transform("c2c", False),
    "ifft": Transform("c2c", True),
    "rfft": Transform("r2c", False),
    "irfft": Transform("c2r", True),
    "hfft": Transform("c2r", False, mirrors=True),
    "ihfft": Transform("r2c", True, mirrors=True),
}
TRIGONOMETRIC = ("dct", "idct", "dst", "idst")


def _trigonometric(family: str, number: int, orthogonalize: bool) -> Transform:
    is_inverse = family[0] == "i"
    # Types 2 and 3 undo each other, and types 1 and 4 themselves.
    basis = f"{family[-3:]}{5 - number if is_inverse and number in (2, 3) else number}"
    return Transform("r2r", is_inverse, basis=basis, orthogonalize=orthogonalize)


_VARIANTS = {key: _trigonometric(*key) for key in itertools.product(TRIGONOMETRIC, (1, 2, 3, 4), (False, True))}


def trigonometric(family: str, type: SupportsIndex, norm: Norm, orthogonalize: bool | None) -> Transform:
    number = operator.index(type)
    if not 1 <= number <= 4:
        raise ValueError(f"invalid {family[-3:].upper()} type {number}: it must be 1, 2, 3 or 4")
    return _VARIANTS[family, number, norm == "ortho" if orthogonalize is None else bool(orthogonalize)]


_SEQUENCES = tuple, list


def as_tuple(indices: Any, name: str) -> Shape | None:
    if indices is None:
        return None
    # The test for a Number is slow, so the usual types go first.
    items: Any = (indices,) if type(indices) not in _SEQUENCES and isinstance(indices, (int, Number)) else indices
    try:
        return tuple(map(operator.index, items))
    except TypeError as error:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from error


def either(value: Any, default: Any, dim: Any) -> Any:
    """PyTorch's name for `axis` and `axes` is `dim`."""
    if value is not default and value != default:
        raise TypeError("dim is another name for axis or axes: give only one")
    return dim


def with_modes(transform: Transform, modes: Indices) -> Transform:
    if transform.mirrors or transform.basis:
        raise TypeError("modes is for fftn, rfftn and their inverses")
    counts = as_tuple(modes, "modes")
    assert counts is not None
    is_one_number = not isinstance(modes, Iterable)
    return Transform(transform.kind, transform.is_inverse, False, "", False, counts[0] if is_one_number else counts)


def resolve_axes(rank: int, s: Shape | None, axes: Shape | None) -> Shape:
    if axes is None:
        if s is not None and len(s) > rank:
            raise ValueError("shape requires more axes than are present")
        return tuple(range(0 if s is None else rank - len(s), rank))
    if not all(-rank <= axis < rank for axis in axes):
        raise ValueError("axes exceeds dimensionality of input")
    axes = tuple(axis % rank for axis in axes)
    if len(set(axes)) < len(axes):
        raise ValueError("all axes must be unique")
    if s is not None and axes and len(s) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    return axes


def resolve_lengths(transform: Transform, shape: Shape, s: Any, axes: Choice) -> dict[int, int]:
    """The length of the transform along each of its axes. A real transform halves the last of them."""
    if transform.modes is not None and transform.is_inverse and s is None:
        raise ValueError("with modes, an inverse transform needs s, the shape of its result")
    if isinstance(axes, int):
        if not -len(shape) <= axes < len(shape):
            raise IndexError(f"axis {axes} is out of range for an array of {len(shape)} dimensions")
        lengths = {axes % len(shape): shape[axes] if s is None else s}
    else:
        # Like `s`, the modes of a few axes stand for the last ones.
        counted = transform.modes if s is None and axes is None and isinstance(transform.modes, tuple) else s
        axes = resolve_axes(len(shape), counted, axes)
        lengths = {axis: shape[axis] if s is None or s[i] == -1 else s[i] for i, axis in enumerate(axes)}
    if transform.kind in ("r2c", "c2r") and not lengths:
        raise ValueError("at least 1 axis must be transformed")
    if transform.kind == "c2r" and s is None and all(lengths.values()):
        last = next(reversed(lengths))
        # Only SciPy's functions of several axes take a single bin for a single value.
        lengths[last] = max(2 * (shape[last] - 1), 0 if isinstance(axes, int) else 1)
    if lengths and min(lengths.values()) < 1:
        shown = next(iter(lengths.values())) if isinstance(axes, int) else list(lengths.values())
        raise ValueError(f"invalid number of data points ({shown}) specified")
    if transform.basis == "dct1" and 1 in lengths.values():
        raise RuntimeError("a DCT of type 1 needs at least 2 data points")
    return lengths


def resolve_modes(transform: Transform, shape: Shape, lengths: dict[int, int]) -> dict[int, int]:
    """How many bins the spectrum has along each axis, if it has only the lowest."""
    if transform.modes is None:
        return {}
    counts = (transform.modes,) * len(lengths) if isinstance(transform.modes, int) else transform.modes
    if len(counts) != len(lengths):
        raise ValueError(f"modes has {len(counts)} items for {len(lengths)} axes")
    for place, ((axis, length), count) in enumerate(zip(lengths.items(), counts, strict=True)):
        bins = length // 2 + 1 if transform.kind != "c2c" and place + 1 == len(lengths) else length
        if not 1 <= count <= bins:
            raise ValueError(f"axis {axis} has {bins} frequencies, so modes must be from 1 to that, not {count}")
        if transform.is_inverse and shape[axis] != count:
            raise ValueError(f"modes says that x has {count} frequencies along axis {axis}, but it has {shape[axis]}")
    return dict(zip(lengths, counts, strict=True))


def in_engine_order(lengths: dict[int, int], halved: bool) -> dict[int, int]:
    """Slowest axis first, but the one that is halved stays last."""
    if len(lengths) == 1:
        return lengths
    last = next(reversed(lengths)) if halved else None
    return {d: lengths[d] for d in sorted(lengths, key=lambda d: (d == last, d))}


def scale_for(transform: Transform, lengths: Iterable[int], norm: Norm) -> float:
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    if transform.kind == "r2r":
        # These are Fourier transforms of a symmetric sequence of about twice the length.
        lengths = [2 * (n + {"dct1": -1, "dst1": 1}.get(transform.basis, 0)) for n in lengths]
    period = math.prod(lengths)
    if norm == "ortho":
        return 1 / math.sqrt(period)
    return 1 / period if transform.is_inverse != (norm == "forward") else 1.0


_CORES = os.cpu_count() or 1
default_workers = contextvars.ContextVar("workers", default=1)


def thread_count(workers: int | None) -> int:
    if workers is None:
        return default_workers.get()
    workers = operator.index(workers)
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers < -_CORES:
        raise ValueError(f"workers value out of range; got {workers}, must not be less than {-_CORES}")
    return min(workers, 1 << 16) if workers > 0 else _CORES + 1 + workers


def get_workers() -> int:
    """How many CPU threads a transform uses when it is given no `workers`."""
    return default_workers.get()


@contextlib.contextmanager
def set_workers(workers: int) -> Iterator[None]:
    """Within this context, and in this thread, `workers` defaults to the given number instead of 1."""
    token = default_workers.set(thread_count(operator.index(workers)))
    try:
        yield
    finally:
        default_workers.reset(token)
