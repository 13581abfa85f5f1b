#include "cpu/tables.hpp"

#include <bit>
#include <numbers>
#include <utility>

#include "cpu/processor.hpp"
#include "infra/fail.hpp"
#include "infra/idle.hpp"
#include "model/roots.hpp"

namespace skipper::cpu {

namespace {

thread_local std::size_t tallied_bytes = 0;

}  // namespace

Allocation allocate_aligned(std::size_t bytes) {
  return with_room([&] {
    void* pointer = nullptr;
    if (posix_memalign(&pointer, line_bytes, std::max<std::size_t>(bytes, 1)) != 0) {
      fail(Cause::out_of_memory, "cannot allocate {} bytes of host memory", bytes);
    }
    return Allocation(static_cast<std::byte*>(pointer));
  });
}

Allocation allocate_table(std::size_t bytes) {
  tallied_bytes += bytes;
  return allocate_aligned(bytes);
}

TableTally::TableTally() : outer_bytes_(std::exchange(tallied_bytes, 0)) {}
TableTally::~TableTally() { tallied_bytes = outer_bytes_; }
std::size_t TableTally::bytes() const { return tallied_bytes; }

Roots::Roots(int64_t period)
    : fine_bits_(period <= 64 ? 0 : static_cast<int>(std::bit_width<uint64_t>(period)) / 2 - 1) {
  const int64_t step = int64_t{1} << fine_bits_;
  coarse_.reserve(divide_up(period, step));
  fine_less_one_.reserve(step);
  for (int64_t index = 0; index < period; index += step) {
    const std::complex<double> root = exact_root(index, period);
    coarse_.push_back(Pair{root.real(), root.imag()});
  }
  for (int64_t index = 0; index < step; ++index) {
    const double half_angle = std::numbers::pi * static_cast<double>(index) / static_cast<double>(period);
    fine_less_one_.push_back(Pair{-2 * std::sin(half_angle) * std::sin(half_angle), -std::sin(2 * half_angle)});
  }
}

std::shared_ptr<const Factors> FactorStore::find(const std::optional<Table>& table) {
  if (!table || entry_count(*table) == 0) return nullptr;
  auto& made = made_[*table];
  if (!made) {
    const std::vector<std::complex<double>> entries = source_(*table);
    const int64_t count = std::ssize(entries);
    made = std::make_shared<Factors>(Factors{
        tabulate(precision_, count + most_lanes, [&](int64_t i) { return i < count ? entries[i] : 0; }), count});
  }
  return made;
}

}  // namespace skipper::cpu
