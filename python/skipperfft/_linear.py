"""The transforms as jobs."""

import math
from typing import Any, NamedTuple

from . import _cache
from ._arguments import Choice, Norm, Transform, in_engine_order, resolve_lengths, resolve_modes, scale_for
from ._arrays import Layout, NumPy, Shape
from ._jobs import along, is_complex, launch, readable
from ._launch import Request, Windows, element_strides
from ._problem import INPUT_ENDS, OUTPUT_ENDS, Side, problem_text
from ._types import types_for

# A basis's transpose is another basis, between factors of 2 on some ends of the input and of 1/2 on some of the output.
_TRANSPOSES = {
    "dct1": ("dct1", (0, -1), (0, -1)),
    "dct2": ("dct3", (0,), ()),
    "dct3": ("dct2", (), (0,)),
    "dst2": ("dst3", (-1,), ()),
    "dst3": ("dst2", (), (-1,)),
}


class End(NamedTuple):
    """What the input or the output stores along each axis."""

    counts: Shape
    # As in Side.
    firsts: Shape = ()
    lowest: bool = False
    # Factors on single indices: the axis's place, the index and the factor.
    weights: tuple[tuple[int, int, float], ...] = ()
    # The job's operand multiplies it, along its only axis.
    is_windowed: bool = False

    def weighted(self, indices: list[tuple[int, int]], factor: float) -> "End":
        added = [(place, index, factor) for place, index in indices if index < self.counts[place]]
        return self._replace(weights=(*self.weights, *added))

    def windows(self) -> Windows:
        windows: Windows = [[] for _ in self.counts] if self.weights else []
        for place, index, factor in self.weights:
            windows[place] = windows[place] or [1.0] * self.counts[place]
            windows[place][index] *= factor
        return windows


