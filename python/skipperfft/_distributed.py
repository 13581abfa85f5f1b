"""Transforms of an array that is spread over the ranks of an mpi4py communicator."""

import contextlib
import importlib
import operator
from collections.abc import Sequence
from typing import Any, cast

from . import _core
from ._arguments import (
    FOURIER,
    Indices,
    Norm,
    Transform,
    as_tuple,
    get_workers,
    resolve_lengths,
    thread_count,
    trigonometric,
    with_modes,
)
from ._arrays import GpuLibrary, Shape, is_packed, packed_strides
from ._jobs import along, bits_of, is_complex
from ._launch import Request
from ._libraries import identify
from ._linear import linear_for

# An axis to cut into slabs; the number of parts along each dimension; or this rank's own part.
Cut = int | Sequence[int] | Sequence[slice]
Box = tuple[slice, ...]
_INVERSES = {"fftn": "ifftn", "rfftn": "irfftn", "dctn": "idctn", "dstn": "idstn"}
_INVERSES |= {inverse: name for name, inverse in _INVERSES.items()}


def _box(cut: Any, shape: Shape, comm: Any) -> Box:
    """Where a length does not divide, the first parts are one longer."""
    if not isinstance(cut, Sequence):
        if not -len(shape) <= operator.index(cut) < len(shape):
            raise ValueError(f"axis {cut} is out of range for an array of {len(shape)} dimensions")
        cut = along((1,) * len(shape), (cut,), (comm.size,))
    if len(cut) != len(shape):
        raise ValueError(f"{cut} does not have an item for each of {len(shape)} dimensions")
    if all(isinstance(part, slice) for part in cut):
        bounds = [part.indices(length) for part, length in zip(cut, shape, strict=True)]
        if any(step != 1 for _, _, step in bounds):
            raise ValueError("a rank's slices cannot have steps")
        return tuple([slice(start, max(start, stop)) for start, stop, _ in bounds])
    if min(cut) < 1 or packed_strides(tuple(cut))[0] * cut[0] != comm.size:
        raise ValueError(f"a grid of {tuple(cut)} does not have a part for each of {comm.size} ranks")
    box = []
    for length, parts, stride in zip(shape, cut, packed_strides(tuple(cut)), strict=True):
        part, (share, longer) = comm.rank // stride % parts, divmod(length, parts)
        box.append(slice(part * share + min(part, longer), (part + 1) * share + min(part + 1, longer)))
    return tuple(box)


def _shape_of(box: Box) -> Shape:
    return tuple([part.stop - part.start for part in box])


