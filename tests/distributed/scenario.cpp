#include "scenario.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "infra/environment.hpp"
#include "model/half.hpp"

namespace skipper::test {
namespace {

using Index = std::vector<int64_t>;
using Bytes = std::vector<unsigned char>;
constexpr int64_t guard_bytes = 64;
/// NaN in every precision.
constexpr unsigned char unset = 0xff;

/// The scenarios use whole numbers that every precision holds.
void store(unsigned char* place, Precision precision, double value) {
  const auto put = [place](auto narrow) { std::memcpy(place, &narrow, sizeof narrow); };
  if (precision == Precision::f64) put(value);
  if (precision == Precision::f32) put(static_cast<float>(value));
  if (precision == Precision::f16) put(static_cast<Float16>(value));
  if (precision == Precision::bf16) put(static_cast<std::uint16_t>(std::bit_cast<std::uint32_t, float>(value) >> 16));
  if (precision == Precision::i8) put(static_cast<std::int8_t>(value));
}

double load(const unsigned char* place, Precision precision) {
  const auto get = [place](auto narrow) { return std::memcpy(&narrow, place, sizeof narrow), narrow; };
  if (precision == Precision::bf16) return std::bit_cast<float>(std::uint32_t{get(std::uint16_t{})} << 16);
  return precision == Precision::f64   ? get(0.0)
         : precision == Precision::f32 ? get(0.0F)
                                       : static_cast<float>(get(Float16{}));
}

/// Calls visit(scalar of the whole array, number of the brick's array, byte in that) for each scalar of a brick.
void for_each_scalar(const Problem& problem, Side side, const Brick& brick,
                     const std::function<void(int64_t, int, int64_t)>& visit) {
  const Index extents = extents_of(problem, side);
  const Index strides = strides_of(brick);
  const Array array = array_of(problem, side);
  const int parts = array.real ? 1 : 2;
  for (int64_t i = 0, count = brick.count(); i < count; ++i) {
    int64_t whole = 0;
    int64_t offset = 0;
    for (int64_t d = std::ssize(extents) - 1, rest = i, step = 1; d >= 0; step *= extents[d--]) {
      const int64_t length = brick.upper[d] - brick.lower[d];
      whole += (brick.lower[d] + rest % length) * step;
      offset += rest % length * strides[d];
      rest /= length;
    }
    for (int part = 0; part < parts; ++part) {
      visit(whole * parts + part, array.planar ? part : 0,
            (array.planar ? offset : offset * parts + part) * scalar_bytes(precision_of(problem, side)));
    }
  }
}

/// The arrays of one brick, or in place of two, between guard zones.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  ~Buffer() {
    internal::runtime().on_device(device_, [&] { internal::runtime().release(memory_, Memory::device); });
  }

  void make_room(const Problem& problem, Side side, const Brick& brick) {
    if (brick.count() > 0) device_ = brick.device.value_or(0);
    for_each_scalar(problem, side, brick, [&](int64_t, int, int64_t byte) {
      begin_ = std::min(begin_, (byte & ~7) - guard_bytes);
      end_ = std::max(end_, (byte & ~7) + 8 + guard_bytes);
    });
    host.assign(2 * (end_ - begin_), unset);
  }
  [[nodiscard]] int64_t place(int array, int64_t byte) const { return array * (end_ - begin_) + byte - begin_; }

  Arrays<void> upload() {
    if (host.empty()) return nullptr;
    transfer([&](Runtime& runtime) {
      memory_ = static_cast<unsigned char*>(runtime.allocate(host.size(), Memory::device));
      runtime.copy(memory_, host.data(), host.size(), nullptr);
    });
    return {memory_ + place(0, 0), memory_ + place(1, 0)};
  }
  [[nodiscard]] Bytes download() const {
    Bytes bytes(host.size());
    transfer([&](Runtime& runtime) { runtime.copy(bytes.data(), memory_, bytes.size(), nullptr); });
    return bytes;
  }

  Bytes host;

 private:
  void transfer(const std::function<void(Runtime&)>& enqueue) const {
    Runtime& runtime = internal::runtime();
    runtime.on_device(device_, [&] { enqueue(runtime), runtime.synchronize_device(); });
  }

  int device_ = 0;
  int64_t begin_ = 0;
  int64_t end_ = 0;
  unsigned char* memory_ = nullptr;
};

std::vector<double> whole_array(const Problem& problem, Side side) {
  const Array array = array_of(problem, side);
  return std::vector<double>(array.count() * (array.real ? 1 : 2));
}

