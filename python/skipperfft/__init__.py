"""scipy.fft's transforms, convolutions and spectrograms for NumPy, CuPy, PyTorch and JAX arrays, on CPUs and GPUs."""

# Before the core, so that a conda environment's C++ library is loaded and not the system's older one.
import numpy  # noqa: F401

from . import _core, scipy_backend
from ._arguments import get_workers, set_workers
from ._cache import clear_plan_cache, plan_cache_info, set_plan_cache_capacity
from ._convolution import fftconvolve, spectral_filter
from ._distributed import DistributedPlan
from ._functions import (
    dct,
    dctn,
    dst,
    dstn,
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    idct,
    idctn,
    idst,
    idstn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from ._helpers import fftfreq, fftshift, ifftshift, next_fast_len, prev_fast_len, rfftfreq
from ._plans import Plan
from ._replace import replace_cufft
from ._stft import istft, stft

__version__ = _core.version
__all__ = [
    "DistributedPlan",
    "Plan",
    "clear_plan_cache",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftconvolve",
    "fftfreq",
    "fftn",
    "fftshift",
    "get_workers",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "istft",
    "next_fast_len",
    "plan_cache_info",
    "prev_fast_len",
    "replace_cufft",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "scipy_backend",
    "set_plan_cache_capacity",
    "set_workers",
    "spectral_filter",
    "stft",
]
