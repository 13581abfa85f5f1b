// The two stages of plan/rules/direct_sum.cpp, in a specialised kernel. For few outputs:
//
//   inner, over the digit t:   y[k] = Σ_t w^(Q·t·k) · x[t]      for k below the terms, with constant roots
//   outer, over the digit l:   X[k] = Σ_l w^(l·k) · y[l]        one sum to a thread, with roots from the twiddles
//
// For few inputs they run backwards: the outer stage spreads one value over l, and the inner one sums over k.
#pragma once

#include "kernel/tile.hpp"
#include "math/constants.hpp"

namespace skipper::kernel {

template <class Real>
SKIPPER_INLINE Complex<Real> add_term(Complex<Real> sum, Complex<Real> x, Complex<Real> root, bool is_real) {
  sum = scaled_sum(root, x.re, sum);
  return is_real ? sum : scaled_sum(Complex<Real>{-root.im, root.re}, x.im, sum);
}

template <class Real, int inputs, int outputs, int outer, int period>
struct InnerRoots {
  Complex<Real> of[outputs][inputs]{};

  SKIPPER_CONSTEXPR InnerRoots() {
    for (int m = 0; m < outputs; ++m) {
      for (int r = 0; r < inputs; ++r) of[m][r] = unit_point<Real>(r * m * outer, period);
    }
  }
};

template <class View, class Real, int radix>
SKIPPER_INLINE void inner_sums(Complex<Real> (&x)[radix]) {
  constexpr SumSteps sum = View::program.sum;
  constexpr int inputs = sum.has_few_inputs ? sum.terms : radix;
  constexpr int outputs = sum.has_few_inputs ? radix : sum.terms;
  constexpr bool is_real = !sum.has_few_inputs && View::program.steps[load_end].format == Steps::real;
  constexpr InnerRoots<Real, inputs, outputs, View::program.length / radix, sum.period> roots;
  Complex<Real> y[radix]{};
  SKIPPER_UNROLL
  for (int m = 0; m < outputs; ++m) {
    SKIPPER_UNROLL
    for (int r = 0; r < inputs; ++r) y[m] = add_term(y[m], x[r], roots.of[m][r], is_real);
  }
  SKIPPER_UNROLL
  for (int m = 0; m < radix; ++m) x[m] = y[m];
}

/// Two running sums halve the chain of additions, and its rounding.
template <class Real, class Value, class Root>
SKIPPER_INLINE Complex<Real> outer_sum(int count, Value value, Root root) {
  Complex<Real> sums[2]{};
  SKIPPER_UNROLL
  for (int l = 0; l < count; l += 2) {
    sums[0] = add_term(sums[0], value(l), root(l), false);
    if (l + 1 < count) sums[1] = add_term(sums[1], value(l + 1), root(l + 1), false);
  }
  return sums[0] + sums[1];
}

/// `roots` is at the thread's k, and has those for each l `stride` apart.
template <class View, class Real, int radix>
SKIPPER_INLINE void outer_sums(Complex<Real> (&x)[radix], const Complex<Real>* roots, int stride) {
  if constexpr (View::program.sum.has_few_inputs) {
    SKIPPER_UNROLL
    for (int l = 1; l < radix; ++l) x[l] = x[0] * roots[l * stride];
  } else {
    x[0] = outer_sum<Real>(radix, [&](int l) { return x[l]; }, [&](int l) { return roots[l * stride]; });
  }
}

}  // namespace skipper::kernel
