"""Signatures, errors, the cache, explicit plans, threads and the SciPy backend."""

import inspect
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from conftest import TRANSFORMS, Place, assert_close, noise

import skipperfft


def test_has_scipys_transforms_with_their_arguments() -> None:
    assert len(TRANSFORMS) == 26
    for name in TRANSFORMS:
        ours, theirs = (inspect.signature(getattr(module, name)).parameters for module in (skipperfft, scipy.fft))
        added = ["out", "dim", *(["modes"] if name.endswith(("fft2", "fftn")) else [])]
        expected = [(p.name, p.default) for p in theirs.values()] + [(word, None) for word in added]
        assert [(p.name, p.default) for p in ours.values()] == expected


@pytest.mark.parametrize(
    ("name", "x", "arguments"),
    [
        ("fft", [], {}),
        ("fft", 1.0, {}),
        ("fft", ["a"], {}),
        ("fft", [1], {"n": 0}),
        ("fft", [1], {"n": 2.5}),
        ("fft", [1], {"axis": 1}),
        ("fft", [1], {"norm": "none"}),
        ("fft", [1], {"workers": 0}),
        ("fft", [1], {"workers": -100000}),
        ("fft", [1], {"plan": object()}),
        ("fft2", [1], {}),
        ("fftn", [[1]], {"axes": (0, -2)}),
        ("fftn", [[1]], {"axes": (0.5,)}),
        ("fftn", [[1]], {"s": (1, 1, 1)}),
        ("fftn", [[1]], {"s": (1, 1), "axes": (0,)}),
        ("fftn", [[1]], {"s": (1, -2)}),
        ("rfft", [1j], {}),
        ("rfftn", [1], {"axes": ()}),
        ("irfft", [1], {}),
        ("dct", [1, 2], {"type": 5}),
        ("dct", [1], {"type": 1}),
        ("idstn", [1, 2], {"type": 0}),
    ],
)
def test_bad_arguments_raise_what_scipy_raises(name: str, x: Any, arguments: dict[str, Any]) -> None:
    with pytest.raises(Exception) as theirs:
        getattr(scipy.fft, name)(x, **arguments)
    with pytest.raises(theirs.type):
        getattr(skipperfft, name)(x, **arguments)


def test_limits_are_refused_before_allocating() -> None:
    with pytest.raises(ValueError, match=r"more than 2\^40"):
        skipperfft.fft([1.0], n=1 << 50)
    with pytest.raises(ValueError, match=r"more than 2\^40"):
        skipperfft.idct([1.0], n=1 << 50, norm="ortho")
    with pytest.raises(TypeError, match="convert the array"):
        skipperfft.fft(np.ones(4, np.longdouble))


def test_helpers_match_scipy() -> None:
    for name in ("next_fast_len", "prev_fast_len"):
        for target in (*range(200), 10007, 10**12 + 1, (1 << 60) - 1):
            for real in (False, True):
                assert getattr(skipperfft, name)(target, real) == getattr(scipy.fft, name)(target, real)
    assert skipperfft.fftshift([[1, 2, 3], [4, 5, 6]], axes=1).tolist() == [[3, 1, 2], [6, 4, 5]]


def test_the_cache_keeps_the_latest_plans() -> None:
    capacity = skipperfft.plan_cache_info().capacity
    skipperfft.set_plan_cache_capacity(2)
    for length in (4, 5, 4, 6, 4, 5):
        skipperfft.fft(np.ones(length))
    assert skipperfft.plan_cache_info() == (2, 4, 2, 2)
    skipperfft.clear_plan_cache()
    assert skipperfft.plan_cache_info().size == 0
    skipperfft.set_plan_cache_capacity(capacity)


def test_a_loop_over_many_lengths_plans_once() -> None:
    skipperfft.clear_plan_cache()
    for length in [*range(1, 641)] * 2:
        skipperfft.fft(np.ones(length))
    assert skipperfft.plan_cache_info()[:2] == (640, 640)


def test_explicit_plans(place: Place) -> None:
    values = noise((6, 20))
    x, out = place.upload(values), place.upload(np.zeros_like(values))
    plan = skipperfft.Plan("fftn", x, axes=1, norm="ortho")
    expected = scipy.fft.fft(values, norm="ortho")
    assert (plan.output_shape, plan.output_dtype) == ((6, 20), x.dtype)
    assert_close(place.download(plan(x)), expected)
    assert_close(place.download(skipperfft.fft(x, norm="ortho", plan=plan)), expected)
    assert plan(x, out) is out and plan(x, x) is x
    assert_close(place.download(out), expected)
    assert_close(place.download(x), expected)
    cosine = skipperfft.Plan("idctn", x, s=(8, 8), type=4)
    assert_close(place.download(cosine(x)), scipy.fft.idctn(expected, 4, (8, 8)))


def test_a_plan_refuses_other_arrays() -> None:
    memory = noise((17,))
    x = memory[:8]
    plan = skipperfft.Plan("fftn", x)
    for bad, out, cause in (
        (memory[:9], None, "the layout"),
        (memory[:16:2], None, "the layout"),
        (x.astype("complex64"), None, "the layout"),
        (x, memory[8:], "contiguous"),
        (x, np.zeros(16, complex)[::2], "contiguous"),
        (x, np.broadcast_to(0j, 8), "writable"),
        (x, memory[7:15], "overlaps"),
    ):
        with pytest.raises(ValueError, match=cause):
            plan(bad, out)
    with pytest.raises(ValueError, match="another transform"):
        skipperfft.ifft(x, plan=plan)


def test_padding_strides_and_narrow_types_need_no_copy() -> None:
    assert "copied" not in skipperfft.Plan("rfftn", np.ones((8, 9), "int16")[::-2].T, s=(20, 3)).explain()
    assert "copied" not in skipperfft.Plan("hfftn", np.ones((8, 9), complex), s=(20, 30)).explain()
    assert "copied" not in skipperfft.Plan("ifftn", np.ones((8, 9), "float32")[::-2].T, s=(20, 3)).explain()
    assert "copied" in skipperfft.Plan("rfftn", np.ones(8, "int64")).explain()


def test_threads_share_the_cache_and_use_workers() -> None:
    arrays = [noise((64, 500 + seed % 3), seed=seed) for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        for x, found in zip(arrays, pool.map(lambda x: skipperfft.fft2(x, workers=2), arrays), strict=True):
            assert_close(found, scipy.fft.fft2(x))
    with skipperfft.set_workers(3):
        assert skipperfft.get_workers() == 3
    assert skipperfft.get_workers() == 1


def test_the_gil_is_released() -> None:
    """With switching turned off, another thread can run only while a transform has let go of the lock."""
    x = noise((1 << 16,))
    plan, out = skipperfft.Plan("fftn", x), np.empty_like(x)
    go, ran = threading.Event(), threading.Event()

    def answer() -> None:
        go.wait()
        ran.set()

    other = threading.Thread(target=answer)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(plan(x, out) is out and ran.is_set() for _ in range(10000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_backend_serves_scipy_signal_and_declines_long_double() -> None:
    a, b = noise((300,), "float64"), noise((40,), "float64")
    skipperfft.clear_plan_cache()
    with scipy.fft.set_backend(skipperfft.scipy_backend), scipy.fft.set_workers(2):
        assert_close(scipy.signal.fftconvolve(a, b), np.convolve(a, b))
        assert scipy.fft.fft(a.astype(np.longdouble)).dtype == np.clongdouble
        assert scipy.fft.fft([np.longdouble(1)]).dtype == np.clongdouble
    assert skipperfft.plan_cache_info().size == 3
