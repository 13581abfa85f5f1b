"""`pytest -p scipy_plugin` runs the installed SciPy's own tests, and leaves SciPy no transforms but ours."""

import multiprocessing
import re
from pathlib import Path
from typing import Any, NoReturn

import pytest
import scipy.fft
from conftest import TRANSFORMS
from scipy.fft import _pocketfft

import skipperfft

FILES = [
    "tests/test_basic.py",
    "tests/test_multithreading.py",
    "tests/test_real_transforms.py",
    "_pocketfft/tests/test_basic.py",
    "_pocketfft/tests/test_real_transforms.py",
]
# Patterns of test names. docs/python.md lists these too.
EXCEPTIONS = {
    "(?i)longdouble": pytest.mark.skip(reason="SkipperFFT has no long double"),
    r"(^|py)::test_definition\[\d+-3-float32": pytest.mark.xfail(
        reason="the tolerance of this DST-III, 1e-7 of the largest value, is less than float32's epsilon", strict=False
    ),
    "TestSingleIFFT::test_djbfft": pytest.mark.xfail(
        reason="its reference is rounded in float32 too, and is further from the exact value than ours", strict=False
    ),
    r"test_fft_with_order\[fft[2n]-.*-(float32|complex64)": pytest.mark.xfail(
        reason="it allows two layouts about one unit in the last place, and they can get different kernels",
        strict=False,
    ),
}


def _refuse(*arguments: Any, **named: Any) -> NoReturn:
    raise AssertionError("SciPy used its own transform")


def pytest_configure(config: pytest.Config) -> None:
    folder = Path(scipy.fft.__file__).parent
    config.args = [str(folder / name) for name in FILES]
    scipy.fft.set_global_backend(skipperfft.scipy_backend, only=True)
    # Some of the tests import SciPy's implementation directly.
    for module in (_pocketfft, _pocketfft.basic, _pocketfft.realtransforms):
        for name in TRANSFORMS:
            setattr(module, name, getattr(scipy.fft, name))
    for name in ("c2c", "r2c", "c2r", "dct", "dst"):
        setattr(_pocketfft.pypocketfft, name, _refuse)


def pytest_collection_finish() -> None:
    # SciPy asks for a fork server, whose children would use its own transforms.
    multiprocessing.set_start_method("fork", force=True)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        for pattern, mark in EXCEPTIONS.items():
            if re.search(pattern, item.nodeid):
                item.add_marker(mark)
