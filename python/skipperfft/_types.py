"""The data types that values pass through in one call."""

import functools
from typing import Any, NamedTuple

from ._arguments import Kind
from ._arrays import NumPy


class Types(NamedTuple):
    # The engine's kind of transform and the bits of its scalars.
    kind: Kind
    bits: int
    is_complex: bool
    # What the engine reads, unless it widens the caller's own `narrow` type as it goes.
    input: Any
    narrow: str | None
    # What the engine writes, and what the caller gets.
    result: Any
    output: Any


@functools.lru_cache(256)
def types_for(library: NumPy, kind: Kind, dtype: Any, default: Any, scales_afterwards: bool, has_modes: bool) -> Types:
    bits, is_complex = library.number_type(dtype, default)
    if kind == "r2c" and is_complex:
        raise TypeError("x must be a real sequence")
    if kind == "c2c" and not is_complex and not has_modes:
        kind = "r2c"
    gives_complex = is_complex if kind == "r2r" else kind != "c2r"
    output = library.dtype(bits, gives_complex)

    name = library.narrow_name(dtype)
    narrow = name if kind in ("r2c", "r2r") else None
    # Half ends at 65504, so a value is narrowed to it only after its last scale: not on the way in, nor before that.
    if bits == 16 and (scales_afterwards or not (narrow or name == "f16")):
        bits = 32
    input = library.dtype(bits, is_complex or kind in ("c2c", "c2r"))
    result = library.dtype(bits, gives_complex)
    return Types(kind, bits, is_complex, input, None if dtype == input else narrow, result, output)
