#include "distributed/all_to_all.hpp"

namespace skipper::distributed {
namespace {

/// Two rounds are in memory at once, each as it is sent and as it is received: with eight, half of the data.
constexpr int64_t rounds_for_memory = 8;
constexpr int64_t most_rounds = 128;
/// Below this, a message costs more in latency than in bytes.
constexpr int64_t short_message_bytes = 64 << 10;

}  // namespace

AllToAll::AllToAll(const Task& task, const Space& space, const Route& route, std::size_t index, Mask done) {
  const Stop& from = route[index];
  const Stop& to = route[index + 1];
  kept_whole_ = from.axes | to.on_arrival;

  // The largest sender stands for all.
  const Subdomain& largest =
      *std::ranges::max_element(from.subdomains, {}, [](const Subdomain& subdomain) { return subdomain.box.count(); });
  const Box now = space.box(done);
  const Box box = from.box(largest, now);
  int64_t peers = 0;
  for (const Subdomain& subdomain : to.subdomains) {
    const Box other = to.box(subdomain, now);
    if (!box.meets(other)) continue;
    ++peers;
    for (std::size_t d = 0; d < box.dimensions(); ++d) {
      if (other.lower[d] > box.lower[d] || other.upper[d] < box.upper[d]) cut_ |= bit(d);
    }
  }

  // Putting the fastest dimension first makes a message the transpose of its box. A transform's load or store does that
  // at no cost, but a copy does not. So it needs a transform here to pack it, and a stop ahead with one to unpack it.
  const bool may_turn = from.axes != 0 && index + 2 < route.size();
  const Mask fastest = task.inner_loops != 0 ? task.inner_loops : bit(box.dimensions() - 1);
  const Mask leading = may_turn ? cut_ : cut_ & ~fastest;
  for (const Mask group : {leading, ~leading & ~task.inner_loops, ~leading & task.inner_loops}) {
    for (std::size_t d = 0; d < box.dimensions(); ++d) {
      if (group & bit(d)) order_.push_back(d);
    }
  }

  const int64_t bytes = box.count() * space.element_bytes(done);
  const int64_t least = std::clamp<int64_t>(bytes / short_message_bytes, 1, rounds_for_memory);
  const int64_t most =
      std::clamp(bytes / (std::max<int64_t>(peers, 1) * short_message_bytes), rounds_for_memory, most_rounds);
  rounds_ = std::clamp(bytes / task.round_bytes, least, most);
}

Box AllToAll::slice(const Box& box, int64_t round) const {
  // Along a dimension that the receivers cut, a round would all go to a few of them.
  const auto merit = [&](std::size_t d) {
    const int64_t parts = kept_whole_ & bit(d) ? 0 : std::min(box.length(d), rounds_);
    return std::pair{std::min(parts, rounds_for_memory), !(cut_ & bit(d))};
  };
  const std::size_t d = *std::ranges::max_element(order_, {}, merit);
  if (!(kept_whole_ & bit(d))) return box.part(d, rounds_, round);
  return round == 0 ? box : Box{box.lower, box.lower};
}

}  // namespace skipper::distributed
