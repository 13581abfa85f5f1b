"""Serves `scipy.fft`, and so `scipy.signal` too: `scipy.fft.set_backend(skipperfft.scipy_backend)`."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _functions
from ._arguments import get_workers, set_workers

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    function = getattr(_functions, method.__name__, None)
    dtype = getattr(args[0] if args else kwargs.get("x"), "dtype", None)
    if function is None or getattr(dtype, "type", None) in (np.longdouble, np.clongdouble):
        return NotImplemented
    workers = sys.modules["scipy.fft"].get_workers()
    if workers == get_workers():
        return function(*args, **kwargs)
    with set_workers(workers):
        return function(*args, **kwargs)
