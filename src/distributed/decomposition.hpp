// Boxes of indices, and who owns them.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "model/geometry.hpp"
#include "skipper/distributed.hpp"

namespace skipper::distributed {

using Index = std::vector<int64_t>;

/// A set of dimensions.
using Mask = unsigned;
constexpr Mask bit(std::size_t dimension) { return 1U << dimension; }
constexpr std::size_t max_brick_dimensions = 16;

struct Box {
  Index lower;
  Index upper;

  [[nodiscard]] std::size_t dimensions() const { return lower.size(); }
  [[nodiscard]] int64_t length(std::size_t d) const { return upper[d] - lower[d]; }
  [[nodiscard]] int64_t count() const;
  [[nodiscard]] bool meets(const Box& other) const;
  /// Of two boxes that meet.
  [[nodiscard]] Box common(const Box& other) const;
  /// Part `index` of `parts` along one dimension. The first ones are the longer, and the last may be empty.
  [[nodiscard]] Box part(std::size_t dimension, int64_t parts, int64_t index) const;
  /// Part `index`, in row-major order, of a grid.
  [[nodiscard]] Box part(const Index& grid, int64_t index) const;

  auto operator<=>(const Box&) const = default;
};

std::string to_string(const Box& box);

struct Place {
  int rank = 0;
  int device = 0;

  auto operator<=>(const Place&) const = default;
};

/// A box that is not empty, and its owner. A caller's brick has its number there, and on that rank its strides.
struct Subdomain {
  Box box;
  Place place;
  int brick = 0;
  Index strides{};
};

using Decomposition = std::vector<Subdomain>;

/// The indices of a problem: its loops and then its axes, so that a halved axis is last. The problem has passed
/// outline_of().
struct Space {
  explicit Space(const Problem& problem);

  Kind kind;
  Precision precision;
  /// What each side stores. They differ along a halved axis, and where spans pad or crop.
  Index input;
  Index output;
  Mask axes = 0;
  /// Empty unless one side is real and the other complex.
  Mask halved = 0;

  [[nodiscard]] std::size_t dimensions() const { return input.size(); }
  /// Whether the values are real once the axes in `done` are transformed.
  [[nodiscard]] bool is_real(Mask done) const {
    return skipper::is_real(kind, done & halved ? Side::output : Side::input);
  }
  [[nodiscard]] int64_t element_bytes(Mask done) const { return (is_real(done) ? 1 : 2) * scalar_bytes(precision); }
  [[nodiscard]] Box box(Mask done) const;
  [[nodiscard]] Box box(Side side) const { return box(side == Side::input ? 0 : axes); }
};

/// What is left of a problem when bricks give its layout: packed, interleaved and out of place.
/// Throws unless it is valid and can be distributed.
Problem outline_of(Problem problem);

/// Strides that leave no gaps, for dimensions in `order` from slowest to fastest. No order is the natural one.
Index packed_strides(const Box& box, const std::vector<std::size_t>& order = {});

/// The dimensions that no subdomain cuts.
Mask whole_dimensions(const Decomposition& decomposition, const Box& all);

/// One rank's bricks as subdomains. Throws if one is malformed, or leaves the space.
Decomposition subdomains_of(const std::vector<Brick>& bricks, const Space& space, Side side, Place current);

/// Throws unless the subdomains hold each element of that side once.
void check_cover(const Decomposition& decomposition, const Space& space, Side side);

}  // namespace skipper::distributed
