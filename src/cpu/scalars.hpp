// Fetching and putting one scalar at a time, for the accesses that the vector kernels do not cover.
#pragma once

#include "cpu/loops.hpp"

namespace skipper::cpu {

/// All of an access but its factors and twiddle.
class ScalarMover {
 public:
  static bool is_needed(const Access& access, Precision computed) {
    return access.map ||
           (access.precision != computed && (access.precision != Precision::f16 || computed != Precision::f32));
  }

  /// `point` and `lane` are the steps between the points and the lanes of a tile.
  ScalarMover(const Access& access, bool loads, Precision computed, Place point, Place lane, FactorStore& store);

  /// Of `move` it reads the two origins, the tile and the counts. The first lane starts at `position`.
  void operator()(const Move& move, int64_t position) const { (this->*move_)(move, position); }

 private:
  template <class Real>
  struct Element;

  template <class Real>
  Element<Real> element_at(int64_t position) const;
  template <class Real, Precision stored>
  void move(const Move& move, int64_t position) const;

  Access access_;
  bool loads_;
  Place point_;
  Place lane_;
  std::shared_ptr<const Factors> window_;
  std::shared_ptr<const Factors> twist_;
  void (ScalarMover::*move_)(const Move&, int64_t) const;
};

}  // namespace skipper::cpu
