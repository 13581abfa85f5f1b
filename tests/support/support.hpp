// Helpers that any test may use.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "api/internal.hpp"
#include "verify/verify.hpp"

/// Ends the test as skipped unless SKIPPER_BACKEND, or its default, gives a GPU.
#define SKIP_WITHOUT_GPU()                                             \
  if (skipper::internal::runtime().backend() == skipper::Backend::cpu) \
  GTEST_SKIP() << "there is no GPU, or SKIPPER_BACKEND is cpu"

namespace skipper::test {

/// Makes a runtime the automatic one while it lives.
class UsingRuntime {
 public:
  explicit UsingRuntime(Runtime& runtime) { internal::replace_runtime(&runtime); }
  ~UsingRuntime() { internal::replace_runtime(nullptr); }
  UsingRuntime(const UsingRuntime&) = delete;
  UsingRuntime& operator=(const UsingRuntime&) = delete;
};

/// An H100 with so little on-chip memory and cache that small problems take its clusters and relays.
Machine miniature_gpu();

/// That one for "miniature", and otherwise an architecture's.
Machine machine_named(std::string_view name);

/// What Plan::explain() says of a pass with a cluster, and of one in a relay.
constexpr const char* cluster_mark = " across ";
constexpr const char* relay_mark = "in cache";

std::vector<tools::Outcome> outcomes_of(const std::vector<tools::Case>& cases,
                                        const tools::VerifySettings& settings = {});

/// Whether every case passes on the automatic back end. Otherwise it lists commands that repeat the first few failures,
/// with `program` in place of "skipper".
testing::AssertionResult all_pass(const std::vector<tools::Case>& cases, Planning planning = Planning::automatic,
                                  const std::string& program = "skipper");

}  // namespace skipper::test
