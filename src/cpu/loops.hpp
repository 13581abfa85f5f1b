// Counting through the loops of a pass.
#pragma once

#include <vector>

#include "cpu/kernels.hpp"
#include "cpu/tables.hpp"
#include "model/schedule.hpp"

namespace skipper::cpu {

/// What an axis or a loop adds, at one end of a pass, for each step along it. It is also a sum of such steps.
struct Place {
  Bytes offset = 0;
  int64_t position = 0;
  int64_t twiddle = 0;
  int64_t spectrum = 0;

  Place operator+(const Place& other) const {
    return {offset + other.offset, position + other.position, twiddle + other.twiddle, spectrum + other.spectrum};
  }
  Place operator*(int64_t steps) const { return {offset * steps, position * steps, twiddle * steps, spectrum * steps}; }
};

inline Place step_along(const Dimension& dimension, const Pass& pass, End end) {
  return {.offset = dimension.stride[end] * scalar_bytes(pass.ends[end].precision),
          .position = dimension.weight[end],
          .twiddle = dimension.twiddle_weight,
          .spectrum = dimension.spectrum_stride};
}

/// Numbers the items of a pass, first loop fastest. An item is up to `width` indices of the first loop.
class Loops {
 public:
  struct Item {
    Place load;
    Place store;
    /// Indices of the first loop from this item to the end.
    int64_t left = 0;
  };

  Loops(const Pass& pass, int width) : width_(width), first_length_(pass.loops[0].length) {
    for (const Dimension& loop : pass.loops) {
      const int step = loops_.empty() ? width : 1;
      loops_.push_back({divide_up(loop.length, step), step_along(loop, pass, load_end) * step,
                        step_along(loop, pass, store_end) * step});
      count_ *= loops_.back().length;
    }
  }

  [[nodiscard]] int64_t count() const { return count_; }

  [[nodiscard]] Item at(int64_t number) const {
    Item item{{}, {}, first_length_};
    for (auto loop = loops_.begin(); number > 0; number /= loop++->length) {
      const int64_t index = number % loop->length;
      item = {item.load + loop->load * index, item.store + loop->store * index,
              loop == loops_.begin() ? item.left - index * width_ : item.left};
    }
    return item;
  }

  /// Calls visit(item, next) for a range of items. The last item of all is followed by itself.
  template <class Visitor>
  void for_each(int64_t begin, int64_t end, const Visitor& visit) const {
    const Loop first = loops_[0];
    Item next = at(begin);
    for (int64_t number = begin + 1; number <= end; ++number) {
      const Item item = next;
      if (item.left > width_) {
        next = {item.load + first.load, item.store + first.store, item.left - width_};
      } else if (number < count_) {
        next = at(number);
      }
      visit(item, next);
    }
  }

 private:
  struct Loop {
    int64_t length;
    Place load;
    Place store;
  };

  int width_;
  int64_t first_length_;
  int64_t count_ = 1;
  std::vector<Loop> loops_;
};

}  // namespace skipper::cpu
