"""scipy.fft's transforms. Those with the same arguments share one definition, whose first argument is then bound."""

import inspect
from collections.abc import Callable
from functools import partial
from operator import index
from typing import Any, Concatenate, ParamSpec, Protocol, SupportsIndex, TypeVar, cast, overload

from numpy.typing import ArrayLike, NDArray

from ._arguments import FOURIER, Indices, Norm, as_tuple, either, trigonometric, with_modes
from ._dispatch import run
from ._plans import Plan


class _HasDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


Array = TypeVar("Array", bound=_HasDLPack)
Rest = ParamSpec("Rest")


class Function(Protocol[Rest]):
    """It returns the type of array that it is given."""

    @overload
    def __call__(self, x: NDArray[Any], *args: Rest.args, **kwargs: Rest.kwargs) -> NDArray[Any]: ...
    @overload
    def __call__(self, x: Array, *args: Rest.args, **kwargs: Rest.kwargs) -> Array: ...
    @overload
    def __call__(self, x: ArrayLike, *args: Rest.args, **kwargs: Rest.kwargs) -> NDArray[Any]: ...


_SUMMARIES = {
    "fft": "The discrete Fourier transform",
    "ifft": "The inverse discrete Fourier transform",
    "rfft": "The half spectrum of real values",
    "irfft": "The real values of a half spectrum",
    "hfft": "The real spectrum of a Hermitian signal that is given by its half",
    "ihfft": "Half of the Hermitian signal of a real spectrum",
    "dct": "The discrete cosine transform",
    "idct": "The inverse discrete cosine transform",
    "dst": "The discrete sine transform",
    "idst": "The inverse discrete sine transform",
}


class _Bound(partial[Any]):
    __name__: str

    def __reduce__(self) -> str:
        """It is pickled and copied as a function is, by its name."""
        return self.__name__


def _bind(definition: Callable[Concatenate[str, Any, Rest], Any], name: str) -> Function[Rest]:
    family = name.rstrip("2n")
    where = {"2": "two axes", "n": "any axes"}.get(name[-1], "one axis")
    function = _Bound(definition, family)
    signature = inspect.signature(function)
    function.__dict__.update(__name__=name, __qualname__=name, __module__=__package__, __signature__=signature)
    function.__doc__ = f"""{_SUMMARIES[family]}, along {where}.

    The arguments are those of `scipy.fft.{name}`, with `out` as in NumPy and `dim` as in PyTorch. `x` may be a NumPy,
    CuPy, PyTorch or JAX array, and the result has its type and device. On a GPU the work is enqueued on the current
    stream.
    """
    return cast("Function[Rest]", function)


def _one_axis(
    family: str,
    /,
    x: Any,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Any = None,
    dim: SupportsIndex | None = None,
) -> Any:
    if dim is not None:
        axis = either(axis, -1, dim)
    length = None if n is None else index(n)
    return run(FOURIER[family], x, length, index(axis), norm, overwrite_x, workers, plan, out)


def _any_axes(
    family: str,
    /,
    x: Any,
    s: Indices = None,
    axes: Indices = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Any = None,
    dim: Indices = None,
    modes: Indices = None,
) -> Any:
    if dim is not None:
        axes = either(axes, None, dim)
    transform = FOURIER[family] if modes is None else with_modes(FOURIER[family], modes)
    lengths, chosen = None if s is None else as_tuple(s, "shape"), None if axes is None else as_tuple(axes, "axes")
    return run(transform, x, lengths, chosen, norm, overwrite_x, workers, plan, out)


def _two_axes(
    family: str,
    /,
    x: Any,
    s: Indices = None,
    axes: Indices = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
    out: Any = None,
    dim: Indices = None,
    modes: Indices = None,
) -> Any:
    if dim is not None:
        axes = either(axes, (-2, -1), dim)
    transform = FOURIER[family] if modes is None else with_modes(FOURIER[family], modes)
    lengths, chosen = None if s is None else as_tuple(s, "shape"), None if axes is None else as_tuple(axes, "axes")
    return run(transform, x, lengths, chosen, norm, overwrite_x, workers, plan, out)


def _real_one_axis(
    family: str,
    /,
    x: Any,
    type: SupportsIndex = 2,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Any = None,
    dim: SupportsIndex | None = None,
) -> Any:
    if dim is not None:
        axis = either(axis, -1, dim)
    transform = trigonometric(family, type, norm, orthogonalize)
    return run(transform, x, None if n is None else index(n), index(axis), norm, overwrite_x, workers, None, out)


def _real_any_axes(
    family: str,
    /,
    x: Any,
    type: SupportsIndex = 2,
    s: Indices = None,
    axes: Indices = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Any = None,
    dim: Indices = None,
) -> Any:
    if dim is not None:
        axes = either(axes, None, dim)
    transform = trigonometric(family, type, norm, orthogonalize)
    lengths, chosen = None if s is None else as_tuple(s, "shape"), None if axes is None else as_tuple(axes, "axes")
    return run(transform, x, lengths, chosen, norm, overwrite_x, workers, None, out)


fft = _bind(_one_axis, "fft")
fft2 = _bind(_two_axes, "fft2")
fftn = _bind(_any_axes, "fftn")
ifft = _bind(_one_axis, "ifft")
ifft2 = _bind(_two_axes, "ifft2")
ifftn = _bind(_any_axes, "ifftn")
rfft = _bind(_one_axis, "rfft")
rfft2 = _bind(_two_axes, "rfft2")
rfftn = _bind(_any_axes, "rfftn")
irfft = _bind(_one_axis, "irfft")
irfft2 = _bind(_two_axes, "irfft2")
irfftn = _bind(_any_axes, "irfftn")
hfft = _bind(_one_axis, "hfft")
hfft2 = _bind(_two_axes, "hfft2")
hfftn = _bind(_any_axes, "hfftn")
ihfft = _bind(_one_axis, "ihfft")
ihfft2 = _bind(_two_axes, "ihfft2")
ihfftn = _bind(_any_axes, "ihfftn")
dct = _bind(_real_one_axis, "dct")
dctn = _bind(_real_any_axes, "dctn")
idct = _bind(_real_one_axis, "idct")
idctn = _bind(_real_any_axes, "idctn")
dst = _bind(_real_one_axis, "dst")
dstn = _bind(_real_any_axes, "dstn")
idst = _bind(_real_one_axis, "idst")
idstn = _bind(_real_any_axes, "idstn")
