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
    /// The outcomes of the comparisons that led here. The positions that share them are a piece: they lie side by side,
    /// and all of the above is linear in them.
    unsigned comparisons = 0;
  };

  static bool is_needed(const Access& access, Precision computed) {
    return access.map ||
           (access.precision != computed && (access.precision != Precision::f16 || computed != Precision::f32));
  }

  /// Whether the vector kernels can move most of a tile.
  static bool has_kernel(const Access& access, Precision computed) {
    return access.map && !access.map->window && access.precision == computed;
  }

  /// `point` and `lane` are the steps between the points and the lanes of a tile.
  ScalarMover(const Access& access, bool loads, Precision computed, Place point, Place lane, FactorStore& store);

  [[nodiscard]] Element element_at(int64_t position) const { return element_at(position, is_self_conjugate(position)); }
  /// Null if there is none.
  [[nodiscard]] const Factors* twist() const { return twist_.get(); }
  /// If not, the shift of an imaginary part counts from the origin of the real ones.
  [[nodiscard]] bool has_imaginary_origin() const { return access_.format == Format::complex || !access_.map; }

  /// For a pass whose tiles all start at position 0, with lanes that are alike.
  void keep_elements(int points);
  /// For an access that has_kernel(), and whose positions are all below `positions`.
  void use_kernels(const Kernels& kernels, int64_t positions);

  void move_run(const Run& run) const { move_run_(run); }
  /// Of `move` it reads the two origins, the tile and the counts. The first lane starts at `position`.
  /// `window` is the deferred one, if there is one.
  void move_tile(const Move& move, int64_t position, const void* window) const;

 private:
  struct Piece {
    int64_t begin;
    int64_t end;
    Element first;
    /// The one after it, if the piece has another.
    Element second;
  };

  [[nodiscard]] bool is_self_conjugate(int64_t position) const {
    return access_.hermitian && 2 * position % access_.hermitian->period == 0;
  }
  [[nodiscard]] Element element_at(int64_t position, bool self_conjugate) const;
  /// These take some points of lanes `begin` to `end`.
  void move_one_by_one(const Move& move, int64_t position, const void* window, int first_point, int end_point,
                       int begin, int end) const;
  void move_pieces(const Move& move, int64_t position, int begin, int end) const;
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
  const Kernels* kernels_ = nullptr;
  /// Of other rows, and of self-conjugate ones.
  std::vector<Piece> pieces_[2];
  void (*move_run_)(const Run&);
};

}  // namespace skipper::cpu
