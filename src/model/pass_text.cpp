#include <fmt/format.h>

#include <array>

#include "model/schedule.hpp"

namespace skipper {
namespace {

std::string lengths_text(const std::vector<Dimension>& dimensions) {
  std::string text;
  for (const Dimension& dimension : dimensions) {
    text += fmt::format("{}{}", text.empty() ? "" : " x ", dimension.length);
    if (dimension.tile > 1) text += fmt::format(" ({} a tile)", dimension.tile);
  }
  return text;
}

std::string access_text(const Access& access, const char* limit_name) {
  constexpr std::array buffers{"input", "output", "work"};
  std::vector<std::string> steps;
  if (scalar_bytes(access.precision) < 4) steps.push_back(fmt::format("{} bits", 8 * scalar_bytes(access.precision)));
  if (access.format != Format::complex) steps.emplace_back(access.format == Format::real ? "real" : "real pairs");
  if (!access.imaginary_offset) steps.emplace_back("planar");
  if (access.limit) steps.push_back(fmt::format("{} {}", limit_name, *access.limit));
  if (access.hermitian) steps.emplace_back("Hermitian half");
  if (access.map) steps.emplace_back(access.map->window ? "window" : access.map->twist ? "map, twist" : "map");
  if (access.factors) steps.emplace_back("chirp");
  if (access.in_cache) steps.emplace_back("in cache");
  if (access.twiddle_period != 0) steps.push_back(fmt::format("twiddle {}", access.twiddle_period));
  const std::string name = buffers.at(static_cast<std::size_t>(access.buffer));
  return steps.empty() ? name : fmt::format("{} [{}]", name, fmt::join(steps, ", "));
}

}  // namespace

std::string to_string(const Pass& pass) {
  constexpr std::array operations{"c2c", "r2c", "c2r", "convolve", "real convolve"};
  return fmt::format("{}{} {}, over {}: {} -> {}{}", pass.direction == Direction::inverse ? "inverse " : "",
                     operations.at(static_cast<std::size_t>(pass.operation)), lengths_text(pass.axes),
                     lengths_text(pass.loops), access_text(pass.load, "padded from"),
                     access_text(pass.store, "cropped to"),
                     pass.scale == 1 ? "" : fmt::format(", times {}", pass.scale));
}

}  // namespace skipper
