"""All that can be worked out about a call before its values are known."""

import math
from typing import Any

from . import _core
from ._arguments import Choice, Norm, Transform, resolve_lengths, scale_for
from ._arrays import Layout, NumPy, Shape
from ._problem import Side, input_windows, output_ends, problem_text


def packed_strides(shape: Shape, unit: int = 1) -> Shape:
    return tuple(unit * math.prod(shape[d + 1 :]) for d in range(len(shape)))


def is_packed(layout: Layout) -> bool:
    shape, strides, dtype, _ = layout
    packed = packed_strides(shape, dtype.itemsize)
    return 0 in shape or all(n == 1 or a == b for n, a, b in zip(shape, strides, packed, strict=True))


def _with_lengths(shape: Shape, lengths: dict[int, int], halved: bool) -> Shape:
    last = next(reversed(lengths), None) if halved else None
    return tuple(lengths[d] // 2 + 1 if d == last else lengths.get(d, n) for d, n in enumerate(shape))


def _in_engine_order(lengths: dict[int, int], halved: bool) -> dict[int, int]:
    """Slowest axis first, but the one that is halved stays last."""
    last = next(reversed(lengths)) if halved else None
    return {d: lengths[d] for d in sorted(lengths, key=lambda d: (d == last, d))}


def _as_scalars(side: Side) -> Side:
    """Complex values as a loop over their two parts."""
    return Side((*side.whole, 2), (*side.shape, 2), (*[2 * stride for stride in side.strides], 1))


class Recipe:
    """One transform of arrays of one layout. The engine reads the caller's array where it lies, unless its values
    have a type that the engine cannot read: then it reads a packed copy."""

    def __init__(
        self, transform: Transform, library: NumPy, layout: Layout, s: Choice, axes: Choice, norm: Norm, overwrite: bool
    ) -> None:
        shape, strides, dtype, self.device = layout
        kind = transform.kind
        bits, is_complex = library.number_type(dtype)
        if kind == "r2c" and is_complex:
            raise TypeError("x must be a real sequence")
        self.transform = transform
        self.library = library
        self.lengths = resolve_lengths(transform, shape, s, axes)
        scale = scale_for(transform, self.lengths.values(), norm)
        self.ends = output_ends(transform, self.lengths)

        padded_shape = _with_lengths(shape, self.lengths, kind == "c2r")
        self.input_shape = tuple(map(min, shape, padded_shape))
        self.output_shape = _with_lengths(shape, self.lengths, kind == "r2c")
        self.input_dtype = library.dtype(bits, is_complex or kind in ("c2c", "c2r"))
        self.output_dtype = library.dtype(bits, is_complex if kind == "r2r" else kind != "c2r")
        narrow = library.narrow_name(dtype) if kind in ("r2c", "r2r") and dtype != self.input_dtype else None
        self.copies = (dtype != self.input_dtype and not narrow) or any(stride % dtype.itemsize for stride in strides)
        alike = (self.input_shape, self.input_dtype) == (self.output_shape, self.output_dtype)
        self.overwrites = (
            overwrite and alike and (shape, dtype) == (self.output_shape, self.output_dtype) and is_packed(layout)
        )
        self.in_place = self.overwrites or (self.copies and alike)

        backend = library.backend(self.device)
        self.on_cpu = backend is _core.Backend.cpu
        self.plan: _core.Plan | None = None
        self.work_bytes = 0
        if not self.lengths or 0 in shape:
            return
        result = Side(self.output_shape, self.output_shape, packed_strides(self.output_shape))
        if self.copies or self.in_place:
            source = Side(padded_shape, self.input_shape, packed_strides(self.input_shape))
        else:
            source = Side(padded_shape, self.input_shape, tuple(stride // dtype.itemsize for stride in strides))
        if kind == "r2r" and is_complex:
            source, result = _as_scalars(source), _as_scalars(result)
        lengths = _in_engine_order(self.lengths, kind in ("r2c", "c2r"))
        problem = f"{problem_text(transform, bits, lengths, source, result)} scale={scale!r}"
        if self.in_place:
            problem += " in-place"
        if narrow and not self.copies:
            problem += f" from={narrow}"
        with library.using(self.device):
            self.plan = _core.Plan(problem, backend, input_windows(transform, lengths, self.input_shape))
        self.work_bytes = self.plan.work_bytes()

    def __call__(self, x: Any, out: Any, threads: int) -> Any:
        if not self.lengths:
            return x
        if self.on_cpu:
            return self._run(x, out, threads)
        with self.library.using(self.device):
            return self._run(x, out, threads)

    def _run(self, x: Any, out: Any, threads: int) -> Any:
        library = self.library
        if out is None:
            out = x if self.overwrites else library.empty(self.output_shape, self.output_dtype, self.device)
        if self.plan is None:
            out[...] = 0
            return out
        if self.copies:
            copy = out if self.in_place else library.empty(self.input_shape, self.input_dtype, self.device)
            copy[...] = x if x.shape == self.input_shape else x[tuple(map(slice, self.input_shape))]
            x = copy
        if self.on_cpu:
            self.plan.run_on_cpu(library.export(x), library.export(out), threads)
        else:
            # From the library's own pool, which knows that memory freed here is still in use on this stream.
            work = library.empty((self.work_bytes,), library.module.uint8, self.device) if self.work_bytes else None
            scratch = None if work is None else library.export(work)
            self.plan.enqueue(library.export(x), library.export(out), scratch, library.stream(self.device))
        for end in self.ends:
            part = out[end]
            part *= math.sqrt(0.5)
        return out
