// One rank's part of a distributed transform, as plain data: single-device problems, and the messages between them.
#pragma once

#include <array>
#include <map>

#include "distributed/route.hpp"

namespace skipper::distributed {

/// The caller's bricks, and the four parts of a device's work memory. Stops take turns at two, and so do rounds.
enum class Region { even_stop, odd_stop, even_round, odd_round, input, output };
constexpr std::size_t work_regions = 4;

struct Address {
  Region region;
  /// The number of a brick, or the device that has the work memory.
  int index;
  int64_t bytes = 0;

  bool operator==(const Address&) const = default;
};

/// A transform or a strided copy.
struct Step {
  int device;
  Problem problem;
  /// Which of the whole problem's axes it transforms.
  Mask axes;
  Address from;
  Address to;
};

/// Between two ranks, messages are received in the order in which they are sent.
struct Message {
  int device;
  Address address;
  int64_t bytes;
  int peer;
};

/// From `device` to another of the same process.
struct PeerCopy {
  int device;
  int to_device;
  Address from;
  Address to;
  int64_t bytes;
};

/// A slice of an exchange. While its data travels, the round before is unpacked and the round after is computed.
struct Round {
  std::vector<Step> before;
  std::vector<Message> sends;
  std::vector<Message> receives;
  std::vector<PeerCopy> copies;
  std::vector<Step> after;
};

/// The transforms of one stop, and the exchange that follows them.
using Phase = std::vector<Round>;

struct RankSchedule {
  std::vector<Phase> phases;
  /// For each device in use, the bytes of each region of its work memory.
  std::map<int, std::array<int64_t, work_regions>> work;
};

/// All ranks must have the same, but for the strides of subdomains, the placement, the layouts and the callbacks.
struct Task {
  Problem problem;
  Decomposition input;
  Decomposition output;
  /// A side with a callback is touched by steps alone, once for each element.
  bool has_load = false;
  bool has_store = false;
  /// How much of a device's data a round should move.
  int64_t round_bytes = 0;
  /// The loops that are faster than all axes in every brick. Messages keep them so.
  Mask inner_loops = 0;
};

RankSchedule make_rank_schedule(const Task& task, const Route& route, int rank);

/// The work memory of the regions, which leaves out what the steps themselves need.
int64_t region_bytes(const RankSchedule& schedule, int device);

}  // namespace skipper::distributed
