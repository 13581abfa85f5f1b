#include "mirror.hpp"

#include <ranges>
#include <span>
#include <utility>

namespace skipper::python {
namespace {

using std::int64_t;
using Range = Mirror::Range;
using Block = Mirror::Block;

/// A complex value as the bits of its parts, so that half needs no arithmetic.
template <class Bits>
struct Bin {
  Bits real;
  Bits imaginary;

  [[nodiscard]] Bin conjugate() const {
    constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
    return {real, static_cast<Bits>(imaginary ^ sign)};
  }
};

/// The same elements in fewer and longer loops, at least one.
Block merged(const Block& block) {
  Block result;
  for (const Range& range : block) {
    if (range.end == 1) continue;
    if (!result.empty() && range.begin == 0 && range.period == 0 && result.back().period == 0 &&
        result.back().stride == range.end * range.stride) {
      result.back() = {result.back().begin * range.end, result.back().end * range.end, range.stride, 0};
    } else {
      result.push_back(range);
    }
  }
  if (result.empty()) result.push_back({0, 1, 1, 0});
  return result;
}

/// For elements whose images are not stored. More of their loops can merge.
Block without_images(Block block) {
  for (Range& range : block) range.period = 0;
  return block;
}

/// Calls visit(element, its image).
template <class Value, class Visit>
void for_each_pair(std::span<const Range> block, Value* elements, Value* images, Visit visit) {
  const auto [begin, end, stride, period] = block[0];
  if (block.size() > 1) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t image = period == 0 || i == 0 ? i : period - i;
      for_each_pair(block.subspan(1), elements + i * stride, images + image * stride, visit);
    }
  } else if (period == 0 && stride == 1) {
    // Apart, so that the compiler makes vectors of it.
    for (int64_t i = begin; i < end; ++i) visit(elements[i], images[i]);
  } else if (period == 0) {
    for (int64_t i = begin; i < end; ++i) visit(elements[i * stride], images[i * stride]);
  } else {
    if (begin == 0) visit(*elements, *images);
    for (int64_t i = 1; i < end; ++i) visit(elements[i * stride], images[(period - i) * stride]);
  }
}

template <class Value, class Visit>
void for_each_pair(std::span<const Block> blocks, void* array, Visit visit) {
  auto* const values = static_cast<Value*>(array);
  for (const Block& block : blocks) for_each_pair(block, values, values, visit);
}

}  // namespace

Mirror::Mirror(Job job, const std::vector<int64_t>& shape, const std::vector<int>& axes, int64_t halved_length,
               int scalar_bytes)
    : job_(job), scalar_bytes_(scalar_bytes) {
  Block block(shape.size());
  int64_t stride = 1;
  for (std::size_t d = shape.size(); d-- > 0; stride *= shape[d]) block[d] = {0, shape[d], stride, 0};
  for (const int axis : axes) block[axis].period = shape[axis];

  for (const int axis : std::views::reverse(axes)) {
    Range& range = block[axis];
    const int64_t length = axis == axes.back() ? halved_length : shape[axis];
    range = {1, (length + 1) / 2, range.stride, shape[axis]};
    if (length > 2 && length == shape[axis]) paired_.push_back(merged(block));
    if (length > 2 && length != shape[axis]) unpaired_.push_back(merged(without_images(block)));
    range = {0, length % 2 == 0 ? 2 : 1, length / 2 * range.stride, 0};
  }
  own_images_ = merged(block);
}

template <class Bits>
void Mirror::run_as(void* array) const {
  using Value = Bin<Bits>;
  if (job_ == Job::reverse) {
    return for_each_pair<Bits>(paired_, array, [](Bits& value, Bits& image) { std::swap(value, image); });
  }
  if (job_ == Job::conjugate) {
    for_each_pair<Value>(unpaired_, array, [](Value& bin, const Value& /*other*/) { bin = bin.conjugate(); });
    for_each_pair<Value>(paired_, array, [](Value& bin, Value& image) { image = std::exchange(bin, bin.conjugate()); });
  } else {
    for_each_pair<Value>(paired_, array, [](const Value& bin, Value& image) { image = bin.conjugate(); });
  }
  for_each_pair<Value>({&own_images_, 1}, array, [](Value& bin, const Value& /*itself*/) { bin.imaginary = 0; });
}

void Mirror::run(void* array) const {
  switch (scalar_bytes_) {
    case 2: return run_as<std::uint16_t>(array);
    case 4: return run_as<std::uint32_t>(array);
    default: return run_as<std::uint64_t>(array);
  }
}

}  // namespace skipper::python
