// A real line in one pass for each digit, in no more room than its samples take: Stockham's autosort form of the
// identity of four_step.cpp (Cochran and others, 1967). After pass i, each column holds the DFT over the digits up to i
// in half-complex order. For 65,536 = 256 × 256 that is 256 columns of 256 reals, where four_step would keep 129 × 256
// complex values, 512 reals more.
#include "plan/bases.hpp"
#include "plan/rules/digits.hpp"
#include "plan/rules/rule.hpp"

namespace skipper {
namespace {

void make_half_complex(Access& access, int64_t length, int64_t stride) {
  access.format = Format::real_pair;
  access.imaginary_offset = 0;
  access.map = basis_line(Basis::r2hc, length, 0).spectrum.map;
  access.map->stride = stride;
}

Sketch sketch_of_digit(const Line& line, const Digits& digits, std::size_t i, int largest_prime) {
  const int64_t columns = sample_weight(digits, i);
  // The length of a column's DFT before this pass and after it.
  const int64_t before = frequency_weight(digits, i);
  const int64_t after = before * digits[i];
  Pass pass = passes_for({digits[i], i == 0, {columns, before * columns}, largest_prime}).front();
  auto& [load, store] = pass.ends;
  pass.loops.push_back({.length = columns, .stride = {1, 1}});
  if (i > 0) {
    pass.loops.push_back({.length = spectrum_length(before, true),
                          .stride = {digits[i] * columns, columns},
                          .weight = {1, 1},
                          .twiddle_weight = 1});
    pass.axes[0].weight = {0, before};
    make_half_complex(load, before, digits[i] * columns);
    load.twiddle_period = after;
    store.hermitian = HermitianHalf{.length = after, .period = before, .stride = columns};
  }
  if (columns > 1) make_half_complex(store, after, columns);
  return {.pass = std::move(pass),
          .dimensions = {line.dimension},
          .elements = {line.length, line.length},
          .stays_in_tile = i == 0 && !line.samples.map};
}

std::vector<Candidate> stockham(const Line& line, int count, int largest_prime) {
  std::vector<Candidate> all;
  if (!line.rests_half_complex(count, largest_prime)) return all;
  for (const Digits& digits : splits(line.length, count)) {
    Candidate& candidate = all.emplace_back();
    for (std::size_t i = 0; i < digits.size(); ++i)
      candidate.push_back(sketch_of_digit(line, digits, i, largest_prime));
  }
  return all;
}

}  // namespace

Rule half_complex_stockham_rule() { return {.in_digits = stockham}; }

}  // namespace skipper
