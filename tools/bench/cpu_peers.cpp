// FFTW, ducc0, and MKL through its FFTW interface, on as many OpenMP threads as we have.
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "base/fftw.hpp"
#include "base/sizes.hpp"
#include "bench/contender.hpp"
#include "infra/fail.hpp"

namespace skipper::tools {
namespace {

/// Where the element with all indices 0 lies.
std::byte* origin_of(const Problem& problem, const Buffers& buffers, Side side) {
  if (problem.precision == Precision::f16 || has_planar_side(problem) || problem.scale != 1) {
    fail(Cause::unsupported, "it is not run on half, planar or scaled problems");
  }
  const Array array = array_of(problem, side);
  return (side == Side::input ? buffers.input : buffers.output) +
         array.offset * array.element_scalars() * scalar_bytes(problem.precision);
}

double best_seconds(const FftwPlan& plan) {
  double best = INFINITY;
  for (int round = 0; round < 20; ++round) {
    const double start = omp_get_wtime();
    for (int run = 0; run < 10; ++run) plan.execute();
    best = std::min(best, omp_get_wtime() - start);
  }
  return best;
}

MakeContender guru_maker(const Library& single_library, const Library& double_library) {
  single_library.find<int()>("fftwf_init_threads")();
  double_library.find<int()>("fftw_init_threads")();
  return [=](const Problem& problem, const Buffers& buffers) -> Contender {
    const bool single = problem.precision == Precision::f32;
    const Library& library = single ? single_library : double_library;
    const std::string prefix = single ? "fftwf" : "fftw";
    const auto planned = [&](int threads) {
      library.find<void(int)>(prefix + "_plan_with_nthreads")(threads);
      return FftwPlan(library, prefix, problem, origin_of(problem, buffers, Side::input),
                      origin_of(problem, buffers, Side::output), FftwPlan::measure);
    };
    FftwPlan plan = planned(omp_get_max_threads());
    // FFTW gives threads even to a transform that takes less time than waking them.
    if (omp_get_max_threads() > 1 && whole_count(problem, Side::input) <= 1 << 16) {
      const FftwPlan alone = planned(1);
      if (best_seconds(alone) < best_seconds(plan)) plan = alone;
    }
    return {.run = [plan](std::byte*) { plan.execute(); }, .route = "guru"};
  };
}

}  // namespace

Peer fftw_peer() {
  const Library single_library{"libfftw3f_omp.so.3"};
  const Library double_library{"libfftw3_omp.so.3"};
  if (!single_library || !double_library) {
    return {"FFTW", {}, "libfftw3_omp.so.3 or libfftw3f_omp.so.3 was not found; install libfftw3-dev"};
  }
  return {"FFTW", guru_maker(single_library, double_library),
          fmt::format("{}, planned with FFTW_MEASURE", double_library.find<const char>("fftw_version"))};
}

Peer ducc_peer() {
  const Library library{"libducc_peer.so"};
  if (!library) return {"ducc0", {}, "libducc_peer.so was not found on the library path; make bench-cpu builds it"};
  const auto make = [library](const Problem& problem, const Buffers& buffers) -> Contender {
    std::function<void()> run;
    library.find<void(const Problem&, void*, void*, std::function<void()>&)>("skipper_ducc_plan")(
        problem, origin_of(problem, buffers, Side::input), origin_of(problem, buffers, Side::output), run);
    if (!run) fail(Cause::unsupported, "it has no plan for this problem");
    return {.run = [run](std::byte*) { run(); }};
  };
  return {"ducc0", make, library.find<const char>("skipper_ducc_version")};
}

Peer mkl_peer() {
  // Intel's own OpenMP threads would spin on the cores that ours are timed on.
  setenv("MKL_THREADING_LAYER", "GNU", 0);
  const Library library{"libmkl_rt.so", "libmkl_rt.so.3", "libmkl_rt.so.2"};
  if (!library) return {"MKL", {}, "libmkl_rt.so was not found on the library path"};
  std::array<char, 256> version{};
  library.find<void(char*, int)>("MKL_Get_Version_String")(version.data(), version.size() - 1);
  const std::string text = version.data();
  const auto make = [guru = guru_maker(library, library)](const Problem& problem, const Buffers& buffers) {
    Contender contender = guru(problem, buffers);
    contender.checkable = problem.kind != Kind::c2r;
    return contender;
  };
  return {"MKL", make, text.substr(0, text.find("Product") - 1)};
}

}  // namespace skipper::tools
