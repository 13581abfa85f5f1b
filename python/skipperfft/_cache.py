"""The functions' plan cache. This bounds the count; the engine bounds the bytes, and makes a dropped plan again."""

import collections
import contextlib
import functools
import operator
import weakref
from typing import Any, NamedTuple

from . import _core
from ._arguments import Transform
from ._launch import Launch
from ._recipe import Recipe

# To make a plan again, the engine keeps its windows, which it does not count as idle. So they have a bound here.
_MOST_WINDOW_FACTORS = 4 << 20
_windowed: collections.deque[tuple[weakref.ref[Recipe | Launch], int]] = collections.deque()
_window_factors = 0


def _count_windows(recipe: Recipe | Launch, factors: int) -> None:
    """Past the bound, the oldest plans with windows are dropped, but never the latest two."""
    global _window_factors
    # An entry takes as much memory as this many factors.
    factors += 32
    _windowed.append((weakref.ref(recipe), factors))
    _window_factors += factors
    # Another thread may empty the queue meanwhile.
    with contextlib.suppress(IndexError):
        while _window_factors > _MOST_WINDOW_FACTORS and len(_windowed) > 2:
            reference, factors = _windowed.popleft()
            _window_factors -= factors
            if oldest := reference():
                oldest.plan = None


class _CachedRecipe(Recipe):
    def _make_plan(self, options: _core.Options, window_factors: int, threads: int) -> _core.Plan:
        if window_factors:
            _count_windows(self, window_factors)
        return _core.Plan(self.problem, options, True, threads)


def _make(what: Any, *arguments: Any) -> Any:
    """The Recipe of a Transform, or the Launch of a job."""
    return _CachedRecipe(what, *arguments) if isinstance(what, Transform) else Launch(_count_windows, what, *arguments)


cached_recipe = functools.lru_cache(16384)(_make)


class CacheInfo(NamedTuple):
    hits: int
    misses: int
    capacity: int
    size: int


def plan_cache_info() -> CacheInfo:
    """How the plan cache has been used since it was last cleared or resized."""
    hits, misses, capacity, size = cached_recipe.cache_info()
    return CacheInfo(hits, misses, capacity or 0, size)


def clear_plan_cache() -> None:
    """Drops every cached plan, and returns all idle memory to the system. On a GPU that may wait for the device."""
    cached_recipe.cache_clear()
    _core.release_idle_memory()


def set_plan_cache_capacity(plans: int) -> None:
    """Empties the cache, and from now on keeps that many of the latest plans. It is 16384 at first."""
    global cached_recipe
    if operator.index(plans) < 0:
        raise ValueError(f"the capacity must not be negative; got {plans}")
    cached_recipe = functools.lru_cache(operator.index(plans))(_make)
    _core.release_idle_memory()
