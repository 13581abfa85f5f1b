// The three ways in which hipFFT states a transform, checked in hipFFT's order and brought to one form.
#pragma once

#include "compat/hipfft/handle.hpp"

namespace skipper::compat {

struct Types {
  Kind kind;
  Precision precision;
};

Types types_of(hipfftType type);
Types types_of(hipDataType input, hipDataType output, hipDataType execution);

/// One side's arguments to a ...Many call.
template <class Integer>
struct Embedding {
  const Integer* embed;
  int64_t stride;
  int64_t distance;
};

class Request {
 public:
  /// Packed data.
  Request(const std::vector<int64_t>& lengths, hipfftType type, int64_t batch);

  template <class Integer>
  Request(Types types, int rank, const Integer* n, Embedding<Integer> input, Embedding<Integer> output, int64_t batch);

  [[nodiscard]] Types types() const { return types_; }
  /// Packed real rows are padded in place, so the layout depends on the placement.
  [[nodiscard]] Problem problem(Placement placement, double scale) const;

 private:
  struct Strides {
    std::vector<int64_t> axes;
    int64_t distance = 0;
  };

  Types types_{};
  std::vector<int64_t> lengths_;
  int64_t batch_;
  Strides input_;
  Strides output_;
};

}  // namespace skipper::compat
