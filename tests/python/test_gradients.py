"""Every function is an operator of PyTorch's, with derivatives of any order."""

from collections.abc import Callable
from typing import Any

import pytest
from conftest import TRANSFORMS, Place, noise

import skipperfft

pytestmark = pytest.mark.filterwarnings("ignore:.*(deprecated|prototype|beta state)")

# A function, and the shape and type of each of its arrays.
Case = tuple[Callable[..., Any], list[tuple[tuple[int, ...], str]]]


def case(name: str, *arrays: tuple[tuple[int, ...], str], **named: Any) -> Case:
    function = getattr(skipperfft, name)
    if name.endswith("stft"):
        return lambda x, window: function(x, window=window, **named), list(arrays)
    return lambda *given: function(*given, **named), list(arrays)


def transform_cases(name: str) -> dict[str, Case]:
    dtype = "f8" if name.startswith(("rfft", "ihfft")) or "fft" not in name else "c16"
    x = ((2, 3, 4), dtype)
    # These pad one axis and crop another, and have an odd length.
    several = name[-1] in "2n"
    sizes: dict[str, Any] = {"s": (5, 2), "dim": (2, 1)} if several else {"n": 5, "dim": 1}
    if "fft" in name:
        return {name: case(name, x), f"{name} resized": case(name, x, norm="ortho", **sizes)}
    return {
        f"{name} {t}": case(name, x, type=t, **({"norm": "ortho", **sizes} if several else {})) for t in (1, 2, 3, 4)
    }


CASES = {key: value for name in TRANSFORMS for key, value in transform_cases(name).items()} | {
    "fft of real": case("fft", ((2, 5), "f8")),
    "irfft of real": case("irfft", ((2, 4), "f8"), n=4),
    "dct of complex": case("dct", ((2, 4), "c16")),
    "fftn modes": case("fftn", ((5, 6), "f8"), modes=(3, 2)),
    "ifftn modes": case("ifftn", ((3, 2), "c16"), s=(5, 6), modes=(3, 2)),
    "rfftn modes": case("rfftn", ((5, 6), "f8"), modes=(4, 2)),
    "irfftn modes": case("irfftn", ((4, 2), "c16"), s=(5, 6), modes=(4, 2)),
    "fftshift": case("fftshift", ((3, 4), "f8"), dim=1),
    **{
        m: case("fftconvolve", ((2, 5), "f8"), ((1, 3), "f8"), mode=m, dim=1)
        for m in ("full", "same", "causal", "cyclic")
    },
    "valid": case("fftconvolve", ((2, 3), "c16"), ((4, 4), "f8"), mode="valid"),
    "both broadcast": case("fftconvolve", ((2, 1, 3), "f8"), ((1, 3, 2), "f8"), axes=2),
    "filter": case("spectral_filter", ((2, 3, 4), "f8"), ((3, 3), "c16"), axes=(1, 2)),
    "real filter": case("spectral_filter", ((2, 3), "f8"), ((2, 3), "f8"), s=5, axes=1),
    "complex filter": case("spectral_filter", ((3, 4), "c16"), ((3, 1), "c16")),
    **{
        f"stft {mode}": case("stft", ((2, 9), "f8"), ((4,), "f8"), n_fft=6, hop_length=4, win_length=4, pad_mode=mode)
        for mode in ("reflect", "constant", "replicate", "circular")
    },
    "complex stft": case("stft", ((12,), "c16"), ((3,), "c16"), n_fft=3, hop_length=4, center=False),
    "istft": case("istft", ((2, 3, 4), "c16"), ((5,), "f8"), n_fft=5, hop_length=2),
    "two-sided istft": case("istft", ((6, 3), "c16"), ((6,), "f8"), n_fft=6, hop_length=2),
    "complex istft": case(
        "istft", ((4, 3), "c16"), ((4,), "f8"), n_fft=4, hop_length=3, length=11, return_complex=True
    ),
}


@pytest.fixture
def torch(torch_place: Place) -> Any:
    return torch_place.module


@pytest.fixture(params=CASES)
def call(request: pytest.FixtureRequest, torch_place: Place) -> tuple[Any, Any]:
    function, arrays = CASES[request.param]
    values = [noise(shape, dtype, seed) + seed * 2 for seed, (shape, dtype) in enumerate(arrays)]
    return function, tuple(torch_place.upload(x).requires_grad_() for x in values)


