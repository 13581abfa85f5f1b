#include "model/table_bytes.hpp"

#include <map>
#include <numeric>

namespace skipper {

std::size_t table_bytes(const Schedule& schedule, Precision precision) {
  std::map<Table, int64_t> entries;
  const auto add = [&](const std::optional<Table>& table) {
    if (!table) return;
    const auto& [kind, length, factors] = *table;
    entries[*table] = kind == Table::Kind::chirp_spectrum
                          ? std::accumulate(factors.begin(), factors.end(), int64_t{1}, std::multiplies<>())
                          : length;
  };
  for (const Pass& pass : schedule.passes) {
    add(pass.spectrum);
    for (const Access* access : {&pass.load, &pass.store}) {
      add(access->factors);
      if (!access->map) continue;
      add(access->map->twist);
      const auto& [real, imaginary] = access->map->parts;
      if (access->map->window) entries[*access->map->window] = divide_up(std::max(real.end, imaginary.end), 2);
    }
  }
  std::size_t bytes = 0;
  for (const auto& [table, count] : entries) bytes += count * value_bytes(precision);
  return bytes;
}

}  // namespace skipper
