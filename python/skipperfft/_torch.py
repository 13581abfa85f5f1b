"""PyTorch's tensors.

The engine reads and writes memory behind PyTorch's back. So whenever PyTorch is keeping a record of operations, for a
derivative or a trace, or a tensor's values are not simply those in its memory, a call must go through _operators.py.
"""

import sys
from typing import Any

from ._arrays import GpuLibrary, Layout, RecordedError, Shape
from ._compile import has_operators
from ._core import Backend

# A reversed view is a copy in PyTorch, so a spectrum is mirrored in pieces of about this size.
_PIECE_BYTES = 32 << 20


class Torch(GpuLibrary):
    name = "torch"

    def __init__(self) -> None:
        super().__init__()
        self.autocast_dtype = self.module.float16

    def accept(self, x: Any) -> Any:
        self._check_recorders()
        self._check_tensor(x)
        return self.with_room(_resolved, x) if x.is_conj() or x.is_neg() else x

    def autocast(self, x: Any) -> Any:
        if x.dtype is not self.autocast_dtype or x.is_meta or not has_operators():
            return x
        return x.float() if self.module.is_autocast_enabled(x.device.type) else x

    def accept_output(self, out: Any) -> Any:
        if not isinstance(out, self.module.Tensor):
            raise TypeError(f"out must be a tensor, not {type(out).__name__}")
        self._check_tensor(out)
        if self._is_frozen(out):
            raise RuntimeError("out is an inference tensor, which cannot be updated outside inference mode")
        return out

    def layout(self, x: Any) -> Layout:
        size = x.element_size()
        return tuple(x.shape), tuple([stride * size for stride in x.stride()]), x.dtype, x.device

    def is_writable(self, x: Any) -> bool:
        return not (x.requires_grad or x.is_conj() or x.is_neg() or self._is_frozen(x))

    def mark_written(self, x: Any) -> None:
        # A backward pass that has saved `x`, or a view of it, then raises. Inference tensors cannot be saved.
        if not x.is_inference():
            self.module.autograd.graph.increment_version(x)

    def may_overlap(self, a: Any, b: Any) -> bool:
        return bool(a.data_ptr() < _end(b) and b.data_ptr() < _end(a))

    def can_cast(self, source: Any, target: Any) -> bool:
        return source == target or bool(self.module.can_cast(source, target))

    def default_dtype(self) -> Any:
        return self.module.get_default_dtype()

    def number_type(self, dtype: Any, default: Any) -> tuple[int, bool]:
        if dtype.is_complex:
            return 4 * dtype.itemsize, True
        bits = {self.module.float16: 16, self.module.float64: 64}
        return bits.get(dtype if dtype.is_floating_point else default, 32), False

    def dtype(self, bits: int, is_complex: bool) -> Any:
        return getattr(self.module, f"complex{2 * bits}" if is_complex else f"float{bits}")

    def empty(self, shape: Shape, dtype: Any, device: Any) -> Any:
        return self.with_room(self._empty, shape, dtype, device)

    def converted(self, x: Any, dtype: Any) -> Any:
        return x if x.dtype == dtype else self.with_room(x.to, dtype)

    def packed(self, x: Any) -> Any:
        return self.with_room(x.contiguous)

    def joined(self, parts: list[Any]) -> Any:
        return self.with_room(self.module.cat, parts, -1)

    def strided(self, x: Any, shape: Shape, strides: Shape) -> Any:
        return x.as_strided(shape, [stride // x.element_size() for stride in strides])

    def device(self, x: Any) -> Any:
        return x.device

    def is_capturing(self, device: Any) -> bool:
        return bool(device.type == "cuda" and self.module.cuda.is_current_stream_capturing())

    def is_out_of_memory(self, error: Exception) -> bool:
        # The CPU's allocator raises a plain RuntimeError.
        return isinstance(error, (MemoryError, self.module.cuda.OutOfMemoryError)) or "CPUAllocator" in str(error)

    def export(self, x: Any) -> int:
        # Under a fake mode or functionalisation, even a tensor that we have just made has none.
        address: int = x.data_ptr()
        if not address:
            raise RuntimeError("skipperfft needs tensors that have memory")
        return address

    def backend(self, device: Any) -> Backend:
        if device.type == "cpu":
            return Backend.cpu
        if device.type != "cuda":
            raise TypeError(f"tensors on the device '{device}' are not supported")
        return Backend.hip if self.module.version.hip else Backend.cuda

    def using(self, device: Any) -> Any:
        return self.module.cuda.device(device.index if device.type == "cuda" else -1)

    def stream(self, device: Any) -> int:
        # The public function makes an object, which takes as long as a launch.
        return int(self.module._C._cuda_getCurrentRawStream(device.index))

    def store_mirror_images(self, bins: Any, images: Any, axes: Shape) -> None:
        if bins.numel() * bins.element_size() > _PIECE_BYTES:
            length = max(bins.shape)
            axis, half = bins.shape.index(length), length // 2
            first, second = bins.split([half, length - half], axis)
            pairs = (second, first) if axis in axes else (first, second)
            for part, image in zip(pairs, images.split([part.shape[axis] for part in pairs], axis), strict=True):
                self.store_mirror_images(part, image, axes)
        elif bins.dtype == self.module.complex32:
            # Few operations take complex half.
            images.real.copy_(self.with_room(bins.real.flip, axes))
            images.imag.copy_(self.with_room(bins.imag.flip, axes).neg_())
        else:
            images.copy_(self.with_room(bins.flip, axes).conj())

    def _empty(self, shape: Shape, dtype: Any, device: Any) -> Any:
        return self.module.empty(*shape or [()], dtype=dtype, device=device)

    def _is_frozen(self, x: Any) -> bool:
        return bool(x.is_inference() and not self.module.is_inference_mode_enabled())

    def _check_recorders(self) -> None:
        state = self.module._C
        if state._is_tracing():
            raise _recorded("torch.jit.trace")
        if state._are_functorch_transforms_active():
            raise _recorded("vmap or the other transforms of torch.func")
        if state._len_torch_dispatch_stack() or state._len_torch_function_stack():
            proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
            if proxies and proxies.get_innermost_proxy_mode():
                raise _recorded("make_fx or torch.export")

    def _check_tensor(self, x: Any) -> None:
        torch = self.module
        if x.layout is not torch.strided or x.is_nested or x.is_quantized:
            raise NotImplementedError("skipperfft does not support sparse, nested or quantised tensors")
        if x.requires_grad and torch.is_grad_enabled():
            raise _recorded("gradients")
        if torch._is_functional_tensor(x):
            raise _recorded("functional tensors")
        if x.is_meta or (
            type(x) is not torch.Tensor and type(x).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
        ):
            raise _recorded("meta tensors, or subclasses with __torch_dispatch__")
        forward_ad = torch.autograd.forward_ad
        if forward_ad._current_level >= 0 and forward_ad.unpack_dual(x).tangent is not None:
            raise _recorded("forward-mode gradients")


def _resolved(x: Any) -> Any:
    return x.resolve_conj().resolve_neg()


def _recorded(what: str) -> NotImplementedError:
    if not has_operators():
        return NotImplementedError(f"before PyTorch 2.7, skipperfft does not support {what}")
    return RecordedError(f"with out, or to make a plan, skipperfft does not support {what}")


def _end(x: Any) -> int:
    """The address after a tensor's last element. Its strides are never negative."""
    last = sum([(length - 1) * stride for length, stride in zip(x.shape, x.stride(), strict=True)])
    return int(x.data_ptr() + (last + 1) * x.element_size())
