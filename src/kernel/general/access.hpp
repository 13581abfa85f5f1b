// Loads and stores a few values with the steps that ride on them, to the same bits as kernel/steps.hpp. That file tests
// for each step value by value, which is free in a specialised kernel. Here one test serves all the values.
#pragma once

#include "kernel/element.hpp"
#include "kernel/general/context.hpp"

namespace skipper::kernel {

/// `count` values at one end of the pass. Each `group` of them belongs to one butterfly.
template <class Real, End end, EndCode code, int count, int group>
struct GeneralAccess {
  using Index = Choice<code == EndCode::rare, long long, int>;
  using Values = Complex<Real>[count];

  const Context<Real>& context;
  const GeneralEnd<Real>& own;
  const unsigned steps;
  /// The caller sets these three. Offsets are in scalars from the tile's first.
  Index offset[count];
  Index position[count];
  bool exists[count];

  /// All of the load's steps but the twiddle.
  SKIPPER_INLINE void load(Values& x) {
    if constexpr (code == EndCode::plain) {
      read(x, offset, exists);
    } else {
      find_existing();
      if (maps()) {
        const Mapped parts[2] = {mapped(0), mapped(1)};
        if (has(is_complex)) {
          read(x, parts[0].offset, parts[0].exists);
        } else {
          read_parts(x, array().real, parts[0].offset, parts[0].exists, parts[1].offset, parts[1].exists);
        }
        weigh(x, parts);
        twist(x);
      } else {
        read(x, offset, exists);
      }
      if (has(is_hermitian)) add_mirror_images(x);
    }
    const Real sign = array().sign;
    each([&](int r) { x[r].im = has(is_real) ? 0 : x[r].im * sign; });
    if constexpr (code != EndCode::plain) multiply_by_factors(x);
  }

  /// All of the store's steps that follow the twiddle.
  SKIPPER_INLINE void store(Values& x) {
    if constexpr (code != EndCode::plain) {
      find_existing();
      multiply_by_factors(x);
    }
    const Real scale = own.scale;
    const Real imaginary_scale = scale * array().sign;
    each([&](int r) { x[r] = {x[r].re * scale, x[r].im * imaginary_scale}; });
    if constexpr (code != EndCode::plain) {
      if (has(has_hermitian_rows)) each([&](int r) { x[r] = to_mirror[r] < 0 ? conj(x[r]) : x[r]; });
      if (maps()) {
        twist(x);
        const Mapped parts[2] = {mapped(0), mapped(1)};
        weigh(x, parts);
        if (!has(is_complex))
          return write_parts(x, array().real, parts[0].offset, parts[0].exists, parts[1].offset, parts[1].exists);
        each([&](int r) { offset[r] = parts[0].offset[r], exists[r] = parts[0].exists[r]; });
      }
    }
    write(x);
  }

  /// Whether the values are all past the limit, and so need not be stored, or load as +0.
  SKIPPER_INLINE bool is_padding() const {
    return code != EndCode::plain && position[0] >= static_cast<Index>(memory().limit) &&
           (end == store_end || has(has_factors));
  }

  // The rest is private.

  /// From the position to where a value is stored, if that is its mirror image's place. Otherwise 0.
  Index to_mirror[count];
  bool is_self_conjugate[count / group];

  /// Where a map puts one part of the values.
  struct Mapped {
    Index offset[count];
    bool exists[count];
    /// The sign and the window.
    Real weight[count];
  };

  using Offsets = const Index[count];
  using Flags = const bool[count];

  SKIPPER_INLINE bool has(StepBit step) const { return (steps & step) != 0; }
  SKIPPER_INLINE bool maps() const { return code >= EndCode::mapped && has(has_map); }
  SKIPPER_INLINE const Memory<Real>& memory() const { return own.memory; }
  SKIPPER_INLINE const GeneralArray& array() const { return context.block.arrays[end]; }

  template <class Body>
  static SKIPPER_INLINE void each(Body body) {
    SKIPPER_UNROLL
    for (int r = 0; r < count; ++r) body(r);
  }

