#include "base/fftw.hpp"

#include <array>
#include <mutex>

#include "base/sizes.hpp"
#include "infra/fail.hpp"

namespace skipper::tools {
namespace {

// Only fftw_execute is thread-safe.
std::mutex planner_mutex;

const Library& long_double_fftw() {
  static const Library library{"libfftw3l.so.3"};
  if (!library) {
    fail(Cause::unsupported,
         "results are checked against long-double FFTW, but libfftw3l.so.3 was not found: install libfftw3-long3");
  }
  return library;
}

/// An fftw_iodim64.
using Dimension = std::array<std::ptrdiff_t, 3>;

std::vector<Dimension> dimensions_of(const std::vector<Axis>& axes) {
  std::vector<Dimension> dimensions(axes.size());
  std::ranges::transform(axes, dimensions.begin(), [](const Axis& axis) {
    return Dimension{axis.length, axis.input_stride, axis.output_stride};
  });
  return dimensions;
}

/// The fftw_r2r_kind of each axis.
std::vector<int> r2r_kinds_of(const std::vector<Axis>& axes) {
  constexpr std::array by_basis{3, 5, 4, 6, 7, 9, 8, 10, 0, 1, 2};
  std::vector<int> kinds(axes.size());
  std::ranges::transform(axes, kinds.begin(), [&](const Axis& axis) { return by_basis[static_cast<int>(axis.basis)]; });
  return kinds;
}

}  // namespace

FftwPlan::FftwPlan(const Library& library, const std::string& prefix, const Problem& problem, void* input, void* output,
                   Effort effort)
    : execute_(library.find<void(void*)>(prefix + "_execute")) {
  const auto destroy = library.find<void(void*)>(prefix + "_destroy_plan");
  const auto make = [&](const char* name, auto... last) {
    using Planner = void*(int, const Dimension*, int, const Dimension*, void*, void*, decltype(last)..., unsigned);
    const std::scoped_lock lock(planner_mutex);
    return library.find<Planner>(prefix + name)(problem.axes.size(), dimensions_of(problem.axes).data(),
                                                problem.loops.size(), dimensions_of(problem.loops).data(), input,
                                                output, last..., effort);
  };
  void* plan = nullptr;
  if (problem.kind == Kind::c2c) plan = make("_plan_guru64_dft", is_inverse(problem) ? 1 : -1);
  if (problem.kind == Kind::r2c) plan = make("_plan_guru64_dft_r2c");
  if (problem.kind == Kind::c2r) plan = make("_plan_guru64_dft_c2r");
  if (problem.kind == Kind::r2r) plan = make("_plan_guru64_r2r", r2r_kinds_of(problem.axes).data());
  if (plan == nullptr) fail(Cause::unsupported, "it has no plan for this problem");
  plan_.reset(plan, [destroy](void* done) {
    const std::scoped_lock lock(planner_mutex);
    destroy(done);
  });
}

void require_reference() { long_double_fftw(); }

Values reference_transform(const Problem& problem, Values input) {
  Problem dense = packed(problem.kind, Precision::f64, lengths_of(problem));
  const int64_t input_count = array_of(dense, Side::input).count();
  const int64_t output_count = array_of(dense, Side::output).count();
  const int64_t batch = std::ssize(input) / input_count;
  dense.direction = problem.direction;
  for (std::size_t axis = 0; axis < dense.axes.size(); ++axis) dense.axes[axis].basis = problem.axes[axis].basis;
  dense.loops = {{batch, input_count, output_count}};
  // A real side uses every other scalar of its Values.
  for (std::vector<Axis>* axes : {&dense.axes, &dense.loops}) {
    for (Axis& axis : *axes) {
      if (is_real(problem.kind, Side::input)) axis.input_stride *= 2;
      if (is_real(problem.kind, Side::output)) axis.output_stride *= 2;
    }
  }
  Values output(batch * output_count);
  FftwPlan(long_double_fftw(), "fftwl", dense, input.data(), output.data(), FftwPlan::estimate).execute();
  return output;
}

}  // namespace skipper::tools
