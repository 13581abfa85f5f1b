#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "gpu/device/device.hpp"
#include "gpu/plan/plan.hpp"
#include "model/executor.hpp"

namespace skipper::gpu {

/// One pass's tables on the device, and all of its kernel's arguments that are known before a call.
template <class Real>
class PassArguments {
 public:
  PassArguments(const LoweredPass& lowered, const Device& device, const TableSource& tables);

  /// Of kernel::Arguments, up to its last range in use.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Writes that many bytes.
  void fill(void* arguments, const Call& call) const;

  [[nodiscard]] const kernel::Arguments<Real>& prepared() const { return prepared_; }
  [[nodiscard]] kernel::GeneralArray array(End end, const Call& call) const;
  [[nodiscard]] const Complex<Real>* spectrum(const Call& call) const;

 private:
  Pass pass_;
  std::vector<std::shared_ptr<const void>> constants_;
  kernel::Arguments<Real> prepared_{};
  std::size_t bytes_;
};

/// How many tiles a pass has. Throws if that is more than a launch can have.
std::uint32_t tile_count(const TiledPass& pass);

/// All but the counters and the assignment's offset.
kernel::RelaySchedule schedule_of(const Relay& relay, std::span<const LoweredPass> passes);

template <class Item>
std::string_view raw(const Item* items, std::size_t count) {
  return {reinterpret_cast<const char*>(items), count * sizeof(Item)};
}

std::vector<std::byte> bytes_of(std::string_view raw);

}  // namespace skipper::gpu
