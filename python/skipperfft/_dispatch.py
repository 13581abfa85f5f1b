"""From a function's call to the recipe that serves it."""

import sys
from typing import Any

import numpy as np

from . import _cache
from ._arguments import Choice, Norm, Transform, default_workers, resolve_lengths, thread_count
from ._arrays import DOUBLE, RecordedError, is_packed
from ._compile import call_outside_graph, is_being_compiled, is_compiled
from ._libraries import NUMPY, identify, is_jax
from ._plans import Plan
from ._recipe import Recipe


def run(
    transform: Transform,
    x: Any,
    s: Choice,
    axes: Choice,
    norm: Norm,
    overwrite: bool,
    workers: int | None,
    plan: Any,
    out: Any,
) -> Any:
    if "torch" in sys.modules and is_being_compiled():
        if is_compiled(x) and out is None and plan is None:
            from ._operators import traced_transform

            return traced_transform(transform, x, s, axes, norm, workers)
        return call_outside_graph(run, transform, x, s, axes, norm, overwrite, workers, plan, out)
    if type(x) is list:
        x = NUMPY.with_room(np.asarray, x)
    recipe: Recipe
    if type(x) is np.ndarray and out is None and plan is None and not overwrite and x.flags.aligned:
        # What follows, without its calls, which take as long as a short transform.
        layout = x.shape, x.strides, x.dtype, None
        recipe = _cache.cached_recipe(transform, NUMPY, layout, DOUBLE, s, axes, norm, False)
        return recipe.run_numpy(x, default_workers.get() if workers is None else thread_count(workers))
    library, x = identify(x)
    if library is NUMPY and out is None and plan is None and is_jax(x):
        from . import _jax

        return _jax.transform(transform, x, s, axes, norm)
    try:
        x = library.accept(x)
    except RecordedError:
        if out is not None:
            raise
        from . import _operators

        return _operators.transform(transform, x, s, axes, norm, workers)
    target = None if out is None else library.accept_output(out)
    if plan is None:
        layout = library.layout(x)
        if layout[2] is library.autocast_dtype and out is None:
            layout = library.layout(x := library.autocast(x))
        overwrite = (bool(overwrite) if out is None else out is x) and library.is_writable(x)
        recipe = _cache.cached_recipe(transform, library, layout, library.default_dtype(), s, axes, norm, overwrite)
    elif isinstance(plan, Plan):
        plan._check_arguments(transform, resolve_lengths(transform, tuple(x.shape), s, axes), norm)
        recipe = plan._recipe_for(library, x, out is x and library.is_writable(x))
    else:
        raise NotImplementedError("Passing a precomputed plan is supported only for a skipperfft.Plan")
    if out is None:
        return recipe(x, None, default_workers.get() if workers is None else thread_count(workers))
    recipe(x, target, thread_count(workers), not (recipe.overwrites or _takes_result_directly(recipe, x, target)))
    return out


def _takes_result_directly(recipe: Recipe, x: Any, out: Any) -> bool:
    """Whether the engine can write to `out`. It raises unless NumPy would take `out`, with a cast or a broadcast."""
    library = recipe.library
    shape, _, dtype, device = layout = library.layout(out)
    if device != recipe.device:
        raise ValueError(f"out is on the device {device}, and x on {recipe.device}")
    if shape == recipe.output_shape and dtype == recipe.types.output:
        return is_packed(layout) and library.is_writable(out) and not library.may_overlap(x, out)
    if len(shape) != len(recipe.output_shape) or any(
        length != shape[d] and (length != 1 or d in recipe.lengths) for d, length in enumerate(recipe.output_shape)
    ):
        raise ValueError(f"out has the wrong shape: {shape} for a result of {recipe.output_shape}")
    if not library.can_cast(recipe.types.output, dtype):
        raise TypeError(f"cannot cast the result from {recipe.types.output} to out's {dtype}")
    return False
