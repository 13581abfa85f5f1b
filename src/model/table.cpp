#include "model/table.hpp"

#include <fmt/format.h>

#include "model/factors.hpp"

namespace skipper {

int64_t entry_count(const Table& table) {
  const auto of_filter = [](const Filter& filter) {
    int64_t count = 1;
    for (const Filter::Digit& digit : filter.digits) count *= digit.extent;
    return count;
  };
  return std::visit(Overloaded{[](const Chirp& chirp) { return chirp.length; },
                               [](const ChirpSpectrum& spectrum) { return product_of(spectrum.digits); },
                               [](const RaderSpectrum& spectrum) { return spectrum.prime - 1; },
                               [](const Twist& twist) { return twist.count; },
                               [](const Window& window) { return window.deferred ? 0 : divide_up(window.factors, 2); },
                               [](const DeferredSpectrum&) { return int64_t{0}; },
                               [](const Hartley& hartley) { return hartley.count; }, of_filter},
                    table);
}

std::string key_of(const Table& table) {
  using Numbers = std::vector<int64_t>;
  const Numbers numbers = std::visit(
      Overloaded{[](const Chirp& chirp) { return Numbers{chirp.length}; },
                 [](ChirpSpectrum spectrum) {
                   spectrum.digits.insert(spectrum.digits.end(), {spectrum.length, spectrum.inputs, spectrum.outputs});
                   return spectrum.digits;
                 },
                 [](const RaderSpectrum& spectrum) { return Numbers{spectrum.prime}; },
                 [](const Twist& twist) { return Numbers{twist.count, twist.step, twist.first, twist.period}; },
                 [](const Hartley& hartley) { return Numbers{hartley.count}; }, [](const Window&) { return Numbers{}; },
                 [](const Filter&) { return Numbers{}; }, [](const DeferredSpectrum&) { return Numbers{}; }},
      table);
  return numbers.empty() ? "" : fmt::format("table {} {}", table.index(), fmt::join(numbers, " "));
}

}  // namespace skipper
