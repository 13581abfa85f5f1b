"""Overlapping frames of a signal and their transforms, and the adjoint of that, as jobs. The operand is the window."""

import itertools
from typing import Any, NamedTuple

from ._arrays import NumPy, Shape
from ._jobs import Run, readable
from ._linear import Linear

# Below this, one padded copy costs less than two more launches.
_LEAST_CUT_BYTES = 1 << 20


class Framing(NamedTuple):
    samples: int
    frames: int
    size: int
    hop: int
    # The first frame starts this far before the signal. The last may pass its end.
    margin: int
    # What the signal is taken to be outside itself, by PyTorch's name.
    padding: str

    @property
    def reach(self) -> int:
        return (self.frames - 1) * self.hop + self.size

    def outside(self, begin: int, end: int) -> tuple[slice, bool]:
        """The samples that stand for those of a range wholly before or after the signal, and if they run backwards."""
        edge, turn = (0, self.samples) if begin < 0 else (self.samples - 1, -self.samples)
        if self.padding == "reflect":
            return slice(2 * edge - end + 1, 2 * edge - begin + 1), True
        return slice(begin + turn, end + turn) if self.padding == "circular" else slice(edge, edge + 1), False

    def pieces(self, begin: int, end: int) -> list[tuple[int, int, bool]]:
        """A range of samples, cut at the signal's ends, with whether each piece is inside."""
        cuts = begin, min(max(0, begin), end), max(min(self.samples, end), begin), end
        return [(cuts[i], cuts[i + 1], i == 1) for i in range(3) if cuts[i] < cuts[i + 1]]

    def padded(self, library: NumPy, x: Any, begin: int, end: int) -> Any:
        parts = []
        for first, last, is_inside in self.pieces(begin, end):
            taken, is_backwards = (slice(first, last), False) if is_inside else self.outside(first, last)
            part = x if taken == slice(0, self.samples) else x[..., taken]
            if not is_inside and self.padding in ("constant", "replicate"):
                zeros = library.zeros((*x.shape[:-1], last - first), x.dtype, library.device(x))
                part = zeros if self.padding == "constant" else zeros + part
            parts.append(library.module.flip(part, (-1,)) if is_backwards else part)
        return parts[0] if len(parts) == 1 else library.joined(parts)

    def unpadded(self, library: NumPy, padded: Any) -> Any:
        """The adjoint of padded(), for all that the frames reach."""
        out = library.zeros((*padded.shape[:-1], self.samples), padded.dtype, library.device(padded))
        for first, last, is_inside in self.pieces(-self.margin, self.reach - self.margin):
            part = padded[..., first + self.margin : last + self.margin]
            if is_inside:
                out[..., first:last] += part
            elif self.padding != "constant":
                taken, is_backwards = self.outside(first, last)
                part = part.sum(-1)[..., None] if self.padding == "replicate" else part
                out[..., taken] += library.module.flip(part, (-1,)) if is_backwards else part
        return out

    def window_gradient(self, library: NumPy, dft: Linear, signal: Any, spectra: Any, run: Run) -> Any:
        """`dft` takes the spectra to frames."""
        frames = self.padded(library, signal, -self.margin, self.reach - self.margin).unfold(-1, self.size, self.hop)
        unwindowed = dft._replace(target=dft.target._replace(is_windowed=False))
        return frames.conj() * run(unwindowed, spectra)


def _packed_window(library: NumPy, dft: Linear, window: Any) -> Any:
    return library.packed(readable(library, window, library.dtype(dft.bits, False)))


class Analysis(NamedTuple):
    """From samples to frames by bins."""

    framing: Framing
    dft: Linear

    @property
    def axes(self) -> Shape:
        return (-1,)

    def result(self, library: NumPy, x: Any, operand: Any) -> tuple[Shape, Any]:
        return (*x.shape[:-1], self.framing.frames, *self.dft.extents), library.dtype(self.dft.bits, True)

    def run(self, library: NumPy, x: Any, operand: Any, threads: int) -> Any:
        samples, frames, size, hop, margin, _ = self.framing
        make = library.empty if self.dft.extents == self.dft.target.counts else library.zeros
        out = make(*self.result(library, x, operand), library.device(x))
        x, window = self.dft.readable(library, x), _packed_window(library, self.dft, operand)
        # Frames that lie within the signal are read where they are, and only the few others from a padded copy.
        inner = -(-margin // hop), min(frames, (samples + margin - size) // hop + 1)
        is_worth_cutting = inner[0] < inner[1] and out.nbytes > _LEAST_CUT_BYTES
        cuts = (0, *inner, frames) if is_worth_cutting else (0, frames)
        for first, last in sorted(itertools.pairwise(cuts), key=lambda cut: cut[0] - cut[1]):
            if first == last:
                continue
            part = self.framing.padded(library, x, first * hop - margin, (last - 1) * hop + size - margin)
            *batch, step = library.layout(part)[1]
            view = library.strided(part, (*x.shape[:-1], last - first, size), (*batch, hop * step, step))
            self.dft.run_into(library, view, out[..., first:last, :], window, threads)
        return out

    def adjoint(self, library: NumPy, x: Any) -> "Synthesis":
        return Synthesis(self.framing, self.dft.transposed((self.framing.size,)))

    def operand_gradient(self, library: NumPy, x: Any, gradient: Any, run: Run) -> Any:
        return self.framing.window_gradient(library, self.adjoint(library, x).dft, x, gradient, run)


class Synthesis(NamedTuple):
    """From frames by bins to samples, by overlapping and adding."""

    framing: Framing
    dft: Linear
    # It raises if a sample is all but 0.
    must_not_vanish: bool = False

    @property
    def axes(self) -> Shape:
        return -2, -1

    def result(self, library: NumPy, x: Any, operand: Any) -> tuple[Shape, Any]:
        return (*x.shape[:-2], self.framing.samples), self.dft.result(library, x, None)[1]

    def run(self, library: NumPy, x: Any, operand: Any, threads: int) -> Any:
        _, frames, size, hop, _, _ = self.framing
        batch, device = x.shape[:-2], library.device(x)
        # With frames of whole hops, and zeros around them, hop h of the signal is a sum over a strided diagonal.
        overlap = -(-size // hop)
        shape = (*batch, frames + 2 * (overlap - 1), overlap * hop)
        rows = library.empty(shape, self.result(library, x, operand)[1], device)
        rows[..., : overlap - 1, :] = rows[..., overlap - 1 + frames :, :] = rows[..., size:] = 0
        written = rows[..., overlap - 1 : overlap - 1 + frames, :size]
        self.dft.run_into(library, x, written, _packed_window(library, self.dft, operand), threads)
        *outer, row, step = library.layout(rows)[1]
        shape = (*batch, frames + overlap - 1, overlap, hop)
        diagonals = library.strided(rows[..., (overlap - 1) * hop :], shape, (*outer, row, row - hop * step, step))
        out = self.framing.unpadded(library, diagonals.sum(-2).reshape(*batch, (frames + overlap - 1) * hop))
        # That waits for the device, which a capture forbids.
        if self.must_not_vanish and not library.is_capturing(device) and abs(out).min() < 1e-11:
            raise RuntimeError("istft: the window overlap add is all but 0 at some samples, which cannot be recovered")
        return out

    def adjoint(self, library: NumPy, x: Any) -> Analysis:
        return Analysis(self.framing, self.dft.transposed((int(x.shape[-1]),)))

    def operand_gradient(self, library: NumPy, x: Any, gradient: Any, run: Run) -> Any:
        return self.framing.window_gradient(library, self.dft, gradient, x, run)
