// Rows of a prime length by the correlation of plan/rules/rader.cpp: gather, a DFT, a product, a DFT, scatter.
#include <cstring>

#include "cpu/processor.hpp"
#include "cpu/row_access.hpp"
#include "cpu/threads.hpp"

namespace skipper::cpu {
namespace {

template <class Real>
class RaderDft final : public RowDft {
 public:
  RaderDft(int prime, Precision precision, Tiling tiling, FactorStore& store)
      : count_(prime - 1),
        kernels_(*tiling.kernels),
        dft_(make_row_dft(count_, precision, tiling, 1, store)),
        spectrum_(store.find(RaderSpectrum{prime})) {
    const std::vector<int64_t> powers = generator_powers(prime);
    powers_.assign(powers.begin(), powers.end());
    powers_.insert(powers_.end(), powers.begin(), powers.begin() + count_ / 2);
  }

  [[nodiscard]] Bytes tile_bytes() const override {
    return values_offset() + round_up(count_ * sizeof(Value), line_bytes);
  }
  [[nodiscard]] int stages() const override { return 2 * dft_->stages() + 1; }

  void run(const RowCall& call) const override {
    const Rows between{call.tile + values_offset()};
    auto* const values = reinterpret_cast<Value*>(between.data);
    const RowCall inner{between, between, 1, false, 1, call.tile, call.prefetch, false, call.threads};
    // Half way through the powers lies -1, and so the inverse finds the samples in reverse.
    const int* const samples = powers_.data() + (call.inverse ? count_ / 2 : 0);
    for (Bytes row = 0; row < call.count; ++row) {
      const auto* const input = reinterpret_cast<const Value*>(call.from.data + row * call.from.stride);
      auto* const output = reinterpret_cast<Value*>(call.to.data + row * call.to.stride);
      const Value first = input[0];
      for_each_power(call, [=](int64_t q) { std::memcpy(values + q, input + samples[q], sizeof(Value)); });
      dft_->run(inner);
      const Value sum = values[0];
      multiply_rows(kernels_,
                    {{between.data, 0, 1, count_}, between.data, 0, spectrum_->values.get(), 0, false, call.prefetch},
                    sizeof(Value), call.threads);
      values[0] += first;
      dft_->run(inner);
      output[0] = first + sum;
      for_each_power(
          call, [=, bins = powers_.data()](int64_t m) { std::memcpy(output + bins[m], values + m, sizeof(Value)); });
      if (call.scale != 1) kernels_.scale_rows({reinterpret_cast<std::byte*>(output), 0, 1, count_ + 1}, call.scale);
    }
  }

 private:
  using Value = std::complex<Real>;

  [[nodiscard]] Bytes values_offset() const { return round_up(dft_->tile_bytes(), line_bytes); }

  void for_each_power(const RowCall& call, auto visit) const {
    share_out(count_, call.threads, [=](int64_t begin, int64_t end) {
#pragma GCC unroll 8
      for (int64_t i = begin; i < end; ++i) visit(i);
    });
  }

  int count_;
  const Kernels& kernels_;
  std::unique_ptr<RowDft> dft_;
  std::shared_ptr<const Factors> spectrum_;
  /// Once and a half times round.
  std::vector<int> powers_;
};

}  // namespace

std::unique_ptr<RowDft> make_rader_rows(int prime, Precision precision, Tiling tiling, FactorStore& store) {
  tiling.by_rader = false;
  if (precision == Precision::f64) return std::make_unique<RaderDft<double>>(prime, precision, tiling, store);
  return std::make_unique<RaderDft<float>>(prime, precision, tiling, store);
}

}  // namespace skipper::cpu
