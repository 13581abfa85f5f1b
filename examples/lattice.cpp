// The 4D transform of a lattice field whose 12 components, 4 spins by 3 colours, lie together at each site.
// It is one plan, in place: the components are a loop with stride 1.
#include <cmath>
#include <complex>
#include <cstdio>
#include <numbers>
#include <skipper/skipper.hpp>

#include "device_array.hpp"

namespace {

constexpr int n = 32;
constexpr int sites = n * n * n * n;
constexpr int components = 12;

/// The coordinate of `site` along the axis whose neighbours are `step` sites apart.
int coordinate(int site, int step) { return site / step % n; }

/// Each component is a plane wave with a momentum of its own, given here as a site.
int momentum(int component) { return (component + 1) * 77'777 % sites; }

std::vector<std::complex<float>> plane_waves() {
  std::vector<std::complex<float>> roots(n);
  for (int j = 0; j < n; ++j) roots[j] = std::polar(1.0, 2 * std::numbers::pi * j / n);
  std::vector<std::complex<float>> field(std::size_t{sites} * components);
  for (int i = 0; i < sites * components; ++i) {
    int phase = 0;
    for (int step = 1; step < sites; step *= n)
      phase += coordinate(i / components, step) * coordinate(momentum(i % components), step);
    field[i] = roots[phase % n];
  }
  return field;
}

}  // namespace

int main() try {
  skipper::Problem problem{.loops = {{.length = components, .input_stride = 1, .output_stride = 1}},
                           .placement = skipper::Placement::in_place,
                           .scale = 1.0 / sites};
  for (std::int64_t stride = sites / n * components; stride >= components; stride /= n)
    problem.axes.push_back({.length = n, .input_stride = stride, .output_stride = stride});
  const skipper::Plan plan(problem);
  std::printf("%s", plan.explain().c_str());

  const DeviceArray<std::complex<float>> field(plane_waves());
  plan.execute_in_place(field.data());

  // Each component must be 1 at its momentum, and 0 elsewhere.
  std::vector<std::complex<float>> rest = field.to_host();
  for (int component = 0; component < components; ++component) rest[momentum(component) * components + component] -= 1;
  double squares = 0;
  for (const std::complex<float> value : rest) squares += std::norm(value);
  const double error = std::sqrt(squares / components);
  std::printf("Relative error: %.1e\n", error);
  return error < 5e-7 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
