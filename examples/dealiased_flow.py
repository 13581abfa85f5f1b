"""Two-dimensional Euler flow by the pseudo-spectral method, with products on a grid 3/2 times as fine.

The padded spectra never exist: `modes` reads and writes only the frequencies that are kept. Without aliasing, the
truncated equations conserve energy and enstrophy.
"""

from typing import Any

import numpy as np

import skipperfft

# The frequencies -K to K are kept, and their products need a grid of 3K + 1.
K = 21
MODES, GRID = (2 * K + 1, K + 1), (3 * K + 1, 3 * K + 1)
ky, kx = np.meshgrid(skipperfft.fftfreq(2 * K + 1, 1 / (2 * K + 1)), np.arange(K + 1), indexing="ij")
to_stream = 1 / np.maximum(kx**2 + ky**2, 1)
# From the vorticity to the velocity's two parts, and to its own gradient.
derivatives = 1j * np.stack([ky * to_stream, -kx * to_stream, kx, ky])


def rate(vorticity: Any) -> Any:
    u, v, along_x, along_y = skipperfft.irfft2(derivatives * vorticity, GRID, norm="forward", modes=MODES)
    return -skipperfft.rfft2(u * along_x + v * along_y, norm="forward", modes=MODES)


def invariants(vorticity: Any) -> Any:
    squares = np.abs(vorticity) ** 2 * np.where(kx > 0, 2, 1)
    return np.array([np.sum(squares * to_stream), np.sum(squares)])


start = w = skipperfft.rfft2(np.random.default_rng(0).normal(0, 10, GRID), norm="forward", modes=MODES)
dt = 0.002
for _ in range(250):
    a = rate(w)
    b = rate(w + dt / 2 * a)
    c = rate(w + dt / 2 * b)
    w = w + dt / 6 * (a + 2 * b + 2 * c + rate(w + dt * c))

change = np.linalg.norm(w - start) / np.linalg.norm(start)
drift = np.abs(invariants(w) / invariants(start) - 1).max()
print(f"The flow has changed by {change:.0%}, and its energy and enstrophy by {drift:.0e}")
assert change > 0.5 and drift < 1e-6
