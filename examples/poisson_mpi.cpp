// Solves Poisson's equation ∇²u = f in a periodic cube that is spread over MPI ranks, on their GPUs or CPUs.
//   mpicxx -std=c++20 poisson_mpi.cpp $(pkg-config --cflags --libs hipfft) -o poisson_mpi
//   mpirun -np 4 ./poisson_mpi [POINTS-PER-SIDE]
#include <hip/hip_runtime_api.h>
#include <mpi.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <skipper/skipper.hpp>

namespace {

using std::int64_t;

void check(hipError_t status) {
  if (status != hipSuccess) throw std::runtime_error(hipGetErrorString(status));
}

/// The values of one brick, on the host and on the device.
template <class T>
class Field {
 public:
  explicit Field(const skipper::Brick& brick) : brick_(brick), host_(brick.count()) {
    check(hipMalloc(&device_, bytes()));
  }
  Field(const Field&) = delete;
  ~Field() { static_cast<void>(hipFree(device_)); }

  [[nodiscard]] void* device() const { return device_; }

  /// Calls change(value, i, j, k) for each value. A real solver would do this in a kernel.
  void update(const auto& change) {
    check(hipMemcpy(host_.data(), device_, bytes(), hipMemcpyDeviceToHost));
    T* value = host_.data();
    for (int64_t i = brick_.lower[0]; i < brick_.upper[0]; ++i) {
      for (int64_t j = brick_.lower[1]; j < brick_.upper[1]; ++j) {
        for (int64_t k = brick_.lower[2]; k < brick_.upper[2]; ++k) change(*value++, i, j, k);
      }
    }
    check(hipMemcpy(device_, host_.data(), bytes(), hipMemcpyHostToDevice));
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return host_.size() * sizeof(T); }

  skipper::Brick brick_;
  std::vector<T> host_;
  void* device_ = nullptr;
};

/// The largest error on this rank, for u = exp(sin x) sin 2y cos 3z on [0, 2π)³.
double solve(int64_t n, MPI_Comm world, int ranks, int rank) {
  // The spectrum stays in the pencils where the forward transform ends, which saves an exchange each way.
  const skipper::Brick points = skipper::pencil({n, n, n}, 2, ranks, rank);
  const skipper::Brick modes = skipper::pencil({n, n, n / 2 + 1}, 0, ranks, rank);
  const auto communicator = skipper::Communicator::mpi(&world);
  const auto problem = [n](skipper::Kind kind) { return skipper::packed(kind, skipper::Precision::f64, {n, n, n}); };
  const skipper::DistributedPlan forward(problem(skipper::Kind::r2c), {{points}, {modes}, communicator});
  const skipper::DistributedPlan inverse(problem(skipper::Kind::c2r), {{modes}, {points}, communicator});

  const double h = 2 * std::numbers::pi / n;
  const auto exact = [h](int64_t i, int64_t j, int64_t k) {
    return std::exp(std::sin(i * h)) * std::sin(2 * j * h) * std::cos(3 * k * h);
  };
  Field<double> field(points);
  Field<std::complex<double>> spectrum(modes);
  field.update([&](double& f, int64_t i, int64_t j, int64_t k) {
    f = (std::pow(std::cos(i * h), 2) - std::sin(i * h) - 4 - 9) * exact(i, j, k);
  });

  forward.execute({field.device()}, {spectrum.device()});
  spectrum.update([n](std::complex<double>& mode, int64_t i, int64_t j, int64_t k) {
    const auto squared = [n](int64_t index) { return std::pow(std::min(index, n - index), 2); };
    const double wavenumber_squared = squared(i) + squared(j) + squared(k);
    mode *= wavenumber_squared == 0 ? 0 : -1 / (wavenumber_squared * n * n * n);
  });
  inverse.execute({spectrum.device()}, {field.device()});

  double error = 0;
  field.update([&](double u, int64_t i, int64_t j, int64_t k) {
    error = std::max(error, std::isnan(u) ? INFINITY : std::abs(u - exact(i, j, k)));
  });
  return error;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0;
  int rank = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int64_t n = argc > 1 ? std::atoi(argv[1]) : 64;
  double error = 0;
  try {
    int devices = 0;
    check(hipGetDeviceCount(&devices));
    check(hipSetDevice(rank % devices));
    error = solve(n, MPI_COMM_WORLD, ranks, rank);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "rank %d: %s\n", rank, failure.what());
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0)
    std::printf("%d points a side on %d ranks: the largest error is %.1e\n", static_cast<int>(n), ranks, error);
  MPI_Finalize();
  return error < 1e-12 ? 0 : 1;
}
