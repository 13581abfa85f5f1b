"""All that can be worked out about a call before its values are known."""

import math
from typing import Any, cast

import numpy as np

from . import _core
from ._arguments import Choice, Norm, Transform, in_engine_order, resolve_lengths, resolve_modes, scale_for
from ._arrays import GpuLibrary, Layout, NumPy, Shape, is_packed, packed_strides
from ._hermitian import make_hermitian, mirror_job
from ._problem import Side, input_windows, output_ends, problem_text
from ._types import types_for

_ROOT_HALF = math.sqrt(0.5)


def _with_lengths(shape: Shape, lengths: dict[int, int], halved: bool) -> Shape:
    result = list(shape)
    for axis, length in lengths.items():
        result[axis] = length
    if halved:
        result[axis] = length // 2 + 1
    return tuple(result)


class Recipe:
    """One transform of arrays of one layout. The engine reads the caller's array where it lies, unless its values
    have a type that the engine cannot read: then it reads a packed copy.

    A complex transform of real values is a real transform into half of the result, which is then mirrored. That makes
    the result exactly Hermitian, on which solvers rely that keep a real field as its spectrum.
    """

    def __init__(
        self,
        transform: Transform,
        library: NumPy,
        layout: Layout,
        default_dtype: Any,
        s: Choice,
        axes: Choice,
        norm: Norm,
        overwrite: bool,
    ) -> None:
        shape, strides, dtype, self.device = layout
        self.transform = transform
        self.library = library
        self.lengths = resolve_lengths(transform, shape, s, axes)
        modes = resolve_modes(transform, shape, self.lengths)
        self.ends = output_ends(transform, self.lengths)
        self.types = types = types_for(library, transform.kind, dtype, default_dtype, bool(self.ends), bool(modes))
        self.output_dtype = types.output
        scale = scale_for(transform, self.lengths.values(), norm)
        self.backend = library.backend(self.device)
        self.on_cpu = self.backend is _core.Backend.cpu

        padded_shape = _with_lengths(shape, self.lengths, transform.kind == "c2r")
        self.input_shape = tuple(map(min, shape, padded_shape))
        self.output_shape = _with_lengths(shape, self.lengths, transform.kind == "r2c")
        if modes and not transform.is_inverse:
            self.output_shape = _with_lengths(shape, modes, False)
        size = dtype.itemsize
        self.copies: bool = (dtype != types.input and not types.narrow) or math.gcd(size, *strides) != size
        self.narrows: bool = types.result != types.output
        alike = self.input_shape == self.output_shape and types.input == types.result
        self.overwrites = (
            overwrite and alike and shape == self.output_shape and dtype == types.output and is_packed(layout)
        )
        self.in_place = alike and (self.copies or (self.overwrites and not self.narrows))

        self.plan: _core.Plan | None = None
        self.mirror: _core.Mirror | None = None
        # The lengths along which the result is made Hermitian on a GPU, if it is.
        self.hermitian_lengths: dict[int, int] = {}
        # Empty if there is nothing for the engine to do.
        self.problem = ""
        if not self.lengths or 0 in shape:
            return
        lengths = in_engine_order(self.lengths, transform.kind in ("r2c", "c2r"))
        written = _with_lengths(shape, lengths, types.kind == "r2c")
        if types.kind in ("r2c", "c2r") and not modes:
            transform = self._choose_real_transform(lengths)
        result = Side(written, self.output_shape if modes else written, packed_strides(self.output_shape))
        if self.copies or self.in_place:
            source = Side(padded_shape, self.input_shape, packed_strides(self.input_shape))
        else:
            source = Side(padded_shape, self.input_shape, tuple([stride // size for stride in strides]))
        if modes:
            source, result = (
                source._replace(lowest=transform.is_inverse),
                result._replace(lowest=not transform.is_inverse),
            )
        if transform.kind == "r2r" and types.is_complex:
            source, result = source.as_scalars(), result.as_scalars()
        self.problem = f"{problem_text(transform, f'f{types.bits}', lengths, source, result)} scale={scale!r}"
        if self.in_place:
            self.problem += " in-place"
        if types.narrow and not self.copies:
            self.problem += f" from={types.narrow}"

    def _choose_real_transform(self, lengths: dict[int, int]) -> Transform:
        """What the engine does, given what is done to its result afterwards.

        The engine's real transforms have one direction each. For the other, a GPU walks the real side backwards, which
        costs it nothing. The CPU is several times faster with one more pass.
        """
        kind = self.types.kind
        is_turned = self.transform.is_inverse == (kind == "r2c")
        halved_length = next(reversed(lengths.values()))
        job = mirror_job(self.transform.kind, is_turned and self.on_cpu, halved_length)
        if job is not None and self.on_cpu:
            self.mirror = _core.Mirror(job, self.output_shape, tuple(lengths), halved_length, self.types.bits // 8)
        elif job is not None:
            self.hermitian_lengths = lengths
        return Transform(kind, self.transform.is_inverse, mirrors=is_turned and not self.on_cpu)

    def prepare(self, threads: int) -> _core.Plan | None:
        """Makes the plan. Threads that race here make equal ones, so there is no lock for a fork to leave held."""
        if not self.problem:
            return None
        windows = input_windows(self.transform, self.lengths, self.input_shape)
        with self.library.using(self.device):
            self.plan = plan = self._make_plan(
                _core.Options(self.backend, windows, []), sum(map(len, windows)), threads
            )
        return plan

    def _make_plan(self, options: _core.Options, window_factors: int, threads: int) -> _core.Plan:
        return _core.Plan(self.problem, options, False, threads)

    def __call__(self, x: Any, out: Any, threads: int, staged: bool = False) -> Any:
        """`out` is None or fit for the engine; or if `staged`, anything that the result can be assigned to."""
        library = self.library
        plan = self.plan or self.prepare(threads)
        if out is None and not self.lengths:
            return x
        if out is None and self.overwrites:
            out = x
        if out is not None:
            library.mark_written(out)
        if self.on_cpu:
            if out is None:
                out = library.empty(self.output_shape, self.types.output, self.device)
            self._run(plan, x, out, threads, staged)
            return out
        with library.using(self.device):
            if out is None:
                out = library.empty(self.output_shape, self.types.output, self.device)
            with cast("GpuLibrary", library).temporaries(self.device):
                self._run(plan, x, out, threads, staged)
        return out

    def run_numpy(self, x: Any, threads: int) -> Any:
        """The same as a call with no `out`, for a NumPy array that is not overwritten, in fewer steps."""
        plan = self.plan
        copies = self.copies
        if plan is None or (copies and (self.in_place or x.shape != self.input_shape)):
            return self(x, None, threads)
        try:
            source = x.astype(self.types.input, "C") if copies else x
            out = np.empty(self.output_shape, self.output_dtype)
        except MemoryError:
            return self(x, None, threads)
        plan.run_on_cpu(source, out, self.mirror, threads)
        if self.ends:
            self._scale_ends(out)
        return out

    def _run(self, plan: _core.Plan | None, x: Any, out: Any, threads: int, staged: bool) -> None:
        library = self.library
        if plan is None:
            out[...] = 0 if self.lengths else x
            return
        result = library.empty(self.output_shape, self.types.result, self.device) if staged or self.narrows else out
        if self.copies:
            copy = result if self.in_place else library.empty(self.input_shape, self.types.input, self.device)
            copy[...] = x if x.shape == self.input_shape else x[tuple(map(slice, self.input_shape))]
            x = copy
        if self.on_cpu:
            plan.run_on_cpu(library.export(x), library.export(result), self.mirror, threads)
        else:
            self._enqueue(plan, x, result, threads)
        self._scale_ends(result)
        if result is not out:
            out[...] = result

    def _scale_ends(self, result: Any) -> None:
        for end in self.ends:
            part = result[end]
            part *= _ROOT_HALF

    def _enqueue(self, plan: _core.Plan, x: Any, result: Any, threads: int) -> None:
        library = cast("GpuLibrary", self.library)
        library.enqueue(plan, x, result, None, self.device, threads)
        if self.hermitian_lengths:
            make_hermitian(library, result, self.hermitian_lengths)
