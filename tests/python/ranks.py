"""What test_distributed.py runs on each rank."""

import random
from typing import Any

import numpy as np
import pytest
from conftest import assert_close, noise
from mpi4py import MPI

import skipperfft

comm = MPI.COMM_WORLD


def whole(part: Any, slices: Any, like: Any) -> Any:
    result = np.zeros_like(like)
    result[slices] = part
    return comm.allreduce(result)


dice = random.Random(0)
for _ in range(60):
    name = dice.choice(["fftn", "ifftn", "rfftn", "irfftn", "dctn", "idstn"])
    shape = [dice.randint(2, 12) for _ in range(dice.randint(2, 4))]
    axes = dice.sample(range(len(shape)), dice.randint(1, len(shape)))
    x = noise(shape, dice.choice(["c8", "c16"] if name in ("fftn", "ifftn", "irfftn") else ["f4", "f8"]))
    named: dict[str, Any] = {"axes": axes, "norm": dice.choice([None, "ortho"])}
    has_modes = name == "rfftn" and dice.random() < 0.5
    named |= {"modes": [shape[d] // 2 for d in axes]} if has_modes else {}
    grid = [1] * len(shape)
    grid[dice.randrange(len(shape))] = comm.size
    plan = skipperfft.DistributedPlan(name, x, shape, comm, input=dice.randrange(len(shape)), output=grid, **named)

    expected = getattr(skipperfft, name)(x, **named)
    part = plan(x[plan.input_slices])
    assert_close(whole(part, plan.output_slices, expected), expected, (name, shape, named))
    if name != "irfftn" and not has_modes:
        assert_close(whole(plan.inverse()(part), plan.input_slices, x), x, (name, shape, named))

x = noise((6, 6))
plan = skipperfft.DistributedPlan("fftn", x, x.shape, comm, output=1)
with pytest.raises(ValueError, match="shape" if comm.rank == 1 else "rank 1"):
    plan(x if comm.rank == 1 else x[plan.input_slices])
with pytest.raises(ValueError, match="out of range"):
    skipperfft.DistributedPlan("fftn", x, x.shape, comm, input=5 if comm.rank == 1 else 0)
with pytest.raises(ValueError, match="overlap|once"):
    skipperfft.DistributedPlan("fftn", x, x.shape, comm, input=(slice(None), slice(None)))
assert_close(plan(x[plan.input_slices]), np.fft.fft2(x)[plan.output_slices])
print("right on rank", comm.rank)
