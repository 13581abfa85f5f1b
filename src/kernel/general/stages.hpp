// The stages of a general kernel that work on the tile in shared memory.
#pragma once

#include "kernel/general/context.hpp"
#include "kernel/spectrum.hpp"
#include "math/butterfly.hpp"
#include "math/real.hpp"

namespace skipper::kernel {

template <int radix, class Real>
SKIPPER_INLINE void transform_if_of_radix(const GeneralStage& stage, Complex<Real>* first,
                                          const Complex<Real>* twiddles) {
  if constexpr (radix <= largest_unrolled_prime || butterfly_detail::smallest_prime(radix) < radix) {
    if (stage.radix == radix) {
      const auto power = [&](int j) { return twiddles[j * stage.twiddle_count]; };
      Complex<Real> x[radix];
      read_some(x, first, stage.stride, radix);
      if (stage.twiddles == GeneralStage::before) multiply_by_powers<false>(x, {}, power);
      butterfly(x);
      if (stage.twiddles == GeneralStage::after) multiply_by_powers<false>(x, {}, power);
      return write_some(x, first, stage.stride, radix);
    }
  }
  if constexpr (radix > 2) transform_if_of_radix<radix - 1>(stage, first, twiddles);
}

template <int largest_radix, class Real>
SKIPPER_INLINE void run_butterflies(const Context<Real>& context) {
  context.for_each_butterfly([&](int number) {
    const Term sums = context.locate(number);
    transform_if_of_radix<largest_radix>(GeneralStage(context.stage), context.tile() + sums.place,
                                         context.table() + sums.entry);
  });
}

/// Takes a butterfly of any radix through `body`, 64 bytes at a time.
template <class Real, class Body>
SKIPPER_INLINE void in_parts(const Context<Real>& context, unsigned place, Body body) {
  const int radix = context.stage.radix;
  const int stride = context.stage.stride;
  constexpr int count = 64 / sizeof(Complex<Real>);
  Complex<Real> x[count];
  SKIPPER_NO_UNROLL
  for (int start = 0; start < radix; start += count) {
    Complex<Real>* first = context.tile() + place + start * stride;
    read_some(x, first, stride, radix - start);
    body(x, start);
    write_some(x, first, stride, radix - start);
  }
}

/// For the primes that have no butterfly of their own.
template <class Real>
SKIPPER_INLINE void multiply_by_twiddles(const Context<Real>& context) {
  context.for_each_butterfly([&](int number) {
    const Term sums = context.locate(number);
    const auto power = [&](int j) { return context.table()[sums.entry + j * context.stage.twiddle_count]; };
    in_parts(context, sums.place, [&](auto& x, int start) {
      if (start == 0) return multiply_by_powers<false>(x, {}, power);
      multiply_by_powers<true>(x, factor_at<Real>(start, {}, false, power), power);
    });
  });
}

using SpectrumTerm = MemoryTerm<unsigned long long>;

/// As convolved() of a specialised kernel, for the entry that is `ahead` steps of the stage on. A table passes for a
/// deferred spectrum with no steps.
template <class Real>
SKIPPER_INLINE Complex<Real> convolved(const Context<Real>& context, const SpectrumTerm& sums, Complex<Real> x,
                                       int ahead) {
  const GeneralPass& pass = context.pass;
  const auto entry = static_cast<long long>(sums.offset) + ahead * context.stage.spectrum_step;
  const auto frequency =
      context.block.twiddle_index + static_cast<long long>(sums.twiddle_index) + ahead * pass.frequency_step;
  return conj(times_deferred(x, pass.spectrum, pass.deferred, in_device_memory<Real>(context.block.spectrum), entry,
                             frequency));
}

template <class Real>
SKIPPER_INLINE void multiply_by_deferred(const Context<Real>& context) {
  context.for_each_butterfly([&](int number) {
    const auto sums = context.template locate<SpectrumTerm>(number, &context.stage + 1);
    if (!context.is_in_tile(sums.tiled)) return;
    Complex<Real>* value = context.tile() + sums.place;
    SKIPPER_NO_UNROLL
    for (int r = 0; r < context.stage.radix; ++r, value += context.stage.stride)
      *value = convolved(context, sums, *value, r);
  });
}

template <class Real>
SKIPPER_INLINE void multiply_by_spectrum(const Context<Real>& context) {
  context.for_each_butterfly([&](int number) {
    const auto sums = context.template locate<SpectrumTerm>(number, &context.stage + 1);
    if (!context.is_in_tile(sums.tiled)) return;
    const Complex<Real>* entry = in_device_memory<Complex<Real>>(context.block.spectrum) + sums.offset;
    const long long step = context.stage.spectrum_step;
    const int radix = context.stage.radix;
    in_parts(context, sums.place, [&]<int count>(Complex<Real>(&x)[count], int start) {
      SKIPPER_UNROLL
      for (int r = 0; r < count; ++r, entry += step) x[r] = conj(x[r] * (r < radix - start ? *entry : Complex<Real>{}));
    });
  });
}

template <class Real>
SKIPPER_INLINE void multiply_for_rader(const Context<Real>& context) {
  context.for_each_butterfly([&](int number) {
    const Term sums = context.locate(number);
    const GeneralStage& stage = context.stage;
    const Complex<Real>* entry = in_device_memory<Complex<Real>>(context.block.spectrum) + sums.entry;
    Complex<Real>* first = context.tile() + sums.place;
    const Complex<Real> sum = *first;
    in_parts(context, sums.place, [&]<int count>(Complex<Real>(&x)[count], int start) {
      SKIPPER_UNROLL
      for (int r = 0; r < count; ++r, entry += stage.twiddle_count)
        x[r] = x[r] * (r < stage.radix - start ? *entry : Complex<Real>{});
    });
    if (sums.entry == 0) add_sample_zero(*first, sum, first[stage.spectrum_step]);
  });
}

/// As kernel/real_stage.hpp, for a real step with other stages on both sides.
template <class Real>
SKIPPER_INLINE void run_real_step(const Context<Real>& context) {
  context.for_each_butterfly([&](int number) {
    const GeneralStage& stage = context.stage;
    SpectrumTerm sums[1];
    context.add_terms(&stage + 1, number, sums);
    if (!context.is_in_tile(sums[0].tiled)) return;
    const int k = sums[0].index;
    const int length = context.pass.length;
    const Complex<Real> root = context.table()[k];
    // Only the half spectrum has a Nyquist bin. On the other side of the step, entry M is entry 0 again.
    Complex<Real>* row = context.tile() + sums[0].place;
    Complex<Real>* own = row + context.place_of(k);
    Complex<Real>* in_spectrum = row + context.place_of(length - k);
    Complex<Real>* in_pairs = k == 0 ? own : in_spectrum;
    const bool postprocesses = stage.real_step == Stage::postprocess;
    const bool preprocesses = !postprocesses || stage.convolves;
    Complex<Real> low = *own;
    Complex<Real> high = *(postprocesses ? in_pairs : in_spectrum);
    if (postprocesses) real_step(low, high, root, Real(0.5));
    if (stage.convolves) {
      low = convolved(context, sums[0], low, 0);
      high = convolved(context, sums[0], high, length - 2 * k);
    }
    if (preprocesses) preprocess(low, high, root, k, length);
    *(preprocesses ? in_pairs : in_spectrum) = high;
    *own = low;
  });
}

/// Value r of each "butterfly" goes to block r. All are in registers, `held` to a thread, before any is written.
template <int held, class Real>
SKIPPER_INLINE void exchange_tile(const Context<Real>& context) {
  const int blocks = context.stage.radix;
  const int butterflies = context.stage.butterflies;
  const auto for_each_value = [&](auto visit) {
    Term sums{};
    int number = static_cast<int>(fresh_thread_index(context.max_threads));
    SKIPPER_UNROLL
    for (int v = 0; v < held; ++v) {
      const int rank = v & (blocks - 1);
      if (v % 2 == 0 && rank == 0) {
        if (number >= butterflies) break;
        Term found[1];
        context.add_terms(&context.stage + 1, number, found);
        sums = found[0];
        sums.index = context.stage.irregular_kind == Digit::digit_reversed ? context.place_of(sums.index) : 0;
        number += static_cast<int>(thread_count());
      }
      visit(v, rank, context.tile() + sums.index, sums);
    }
  };
  // Left unset, it would keep its registers all through the kernel.
  Complex<Real> x[held]{};
  const int stride = context.stage.stride;
  for_each_value([&](int v, int rank, Complex<Real>* row, Term sums) { x[v] = row[sums.place + rank * stride]; });
  cluster_barrier();
  for_each_value([&](int v, int rank, Complex<Real>* row, Term sums) { store_in_block(rank, row + sums.entry, x[v]); });
  cluster_barrier();
}

}  // namespace skipper::kernel
