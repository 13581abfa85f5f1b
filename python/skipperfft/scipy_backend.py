"""Serves `scipy.fft`, and so `scipy.signal` too: `scipy.fft.set_backend(skipperfft.scipy_backend)`."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _functions
from ._arguments import default_workers, thread_count
from ._arrays import LongDoubleError
from ._libraries import is_jax

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    function = getattr(_functions, method.__name__, None)
    if function is None:
        return NotImplemented
    if args and is_jax(args[0]):
        args = np.asarray(args[0]), *args[1:]
    token = None
    if kwargs.get("workers") is None and (workers := sys.modules["scipy.fft"].get_workers()) != default_workers.get():
        token = default_workers.set(thread_count(workers))
    try:
        return function(*args, **kwargs)
    except LongDoubleError:
        return NotImplemented
    finally:
        if token is not None:
            default_workers.reset(token)
