// The arguments of hipFFT's ...Many calls, by name.
#pragma once

#include "harness.hpp"

namespace skipper::test {

struct Many {
  struct Side {
    /// Empty is passed as null.
    std::vector<long long> embed{};
    long long stride = 1;
    long long distance = 0;
  };
  std::vector<long long> n;
  Side input{};
  Side output{};
  hipfftType type = HIPFFT_C2C;
  long long batch = 1;

  template <class Integer, class Function, class First, class... Last>
  hipfftResult call(Function function, First&& first, Last... last) const {
    std::vector<Integer> lengths(n.begin(), n.end());
    std::vector<Integer> in(input.embed.begin(), input.embed.end()), out(output.embed.begin(), output.embed.end());
    return function(first, n.size(), lengths.data(), in.empty() ? nullptr : in.data(), input.stride, input.distance,
                    out.empty() ? nullptr : out.data(), output.stride, output.distance, type, batch, last...);
  }

  [[nodiscard]] Handle plan() const {
    Handle handle = new_handle();
    EXPECT_OK(call<long long>(hipfftMakePlanMany64, handle, nullptr));
    return handle;
  }
};

/// One packed transform through hipfftXtMakePlanMany.
inline hipfftResult make_xt(hipfftHandle plan, std::vector<long long> n, hipDataType input, hipDataType output,
                            hipDataType execution) {
  return hipfftXtMakePlanMany(plan, n.size(), n.data(), nullptr, 1, 0, input, nullptr, 1, 0, output, 1, nullptr,
                              execution);
}

}  // namespace skipper::test
