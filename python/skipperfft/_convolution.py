"""fftconvolve and spectral_filter."""

import math
from typing import Any, Literal

from ._arguments import Indices, as_tuple, either, in_engine_order, resolve_axes, thread_count
from ._arrays import NumPy, Shape
from ._compile import call
from ._filter import Filter
from ._helpers import next_fast_len
from ._jobs import apply, bits_of, identify_all, is_complex
from ._linear import End

Mode = Literal["full", "same", "valid", "causal", "cyclic"]


def fftconvolve(
    in1: Any, in2: Any, mode: Mode = "full", axes: Indices = None, *, workers: int | None = None, dim: Indices = None
) -> Any:
    """The convolution of two NumPy, CuPy or PyTorch arrays, as `scipy.signal.fftconvolve` gives it.

    There are two more modes, whose results are as long as `in1`. `causal` is the start of the full convolution, and
    `cyclic` wraps around. The other dimensions are broadcast; if `axes` is given, their number may differ too.
    """
    axes = as_tuple(axes if dim is None else either(axes, None, dim), "axes")
    return call(convolve, in1, in2, mode, axes, workers)


def spectral_filter(
    x: Any, multiplier: Any, axes: Indices = None, *, s: Indices = None, workers: int | None = None, dim: Indices = None
) -> Any:
    """`ifftn(fftn(x, s, axes) * multiplier, axes=axes)`, cropped to the shape of `x`, in one plan.

    If `x` is real, and `multiplier` is as long as a half spectrum along the last of `axes`, the transforms are `rfftn`
    and `irfftn`. The multiplier may be real or complex, and is broadcast.
    """
    axes, s = as_tuple(axes if dim is None else either(axes, None, dim), "axes"), as_tuple(s, "shape")
    return call(multiply_spectrum, x, multiplier, axes, s, workers)


def _precision(library: NumPy, x: Any, other: Any, is_real: bool) -> str:
    """PyTorch keeps a 16-bit type that both arrays have."""
    is_narrow = is_real and library.name == "torch" and x.dtype == other.dtype
    name = library.narrow_name(x.dtype) if is_narrow else None
    return name if name in ("f16", "bf16") else f"f{bits_of(library, x, other)}"


def _with_rank(x: Any, rank: int) -> Any:
    return x if x.ndim == rank else x[(None,) * (rank - x.ndim)]


def _cut(x: Any, axis: int, first: int, count: int) -> Any:
    return x if x.shape[axis] <= count else x[(slice(None),) * axis + (slice(first, first + count),)]


def _kept(mode: str, own: int, other: int) -> tuple[int, int]:
    """The first index of the full convolution that a mode keeps, and how many."""
    if mode == "full":
        return 0, own + other - 1
    if mode == "valid":
        return min(own, other) - 1, abs(own - other) + 1
    return (other - 1) // 2 if mode == "same" else 0, own


def _check_shapes(a: Shape, b: Shape, mode: str, axes: Shape) -> None:
    if any(a[d] != b[d] and 1 not in (a[d], b[d]) for d in range(len(a)) if d not in axes):
        raise ValueError(f"incompatible shapes for in1 and in2: {a} and {b}")
    both = [d for d in axes if 1 not in (a[d], b[d])]
    if mode == "valid" and any(a[d] > b[d] for d in both) and any(a[d] < b[d] for d in both):
        raise ValueError("For 'valid' mode, one must be at least as large as the other in every dimension")
    if mode == "cyclic" and any(a[d] < b[d] for d in axes):
        raise ValueError(f"in 'cyclic' mode, in2 must not be longer than in1: {a} and {b}")