std::vector<double> single_device_result(const Scenario& scenario, const std::vector<double>& input) {
  Problem problem = scenario.problem;
  problem.precision = Precision::f64;
  problem.input_precision = {};
  problem.placement = Placement::out_of_place;
  problem.input_layout = problem.output_layout = Layout::interleaved;
  problem.may_overwrite_input = false;
  std::vector<double> output = whole_array(problem, Side::output);
  Plan(packed(problem), {.backend = Backend::cpu, .windows = scenario.options.windows})
      .execute(input.data(), output.data());
  return output;
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  int64_t below(int64_t limit) { return static_cast<int64_t>(engine_() % limit); }
  bool one_in(int64_t count) { return below(count) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

void choose_problem(Dice& dice, Scenario& scenario) {
  Problem& problem = scenario.problem;
  problem.kind = dice.pick({Kind::c2c, Kind::c2c, Kind::r2c, Kind::r2c, Kind::c2r, Kind::c2r, Kind::r2r});
  problem.precision =
      dice.pick({Precision::f64, Precision::f64, Precision::f32, Precision::f32, Precision::f16, Precision::bf16});
  problem.direction = dice.pick({Direction::forward, Direction::inverse});
  problem.placement = dice.pick({Placement::in_place, Placement::out_of_place});
  problem.scale = dice.pick({1.0, 0.125, -0.5});
  problem.loops.resize(dice.pick({0, 1, 1, 2}));
  for (Axis& loop : problem.loops) loop.length = dice.pick({1, 1, 2, 3});
  problem.axes.resize(dice.pick({1, 2, 2, 3, 3, 3}));
  const bool spans = dice.one_in(4);
  const bool windows = dice.one_in(8);
  for (std::size_t a = 0; a < problem.axes.size(); ++a) {
    Axis& axis = problem.axes[a];
    axis.length = 1 + dice.below(problem.axes.size() == 3 ? 12 : 40);
    if (problem.kind == Kind::r2r) axis.basis = static_cast<Basis>(axis.length == 1 ? 1 : dice.below(11));
    for (const Side side : {Side::input, Side::output}) {
      if (!spans || dice.one_in(2)) continue;
      Span& span = side == Side::input ? axis.input : axis.output;
      span.count = 1 + dice.below(whole_length(problem, a, side));
      if (problem.kind == Kind::c2c || (problem.kind != Kind::r2r && a + 1 < problem.axes.size()))
        span = centred(span.count);
    }
    if (!windows) continue;
    scenario.options.windows.emplace_back(dice.one_in(3) ? 0 : array_of(problem, Side::input).extents[a].length);
    for (double& factor : scenario.options.windows.back()) factor = dice.pick({0.5, 0.75, 1.0});
  }
  const auto layout = [&](Side side) {
    return !is_real(problem.kind, side) && dice.one_in(6) ? Layout::planar : Layout::interleaved;
  };
  if (problem.placement == Placement::out_of_place) {
    problem.input_layout = layout(Side::input);
    problem.output_layout = layout(Side::output);
    if (dice.one_in(8)) problem.input_precision = Precision::i8;
  } else if (problem.kind == Kind::c2c) {
    problem.input_layout = problem.output_layout = layout(Side::input);
  }
}

/// A grid, or boxes that were cut again and again. Some are empty.
std::vector<Brick> choose_boxes(Dice& dice, const Index& extents, int count) {
  std::vector<Brick> boxes;
  const auto dimension = [&] { return dice.below(std::ssize(extents)); };
  if (dice.one_in(2)) {
    std::vector<int> grid(extents.size(), 1);
    for (int factor = 2, rest = count; rest > 1; ++factor) {
      for (; rest % factor == 0; rest /= factor) grid[dimension()] *= factor;
    }
    for (int index = 0; index < count; ++index) boxes.push_back(block(extents, grid, index));
    return boxes;
  }
  for (boxes.push_back(slab(extents, 0, 1, 0)); std::ssize(boxes) < count;) {
    Brick& old = boxes[dice.below(std::ssize(boxes))];
    Brick rest = old;
    const int64_t d = dimension();
    old.upper[d] = rest.lower[d] = old.lower[d] + dice.below(old.upper[d] - old.lower[d] + 1);
    boxes.push_back(rest);
  }
  return boxes;
}

/// Packed, with rows padded as for a half spectrum, or in any order with gaps and reversals.
void choose_strides(Dice& dice, Brick& brick, int64_t style) {
  if (style == 0) return;
  std::vector<std::size_t> order(brick.lower.size());
  std::iota(order.rbegin(), order.rend(), 0);
  for (std::size_t i = 1; style == 2 && i < order.size(); ++i) std::swap(order[i], order[dice.below(i + 1)]);
  brick.strides.resize(order.size());
  int64_t stride = 1;
  for (const std::size_t d : order) {
    const int64_t length = brick.upper[d] - brick.lower[d];
    brick.strides[d] = style == 2 && dice.one_in(8) ? -stride : stride;
    stride *= style == 2 ? length + dice.pick({0, 0, 0, 2}) : d == order[0] ? length / 2 * 2 + 2 : length;
  }
}

}  // namespace

Index extents_of(const Problem& problem, Side side) {
  Index extents;
  for (const Extent& extent : array_of(problem, side).extents) extents.push_back(extent.length);
  std::ranges::rotate(extents, extents.begin() + std::ssize(problem.axes));
  return extents;
}

Index strides_of(const Brick& brick) {
  if (!brick.strides.empty()) return brick.strides;
  Index strides(brick.lower.size(), 1);
  for (std::size_t d = strides.size() - 1; d > 0; --d) strides[d - 1] = strides[d] * (brick.upper[d] - brick.lower[d]);
  return strides;
}

Scenario slabs_on_devices(const std::string& text, int count, int input_cut, int output_cut) {
  Scenario scenario{.problem = parse_problem(text), .bricks = {{}}};
  Distribution& bricks = scenario.bricks[0];
  for (int k = 0; k < count; ++k) {
    bricks.input.push_back(slab(extents_of(scenario.problem, Side::input), input_cut, count, k));
    bricks.output.push_back(slab(extents_of(scenario.problem, Side::output), output_cut, count, k));
    bricks.input[k].device = bricks.output[k].device = k % internal::runtime().device_count();
  }
  return scenario;
}

Scenario scenario_of(const std::string& text, int ranks, const std::function<Brick(const Index&, int)>& input,
                     const std::function<Brick(const Index&, int)>& output) {
  Scenario scenario{parse_problem(text)};
  for (int rank = 0; rank < ranks; ++rank) {
    scenario.bricks.push_back({{input(extents_of(scenario.problem, Side::input), rank)},
                               {output(extents_of(scenario.problem, Side::output), rank)}});
  }
  return scenario;
}

Scenario random_scenario(std::uint64_t seed, int ranks, int devices) {
  Dice dice(seed);
  Scenario scenario{.problem = {}, .bricks = std::vector<Distribution>(ranks)};
  choose_problem(dice, scenario);
  const bool in_turn = dice.one_in(2);
  const int count = in_turn && ranks > 1 ? ranks : 1 + dice.below(ranks + 5);
  const int64_t device_step = dice.below(3);
  // Both sides are often cut alike, which is what lets a plan do without exchanges or copies.
  const std::uint64_t tiling_seed = dice.below(INT32_MAX);
  const bool alike = dice.one_in(3);
  for (const Side side : {Side::input, Side::output}) {
    Dice cuts(tiling_seed + (side == Side::output && !alike));
    const int64_t style = dice.pick({0, 0, is_real(scenario.problem.kind, side) ? 1 : 0, 2});
    int index = 0;
    for (Brick& brick : choose_boxes(cuts, extents_of(scenario.problem, side), count)) {
      Distribution& owner = scenario.bricks[in_turn ? index++ % ranks : cuts.below(ranks)];
      std::vector<Brick>& bricks = side == Side::input ? owner.input : owner.output;
      const bool in_place = scenario.problem.placement == Placement::in_place;
      brick.device = (in_place || alike ? std::ssize(bricks) * device_step : dice.below(devices)) % devices;
      choose_strides(dice, brick, style);
      bricks.push_back(brick);
    }
  }
  return scenario;
}

testing::AssertionResult computes(const Scenario& scenario, int rank, const Execute& execute) {
  const Problem& problem = scenario.problem;
  const Distribution& mine = scenario.bricks[rank];
  std::vector<double> values = whole_array(problem, Side::input);
  Dice dice(values.size());
  for (double& value : values) value = static_cast<double>(dice.below(15) - 7);
  const std::vector<double> expected = single_device_result(scenario, values);

  const std::size_t first_output = problem.placement == Placement::in_place ? 0 : mine.input.size();
  std::vector<Buffer> buffers(std::max(mine.input.size(), first_output + mine.output.size()));
  for (std::size_t k = 0; k < mine.output.size(); ++k)
    buffers[first_output + k].make_room(problem, Side::output, mine.output[k]);
  for (std::size_t k = 0; k < mine.input.size(); ++k) {
    buffers[k].make_room(problem, Side::input, mine.input[k]);
    for_each_scalar(problem, Side::input, mine.input[k], [&](int64_t scalar, int array, int64_t byte) {
      store(&buffers[k].host[buffers[k].place(array, byte)], precision_of(problem, Side::input), values[scalar]);
    });
  }
  std::vector<Arrays<const void>> input;
  std::vector<Arrays<void>> output;
  for (std::size_t k = 0; k < buffers.size(); ++k) {
    const Arrays<void> arrays = buffers[k].upload();
    if (k < mine.input.size()) input.emplace_back(arrays.data, arrays.imaginary);
    if (k >= first_output && output.size() < mine.output.size()) output.push_back(arrays);
  }
  execute(input, output);

  const double unit = std::ldexp(1, problem.precision == Precision::f64   ? -53
                                    : problem.precision == Precision::f32 ? -24
                                    : problem.precision == Precision::f16 ? -11
                                                                          : -8);
  const auto norm = [](const std::vector<double>& all) {
    return std::sqrt(std::inner_product(all.begin(), all.end(), all.begin(), 0.0));
  };
  // Where a span keeps only small values, the error is still that of the large ones.
  const double bound = 8 * unit * std::max(norm(expected), norm(values) * std::abs(problem.scale));
  double error = 0;
  for (std::size_t k = 0; k < buffers.size(); ++k) {
    Buffer& buffer = buffers[k];
    const Bytes after = buffer.download();
    const auto forgive = [&](int64_t /*scalar*/, int array, int64_t byte) {
      const int64_t place = buffer.place(array, byte);
      std::memcpy(&buffer.host[place], &after[place], scalar_bytes(problem.precision));
    };
    if (problem.placement == Placement::in_place && k < mine.input.size()) {
      for_each_scalar(problem, Side::input, mine.input[k], forgive);
    }
    if (k >= first_output && k - first_output < mine.output.size()) {
      for_each_scalar(
          problem, Side::output, mine.output[k - first_output], [&](int64_t scalar, int array, int64_t byte) {
            error = std::hypot(error, load(&after[buffer.place(array, byte)], problem.precision) - expected[scalar]);
            forgive(scalar, array, byte);
          });
    }
    if (after != buffer.host) return testing::AssertionFailure() << "buffer " << k << " was written outside the output";
  }
  if (error <= bound) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "on rank " << rank << " the error is " << error << ", above " << bound;
}

testing::AssertionResult computes(const Scenario& scenario, const World& world) {
  const Distribution& mine = scenario.bricks[world.rank];
  try {
    const DistributedPlan plan(scenario.problem, {mine.input, mine.output, world.communicator}, scenario.options);
    const auto execute = [&](const auto& input, const auto& output) { plan.execute(input, output); };
    const testing::AssertionResult first = computes(scenario, world.rank, execute);
    testing::AssertionResult second = computes(scenario, world.rank, execute);
    return (first ? second : second = first) << "\n" << to_string(scenario.problem) << "\n" << plan.explain();
  } catch (const Error& error) {
    return testing::AssertionFailure() << to_string(scenario.problem) << ": " << error.what();
  }
}

void expect_random_scenarios_right(const World& world, int count) {
  const int devices = internal::runtime().device_count();
  // On a GPU, each scenario compiles kernels of its own.
  if (internal::runtime().backend() != Backend::cpu) count /= 20;
  for (std::size_t seed = 0; seed < numeric_setting("SKIPPER_TEST_SEEDS", count); ++seed) {
    setenv("SKIPPER_EXCHANGE_BYTES", seed % 2 == 0 ? "" : "256", 1);
    setenv("SKIPPER_GPU_AWARE_MPI", seed % 3 == 0 ? "0" : "", 1);
    EXPECT_TRUE(computes(random_scenario(seed * 16 + world.ranks, world.ranks, devices), world)) << "seed " << seed;
  }
  unsetenv("SKIPPER_EXCHANGE_BYTES");
  unsetenv("SKIPPER_GPU_AWARE_MPI");
}

testing::AssertionResult throws(Cause cause, std::string_view words, const std::function<void()>& action) {
  try {
    action();
    return testing::AssertionFailure() << "nothing was thrown";
  } catch (const Error& error) {
    const bool named = std::string_view(error.what()).find(words) != std::string_view::npos;
    return testing::AssertionResult(named && error.cause() == cause)
           << static_cast<int>(error.cause()) << ": " << error.what();
  }
}

}  // namespace skipper::test
