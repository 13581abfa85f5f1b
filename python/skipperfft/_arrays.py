"""What the transforms need of an array library, as NumPy provides it. The others are described by how they differ."""

import contextlib
import importlib
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ._core import Backend, Plan, release_idle_memory

Shape = tuple[int, ...]
# An array's shape, strides in bytes, data type and device.
Layout = tuple[Shape, Shape, Any, Any]
Library = TypeVar("Library", bound="NumPy")

DOUBLE = np.dtype(np.float64)
_NARROW_NAMES = {"float16": "f16", "bfloat16": "bf16", "int8": "i8", "uint8": "u8", "int16": "i16", "uint16": "u16"}


class LongDoubleError(TypeError):
    """The engine has no long double."""


class RecordedError(NotImplementedError):
    """The array's library is keeping a record of operations, so the engine may not just read its memory."""


def packed_strides(shape: Shape, unit: int = 1) -> Shape:
    return tuple([unit * math.prod(shape[d + 1 :]) for d in range(len(shape))])


def is_packed(layout: Layout) -> bool:
    shape, strides, dtype, _ = layout
    packed = dtype.itemsize
    for length, stride in zip(shape[::-1], strides[::-1], strict=True):
        if length != 1 and stride != packed:
            return 0 in shape
        packed *= length
    return True


class NumPy:
    name = "numpy"
    # The only type that autocast() can change.
    autocast_dtype: Any = None

    def __init__(self) -> None:
        self.module: Any = importlib.import_module(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        return instance_of, (type(self),)

    def accept(self, x: Any) -> Any:
        """`x` as an array whose memory can be read as it is."""
        if type(x) is not np.ndarray:
            x = self.with_room(np.asarray, x)
        return x if x.flags.aligned else self.with_room(x.copy)

    def autocast(self, x: Any) -> Any:
        """A spectrum can pass half's range, so under PyTorch's autocast it is in single."""
        return x

    def accept_output(self, out: Any) -> Any:
        """`out` as an array that can be assigned to."""
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
        if not out.flags.writeable:
            raise ValueError("out is read-only")
        return np.asarray(out)

    def layout(self, x: Any) -> Layout:
        return x.shape, x.strides, x.dtype, None

    def is_writable(self, x: Any) -> bool:
        """Whether the engine may store values straight into the memory of `x`."""
        flags = x.flags
        return bool(flags.writeable and flags.aligned)

    def mark_written(self, x: Any) -> None:
        """Tells the library that the engine stores into `x`."""

    def may_overlap(self, a: Any, b: Any) -> bool:
        return bool(self.module.may_share_memory(a, b))

    def can_cast(self, source: Any, target: Any) -> bool:
        return source == target or np.can_cast(source, target, "same_kind")

    def default_dtype(self) -> Any:
        """The type in which integers are transformed."""
        return DOUBLE

    def number_type(self, dtype: Any, default: Any) -> tuple[int, bool]:
        """The bits of the scalars of the result for such an array, and whether the array is complex."""
        if dtype.kind not in "fc":
            dtype = default
        bits = np.finfo(dtype).bits
        if bits > 64:
            raise LongDoubleError(f"{dtype} is not supported: convert the array to double precision")
        return max(bits, 32), dtype.kind == "c"

    def dtype(self, bits: int, is_complex: bool) -> Any:
        return np.dtype(f"complex{2 * bits}" if is_complex else f"float{bits}")

    def narrow_name(self, dtype: Any) -> str | None:
        """The engine's name for scalars of 8 or 16 bits that it can widen as it reads."""
        return _NARROW_NAMES.get(str(dtype).removeprefix("torch.").replace("complex32", "float16"))

    def empty(self, shape: Shape, dtype: Any, device: Any) -> Any:
        return self.with_room(self.module.empty, shape, dtype)

    def zeros(self, shape: Shape, dtype: Any, device: Any) -> Any:
        result = self.empty(shape, dtype, device)
        result[...] = 0
        return result

    def converted(self, x: Any, dtype: Any) -> Any:
        return x if x.dtype == dtype else self.with_room(x.astype, dtype)

    def packed(self, x: Any) -> Any:
        return self.with_room(self.module.ascontiguousarray, x)

    def joined(self, parts: list[Any]) -> Any:
        """Along the last axis."""
        return self.with_room(self.module.concatenate, parts, -1)

    def strided(self, x: Any, shape: Shape, strides: Shape) -> Any:
        """A view from the first element of `x` on, with strides in bytes."""
        return self.module.lib.stride_tricks.as_strided(x, shape, strides)

    def device(self, x: Any) -> Any:
        return None

    def with_room(self, allocate: Callable[..., Any], *arguments: Any) -> Any:
        """Calls `allocate`, and if memory runs out calls it once more, with all that the engine holds idle released."""
        try:
            return allocate(*arguments)
        except Exception as error:
            if not self.is_out_of_memory(error):
                raise
        release_idle_memory()
        return allocate(*arguments)

    def is_out_of_memory(self, error: Exception) -> bool:
        return isinstance(error, MemoryError)

    def export(self, x: Any) -> Any:
        """What the core takes for `x`: its address, or on the CPU any object with a buffer."""
        return x

    def backend(self, device: Any) -> Backend:
        return Backend.cpu

    def using(self, device: Any) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext()

    def scope(self, device: Any) -> contextlib.AbstractContextManager[Any]:
        """For a function that makes arrays on that device, and drops some of them."""
        return contextlib.nullcontext()

    def is_capturing(self, device: Any) -> bool:
        return False


class GpuLibrary(NumPy):
    """One whose arrays may lie on a GPU. These methods are called with the array's device current."""

    def stream(self, device: Any) -> int:
        raise NotImplementedError

    def enqueue(self, plan: Plan, x: Any, out: Any, operand: Any, device: Any, threads: int) -> None:
        # From the library's own pool, which knows that memory freed here is still in use on this stream.
        work = self.empty((size,), self.module.uint8, device) if (size := plan.work_bytes()) else None
        operand_address = 0 if operand is None else self.export(operand)
        work_address = 0 if work is None else self.export(work)
        plan.execute(self.export(x), self.export(out), operand_address, work_address, self.stream(device), threads)

    def temporaries(self, device: Any) -> contextlib.AbstractContextManager[Any]:
        """Arrays that are made in this context may be dropped once their work is enqueued, even in a graph."""
        return contextlib.nullcontext()

    def store_mirror_images(self, bins: Any, images: Any, axes: Shape) -> None:
        """Sets `images` to the conjugates of `bins`, reversed along `axes`. They are disjoint views of one array."""
        raise NotImplementedError


_instances: dict[type, Any] = {}


def instance_of(library: type[Library]) -> Library:
    """The only one, even if two threads ask at once."""
    instance: Library = _instances.get(library) or _instances.setdefault(library, library())
    return instance
