#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace skipper {

/// Departures from the library's own choices for one problem on one GPU. It only picks among valid plans, so any
/// values give right results, in any release.
struct Tuning {
  /// Caps on what the planner may use of the machine; 0 is none.
  std::int64_t block_bytes = 0;
  int cluster_blocks = 0;
  /// Tiles are grown towards this size.
  std::int64_t tile_bytes = 0;
  enum class Relays { by_cost, never, always };
  Relays relays = Relays::by_cost;
  /// For each pass, the name of a gpu::KernelChoice. One that is missing or unknown leaves the first choice.
  std::vector<std::string> kernels{};

  bool operator==(const Tuning&) const = default;
};

/// "block=65536 cluster=1 tile=32768 relays=always kernel=a16a16/256 kernel=", without what is left alone.
std::string to_string(const Tuning& tuning);

/// Words that it does not know change nothing.
Tuning parse_tuning(std::string_view text);

}  // namespace skipper
