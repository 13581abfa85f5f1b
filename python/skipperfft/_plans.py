"""Plans that the caller keeps."""

import operator
import sys
from typing import Any, SupportsIndex

from ._arguments import (
    FOURIER,
    TRIGONOMETRIC,
    Choice,
    Indices,
    Norm,
    Transform,
    as_tuple,
    default_workers,
    get_workers,
    thread_count,
    trigonometric,
    with_modes,
)
from ._arrays import NumPy, RecordedError, Shape, is_packed
from ._compile import call_outside_graph, is_being_compiled
from ._libraries import identify
from ._recipe import Recipe

_NAMES = [family + suffix for family in FOURIER for suffix in ("", "2", "n")]
_NAMES += [family + suffix for family in TRIGONOMETRIC for suffix in ("", "n")]


def _lengths_and_axes(function: str, s: Any, axes: Any, n: Any, axis: Any) -> tuple[Choice, Choice]:
    if function[-1] in "2n":
        if n is not None or axis is not None:
            raise TypeError(f"{function} takes s and axes, not n and axis")
        return as_tuple(s, "shape"), as_tuple((-2, -1) if axes is None and function[-1] == "2" else axes, "axes")
    # Given by position, `n` and `axis` arrive as `s` and `axes`.
    if (n is not None and s is not None) or (axis is not None and axes is not None):
        raise TypeError(f"{function} takes one length and one axis")
    n, axis = s if n is None else n, axes if axis is None else axis
    return None if n is None else operator.index(n), -1 if axis is None else operator.index(axis)


class Plan:
    """One transform, ready to run on arrays with the type, shape, strides, data type and device of `like`.

    `function` names one of the transforms, and the other arguments are that function's. The values of `like` are not
    read. A plan stays outside the cache, always gives the same results, and may be called from many threads at once.
    It is pickled and copied as its arguments, and made again from them.
    """

    def __init__(
        self,
        function: str,
        like: Any,
        s: Indices = None,
        axes: Indices = None,
        norm: Norm = None,
        *,
        n: SupportsIndex | None = None,
        axis: SupportsIndex | None = None,
        type: int = 2,
        orthogonalize: bool | None = None,
        modes: Indices = None,
    ) -> None:
        if function not in _NAMES:
            raise ValueError(f"{function!r} is not one of {', '.join(_NAMES)}")
        family = function.rstrip("2n")
        self._transform = FOURIER.get(family) or trigonometric(family, type, norm, orthogonalize)
        if modes is not None:
            self._transform = with_modes(self._transform, modes)
        self._library, like = identify(like)
        self._layout = self._library.layout(self._library.accept(like))
        self._default_dtype = self._library.default_dtype()
        self._s, self._axes = _lengths_and_axes(function, s, axes, n, axis)
        self._norm: Norm = "backward" if norm is None else norm
        self._make_recipes()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not isinstance(value, Recipe)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._make_recipes()

    @property
    def output_shape(self) -> Shape:
        return self._recipe.output_shape

    @property
    def output_dtype(self) -> Any:
        return self._recipe.types.output

    @property
    def planning(self) -> str:
        """`"quick"` while it would run on a GPU's general kernels, and otherwise `"specialised"`."""
        return "specialised" if self._recipe.plan is None else self._recipe.plan.planning()

    def specialise(self) -> str:
        """Waits for a GPU's specialised kernels, which otherwise take over after a few calls. Returns `planning`."""
        for recipe in (self._recipe, self._recipe_in_place):
            if recipe.plan is not None:
                recipe.plan.specialise()
        return self.planning

    def explain(self) -> str:
        """The passes, their kernels and the work memory, for people to read."""
        recipe = self._recipe
        if recipe.plan is None:
            return "nothing to transform\n"
        return (
            recipe.plan.explain()
            + "the input is copied first\n" * recipe.copies
            + "the other half of the spectrum is mirrored from this one\n" * (recipe.types.kind != self._transform.kind)
            + "the result is narrowed to half afterwards\n" * recipe.narrows
        )

    def __call__(self, x: Any, out: Any = None, *, workers: int | None = None) -> Any:
        """Transforms `x` into a new array, or into `out`: a contiguous array that is `x` or lies apart from it."""
        if "torch" in sys.modules and is_being_compiled():
            return call_outside_graph(Plan.__call__, self, x, out, workers=workers)
        library, x = identify(x)
        try:
            x = library.accept(x)
        except RecordedError:
            if out is not None:
                raise
            from . import _operators

            if (tuple(x.shape), x.dtype) != (self._layout[0], self._layout[2]):
                raise ValueError(f"the plan is for the layout {self._layout}, and x has {library.layout(x)}") from None
            return _operators.transform(self._transform, x, self._s, self._axes, self._norm, workers)
        recipe = self._recipe_for(library, x, out is x)
        if out is not None:
            self._check_output(recipe, x, out)
        return recipe(x, out, default_workers.get() if workers is None else thread_count(workers))

    def _make_recipes(self) -> None:
        arguments = self._transform, self._library, self._layout, self._default_dtype, self._s, self._axes, self._norm
        # The second makes its plan when it is first used.
        self._recipe, self._recipe_in_place = Recipe(*arguments, False), Recipe(*arguments, True)
        if not self._recipe.lengths:
            raise ValueError("at least 1 axis must be transformed")
        self._recipe.prepare(get_workers())

    def _recipe_for(self, library: NumPy, x: Any, overwrite: bool) -> Recipe:
        if library is not self._library or library.layout(x) != self._layout:
            raise ValueError(f"the plan is for the layout {self._layout}, and x has {library.layout(x)}")
        return self._recipe_in_place if overwrite and self._recipe_in_place.overwrites else self._recipe

    def _check_output(self, recipe: Recipe, x: Any, out: Any) -> None:
        library = self._library
        is_same_type = identify(out)[0] is library and library.accept(out) is out
        if not is_same_type or not library.is_writable(out):
            raise ValueError("out must be a plain, writable array of the same type as x")
        shape, _, dtype, device = layout = library.layout(out)
        if (shape, dtype, device) != (self.output_shape, self.output_dtype, self._layout[3]) or not is_packed(layout):
            raise ValueError(f"out must be a contiguous {self.output_dtype} array of {self.output_shape} beside x")
        if recipe.problem and not recipe.overwrites and library.may_overlap(x, out):
            raise ValueError("out overlaps x, and the transform cannot be done in place")

    def _check_arguments(self, transform: Transform, lengths: dict[int, int], norm: Norm) -> None:
        asked = transform, list(lengths.items()), norm or "backward"
        if asked != (self._transform, list(self._recipe.lengths.items()), self._norm):
            raise ValueError("the plan was made for another transform, or for other lengths, axes or norm")
