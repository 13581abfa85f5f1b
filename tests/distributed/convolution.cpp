#include "convolution.hpp"

#include <cmath>

namespace skipper::test {
namespace {

using Reals = std::vector<double>;

Reals noise(int64_t count, double seed) {
  Reals values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = std::sin(seed + static_cast<double>(i * i % 1009));
  return values;
}

/// This rank's slabs of a packed array that every rank has whole. Each stays where it lies in that.
struct Slabs {
  Slabs(const World& world, const std::vector<int64_t>& extents, int cut, Reals& whole, int scalars) {
    const std::vector<int64_t> strides = strides_of({std::vector<int64_t>(extents.size()), extents});
    for (const int half : {0, 1}) {
      Brick& brick = bricks.emplace_back(slab(extents, cut, 2 * world.ranks, 2 * world.rank + half));
      brick.strides = strides;
      pointers.push_back(whole.data() + brick.lower[cut] * strides[cut] * scalars);
    }
  }

  template <class Pointer>
  [[nodiscard]] std::vector<Pointer> as() const {
    return {pointers.begin(), pointers.end()};
  }

  std::vector<Brick> bricks;
  std::vector<double*> pointers;
};

/// What is not NaN must be near, and be as much as the slabs hold.
void expect_own_part_near(const Reals& found, const Reals& expected, const Slabs& slabs, int scalars) {
  int64_t written = 0;
  for (std::size_t i = 0; i < found.size(); ++i) written += std::abs(found[i] - expected[i]) < 1e-12 ? 1 : 0;
  EXPECT_EQ(written, (slabs.bricks[0].count() + slabs.bricks[1].count()) * scalars);
}

}  // namespace

void expect_convolutions_right(const World& world) {
  for (const auto& [text, layout] : std::vector<std::pair<const char*, SpectrumLayout>>{
           {"rconv f64 12x9x10 scale=3", {.real = true}},
           {"rconv f64 8x6x7 batch=2 in=5,6,4 out=8,3@2,7", {.conjugated = true}},
           {"conv f64 10x8x6 in=4@-2/ascending,8,6", {.real = true, .direction = Direction::inverse}}}) {
    SCOPED_TRACE(text);
    const Problem problem = parse_problem(text);
    const int scalars = problem.kind == Kind::real_convolution ? 1 : 2;
    std::vector<int64_t> bins = spectrum_lengths(problem);
    Reals input = noise(array_of(problem, Side::input).count() * scalars, 1);
    Reals spectrum = noise(bins[0] * bins[1] * bins[2] * 2, 2);
    Reals expected(array_of(problem, Side::output).count() * scalars), found(expected.size(), NAN);
    Options options{.backend = Backend::cpu, .deferred = {layout}};
    options.output_windows = {{}, {}, noise(problem.axes[2].length, 3)};
    Plan(problem, options).execute(input.data(), expected.data(), {.spectrum = spectrum.data()});

    bins.insert(bins.begin(), problem.loops[0].length);
    const Slabs from(world, extents_of(problem, Side::input), 1, input, scalars);
    const Slabs to(world, extents_of(problem, Side::output), 1, found, scalars);
    Slabs given(world, bins, 2, spectrum, layout.real ? 1 : 2);
    for (Brick& brick : given.bricks) brick.strides[0] = 0;
    const Distribution distribution{from.bricks, to.bricks, world.communicator, given.bricks};
    const DistributedPlan plan(problem, distribution, options);
    EXPECT_EQ(plan.exchanges(), 2);
    EXPECT_EQ(plan.work_bytes(), work_bytes(problem, distribution, options));
    EXPECT_TRUE(throws(Cause::invalid_argument, "0 spectrum arrays",
                       [&] { plan.execute(from.as<Arrays<const void>>(), to.as<Arrays<void>>()); }));
    plan.execute(from.as<Arrays<const void>>(), to.as<Arrays<void>>(), {.spectrum = given.as<const void*>()});
    expect_own_part_near(found, expected, to, scalars);
  }
}

void expect_inverse_right(const World& world) {
  const Problem problem = parse_problem("r2c f64 12x9x10 scale=0.5");
  Reals input = noise(1080, 1), spectrum(std::size_t{2} * 648), found(input.size(), NAN);
  const Slabs from(world, {1, 12, 9, 10}, 1, input, 1), middle(world, {1, 12, 9, 6}, 2, spectrum, 2);
  const Slabs to(world, {1, 12, 9, 10}, 1, found, 1);
  const DistributedPlan plan(problem, {from.bricks, middle.bricks, world.communicator}, {.backend = Backend::cpu});
  plan.execute(from.as<Arrays<const void>>(), middle.as<Arrays<void>>());
  plan.inverse().execute(middle.as<Arrays<const void>>(), to.as<Arrays<void>>());
  expect_own_part_near(found, input, to, 1);
}

}  // namespace skipper::test
