// ducc0 as a library that `skipper bench` can open. build_peers.sh compiles it; it is part of no product.
#include <omp.h>

#include <ducc0/fft/fft.h>
#include <ducc0/fft/fftnd_impl.h>
#include <algorithm>

#include "skipper/problem.hpp"

namespace {

using namespace skipper;

/// Threads of its own would have to share the cores with OpenMP's, which spin after each of the other contenders.
class OpenMpPool final : public ducc0::detail_threading::thread_pool {
 public:
  [[nodiscard]] std::size_t nthreads() const override { return omp_get_max_threads(); }
  [[nodiscard]] std::size_t adjust_nthreads(std::size_t wanted) const override {
    return omp_in_parallel() ? 1 : std::clamp<std::size_t>(wanted, 1, nthreads());
  }
  void submit(std::function<void()> work) override { work(); }
  void parallel_for(std::size_t count, std::function<void(std::size_t)> work) override {
#pragma omp parallel for
    for (std::size_t index = 0; index < count; ++index) work(index);
  }
};

template <class Element>
ducc0::vfmav<Element> view_of(const Problem& problem, void* data, int64_t Axis::* stride, bool is_halved) {
  ducc0::fmav_info::shape_t shape;
  ducc0::fmav_info::stride_t strides;
  for (const auto* list : {&problem.loops, &problem.axes}) {
    for (const Axis& axis : *list) {
      shape.push_back(axis.length);
      strides.push_back(axis.*stride);
    }
  }
  if (is_halved) shape.back() = shape.back() / 2 + 1;
  return {static_cast<Element*>(data), shape, strides};
}

template <class Real>
std::function<void()> plan(const Problem& problem, void* input, void* output) {
  ducc0::fmav_info::shape_t axes;
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) axes.push_back(problem.loops.size() + axis);
  const auto reals = view_of<Real>(problem, input, &Axis::input_stride, false);
  const auto real_results = view_of<Real>(problem, output, &Axis::output_stride, false);
  const auto values = view_of<std::complex<Real>>(problem, input, &Axis::input_stride, problem.kind == Kind::c2r);
  const auto results = view_of<std::complex<Real>>(problem, output, &Axis::output_stride, problem.kind == Kind::r2c);
  const std::size_t threads = omp_get_max_threads();
  const bool forward = problem.direction == Direction::forward;
  if (problem.kind == Kind::c2c) return [=] { ducc0::c2c(values, results, axes, forward, Real(1), threads); };
  if (problem.kind == Kind::r2c) return [=] { ducc0::r2c(reals, results, axes, true, Real(1), threads); };
  // As FFTW, it may overwrite the input.
  if (problem.kind == Kind::c2r) return [=] { ducc0::c2r_mut(values, real_results, axes, false, Real(1), threads); };
  const Basis basis = problem.axes[0].basis;
  if (basis > Basis::dst4 || std::ranges::count(problem.axes, basis, &Axis::basis) < std::ssize(axes)) return {};
  const auto transform = basis < Basis::dst1 ? ducc0::dct<Real> : ducc0::dst<Real>;
  return [=] { transform(reals, real_results, axes, 1 + static_cast<int>(basis) % 4, 1, false, threads); };
}

}  // namespace

/// Leaves `run` empty if ducc0 has no such transform.
extern "C" void skipper_ducc_plan(const Problem& problem, void* input, void* output, std::function<void()>& run) {
  static OpenMpPool pool;
  run =
      problem.precision == Precision::f32 ? plan<float>(problem, input, output) : plan<double>(problem, input, output);
  if (run) {
    run = [transform = run] {
      const ducc0::detail_threading::ScopedUseThreadPool use(pool);
      transform();
    };
  }
}

extern "C" const char skipper_ducc_version[] = DUCC_VERSION;
