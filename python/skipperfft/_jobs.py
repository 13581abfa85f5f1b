"""Jobs: maps that are linear in an array, and also in an operand if they have one, such as a spectrum or a window.

The adjoint of a job is a job, so derivatives of any order need nothing else. Jobs count axes from the end, and know
nothing of the other dimensions, so one serves every batch.
"""

import math
from collections.abc import Callable, Hashable
from typing import Any, Protocol

from . import _cache
from ._arrays import NumPy, RecordedError, Shape
from ._launch import Requester
from ._libraries import identify, is_jax


class Job(Hashable, Protocol):
    @property
    def axes(self) -> Shape:
        """Those of `x` whose lengths it was made for."""

    def result(self, library: NumPy, x: Any, operand: Any) -> tuple[Shape, Any]:
        """Its shape and data type, from those of the arrays alone."""

    def run(self, library: NumPy, x: Any, operand: Any, threads: int) -> Any:
        """A new, packed array. Nothing records what this does."""

    def adjoint(self, library: NumPy, x: Any) -> "Job":
        """The job that takes the gradient of the result, and the same operand, to that of `x`."""


# Applies a job that has no operand, for the record.
Run = Callable[[Job, Any], Any]


class JobWithOperand(Job, Protocol):
    def operand_gradient(self, library: NumPy, x: Any, gradient: Any, run: Run) -> Any:
        """It is yet to be summed to the operand's shape."""


def apply(job: Job, library: NumPy, x: Any, operand: Any, threads: int) -> Any:
    try:
        accepted = library.accept(x), None if operand is None else library.accept(operand)
    except RecordedError:
        from . import _operators

        return _operators.apply(job, x, operand, threads)
    return job.run(library, *accepted, threads)


def launch(job: Requester, library: NumPy, x: Any, out: Any, operand: Any, threads: int) -> None:
    layouts = library.layout(x), library.layout(out), None if operand is None else library.layout(operand)
    _cache.cached_recipe(job, library, *layouts)(x, out, operand, threads)


def readable(library: NumPy, x: Any, dtype: Any, may_be_narrow: bool = False) -> Any:
    """`x` as the engine can read it: of that type, or of one that it widens as it reads."""
    if not (may_be_narrow and library.narrow_name(x.dtype)):
        x = library.converted(x, dtype)
    size = x.dtype.itemsize
    return x if math.gcd(size, *library.layout(x)[1]) == size else library.packed(x)


def is_complex(library: NumPy, x: Any) -> bool:
    return library.number_type(x.dtype, library.default_dtype())[1]


def bits_of(library: NumPy, *arrays: Any) -> int:
    """Of the arithmetic."""
    return max(32, *[library.number_type(x.dtype, library.default_dtype())[0] for x in arrays])


def identify_all(function: str, *given: Any) -> tuple[NumPy, list[Any]]:
    """The library and the arrays of a function that takes several. They must lie on one device."""
    if any(map(is_jax, given)):
        raise TypeError(f"{function} takes NumPy, CuPy and PyTorch arrays; for JAX there are the transforms")
    libraries, arrays = zip(*map(identify, given), strict=True)
    library = libraries[0]
    if any(other is not library for other in libraries):
        raise TypeError(f"{function} needs arrays of one library, not {' and '.join(own.name for own in libraries)}")
    arrays = tuple(map(library.accept, arrays)) if library.name == "numpy" else arrays
    devices = [library.device(x) for x in arrays]
    if any(device != devices[0] for device in devices):
        failure = RuntimeError if library.name == "torch" else ValueError
        raise failure(f"{function} needs arrays on one device, not on {' and '.join(map(str, devices))}")
    return library, list(arrays)


def along(shape: Shape, axes: Shape, lengths: Shape) -> Shape:
    """`shape` with those lengths along those axes."""
    result = list(shape)
    for axis, length in zip(axes, lengths, strict=True):
        result[axis] = length
    return tuple(result)
