#include <fmt/format.h>

#include <array>

#include "model/pass.hpp"

namespace skipper {
namespace {

std::string lengths_text(const std::vector<Dimension>& dimensions, std::span<const int> tile) {
  std::string text;
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    text += fmt::format("{}{}", d == 0 ? "" : " x ", dimensions[d].length);
    if (d < tile.size() && tile[d] > 1) text += fmt::format(" ({} a tile)", tile[d]);
  }
  return text;
}

std::string access_text(const Access& access, const char* limit_name, bool in_cache) {
  constexpr std::array buffers{"input", "output", "work"};
  std::vector<std::string> steps;
  if (scalar_bytes(access.precision) < 4) steps.push_back(fmt::format("{} bits", 8 * scalar_bytes(access.precision)));
  if (access.format != Format::complex) steps.emplace_back(access.format == Format::real ? "real" : "real pairs");
  if (!access.imaginary_offset) steps.emplace_back("planar");
  if (access.limit) steps.push_back(fmt::format("{} {}", limit_name, *access.limit));
  if (access.hermitian) steps.emplace_back("Hermitian half");
  if (access.map) steps.emplace_back(access.map->window ? "window" : access.map->twist ? "map, twist" : "map");
  if (access.factors) steps.emplace_back("chirp");
  if (in_cache) steps.emplace_back("in cache");
  if (access.twiddle_period != 0) steps.push_back(fmt::format("twiddle {}", access.twiddle_period));
  const std::string name = buffers.at(static_cast<std::size_t>(access.buffer));
  return steps.empty() ? name : fmt::format("{} [{}]", name, fmt::join(steps, ", "));
}

}  // namespace

std::string to_string(const Pass& pass, std::span<const int> tile, PerEnd<bool> in_cache) {
  constexpr std::array operations{"c2c", "r2c", "c2r", "convolve", "real convolve"};
  return fmt::format("{}{} {}, over {}: {} -> {}{}", pass.direction == Direction::inverse ? "inverse " : "",
                     pass.direct_sum ? "direct sum" : operations.at(static_cast<std::size_t>(pass.operation)),
                     lengths_text(pass.axes, {}), lengths_text(pass.loops, tile),
                     access_text(pass.ends[load_end], "padded from", in_cache[load_end]),
                     access_text(pass.ends[store_end], "cropped to", in_cache[store_end]),
                     pass.scale == 1 ? "" : fmt::format(", times {}", pass.scale));
}

}  // namespace skipper
