"""The plan cache, and plans that the caller keeps."""

import functools
import operator
from typing import Any, Literal, NamedTuple

from . import _core
from ._arguments import (
    FOURIER,
    TRIGONOMETRIC,
    Choice,
    Indices,
    Norm,
    Transform,
    as_tuple,
    resolve_lengths,
    thread_count,
    trigonometric,
)
from ._arrays import NumPy, Shape, library_of
from ._recipe import Recipe, is_packed

_cached_recipe = functools.lru_cache(128)(Recipe)


class CacheInfo(NamedTuple):
    hits: int
    misses: int
    capacity: int
    size: int


def plan_cache_info() -> CacheInfo:
    """How the plan cache has been used since it was last cleared or resized."""
    hits, misses, capacity, size = _cached_recipe.cache_info()
    return CacheInfo(hits, misses, capacity or 0, size)


def clear_plan_cache() -> None:
    """Drops every cached plan, and with the last plan the CPU's work memory."""
    _cached_recipe.cache_clear()


def set_plan_cache_capacity(plans: int) -> None:
    """Empties the cache, and from now on keeps that many of the latest plans. It is 128 at first."""
    global _cached_recipe
    if operator.index(plans) < 0:
        raise ValueError(f"the capacity must not be negative; got {plans}")
    _cached_recipe = functools.lru_cache(operator.index(plans))(Recipe)


def run(
    transform: Transform, x: Any, s: Choice, axes: Choice, norm: Norm, overwrite: bool, workers: int | None, plan: Any
) -> Any:
    library = library_of(x)
    x = library.accept(x)
    if plan is not None:
        if not isinstance(plan, Plan):
            raise NotImplementedError("Passing a precomputed plan is supported only for a skipperfft.Plan")
        plan._check_arguments(transform, resolve_lengths(transform, tuple(x.shape), s, axes), norm)
        return plan(x, workers=workers)
    overwrite = bool(overwrite) and library.is_writable(x)
    return _cached_recipe(transform, library, library.layout(x), s, axes, norm, overwrite)(
        x, None, thread_count(workers)
    )


def _span(library: NumPy, x: Any) -> range:
    """The addresses from an array's first byte to its last."""
    shape, strides, dtype, _ = library.layout(x)
    reaches = [(n - 1) * stride for n, stride in zip(shape, strides, strict=True)]
    origin = _core.address(library.export(x))
    return range(origin + sum(min(r, 0) for r in reaches), origin + sum(max(r, 0) for r in reaches) + dtype.itemsize)


class Plan:
    """One transform, ready to run on arrays with the type, shape, strides, data type and device of `like`.

    `function` names one of the n-dimensional functions, and the other arguments are that function's. The values of
    `like` are not read. A plan stays outside the cache, never changes, and may be called from many threads at once.
    """

    def __init__(
        self,
        function: Literal["fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn", "dctn", "idctn", "dstn", "idstn"],
        like: Any,
        s: Indices = None,
        axes: Indices = None,
        norm: Norm = None,
        *,
        type: int = 2,
        orthogonalize: bool | None = None,
    ) -> None:
        if function not in (names := [name + "n" for name in (*FOURIER, *TRIGONOMETRIC)]):
            raise ValueError(f"{function!r} is not one of {', '.join(names)}")
        self._library = library_of(like)
        self._layout = self._library.layout(self._library.accept(like))
        self._norm = norm or "backward"
        transform = FOURIER.get(function[:-1]) or trigonometric(function[:-1], type, norm, orthogonalize)
        self._make = functools.partial(
            Recipe, transform, self._library, self._layout, as_tuple(s, "shape"), as_tuple(axes, "axes"), norm
        )
        self._recipe = self._make(False)
        if not self._recipe.lengths:
            raise ValueError("at least 1 axis must be transformed")

    @property
    def output_shape(self) -> Shape:
        return self._recipe.output_shape

    @property
    def output_dtype(self) -> Any:
        return self._recipe.output_dtype

    def explain(self) -> str:
        """The passes, their kernels and the work memory, for people to read."""
        if self._recipe.plan is None:
            return "nothing to transform\n"
        return self._recipe.plan.explain() + "the input is copied first\n" * self._recipe.copies

    def __call__(self, x: Any, out: Any = None, *, workers: int | None = None) -> Any:
        """Transforms `x` into a new array, or into `out`: a contiguous array that is `x` or lies apart from it."""
        library = library_of(x)
        x = library.accept(x)
        if library is not self._library or library.layout(x) != self._layout:
            raise ValueError(f"the plan is for the layout {self._layout}, and x has {library.layout(x)}")
        recipe = self._recipe if out is None else self._recipe_into(x, out)
        return recipe(x, out, thread_count(workers))

    @functools.cached_property
    def _recipe_in_place(self) -> Recipe:
        return self._make(True)

    def _recipe_into(self, x: Any, out: Any) -> Recipe:
        library = self._library
        if library_of(out) is not library or library.accept(out) is not out or not library.is_writable(out):
            raise ValueError("out must be a plain, writable array of the same type as x")
        shape, _, dtype, device = layout = library.layout(out)
        if (shape, dtype, device) != (self.output_shape, self.output_dtype, self._layout[3]) or not is_packed(layout):
            raise ValueError(f"out must be a contiguous {self.output_dtype} array of {self.output_shape} beside x")
        if out is x and self._recipe_in_place.overwrites:
            return self._recipe_in_place
        a, b = _span(library, x), _span(library, out)
        if self._recipe.plan is not None and a.start < b.stop and b.start < a.stop:
            raise ValueError("out overlaps x, and the transform cannot be done in place")
        return self._recipe

    def _check_arguments(self, transform: Transform, lengths: dict[int, int], norm: Norm) -> None:
        asked = transform, list(lengths.items()), norm or "backward"
        if asked != (self._recipe.transform, list(self._recipe.lengths.items()), self._norm):
            raise ValueError("the plan was made for another transform, or for other lengths, axes or norm")
