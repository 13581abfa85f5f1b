#include "plan/rules/digits.hpp"

#include <algorithm>
#include <cmath>

namespace skipper {

std::vector<Digits> splits(std::int64_t n, int count) {
  if (count == 1) return {{n}};
  Digits firsts = divisors(n);
  std::erase_if(firsts, [&](auto divisor) { return divisor == 1 || divisor == n; });
  const double even_share = std::log(static_cast<double>(n)) / count;
  std::ranges::stable_sort(firsts, {}, [&](auto f) { return std::abs(std::log(static_cast<double>(f)) - even_share); });
  // The splits multiply with each digit, so a longer one tries fewer.
  firsts.resize(std::min<std::size_t>(firsts.size(), count == 2 ? 7 : count == 3 ? 4 : 2));
  std::vector<Digits> all;
  for (const std::int64_t first : firsts) {
    for (Digits& rest : splits(n / first, count - 1)) {
      rest.insert(rest.begin(), first);
      all.push_back(std::move(rest));
    }
  }
  return all;
}

}  // namespace skipper
