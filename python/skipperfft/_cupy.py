"""CuPy's arrays."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ._arrays import GpuLibrary, Layout, Shape
from ._core import Backend, Scratch


class CuPy(GpuLibrary):
    name = "cupy"

    def __init__(self) -> None:
        super().__init__()
        # This loads CuPy's own run-time compiler, which the library then finds and shares.
        self.module.cuda.nvrtc.getVersion()
        # The ufunc would first copy its input, whose bounds overlap those of its output.
        self._conjugate = self.module.ElementwiseKernel("T bin", "T image", "image = conj(bin)", "skipperfft_conjugate")

    def accept(self, x: Any) -> Any:
        return x

    def accept_output(self, out: Any) -> Any:
        if not isinstance(out, self.module.ndarray):
            raise TypeError(f"out must be a CuPy array, not {type(out).__name__}")
        return out

    def layout(self, x: Any) -> Layout:
        return x.shape, x.strides, x.dtype, x.device.id

    def is_writable(self, x: Any) -> bool:
        return True

    def export(self, x: Any) -> int:
        return int(x.data.ptr)

    def backend(self, device: Any) -> Backend:
        return Backend.hip if self.module.cuda.runtime.is_hip else Backend.cuda

    def using(self, device: Any) -> Any:
        return self.module.cuda.Device(device)

    def device(self, x: Any) -> Any:
        return x.device.id

    @contextlib.contextmanager
    def scope(self, device: Any) -> Iterator[None]:
        with self.using(device), self.temporaries(device):
            yield

    def stream(self, device: Any) -> int:
        return int(self.module.cuda.get_current_stream().ptr)

    def temporaries(self, device: Any) -> Any:
        """CuPy's pool knows nothing of graphs, and would hand out again the memory that one still uses."""
        if not self.is_capturing(device):
            return contextlib.nullcontext()
        cuda = self.module.cuda

        def allocate(size: int) -> Any:
            scratch = Scratch(self.backend(device), max(size, 1), self.stream(device))
            return cuda.MemoryPointer(cuda.UnownedMemory(scratch.address(), size, scratch, device), 0)

        return cuda.using_allocator(allocate)

    def store_mirror_images(self, bins: Any, images: Any, axes: Shape) -> None:
        self._conjugate(self.module.flip(bins, axes), images)

    def is_capturing(self, device: Any) -> bool:
        stream = self.module.cuda.get_current_stream()
        try:
            return bool(stream.ptr and stream.is_capturing())
        except RuntimeError:
            # A CuPy that cannot capture on ROCm refuses the question too.
            if self.module.cuda.runtime.is_hip:
                return False
            raise
