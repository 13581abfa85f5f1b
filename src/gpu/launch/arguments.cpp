#include "gpu/launch/arguments.hpp"

#include <fmt/format.h>

#include <atomic>
#include <bit>
#include <cstring>

#include "gpu/plan/draft.hpp"
#include "infra/fail.hpp"
#include "model/roots.hpp"

namespace skipper::gpu {
namespace {

using Values = std::vector<std::complex<double>>;
using Bytes = std::vector<std::byte>;

/// With the largest cluster, or every pass of a relay, that is still under 2^31 blocks.
constexpr int64_t max_tiles = (int64_t{1} << 28) - 1;

template <class Real>
Bytes narrowed(const Values& values) {
  const std::vector<std::complex<Real>> narrow(values.begin(), values.end());
  return bytes_of(raw(narrow.data(), narrow.size()));
}

/// The period of a stage's twiddles; that of a real step is the real length.
int64_t twiddle_period(const LoweredPass& lowered, const kernel::Stage& stage) {
  return stage.real_step ? 2 * lowered.program.length : stage.twiddle_count * stage.radix;
}

Values twiddles(const LoweredPass& lowered) {
  Values values;
  if (const auto& sum = lowered.pass.direct_sum) {
    for (int64_t l = 0; l < lowered.program.length / sum->digit; ++l) {
      for (int k = 0; k < sum->digit; ++k) values.push_back(exact_root(l * k % sum->period, sum->period));
    }
    return values;
  }
  for (const kernel::Stage& stage : lowered.stages) {
    for (int power = 1; power < stage.radix; power *= 2) {
      for (int k = 0; k < stage.twiddle_count; ++k)
        values.push_back(exact_root(k * power, twiddle_period(lowered, stage)));
    }
  }
  return values;
}

/// Plans share a table by its key, unless its values are the caller's.
std::string device_key(const Table& table) {
  static std::atomic<std::uint64_t> given = 0;
  const std::string key = key_of(table);
  return key.empty() ? fmt::format("given {}", ++given) : key;
}

kernel::Range range_of(const TiledDimension& dimension) {
  const auto tiles = static_cast<std::uint64_t>(divide_up(dimension.length, dimension.tile));
  const auto shift = static_cast<unsigned>(std::bit_width(tiles - 1));
  return {.stride = {dimension.stride[load_end], dimension.stride[store_end]},
          .weight = {dimension.weight[load_end], dimension.weight[store_end]},
          .twiddle_weight = dimension.twiddle_weight,
          .spectrum_stride = dimension.spectrum_stride,
          .length = dimension.length,
          .tile = dimension.tile,
          .tiles = static_cast<unsigned>(tiles),
          .magic = static_cast<unsigned>((((std::uint64_t{1} << shift) - tiles) << 32) / tiles + 1),
          .shift = shift};
}

template <class Real>
kernel::Memory<Real> memory_of(const Pass& pass, End end) {
  const Access& access = pass.ends[end];
  kernel::Memory<Real> memory{};
  memory.offset = access.offset;
  memory.limit = access.limit.value_or(0);
  if (access.hermitian) {
    memory.hermitian_length = access.hermitian->length;
    memory.hermitian_period = access.hermitian->period;
    memory.hermitian_stride = access.hermitian->stride;
  }
  if (access.map) {
    memory.map.bounds = bounds_of<long long>(*access.map);
    memory.map.stride = access.map->stride;
  }
  if (access.twiddle_period != 0) memory.twiddle_period = Period<Real>::of(access.twiddle_period);
  const auto keeps_alignment = [&](const Dimension& d) { return d.length == 1 || d.stride[end] % 2 == 0; };
  memory.aligned = std::ranges::all_of(pass.axes, keeps_alignment) && std::ranges::all_of(pass.loops, keeps_alignment);
  return memory;
}

}  // namespace

Bytes bytes_of(std::string_view raw) {
  const auto bytes = std::as_bytes(std::span(raw));
  return {bytes.begin(), bytes.end()};
}

template <class Real>
PassArguments<Real>::PassArguments(const LoweredPass& lowered, const Device& device, const TableSource& tables)
    : pass_(lowered.pass) {
  const TiledPass& pass = lowered.pass;
  const auto keep = [&](const std::string& key, const auto& values) {
    constants_.push_back(
        device.constants(fmt::format("{} {}", sizeof(Real), key), [&] { return narrowed<Real>(values()); }));
    return static_cast<const Complex<Real>*>(constants_.back().get());
  };
  const auto keep_table = [&](const std::optional<Table>& table) {
    return table && entry_count(*table) > 0 ? keep(device_key(*table), [&] { return tables(*table); }) : nullptr;
  };

  auto& arguments = prepared_;
  std::string twiddle_key = pass.direct_sum ? fmt::format("sums {} ", pass.direct_sum->period) : "";
  for (const kernel::Stage& stage : lowered.stages) {
    if (stage.twiddle_count > 0)
      twiddle_key += fmt::format("{}/{}/{} ", stage.radix, stage.twiddle_count, twiddle_period(lowered, stage));
  }
  if (std::ranges::any_of(lowered.stages, [](const kernel::Stage& s) { return s.twiddle_count > 1 || s.real_step; })) {
    arguments.twiddles = keep(twiddle_key, [&] { return twiddles(lowered); });
  }
  arguments.spectrum = keep_table(pass.spectrum);
  arguments.deferred.sign = 1;
  if (const DeferredSpectrum* spectrum = deferred_spectrum(pass))
    arguments.deferred = {spectrum->hermitian_length, spectrum->hermitian_stride, spectrum->conjugated ? -1 : 1};
  if (!lowered.slots.empty()) {
    arguments.spectrum = keep_table(RaderSpectrum{std::ssize(lowered.slots) - 1});
    const std::string slots(raw(lowered.slots.data(), lowered.slots.size()));
    constants_.push_back(device.constants(slots, [&] { return bytes_of(slots); }));
    arguments.slots = static_cast<const unsigned short*>(constants_.back().get());
  }
  for (const End end : both_ends) {
    const Access& access = pass.ends[end];
    kernel::Memory<Real>& memory = arguments.memory[end] = memory_of<Real>(pass, end);
    memory.aligned &= lowered.program.steps[end].adjacent;
    memory.factors = keep_table(access.factors);
    if (!access.map) continue;
    memory.map.window = reinterpret_cast<const Real*>(keep_table(access.map->window));
    memory.map.twist = keep_table(access.map->twist);
  }
  arguments.tiles = tile_count(pass);
  arguments.tiles_ahead = device.machine().sm_count;
  arguments.scale = static_cast<Real>(pass.scale);
  const auto* ranges_end = std::ranges::transform(kernel_dimensions(pass), arguments.ranges, range_of).out;
  bytes_ = reinterpret_cast<const std::byte*>(ranges_end) - reinterpret_cast<const std::byte*>(&arguments);
}

template <class Real>
kernel::GeneralArray PassArguments<Real>::array(End end, const Call& call) const {
  const Access& access = pass_.ends[end];
  const auto [real, imaginary] = call.origin(access);
  const int bytes = scalar_bytes(access.precision);
  return {.real = static_cast<char*>(real),
          .bytes_to_imaginary = static_cast<char*>(imaginary) - static_cast<char*>(real),
          .whole = prepared_.memory[end].aligned && reinterpret_cast<std::uintptr_t>(real) % (2 * bytes) == 0,
          .scalar_bytes = static_cast<short>(bytes),
          .sign = static_cast<short>(call.is_inverse(pass_) ? -1 : 1),
          .window = deferred_window(access) != nullptr ? call.window(access) : prepared_.memory[end].map.window};
}

template <class Real>
const Complex<Real>* PassArguments<Real>::spectrum(const Call& call) const {
  return deferred_spectrum(pass_) != nullptr ? static_cast<const Complex<Real>*>(call.spectrum) : prepared_.spectrum;
}

template <class Real>
void PassArguments<Real>::fill(void* arguments, const Call& call) const {
  std::memcpy(arguments, &prepared_, bytes_);
  auto& filled = *static_cast<kernel::Arguments<Real, 1>*>(arguments);
  filled.spectrum = spectrum(call);
  filled.sign = call.is_inverse(pass_) ? -1 : 1;
  for (const End end : both_ends) {
    const kernel::GeneralArray found = array(end, call);
    kernel::Memory<Real>& memory = filled.memory[end];
    memory.real = found.real;
    memory.imaginary_offset = found.bytes_to_imaginary / found.scalar_bytes;
    memory.aligned = found.whole;
    memory.map.window = static_cast<const Real*>(found.window);
    memory.buffer = end == load_end ? call.input.data : call.output.data;
    memory.data = end == load_end ? call.load_data : call.store_data;
  }
}

template class PassArguments<float>;
template class PassArguments<double>;

std::uint32_t tile_count(const TiledPass& pass) {
  const int64_t tiles = pass.tile_count();
  if (tiles > max_tiles)
    fail(Cause::invalid_size, "a pass would have {} tiles, and a launch at most {}", tiles, max_tiles);
  return static_cast<std::uint32_t>(tiles);
}

kernel::RelaySchedule schedule_of(const Relay& relay, std::span<const LoweredPass> passes) {
  kernel::RelaySchedule schedule{};
  schedule.chunks = relay.chunks;
  schedule.chunk_rounds = relay.chunk_rounds;
  schedule.lag_rounds = relay.lag_rounds;
  schedule.ring_chunks = relay.ring_chunks;
  for (std::size_t p = 0; p < passes.size(); ++p) {
    const TiledPass& pass = passes[p].pass;
    const Dimension& outermost = pass.loops.back();
    kernel::RelayPass& part = schedule.passes[p];
    part.tiles = tile_count(pass);
    part.chunk_tiles =
        part.tiles / divide_up(outermost.length, pass.tile.back()) * (relay.chunk_indices[p] / pass.tile.back());
    part.round_tiles = divide_up(part.chunk_tiles, relay.chunk_rounds);
    schedule.round_tickets += part.round_tiles;
    for (const End end : both_ends) {
      if (!pass.in_cache[end] || pass.ends[end].buffer != Buffer::work) continue;
      part.ring_scalars[end] = relay.ring_chunks * relay.chunk_indices[p] * outermost.stride[end];
    }
  }
  return schedule;
}

}  // namespace skipper::gpu