class Linear(NamedTuple):
    """One plan, as the engine sees it."""

    # Only its kind, direction, mirroring and basis count.
    transform: Transform
    bits: int
    axes: Shape
    lengths: Shape
    scale: float
    source: End
    target: End
    # The result's lengths along the axes. Past the target's counts it is 0.
    extents: Shape

    def result(self, library: NumPy, x: Any, operand: Any) -> tuple[Shape, Any]:
        kind = self.transform.kind
        gives_complex = is_complex(library, x) if kind == "r2r" else kind != "c2r"
        return along(x.shape, self.axes, self.extents), library.dtype(self.bits, gives_complex)

    def run(self, library: NumPy, x: Any, operand: Any, threads: int) -> Any:
        make = library.empty if self.extents == self.target.counts and 0 not in x.shape else library.zeros
        out = make(*self.result(library, x, operand), library.device(x))
        self.run_into(library, x, out, operand, threads)
        return out

    def run_into(self, library: NumPy, x: Any, out: Any, window: Any, threads: int) -> None:
        if 0 not in x.shape and 0 not in out.shape:
            launch(self, library, self.readable(library, x), out, window, threads)

    def readable(self, library: NumPy, x: Any) -> Any:
        takes_complex = self.transform.kind in ("c2c", "c2r") or is_complex(library, x)
        return readable(library, x, library.dtype(self.bits, takes_complex), not takes_complex)

    def adjoint(self, library: NumPy, x: Any) -> "Linear":
        return self.transposed(tuple([int(x.shape[axis]) for axis in self.axes]))

    def transposed(self, extents: Shape) -> "Linear":
        """The adjoint, for an input that has those lengths along the axes."""
        kind, basis = self.transform.kind, self.transform.basis
        source, target, scale = self.target, self.source, self.scale
        # A half spectrum stands for two of each bin, but for the DC and Nyquist bins.
        last = len(self.axes) - 1
        lone = [(last, 0)] + [(last, self.lengths[last] // 2)] * (self.lengths[last] % 2 == 0)
        if kind == "r2c":
            kind, source, scale = "c2r", source.weighted(lone, 2), scale / 2
        elif kind == "c2r":
            kind, target, scale = "r2c", target.weighted(lone, 0.5), scale * 2
        elif basis in _TRANSPOSES:
            basis, doubled, halved = _TRANSPOSES[basis]
            source = source.weighted(_ends(self.lengths, doubled), 2)
            target = target.weighted(_ends(self.lengths, halved), 0.5)
        transform = Transform(kind, not self.transform.is_inverse, self.transform.mirrors, basis)
        return self._replace(transform=transform, scale=scale, source=source, target=target, extents=extents)

    def problem(self, shape: Shape, input_strides: Shape, output_strides: Shape, has_complex_input: bool) -> str:
        """For arrays whose other dimensions are those of `shape`."""
        kind = self.transform.kind
        halved = (*self.lengths[:-1], self.lengths[-1] // 2 + 1)
        sides = [
            Side(along(shape, self.axes, whole), along(shape, self.axes, end.counts), strides, end.firsts, end.lowest)
            for whole, end, strides in (
                (halved if kind == "c2r" else self.lengths, self.source, input_strides),
                (halved if kind == "r2c" else self.lengths, self.target, output_strides),
            )
        ]
        if kind == "r2r" and has_complex_input:
            sides = [side.as_scalars() for side in sides]
        lengths = {axis % len(shape): length for axis, length in zip(self.axes, self.lengths, strict=True)}
        return f"{problem_text(self.transform, f'f{self.bits}', lengths, *sides)} scale={self.scale!r}"

    def request(self, library: NumPy, x: Layout, out: Layout, operand: Layout | None) -> Request:
        dtype = x[2]
        has_complex_input = library.number_type(dtype, library.default_dtype())[1]
        problem = self.problem(x[0], element_strides(x), element_strides(out), has_complex_input)
        if dtype != library.dtype(self.bits, has_complex_input):
            problem += f" from={library.narrow_name(dtype)}"
        windowed = None if operand is None else self.target.is_windowed
        return Request(problem, self.source.windows(), self.target.windows(), None, windowed)


def _ends(lengths: Shape, ends: Shape) -> list[tuple[int, int]]:
    return [(place, end % length) for place, length in enumerate(lengths) for end in ends]


def linear_for(transform: Transform, shape: Shape, given: dict[int, int], norm: Norm, bits: int) -> Linear:
    """What a function does to an array of that shape, with the lengths of resolve_lengths()."""
    modes = resolve_modes(transform, shape, given)
    ordered = in_engine_order(given, transform.kind in ("r2c", "c2r"))
    lengths = tuple(ordered.values())
    halved = (*lengths[:-1], lengths[-1] // 2 + 1)
    wholes = zip(ordered, halved if transform.kind == "c2r" else lengths, strict=True)
    source = End(tuple([min(int(shape[d]), whole) for d, whole in wholes]))
    target = End(halved if transform.kind == "r2c" else lengths)
    if modes:
        spectrum = End(tuple([modes[d] for d in ordered]), lowest=True)
        source, target = (spectrum, target) if transform.is_inverse else (source, spectrum)
    if transform.orthogonalize:
        source = source.weighted(_ends(lengths, INPUT_ENDS.get(transform.basis, ())), math.sqrt(2))
        target = target.weighted(_ends(lengths, OUTPUT_ENDS.get(transform.basis, ())), math.sqrt(0.5))
    axes = tuple([d - len(shape) for d in ordered])
    return Linear(transform, bits, axes, lengths, scale_for(transform, lengths, norm), source, target, target.counts)


class Call(NamedTuple):
    """A call of one of scipy.fft's functions. It runs by its Recipe, so a record being kept changes no bit."""

    transform: Transform
    axes: Shape
    lengths: Shape
    norm: Norm

    @staticmethod
    def of(transform: Transform, shape: Shape, s: Choice, axes: Choice, norm: Norm) -> "Call":
        lengths = resolve_lengths(transform, shape, s, axes)
        return Call(transform, tuple([d - len(shape) for d in lengths]), tuple(map(int, lengths.values())), norm)

    def result(self, library: NumPy, x: Any, operand: Any) -> tuple[Shape, Any]:
        kind, has_modes = self.transform.kind, self.transform.modes is not None
        dtype = types_for(library, kind, x.dtype, library.default_dtype(), False, has_modes).output
        return along(x.shape, (linear := self._linear(library, x)).axes, linear.extents), dtype

    def run(self, library: NumPy, x: Any, operand: Any, threads: int) -> Any:
        arguments = library.layout(x), library.default_dtype(), self.lengths, self.axes, self.norm
        return _cache.cached_recipe(self.transform, library, *arguments, False)(x, None, threads)

    def adjoint(self, library: NumPy, x: Any) -> Linear:
        return self._linear(library, x).adjoint(library, x)

    def _linear(self, library: NumPy, x: Any) -> Linear:
        lengths = {axis % x.ndim: length for axis, length in zip(self.axes, self.lengths, strict=True)}
        bits = library.number_type(x.dtype, library.default_dtype())[0]
        return linear_for(self.transform, x.shape, lengths, self.norm, bits)