  SKIPPER_INLINE void find_existing() {
    each([&](int r) {
      exists[r] &= position[r] < static_cast<Index>(memory().limit);
      to_mirror[r] = 0;
      is_self_conjugate[r / group] = true;
    });
    if (maps()) each([&](int r) { offset[r] -= position[r] * static_cast<Index>(memory().map.stride); });
    if (!has(has_hermitian_rows)) return;
    const auto stride = static_cast<Index>(maps() ? 0 : memory().hermitian_stride);
    each([&](int r) {
      if (r % group == 0)
        is_self_conjugate[r / group] = 2 * position[r] % static_cast<Index>(memory().hermitian_period) == 0;
      const Index distance = static_cast<Index>(memory().hermitian_length) - 2 * position[r];
      exists[r] &= has(has_limit) | (distance >= 0) | !is_self_conjugate[r / group];
      to_mirror[r] = distance < 0 ? distance : 0;
      offset[r] += to_mirror[r] * stride;
    });
  }

  SKIPPER_INLINE Mapped mapped(int which) const {
    const MapSteps& small = own.map;
    const MapBounds<long long>& bounds = memory().map.bounds;
    const auto as_index = [](long long number) { return static_cast<Index>(number); };
    const Real sign = small.negated[which] ? -1 : 1;
    Mapped part;
    Index index[count];
    each([&](int r) {
      index[r] = as_index(bounds.first[which]) + small.step[which] * (position[r] + to_mirror[r]);
      part.weight[r] = sign;
    });
    if (small.turned_step != 0) {
      const Real turned_sign = small.turn_negates ? -sign : sign;
      each([&](int r) {
        const bool turns = index[r] >= as_index(bounds.turn);
        const Index turned = as_index(bounds.turned_first) + small.turned_step * index[r];
        const bool is_skipped = small.turn_skips && turned < as_index(bounds.turn);
        index[r] = !turns ? index[r] : is_skipped ? -1 : turned;
        part.weight[r] = turns ? turned_sign : sign;
      });
    }
    const Index stored = small.step[which] != 0 ? as_index(bounds.count[which]) : 0;
    each([&](int r) {
      part.exists[r] = exists[r] & is_below(index[r] - as_index(bounds.begin[which]), stored);
      part.offset[r] = offset[r] + index[r] * as_index(memory().map.stride);
    });
    if (small.windows) {
      const Real* window = in_device_memory<Real>(array().window);
      each([&](int r) { part.weight[r] *= part.exists[r] ? window[index[r]] : 1; });
    }
    return part;
  }

  static SKIPPER_INLINE void weigh(Values& x, const Mapped (&parts)[2]) {
    each([&](int r) { x[r] = {x[r].re * parts[0].weight[r], x[r].im * parts[1].weight[r]}; });
  }

  SKIPPER_INLINE void twist(Values& x) const {
    if (!has(has_twist)) return;
    const auto* twists = in_device_memory<Complex<Real>>(memory().map.twist);
    each([&](int r) { x[r] = x[r] * twists[exists[r] ? position[r] + to_mirror[r] : 0]; });
  }

  SKIPPER_INLINE void add_mirror_images(Values& x) const {
    const auto length = static_cast<Index>(memory().hermitian_length);
    const bool ends_are_real = context.pass.axis_count == 1;
    each([&](int r) {
      const bool is_alone = (position[r] == 0) | (2 * position[r] == length);
      const Complex<Real> alone{x[r].re, ends_are_real ? 0 : x[r].im};
      const Complex<Real> paired = is_alone ? alone : x[r] + x[r];
      x[r] = is_self_conjugate[r / group] ? paired : to_mirror[r] < 0 ? conj(x[r]) : x[r];
    });
  }

  SKIPPER_INLINE void multiply_by_factors(Values& x) const {
    if (!has(has_factors)) return;
    const auto* factors = in_device_memory<Complex<Real>>(memory().factors);
    const Real sign = own.factors_sign;
    each([&](int r) {
      const Complex<Real> factor = factors[exists[r] ? position[r] : 0];
      const Complex<Real> product = x[r] * Complex<Real>{factor.re, factor.im * sign};
      x[r] = end == store_end || exists[r] ? product : Complex<Real>{};
    });
  }

  /// Calls `use` with a scalar of the type that is stored, and its precision.
  template <class Use>
  SKIPPER_INLINE void with_stored_type(Use use) const {
    constexpr bool is_rare = code == EndCode::rare;
    if constexpr (is_rare && end == load_end) {
      if (array().scalar_bytes == 1) return use(static_cast<unsigned char>(0), own.precision);
    }
    if constexpr (sizeof(Real) == sizeof(float) || (is_rare && end == load_end)) {
      if (has(is_half)) return use(Half{}, is_rare ? own.precision : Steps::f16);
    }
    use(Real{}, 0);
  }

