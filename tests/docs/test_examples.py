"""Runs the examples in README.md and docs/: every Python block, and every C or C++ block that has a main function."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIBRARIES = ROOT / "build" / "lib"
COMPILERS = {"c": ["cc", "-std=c11"], "cpp": ["c++", "-std=c++20"]}
MPI_COMPILERS = {"cc": "mpicc", "c++": "mpicxx"}
# An MPI program runs as one rank, which needs no daemon and no network.
SETTINGS = {
    "SKIPPER_BACKEND": "cpu",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self",
}


def blocks(languages: str, holding: str = "") -> list[object]:
    return [
        pytest.param(block[1], block[2], id=f"{page.name}:{text.count(chr(10), 0, block.start()) + 1}")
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
    subprocess.run("./a.out", cwd=tmp_path, check=True, timeout=60, env=os.environ | SETTINGS)


@pytest.mark.parametrize(("language", "code"), blocks("python"))
def test_script(language: str, code: str) -> None:
    for module in re.findall(r"^import (torch|cupy)", code, re.MULTILINE):
        if not pytest.importorskip(module).cuda.is_available():
            pytest.skip(f"{module} finds no GPU")
    exec(code, {})
