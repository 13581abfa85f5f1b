"""PyTorch's records of a computation stay true: a call gives the right result, or raises."""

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


def test_dual_tensors_have_tangents_but_no_out(torch: Any, x: Any, dct: Any) -> None:
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level(), torch.no_grad():
        dual = forward_ad.make_dual(x.clone(), torch.ones_like(x))
        assert torch.equal(forward_ad.unpack_dual(dct(dual)).tangent, dct(torch.ones_like(x)))
        for given, out in ((dual, x.clone()), (x, dual)):
            with pytest.raises(NotImplementedError, match="forward-mode"):
                dct(given, out=out)


def test_tracers_record_the_transform(torch: Any, x: Any, dct: Any) -> None:
    from torch.fx.experimental.proxy_tensor import make_fx

    class Model(torch.nn.Module):  # type: ignore[misc]
        def forward(self, x: Any) -> Any:
            return dct(x) + 1

    for traced in (
        torch.jit.trace(Model(), x, check_trace=False),
        make_fx(Model())(x),
        make_fx(Model(), pre_dispatch=True)(x),
        make_fx(Model(), tracing_mode="fake")(x),
        torch.export.export(Model(), (x,), strict=False).module(),
    ):
        assert torch.equal(traced(2 * x + 1), dct(2 * x + 1) + 1)


def test_function_transforms_see_the_transform(torch: Any, x: Any, dct: Any) -> None:
    func, expected = torch.func, dct(x)
    torch.testing.assert_close(func.vmap(lambda x: dct(x))(torch.stack([x, 2 * x]))[1], 2 * expected)
    assert torch.equal(func.jvp(dct, (2 * x,), (x,))[1], expected)
    assert torch.equal(func.functionalize(lambda x: dct(x))(x), expected)
    torch.testing.assert_close((func.grad(lambda x: dct(x).sum())(x) * x).sum(), expected.sum())


def test_tensors_without_memory_get_shapes_and_other_layouts_are_refused(torch: Any, x: Any) -> None:
    from torch._subclasses import FakeTensorMode

    for tensor in (x.to("meta"), FakeTensorMode().from_tensor(x)):
        found = skipperfft.rfft(tensor)
        assert (type(found), found.device, found.shape, found.dtype) == (
            type(tensor),
            tensor.device,
            (4, 9),
            torch.cdouble,
        )
    for tensor in (x.to_sparse(), torch.nested.nested_tensor([x[0], x[1, :3]])):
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
    assert len(graphs) == (1 if dct is skipperfft.dctn else 2), "a Plan runs between two graphs"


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
