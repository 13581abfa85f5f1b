"""Runs the examples in README.md and docs/: every Python block, and every C or C++ block that has a main function.

It also runs the Python scripts of examples/.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIBRARIES = ROOT / "build" / "lib"
COMPILERS = {"c": ["cc", "-std=c11"], "cpp": ["c++", "-std=c++20"]}
MPI_COMPILERS = {"cc": "mpicc", "c++": "mpicxx"}
# An MPI program runs as one rank, which needs no daemon and no network.
MPI_SETTINGS = {
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self",
}


def library_of(code: str) -> str:
    """`make python` picks the tests for PyTorch's environment by name."""
    return "-torch" if "import torch" in code else ""


def blocks(languages: str, holding: str = "") -> list[object]:
    return [
        pytest.param(
            block[1], block[2], id=f"{page.name}:{text.count(chr(10), 0, block.start()) + 1}{library_of(block[2])}"
        )
        for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
        for text in [page.read_text(encoding="utf-8")]
        for block in re.finditer(rf"^```({languages})\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
        if holding in block[2]
    ]


@pytest.mark.parametrize(("language", "code"), blocks("c|cpp", holding="int main("))
def test_program(language: str, code: str, tmp_path: Path) -> None:
    source = tmp_path / f"example.{language}"
    source.write_text(code, encoding="utf-8")
    compiler, standard = COMPILERS[language]
    command = [MPI_COMPILERS[compiler] if "MPI_Init" in code else compiler, standard, str(source), "-Wall", "-Werror"]
    command += [f"-I{ROOT / 'include' / folder}" for folder in ("", "skipper-hip", "skipper-fftw")]
    command += [f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-DOMPI_SKIP_MPICXX"]
    command += [f"-l{name}" for name in ("rocfft", "hipfft", "hipfftw", "skipper_hip", "skipper", "m")]
    subprocess.run(command, cwd=tmp_path, check=True)
    subprocess.run(
        "./a.out", cwd=tmp_path, check=True, timeout=60, env=os.environ | MPI_SETTINGS | {"SKIPPER_BACKEND": "cpu"}
    )


def scripts() -> list[object]:
    texts = {path.name: path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("examples/*.py"))}
    return [pytest.param("python", text, id=name + library_of(text)) for name, text in texts.items()]


@pytest.mark.parametrize(("language", "code"), blocks("python") + scripts())
def test_script(language: str, code: str) -> None:
    for name in re.findall(r"^import (torch|cupy|jax)", code, re.MULTILINE):
        module = pytest.importorskip(name)
        if (name == "cupy" or 'device="cuda"' in code) and not module.cuda.is_available():
            pytest.skip(f"{name} finds no GPU")
    # In a process of its own, so that MPI and the libraries' threads end with it.
    subprocess.run([sys.executable, "-c", code], check=True, timeout=300, env=os.environ | MPI_SETTINGS)