def test_derivatives_are_right(torch: Any, call: Any) -> None:
    torch.manual_seed(0)
    batched = {"check_batched_grad": True, "fast_mode": True}
    # They raise if they fail.
    torch.autograd.gradcheck(*call, check_forward_ad=True, check_batched_forward_grad=True, **batched)
    torch.autograd.gradgradcheck(*call, check_fwd_over_rev=True, **batched)


def test_operators_pass_opcheck(torch: Any, call: Any) -> None:
    function, arrays = call
    calls = []

    class Listener(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, operator: Any, types: Any, arguments: Any = (), named: Any = None) -> Any:
            if getattr(operator, "namespace", "") == "skipperfft":
                calls.append((operator, arguments))
            return operator(*arguments, **(named or {}))

    with Listener():
        function(*arrays)
    for operator, arguments in calls:
        leaves = [x.detach().requires_grad_(x.requires_grad) if torch.is_tensor(x) else x for x in arguments]
        torch.library.opcheck(operator, leaves)


def test_the_operators_of_whole_functions_pass_opcheck(torch: Any, torch_place: Place) -> None:
    def model(x: Any, window: Any) -> Any:
        y = skipperfft.spectral_filter(skipperfft.fftconvolve(x, window, "same", 1), x[:, :7], 1)
        return skipperfft.dct(skipperfft.istft(skipperfft.stft(y, 4, window=window), 4, window=window))

    names = []

    class Checker(torch.fx.Interpreter):  # type: ignore[misc]
        def call_function(self, operator: Any, arguments: Any, named: Any) -> Any:
            if getattr(operator, "namespace", "") == "skipperfft":
                names.append(operator.name())
                leaves = [x.detach().requires_grad_() if torch.is_tensor(x) else x for x in arguments]
                checks.append(lambda: torch.library.opcheck(operator, leaves))
            return operator(*arguments, **named)

    checks: list[Callable[[], Any]] = []
    torch.compiler.reset()
    compiled = torch.compile(model, fullgraph=True, backend=lambda graph, _: Checker(graph).run)
    compiled(torch_place.upload(noise((2, 12), "f8")), torch_place.upload(noise((4,), "f8") + 2))
    assert len(set(names)) == 5
    for check in checks:
        check()


def test_one_graph_is_compiled_with_its_gradients(torch: Any, call: Any) -> None:
    function, arrays = call
    torch.compiler.reset()
    results = torch.compile(function, fullgraph=True, backend="aot_eager")(*arrays), function(*arrays)
    assert torch.equal(*results) and torch.equal(results[1], function(*[x.detach() for x in arrays]))
    torch.testing.assert_close(*[torch.autograd.grad(y.abs().square().sum(), arrays) for y in results])


def test_vmap_takes_any_argument_along_any_dimension(torch: Any, call: Any) -> None:
    function, arrays = call
    for chosen in range(1, 1 << len(arrays)):
        dimensions = [x.ndim if chosen >> place & 1 else None for place, x in enumerate(arrays)]
        doubled = [x if d is None else 2 * x + 1 for x, d in zip(arrays, dimensions, strict=True)]
        stacked = [
            x if d is None else torch.stack([x, y], d) for x, y, d in zip(arrays, doubled, dimensions, strict=True)
        ]
        found = torch.func.vmap(function, tuple(dimensions))(*stacked)
        torch.testing.assert_close(found, torch.stack([function(*arrays), function(*doubled)]))


def test_function_transforms_nest(torch: Any, torch_place: Place) -> None:
    def ours(x: Any) -> Any:
        return skipperfft.rfft(skipperfft.fftconvolve(x, x.sin(), "cyclic")).abs().sum()

    def theirs(x: Any) -> Any:
        return (torch.fft.rfft(x) * torch.fft.rfft(x.sin())).abs().sum()

    x, forward, reverse = torch_place.upload(noise((4,), "f8")), torch.func.jacfwd, torch.func.jacrev
    expected = reverse(reverse(reverse(theirs)))(x)
    for outer, middle, inner in (
        (reverse,) * 3,
        (forward,) * 3,
        (forward, reverse, forward),
        (reverse, forward, reverse),
    ):
        torch.testing.assert_close(outer(middle(inner(ours)))(x), expected)


