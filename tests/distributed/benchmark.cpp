// Times a double complex cube on CPU ranks beside FFTW's MPI transform, with the same layouts, and compares the
// results.
//   mpirun -np 2 mpi_benchmark [LENGTH]
#include <fftw3-mpi.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <functional>
#include <random>

#include "skipper/skipper.hpp"

namespace {

using namespace skipper;
using Values = std::vector<std::complex<double>>;

constexpr int runs = 15;

double on_slowest_rank(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

double milliseconds(const std::function<void()>& run) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  run();
  return on_slowest_rank(1e3 * (MPI_Wtime() - start));
}

double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * usage.ru_maxrss;
}

struct Layouts {
  bool transposed;
  bool in_place;
};

class Cube {
 public:
  explicit Cube(std::int64_t n) : n_(n) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    std::ptrdiff_t columns = 0;
    std::ptrdiff_t first_column = 0;
    const auto room =
        fftw_mpi_local_size_3d_transposed(n, n, n, MPI_COMM_WORLD, &rows_, &first_, &columns, &first_column);
    source_ = input_ = output_ = result_ = Values(std::max<std::ptrdiff_t>(room, 1));
    std::mt19937_64 engine(rank_);
    std::uniform_real_distribution uniform(-0.5, 0.5);
    for (auto& value : source_) value = {uniform(engine), uniform(engine)};
  }

  /// How far planning and executing raise the peak of resident memory, in shares of the data.
  double extra_memory(Layouts layouts) {
    const double before = peak_bytes();
    plan(layouts).execute({input_.data()}, {target(layouts).data()});
    return on_slowest_rank((peak_bytes() - before) / share_bytes());
  }

  bool compare(Layouts layouts) {
    Values& output = target(layouts);
    const DistributedPlan ours = plan(layouts);
    const auto as_fftw = [](Values& values) { return reinterpret_cast<fftw_complex*>(values.data()); };
    const fftw_plan theirs =
        fftw_mpi_plan_dft_3d(n_, n_, n_, as_fftw(input_), as_fftw(output), MPI_COMM_WORLD, FFTW_FORWARD,
                             FFTW_MEASURE | (layouts.transposed ? FFTW_MPI_TRANSPOSED_OUT : 0));
    std::vector<double> times[2];
    for (int run = 0; run < runs; ++run) {
      input_ = source_;
      times[0].push_back(milliseconds([&] { ours.execute({input_.data()}, {output.data()}); }));
      result_ = output;
      input_ = source_;
      times[1].push_back(milliseconds([&] { fftw_execute(theirs); }));
    }
    fftw_destroy_plan(theirs);

    double sums[2]{};
    for (std::int64_t i = 0; i < rows_ * n_ * n_; ++i) {
      sums[0] += std::norm(result_[i] - output[i]);
      sums[1] += std::norm(output[i]);
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    const double difference = std::sqrt(sums[0] / sums[1]);
    const double work = on_slowest_rank(rows_ > 0 ? ours.work_bytes().at(0) / share_bytes() : 0);
    for (auto& list : times) std::ranges::sort(list);
    if (rank_ == 0) {
      fmt::print("{:10} {:12} {:7.1f} {:7.1f} {:7.1f} {:7.1f} {:6.2f} {:6.2f} {:10.1e}\n",
                 layouts.transposed ? "transposed" : "natural", layouts.in_place ? "in place" : "out of place",
                 times[0][0], times[0][runs / 2], times[1][0], times[1][runs / 2], times[1][0] / times[0][0], work,
                 difference);
    }
    return difference < 1e-14;
  }

  [[nodiscard]] int rank() const { return rank_; }

 private:
  [[nodiscard]] double share_bytes() const { return 16.0 * source_.size(); }
  Values& target(Layouts layouts) { return layouts.in_place ? input_ : output_; }

  [[nodiscard]] DistributedPlan plan(Layouts layouts) const {
    const Brick planes{{first_, 0, 0}, {first_ + rows_, n_, n_}};
    const Brick turned{{0, first_, 0}, {n_, first_ + rows_, n_}, {n_, n_ * n_, 1}};
    const MPI_Comm world = MPI_COMM_WORLD;
    return {packed(Kind::c2c, Precision::f64, {n_, n_, n_}, 1,
                   layouts.in_place ? Placement::in_place : Placement::out_of_place),
            {{planes}, {layouts.transposed ? turned : planes}, Communicator::mpi(&world)},
            {.backend = Backend::cpu}};
  }

  std::int64_t n_;
  int rank_ = 0;
  std::ptrdiff_t rows_ = 0;
  std::ptrdiff_t first_ = 0;
  Values source_;
  Values input_;
  Values output_;
  Values result_;
};

}  // namespace

int main(int argc, char** argv) try {
  const int length = argc > 1 ? std::atoi(argv[1]) : 256;
  if (length < 1 || length > 4096) throw std::invalid_argument("the length must be from 1 to 4096");
  MPI_Init(&argc, &argv);
  fftw_mpi_init();
  Cube cube(length);
  const double memory = cube.extra_memory({.transposed = false, .in_place = true});
  if (cube.rank() == 0) {
    fmt::print(
        "c2c f64 {0}x{0}x{0} against {1}, measured. Milliseconds: best and median of {2} runs each, taken in turn.\n"
        "Work is work memory over a rank's data. In place and in natural order, peak memory rose by {3:.2f} of "
        "that.\n\n"
        "output     placement       SkipperFFT            FFTW  ratio   work difference\n",
        length, static_cast<const char*>(fftw_version), runs, memory);
  }
  bool right = true;
  for (const bool transposed : {false, true}) {
    for (const bool in_place : {false, true}) right &= cube.compare({transposed, in_place});
  }
  fftw_mpi_cleanup();
  MPI_Finalize();
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
