#include "distributed/explain.hpp"

#include <fmt/core.h>

#include <bit>
#include <set>

namespace skipper::distributed {
namespace {

/// Axes are numbered as in the problem, from the slowest.
std::string axes_text(Mask axes, const Space& space) {
  std::string text = std::popcount(axes) == 1 ? "axis" : "axes";
  for (std::size_t d = 0; d < space.dimensions(); ++d) {
    if (axes & bit(d)) text += fmt::format(" {}", d - std::countr_zero(space.axes));
  }
  return text;
}

std::string stop_text(const Stop& stop, const Space& space, int rank) {
  std::string held;
  for (const Subdomain& subdomain : stop.subdomains) {
    if (subdomain.place.rank == rank) held += fmt::format("{}{}", held.empty() ? "" : ", ", to_string(subdomain.box));
  }
  return fmt::format("{} bricks, of which rank {} has {}; {}", stop.subdomains.size(), rank,
                     held.empty() ? "none" : held,
                     stop.axes == 0 ? "no transform" : "transforms " + axes_text(stop.axes, space));
}

std::string traffic_text(const Phase& phase, std::vector<Message> Round::* messages, const char* preposition) {
  std::set<int> peers;
  int64_t bytes = 0;
  for (const Round& round : phase) {
    for (const Message& message : round.*messages) {
      peers.insert(message.peer);
      bytes += message.bytes;
    }
  }
  return fmt::format("{} bytes {} {} rank{}", bytes, preposition, peers.size(), peers.size() == 1 ? "" : "s");
}

std::string exchange_text(const Phase& phase, const Stop& next, const Space& space) {
  std::string text = fmt::format("sends {}, receives {}", traffic_text(phase, &Round::sends, "to"),
                                 traffic_text(phase, &Round::receives, "from"));
  int64_t copied = 0;
  for (const Round& round : phase) {
    for (const PeerCopy& copy : round.copies) copied += copy.bytes;
  }
  if (copied > 0) text += fmt::format(", copies {} bytes between devices", copied);
  text += fmt::format(", in {} round{}", phase.size(), phase.size() == 1 ? "" : "s");
  return next.on_arrival == 0 ? text : text + "; unpacking transforms " + axes_text(next.on_arrival, space);
}

/// A rank sends all that it holds and does not keep, so no rank's messages need be worked out.
std::string overall_text(const Stop& from, const Stop& to, const Box& now, int64_t element_bytes) {
  std::multimap<int, Box> kept;
  for (const Subdomain& subdomain : to.subdomains) kept.emplace(subdomain.place.rank, to.box(subdomain, now));
  std::map<int, int64_t> sent;
  for (const Subdomain& subdomain : from.subdomains) {
    const Box box = from.box(subdomain, now);
    int64_t& count = sent[subdomain.place.rank] += box.count();
    for (auto [own, end] = kept.equal_range(subdomain.place.rank); own != end; ++own) {
      if (box.meets(own->second)) count -= box.common(own->second).count();
    }
  }
  int64_t total = 0;
  int64_t most = 0;
  for (const auto& [rank, count] : sent) {
    total += count;
    most = std::max(most, count);
  }
  return fmt::format("{} bytes between ranks, at most {} from one", total * element_bytes, most * element_bytes);
}

}  // namespace

std::string explain(const Task& task, const Route& route, const RankSchedule& schedule, int rank,
                    const std::map<int, std::size_t>& work_bytes) {
  const Space space(task.problem);
  std::string text = fmt::format("exchanges: {}\n", route.size() - 1);
  Mask done = 0;
  for (std::size_t i = 0; i < route.size(); ++i) {
    if (i > 0) {
      text += fmt::format("exchange {}: {}\n  rank {} {}\n", i,
                          overall_text(route[i - 1], route[i], space.box(done), space.element_bytes(done)), rank,
                          exchange_text(schedule.phases[i - 1], route[i], space));
    }
    text += fmt::format("stop {}: {}\n", i + 1, stop_text(route[i], space, rank));
    done |= route[i].on_arrival | route[i].axes;
  }
  for (const auto& [device, bytes] : work_bytes) {
    text += fmt::format("work memory of rank {} on device {}: {} bytes\n", rank, device, bytes);
  }
  return text;
}

}  // namespace skipper::distributed
