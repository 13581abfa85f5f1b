"""Which library an array belongs to. CuPy and PyTorch are imported only for a GPU array that has nothing but DLPack."""

import importlib.util
import sys
from typing import Any

import numpy as np

from ._arrays import NumPy, instance_of
from ._cupy import CuPy
from ._torch import Torch

NUMPY = instance_of(NumPy)
_known: dict[type, NumPy] = dict.fromkeys((np.ndarray, list, tuple), NUMPY)

# DLPack's device types: the CPU, and CUDA's and ROCm's pinned memory; then CUDA, ROCm, and CUDA's managed memory.
_HOST_DEVICES = (1, 3, 11)
_GPU_DEVICES = (2, 10, 13)


def identify(x: Any) -> tuple[NumPy, Any]:
    """A library, and `x` in a form that it takes. Whatever no other library claims is left to `numpy.asarray`."""
    if known := _known.get(type(x)):
        return known, x
    for library, array in ((CuPy, "ndarray"), (Torch, "Tensor")):
        base = getattr(sys.modules.get(library.name), array, None)
        if base is not None and isinstance(x, base):
            return _known.get(base) or _known.setdefault(base, instance_of(library)), x
    if hasattr(type(x), "__dlpack__") and not hasattr(x, "__array__") and not hasattr(x, "__array_interface__"):
        return _import_dlpack(x)
    return NUMPY, x


def is_jax(x: Any) -> bool:
    """Only the transforms know these, and only without `out` or a plan. Elsewhere they are left to `numpy.asarray`."""
    return isinstance(x, getattr(sys.modules.get("jax"), "Array", ()))


def _import_dlpack(x: Any) -> tuple[NumPy, Any]:
    device_type = int(x.__dlpack_device__()[0])
    if device_type in _HOST_DEVICES:
        return NUMPY, np.from_dlpack(x)
    if device_type not in _GPU_DEVICES:
        raise TypeError(f"arrays on DLPack's device type {device_type} are not supported")
    loaded = [library for library in (CuPy, Torch) if sys.modules.get(library.name)]
    usable = loaded or [library for library in (CuPy, Torch) if importlib.util.find_spec(library.name)]
    if not usable:
        raise TypeError("a GPU array that has only DLPack needs CuPy or PyTorch, to hold the result")
    chosen = instance_of(usable[0])
    return chosen, chosen.module.from_dlpack(x)
