#include "gpu/plan/general_choice.hpp"

#include <limits>

#include "infra/fail.hpp"

namespace skipper::gpu {
namespace {

using kernel::EndCode;

constexpr double infinity = std::numeric_limits<double>::infinity();

bool has_code_for(const kernel::GeneralKind& kind, const LoweredPass& lowered, Precision computed) {
  const auto is_rare = [&](End end) { return code_for(lowered.pass, end, computed) == EndCode::rare; };
  const auto has_radix = [&](const kernel::Stage& s) {
    return s.radix <= kind.largest_radix || is_looped_prime(s.radix) || s.sums;
  };
  return kind.real_bytes == scalar_bytes(computed) && std::ranges::all_of(lowered.stages, has_radix) &&
         (kind.has_rare_ends || std::ranges::none_of(both_ends, is_rare));
}

/// A general kernel mostly waits on its own instructions. So its time goes by the values that the busiest thread takes
/// in turn, over the blocks that share an SM, and less by the warps that have work.
double cost_of(const LoweredPass& lowered, const kernel::GeneralKind& kind, int threads, int64_t occupancy,
               const Machine& machine) {
  constexpr int values_to_start = 4;
  constexpr double warps_at_once = 12;
  const int64_t blocks = lowered.pass.tile_count() * lowered.pass.cluster_blocks;
  const auto sharing = static_cast<double>(std::min(occupancy, divide_up(blocks, machine.sm_count)));
  double cost = 0;
  const auto add = [&](int64_t items, int values) {
    cost += (values + values_to_start) * (static_cast<double>(divide_up(items, threads)) / sharing +
                                          static_cast<double>(divide_up(items, machine.warp_threads)) / warps_at_once);
  };
  for (const kernel::Stage& stage : lowered.stages) {
    if (stage.exchanges && stage.butterflies * stage.radix > threads * kind.exchanged_values) return infinity;
    const bool is_end = &stage == &lowered.stages.front() || &stage == &lowered.stages.back();
    add(stage.butterflies, stage.radix * (1 + turns_round(stage) + is_end));
    if (is_looped_prime(stage.radix) && !stage.sums)
      add(stage.butterflies * divide_up(stage.radix / 2, kernel::prime_outputs), stage.radix / 2);
  }
  return cost;
}

}  // namespace

bool is_looped_prime(int radix) { return radix > kernel::largest_unrolled_prime && prime_factors(radix).size() == 1; }

kernel::EndCode code_for(const TiledPass& pass, End end, Precision computed) {
  const Access& access = pass.ends[end];
  const bool is_half = access.precision == Precision::f16 && computed == Precision::f32;
  if (!fits_32_bits(pass) || (access.precision != computed && !is_half)) return EndCode::rare;
  if (access.map) return EndCode::mapped;
  return access.limit || access.hermitian || access.factors ? EndCode::stepped : EndCode::plain;
}

GeneralChoice choose_general(const KernelPlan& plan, int64_t shared_bytes, const Machine& machine) {
  GeneralChoice best;
  double least = infinity;
  for (int number = 0; number < std::ssize(kernel::general_kinds) && best.threads == 0; ++number) {
    const kernel::GeneralKind& kind = kernel::general_kinds[number];
    if (!std::ranges::all_of(plan.passes, [&](auto& pass) { return has_code_for(kind, pass, plan.precision); }))
      continue;
    // With waves of 64, AMD's compiler can use more registers than its largest block may have.
    const int most = std::min({kind.threads, machine.block_threads, machine.warp_threads == 64 ? 512 : 1024});
    for (int threads = machine.warp_threads; threads <= most; threads += machine.warp_threads) {
      const int64_t occupancy = occupancy_of(threads, kind.registers, shared_bytes, machine);
      double cost = 0;
      for (const LoweredPass& lowered : plan.passes) cost += cost_of(lowered, kind, threads, occupancy, machine);
      if (cost < least) least = cost, best = {number, threads};
    }
  }
  if (best.threads == 0 || shared_bytes > machine.block_bytes)
    fail(Cause::unsupported, "a block of this device is too small for a general kernel to stand in for {}",
         plan.name());
  return best;
}

}  // namespace skipper::gpu
