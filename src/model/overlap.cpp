#include "model/overlap.hpp"

#include <array>
#include <cstdlib>
#include <numeric>
#include <span>

#include "model/factors.hpp"
#include "model/validate.hpp"

namespace skipper {
namespace {

/// Σ stride·index over some terms, with each index from 0 to below its length.
class Sum {
 public:
  /// The stride is above 0.
  void add(Extent term) {
    const auto terms = std::span(terms_).first(count_);
    if (const auto same = std::ranges::find(terms, term.stride, &Extent::stride); same != terms.end()) {
      same->length += term.length - 1;
    } else {
      terms_[count_++] = term;
    }
  }

  Overlap reaches(int64_t low, int64_t high) {
    std::sort(terms_.begin(), terms_.begin() + count_, [](Extent a, Extent b) { return a.stride > b.stride; });
    most_[count_] = divisor_[count_] = 0;
    for (std::size_t t = count_; t-- > 0;) {
      most_[t] = most_[t + 1] + (terms_[t].length - 1) * terms_[t].stride;
      divisor_[t] = std::gcd(divisor_[t + 1], terms_[t].stride);
    }
    return search(0, low, high);
  }

 private:
  Overlap search(std::size_t t, int64_t low, int64_t high) {
    low = std::max<int64_t>(low, 0);
    high = std::min(high, most_[t]);
    if (low > high) return Overlap::no;
    if (t == count_) return Overlap::yes;
    if (round_up(low, divisor_[t]) > high) return Overlap::no;
    const auto [length, stride] = terms_[t];
    const int64_t last = std::min(length - 1, high / stride);
    for (int64_t index = divide_up(std::max<int64_t>(low - most_[t + 1], 0), stride); index <= last; ++index) {
      if (--steps_left_ < 0) return Overlap::unknown;
      if (const Overlap found = search(t + 1, low - index * stride, high - index * stride); found != Overlap::no)
        return found;
    }
    return Overlap::no;
  }

  static constexpr std::size_t max_terms = 2 * max_dimensions;
  std::array<Extent, max_terms> terms_;
  /// Of the terms from each one on: their largest sum, and the greatest common divisor of their strides.
  std::array<int64_t, max_terms + 1> most_;
  std::array<int64_t, max_terms + 1> divisor_;
  std::size_t count_ = 0;
  int steps_left_ = 1 << 14;
};

}  // namespace

Footprint::Footprint(const Array& array, Precision precision)
    : element_bytes(int64_t{array.element_scalars()} * scalar_bytes(precision)) {
  begin = array.begin() * element_bytes;
  end = array.end() * element_bytes;
  for (const auto [length, stride] : array.extents) {
    if (length > 1 && stride != 0) extents.push_back({length, std::abs(stride) * element_bytes});
  }
}

Overlap overlap(const void* first_pointer, const Footprint& first, const void* second_pointer,
                const Footprint& second) {
  const auto apart = static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(second_pointer) -
                                          reinterpret_cast<std::uintptr_t>(first_pointer));
  if (apart >= first.end - second.begin || apart <= first.begin - second.end) return Overlap::no;
  // Counting up from the first array's lowest element and down from the second's highest makes every stride positive.
  Sum sum;
  for (const Footprint* footprint : {&first, &second}) {
    for (const Extent extent : footprint->extents) sum.add(extent);
  }
  const int64_t distance = apart + second.end - second.element_bytes - first.begin;
  return sum.reaches(distance - first.element_bytes + 1, distance + second.element_bytes - 1);
}

Overlap self_overlap(const Array& array) {
  std::vector<Extent> extents;
  for (const auto [length, stride] : array.extents) {
    if (length > 1 && stride == 0) return Overlap::yes;
    if (length > 1) extents.push_back({length, std::abs(stride)});
  }
  std::ranges::sort(extents, {}, &Extent::stride);
  // Two elements meet if some steps along dimension d are undone by steps, either way, along the faster ones.
  Overlap worst = Overlap::no;
  int64_t faster_reach = 0;
  for (std::size_t d = 0; d < extents.size(); ++d) {
    const auto [length, stride] = extents[d];
    if (stride <= faster_reach) {
      Sum sum;
      sum.add({length - 1, stride});
      for (const Extent faster : std::span(extents).first(d)) sum.add({2 * faster.length - 1, faster.stride});
      worst = std::max(worst, sum.reaches(faster_reach - stride, faster_reach - stride));
    }
    faster_reach += (length - 1) * stride;
  }
  return worst;
}

bool sides_coincide(const Problem& problem) {
  const Array input = array_of(problem, Side::input);
  const Array output = array_of(problem, Side::output);
  if (input.planar != output.planar || precision_of(problem, Side::input) != problem.precision ||
      input.offset * input.element_scalars() != output.offset * output.element_scalars())
    return false;
  // The room that each row needs for the side that stores more. Two real samples fill the place of one complex value.
  Array both = input.real ? output : input;
  const Array& other = input.real ? input : output;
  for (std::size_t d = 0; d < both.extents.size(); ++d) {
    auto& [length, stride] = both.extents[d];
    const auto [other_length, other_stride] = other.extents[d];
    if (std::max(length, other_length) == 1) continue;
    const bool halved = is_halved(problem.kind) && d + 1 == problem.axes.size();
    if (halved ? stride != 1 || other_stride != 1
               : stride * both.element_scalars() != other_stride * other.element_scalars())
      return false;
    length = std::max(length, halved ? divide_up(other_length, 2) : other_length);
  }
  return self_overlap(both) == Overlap::no;
}

}  // namespace skipper
