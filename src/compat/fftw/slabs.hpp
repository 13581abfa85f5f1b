// FFTW's MPI plans, as distributed plans over its slabs.
#pragma once

#include <vector>

#include "compat/fftw/blocks.hpp"
#include "compat/fftw/planner.hpp"
#include "skipper/distributed.hpp"

namespace skipper::fftw {

struct SlabRequest {
  Kind kind;
  int rank;
  const std::ptrdiff_t* lengths;
  int64_t howmany;
  int64_t input_block;
  int64_t output_block;
  void* input;
  void* output;
  unsigned flags;
  int sign = FFTW_FORWARD;
  /// For r2r, one for each axis.
  const hipfftw_r2r_kind* bases = nullptr;
  /// A matrix of reals is transposed, and no axis is transformed.
  bool only_transposes = false;
};

Ranks ranks_of(const Communicator& communicator);

/// Throws unless there are that many, each at least 1, and their product with `howmany` is within a problem's limits.
std::vector<int64_t> checked_lengths(int rank, const std::ptrdiff_t* lengths, int64_t howmany);

/// Collective.
std::unique_ptr<AnyPlan> plan_slabs(Planner& planner, const SlabRequest& request, const Communicator& communicator);

}  // namespace skipper::fftw
