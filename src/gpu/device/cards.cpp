#include "gpu/device/cards.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "infra/fail.hpp"

namespace skipper::gpu {
namespace {

struct Card {
  std::string_view architecture;
  int warp_threads;
  int sm_threads;
  int sm_registers;
  int block_kib;
  int sm_kib;
  int cluster_blocks;
  int sm_count;
  int cache_mib;
  // For the rates: peak bandwidth, boost clock, and the multiply-adds that an SM can start in a cycle.
  double gigabytes;
  double megahertz;
  double f32_lanes;
  double f64_lanes;

  [[nodiscard]] constexpr double memory_rate() const { return gigabytes / megahertz / sm_count; }
};

constexpr int clusters = portable_cluster_blocks;

// From the makers' specifications. Shared memory is padded for 32 banks of 4 bytes on all.
constexpr Card h100{"sm_90", 32, 2048, 65536, 227, 228, clusters, 132, 50, 3350, 1980, 128, 64};
constexpr Card cards[] = {
    {"sm_70", 32, 2048, 65536, 96, 96, 1, 80, 6, 900, 1530, 64, 32},       // V100
    {"sm_75", 32, 1024, 65536, 64, 64, 1, 40, 4, 320, 1590, 64, 2},        // T4
    {"sm_80", 32, 2048, 65536, 163, 164, 1, 108, 40, 2039, 1410, 64, 32},  // A100
    {"sm_86", 32, 1536, 65536, 99, 100, 1, 84, 6, 696, 1740, 128, 2},      // A40
    {"sm_87", 32, 1536, 65536, 163, 164, 1, 16, 4, 205, 1300, 128, 2},     // Jetson AGX Orin
    {"sm_89", 32, 1536, 65536, 99, 100, 1, 142, 96, 864, 2520, 128, 2},    // L40S
    h100,
    {"sm_100", 32, 2048, 65536, 227, 228, clusters, 148, 126, 8000, 1965, 128, 64},  // B200
    {"sm_103", 32, 2048, 65536, 227, 228, clusters, 148, 126, 8000, 2032, 128, 2},   // B300
    {"sm_120", 32, 1536, 65536, 99, 100, clusters, 170, 96, 1792, 2410, 128, 2},     // RTX 5090
    {"gfx908", 64, 2560, 65536, 64, 64, 1, 120, 8, 1229, 1502, 64, 32},              // MI100
    {"gfx90a", 64, 2048, 131072, 64, 64, 1, 110, 8, 1638, 1700, 64, 64},             // One die of an MI250X
    {"gfx942", 64, 2048, 131072, 64, 64, 1, 304, 4, 5300, 2100, 64, 64},             // MI300X
    {"gfx950", 64, 2048, 131072, 160, 160, 1, 256, 4, 8000, 2400, 64, 64},           // MI355X
    // An SM of these is a pair of compute units.
    {"gfx1030", 32, 2048, 131072, 64, 128, 1, 40, 4, 512, 2250, 128, 8},  // RX 6900 XT
    {"gfx1100", 32, 2048, 196608, 64, 128, 1, 48, 6, 960, 2500, 128, 4},  // RX 7900 XTX
    {"gfx1200", 32, 2048, 196608, 64, 128, 1, 16, 4, 320, 3130, 128, 4},  // RX 9060 XT
    {"gfx1201", 32, 2048, 196608, 64, 128, 1, 32, 8, 640, 2970, 128, 4},  // RX 9070 XT
};

}  // namespace

Machine gpu_machine(std::string_view architecture, Machine limits) {
  limits.has_dependent_launch = limits.cluster_blocks > 1;  // Both came with compute capability 9.0.
  const bool is_amd = backend_of(architecture) == Backend::hip;
  // AMD's large cards have an L2 for each die, whatever size the driver reports.
  limits.has_relays = !is_amd && limits.cache_bytes >= 24 << 20;
  if (is_amd) limits.launch_threads = UINT32_MAX;
  const Card* listed = std::ranges::find(cards, architecture, &Card::architecture);
  const Card& card = listed == std::end(cards) ? h100 : *listed;
  limits.rates = {.memory = card.memory_rate() / h100.memory_rate(),
                  .f32 = card.f32_lanes / h100.f32_lanes,
                  .f64 = card.f64_lanes / h100.f64_lanes,
                  .sector_bytes = is_amd ? 64 : 32};
  return limits;
}

std::optional<Machine> find_machine(std::string_view architecture) {
  for (const Card& card : cards) {
    if (card.architecture != architecture) continue;
    return gpu_machine(architecture, {.warp_threads = card.warp_threads,
                                      .block_threads = 1024,
                                      .sm_threads = card.sm_threads,
                                      .sm_registers = card.sm_registers,
                                      .block_bytes = card.block_kib << 10,
                                      .sm_bytes = card.sm_kib << 10,
                                      .cluster_blocks = card.cluster_blocks,
                                      .sm_count = card.sm_count,
                                      .cache_bytes = card.cache_mib << 20});
  }
  return std::nullopt;
}

Machine machine_for(std::string_view architecture, std::string_view other_names) {
  if (const std::optional<Machine> machine = find_machine(architecture)) return *machine;
  std::string known;
  for (const Card& card : cards) known += fmt::format(" {}", card.architecture);
  fail(Cause::invalid_argument, "unknown GPU architecture '{}'; the known ones are{}{}{}", architecture, known,
       other_names.empty() ? "" : ", and for CPUs", other_names);
}

int compute_capability(std::string_view architecture) {
  const std::string_view digits = architecture.substr(architecture.find('_') + 1);
  int number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

}  // namespace skipper::gpu
