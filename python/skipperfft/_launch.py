"""One plan of the engine, for arrays of given layouts that it can read and write as they are."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol, cast

from . import _core
from ._arrays import GpuLibrary, Layout, NumPy, Shape

Windows = list[list[float]]


class Request(NamedTuple):
    problem: str
    windows: Windows
    output_windows: Windows
    # If the operand is a spectrum: its strides, whether it is real, and whether it is to be conjugated.
    spectrum: tuple[Shape, bool, bool] | None = None
    # If it is a window: whether it is the output's.
    window_of_output: bool | None = None

    def options(self, backend: _core.Backend) -> _core.Options:
        options = _core.Options(backend, self.windows, self.output_windows)
        if self.spectrum:
            options.defer_spectrum(*self.spectrum)
        if self.window_of_output is not None:
            options.defer_window(self.window_of_output)
        return options


class Requester(Hashable, Protocol):
    def request(self, library: NumPy, x: Layout, out: Layout, operand: Layout | None) -> Request: ...


def element_strides(layout: Layout) -> Shape:
    """Those of dimensions of length 1 are 0, so that they broadcast."""
    shape, strides, dtype, _ = layout
    return tuple([0 if n == 1 else stride // dtype.itemsize for n, stride in zip(shape, strides, strict=True)])


class Launch:
    def __init__(
        self,
        count_windows: Callable[["Launch", int], None],
        job: Requester,
        library: NumPy,
        x: Layout,
        out: Layout,
        operand: Layout | None,
    ) -> None:
        self._count_windows = count_windows
        self._request = functools.partial(job.request, library, x, out, operand)
        self._library = library
        self._device = x[3]
        self._backend = library.backend(self._device)
        self.plan: _core.Plan | None = None

    def __call__(self, x: Any, out: Any, operand: Any, threads: int) -> None:
        library = self._library
        if self._backend is _core.Backend.cpu:
            plan = self.plan or self._prepare(threads)
            operand = 0 if operand is None else library.export(operand)
            return plan.execute(library.export(x), library.export(out), operand, 0, 0, threads)
        with library.using(self._device):
            plan = self.plan or self._prepare(threads)
            cast("GpuLibrary", library).enqueue(plan, x, out, operand, self._device, threads)

    def _prepare(self, threads: int) -> _core.Plan:
        request = self._request()
        self.plan = plan = _core.Plan(request.problem, request.options(self._backend), True, threads)
        if factors := sum(map(len, request.windows + request.output_windows)):
            self._count_windows(self, factors)
        return plan
