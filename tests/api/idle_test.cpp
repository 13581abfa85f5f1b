// Cached plans in the account of idle memory.
#include "api/idle.hpp"

#include <list>

#include "driver/samples.hpp"

namespace skipper::test {
namespace {

using internal::CachedPlan;

const Options on_the_cpu{.backend = Backend::cpu};

Problem of_length(std::int64_t length) { return packed(Kind::c2c, Precision::f64, {length}); }

bool transforms_ones(const Plan& plan) {
  const std::vector<std::complex<double>> ones(plan.problem().axes[0].length, 1);
  std::vector<std::complex<double>> spectrum(ones.size());
  plan.execute(ones, spectrum);
  return std::abs(spectrum[0] - static_cast<double>(ones.size())) < 1e-6;
}

TEST(CachedPlans, StayUnderTheirCapAndAreMadeAgainWhenWanted) {
  const Setting cap("SKIPPER_IDLE_PLAN_BYTES", "8000000");
  internal::release_idle_memory();
  std::list<CachedPlan> plans;
  for (int count = 0; count < 40; ++count) plans.emplace_back(of_length(10007 + 17 * count), on_the_cpu);
  EXPECT_GT(internal::idle_bytes(), 4'000'000);
  EXPECT_LT(internal::idle_bytes(), 12'000'000);
  for (const CachedPlan& cached : plans) EXPECT_TRUE(transforms_ones(*cached.plan()));
  internal::release_idle_memory();
  EXPECT_EQ(internal::idle_bytes(), 0);
  EXPECT_TRUE(transforms_ones(*plans.front().plan()));
}

TEST(CachedPlans, OfWhichTheLatestTwoAreKeptWhateverTheirSize) {
  const Setting cap("SKIPPER_IDLE_PLAN_BYTES", "0");
  // A plan holds its callbacks, so their count tells how many plans there are.
  const auto token = std::make_shared<int>();
  const Options counted{.backend = Backend::cpu, .load = [token](const void*, std::size_t) { return 1.0; }};
  std::list<CachedPlan> plans;
  const long before = token.use_count();
  for (int length = 5; length < 10; ++length) plans.emplace_back(of_length(length), counted);
  EXPECT_EQ(token.use_count() - before, std::ssize(plans) + 2);
  plans.clear();
  EXPECT_EQ(token.use_count(), before);
}

}  // namespace
}  // namespace skipper::test
