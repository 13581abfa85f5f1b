// Random calls of FFTW's planners, which either library can be given.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

#include "libraries.hpp"
#include "model/geometry.hpp"

namespace skipper::test {

enum class Interface { basic, many, guru, guru64, split, split64 };

class Scenario {
 public:
  explicit Scenario(unsigned seed) : random_(seed) {
    problem.kind = static_cast<Kind>(seed / 6 % 4);
    // r2r has no split form.
    interface = static_cast<Interface>(problem.kind == Kind::r2r ? seed % 4 : seed % 6);
    problem.direction = pick(0, 1) ? Direction::inverse : Direction::forward;
    problem.placement = pick(0, 2) ? Placement::out_of_place : Placement::in_place;
    const int rank = pick(0, 9) ? pick(1, 3) : 5 * pick(0, 1);
    for (int d = 0; d < rank; ++d) lengths_.push_back(pick(1, std::array{0, 300, 24, 9, 0, 4}[rank]));
    for (const int length : lengths_) problem.axes.push_back({length});
    for (const int length : lengths_) {
      const auto kind = static_cast<hipfftw_r2r_kind>(pick(FFTW_R2HC, FFTW_RODFT11));
      kinds_.push_back(kind == FFTW_REDFT00 && length == 1 ? FFTW_RODFT00 : kind);
    }
    if (interface >= Interface::split && problem.kind != Kind::r2c) problem.input_layout = Layout::planar;
    if (interface >= Interface::split && problem.kind != Kind::c2r) problem.output_layout = Layout::planar;
    if (interface >= Interface::guru) {
      scatter();
    } else {
      embed();
    }
  }

  [[nodiscard]] bool in_place() const { return problem.placement == Placement::in_place; }

  /// The same without negative strides, on some of which FFTW 3.3.10's planner recurses for ever.
  [[nodiscard]] Scenario upright() const {
    Scenario copy = *this;
    for (auto* list : {&copy.problem.axes, &copy.problem.loops}) {
      for (Axis& axis : *list) axis = {axis.length, std::abs(axis.input_stride), std::abs(axis.output_stride)};
    }
    return copy;
  }

