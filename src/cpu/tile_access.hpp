// One end of a pass as tiles meet it: fetching and putting, and the products that ride on them.
#pragma once

#include "cpu/dft.hpp"
#include "cpu/loops.hpp"
#include "cpu/processor.hpp"
#include "cpu/scalars.hpp"
#include "cpu/spectrum.hpp"
#include "cpu/tables.hpp"

namespace skipper::cpu {

/// One tile's visit to one end.
struct Visit {
  /// Call::origin().
  std::byte* real;
  std::byte* imaginary;
  /// Of the first lane.
  Place place;
  int lanes;
  /// Up to a whole number of vectors.
  int padded_lanes;
  bool inverse;
  /// TileAccess::can_stream() has allowed it.
  bool streams;
  /// TileAccess::spare_bytes() of scratch memory.
  std::byte* spare;
  /// The deferred ones.
  const void* spectrum;
  const void* window;
};

class TileAccess {
 public:
  TileAccess(const Pass& pass, End end, Precision precision, Tiling tiling, FactorStore& store);

  [[nodiscard]] Bytes spare_bytes() const;

  /// Whether stores to this array can pass the cache by.
  [[nodiscard]] bool can_stream(const void* origin) const {
    return streams_rows_ || (streams_columns_ && reinterpret_cast<Bytes>(origin) % line_bytes == 0);
  }

  /// The array itself, if a stage can reach it with nothing in between. Padding in place is cleared for that.
  [[nodiscard]] Columns columns(const Visit& visit) const {
    if (!direct_ || visit.streams || visit.lanes != visit.padded_lanes) return {};
    if (access_.limit) clear_padding(visit);
    return {visit.real + visit.place.offset, point_.offset};
  }

  /// Whether columns() gives the array for every whole tile, and does nothing else.
  [[nodiscard]] bool is_direct() const { return direct_ && !access_.limit; }
  [[nodiscard]] Bytes point_stride() const { return point_.offset; }

  /// Roughly the memory that a tile at `place` touches, to fetch into the cache. Null if it has no simple shape.
  [[nodiscard]] Columns footprint(const Visit& visit, const Place& place) const {
    return footprint_stride_ == 0 || visit.streams ? Columns{} : Columns{visit.real + place.offset, footprint_stride_};
  }

  /// Neither conjugates or scales the data, which is left to the DFT. They conjugate the factors instead.
  void load(const Visit& visit, Tile tile) const;
  void store(const Visit& visit, Tile tile) const;

  /// to = from · the convolution's spectrum.
  void multiply_by_spectrum(const Visit& visit, Tile from, Tile to) const;

 private:
  /// What the limit and the Hermitian half make of a lane's points: as they are up to `lower`, mirrored or missing up
  /// to `end`.
  struct LaneRange {
    int lower;
    int end;
    bool self_conjugate = false;
    bool starts_at_zero = false;
    bool ends_in_middle = false;

    bool operator==(const LaneRange&) const = default;
  };

  /// Points that a map moves by the same bytes, or that do not exist.
  struct Stretch {
    int begin;
    int end;
    std::optional<Bytes> shift;
  };

  void find_stretches();
  void clear_padding(const Visit& visit) const;
  void move_points(Move move, int begin, int end) const;
  [[nodiscard]] LaneRange range(int64_t position) const;
  void move(const Visit& visit, Tile tile) const;
  void stream(const Visit& visit, Tile tile) const;
  void move_alike(const Move& lanes, int64_t position, const LaneRange& range) const;
  void multiply(const Visit& visit, Tile from, Tile to, const Factors& factors, int64_t Place::* entry, int points,
                bool conjugate) const;
  void twiddle(const Visit& visit, Tile from, Tile to) const;
  /// Whether the twiddle can do the fetching or putting too.
  [[nodiscard]] bool twiddles_array(const Visit& visit) const {
    return plain_columns_ && !visit.streams && access_.twiddle_period != 0 && visit.lanes == visit.padded_lanes;
  }
  [[nodiscard]] Tile array_as_tile(const Visit& visit) const {
    return {visit.real + visit.place.offset, point_.offset, in_order_.data()};
  }

  Access access_;
  bool loads_;
  Precision precision_;
  Bytes complex_bytes_;
  Tiling tiling_;
  int points_;
  int spectrum_points_;
  Place point_;
  Place lane_;
  bool plain_columns_;
  bool direct_;
  bool streams_columns_ = false;
  bool streams_rows_ = false;
  Bytes footprint_stride_ = 0;
  std::shared_ptr<const Factors> factors_;
  std::shared_ptr<const Factors> spectrum_;
  /// 0, 1, 2 and so on: the slots of an array, or of a tile of factors.
  std::vector<int> in_order_;
  /// A twiddle is lane_twiddles_[point][lane] times a root for each point. If the table covers every tile of the first
  /// loop, it is the whole of it, and there are no roots.
  Allocation lane_twiddles_;
  std::optional<Roots> roots_;
  std::optional<ScalarMover> scalar_mover_;
  /// If there are any, they stand in for the scalar mover.
  std::vector<Stretch> stretches_;
  std::optional<SpectrumReader> deferred_;
};

}  // namespace skipper::cpu
