"""What idle plans hold is bounded in bytes, gives way to an allocation, and goes back to the system."""

import textwrap

import numpy as np
import pytest
from conftest import Place, find_place, run_script

import skipperfft

MEASURE = """
    def megabytes(field):
        with open("/proc/self/status") as lines:
            return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024
"""


@pytest.mark.parametrize("call", ["irfft(x, n)", "idct(x.real[:n], norm='ortho')"])
def test_many_long_lengths_stay_within_the_bound(call: str) -> None:
    script = f"""
        x = np.ones(262144, complex)
        start = megabytes("VmRSS")
        for n in range(262144, 262144 - 200, -1):
            skipperfft.{call}
        resident = megabytes("VmRSS")
        skipperfft.clear_plan_cache()
        print(resident, megabytes("VmRSS") - start)
        """
    resident, left = map(float, run_script(textwrap.dedent(MEASURE) + textwrap.dedent(script)).split())
    assert resident < 600 and left < 30


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_idle_plans_give_way_to_the_result(library: str) -> None:
    if library == "torch":
        find_place("torch-cpu")
    script = f"""
        import resource, {library} as xp

        rows = xp.broadcast_to(xp.ones(64, dtype=xp.complex128), (100 << 10, 64))
        skipperfft.fft(rows[:1])
        for n in range(100001, 100081, 2):
            skipperfft.fft(np.ones(n, complex))
        resource.setrlimit(resource.RLIMIT_AS, (int(megabytes("VmSize") + 20) << 20, -1))
        print(complex(skipperfft.fft(rows)[-1, 0]))
        """
    # The result takes 100 MiB. The setting makes large tables separate mappings, which shrink the address space.
    text = textwrap.dedent(MEASURE) + textwrap.dedent(script)
    assert run_script(text, MALLOC_MMAP_THRESHOLD_="131072") == "(64+0j)\n"


def test_idle_plans_give_way_on_a_gpu(gpu_place: Place, monkeypatch: pytest.MonkeyPatch) -> None:
    """Filling a whole GPU would disturb its other users, so the pool's first refusal is staged."""
    module = gpu_place.module
    events: list[str] = []
    x = gpu_place.upload(np.ones((2, 20), complex))
    error = module.cuda.memory.OutOfMemoryError(1, 1) if gpu_place.name == "cupy" else module.cuda.OutOfMemoryError()
    empty, release = module.empty, skipperfft._core.release_idle_memory

    def refuse_at_first(*arguments: object, **named: object) -> object:
        if not events:
            raise error
        return empty(*arguments, **named)

    def record() -> None:
        events.append("released")
        release()

    monkeypatch.setattr(module, "empty", refuse_at_first)
    monkeypatch.setattr("skipperfft._arrays.release_idle_memory", record)
    assert gpu_place.download(skipperfft.fft(x))[1, 0] == 20 and events == ["released"]
