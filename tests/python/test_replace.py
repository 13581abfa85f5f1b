"""replace_cufft() and `skipper run`, each time in an interpreter of its own."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import run_script

import skipperfft


def test_a_library_that_asks_for_cufft_by_name_gets_ours() -> None:
    script = """
        import ctypes
        skipperfft.replace_cufft()
        skipperfft.replace_cufft()
        for release in (11, 12):
            ctypes.CDLL(f"libcufft.so.{release}").cufftGetVersion(ctypes.byref(version := ctypes.c_int()))
            print(version.value)
        print("libskipper_cufft" in open("/proc/self/maps").read())
        """
    assert run_script(script) == "11401\n12000\nTrue\n"


def test_it_is_too_late_once_another_is_loaded(tmp_path: Path) -> None:
    other = shutil.copy(Path(skipperfft._core.library_folder()) / "skipper/cufft12/libcufft.so.12", tmp_path)
    script = f"""
        import ctypes
        ctypes.CDLL({other!r})
        try:
            skipperfft.replace_cufft()
        except RuntimeError as error:
            print(error)
        """
    assert f"too late to replace cuFFT, since {other} is loaded" in run_script(script)


def test_the_launcher_leaves_torch_s_environment_its_own_libraries() -> None:
    own = Path(sys.executable).resolve().parent.parent / "lib/libstdc++.so.6"
    if not own.exists():
        pytest.skip("this Python has no libstdc++ of its own")
    script = """
import ctypes
ctypes.CDLL(None).fftw_malloc(8)
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libstdc++" in line})
"""
    command = [f"{skipperfft._core.library_folder()}/../bin/skipper", "run", sys.executable, "-c", script]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == f"{own.resolve()}\n"
