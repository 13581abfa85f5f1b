"""PyTorch's records of a computation stay true: a call gives the right result, or raises."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import scipy.fft
from conftest import Place, assert_close, noise

import skipperfft

pytestmark = pytest.mark.filterwarnings("ignore:.*(deprecated|prototype|beta state)")


@pytest.fixture
def torch(torch_place: Place) -> Any:
    return torch_place.module


@pytest.fixture
def x(torch_place: Place) -> Any:
    return torch_place.upload(noise((4, 16), "f8"))


@pytest.fixture(params=["function", "plan"])
def dct(request: pytest.FixtureRequest, x: Any) -> Any:
    return skipperfft.dctn if request.param == "function" else skipperfft.Plan("dctn", x)


def test_dual_tensors_are_refused(torch: Any, x: Any, dct: Any) -> None:
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level(), torch.no_grad():
        dual = forward_ad.make_dual(x.clone(), torch.ones_like(x))
        for given, out in ((dual, None), (x, dual)):
            with pytest.raises(NotImplementedError, match="forward-mode"):
                dct(given, out=out)
        assert torch.equal(dct(dual.detach()), dct(x))


def test_tracers_are_refused(torch: Any, x: Any, dct: Any) -> None:
    from torch.fx.experimental.proxy_tensor import make_fx

    class Model(torch.nn.Module):  # type: ignore[misc]
        def forward(self, x: Any) -> Any:
            return dct(x) + 1

    tracers: list[Callable[[], Any]] = [
        lambda: torch.jit.trace(Model(), x, check_trace=False),
        lambda: make_fx(Model())(x),
        lambda: make_fx(Model(), pre_dispatch=True)(x),
        lambda: make_fx(Model(), tracing_mode="fake")(x),
        lambda: torch.export.export(Model(), (x,), strict=False),
    ]
    for trace in tracers:
        with pytest.raises(RuntimeError, match="skipperfft"):
            trace()


def test_function_transforms_are_refused(torch: Any, x: Any, dct: Any) -> None:
    func = torch.func
    calls: list[Callable[[], Any]] = [
        lambda: func.vmap(lambda x: dct(x))(torch.stack([x, x])),
        lambda: func.jvp(dct, (x,), (x,)),
        lambda: func.grad(lambda x: dct(x).sum())(x),
        lambda: func.functionalize(lambda x: dct(x))(x),
    ]
    for call in calls:
        with pytest.raises(RuntimeError, match="skipperfft"):
            call()


def test_tensors_that_are_not_plain_memory_are_refused(torch: Any, x: Any) -> None:
    from torch._subclasses import FakeTensorMode

    for tensor in (
        x.to("meta")[1:],
        x.to_sparse(),
        torch.nested.nested_tensor([x[0], x[1, :3]]),
        FakeTensorMode().from_tensor(x),
    ):
        with pytest.raises(NotImplementedError, match="skipperfft"):
            skipperfft.dctn(tensor)
    with FakeTensorMode(allow_non_fake_inputs=True), pytest.raises(RuntimeError):
        skipperfft.dctn(x)


def test_plain_subclasses_and_modes_work(torch: Any, x: Any, dct: Any) -> None:
    from torch.utils.flop_counter import FlopCounterMode

    expected = dct(x)
    assert torch.equal(dct(torch.nn.Parameter(x, requires_grad=False)), expected)
    assert torch.equal(dct(x.as_subclass(type("Image", (torch.Tensor,), {}))), expected)
    with torch.device("meta"), FlopCounterMode(display=False):
        found = dct(x)
    assert torch.equal(found, expected)


def test_compiled_functions_give_the_right_values(torch: Any, x: Any, dct: Any, torch_place: Place) -> None:
    torch.compiler.reset()
    graphs = []

    def record(graph: Any, inputs: Any) -> Any:
        graphs.append(graph)
        return graph

    compiled = torch.compile(lambda x: dct(x * 2) + 1, backend=record)
    for values in (x, x + 1):
        assert_close(torch_place.download(compiled(values)), scipy.fft.dctn(torch_place.download(values) * 2) + 1)
    assert len(graphs) == 2, "one before the transform, one after it, and none from inside it"


@pytest.mark.parametrize("how", ["overwrite_x", "view", "out", "plan", "plan in place"])
def test_writing_to_a_saved_tensor_fails_the_backward_pass(torch: Any, x: Any, how: str) -> None:
    loss = (torch.ones_like(x, requires_grad=True) * x).sum()
    other = torch.ones_like(x)
    if how in ("overwrite_x", "view"):
        skipperfft.dctn(x[:] if how == "view" else x, overwrite_x=True)
    elif how == "out":
        skipperfft.dctn(other, out=x)
    else:
        skipperfft.Plan("dctn", x)(other if how == "plan" else x, x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_inference_tensors_are_written_only_in_inference_mode(torch: Any, x: Any) -> None:
    expected = skipperfft.dctn(x)
    with torch.inference_mode():
        frozen, other = x.clone(), x.clone()
        assert skipperfft.dctn(other, overwrite_x=True) is other and torch.equal(other, expected)
    assert torch.equal(skipperfft.dctn(frozen, overwrite_x=True), expected) and torch.equal(frozen, x)
    with pytest.raises(RuntimeError, match="inference"):
        skipperfft.dctn(x, out=frozen)


def test_out_may_be_a_conjugate_view_or_a_parameter(torch: Any, x: Any, torch_place: Place) -> None:
    expected = scipy.fft.fft(torch_place.download(x))
    out = torch_place.upload(np.zeros_like(expected))
    assert_close(torch_place.download(skipperfft.fft(x, out=out.conj())), expected)
    with pytest.raises(RuntimeError, match="gradients"):
        skipperfft.fft(x, out=out.requires_grad_())
    with torch.no_grad():
        assert_close(torch_place.download(skipperfft.fft(x, out=out)), expected)
