#include "model/tuning.hpp"

#include <fmt/core.h>

#include <charconv>
#include <sstream>

namespace skipper {

std::string to_string(const Tuning& tuning) {
  std::string text;
  if (tuning.block_bytes > 0) text += fmt::format(" block={}", tuning.block_bytes);
  if (tuning.cluster_blocks > 0) text += fmt::format(" cluster={}", tuning.cluster_blocks);
  if (tuning.tile_bytes > 0) text += fmt::format(" tile={}", tuning.tile_bytes);
  if (tuning.relays == Tuning::Relays::never) text += " relays=never";
  if (tuning.relays == Tuning::Relays::always) text += " relays=always";
  for (const std::string& kernel : tuning.kernels) text += " kernel=" + kernel;
  return text.empty() ? "default" : text.substr(1);
}

Tuning parse_tuning(std::string_view text) {
  Tuning tuning;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    const auto read = [&](std::string_view name, auto& number) {
      if (word.starts_with(name)) std::from_chars(word.data() + name.size(), word.data() + word.size(), number);
    };
    read("block=", tuning.block_bytes);
    read("cluster=", tuning.cluster_blocks);
    read("tile=", tuning.tile_bytes);
    if (word == "relays=never") tuning.relays = Tuning::Relays::never;
    if (word == "relays=always") tuning.relays = Tuning::Relays::always;
    if (word.starts_with("kernel=")) tuning.kernels.push_back(word.substr(word.find('=') + 1));
  }
  return tuning;
}

}  // namespace skipper
