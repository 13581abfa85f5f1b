// The form of one all-to-all exchange. It follows from the boxes alone, so that senders and receivers agree on it
// unasked.
#pragma once

#include "distributed/rank_schedule.hpp"

namespace skipper::distributed {

class AllToAll {
 public:
  /// The exchange after stop `index`, by which the axes in `done` are transformed.
  AllToAll(const Task& task, const Space& space, const Route& route, std::size_t index, Mask done);

  /// The dimensions of a message, slowest first. Those that the receivers cut lead, so that a transform which stores
  /// in this order leaves each receiver's piece packed.
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }
  [[nodiscard]] int64_t rounds() const { return rounds_; }
  /// The part of a sender's box that travels in one round. It may be empty.
  [[nodiscard]] Box slice(const Box& box, int64_t round) const;

 private:
  std::vector<std::size_t> order_;
  int64_t rounds_;
  Mask cut_ = 0;
  /// The axes that are transformed at either end of a message.
  Mask kept_whole_;
};

}  // namespace skipper::distributed
