"""Trains a small Fourier neural operator on a screened Poisson equation, and tries it on a finer grid."""

from typing import Any

import torch

import skipperfft

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# The frequencies -4 to 4 down the rows, and 0 to 4 along them.
MODES = (9, 5)
WIDTH = 4


class Operator(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.lift, self.local, self.project = (
            torch.nn.Conv2d(*sizes, 1) for sizes in ((1, WIDTH), (WIDTH, WIDTH), (WIDTH, 1))
        )
        self.weights = torch.nn.Parameter(torch.randn(WIDTH, WIDTH, *MODES, dtype=torch.complex64) / 20)

    def forward(self, source: Any) -> Any:
        x = self.lift(source)
        low = skipperfft.rfft2(x, modes=MODES)
        mixed = torch.einsum("bixy,ioxy->boxy", low, self.weights)
        return self.project(
            torch.nn.functional.gelu(skipperfft.irfft2(mixed, x.shape[-2:], modes=MODES) + self.local(x))
        )


def relative_error(model: Operator, size: int) -> Any:
    """On smooth random sources f, against the periodic solution u of u - Δu = f."""
    bins = torch.randn(32, 1, *MODES, dtype=torch.complex64, device=DEVICE) / 10
    source = skipperfft.irfft2(bins, (size, size), norm="forward", modes=MODES)
    rows, columns = torch.fft.fftfreq(size, 1 / size, device=DEVICE), torch.fft.rfftfreq(size, 1 / size, device=DEVICE)
    solution = skipperfft.spectral_filter(source, 1 / (1 + rows[:, None] ** 2 + columns**2), (-2, -1))
    return (model(source) - solution).norm() / solution.norm()


torch.manual_seed(0)
model = Operator().to(DEVICE)
optimiser = torch.optim.Adam(model.parameters(), 0.02)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 300)
for _ in range(300):
    optimiser.zero_grad()
    relative_error(model, 16).backward()
    optimiser.step()
    schedule.step()

error = relative_error(model, 100).item()
print(f"Trained on 16 x 16, its error on 100 x 100 is {error:.1%}")
assert error < 0.05
