#include "base/fftw.hpp"

#include <mutex>

#include "base/sizes.hpp"
#include "model/fail.hpp"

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

}  // namespace

FftwPlan::FftwPlan(const Library& library, const std::string& prefix, const Problem& problem, void* input, void* output,
                   Effort effort)
    : execute_(library.find<void(void*)>(prefix + "_execute")) {
  static_assert(sizeof(Axis) == 3 * sizeof(std::ptrdiff_t), "an Axis is an fftw_iodim64");
  const auto destroy = library.find<void(void*)>(prefix + "_destroy_plan");
  const auto make = [&](const char* name, auto... last) {
    using Planner = void*(int, const Axis*, int, const Axis*, void*, void*, decltype(last)...);
    const std::scoped_lock lock(planner_mutex);
    return library.find<Planner>(prefix + name)(problem.axes.size(), problem.axes.data(), problem.loops.size(),
                                                problem.loops.data(), input, output, last...);
  };
  void* plan =
      problem.kind == Kind::c2c
          ? make("_plan_guru64_dft", is_inverse(problem) ? 1 : -1, unsigned{effort})
          : make(problem.kind == Kind::r2c ? "_plan_guru64_dft_r2c" : "_plan_guru64_dft_c2r", unsigned{effort});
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
  dense.loops = {{batch, input_count, output_count}};
  // A real side uses every other scalar of its Values.
  for (std::vector<Axis>* axes : {&dense.axes, &dense.loops}) {
    for (Axis& axis : *axes) {
      if (problem.kind == Kind::r2c) axis.input_stride *= 2;
      if (problem.kind == Kind::c2r) axis.output_stride *= 2;
    }
  }
  Values output(batch * output_count);
  FftwPlan(long_double_fftw(), "fftwl", dense, input.data(), output.data(), FftwPlan::estimate).execute();
  return output;
}

}  // namespace skipper::tools
