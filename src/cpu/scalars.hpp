// Fetching and putting scalar by scalar, for the accesses that the vector kernels do not cover.
#pragma once

#include "cpu/loops.hpp"

namespace skipper::cpu {

/// Evenly spaced scalars of an array, and of scratch memory. Each is multiplied by a factor as it moves.
struct Run {
  std::byte* array;
  Bytes array_stride;
  /// These two are in the precision of the arithmetic, and their steps count scalars.
  void* values;
  int value_step;
  const void* factors;
  int factor_step;
  int count;
};

/// All of an access but its factors and twiddle.
class ScalarMover {
 public:
  /// What the steps come to for one position. Arrays are by part.
  struct Element {
    bool exists[2]{};
    /// From where the value would lie without a mirror or a map.
    Bytes shift[2]{};
    /// On the side of memory, and on that of the tile, with the twist between them.
    double outer[2]{1, 1};
    double inner[2]{1, 1};
    int64_t twist_entry = 0;
    /// Where the map puts them, which is also their place in a deferred window.
    int64_t index[2]{};
  };

  static bool is_needed(const Access& access, Precision computed) {
    return access.map ||
           (access.precision != computed && (access.precision != Precision::f16 || computed != Precision::f32));
  }

  /// `point` and `lane` are the steps between the points and the lanes of a tile.
  ScalarMover(const Access& access, bool loads, Precision computed, Place point, Place lane, FactorStore& store);

  [[nodiscard]] Element element_at(int64_t position) const;
  /// Null if there is none.
  [[nodiscard]] const Factors* twist() const { return twist_.get(); }
  /// If not, the shift of an imaginary part counts from the origin of the real ones.
  [[nodiscard]] bool has_imaginary_origin() const { return access_.format == Format::complex || !access_.map; }

  /// For a pass whose tiles all start at position 0, with lanes that are alike.
  void keep_elements(int points);

  void move_run(const Run& run) const { move_run_(run); }
  /// Of `move` it reads the two origins, the tile and the counts. The first lane starts at `position`.
  /// `window` is the deferred one, if there is one.
  void move_tile(const Move& move, int64_t position, const void* window) const;

 private:
  template <class Real>
  void move_lanes(std::complex<Real>* values, int lanes, const Move& move, Bytes offset, const Element& element,
                  const void* window) const;

  Access access_;
  bool loads_;
  Precision computed_;
  Place point_;
  Place lane_;
  std::shared_ptr<const Factors> window_;
  std::shared_ptr<const Factors> twist_;
  std::vector<Element> kept_;
  void (*move_run_)(const Run&);
};

}  // namespace skipper::cpu