class DistributedPlan:
    """One of `fftn`, `rfftn`, `dctn`, `dstn` and their inverses, on an array of `shape` that the ranks of `comm` share.

    `like` is any array with the type, data type and device of the parts. `input` and `output` say how each side is cut:
    by an axis, for slabs; by the number of parts along each dimension; or by this rank's own slices. The other
    arguments are the function's. Making a plan and calling it are collective, and if one rank fails, all raise.
    """

    def __init__(
        self,
        function: str,
        like: Any,
        shape: Sequence[int],
        comm: Any,
        s: Indices = None,
        axes: Indices = None,
        norm: Norm = None,
        *,
        input: Cut = 0,
        output: Cut = 0,
        modes: Indices = None,
        type: int = 2,
        orthogonalize: bool | None = None,
    ) -> None:
        mpi = importlib.import_module("mpi4py.MPI")
        if not isinstance(comm, mpi.Intracomm) or comm == mpi.COMM_NULL:
            raise TypeError(f"comm must be an mpi4py intracommunicator, not {comm!r}")
        failure = None
        try:
            if function not in _INVERSES:
                raise ValueError(f"{function!r} is not one of {', '.join(_INVERSES)}")
            transform = FOURIER.get(function[:-1]) or trigonometric(function[:-1], type, norm, orthogonalize)
            transform = transform if modes is None else with_modes(transform, modes)
            self.input_shape = tuple(map(operator.index, shape))
            lengths = resolve_lengths(transform, self.input_shape, as_tuple(s, "shape"), as_tuple(axes, "axes"))
            request, order = self._describe(transform, like, lengths, norm)
            self.input_slices = _box(input, self.input_shape, comm)
            self.output_slices = _box(output, self.output_shape, comm)
        except Exception as error:
            failure = error
        failures = [text for text in comm.allgather(failure and f"rank {comm.rank}: {failure}") if text]
        if failures:
            raise failure or ValueError(failures[0])
        self._inverse = function, comm, lengths, norm, modes, type, orthogonalize

        def brick(box: Box) -> tuple[list[int], list[int], list[int]]:
            strides = packed_strides(tuple([max(1, length) for length in _shape_of(box)]))
            return [box[d].start for d in order], [box[d].stop for d in order], [strides[d] for d in order]

        bricks = brick(self.input_slices), brick(self.output_slices)
        with self._library.using(self._device):
            options = request.options(self._backend)
            self._plan = _core.DistributedPlan(request.problem, options, *bricks, mpi._addressof(comm), get_workers())

    def _describe(
        self, transform: Transform, like: Any, lengths: dict[int, int], norm: Norm
    ) -> tuple[Request, list[int]]:
        """Also the dimensions in the order of a brick's: the loops, and then the axes."""
        library, like = identify(like)
        like = library.accept(like)
        self._library, self._device = library, library.device(like)
        self._backend = library.backend(self._device)
        shape, bits = self.input_shape, bits_of(library, like)
        takes_complex = transform.kind in ("c2c", "c2r")
        if not lengths or (is_complex(library, like) and not takes_complex):
            raise (
                TypeError("x must be a real sequence") if lengths else ValueError("at least 1 axis must be transformed")
            )
        job = linear_for(transform, shape, lengths, norm, bits)
        if along(shape, job.axes, job.source.counts) != shape:
            raise ValueError(f"s may pad a distributed array, but not crop it: {list(lengths.values())} for {shape}")
        self.output_shape = along(shape, job.axes, job.extents)
        self.input_dtype = library.dtype(bits, takes_complex)
        self.output_dtype = library.dtype(bits, transform.kind in ("c2c", "r2c"))
        problem = job.problem(shape, packed_strides(shape), packed_strides(self.output_shape), takes_complex)
        order = [d for d in range(len(shape)) if d not in lengths] + [axis % len(shape) for axis in job.axes]
        return Request(problem, job.source.windows(), job.target.windows()), order

    def inverse(self) -> "DistributedPlan":
        """The plan of the inverse function, from the output's parts to the input's. It is collective."""
        function, comm, lengths, norm, modes, type, orthogonalize = self._inverse
        like = self._library.empty((0,), self.output_dtype, self._device)
        return DistributedPlan(
            _INVERSES[function],
            like,
            self.output_shape,
            comm,
            tuple(lengths.values()),
            tuple(lengths),
            norm,
            input=self.output_slices,
            output=self.input_slices,
            modes=modes,
            type=type,
            orthogonalize=orthogonalize,
        )

    def explain(self) -> str:
        """This rank's transforms, exchanges and work memory, for people to read."""
        return self._plan.explain()

    def __call__(self, x: Any, out: Any = None, *, workers: int | None = None) -> Any:
        """Transforms this rank's part into a new array, or into `out`. It returns when the result is ready."""
        library = self._library
        with library.using(self._device):
            try:
                threads = thread_count(workers)
                x, out = self._arrays(x, out)
                addresses = [0 if 0 in array.shape else library.export(array) for array in (x, out)]
            except Exception:
                with contextlib.suppress(ValueError):
                    self._plan.abandon()
                raise
            stream = 0 if self._backend is _core.Backend.cpu else cast("GpuLibrary", library).stream(self._device)
            self._plan.execute(addresses[0], addresses[1], self._backend, stream, threads)
        return out

    def _arrays(self, x: Any, out: Any) -> tuple[Any, Any]:
        library = self._library
        own, x = identify(x)
        if own is not library:
            raise TypeError(f"the plan is for {library.name} arrays, not those of {own.name}")
        x = library.accept(x)
        if (tuple(x.shape), library.device(x)) != (_shape_of(self.input_slices), self._device):
            raise ValueError(f"this rank's part has the shape {_shape_of(self.input_slices)}, on the plan's device")
        if not library.can_cast(x.dtype, self.input_dtype):
            raise TypeError(f"cannot cast x from {x.dtype} to the plan's {self.input_dtype}")
        x = library.packed(library.converted(x, self.input_dtype))
        shape = _shape_of(self.output_slices)
        if out is None:
            return x, library.empty(shape, self.output_dtype, self._device)
        layout = library.layout(library.accept_output(out))
        if (layout[0], *layout[2:]) != (shape, self.output_dtype, self._device) or not is_packed(layout):
            raise ValueError(f"out must be a contiguous {self.output_dtype} array of {shape} beside x")
        if not library.is_writable(out) or (0 not in shape and 0 not in x.shape and library.may_overlap(x, out)):
            raise ValueError("out must be a plain, writable array that lies apart from x")
        library.mark_written(out)
        return x, out
