"""Captured graphs, of PyTorch and CuPy. They hold only what was enqueued on the capturing stream, and a capture fails
on any synchronisation."""

import gc
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.fft
from conftest import Place, assert_close, noise

import skipperfft


class Graph:
    """`work`, run once and then captured. Calling it replays that, and waits."""

    def __init__(self, place: Place, work: Callable[[], Any]) -> None:
        self._place = place
        cuda = place.module.cuda
        if place.name == "cupy":
            self._stream = cuda.Stream(non_blocking=True)
            self._wait()
            with self._stream:
                work()
                self._stream.begin_capture()
                self.result = work()
                self._graph = self._stream.end_capture()
        else:
            work()
            with cuda.graph(graph := cuda.CUDAGraph()):
                self.result = work()
            self._graph = graph

    def __call__(self) -> None:
        self._wait()
        if self._place.name == "cupy":
            self._graph.launch(self._stream)
        else:
            self._graph.replay()
        self._wait()

    def fill_free_memory(self) -> list[Any]:
        """Arrays of 0xff that take up what the library's pool has free, and then some of what the driver has."""
        module = self._place.module
        sizes = [1 << power for power in range(26, 8, -1) for _ in range(8)]
        if self._place.name == "cupy":
            # The pool has a list of free blocks for each stream.
            with self._stream:
                return [module.full(size, 255, module.uint8) for size in sizes]
        return [module.full((size,), 255, dtype=module.uint8, device="cuda") for size in sizes]

    def _wait(self) -> None:
        cuda = self._place.module.cuda
        (cuda.runtime.deviceSynchronize if self._place.name == "cupy" else cuda.synchronize)()


def assert_survives(graph: Graph, place: Place, expected: list[Any]) -> None:
    """It replays rightly after every cache is cleared, and neither reads nor writes memory that others now have."""
    skipperfft.clear_plan_cache()
    gc.collect()
    others = graph.fill_free_memory()
    for result in graph.result:
        result[...] = 0
    graph()
    for result, values in zip(graph.result, expected, strict=True):
        assert_close(place.download(result), values)
    assert all(int(array.min()) == 255 for array in others)


def test_work_is_enqueued_on_the_current_stream(gpu_place: Place) -> None:
    values = noise((3, 1 << 17), "complex64")
    x = gpu_place.upload(np.zeros_like(values))
    graph = Graph(gpu_place, lambda: skipperfft.fft(x))
    x[...] = gpu_place.upload(values)
    graph()
    assert_close(gpu_place.download(graph.result), scipy.fft.fft(values))


def test_a_graph_outlives_the_plans_of_the_cache(gpu_place: Place) -> None:
    lengths = [64, 100, 127, 243, 256, 360, 509, 1000, 1024, 2049, 4096, 5000, 10244, 16384, 65537, 262144]
    signals = [noise((4, length), "float32") for length in lengths]
    arrays = [gpu_place.upload(signal) for signal in signals]
    graph = Graph(gpu_place, lambda: [skipperfft.rfft(x) for x in arrays])
    graph()
    first = [gpu_place.download(result) for result in graph.result]
    for prime in (1000003, 1000033, 1000037, 1000039, 1000081, 1000099):
        skipperfft.fft(gpu_place.upload(np.ones(prime, "complex128")))
    rows = gpu_place.upload(np.ones((141, 64), "complex64"))
    for batch in range(2, 142):
        skipperfft.fft(rows[:batch])
    assert_survives(graph, gpu_place, [scipy.fft.rfft(signal) for signal in signals])
    assert all(np.array_equal(gpu_place.download(a), b) for a, b in zip(graph.result, first, strict=True))


def test_a_graph_keeps_its_temporary_arrays_and_a_destroyed_plan(gpu_place: Place) -> None:
    real, spectrum = noise((4, 10244), "float32"), noise((3, 1 << 17), "complex64")
    x, z = gpu_place.upload(real), gpu_place.upload(spectrum)
    strided = gpu_place.upload(np.zeros((3, 2 << 17), "complex64"))[:, ::2]
    plans = [skipperfft.Plan("ifft", z)]

    def work() -> list[Any]:
        # A copy of the input, a copy of the result, a mirror, and work memory.
        return [skipperfft.irfft(x, 10244), skipperfft.fft(z, out=strided), skipperfft.fft(x), plans[0](z)]

    graph = Graph(gpu_place, work)
    plans.clear()
    expected = [scipy.fft.irfft(real, 10244), scipy.fft.fft(spectrum), scipy.fft.fft(real), scipy.fft.ifft(spectrum)]
    assert_survives(graph, gpu_place, expected)
