// skipper explain --ranks: one rank's part of a distributed plan, worked out without MPI.
#include <bit>

#include "command/commands.hpp"
#include "distributed/explain.hpp"
#include "infra/fail.hpp"

namespace skipper::tools {
namespace {

/// The brick of `rank`, over all loops and axes.
Brick brick_of(const distributed::Space& space, Side side, std::string_view cut, int ranks, int rank) {
  const std::vector<std::int64_t>& extents = side == Side::input ? space.input : space.output;
  const int axes = std::popcount(space.axes);
  const int loops = static_cast<int>(extents.size()) - axes;
  if (cut == "batch" && loops > 0) return slab(extents, 0, ranks, rank);

  const std::vector<std::string_view> words = split(cut, ":x");
  if (words.size() == 2 && (words[0] == "slabs" || words[0] == "pencils")) {
    const std::int64_t axis = parse_count(words[1], "the axis of a cut");
    if (axis >= axes) fail(Cause::invalid_argument, "\"{}\": the axes are 0 to {}", cut, axes - 1);
    if (words[0] == "slabs") return slab(extents, loops + static_cast<int>(axis), ranks, rank);
    if (axes < 3) fail(Cause::invalid_argument, "\"{}\": pencils need three axes", cut);
    return pencil(extents, loops + static_cast<int>(axis), ranks, rank);
  }
  if (std::ssize(words) != axes || cut.find_first_not_of("0123456789x") != std::string_view::npos) {
    fail(Cause::invalid_argument, "the cut \"{}\" is not slabs:AXIS, pencils:AXIS, batch, or a grid of {} numbers", cut,
         axes);
  }
  std::vector<int> grid(loops, 1);
  double parts = 1;
  for (const std::string_view word : words) {
    parts *= grid.emplace_back(std::min<std::int64_t>(parse_count(word, "a side of a grid"), ranks + 1));
  }
  if (parts != ranks) fail(Cause::invalid_argument, "the grid {} does not have {} parts", cut, ranks);
  return block(extents, grid, rank);
}

}  // namespace

int run_explain_ranks(const Selection& selection, const RanksRequest& request) {
  const std::vector<Shape> shapes = required_shapes(selection);
  if (request.rank >= request.ranks) {
    fail(Cause::invalid_argument, "there is no rank {}, of {}", request.rank, request.ranks);
  }
  internal::runtime().select_device(selection.device);
  for (const Shape& shape : shapes) {
    const auto bricks = [&](const distributed::Space& space, Side side, int rank) {
      const bool like_input = side == Side::input || request.output_cut.empty();
      return brick_of(space, side, like_input ? request.input_cut : request.output_cut, request.ranks, rank);
    };
    fmt::print("{}{}", &shape == shapes.data() ? "" : "\n",
               distributed::preview(shape.test.problem, request.ranks, request.rank, bricks));
  }
  return success;
}

}  // namespace skipper::tools
