"""What differs between NumPy, CuPy and PyTorch. Neither of the last two is imported unless the program has done so."""

import contextlib
import sys
from typing import Any

import numpy as np

from ._core import Backend

Shape = tuple[int, ...]
# An array's shape, strides in bytes, data type and device.
Layout = tuple[Shape, Shape, Any, Any]

_NARROW_NAMES = {"float16": "f16", "bfloat16": "bf16", "int8": "i8", "uint8": "u8", "int16": "i16", "uint16": "u16"}


class NumPy:
    """The other libraries are described by how they differ from this one."""

    def __init__(self, module: Any) -> None:
        self.module = module

    def accept(self, x: Any) -> Any:
        """`x` as an array whose memory can be read as it is."""
        x = np.asarray(x)
        return x if x.flags.aligned else x.copy()

    def layout(self, x: Any) -> Layout:
        return x.shape, x.strides, x.dtype, None

    def is_writable(self, x: Any) -> bool:
        return bool(x.flags.writeable)

    def number_type(self, dtype: Any) -> tuple[int, bool]:
        """The bits of the scalars in which such an array is transformed, and whether it is complex."""
        if dtype.kind not in "fc":
            return 64, False
        bits = np.finfo(dtype).bits
        if bits > 64:
            raise TypeError(f"{dtype} is not supported: convert the array to double precision")
        return max(bits, 32), dtype.kind == "c"

    def dtype(self, bits: int, is_complex: bool) -> Any:
        return np.dtype(f"complex{2 * bits}" if is_complex else f"float{bits}")

    def empty(self, shape: Shape, dtype: Any, device: Any) -> Any:
        return np.empty(shape, dtype)

    def narrow_name(self, dtype: Any) -> str | None:
        """The engine's name for a type of 8 or 16 bits that it can widen as it reads."""
        return _NARROW_NAMES.get(str(dtype).removeprefix("torch."))

    def export(self, x: Any) -> object:
        """What the core can take the address from."""
        return x

    def backend(self, device: Any) -> Backend:
        return Backend.cpu

    def using(self, device: Any) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext()

    def stream(self, device: Any) -> int:
        return 0


class CuPy(NumPy):
    def __init__(self, module: Any) -> None:
        super().__init__(module)
        # This loads CuPy's own run-time compiler, which the library then finds and shares.
        module.cuda.nvrtc.getVersion()

    def accept(self, x: Any) -> Any:
        return x

    def layout(self, x: Any) -> Layout:
        return x.shape, x.strides, x.dtype, x.device.id

    def is_writable(self, x: Any) -> bool:
        return True

    def empty(self, shape: Shape, dtype: Any, device: Any) -> Any:
        return self.module.empty(shape, dtype)

    def export(self, x: Any) -> object:
        # -1 asks for no synchronisation: the transform goes on the array's current stream.
        return x.__dlpack__(stream=-1)

    def backend(self, device: Any) -> Backend:
        return Backend.hip if self.module.cuda.runtime.is_hip else Backend.cuda

    def using(self, device: Any) -> Any:
        return self.module.cuda.Device(device)

    def stream(self, device: Any) -> int:
        return int(self.module.cuda.get_current_stream().ptr)


class Torch(NumPy):
    def accept(self, x: Any) -> Any:
        if x.requires_grad and self.module.is_grad_enabled():
            raise RuntimeError("skipperfft does not record gradients: use torch.no_grad(), or detach the tensor")
        return x.resolve_conj().resolve_neg()

    def layout(self, x: Any) -> Layout:
        size = x.element_size()
        return tuple(x.shape), tuple([stride * size for stride in x.stride()]), x.dtype, x.device

    def is_writable(self, x: Any) -> bool:
        return not x.requires_grad

    def number_type(self, dtype: Any) -> tuple[int, bool]:
        if dtype.is_complex:
            return 4 * dtype.itemsize, True
        if not dtype.is_floating_point:
            dtype = self.module.get_default_dtype()
        return {self.module.float16: 16, self.module.float64: 64}.get(dtype, 32), False

    def dtype(self, bits: int, is_complex: bool) -> Any:
        return getattr(self.module, f"complex{2 * bits}" if is_complex else f"float{bits}")

    def empty(self, shape: Shape, dtype: Any, device: Any) -> Any:
        return self.module.empty(shape, dtype=dtype, device=device)

    def export(self, x: Any) -> object:
        return self.module.to_dlpack(x)

    def backend(self, device: Any) -> Backend:
        if device.type == "cpu":
            return Backend.cpu
        if device.type != "cuda":
            raise TypeError(f"tensors on the device '{device}' are not supported")
        return Backend.hip if self.module.version.hip else Backend.cuda

    def using(self, device: Any) -> Any:
        return self.module.cuda.device(device.index if device.type == "cuda" else -1)

    def stream(self, device: Any) -> int:
        return int(self.module.cuda.current_stream(device.index).cuda_stream)


_NUMPY = NumPy(np)
_known: dict[type, NumPy] = {np.ndarray: _NUMPY}


def library_of(x: Any) -> NumPy:
    """Whatever is neither CuPy's nor PyTorch's goes through `numpy.asarray`."""
    if known := _known.get(type(x)):
        return known
    for name, array, library in (("cupy", "ndarray", CuPy), ("torch", "Tensor", Torch)):
        module = sys.modules.get(name)
        if module is not None and isinstance(x, base := getattr(module, array)):
            return _known.get(base) or _known.setdefault(base, library(module))
    return _NUMPY
