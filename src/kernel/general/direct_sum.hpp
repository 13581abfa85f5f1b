// The stages of kernel/direct_sum.hpp, with their sizes and roots read at run time.
#pragma once

#include "kernel/direct_sum.hpp"
#include "kernel/general/context.hpp"

namespace skipper::kernel {

template <class Real>
SKIPPER_INLINE void run_inner_sums(const Context<Real>& context) {
  context.for_each_butterfly([&](int number) {
    const GeneralStage& stage = context.stage;
    const SumSteps sum = context.pass.sum;
    const int inputs = sum.has_few_inputs ? sum.terms : stage.radix;
    const int outputs = sum.has_few_inputs ? stage.radix : sum.terms;
    Complex<Real>* first = context.tile() + context.locate(number).place;
    Complex<Real> x[largest_inner_sum];
    read_some(x, first, stage.stride, inputs);
    SKIPPER_NO_UNROLL
    for (int m = 0; m < outputs; ++m) {
      const Complex<Real>* roots = context.table() + m * inputs;
      Complex<Real> y{};
      SKIPPER_UNROLL
      for (int r = 0; r < largest_inner_sum; ++r) {
        if (r < inputs) y = add_term(y, x[r], roots[r], context.pass.sums_real_values);
      }
      first[m * stage.stride] = y;
    }
  });
}

template <class Real>
SKIPPER_INLINE void run_outer_sums(const Context<Real>& context) {
  context.for_each_butterfly([&](int number) {
    const GeneralStage& stage = context.stage;
    const Term sums = context.locate(number);
    Complex<Real>* first = context.tile() + sums.place;
    const auto root = [&](int l) { return context.table()[sums.entry + l * stage.twiddle_count]; };
    if (!context.pass.sum.has_few_inputs) {
      *first = outer_sum<Real>(stage.radix, [&](int l) { return first[l * stage.stride]; }, root);
      return;
    }
    const Complex<Real> x = *first;
    SKIPPER_NO_UNROLL
    for (int l = 1; l < stage.radix; ++l) first[l * stage.stride] = x * root(l);
  });
}

}  // namespace skipper::kernel
