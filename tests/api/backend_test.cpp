// The choice of the automatic back end, which must never hand a GPU's pointers to another device.
#include <dlfcn.h>

#include "fftw/libraries.hpp"
#include "refusal.hpp"
#include "skipper/skipper.hpp"
#include "support/fresh_process.hpp"

namespace skipper::test {
namespace {

const std::string old_driver = built("lib/old/libamdhip64.so.5");

/// Runs `check` in a process that has these files for drivers; null is what the search finds.
void with_drivers(const char* cuda, const char* hip, const char* status, const std::function<void()>& check) {
  in_fresh_process([&] {
    unsetenv("SKIPPER_BACKEND");
    for (const auto& [variable, value] :
         {std::pair{"SKIPPER_CUDA_DRIVER", cuda}, {"SKIPPER_HIP_DRIVER", hip}, {"SKIPPER_TEST_STATUS", status}}) {
      value ? setenv(variable, value, 1) : unsetenv(variable);
    }
    check();
  });
}

Backend chosen() { return Plan(parse_problem("c2c f32 8")).backend(); }

void expect_refusal(const char* words) {
  EXPECT_TRUE(is_refused(chosen, Cause::unsupported, words));
  EXPECT_EQ(Plan(parse_problem("c2c f32 8"), {.backend = Backend::cpu}).backend(), Backend::cpu);
}

TEST(AutomaticBackEnd, RefusesADriverThatIsTooOld) {
  with_drivers(old_driver.c_str(), "none", nullptr, [] { expect_refusal("driver 525"); });
  with_drivers("none", old_driver.c_str(), nullptr, [] { expect_refusal("ROCm 6"); });
}

TEST(AutomaticBackEnd, RefusesADriverThatDoesNotStart) {
  with_drivers(old_driver.c_str(), "none", "803", [] { expect_refusal("the driver's own words (803)"); });
  with_drivers("none", old_driver.c_str(), "999", [] { expect_refusal("the driver's own words (999)"); });
}

TEST(AutomaticBackEnd, IsTheCpuWhereTheDriversSeeNoGpu) {
  const auto expect_cpu = [] { EXPECT_EQ(chosen(), Backend::cpu); };
  with_drivers(old_driver.c_str(), old_driver.c_str(), "100", expect_cpu);
  with_drivers(old_driver.c_str(), "none", "34", expect_cpu);
}

TEST(AutomaticBackEnd, IsTheRuntimeThatTheProgramHasLoaded) {
  with_drivers(old_driver.c_str(), nullptr, nullptr, [] {
    ASSERT_NE(dlopen(old_driver.c_str(), RTLD_NOW), nullptr);
    expect_refusal("ROCm 6");
  });
}

TEST(AutomaticBackEnd, OfFftwIsNotTheCpuForThePointersOfRocm5) {
  with_drivers("none", nullptr, nullptr, [] {
    ASSERT_NE(dlopen(old_driver.c_str(), RTLD_NOW), nullptr);
    fftw_complex data[8];
    EXPECT_EQ(FFTW(Fftw<double>::ours(), plan_dft_1d)(8, data, data, FFTW_FORWARD, FFTW_ESTIMATE), nullptr);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "ROCm 6", skipper_last_error());
  });
}

}  // namespace
}  // namespace skipper::test
