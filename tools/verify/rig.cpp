#include "verify/rig.hpp"

#include <fmt/core.h>

#include <span>

#include "base/callback_text.hpp"
#include "base/sizes.hpp"
#include "base/values.hpp"

namespace skipper::tools {
namespace {

constexpr std::size_t guard_bytes = 4096;

/// Repeated, either is NaN in every floating-point precision. There are two, so that a gap copied from the input shows
/// in the output.
constexpr std::uint16_t input_poison = 0xfff5;
constexpr std::uint16_t poison = 0x7ff5;

/// Exact in every precision. Rig::callback_statements says the same.
double callback_factor(std::size_t offset) { return offset % 3 == 0 ? -1 : 0.5; }

/// Calls `use(index, offset)` for each element, in the order of Values.
template <class Use>
void for_each_element(const Problem& problem, Array array, const Use& use) {
  std::ranges::rotate(array.extents, array.extents.begin() + std::ssize(problem.axes));
  int64_t index = 0;
  const auto walk = [&](const auto& self, std::span<const Extent> extents, int64_t offset) -> void {
    for (int64_t step = 0; step < extents[0].length; ++step) {
      if (extents.size() == 1) {
        use(index++, offset + step * extents[0].stride);
      } else {
        self(self, extents.subspan(1), offset + step * extents[0].stride);
      }
    }
  };
  walk(walk, array.extents, array.offset);
}

/// Calls `use(offset, value)` for each stored element. The input of c2r is not Hermitian.
template <class Use>
void for_each_input(const Problem& problem, const Use& use) {
  const Array array = array_of(problem, Side::input);
  const bool distinct = is_nested(array);
  const Precision precision = precision_of(problem, Side::input);
  for_each_element(problem, array, [&](int64_t index, int64_t offset) {
    const std::uint64_t key = distinct ? index : offset;
    use(offset, std::complex<double>(sample(2 * key, precision), array.real ? 0 : sample(2 * key + 1, precision)));
  });
}

}  // namespace

Values input_values(const Case& test) {
  Values values;
  values.reserve(array_of(test.problem, Side::input).count());
  for_each_input(test.problem, [&](int64_t offset, std::complex<double> value) {
    values.emplace_back(value * (test.load_callback ? callback_factor(offset) : 1));
  });
  return values;
}

Rig::Rig(const Case& test)
    : test_(test),
      input_{array_of(test.problem, Side::input), scalar_bytes_of(test.problem, Side::input)},
      output_{array_of(test.problem, Side::output), scalar_bytes_of(test.problem, Side::output)} {
  const auto add_arrays = [&](const std::string& name, Place& place, const Place& sharing) {
    const auto bytes = [&](const Place& of, int64_t offset) {
      return offset * of.array.element_scalars() * of.scalar_bytes;
    };
    const int64_t begin = std::min(bytes(place, place.array.begin()), bytes(sharing, sharing.array.begin()));
    const int64_t end = std::max(bytes(place, place.array.end()), bytes(sharing, sharing.array.end()));
    place.data = add_region(name, begin, end, place.scalar_bytes);
    if (place.array.planar) place.imaginary = add_region("imaginary " + name, begin, end, place.scalar_bytes);
  };
  if (is_in_place(test.problem)) {
    add_arrays("array", input_, output_);
    output_.data = input_.data;
    output_.imaginary = input_.imaginary;
  } else {
    add_arrays("input", input_, input_);
    add_arrays("output", output_, output_);
  }
  if (test.deferred) {
    deferred_place_ = add_region("deferred operands", 0, std::ssize(deferred_.bytes()),
                                 scalar_bytes(computed(test.problem.precision)));
  }
  // Threads would race to count elements that coincide.
  if (test.load_callback && is_nested(input_.array)) {
    input_.calls = add_region("load", input_.array.begin(), input_.array.end(), 1);
  }
  if (test.store_callback) output_.calls = add_region("store", output_.array.begin(), output_.array.end(), 1);
}

std::size_t Rig::add_region(const std::string& name, int64_t begin, int64_t end, int alignment) {
  const auto whole_guards = [](int64_t bytes) { return (std::max<int64_t>(bytes, 0) / guard_bytes + 2) * guard_bytes; };
  const std::size_t pointer = (regions_.empty() ? 0 : regions_.back().end) + whole_guards(-begin);
  regions_.push_back({name, pointer + (test_.misaligned ? alignment : 0), pointer + whole_guards(end)});
  return regions_.back().pointer;
}

std::size_t Rig::locate(const Place& place, int64_t offset, int part) const {
  if (place.array.planar) return (part == 0 ? place.data : place.imaginary) + offset * place.scalar_bytes;
  return place.data + (offset * place.array.element_scalars() + part) * place.scalar_bytes;
}

std::string Rig::callback_statements(Side side) const {
  const Place& place = side == Side::input ? input_ : output_;
  std::string text = "const float factor = offset % 3 == 0 ? -1.0f : 0.5f;";
  if (place.calls != 0) text += " ((unsigned char*)data)[offset] += 1;";
  if (side == Side::output && !is_in_place(test_.problem)) {
    // An element that is no longer poison counts twice: the plan used the buffer behind the callback's back.
    text += fmt::format(
        " if (*(unsigned char*)(buffer + offset) != {} || ((unsigned char*)(buffer + offset))[1] != {}) "
        "((unsigned char*)data)[offset] += 1;",
        poison & 0xff, poison >> 8);
  }
  return text;
}

Options Rig::options() {
  Options options = operands_of(test_);
  const Precision precision = test_.problem.precision;
  if (internal::runtime().backend() != Backend::cpu) {
    const auto source = [&](Side side) {
      return scaling_callback(test_.problem, side, callback_statements(side), !test_.misaligned);
    };
    if (test_.load_callback) options.load = source(Side::input);
    if (test_.store_callback) options.store = source(Side::output);
    return options;
  }
  const auto count = [this](const Place& place, std::size_t offset) {
    if (place.calls != 0) ++reinterpret_cast<unsigned char&>(base_[place.calls + offset]);
    return static_cast<int64_t>(offset) * place.array.element_scalars() * place.scalar_bytes;
  };
  if (test_.load_callback) {
    options.load = [this, count, precision](const void* buffer, std::size_t offset) {
      const std::byte* element = static_cast<const std::byte*>(buffer) + count(input_, offset);
      const double imaginary = input_.array.real ? 0 : read_scalar(precision, element + scalar_bytes(precision));
      return std::complex(read_scalar(precision, element), imaginary) * callback_factor(offset);
    };
  }
  if (test_.store_callback) {
    options.store = [this, count, precision](void* buffer, std::size_t offset, std::complex<double> value) {
      std::byte* element = static_cast<std::byte*>(buffer) + count(output_, offset);
      if (!is_in_place(test_.problem) && std::memcmp(element, &poison, sizeof poison) != 0) count(output_, offset);
      value *= callback_factor(offset);
      write_scalar(precision, element, value.real());
      if (!output_.array.real) write_scalar(precision, element + scalar_bytes(precision), value.imag());
    };
  }
  return options;
}

const std::vector<std::byte>& Rig::prepare(std::size_t work_bytes) {
  if (test_.own_work) {
    work_bytes_ = work_bytes;
    work_ = add_region("work memory", 0, work_bytes, scalar_bytes(computed(test_.problem.precision)));
  }
  before_.resize(regions_.back().end);
  std::size_t at = 0;
  for (const Region& region : regions_) {
    const bool counts = region.pointer == input_.calls || region.pointer == output_.calls;
    const std::uint16_t pattern = counts ? 0 : region.name.ends_with("input") ? input_poison : poison;
    for (; at < region.end; at += sizeof pattern) std::memcpy(&before_[at], &pattern, sizeof pattern);
  }
  std::ranges::copy(deferred_.bytes(), &before_[deferred_place_]);
  const Precision precision = precision_of(test_.problem, Side::input);
  for_each_input(test_.problem, [&](int64_t offset, std::complex<double> value) {
    write_scalar(precision, &before_[locate(input_, offset, 0)], value.real());
    if (!input_.array.real) write_scalar(precision, &before_[locate(input_, offset, 1)], value.imag());
  });
  return before_;
}

Rig::Arguments Rig::arguments(std::byte* base) {
  base_ = base;
  const auto pointer = [&](std::size_t place) { return place == 0 ? nullptr : base + place; };
  Arguments arguments{{pointer(input_.data), pointer(input_.imaginary)},
                      {pointer(output_.data), pointer(output_.imaginary)},
                      {.work = pointer(work_),
                       .work_bytes = work_bytes_,
                       .load_data = pointer(input_.calls),
                       .store_data = pointer(output_.calls)}};
  deferred_.give(base + deferred_place_, arguments.execution);
  return arguments;
}

Values Rig::output_values(const std::vector<std::byte>& after) const {
  Values values(output_.array.count());
  for_each_element(test_.problem, output_.array, [&](int64_t index, int64_t offset) {
    const auto read = [&](int part) {
      return read_scalar(test_.problem.precision, &after[locate(output_, offset, part)]) /
             (test_.store_callback ? callback_factor(offset) : 1);
    };
    values[index] = {read(0), output_.array.real ? 0 : read(1)};
  });
  return values;
}

bool Rig::differ(const std::vector<std::byte>& one, std::vector<std::byte> other) const {
  std::memcpy(&other[work_], &one[work_], work_bytes_);
  return std::memcmp(one.data(), other.data(), one.size()) != 0;
}

std::string Rig::find_damage(std::vector<std::byte> after) const {
  // Undo every change that is allowed, and see what is left.
  const auto undo = [&](const Place& place, bool may_change) {
    if (!may_change && place.calls == 0) return;
    for_each_element(test_.problem, place.array, [&](int64_t, int64_t offset) {
      if (place.calls != 0) {
        auto& calls = reinterpret_cast<unsigned char&>(after[place.calls + offset]);
        // An r2r plan may read an element for its mirror image too.
        calls -= calls == 2 && &place == &input_ && test_.problem.kind == Kind::r2r ? 2 : 1;
      }
      for (int part = 0; may_change && part < (place.array.real ? 1 : 2); ++part) {
        const std::size_t at = locate(place, offset, part);
        std::memcpy(&after[at], &before_[at], place.scalar_bytes);
      }
    });
  };
  undo(input_, is_in_place(test_.problem) || test_.problem.may_overwrite_input);
  undo(output_, true);
  std::memcpy(&after[work_], &before_[work_], work_bytes_);
  if (std::memcmp(after.data(), before_.data(), after.size()) == 0) return {};

  const std::size_t at = std::ranges::mismatch(after, before_).in1 - after.begin();
  const Region& region = *std::ranges::upper_bound(regions_, at, {}, &Region::end);
  const auto offset = static_cast<int64_t>(at - region.pointer);
  if (region.pointer == input_.calls || region.pointer == output_.calls) {
    return fmt::format("the {} callback was {} at offset {}", region.name,
                       after[at] == std::byte{0xff} ? "not called" : "called once too often, or bypassed,", offset);
  }
  return fmt::format("byte {} of the {} was overwritten", offset, region.name);
}

}  // namespace skipper::tools
