// From the arguments of FFTW's planning functions to a Transform.
#pragma once

#include <atomic>
#include <variant>

#include "compat/fftw/transform.hpp"
#include "compat/fftw/wisdom.hpp"
#include "hipfft/hipfftw.h"

namespace skipper::fftw {

/// One side of the advanced interface.
struct Embedding {
  const int* extents = nullptr;
  int stride = 1;
  int distance = 0;
};

struct Many {
  int rank;
  const int* lengths;
  int count = 1;
  Embedding input{};
  Embedding output{};
};

template <class Dimension>
struct Guru {
  int rank;
  const Dimension* axes;
  int loop_count;
  const Dimension* loops;
};

using Guru32 = Guru<hipfftw_iodim>;
using Guru64 = Guru<hipfftw_iodim64>;

struct Request {
  Kind kind;
  std::variant<Many, Guru32, Guru64> shape;
  Arrays<void> input;
  Arrays<void> output;
  unsigned flags;
  int sign = FFTW_FORWARD;
  /// Of the complex sides.
  Layout layout = Layout::interleaved;
  /// For r2r, one for each axis.
  const hipfftw_r2r_kind* bases = nullptr;
};

/// What FFTW keeps for each precision.
struct Planner {
  Precision precision;
  std::atomic<int> threads = 1;
  /// As many of those as OpenMP can give a processor each. Finding that is a system call.
  std::atomic<int> openmp_threads = 1;
  Wisdom wisdom{precision};
  Mutex mutex{};
  /// Its count of threads is not read.
  internal::Team callback{};

  void set_threads(int count);
  /// For the plans that are made now.
  [[nodiscard]] internal::Team team();
  /// Throws if the flags ask for wisdom, and there is none for that problem.
  void check_wisdom(const std::string& problem, unsigned flags) const;
  [[nodiscard]] std::unique_ptr<Transform> plan(const Request& request);
};

/// These throw unless FFTW has such a value.
void check_flags(unsigned flags);
Direction direction_of(int sign);
Basis basis_for(const hipfftw_r2r_kind& kind);

}  // namespace skipper::fftw
