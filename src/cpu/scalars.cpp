#include "cpu/scalars.hpp"

#include <bit>
#include <cstring>
#include <span>
#include <tuple>

#include "math/bfloat.hpp"
#include "model/half.hpp"

namespace skipper::cpu {
namespace {

template <Precision precision>
using Stored = std::tuple_element_t<static_cast<int>(precision),
                                    std::tuple<Float16, float, double, uint16_t, int8_t, uint8_t, int16_t, uint16_t>>;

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

template <class Real, Precision stored, bool loads>
void move_scalars(const Run& given) {
  const Run run = given;
  auto* const values = static_cast<Real*>(run.values);
  const auto* const factors = static_cast<const Real*>(run.factors);
  const auto move = [&](Bytes at, Bytes value, Bytes factor) {
    if constexpr (loads) {
      values[value] = read<Real, stored>(run.array + at) * factors[factor];
    } else {
      write<stored>(run.array + at, values[value] * factors[factor]);
    }
  };
  constexpr Bytes bytes = sizeof(Stored<stored>);
  if (run.array_stride == bytes && run.value_step == 1 && run.factor_step == 1) {
#pragma omp simd
    for (Bytes i = 0; i < run.count; ++i) move(i * bytes, i, i);
  } else {
#pragma GCC unroll 4
    for (Bytes i = 0; i < run.count; ++i) move(i * run.array_stride, i * run.value_step, i * run.factor_step);
  }
}

template <class Real, int... stored>
auto mover_of(Precision precision, bool loads, std::integer_sequence<int, stored...> /*precisions*/) {
  // Integers are only loaded.
  constexpr void (*movers[][2])(const Run&) = {
      {move_scalars<Real, Precision{stored}, (Precision{stored} > Precision::bf16)>,
       move_scalars<Real, Precision{stored}, true>}...};
  return movers[static_cast<int>(precision)][loads];
}

}  // namespace

ScalarMover::ScalarMover(const Access& access, bool loads, Precision computed, Place point, Place lane,
                         FactorStore& store)
    : access_(access),
      loads_(loads),
      computed_(computed),
      point_(point),
      lane_(lane),
      window_(access.map ? store.find(access.map->window) : nullptr),
      twist_(access.map ? store.find(access.map->twist) : nullptr) {
  constexpr auto precisions = std::make_integer_sequence<int, static_cast<int>(Precision::u16) + 1>();
  move_run_ = computed == Precision::f64 ? mover_of<double>(access.precision, loads, precisions)
                                         : mover_of<float>(access.precision, loads, precisions);
}

ScalarMover::Element ScalarMover::element_at(int64_t position, bool self_conjugate) const {
  Element element;
  const auto holds = [&](bool outcome) {
    element.comparisons = 3 * element.comparisons + (outcome ? 2 : 1);
    return outcome;
  };
  if (access_.limit && holds(position >= *access_.limit)) return element;
  const Bytes bytes = scalar_bytes(access_.precision);
  int64_t folded = position;
  if (const auto& fold = access_.hermitian) {
    if (holds(2 * position > fold->length)) {
      if (self_conjugate) return element;
      folded = fold->length - position;
      element.inner[1] = -1;
      element.shift[0] = element.shift[1] = (folded - position) * fold->stride * bytes;
    } else if (self_conjugate && loads_) {
      const bool is_real = holds(position == 0) || holds(2 * position == fold->length);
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
    const bool turns = map.turned_step != 0 && holds(index >= map.turn);
    if (turns) index = map.turned_first + map.turned_step * index;
    element.exists[p] &=
        holds(part.begin <= index) && holds(index < part.end) && !(turns && map.turn_skips && holds(index < map.turn));
    if (!element.exists[p]) continue;
    element.index[p] = index;
    element.shift[p] = (index - position) * map.stride * bytes;
    if (window_)
      element.outer[p] = computed_ == Precision::f64 ? reinterpret_cast<const double*>(window_->values.get())[index]
                                                     : reinterpret_cast<const float*>(window_->values.get())[index];
    if (part.negated != (turns && map.turn_negates)) element.outer[p] = -element.outer[p];
  }
  element.twist_entry = folded;
  return element;
}

template <class Real>
void ScalarMover::move_lanes(std::complex<Real>* values, int lanes, const Move& move, Bytes offset,
                             const Element& element, const void* window) const {
  const auto twist = [&] {
    if (!twist_ || !(element.exists[0] || element.exists[1])) return;
    const auto factor = reinterpret_cast<const std::complex<Real>*>(twist_->values.get())[element.twist_entry];
    for (std::complex<Real>& value : std::span(values, lanes)) {
      value = {value.real() * factor.real() - value.imag() * factor.imag(),
               value.real() * factor.imag() + value.imag() * factor.real()};
    }
  };
  const auto fold = [&] {
    if (element.inner[1] == 1) return;
    const auto real = static_cast<Real>(element.inner[0]);
    const auto imaginary = static_cast<Real>(element.inner[1]);
    for (std::complex<Real>& value : std::span(values, lanes))
      value = {value.real() * real, imaginary == 0 ? 0 : value.imag() * imaginary};
  };
  if (!loads_) fold(), twist();
  if (loads_ && !(element.exists[0] && element.exists[1])) std::fill_n(values, lanes, 0);
  for (const int part : {0, 1}) {
    if (!element.exists[part]) continue;
    std::byte* const origin = part == 1 && has_imaginary_origin() ? move.imaginary : move.real;
    const Real factor = static_cast<Real>(element.outer[part]) *
                        (window != nullptr ? static_cast<const Real*>(window)[element.index[part]] : 1);
    move_run({origin + (offset + element.shift[part]), lane_.offset, reinterpret_cast<Real*>(values) + part, 2, &factor,
              0, lanes});
  }
  if (loads_) twist(), fold();
}

void ScalarMover::keep_elements(int points) {
  for (int point = 0; point < points; ++point) kept_.push_back(element_at(point * point_.position));
}

void ScalarMover::use_kernels(const Kernels& kernels, int64_t positions) {
  // Each lane must keep to one row.
  if (access_.hermitian && point_.position % access_.hermitian->period != 0) return;
  kernels_ = &kernels;
  for (const bool self_conjugate : {false, true}) {
    for (int64_t begin = 0, end = 0; begin < positions; begin = end) {
      const Element first = element_at(begin, self_conjugate);
      end = begin + 1;
      for (int64_t step = std::bit_floor<uint64_t>(positions); step > 0; step /= 2) {
        if (end + step <= positions && element_at(end + step - 1, self_conjugate).comparisons == first.comparisons)
          end += step;
      }
      pieces_[self_conjugate].push_back({begin, end, first, element_at(std::min(begin + 1, end - 1), self_conjugate)});
    }
  }
}

void ScalarMover::move_one_by_one(const Move& move, int64_t position, const void* window, int first_point,
                                  int end_point, int begin, int end) const {
  const int alike = lane_.position == 0 || !(access_.limit || access_.hermitian || access_.map) ? end - begin : 1;
  for (int point = first_point; point < end_point; ++point) {
    std::byte* const slot = move.tile.data + move.tile.slots[point] * move.tile.slot_bytes;
    for (int lane = begin; lane < end; lane += alike) {
      const Element element =
          kept_.empty() ? element_at(position + point * point_.position + lane * lane_.position) : kept_[point];
      const auto move_as = [&]<class Real>(Real /*type*/) {
        move_lanes(reinterpret_cast<std::complex<Real>*>(slot) + lane, alike, move,
                   point * point_.offset + lane * lane_.offset, element, window);
      };
      computed_ == Precision::f64 ? move_as(double{}) : move_as(float{});
    }
  }
}

void ScalarMover::move_pieces(const Move& move, int64_t position, int begin, int end) const {
  const int64_t lowest = position + begin * lane_.position;
  const int64_t highest = position + (end - 1) * lane_.position;
  const auto points_below = [&](int64_t limit, int64_t first) {
    return static_cast<int>(std::clamp<int64_t>(divide_up(limit - first, point_.position), 0, move.points));
  };
  const Bytes complex_bytes = Bytes{2} * scalar_bytes(computed_);
  int done = 0;
  for (const auto& [piece_begin, piece_end, first, second] : pieces_[is_self_conjugate(lowest)]) {
    const int point = points_below(piece_begin, lowest);
    const int points = points_below(piece_end, highest) - point;
    // A part that is dropped may be NaN, which a product with 0 would keep.
    if (points <= 0 || first.inner[1] == 0) continue;
    move_one_by_one(move, position, nullptr, done, point, begin, end);
    done = point + points;
    const int64_t along = lowest + point * point_.position - piece_begin;
    const auto grid = [&](std::byte* origin, Bytes slope, Bytes point_stride, Bytes lane_stride) {
      return Grid{origin + (along * slope + point * point_stride + begin * lane_stride),
                  point_stride + point_.position * slope, lane_stride + lane_.position * slope};
    };
    MappedMove mapped{.parts = {},
                      .twists = {},
                      .outer = {first.outer[0], first.outer[1]},
                      .inner = {first.inner[0], first.inner[1]},
                      .tile = {move.tile.data + begin * complex_bytes, move.tile.slot_bytes, move.tile.slots + point},
                      .points = points,
                      .lanes = end - begin};
    for (const int part : {0, 1}) {
      if (!first.exists[part]) continue;
      mapped.parts[part] = grid((part == 1 && has_imaginary_origin() ? move.imaginary : move.real) + first.shift[part],
                                second.shift[part] - first.shift[part], point_.offset, lane_.offset);
      if (twist_)
        mapped.twists = grid(&twist_->values[first.twist_entry * complex_bytes],
                             (second.twist_entry - first.twist_entry) * complex_bytes, 0, 0);
    }
    (loads_ ? kernels_->load_mapped : kernels_->store_mapped)(mapped);
  }
  move_one_by_one(move, position, nullptr, done, move.points, begin, end);
}

void ScalarMover::move_tile(const Move& move, int64_t position, const void* window) const {
  const auto is_special = [&](int lane) { return is_self_conjugate(position + lane * lane_.position); };
  for (int begin = 0, end = 0; begin < move.lanes; begin = end) {
    end = lane_.position == 0 || !access_.hermitian ? move.lanes : begin + 1;
    while (end < move.lanes && is_special(end) == is_special(begin)) ++end;
    kernels_ != nullptr&& end - begin >= kernels_->lanes
        ? move_pieces(move, position, begin, end)
        : move_one_by_one(move, position, window, 0, move.points, begin, end);
  }
  const Bytes complex_bytes = Bytes{2} * scalar_bytes(computed_);
  for (int point = 0; loads_ && move.lanes < move.padded_lanes && point < move.points; ++point) {
    std::memset(move.tile.data + move.tile.slots[point] * move.tile.slot_bytes + move.lanes * complex_bytes, 0,
                (move.padded_lanes - move.lanes) * complex_bytes);
  }
}

}  // namespace skipper::cpu
