"""From a transform of an array to the engine's text for it. Padding and mirroring are spans, so they copy nothing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ._arguments import Transform
from ._arrays import Shape

# `orthogonalize` multiplies these ends of the input by √2, and divides those of the output by it.
INPUT_ENDS = {"dct1": (0, -1), "dct3": (0,), "dst3": (-1,)}
OUTPUT_ENDS = {"dct1": (0, -1), "dct2": (0,), "dst2": (-1,)}


class Side(NamedTuple):
    """The input or the output: its shape with any padding, the shape that is stored, and strides in elements."""

    whole: Shape
    shape: Shape
    strides: Shape
    # By axis, in the engine's order: the index that the first element stands for, if not 0.
    firsts: Shape = ()
    # It holds the lowest frequencies, in the order of a whole spectrum.
    lowest: bool = False

    def as_scalars(self) -> "Side":
        """Complex values as a loop over their two parts."""
        return Side((*self.whole, 2), (*self.shape, 2), (*[2 * stride for stride in self.strides], 1))


def _spans(side: Side, lengths: dict[int, int], mirrored: bool) -> tuple[Sequence[int], int, str]:
    """The strides, offset and spans. A mirrored side is walked from its end, where the index is 1 - count."""
    if not mirrored and side.shape == side.whole and not any(side.firsts):
        return side.strides, 0, ""
    strides = [-stride if mirrored and d in lengths else stride for d, stride in enumerate(side.strides)]
    offset = sum((side.shape[d] - 1) * side.strides[d] for d in lengths) if mirrored else 0
    counts = [0 if count == whole else count for count, whole in zip(side.shape, side.whole, strict=True)]
    firsts = side.firsts or [(1 - side.shape[d]) % n if mirrored else 0 for d, n in lengths.items()]
    # A half spectrum starts with its lowest frequencies anyway.
    spans = [
        f"{counts[d]}@{-(counts[d] // 2)}/ascending" if side.lowest and side.whole[d] == n else f"{counts[d]}@{first}"
        for (d, n), first in zip(lengths.items(), firsts, strict=True)
    ]
    return strides, offset, ",".join(spans)


def problem_text(transform: Transform, precision: str, lengths: dict[int, int], source: Side, result: Side) -> str:
    kind = transform.kind
    input_strides, input_offset, input_spans = _spans(source, lengths, transform.mirrors and kind == "r2c")
    output_strides, output_offset, output_spans = _spans(result, lengths, transform.mirrors and kind == "c2r")
    axes = [f"{n}:{input_strides[d]}:{output_strides[d]}" for d, n in lengths.items()]
    loops = [f"{n}:{input_strides[d]}:{output_strides[d]}" for d, n in enumerate(result.shape) if d not in lengths]
    text = f"{kind} {precision} axes={','.join(axes)} loops={','.join(loops)}"
    if transform.mirrors:
        text += f" offsets={input_offset}:{output_offset}"
    if input_spans:
        text += f" in={input_spans}"
    if output_spans:
        text += f" out={output_spans}"
    if kind == "c2c" and transform.is_inverse:
        text += " inverse"
    if kind == "r2r":
        text += " bases=" + ",".join([transform.basis] * len(lengths))
    return text


def input_windows(transform: Transform, lengths: dict[int, int], shape: Shape) -> list[list[float]]:
    """A factor for each stored element of each axis, slowest axis first."""
    if not transform.orthogonalize or transform.basis not in INPUT_ENDS:
        return []
    windows = [[1.0] * shape[d] for d in sorted(lengths)]
    for window, (_, n) in zip(windows, sorted(lengths.items()), strict=True):
        for end in INPUT_ENDS[transform.basis]:
            if end % n < len(window):
                window[end] = math.sqrt(2)
    return windows


def output_ends(transform: Transform, lengths: dict[int, int]) -> list[tuple[slice, ...]]:
    """The parts of the result to divide by √2."""
    if not transform.orthogonalize or transform.basis not in OUTPUT_ENDS:
        return []
    ends = OUTPUT_ENDS[transform.basis]
    # One slice takes both ends.
    return [(*[slice(None)] * d, slice(ends[0] % n, ends[-1] % n + 1, max(n - 1, 1))) for d, n in lengths.items()]
