// Solves ∇²p = f on the cells of a box with unit spacing. Along z the walls hold p at 0, along y they hold its slope
// at 0, and x is periodic. With the right basis on each axis, the 7-point Laplacian is diagonal.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <random>
#include <skipper/skipper.hpp>

#include "device_array.hpp"

namespace {

constexpr int nz = 40;
constexpr int ny = 48;
constexpr int nx = 64;
constexpr int cells = nz * ny * nx;

int cell(int z, int y, int x) { return (z * ny + y) * nx + x; }

/// Of the second difference, for a wave with `half_turns` over `n` cells.
double eigenvalue(int half_turns, int n) { return 2 * std::cos(std::numbers::pi * half_turns / n) - 2; }

skipper::Plan plan(skipper::Basis z, skipper::Basis y, skipper::Basis x, double scale) {
  return skipper::Plan(
      skipper::packed({.kind = skipper::Kind::r2r,
                       .precision = skipper::Precision::f64,
                       .axes = {{.length = nz, .basis = z}, {.length = ny, .basis = y}, {.length = nx, .basis = x}},
                       .placement = skipper::Placement::in_place,
                       .scale = scale}));
}

std::vector<double> solve(const std::vector<double>& f) {
  using enum skipper::Basis;
  const DeviceArray<double> source(f);
  plan(dst2, dct2, r2hc, 1).execute_in_place(source.data());

  // A real solver would divide on the device, in a kernel or a store callback.
  std::vector<double> modes = source.to_host();
  for (int i = 0; i < cells; ++i)
    modes[i] /= eigenvalue(i / nx / ny + 1, nz) + eigenvalue(i / nx % ny, ny) + eigenvalue(2 * (i % nx), nx);

  const DeviceArray<double> p(modes);
  plan(dst3, dct3, hc2r, 1.0 / (2 * nz * 2 * ny * nx)).execute_in_place(p.data());
  return p.to_host();
}

/// Beyond a wall lies the mirror image of the last cell: negated along z, and as it is along y.
double laplacian(const std::vector<double>& p, int z, int y, int x) {
  const double centre = p[cell(z, y, x)];
  double sum = -6 * centre;
  for (const int step : {-1, 1}) {
    sum += z + step < 0 || z + step == nz ? -centre : p[cell(z + step, y, x)];
    sum += y + step < 0 || y + step == ny ? centre : p[cell(z, y + step, x)];
    sum += p[cell(z, y, (x + step + nx) % nx)];
  }
  return sum;
}

}  // namespace

int main() try {
  std::mt19937 generator(1);
  std::vector<double> f(cells);
  for (double& value : f) value = std::normal_distribution<>()(generator);
  const std::vector<double> p = solve(f);

  double squares = 0;
  for (int i = 0; i < cells; ++i) squares += std::pow(laplacian(p, i / nx / ny, i / nx % ny, i % nx) - f[i], 2);
  const double residual = std::sqrt(squares / cells);
  std::printf("Residual on %dx%dx%d cells: %.1e\n", nz, ny, nx, residual);
  return residual < 1e-13 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
