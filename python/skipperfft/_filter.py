"""There, multiply and back, in one plan."""

import math
from typing import Any, NamedTuple

from ._arguments import Transform
from ._arrays import Layout, NumPy, Shape
from ._jobs import Run, along, launch, readable
from ._launch import Request, element_strides
from ._linear import End, Linear
from ._problem import Side, problem_text


class Filter(NamedTuple):
    """A cyclic convolution. Its operand is the spectrum, which is broadcast against the array."""

    is_real: bool
    # The engine's name for that of the result.
    precision: str
    axes: Shape
    lengths: Shape
    source: End
    target: End
    conjugates: bool = False

    @property
    def bits(self) -> int:
        return 64 if self.precision == "f64" else 32

    def result(self, library: NumPy, x: Any, operand: Any) -> tuple[Shape, Any]:
        pairs = zip(along(x.shape, self.axes, (1,) * len(self.axes)), operand.shape, strict=True)
        if any(own != theirs and own != 1 and theirs != 1 for own, theirs in pairs):
            raise ValueError(f"a spectrum of {tuple(operand.shape)} cannot be broadcast against {tuple(x.shape)}")
        shape = tuple([theirs if own == 1 else own for own, theirs in zip(x.shape, operand.shape, strict=True)])
        name = {"f16": "float16", "bf16": "bfloat16"}.get(self.precision)
        dtype = getattr(library.module, name) if name else library.dtype(self.bits, not self.is_real)
        return along(shape, self.axes, self.target.counts), dtype

    def run(self, library: NumPy, x: Any, operand: Any, threads: int) -> Any:
        shape, dtype = self.result(library, x, operand)
        out = library.empty(shape, dtype, library.device(x))
        if 0 not in shape:
            spectrum_type = library.dtype(self.bits, library.number_type(operand.dtype, library.default_dtype())[1])
            arrays = readable(library, x, dtype, self.is_real), out, readable(library, operand, spectrum_type)
            launch(self, library, *arrays, threads)
        return out

    def adjoint(self, library: NumPy, x: Any) -> "Filter":
        return self._replace(source=self.target, target=self.source, conjugates=not self.conjugates)

    def operand_gradient(self, library: NumPy, x: Any, gradient: Any, run: Run) -> Any:
        back = self.forward(self.target).transposed(self.target.counts)
        # The way back has no weights, which its adjoint then has.
        back = back._replace(scale=1 / math.prod(self.lengths), source=End(back.source.counts))
        there = run(self.forward(self.source), x)
        gradient = run(back.transposed(back.source.counts), gradient)
        return there * gradient.conj() if self.conjugates else there.conj() * gradient

    def forward(self, source: End) -> Linear:
        """The transform that gives a spectrum for this filter."""
        bins = (*self.lengths[:-1], self.lengths[-1] // 2 + 1) if self.is_real else self.lengths
        transform = Transform("r2c" if self.is_real else "c2c", False)
        return Linear(transform, self.bits, self.axes, self.lengths, 1.0, source, End(bins), bins)

    def request(self, library: NumPy, x: Layout, out: Layout, operand: Layout | None) -> Request:
        assert operand is not None
        shape = out[0]
        lengths = {axis % len(shape): length for axis, length in zip(self.axes, self.lengths, strict=True)}
        whole = along(shape, self.axes, self.lengths)
        source = Side(whole, along(shape, self.axes, self.source.counts), element_strides(x), self.source.firsts)
        target = Side(whole, shape, element_strides(out), self.target.firsts)
        kind = Transform("rconv" if self.is_real else "conv", False)
        problem = problem_text(kind, self.precision, lengths, source, target)
        if x[2] != out[2]:
            problem += f" from={library.narrow_name(x[2])}"
        strides = element_strides(operand)
        ordered = [strides[d] for d in lengths] + [stride for d, stride in enumerate(strides) if d not in lengths]
        is_real = not library.number_type(operand[2], library.default_dtype())[1]
        return Request(problem, [], [], (tuple(ordered), is_real, self.conjugates))
