"""A value is narrowed to half only after its last scale."""

import itertools

import numpy as np
import pytest
import scipy.fft
from conftest import Place, noise

import skipperfft


def test_the_orthonormal_dct_of_an_image(torch_place: Place) -> None:
    image = np.random.default_rng(0).integers(0, 256, (384, 384)).astype("f2")
    x = torch_place.upload(image)
    found, expected = torch_place.download(skipperfft.dctn(x, norm="ortho")), scipy.fft.dctn(image, norm="ortho")
    assert found.dtype == np.float16 and 48500 < found[0, 0] < 49500
    assert np.allclose(found, expected, rtol=1e-3, atol=0.05)
    assert skipperfft.dctn(x, norm="ortho", overwrite_x=True) is x
    assert np.array_equal(torch_place.download(x), found)


@pytest.mark.parametrize("name", ["dctn", "idctn", "dstn", "idstn"])
def test_results_just_under_the_largest_half(name: str, torch_place: Place) -> None:
    """The input is chosen so that every corner of the result is 60000."""
    inverse = getattr(scipy.fft, name[1:] if name[0] == "i" else "i" + name)
    corners = np.zeros((16, 16))
    corners[::15, ::15] = 60000
    cases = itertools.product([1, 2, 3, 4], ["ortho", "backward", "forward"], [True, False])
    for type, norm, orthogonalize in [(2, "ortho", True)] if torch_place.on_gpu else cases:
        arguments = {"type": type, "norm": norm, "orthogonalize": orthogonalize}
        values = inverse(corners, **arguments)
        values = (values * min(1, 60000 / abs(values).max())).astype("f2")
        found = torch_place.download(getattr(skipperfft, name)(torch_place.upload(values), **arguments))
        expected = getattr(scipy.fft, name)(values, **arguments)
        assert abs(found - expected).max() < 1e-3 * abs(expected).max(), arguments


def test_complex_half(torch_place: Place) -> None:
    torch = torch_place.module
    x = torch.view_as_complex(torch_place.upload(np.full((16, 2), 15000, "f2")))
    found = skipperfft.dct(x, norm="ortho")
    assert found.dtype == torch.complex32
    assert torch_place.download(torch.view_as_real(found))[0].tolist() == [60000, 60000]


def test_integers_follow_the_default_type_but_are_not_narrowed_to_it(torch_place: Place) -> None:
    torch = torch_place.module
    values = noise((64,), "int32") * 1000
    x = torch_place.upload(values)
    assert skipperfft.irfft(x).dtype == torch.float32
    torch.set_default_dtype(torch.float16)
    try:
        found = torch_place.download(skipperfft.irfft(x))
    finally:
        torch.set_default_dtype(torch.float32)
    assert values.max() > 65504 and found.dtype == np.float16
    assert np.allclose(found, scipy.fft.irfft(values), rtol=1e-3, atol=0.1)
