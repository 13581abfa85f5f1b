#include "plan/storage.hpp"

#include <numeric>
#include <utility>

#include "plan/buffers.hpp"

namespace skipper {
namespace {

/// As few loops as will do, innermost first.
std::vector<Dimension> merged(std::vector<Dimension> loops) {
  std::erase_if(loops, [](const Dimension& loop) { return loop.length == 1; });
  std::ranges::stable_sort(loops, {}, least_stride);
  std::vector<Dimension> result;
  for (const Dimension& loop : loops) {
    const auto inner = std::ranges::find_if(result, [&](auto& kept) { return loop_around(kept, loop.length) == loop; });
    if (inner == result.end()) {
      result.push_back(loop);
    } else {
      inner->length *= loop.length;
    }
  }
  return result;
}

/// The loop of a lone transform: the next one would follow it, so that it runs like any batch.
Dimension lone_loop(const Pass& pass) {
  Dimension loop;
  for (const Dimension& axis : pass.axes) {
    for (const End end : both_ends)
      loop.stride[end] = std::max(loop.stride[end], std::abs(axis.stride[end]) * axis.length);
  }
  return loop;
}

void place_access(Access& access, const Storage& storage, std::size_t dimension) {
  const int64_t stride = storage.strides[dimension];
  access.buffer = storage.buffer;
  access.precision = storage.precision;
  access.offset = storage.offset;
  if (access.format == Format::real_pair) *access.imaginary_offset *= stride;
  if (storage.planar) access.imaginary_offset.reset();
  if (access.hermitian) access.hermitian->stride *= stride;
  if (access.map) access.map->stride *= stride;
}

}  // namespace

ArrayShape ArrayShape::after(const Sketch& sketch) const {
  ArrayShape next{lengths, sketch.pass.ends[store_end].format != Format::complex};
  next.lengths[sketch.dimensions[0]] = sketch.elements[store_end];
  return next;
}

Storage Storage::of(const Problem& problem, Side side) {
  const Array array = array_of(problem, side);
  Storage storage{.buffer = side == Side::input ? Buffer::input : Buffer::output,
                  .precision = precision_of(problem, side),
                  .offset = array.offset * array.element_scalars(),
                  .planar = array.planar,
                  .shape = {{}, array.real}};
  for (const auto [length, stride] : array.extents) {
    storage.shape.lengths.push_back(length);
    storage.strides.push_back(stride * array.element_scalars());
  }
  return storage;
}

Storage Storage::pattern_for_work(const Problem& problem, const Extras& extras) {
  Storage pattern = of(problem, spectrum_side(problem.kind));
  if (!extras.deferred.spectrum) return pattern;
  // Transforms that share a spectrum become neighbours, so that it is read from memory once. Only outer loops move.
  const std::vector<std::size_t> order = pattern.dimensions_inside_out();
  std::vector<std::size_t> moved = order;
  const auto outer = std::find_if(moved.rbegin(), moved.rend(), [&](std::size_t d) { return d < problem.axes.size(); });
  std::stable_partition(outer.base(), moved.end(),
                        [&](std::size_t d) { return extras.deferred.spectrum->strides[d] == 0; });
  const std::vector<int64_t> strides = pattern.strides;
  for (std::size_t place = 0; place < order.size(); ++place) pattern.strides[moved[place]] = strides[order[place]];
  return pattern;
}

bool Storage::has_room_for(const ArrayShape& other) const {
  return other.real == shape.real && std::ranges::equal(other.lengths, shape.lengths, std::less_equal<>());
}

Storage Storage::cut_to(ArrayShape other) const {
  Storage corner = *this;
  corner.shape = std::move(other);
  return corner;
}

std::optional<Storage> Storage::as_real(std::size_t dimension) const {
  if (planar) return {};
  Storage storage = *this;
  storage.shape.real = true;
  storage.shape.lengths[dimension] *= 2;
  int64_t packed = 2;
  for (const std::size_t d : dimensions_inside_out()) {
    if (shape.lengths[d] > 1 && strides[d] != packed) break;
    storage.strides[d] = packed / 2;
    if (d == dimension) return storage;
    packed *= shape.lengths[d];
  }
  return {};
}

Storage Storage::repacked(ArrayShape other, Precision computed) const {
  Storage storage{.buffer = Buffer::work, .precision = computed, .shape = std::move(other), .strides = strides};
  int64_t stride = storage.shape.real ? 1 : 2;
  for (const std::size_t d : dimensions_inside_out())
    storage.strides[d] = std::exchange(stride, stride * storage.shape.lengths[d]);
  return storage;
}

std::vector<std::size_t> Storage::dimensions_inside_out() const {
  std::vector<std::size_t> order(strides.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t d) { return std::abs(strides[d]); });
  return order;
}

Pass place(const Sketch& sketch, const Storage& from, const Storage& to) {
  Pass pass = sketch.pass;
  const bool filters = !sketch.filter_strides.empty();
  const auto scaled = [&](Dimension digit, std::size_t dimension) {
    digit.stride[load_end] *= from.strides[dimension];
    digit.stride[store_end] *= to.strides[dimension];
    if (filters) digit.spectrum_stride *= sketch.filter_strides[dimension];
    return digit;
  };
  for (std::size_t a = 0; a < pass.axes.size(); ++a) pass.axes[a] = scaled(pass.axes[a], sketch.dimensions[a]);
  for (Dimension& digit : pass.loops) digit = scaled(digit, sketch.dimensions[0]);
  if (filters && deferred_spectrum(pass) != nullptr)
    std::get<DeferredSpectrum>(*pass.spectrum).hermitian_stride *= sketch.filter_strides[sketch.dimensions[0]];
  for (std::size_t d = 0; d < from.strides.size(); ++d) {
    if (const auto carried = sketch.carried.find(d); carried != sketch.carried.end()) {
      for (const Dimension& digit : carried->second) pass.loops.push_back(scaled(digit, d));
    } else if (std::ranges::count(sketch.dimensions, d) == 0) {
      pass.loops.push_back(scaled({.length = from.shape.lengths[d], .stride = {1, 1}, .spectrum_stride = filters}, d));
    }
  }
  pass.loops = merged(std::move(pass.loops));
  if (pass.loops.empty()) pass.loops.push_back(lone_loop(pass));
  place_access(pass.ends[load_end], from, sketch.dimensions[0]);
  place_access(pass.ends[store_end], to, sketch.dimensions[0]);
  return pass;
}

}  // namespace skipper
