"""JAX's arrays. A transform is one primitive, which XLA runs through its foreign function interface."""

import functools
import math
from typing import Any

import jax
import numpy as np
from jax import numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from . import _core
from ._arguments import Choice, Norm, Transform, resolve_lengths
from ._arrays import packed_strides
from ._jobs import along
from ._libraries import NUMPY
from ._linear import Linear, linear_for

_linear = Primitive("skipperfft")


def transform(described: Transform, x: Any, s: Choice, axes: Choice, norm: Norm) -> Any:
    lengths = resolve_lengths(described, x.shape, s, axes)
    is_complex = jnp.iscomplexobj(x)
    if described.kind == "r2c" and is_complex:
        raise TypeError("x must be a real sequence")
    if not lengths:
        return x
    inexact = x.dtype if jnp.issubdtype(x.dtype, jnp.inexact) else jax.dtypes.canonicalize_dtype(np.float64)
    job = linear_for(described, x.shape, lengths, norm, max(32, jnp.finfo(inexact).bits))
    x = x[tuple(map(slice, along(x.shape, job.axes, job.source.counts)))]
    return _linear.bind(x.astype(NUMPY.dtype(job.bits, is_complex or described.kind in ("c2c", "c2r"))), job=job)


def _result(x: Any, *, job: Linear) -> Any:
    if any(x.sharding.spec[axis] for axis in job.axes):
        raise ValueError(f"the axes of a transform must not be sharded explicitly, as they are in {x}")
    shape, dtype = job.result(NUMPY, x, None)
    return x.update(shape=shape, dtype=dtype, weak_type=False)


def _call(x: Any, *, job: Linear) -> Any:
    shape, dtype = job.result(NUMPY, x, None)
    if not math.prod(x.shape) or not math.prod(shape):
        return jnp.zeros(shape, dtype)
    problem = job.problem(x.shape, packed_strides(x.shape), packed_strides(shape), jnp.iscomplexobj(x))
    windows = [end.windows() or [[]] * len(job.axes) for end in (job.source, job.target)]
    operands = [np.array(window, NUMPY.dtype(job.bits, False)) for window in windows[0] + windows[1]]
    call = jax.ffi.ffi_call("skipperfft", jax.ShapeDtypeStruct(shape, dtype))
    return call(x, *operands * any(map(len, operands)), problem=problem)


def _transposed(cotangent: Any, x: Any, *, job: Linear) -> list[Any]:
    """JAX's transpose is the adjoint between two conjugations."""
    return [jnp.conj(_linear.bind(jnp.conj(cotangent), job=job.transposed(job.source.counts)))]


def _batched(arrays: Any, dimensions: Any, *, job: Linear) -> tuple[Any, int]:
    return _linear.bind(jnp.moveaxis(arrays[0], dimensions[0], 0), job=job), 0


@functools.lru_cache(1024)
def _compiled(job: Linear) -> Any:
    return jax.jit(functools.partial(_call, job=job))


_linear.def_impl(lambda x, *, job: _compiled(job)(x))
_linear.def_abstract_eval(_result)
mlir.register_lowering(_linear, mlir.lower_fun(_call, multiple_results=False))
ad.deflinear2(_linear, _transposed)
batching.primitive_batchers[_linear] = _batched
for _platform, _backend in {"cpu": _core.Backend.cpu, "CUDA": _core.Backend.cuda, "ROCM": _core.Backend.hip}.items():
    jax.ffi.register_ffi_target("skipperfft", _core.xla_handler(_backend), platform=_platform)
