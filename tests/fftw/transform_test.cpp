// The same calls go to libhipfftw and to FFTW, and the results must agree.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <optional>

#include "api/internal.hpp"
#include "scenario.hpp"

namespace skipper::test {
namespace {

/// Nothing is ordinary host memory.
using Place = std::optional<Memory>;

/// Room for a real and an imaginary array, each of which reaches `reach` scalars either way.
template <class Real>
class Arena {
 public:
  Arena(const std::vector<Real>& values, Place place) : host_(values), place_(place) {
    if (!place) return;
    data_ = static_cast<Real*>(internal::runtime().allocate(bytes(), *place));
    copy(data_, host_.data());
  }
  Arena(const Arena&) = delete;
  ~Arena() {
    if (place_) internal::runtime().release(data_, *place_);
  }

  static int64_t origin(std::size_t size, int plane) { return size / 4 * (1 + 2 * plane); }

  [[nodiscard]] std::array<AnyArray, 2> arrays() const {
    return {{{data_ + origin(host_.size(), 0)}, {data_ + origin(host_.size(), 1)}}};
  }

  /// What the host can reach it reads at once, without waiting for the GPU.
  std::vector<Real> values() {
    if (place_ != Memory::device) return {data_, data_ + host_.size()};
    copy(host_.data(), data_);
    return host_;
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return host_.size() * sizeof(Real); }

  void copy(Real* to, const Real* from) const {
    internal::runtime().copy(to, from, bytes(), nullptr);
    internal::runtime().synchronize_stream(nullptr);
  }

