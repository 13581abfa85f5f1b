#include "distributed/decomposition.hpp"

#include <bit>
#include <numeric>

#include "infra/fail.hpp"
#include "model/validate.hpp"

namespace skipper::distributed {
namespace {

/// A copy of the brick is a problem like any other, and is held to the same rules.
void check_strides(const Subdomain& subdomain, Side side) {
  const Index written = side == Side::output ? subdomain.strides : packed_strides(subdomain.box);
  Problem copy;
  for (std::size_t d = 0; d < written.size(); ++d)
    copy.loops.push_back({subdomain.box.length(d), subdomain.strides[d], written[d]});
  validate(copy);
}

Subdomain subdomain_of(const Brick& brick, const Space& space, Side side) {
  const Box all = space.box(side);
  const std::size_t given = brick.lower.size();
  const std::size_t loops = all.dimensions() - std::popcount(space.axes);
  const bool may_omit_loops = std::all_of(all.upper.begin(), all.upper.begin() + loops, [](auto n) { return n == 1; });
  if (given != all.dimensions() && !(may_omit_loops && given + loops == all.dimensions())) {
    fail(Cause::invalid_layout, "it has {} dimensions, but the problem has {}", given, all.dimensions());
  }
  if (brick.upper.size() != given || (!brick.strides.empty() && brick.strides.size() != given)) {
    fail(Cause::invalid_layout, "its bounds and strides differ in number");
  }
  Subdomain subdomain{.box = all, .place = {}, .strides = Index(all.dimensions(), 1)};
  std::ranges::copy_backward(brick.lower, subdomain.box.lower.end());
  std::ranges::copy_backward(brick.upper, subdomain.box.upper.end());
  std::ranges::copy_backward(brick.strides, subdomain.strides.end());
  for (std::size_t d = 0; d < all.dimensions(); ++d) {
    if (subdomain.box.lower[d] < 0 || subdomain.box.lower[d] > subdomain.box.upper[d] ||
        subdomain.box.upper[d] > all.upper[d]) {
      fail(Cause::invalid_layout, "{} is not a box within {}", to_string(subdomain.box), to_string(all));
    }
  }
  if (brick.strides.empty()) subdomain.strides = packed_strides(subdomain.box);
  if (subdomain.box.count() > 0) check_strides(subdomain, side);
  return subdomain;
}

}  // namespace

int64_t Box::count() const {
  int64_t count = 1;
  for (std::size_t d = 0; d < dimensions(); ++d) count *= length(d);
  return count;
}

bool Box::meets(const Box& other) const {
  for (std::size_t d = 0; d < dimensions(); ++d) {
    if (std::max(lower[d], other.lower[d]) >= std::min(upper[d], other.upper[d])) return false;
  }
  return true;
}

Box Box::common(const Box& other) const {
  Box box = *this;
  for (std::size_t d = 0; d < dimensions(); ++d) {
    box.lower[d] = std::max(lower[d], other.lower[d]);
    box.upper[d] = std::min(upper[d], other.upper[d]);
  }
  return box;
}

Box Box::part(std::size_t dimension, int64_t parts, int64_t index) const {
  const auto start = [&](int64_t i) {
    return lower[dimension] + i * (length(dimension) / parts) + std::min(i, length(dimension) % parts);
  };
  Box box = *this;
  box.lower[dimension] = start(index);
  box.upper[dimension] = start(index + 1);
  return box;
}

Box Box::part(const Index& grid, int64_t index) const {
  Box box = *this;
  for (std::size_t d = dimensions(); d-- > 0; index /= grid[d]) box = box.part(d, grid[d], index % grid[d]);
  return box;
}

std::string to_string(const Box& box) {
  std::string text;
  for (std::size_t d = 0; d < box.dimensions(); ++d) {
    text += fmt::format("{}[{},{})", d == 0 ? "" : "x", box.lower[d], box.upper[d]);
  }
  return text;
}

Space::Space(const Problem& problem) : kind(problem.kind), precision(problem.precision) {
  for (const Axis& loop : problem.loops) input.push_back(loop.length);
  output = input;
  const Array read = array_of(problem, Side::input);
  const Array written = array_of(problem, Side::output);
  for (std::size_t a = 0; a < problem.axes.size(); ++a) {
    axes |= bit(dimensions());
    input.push_back(read.extents[a].length);
    output.push_back(written.extents[a].length);
  }
  if (is_halved(kind)) halved = bit(dimensions() - 1);
}

Box Space::box(Mask done) const {
  Box all{Index(dimensions()), input};
  for (std::size_t d = 0; d < dimensions(); ++d) {
    if (done & bit(d)) all.upper[d] = output[d];
  }
  return all;
}

Problem outline_of(Problem problem) {
  if (is_convolution(problem.kind)) {
    fail(Cause::unsupported, "a distributed convolution needs a deferred spectrum, and bricks for it");
  }
  if (problem.axes.empty() && (problem.loops.empty() || problem.scale != 1))
    fail(Cause::invalid_size,
         "a distributed problem without an axis only moves values: it needs a loop, and a scale of 1");
  // packed() and the text of a problem give it a batch, even of 1.
  const bool lone = problem.loops.size() == 1 && problem.loops[0].length == 1;
  if (const std::size_t count = (lone ? 0 : problem.loops.size()) + problem.axes.size(); count > max_brick_dimensions) {
    fail(Cause::invalid_size, "the problem has {} axes and loops; distributed, the limit is {}", count,
         max_brick_dimensions);
  }
  problem.input_offset = problem.output_offset = 0;
  validate(packed(problem));
  problem.placement = Placement::out_of_place;
  problem.input_layout = problem.output_layout = Layout::interleaved;
  problem.may_overwrite_input = false;
  if (problem.kind != Kind::c2c) problem.direction = Direction::forward;
  return packed(std::move(problem));
}

Index packed_strides(const Box& box, const std::vector<std::size_t>& order) {
  Index strides(box.dimensions());
  int64_t stride = 1;
  for (std::size_t i = strides.size(); i-- > 0;) {
    const std::size_t d = order.empty() ? i : order[i];
    strides[d] = stride;
    stride *= box.length(d);
  }
  return strides;
}

Mask whole_dimensions(const Decomposition& decomposition, const Box& all) {
  Mask whole = 0;
  for (std::size_t d = 0; d < all.dimensions(); ++d) {
    if (std::ranges::all_of(decomposition,
                            [&](const Subdomain& subdomain) { return subdomain.box.length(d) == all.length(d); }))
      whole |= bit(d);
  }
  return whole;
}

Decomposition subdomains_of(const std::vector<Brick>& bricks, const Space& space, Side side, Place current) {
  Decomposition decomposition;
  for (int index = 0; index < std::ssize(bricks); ++index) {
    try {
      Subdomain subdomain = subdomain_of(bricks[index], space, side);
      subdomain.place = {current.rank, bricks[index].device.value_or(current.device)};
      subdomain.brick = index;
      if (subdomain.box.count() > 0) decomposition.push_back(std::move(subdomain));
    } catch (const Error& error) {
      fail(error.cause(), "{} brick {}: {}", name_of(side), index, error.what());
    }
  }
  return decomposition;
}

void check_cover(const Decomposition& decomposition, const Space& space, Side side) {
  const Box all = space.box(side);
  // Sorted along the most finely cut dimension, a subdomain has few others to be compared with.
  std::vector<double> thickness(all.dimensions());
  std::vector<const Subdomain*> sorted;
  for (const Subdomain& subdomain : decomposition) {
    for (std::size_t d = 0; d < all.dimensions(); ++d) thickness[d] += 1.0 * subdomain.box.length(d) / all.length(d);
    sorted.push_back(&subdomain);
  }
  const std::size_t d = std::ranges::min_element(thickness) - thickness.begin();
  std::ranges::stable_sort(sorted, {}, [d](const Subdomain* subdomain) { return subdomain->box.lower[d]; });
  for (auto a = sorted.begin(); a != sorted.end(); ++a) {
    for (auto b = a + 1; b != sorted.end() && (*b)->box.lower[d] < (*a)->box.upper[d]; ++b) {
      if (!(*a)->box.meets((*b)->box)) continue;
      fail(Cause::invalid_layout, "{} brick {} of rank {} and brick {} of rank {} overlap in {}", name_of(side),
           (*a)->brick, (*a)->place.rank, (*b)->brick, (*b)->place.rank, to_string((*a)->box.common((*b)->box)));
    }
  }
  int64_t missing = all.count();
  for (const Subdomain& subdomain : decomposition) missing -= subdomain.box.count();
  if (missing > 0) {
    fail(Cause::invalid_layout, "the {} bricks leave a gap: {} of the {} elements of {} are in none", name_of(side),
         missing, all.count(), to_string(all));
  }
}

}  // namespace skipper::distributed

