// Scenarios through the C interfaces.
#pragma once

#include <rocfft/rocfft.h>

#include "scenario.hpp"

/// Success is 0 in all three interfaces.
#define EXPECT_OK(call) EXPECT_EQ(call, 0) << skipper_last_error()

namespace skipper::test {

/// Whether a call gave `expected`, and skipper_last_error() has `words` in it.
inline testing::AssertionResult gives(int expected, int status, std::string_view words) {
  const bool named = std::string_view(skipper_last_error()).find(words) != std::string_view::npos;
  return testing::AssertionResult(status == expected && named) << "status " << status << ": " << skipper_last_error();
}

/// A rank's part of a scenario, as a plan with fields. A side that has no elements here gets no field.
class RocfftPlan {
 public:
  /// `communicator` points to an MPI_Comm. `fields` stand in for the scenario's bricks.
  explicit RocfftPlan(const Scenario& scenario, int rank = 0, void* communicator = nullptr,
                      const Distribution* fields = nullptr)
      : scenario_(scenario), rank_(rank) {
    const Problem& problem = scenario.problem;
    rocfft_plan_description description = nullptr;
    EXPECT_OK(rocfft_plan_description_create(&description));
    EXPECT_OK(
        rocfft_plan_description_set_comm(description, communicator ? rocfft_comm_mpi : rocfft_comm_none, communicator));
    if (!fields) fields = &scenario.bricks[rank];
    add_field(description, fields->input, rocfft_plan_description_add_infield);
    add_field(description, fields->output, rocfft_plan_description_add_outfield);
    const auto type = problem.kind == Kind::r2c                 ? rocfft_transform_type_real_forward
                      : problem.kind == Kind::c2r               ? rocfft_transform_type_real_inverse
                      : problem.direction == Direction::inverse ? rocfft_transform_type_complex_inverse
                                                                : rocfft_transform_type_complex_forward;
    std::vector<size_t> lengths;
    for (const Axis& axis : problem.axes) lengths.insert(lengths.begin(), axis.length);
    status = rocfft_plan_create(
        &handle, problem.placement == Placement::in_place ? rocfft_placement_inplace : rocfft_placement_notinplace,
        type, problem.precision == Precision::f64 ? rocfft_precision_double : rocfft_precision_single, lengths.size(),
        lengths.data(), problem.loops[0].length, description);
    rocfft_plan_description_destroy(description);
  }
  RocfftPlan(const RocfftPlan&) = delete;
  ~RocfftPlan() {
    if (handle) rocfft_plan_destroy(handle);
  }

  rocfft_status execute(const std::vector<Arrays<const void>>& input, const std::vector<Arrays<void>>& output,
                        rocfft_execution_info info = nullptr) const {
    const auto pointers = [](const auto& bricks) {
      std::vector<void*> list;
      for (const auto& arrays : bricks) {
        if (arrays.data) list.push_back(const_cast<void*>(static_cast<const void*>(arrays.data)));
      }
      return list;
    };
    return rocfft_execute(handle, pointers(input).data(), pointers(output).data(), info);
  }

  [[nodiscard]] testing::AssertionResult computes(rocfft_execution_info info = nullptr) const {
    if (!handle) return testing::AssertionFailure() << skipper_last_error();
    return test::computes(scenario_, rank_,
                          [&](const auto& input, const auto& output) { EXPECT_OK(execute(input, output, info)); });
  }

  rocfft_plan handle = nullptr;
  rocfft_status status;

 private:
  static void add_field(rocfft_plan_description description, const std::vector<Brick>& bricks, auto add) {
    if (bricks.empty() || bricks[0].count() == 0) return;
    const auto fastest_first = [](const std::vector<int64_t>& values) {
      return std::vector<size_t>(values.rbegin(), values.rend());
    };
    rocfft_field field = nullptr;
    EXPECT_OK(rocfft_field_create(&field));
    for (const Brick& box : bricks) {
      rocfft_brick brick = nullptr;
      EXPECT_OK(rocfft_brick_create(&brick, fastest_first(box.lower).data(), fastest_first(box.upper).data(),
                                    fastest_first(strides_of(box)).data(), box.lower.size(), box.device.value_or(0)));
      EXPECT_OK(rocfft_field_add_brick(field, brick));
      EXPECT_OK(rocfft_brick_destroy(brick));
    }
    EXPECT_OK(add(description, field));
    EXPECT_OK(rocfft_field_destroy(field));
  }

  const Scenario& scenario_;
  int rank_;
};

}  // namespace skipper::test