def convolve(in1: Any, in2: Any, mode: str, axes: Shape | None, workers: int | None) -> Any:
    library, (a, b) = identify_all("fftconvolve", in1, in2)
    threads = thread_count(workers)
    if mode not in ("full", "same", "valid", "causal", "cyclic"):
        raise ValueError(f"acceptable mode flags are 'full', 'same', 'valid', 'causal' and 'cyclic', not {mode!r}")
    if a.ndim != b.ndim and axes is None:
        raise ValueError("in1 and in2 should have the same dimensionality, unless axes is given")
    rank = max(a.ndim, b.ndim)
    if rank and (0 in a.shape or 0 in b.shape):
        return a.reshape(-1)[:0] * b.reshape(-1)[:0]
    if axes is not None and not axes:
        raise ValueError("when provided, axes cannot be empty")
    axes = tuple(sorted(resolve_axes(rank, None, axes)))
    own_rank, a, b = a.ndim, _with_rank(a, rank), _with_rank(b, rank)
    _check_shapes(tuple(a.shape), tuple(b.shape), mode, axes)

    # Where either has one value, the convolution is a product. SciPy's `same` crops the other dimensions too.
    for d in range(rank):
        if a.shape[d] == 1 and (
            (mode == "same" and (d >= rank - own_rank or d in axes)) or (mode == "causal" and d in axes)
        ):
            b = _cut(b, d, (b.shape[d] - 1) // 2 if mode == "same" else 0, 1)
    axes = tuple([d for d in axes if a.shape[d] != 1 and b.shape[d] != 1])
    with library.scope(library.device(a)):
        return _convolve(library, a, b, mode, axes, threads) if axes else _product(library, a, b)


def _product(library: NumPy, a: Any, b: Any) -> Any:
    """In the type that a convolution would have, so that integers do not overflow."""
    is_real = not is_complex(library, a) and not is_complex(library, b)
    is_narrow = _precision(library, a, b, is_real) in ("f16", "bf16")
    dtype = a.dtype if is_narrow else library.dtype(bits_of(library, a, b), not is_real)
    return library.converted(a, dtype) * library.converted(b, dtype)


def _convolve(library: NumPy, a: Any, b: Any, mode: str, axes: Shape, threads: int) -> Any:
    is_real = not is_complex(library, a) and not is_complex(library, b)
    firsts, counts = zip(*[_kept(mode, int(a.shape[d]), int(b.shape[d])) for d in axes], strict=True)
    lengths = []
    for d, first, count in zip(axes, firsts, counts, strict=True):
        # Later values reach nothing that is kept, and what wraps around may land on anything that is dropped.
        a, b = _cut(a, d, 0, first + count), _cut(b, d, 0, first + count)
        least = max(first + count, int(a.shape[d]) + int(b.shape[d]) - 1 - first)
        lengths.append(count if mode == "cyclic" else 2 * next_fast_len((least + 1) // 2, True))

    # Only the filter's spectrum is ever stored, so that is whichever has fewer transforms.
    def size(x: Any) -> tuple[int, int]:
        return math.prod([n for d, n in enumerate(x.shape) if d not in axes]), math.prod(x.shape)

    signal, taps = (a, b) if size(a) >= size(b) else (b, a)
    signal_end, taps_end = (End(tuple([int(x.shape[d]) for d in axes])) for x in (signal, taps))
    from_end = tuple([d - a.ndim for d in axes])
    job = Filter(is_real, _precision(library, a, b, is_real), from_end, tuple(lengths), signal_end, End(counts, firsts))
    return apply(job, library, signal, apply(job.forward(taps_end), library, taps, None, threads), threads)


def multiply_spectrum(x: Any, multiplier: Any, axes: Shape | None, s: Shape | None, workers: int | None) -> Any:
    library, (x, multiplier) = identify_all("spectral_filter", x, multiplier)
    axes = resolve_axes(x.ndim, s, axes)
    if not axes:
        raise ValueError("at least 1 axis must be transformed")
    lengths = {d - x.ndim: int(x.shape[d] if s is None or s[i] == -1 else s[i]) for i, d in enumerate(axes)}
    if any(not 1 <= x.shape[axis] <= length for axis, length in lengths.items()):
        raise ValueError(f"invalid number of data points ({list(lengths.values())}) for a shape of {tuple(x.shape)}")
    rank = max(x.ndim, multiplier.ndim)
    x, multiplier = _with_rank(x, rank), _with_rank(multiplier, rank)
    last, length = next(reversed(lengths.items()))
    is_real = not is_complex(library, x) and multiplier.shape[last] in (1, length // 2 + 1)
    bins = lengths | {last: length // 2 + 1} if is_real else lengths
    spectrum = tuple([bins.get(d, x.shape[d]) for d in range(-rank, 0)])
    for d in range(-rank, 0):
        if multiplier.shape[d] not in (1, spectrum[d]) and (d in lengths or spectrum[d] != 1):
            raise ValueError(f"a multiplier of {tuple(multiplier.shape)} does not fit a spectrum of {spectrum}")
    lengths = in_engine_order(lengths, is_real)
    end = End(tuple([int(x.shape[axis]) for axis in lengths]))
    job = Filter(
        is_real, _precision(library, x, multiplier, is_real), tuple(lengths), tuple(lengths.values()), end, end
    )
    with library.scope(library.device(x)):
        return apply(job, library, x, multiplier, thread_count(workers))