  /// `in` and `out` are the real and imaginary arrays. The second of each is read by split transforms alone.
  template <class Real>
  typename Fftw<Real>::Plan plan(const Fftw<Real>& fftw, std::array<AnyArray, 2> in,
                                 std::array<AnyArray, 2> out) const {
    const int sign = problem.direction == Direction::forward ? FFTW_FORWARD : FFTW_BACKWARD;
    const auto by_kind = [&](auto* c2c, auto* r2c, auto* c2r, auto... arguments) {
      if (problem.kind == Kind::c2c) return c2c(arguments..., sign, FFTW_ESTIMATE);
      return problem.kind == Kind::r2c ? r2c(arguments..., FFTW_ESTIMATE) : c2r(arguments..., FFTW_ESTIMATE);
    };
    const auto split = [&](auto* c2c, auto* r2c, auto* c2r, auto... shape) {
      if (problem.kind == Kind::c2c) return c2c(shape..., in[0], in[1], out[0], out[1], FFTW_ESTIMATE);
      if (problem.kind == Kind::r2c) return r2c(shape..., in[0], out[0], out[1], FFTW_ESTIMATE);
      return c2r(shape..., in[0], in[1], out[0], FFTW_ESTIMATE);
    };
    const int rank = std::ssize(lengths_);
    const int loops = std::ssize(problem.loops);
    const int* n = lengths_.data();
    const auto narrow = dimensions<hipfftw_iodim>();
    const auto wide = dimensions<hipfftw_iodim64>();
    if (problem.kind == Kind::r2r) return plan_r2r(fftw, in[0], out[0]);
#define KINDS(before, after) \
  FFTW(fftw, before##dft##after), FFTW(fftw, before##dft_r2c##after), FFTW(fftw, before##dft_c2r##after)
    switch (interface) {
      case Interface::basic:
        if (rank == 1) return by_kind(KINDS(plan_, _1d), n[0], in[0], out[0]);
        if (rank == 2) return by_kind(KINDS(plan_, _2d), n[0], n[1], in[0], out[0]);
        if (rank == 3) return by_kind(KINDS(plan_, _3d), n[0], n[1], n[2], in[0], out[0]);
        return by_kind(KINDS(plan_, ), rank, n, in[0], out[0]);
      case Interface::many:
        return by_kind(KINDS(plan_many_, ), rank, n, narrow[rank].n, in[0], sides_[0].extents(), sides_[0].stride,
                       narrow[rank].is, out[0], sides_[1].extents(), sides_[1].stride, narrow[rank].os);
      case Interface::guru:
        return by_kind(KINDS(plan_guru_, ), rank, narrow.data(), loops, narrow.data() + rank, in[0], out[0]);
      case Interface::guru64:
        return by_kind(KINDS(plan_guru64_, ), rank, wide.data(), loops, wide.data() + rank, in[0], out[0]);
      case Interface::split: return split(KINDS(plan_guru_split_, ), rank, narrow.data(), loops, narrow.data() + rank);
      default: return split(KINDS(plan_guru64_split_, ), rank, wide.data(), loops, wide.data() + rank);
    }
#undef KINDS
  }

  template <class Real>
  void execute(const Fftw<Real>& fftw, auto plan, std::array<AnyArray, 2> in, std::array<AnyArray, 2> out) const {
    if (interface >= Interface::split) {
      if (problem.kind == Kind::c2c) FFTW(fftw, execute_split_dft)(plan, in[0], in[1], out[0], out[1]);
      if (problem.kind == Kind::r2c) FFTW(fftw, execute_split_dft_r2c)(plan, in[0], out[0], out[1]);
      if (problem.kind == Kind::c2r) FFTW(fftw, execute_split_dft_c2r)(plan, in[0], in[1], out[0]);
    } else {
      if (problem.kind == Kind::c2c) FFTW(fftw, execute_dft)(plan, in[0], out[0]);
      if (problem.kind == Kind::r2c) FFTW(fftw, execute_dft_r2c)(plan, in[0], out[0]);
      if (problem.kind == Kind::c2r) FFTW(fftw, execute_dft_c2r)(plan, in[0], out[0]);
      if (problem.kind == Kind::r2r) FFTW(fftw, execute_r2r)(plan, in[0], out[0]);
    }
  }

  Interface interface;
  /// Where the arguments put the elements. Its bases mean nothing.
  Problem problem;

 private:
  struct Embedding {
    std::vector<int> embed;
    int stride = 1;

    [[nodiscard]] const int* extents() const { return embed.empty() ? nullptr : embed.data(); }
  };

  template <class Real>
  [[nodiscard]] typename Fftw<Real>::Plan plan_r2r(const Fftw<Real>& fftw, AnyArray in, AnyArray out) const {
    const int rank = std::ssize(lengths_);
    const int loops = std::ssize(problem.loops);
    const int* n = lengths_.data();
    const hipfftw_r2r_kind* kind = kinds_.data();
    const auto narrow = dimensions<hipfftw_iodim>();
    const auto wide = dimensions<hipfftw_iodim64>();
    switch (interface) {
      case Interface::basic:
        if (rank == 1) return FFTW(fftw, plan_r2r_1d)(n[0], in, out, kind[0], FFTW_ESTIMATE);
        if (rank == 2) return FFTW(fftw, plan_r2r_2d)(n[0], n[1], in, out, kind[0], kind[1], FFTW_ESTIMATE);
        if (rank == 3)
          return FFTW(fftw, plan_r2r_3d)(n[0], n[1], n[2], in, out, kind[0], kind[1], kind[2], FFTW_ESTIMATE);
        return FFTW(fftw, plan_r2r)(rank, n, in, out, kind, FFTW_ESTIMATE);
      case Interface::many:
        return FFTW(fftw, plan_many_r2r)(rank, n, narrow[rank].n, in, sides_[0].extents(), sides_[0].stride,
                                         narrow[rank].is, out, sides_[1].extents(), sides_[1].stride, narrow[rank].os,
                                         kind, FFTW_ESTIMATE);
      case Interface::guru:
        return FFTW(fftw, plan_guru_r2r)(rank, narrow.data(), loops, narrow.data() + rank, in, out, kind,
                                         FFTW_ESTIMATE);
      default:
        return FFTW(fftw, plan_guru64_r2r)(rank, wide.data(), loops, wide.data() + rank, in, out, kind, FFTW_ESTIMATE);
    }
  }

  int pick(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  static int64_t& stride_of(Axis& axis, Side side) {
    return side == Side::input ? axis.input_stride : axis.output_stride;
  }

  /// Row-major arrays within larger ones. In place, FFTW is sure to plan only for the default extents.
  void embed() {
    const bool free = interface == Interface::many && !in_place();
    problem.loops = {{interface == Interface::many ? pick(1, 4) : 1}};
    for (const Side side : {Side::input, Side::output}) {
      const Array array = array_of(problem, side);
      const bool is_padded = in_place() && array.real && is_halved(problem.kind);
      Embedding& embedding = sides_[static_cast<int>(side)];
      if (free && pick(0, 1)) embedding.embed = lengths_;
      if (free) embedding.stride = pick(1, 3);
      int64_t stride = embedding.stride;
      for (int d = std::ssize(lengths_) - 1; d >= 0; --d) {
        stride_of(problem.axes[d], side) = stride;
        int extent = array.extents[d].length;
        if (!embedding.embed.empty()) extent = embedding.embed[d] = extent + pick(0, 2);
        const bool padded = is_padded && d + 1 == std::ssize(lengths_);
        stride *= padded ? 2 * (extent / 2 + 1) : extent;
      }
      stride_of(problem.loops[0], side) = stride * (is_padded && lengths_.empty() ? 2 : 1);
    }
  }

  /// Axes and loops in any order, with gaps, and either way round.
  void scatter() {
    for (int count = pick(0, 3); count > 0; --count) problem.loops.push_back({pick(1, 4)});
    std::vector<std::size_t> order(lengths_.size() + problem.loops.size());
    std::iota(order.begin(), order.end(), 0);
    const auto dimension = [&](std::size_t d) -> Axis& {
      return d < lengths_.size() ? problem.axes[d] : problem.loops[d - lengths_.size()];
    };
    for (const Side side : {Side::input, Side::output}) {
      const Array array = array_of(problem, side);
      std::ranges::shuffle(order, random_);
      int64_t stride = pick(1, 2);
      for (const std::size_t d : order) {
        stride_of(dimension(d), side) = pick(0, 3) ? stride : -stride;
        stride *= array.extents[d].length + pick(0, 1);
      }
    }
    if (is_halved(problem.kind) || pick(0, 1)) return;
    for (const std::size_t d : order) dimension(d).output_stride = dimension(d).input_stride;
  }

  template <class Dimension>
  [[nodiscard]] std::vector<Dimension> dimensions() const {
    std::vector<Dimension> all;
    for (const auto* list : {&problem.axes, &problem.loops}) {
      for (const Axis& axis : *list) all.push_back({int(axis.length), int(axis.input_stride), int(axis.output_stride)});
    }
    return all;
  }

  std::mt19937 random_;
  std::vector<int> lengths_;
  std::vector<hipfftw_r2r_kind> kinds_;
  Embedding sides_[2];
};

}  // namespace skipper::test
