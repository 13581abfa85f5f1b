// Distributed problems with their data, checked against the single-device result.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "api/internal.hpp"

namespace skipper::test {

struct World {
  int rank = 0;
  int ranks = 1;
  Communicator communicator{};
};

/// Every rank holds the same one.
struct Scenario {
  Problem problem;
  Options options{};
  /// By rank. Bricks name all their dimensions.
  std::vector<Distribution> bricks{};
};

/// The loops and then the axes.
std::vector<int64_t> extents_of(const Problem& problem, Side side);

/// Its own, or packed ones.
std::vector<int64_t> strides_of(const Brick& brick);

/// One rank with `count` slabs a side, dealt out to the devices.
Scenario slabs_on_devices(const std::string& text, int count, int input_cut, int output_cut);

/// One brick a side for each rank.
Scenario scenario_of(const std::string& text, int ranks,
                     const std::function<Brick(const std::vector<int64_t>&, int)>& input,
                     const std::function<Brick(const std::vector<int64_t>&, int)>& output);

/// Any kind, shape, tiling, owners and strides.
Scenario random_scenario(std::uint64_t seed, int ranks, int devices);

using Execute = std::function<void(const std::vector<Arrays<const void>>&, const std::vector<Arrays<void>>&)>;

/// Whether `execute`, given this rank's bricks in device memory, computes what one device does and writes nowhere else.
testing::AssertionResult computes(const Scenario& scenario, int rank, const Execute& execute);
/// The same through a DistributedPlan, which is run twice.
testing::AssertionResult computes(const Scenario& scenario, const World& world = {});

/// Runs seeded scenarios, with exchanges in one round and in many, staged and not. SKIPPER_TEST_SEEDS overrides
/// `count`.
void expect_random_scenarios_right(const World& world, int count);

testing::AssertionResult throws(Cause cause, std::string_view words, const std::function<void()>& action);

}  // namespace skipper::test