def test_function_transforms_take_constant_tensors(torch: Any, torch_place: Place) -> None:
    x, taps = torch_place.upload(noise((3, 8), "f8")), torch_place.upload(noise((3, 2), "f8"))

    def loss(v: Any) -> Any:
        return (skipperfft.fftconvolve(v, taps, "same", 1) * skipperfft.dct(x)).sum()

    leaf = x.clone().requires_grad_()
    for derivative in (torch.func.grad, torch.func.jacfwd):
        torch.testing.assert_close(derivative(loss)(x), torch.autograd.grad(loss(leaf), leaf)[0])


def test_a_traced_graph_refuses_other_lengths(torch: Any, torch_place: Place) -> None:
    from torch.fx.experimental.proxy_tensor import make_fx

    x = torch_place.upload(noise((3, 16), "f8"))
    for function in (
        lambda v: skipperfft.rfft(v),
        lambda v: skipperfft.fftconvolve(v, x, dim=1),
        lambda v: skipperfft.stft(v, 4),
    ):
        graph = make_fx(function)(x)
        for other in (x[:, :9], x.repeat(1, 2)):
            with pytest.raises(RuntimeError, match="recorded for the lengths"):
                graph(other)
    with pytest.raises(ValueError, match="broadcast"):
        make_fx(lambda v: skipperfft.fftconvolve(v, x, dim=1))(x.clone())(x.repeat(2, 1))


def test_a_gradient_is_one_plan(torch: Any, torch_place: Place) -> None:
    from torch.utils._python_dispatch import TorchDispatchMode

    operators = []

    class Listener(TorchDispatchMode):  # type: ignore[misc]
        def __torch_dispatch__(self, operator: Any, types: Any, arguments: Any = (), named: Any = None) -> Any:
            operators.append(operator)
            return operator(*arguments, **(named or {}))

    x = torch_place.upload(noise((4, 64), "f4")).requires_grad_()
    for y in (skipperfft.rfftn(x, modes=3), skipperfft.dct(x), skipperfft.fftconvolve(x, x.detach()[:1], axes=1)):
        gradient = torch.ones_like(y)
        operators.clear()
        with Listener():
            torch.autograd.grad(y, x, gradient)
        assert [operator.namespace for operator in operators if not operator.is_view] == ["skipperfft"]


def test_inductor_compiles_a_model_for_any_batch(torch: Any, torch_place: Place) -> None:
    def model(x: Any, taps: Any) -> Any:
        y = skipperfft.fftconvolve(x.tanh(), taps, "causal", dim=-1)
        return skipperfft.idct(skipperfft.stft(y, skipperfft.next_fast_len(13)).real, dim=1).square().sum()

    torch.compiler.reset()
    compiled = torch.compile(model, fullgraph=True)
    for batch, samples in ((2, 40), (3, 40), (5, 57)):
        arrays = [torch_place.upload(noise(shape, "f8")).requires_grad_() for shape in ((batch, samples), (samples,))]
        torch.testing.assert_close(*[torch.autograd.grad(f(*arrays), arrays) for f in (compiled, model)])


def test_autocast_keeps_a_spectrum_in_single(torch: Any, torch_place: Place) -> None:
    x = torch_place.upload(noise((2, 4096), "f4") + 30).half().requires_grad_()
    with torch.autocast(x.device.type, torch.float16):
        found = [
            skipperfft.rfft(x),
            skipperfft.rfft(x.detach()),
            torch.compile(skipperfft.rfft, backend="aot_eager")(x),
        ]
    for y in found:
        torch.testing.assert_close(y, skipperfft.rfft(x.float()))
    assert torch.autograd.grad(found[0].real.sum(), x)[0].dtype == torch.float16


def test_a_training_step_is_captured_in_a_graph(torch: Any, torch_place: Place) -> None:
    if not torch_place.on_gpu:
        pytest.skip("this needs a GPU")
    x, taps = (torch_place.upload(noise(shape, "f4")).requires_grad_() for shape in ((4, 50000), (1, 50000)))

    def step() -> Any:
        y = skipperfft.istft(skipperfft.stft(skipperfft.fftconvolve(x, taps, "causal", 1), 256), 256)
        return torch.autograd.grad(skipperfft.rfftn(y, modes=(3, 9)).abs().sum(), (x, taps))

    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=side):
        found = step()
    skipperfft.clear_plan_cache()
    taps.data.mul_(0.5).add_(1)
    graph.replay()
    torch.testing.assert_close(found, step())