  std::vector<Real> host_;
  Place place_;
  Real* data_ = host_.data();
};

/// The places of one side's scalars in an arena.
std::vector<int64_t> places_of(const Problem& problem, Side side, std::size_t size) {
  const Array array = array_of(problem, side);
  std::vector places{Arena<float>::origin(size, 0)};
  if (!array.real) places.push_back(array.planar ? Arena<float>::origin(size, 1) : places[0] + 1);
  for (const Extent& extent : array.extents) {
    const std::size_t count = places.size();
    for (std::size_t i = count; i < count * extent.length; ++i) {
      places.push_back(places[i - count] + extent.stride * array.element_scalars());
    }
  }
  return places;
}

template <class Real>
std::vector<Real> noise_for(const Problem& problem, unsigned seed) {
  const int64_t reach = std::max(array_of(problem, Side::input).end(), array_of(problem, Side::output).end());
  std::vector<Real> values(8 * reach);
  std::minstd_rand random(seed + 1);
  for (Real& value : values) value = static_cast<Real>(random()) / static_cast<Real>(std::minstd_rand::max()) - 0.5;
  return values;
}

/// FFTW's output, in the order of places_of.
template <class Real>
std::vector<Real> reference(const Scenario& given, const std::vector<Real>& values) {
  const auto fftw = Fftw<Real>::theirs();
  const Scenario scenario = given.upright();
  const auto from = places_of(given.problem, Side::input, values.size());
  const auto to = places_of(scenario.problem, Side::input, values.size());
  std::vector<Real> moved = values;
  for (std::size_t i = 0; i < from.size(); ++i) moved[to[i]] = values[from[i]];
  Arena<Real> input(moved, {});
  Arena<Real> separate(values, {});
  // FFTW declines many guru transforms in place, and their layout does not depend on the placement.
  Arena<Real>& output = scenario.in_place() && scenario.interface < Interface::guru ? input : separate;
  const auto plan = scenario.plan(fftw, input.arrays(), output.arrays());
  if (plan == nullptr) throw std::runtime_error("FFTW has no plan");
  FFTW(fftw, execute)(plan);
  FFTW(fftw, destroy_plan)(plan);
  const std::vector<Real> all = output.values();
  std::vector<Real> result;
  for (const int64_t place : places_of(scenario.problem, Side::output, all.size())) result.push_back(all[place]);
  return result;
}

/// Plans for arrays in one pair of places, and runs on them; then on new arrays in another pair.
template <class Real>
void compare(unsigned seed, std::array<Place, 2> first, std::array<Place, 2> second) {
  const Scenario scenario(seed);
  SCOPED_TRACE(fmt::format("seed {}: {}", seed, to_string(scenario.problem)));
  const auto fftw = Fftw<Real>::ours();
  const std::vector<Real> values = noise_for<Real>(scenario.upright().problem, seed);
  const std::vector<Real> expected = reference(scenario, values);

  typename Fftw<Real>::Plan plan = nullptr;
  for (const auto& places : {first, second}) {
    Arena<Real> input(values, places[0]);
    Arena<Real> separate(values, places[1]);
    Arena<Real>& output = scenario.in_place() ? input : separate;
    if (plan == nullptr) {
      plan = scenario.plan(fftw, input.arrays(), output.arrays());
      ASSERT_NE(plan, nullptr) << skipper_last_error();
      ASSERT_TRUE(input.values() == values && output.values() == values) << "planning touched the arrays";
      FFTW(fftw, execute)(plan);
    } else {
      scenario.execute(fftw, plan, input.arrays(), output.arrays());
    }

    std::vector<Real> found = output.values();
    double error = 0;
    double size = 0;
    for (auto right = expected.begin(); const int64_t place : places_of(scenario.problem, Side::output, found.size())) {
      error = std::hypot(error, found[place] - *right);
      size = std::hypot(size, *right++);
      found[place] = values[place];
    }
    EXPECT_LE(error, 10 * std::numeric_limits<Real>::epsilon() * std::max(size, 1.0)) << skipper_last_error();
    if (!scenario.in_place()) {
      EXPECT_TRUE(input.values() == values && found == values) << "the input or a gap was written";
    }
  }
  FFTW(fftw, destroy_plan)(plan);
}

template <class Real>
class BesideFftw : public testing::Test {};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(BesideFftw, Precisions);

TYPED_TEST(BesideFftw, HostArraysAgree) {
  for (unsigned seed = 0; seed < 1200 && !this->HasFailure(); ++seed) compare<TypeParam>(seed, {}, {});
}

TYPED_TEST(BesideFftw, DeviceManagedPinnedAndMixedArraysAgree) {
  if (internal::runtime().backend() == Backend::cpu) GTEST_SKIP() << "there is no GPU, or SKIPPER_BACKEND is cpu";
  const Place places[] = {Memory::device, Memory::managed, Memory::pinned_host, {}};
  for (unsigned seed = 0; seed < 32 && !this->HasFailure(); ++seed) {
    compare<TypeParam>(seed, {places[seed % 4], places[seed / 4 % 4]}, {places[0], places[seed / 16 * 3]});
  }
}

TEST(Arrays, ChooseTheBackEnd) {
  const auto fftw = Fftw<float>::ours();
  const auto explain = [&](Place place) {
    const Arena<float> arena(std::vector<float>(1024), place);
    auto* const plan = FFTW(fftw, plan_dft_1d)(64, arena.arrays()[0], arena.arrays()[1], FFTW_FORWARD, FFTW_MEASURE);
    const std::unique_ptr<char, void (*)(void*)> text(FFTW(fftw, sprint_plan)(plan), std::free);
    FFTW(fftw, destroy_plan)(plan);
    return std::string(text.get());
  };
  const std::string cpu = internal::runtime(Backend::cpu).device()->name();
  EXPECT_TRUE(explain({}).find(cpu) != std::string::npos);
  EXPECT_TRUE(explain(Memory::pinned_host).find(cpu) != std::string::npos);
  EXPECT_TRUE(explain(Memory::device).find(internal::runtime().device()->name()) != std::string::npos);
  EXPECT_TRUE(explain(Memory::managed).find(internal::runtime().device()->name()) != std::string::npos);
}

}  // namespace
}  // namespace skipper::test