namespace skipper {
namespace {

void check_dimension(const std::vector<int64_t>& extents, int dimension) {
  if (dimension < 0 || dimension >= std::ssize(extents)) {
    fail(Cause::invalid_argument, "there is no dimension {}, of {}", dimension, extents.size());
  }
}

}  // namespace

Brick block(const std::vector<int64_t>& extents, const std::vector<int>& grid, int index) {
  if (grid.size() != extents.size()) {
    fail(Cause::invalid_argument, "the grid has {} dimensions, but the data has {}", grid.size(), extents.size());
  }
  double parts = 1;
  for (std::size_t d = 0; d < grid.size(); ++d) {
    if (extents[d] < 1 || grid[d] < 1) fail(Cause::invalid_size, "{} cannot be cut into {} parts", extents[d], grid[d]);
    parts *= grid[d];
  }
  if (index < 0 || index >= parts) fail(Cause::invalid_argument, "there is no part {}, of {}", index, parts);
  const distributed::Box all{distributed::Index(extents.size()), extents};
  auto [lower, upper] = all.part({grid.begin(), grid.end()}, index);
  return {std::move(lower), std::move(upper)};
}

Brick slab(const std::vector<int64_t>& extents, int cut, int count, int index) {
  check_dimension(extents, cut);
  std::vector<int> grid(extents.size(), 1);
  grid[cut] = count;
  return block(extents, grid, index);
}

Brick transposed(Brick brick, const std::vector<int>& order) {
  std::vector<std::size_t> all(brick.lower.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<std::size_t> wanted(order.begin(), order.end());
  if (brick.upper.size() != all.size() || !std::ranges::is_permutation(wanted, all))
    fail(Cause::invalid_argument, "the order must name each of the brick's {} dimensions once", all.size());
  brick.strides = distributed::packed_strides({brick.lower, brick.upper}, wanted);
  return brick;
}

Brick pencil(const std::vector<int64_t>& extents, int whole, int count, int index) {
  check_dimension(extents, whole);
  if (extents.size() < 3) fail(Cause::invalid_argument, "pencils need three dimensions, not {}", extents.size());
  int columns = 1;
  for (int factor = 2; factor <= count / factor; ++factor) columns = count % factor == 0 ? factor : columns;
  std::vector<int> grid(extents.size() - 3, 1);
  grid.insert(grid.end(), {count / columns, columns});
  grid.insert(grid.begin() + whole, 1);
  return block(extents, grid, index);
}

}  // namespace skipper
