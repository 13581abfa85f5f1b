// From a pass to the program of its kernel. Pure functions of plain data.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernel/program.hpp"
#include "model/machine.hpp"
#include "model/schedule.hpp"
#include "model/tuning.hpp"

namespace skipper::gpu {

/// The decisions that make a program, and that change nothing but its speed and rounding.
struct Choice {
  struct Radix {
    int axis;
    int radix;
  };
  /// The digits in the order in which a forward pass transforms them. A real pass takes all of its first axis first.
  std::vector<Radix> order{};
  /// By kernel::End: a stage that only moves values, for when no butterfly would reach device memory in long runs.
  bool copies[2]{};
  /// The most values that a thread of such a stage takes if they go through a map.
  int map_radix = kernel::largest_copy_radix;
  /// In a cluster, the values change blocks between this digit and the next.
  int exchange_after = -1;
  int threads = 0;
  /// How many values a thread loads at once.
  int thread_values = 0;
  /// What a thread may use, which decides how many blocks share a unit.
  int registers = 0;
};

struct Lowered {
  kernel::Program program{};
  std::vector<kernel::Stage> stages{};
  int shared_bytes = 0;
  /// How many blocks a unit should hold, which caps their registers.
  int occupancy = 1;
  /// Bank cycles spent for each one that shared memory needs at the least.
  double bank_cycles = 1;
  /// As a profiler shows it.
  std::string kernel_name{};
};

/// For a specialised kernel.
Choice best_choice(const Pass& pass, Precision computed, const Machine& machine);

/// That one, and then others that are worth timing.
std::vector<Choice> likely_choices(const Pass& pass, Precision computed, const Machine& machine);

/// "b16-a16|a8>/256": axes and radices, the exchange_after, the ends that copy, and threads.
std::string to_string(const Choice& choice);

/// The choice that a general kernel can run.
Choice general_choice(const Pass& pass, const Machine& machine);

Lowered lower(const Pass& pass, const Choice& choice, Precision computed, const Machine& machine);

/// One for each pass, for specialised kernels.
std::vector<Lowered> lower(const Schedule& schedule, const Machine& machine, const Tuning& tuning);

/// The part of `machine` that general kernels can use, and their programs for a schedule that was planned for it.
Machine general_machine(Machine machine);
std::vector<Lowered> lower_for_general_kernels(const Schedule& schedule, const Machine& machine);

/// "16 x 16 x 8, 256 threads, …"
std::string to_string(const Lowered& lowered);

/// The pass's axes and loops as a kernel numbers them: loops from kernel::max_axes on, the tiled ones first.
std::vector<Dimension> kernel_dimensions(const Pass& pass);

inline const Access& access_at(const Pass& pass, kernel::End end) {
  return end == kernel::load_end ? pass.load : pass.store;
}

constexpr int64_t weight_at(const Dimension& dimension, kernel::End end) {
  return end == kernel::load_end ? dimension.load_weight : dimension.store_weight;
}

constexpr int64_t stride_at(const Dimension& dimension, kernel::End end) {
  return end == kernel::load_end ? dimension.load_stride : dimension.store_stride;
}

template <class Int>
kernel::MapBounds<Int> bounds_of(const Map& map) {
  const auto cast = [](int64_t number) { return static_cast<Int>(number); };
  const auto& [real, imaginary] = map.parts;
  return {.first = {cast(real.first), cast(imaginary.first)},
          .begin = {cast(real.begin), cast(imaginary.begin)},
          .count = {cast(real.end - real.begin), cast(imaginary.end - imaginary.begin)},
          .turn = cast(map.turn),
          .turned_first = cast(map.turned_first)};
}

}  // namespace skipper::gpu
