"""PyTorch's operators, which are registered when this is first imported.

`apply` runs one job, and has derivatives and a rule for vmap. Each of the others stands for a function in the graph
that torch.compile traces, and is then decomposed into jobs.
"""

import functools
import json
from typing import Any, NamedTuple

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from ._arguments import Transform, thread_count
from ._arrays import instance_of
from ._convolution import convolve, multiply_spectrum
from ._filter import Filter
from ._frames import Analysis, Framing, Synthesis
from ._jobs import Job, JobWithOperand
from ._linear import Call, End, Linear
from ._stft import analyse, synthesise
from ._torch import Torch

_TORCH = instance_of(Torch)
_TYPES = {kind.__name__: kind for kind in (Analysis, Call, End, Filter, Framing, Linear, Synthesis, Transform)}
_library = torch.library.Library("skipperfft", "DEF")
_call_of = functools.lru_cache(1024)(Call.of)


def _plain(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    items = [_plain(item) for item in value]
    return items if type(value) is tuple else {type(value).__name__: items}


def _typed(value: Any) -> Any:
    if isinstance(value, dict):
        ((name, items),) = value.items()
        return _TYPES[name](*_typed(items))
    return tuple(map(_typed, value)) if isinstance(value, list) else value


def _lengths(job: Job, x: Any, operand: Any) -> tuple[int, ...]:
    of_operand = () if operand is None else job.axes[-operand.ndim :]
    return tuple([int(x.shape[axis]) for axis in job.axes] + [int(operand.shape[axis]) for axis in of_operand])


@functools.lru_cache(1024)
def _encoded(job: Job, lengths: tuple[int, ...]) -> str:
    return json.dumps(_plain((job, lengths)))


def _text_of(job: Job, x: Any, operand: Any) -> str:
    """An operator's arguments have few types, so a job travels as JSON, with the lengths that it is for."""
    return _encoded(job, _lengths(job, x, operand))


@functools.lru_cache(1024)
def _decoded(text: str) -> Any:
    return _typed(json.loads(text))


def _job_of(text: str) -> Any:
    return _decoded(text)[0]


def apply(job: Job, x: Any, operand: Any, threads: int) -> Any:
    """The dispatcher takes longer than a small plan, so it is left out where autograd alone has to know."""
    if not _is_plain(x) or not (operand is None or _is_plain(operand)) or _is_watched():
        return _apply(x, operand, _text_of(job, x, operand), threads)
    if _needs_gradient(x, operand):
        return _Recorded.apply(x, operand, job, threads, (x, operand), True)
    return job.run(_TORCH, x, operand, threads)


def _is_plain(x: Any) -> bool:
    """Whether it is just its memory: no wrapper, no lazy conjugate, and no stand-in for zeros."""
    if type(x) not in (torch.Tensor, torch.nn.Parameter) or x.is_meta or x.is_nested or not torch._C._has_storage(x):
        return False
    return not (x.is_conj() or x.is_neg() or x._is_zerotensor() or torch._is_functional_tensor(x))


def _is_watched() -> bool:
    state = torch._C
    modes = state._len_torch_dispatch_stack() or state._len_torch_function_stack()
    return bool(modes or state._is_tracing() or _may_have_tangents())


def _may_have_tangents() -> bool:
    return bool(forward_ad._current_level >= 0 or torch._C._are_functorch_transforms_active())


def _needs_gradient(x: Any, operand: Any) -> bool:
    return bool(torch.is_grad_enabled() and (x.requires_grad or (operand is not None and operand.requires_grad)))


def _run(x: Any, operand: Any, job: str, threads: int) -> Any:
    decoded, lengths = _decoded(job)
    # A traced graph does not check the shapes that it is given.
    if (found := _lengths(decoded, x, operand)) != lengths:
        raise RuntimeError(f"skipperfft's operator was recorded for the lengths {lengths}, and is given {found}")
    return decoded.run(_TORCH, x, operand, threads)


def _fake(x: Any, operand: Any, job: str, threads: int) -> Any:
    shape, dtype = _job_of(job).result(_TORCH, x, operand)
    return x.new_empty(shape, dtype=dtype)


class _Described(NamedTuple):
    """A tensor without its memory."""

    shape: Any
    ndim: int
    dtype: Any


def _fitted(gradient: Any, like: Any) -> Any:
    if gradient.dtype.is_complex and not like.dtype.is_complex:
        gradient = gradient.real
    return _TORCH.converted(gradient if gradient.shape == like.shape else gradient.sum_to_size(like.shape), like.dtype)


@functools.lru_cache(1024)
def _adjoint_of(job: Job, x: _Described) -> Job:
    return job.adjoint(_TORCH, x)


class _Recorded(torch.autograd.function._SingleLevelFunction):  # type: ignore[misc]
    """It records at one level, as a built-in operator does. torch.func's other levels then see the operator again."""

    @staticmethod
    def forward(context: Any, x: Any, operand: Any, job: Job, threads: int, duals: Any, is_plain: bool) -> Any:
        # They are saved with their tangents. The map is linear, so only the operand's gradient needs `x`.
        context.save_for_backward(duals[0] if context.needs_input_grad[1] else None, duals[1])
        context.call = job, _Described(x.shape, x.ndim, x.dtype), threads, is_plain
        if is_plain:
            return job.run(_TORCH, x, operand, threads)
        with torch.enable_grad(), forward_ad._set_fwd_grad_enabled(True), torch._C._AutoDispatchBelowAutograd():
            return _apply(x, operand, _text_of(job, x, operand), threads)

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
        x, operand = context.saved_tensors
        job: JobWithOperand
        job, described, threads, is_plain = context.call
        of_x = of_operand = None
        if context.needs_input_grad[0]:
            # A shape that is being traced cannot be hashed.
            adjoint = _adjoint_of(job, described) if is_plain else job.adjoint(_TORCH, described)
            of_x = _fitted(apply(adjoint, gradient, operand, threads), described)
        if context.needs_input_grad[1]:
            run = functools.partial(apply, operand=None, threads=threads)
            of_operand = _fitted(job.operand_gradient(_TORCH, x, gradient, run), operand)
        return of_x, of_operand, None, None, None, None


def _differentiated(x: Any, operand: Any, text: str, threads: int) -> Any:
    job, duals, x_tangent, operand_tangent = _job_of(text), (x, operand), None, None
    if _may_have_tangents():
        x, x_tangent = _unpacked(x)
        operand, operand_tangent = _unpacked(operand)
    if _needs_gradient(x, operand):
        with enable_single_level_autograd_function():
            result = _Recorded.apply(x, operand, job, threads, duals, False)
    else:
        with torch._C._AutoDispatchBelowAutograd():
            result = _apply(x, operand, text, threads)
    if x_tangent is None and operand_tangent is None:
        return result
    job = job._replace(must_not_vanish=False) if isinstance(job, Synthesis) else job
    terms = [] if x_tangent is None else [apply(job, x_tangent, operand, threads)]
    if operand_tangent is not None:
        terms.append(apply(job, x, operand_tangent, threads))
    return torch._make_dual(result, sum(terms[1:], terms[0]), 0)


def _unpacked(x: Any) -> tuple[Any, Any]:
    primal, tangent = (None, None) if x is None else torch._unpack_dual(x, 0)
    return (x, None) if tangent is None else (primal, tangent)


def _batched(info: Any, dimensions: tuple[Any, ...], x: Any, operand: Any, job: str, threads: int) -> tuple[Any, int]:
    def in_front(array: Any, dimension: int | None) -> Any:
        return array[None] if dimension is None else array.movedim(dimension, 0)

    x = in_front(x, dimensions[0])
    if isinstance(_job_of(job), Filter):
        operand = in_front(operand, dimensions[1])
    elif dimensions[1] is not None:
        # A plan has one window.
        pairs = zip(x.expand(info.batch_size, *x.shape[1:]), in_front(operand, dimensions[1]), strict=True)
        return torch.stack([_apply(*pair, job, threads) for pair in pairs]), 0
    return _apply(x, operand, job, threads), 0


def _transform(
    x: Any,
    kind: Any,
    is_inverse: bool,
    mirrors: bool,
    basis: str,
    orthogonalize: bool,
    modes: list[int] | None,
    has_one_mode: bool,
    s: list[int] | None,
    axes: list[int] | None,
    has_one_axis: bool,
    norm: Any,
    workers: int | None,
) -> Any:
    def chosen(items: list[int] | None, is_one: bool) -> Any:
        return None if items is None else int(items[0]) if is_one else tuple(map(int, items))

    described = Transform(kind, is_inverse, mirrors, basis, orthogonalize, chosen(modes, has_one_mode))
    return transform(described, x, chosen(s, has_one_axis), chosen(axes, has_one_axis), norm, workers, True)


def transform(
    described: Transform, x: Any, s: Any, axes: Any, norm: Any, workers: int | None, copies: bool = False
) -> Any:
    """One of scipy.fft's functions. With no axes it gives `x`, which an operator must copy."""
    job = (_call_of if _is_plain(x) and not _is_watched() else Call.of)(described, tuple(x.shape), s, axes, norm)
    if not job.axes:
        return x.clone() if copies else x
    return apply(job, _TORCH.autocast(x), None, thread_count(workers))


def traced_transform(described: Transform, x: Any, s: Any, axes: Any, norm: Any, workers: int | None) -> Any:
    def listed(choice: Any) -> Any:
        return choice if choice is None or isinstance(choice, tuple) else [choice]

    kind, is_inverse, mirrors, basis, orthogonalize, modes = described
    lists = listed(modes), isinstance(modes, int), listed(s), listed(axes), isinstance(axes, int)
    return OPERATORS[_transform](x, kind, is_inverse, mirrors, basis, orthogonalize, *lists, norm, workers)


def _define(schema: str) -> Any:
    name = _library.define(f"{schema} -> Tensor", tags=[torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout])
    return getattr(torch.ops.skipperfft, name).default


def _composite(schema: str, function: Any) -> Any:
    operator = _define(schema)
    for key in ("CompositeImplicitAutograd", "FuncTorchBatchedDecomposition"):
        _library.impl(operator, function, key)
    return operator


_apply = _define("apply(Tensor x, Tensor? operand, str job, int threads)")
_library.impl(_apply, _run, "CompositeExplicitAutograd")
_library.impl(_apply, _differentiated, "Autograd")
torch.library.register_fake(_apply, _fake, lib=_library)
torch.library.register_vmap(_apply, _batched, lib=_library)

_FRAMES = "Tensor x, int n_fft, int? hop_length, int? win_length, Tensor? window, bool center"
OPERATORS = {
    function: _composite(f"{name}({arguments}, int? workers)", function)
    for function, name, arguments in (
        (
            _transform,
            "transform",
            "Tensor x, str kind, bool is_inverse, bool mirrors, str basis, bool orthogonalize, SymInt[]? modes, "
            "bool has_one_mode, SymInt[]? s, int[]? axes, bool has_one_axis, str? norm",
        ),
        (convolve, "fftconvolve", "Tensor in1, Tensor in2, str mode, int[]? axes"),
        (multiply_spectrum, "spectral_filter", "Tensor x, Tensor multiplier, int[]? axes, SymInt[]? s"),
        (analyse, "stft", f"{_FRAMES}, str pad_mode, bool normalized, bool? onesided, bool? align_to_window"),
        (synthesise, "istft", f"{_FRAMES}, bool normalized, bool? onesided, SymInt? length, bool return_complex"),
    )
}