  template <class Stored>
  SKIPPER_INLINE void widen(Values& x, const Complex<Stored> (&stored)[count], int precision) const {
    if (sizeof(Stored) == 2 && has(is_packed))
      return each([&](int r) { x[r] = widened<Real>(stored[r], Steps::packed); });
    each([&](int r) { x[r] = widened<Real>(stored[r], precision); });
  }

  template <class Stored>
  SKIPPER_INLINE void narrow(Complex<Stored> (&stored)[count], const Values& x, int precision) const {
    if (sizeof(Stored) == 2 && has(is_packed))
      return each([&](int r) { stored[r] = narrowed<Stored>(x[r], Steps::packed); });
    each([&](int r) { stored[r] = narrowed<Stored>(x[r], precision); });
  }

  SKIPPER_INLINE void read_parts(Values& x, char* imaginary, Offsets& real_offset, Flags& has_real,
                                 Offsets& imaginary_offset, Flags& has_imaginary) const {
    with_stored_type([&]<class Stored>(Stored, int precision) {
      const Stored* reals = in_device_memory<Stored>(array().real);
      const Stored* imaginaries = in_device_memory<Stored>(imaginary);
      Complex<Stored> stored[count];
      each([&](int r) {
        stored[r].re = has_real[r] ? reals[real_offset[r]] : Stored{};
        stored[r].im = has_imaginary[r] ? imaginaries[imaginary_offset[r]] : Stored{};
      });
      widen(x, stored, precision);
    });
  }

  SKIPPER_INLINE void write_parts(const Values& x, char* imaginary, Offsets& real_offset, Flags& has_real,
                                  Offsets& imaginary_offset, Flags& has_imaginary) const {
    with_stored_type([&]<class Stored>(Stored, int precision) {
      Stored* reals = in_device_memory<Stored>(array().real);
      Stored* imaginaries = in_device_memory<Stored>(imaginary);
      Complex<Stored> stored[count];
      narrow(stored, x, precision);
      each([&](int r) {
        if (has_real[r]) reals[real_offset[r]] = stored[r].re;
        if (has_imaginary[r]) imaginaries[imaginary_offset[r]] = stored[r].im;
      });
    });
  }

  SKIPPER_INLINE void read(Values& x, Offsets& where, Flags& held) const {
    if (code == EndCode::rare || !has(is_whole)) {
      bool has_imaginary[count];
      each([&](int r) { has_imaginary[r] = held[r] & (!has(is_real)); });
      return read_parts(x, array().real + array().bytes_to_imaginary, where, held, where, has_imaginary);
    }
    if constexpr (code != EndCode::rare) {
      with_stored_type([&]<class Stored>(Stored, int precision) {
        const Stored* first = in_device_memory<Stored>(array().real);
        Complex<Stored> stored[count];
        const auto fetch = [&](bool non_temporal) {
          each([&](int r) {
            stored[r] = load_whole(reinterpret_cast<const Complex<Stored>*>(first + where[r]), held[r], non_temporal);
          });
        };
        has(is_non_temporal) ? fetch(true) : fetch(false);
        widen(x, stored, precision);
      });
    }
  }

  SKIPPER_INLINE void write(const Values& x) const {
    if (code == EndCode::rare || !has(is_whole)) {
      bool has_imaginary[count];
      each([&](int r) { has_imaginary[r] = exists[r] & (!has(is_real)); });
      return write_parts(x, array().real + array().bytes_to_imaginary, offset, exists, offset, has_imaginary);
    }
    with_stored_type([&]<class Stored>(Stored, int precision) {
      Stored* first = in_device_memory<Stored>(array().real);
      Complex<Stored> stored[count];
      narrow(stored, x, precision);
      const auto put = [&](bool non_temporal) {
        each([&](int r) {
          if (exists[r]) store_whole(reinterpret_cast<Complex<Stored>*>(first + offset[r]), stored[r], non_temporal);
        });
      };
      has(is_non_temporal) ? put(true) : put(false);
    });
  }
};

}  // namespace skipper::kernel
