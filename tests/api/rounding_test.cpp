// Axes so short that they add little or nothing to the error bound.
#include <fmt/core.h>

#include "emulator/emulator.hpp"
#include "support/support.hpp"

namespace skipper::test {
namespace {

std::string repeated(const std::string& item, int count, char separator) {
  return count == 1 ? item : item + separator + repeated(item, count - 1, separator);
}

std::vector<tools::Case> short_axes() {
  std::vector<tools::Case> cases = tools::parse_cases("r2r f64,f32 1x5 batch=300 bases=dht,dht");
  const auto add = [&](const char* kinds, const std::string& length, int rank, const std::string& rest) {
    const std::string text = fmt::format("{} f64,f32 {} batch=300 {}", kinds, repeated(length, rank, 'x'), rest);
    std::ranges::copy(tools::parse_cases(text), std::back_inserter(cases));
  };
  for (const auto& [length, rank] : {std::pair{"1", 5}, {"1", 24}, {"2", 5}, {"3", 3}, {"4", 3}}) {
    const std::string windows = "windows=" + repeated("1", rank, ',');
    add("c2c,r2c,c2r,conv,rconv", length, rank, windows + " scale=0.7");
    for (const char* basis : {"dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4", "r2hc", "hc2r", "dht"}) {
      for (const std::string& extra : {std::string(), windows})
        add("r2r", length, rank, fmt::format("bases={} {}", repeated(basis, rank, ','), extra));
    }
  }
  return cases;
}

TEST(ShortAxes, StayWithinTheBound) { EXPECT_TRUE(all_pass(short_axes(), Planning::quick)); }

TEST(ShortAxes, StayWithinTheBoundInTheEmulator) {
  const UsingRuntime emulated(emulator::runtime(machine_named("sm_90")));
  std::vector<tools::Case> cases = short_axes();
  std::erase_if(cases, [](const tools::Case& test) { return test.problem.axes[0].length > 1; });
  EXPECT_TRUE(all_pass(cases, Planning::quick, "skipper-emulated sm_90"));
}

}  // namespace
}  // namespace skipper::test
