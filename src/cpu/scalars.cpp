#include "cpu/scalars.hpp"

#include <bit>
#include <tuple>

#include "math/bfloat.hpp"

namespace skipper::cpu {
namespace {

#ifdef __aarch64__
using Half = __fp16;
#else
using Half = _Float16;
#endif

template <Precision precision>
using Stored = std::tuple_element_t<static_cast<int>(precision),
                                    std::tuple<Half, float, double, uint16_t, int8_t, uint8_t, int16_t, uint16_t>>;

template <class Real, Precision precision>
Real read(const std::byte* place) {
  const auto stored = *reinterpret_cast<const Stored<precision>*>(place);
  if constexpr (precision == Precision::bf16) return std::bit_cast<float>(from_bfloat(stored));
  return static_cast<Real>(stored);
}

template <Precision precision, class Real>
void write(std::byte* place, Real value) {
  auto& stored = *reinterpret_cast<Stored<precision>*>(place);
  if constexpr (precision == Precision::bf16) {
    stored = to_bfloat(std::bit_cast<unsigned>(static_cast<float>(value)));
  } else {
    stored = static_cast<Stored<precision>>(value);
  }
}

}  // namespace

/// What the steps come to for one position. Arrays are by part.
template <class Real>
struct ScalarMover::Element {
  bool exists[2]{};
  /// From where the value would lie without a mirror or a map.
  Bytes shift[2]{};
  /// On the side of memory, and on that of the tile, with the twist between them.
  Real outer[2]{1, 1};
  Real inner[2]{1, 1};
  Complex<Real> twist{1, 0};
};

ScalarMover::ScalarMover(const Access& access, bool loads, Precision computed, Place point, Place lane,
                         FactorStore& store)
    : access_(access),
      loads_(loads),
      point_(point),
      lane_(lane),
      window_(access.map ? store.find(access.map->window) : nullptr),
      twist_(access.map ? store.find(access.map->twist) : nullptr) {
  [&]<int... stored>(std::integer_sequence<int, stored...>) {
    constexpr decltype(move_) moves[][2] = {
        {&ScalarMover::move<float, Precision{stored}>, &ScalarMover::move<double, Precision{stored}>}...};
    move_ = moves[static_cast<int>(access.precision)][computed == Precision::f64];
  }(std::make_integer_sequence<int, static_cast<int>(Precision::u16) + 1>());
}

template <class Real>
ScalarMover::Element<Real> ScalarMover::element_at(int64_t position) const {
  Element<Real> element;
  if (access_.limit && position >= *access_.limit) return element;
  const Bytes bytes = scalar_bytes(access_.precision);
  int64_t folded = position;
  if (const auto& fold = access_.fold) {
    const bool own_mirror = 2 * position % fold->period == 0;
    if (2 * position > fold->length) {
      if (own_mirror) return element;
      folded = fold->length - position;
      element.inner[1] = -1;
      element.shift[0] = element.shift[1] = (folded - position) * fold->stride * bytes;
    } else if (own_mirror && loads_) {
      const bool is_real = position == 0 || 2 * position == fold->length;
      element.inner[0] = is_real ? 1 : 2;
      element.inner[1] = is_real ? 0 : 2;
    }
  }
  element.exists[0] = true;
  element.exists[1] = access_.format != Format::real;
  if (!access_.map) return element;

  const Map& map = *access_.map;
  for (const int p : {0, 1}) {
    const Map::Part& part = map.parts[p];
    int64_t index = part.first + part.step * folded;
    const bool turns = map.turned_step != 0 && index >= map.turn;
    if (turns) index = map.turned_first + map.turned_step * index;
    element.exists[p] &= part.begin <= index && index < part.end;
    if (!element.exists[p]) continue;
    element.shift[p] = (index - position) * map.stride * bytes;
    if (window_) element.outer[p] = reinterpret_cast<const Real*>(window_->values.get())[index];
    if (part.negated != (turns && map.turn_negates)) element.outer[p] = -element.outer[p];
  }
  if (twist_) element.twist = reinterpret_cast<const Complex<Real>*>(twist_->values.get())[folded];
  return element;
}

template <class Real, Precision stored>
void ScalarMover::move(const Move& move, int64_t position) const {
  const bool has_own_imaginary_origin = access_.format == Format::complex || !access_.map;
  std::byte* const origins[] = {move.real, has_own_imaginary_origin ? move.imaginary : move.real};
  const int alike = lane_.position == 0 ? move.lanes : 1;
  const Bytes lane_bytes = lane_.offset;
  const bool twists = twist_ != nullptr;
  for (int point = 0; point < move.points; ++point) {
    auto* values = reinterpret_cast<Complex<Real>*>(move.tile.data + move.tile.slots[point] * move.tile.slot_bytes);
    for (int first = 0; first < move.lanes; first += alike) {
      const auto [exists, shift, outer, inner, twist] =
          element_at<Real>(position + point * point_.position + first * lane_.position);
      const Bytes offset = point * point_.offset;
      for (int lane = first; loads_ && lane < first + alike; ++lane) {
        const Bytes at = offset + lane * lane_bytes;
        Complex<Real> value{exists[0] ? read<Real, stored>(origins[0] + (at + shift[0])) * outer[0] : 0,
                            exists[1] ? read<Real, stored>(origins[1] + (at + shift[1])) * outer[1] : 0};
        if (twists) value = value * twist;
        values[lane] = {value.re * inner[0], inner[1] == 0 ? 0 : value.im * inner[1]};
      }
      for (int lane = first; !loads_ && lane < first + alike; ++lane) {
        const Bytes at = offset + lane * lane_bytes;
        Complex<Real> value{values[lane].re, values[lane].im * inner[1]};
        if (twists) value = value * twist;
        if (exists[0]) write<stored>(origins[0] + (at + shift[0]), value.re * outer[0]);
        if (exists[1]) write<stored>(origins[1] + (at + shift[1]), value.im * outer[1]);
      }
    }
    if (loads_) std::fill(values + move.lanes, values + move.padded_lanes, Complex<Real>{});
  }
}

}  // namespace skipper::cpu
