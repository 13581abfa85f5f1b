// What captured launches use, held by their graphs. A graph owns it through a user object, which the driver passes on
// to clones, parents and executable graphs, and ends after the last launch of the last of them.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "gpu/driver/blocks.hpp"
#include "gpu/driver/vendor.hpp"
#include "infra/fork.hpp"

namespace skipper::gpu {

/// What one graph holds.
class GraphResources {
 public:
  explicit GraphResources(const Vendor& vendor) : scratch(std::make_shared<Blocks>(vendor, true)) {}

  void hold(const std::shared_ptr<const void>& resource);

  /// Ordinary memory, since a graph with allocation nodes cannot be cloned, nested or instantiated twice.
  const std::shared_ptr<Blocks> scratch;

 private:
  Mutex mutex_;
  std::set<std::shared_ptr<const void>> held_;
};

/// The captures that a device's launches have been part of.
class Captures {
 public:
  explicit Captures(const Vendor& vendor) : vendor_(vendor) {}

  /// Those of the graph that `stream` is being captured into. Null if it is not being captured.
  [[nodiscard]] std::shared_ptr<GraphResources> resources_of(void* stream);

 private:
  const Vendor& vendor_;
  Mutex mutex_;
  /// By the driver's number for the capture.
  std::map<unsigned long long, std::weak_ptr<GraphResources>> known_;
};

/// The driver may not be called from where it reports the end of a graph, so the graph's resources wait for this.
void release_ended_graphs() noexcept;

}  // namespace skipper::gpu
