#include "api/deferred.hpp"

#include <cmath>

#include "api/tables.hpp"
#include "infra/fail.hpp"
#include "model/validate.hpp"

namespace skipper {
namespace {

Array spectrum_array(const Problem& problem, const SpectrumLayout& layout) {
  std::vector<int64_t> lengths = spectrum_lengths(problem);
  for (const Axis& loop : problem.loops) lengths.push_back(loop.length);
  Array array{.real = layout.real, .planar = false, .offset = 0, .extents = {}};
  for (std::size_t d = 0; d < lengths.size(); ++d) array.extents.push_back({lengths[d], layout.strides[d]});
  return array;
}

void complete(SpectrumLayout& layout, const Problem& problem) {
  if (!is_convolution(problem.kind)) fail(Cause::invalid_argument, "only a convolution takes a spectrum");
  if (layout.direction != Direction::forward &&
      (layout.direction != Direction::inverse || problem.kind == Kind::real_convolution))
    fail(Cause::invalid_argument, "only a complex convolution can begin with the inverse transform");
  const std::size_t dimensions = problem.axes.size() + problem.loops.size();
  if (layout.strides.empty()) {
    layout.strides.resize(dimensions);
    const std::vector<int64_t> lengths = spectrum_lengths(problem);
    for (int64_t stride = 1, a = std::ssize(lengths); a-- > 0; stride *= lengths[a]) layout.strides[a] = stride;
  }
  if (layout.strides.size() != dimensions)
    fail(Cause::invalid_argument, "the spectrum has {} strides for {} axes and loops", layout.strides.size(),
         dimensions);
  double reach = 0;
  for (std::size_t d = 0; const auto [length, stride] : spectrum_array(problem, layout).extents) {
    reach += static_cast<double>(length - 1) * std::abs(static_cast<double>(stride));
    layout.strides[d++] = length == 1 ? 0 : stride;
  }
  if (reach > static_cast<double>(max_offset))
    fail(Cause::invalid_size, "the spectrum's strides reach more than 2^56 elements");
}

const std::vector<bool>& flags_of(const Deferred& deferred, Side side) {
  return side == Side::input ? deferred.windows : deferred.output_windows;
}

const std::vector<const void*>& pointers_of(const Execution& execution, Side side) {
  return side == Side::input ? execution.windows : execution.output_windows;
}

}  // namespace

Deferred completed(const Problem& problem, const Options& options) {
  Deferred deferred = options.deferred;
  if (deferred.spectrum) {
    if (!options.spectrum.empty()) fail(Cause::invalid_argument, "the spectrum is both given and deferred");
    complete(*deferred.spectrum, problem);
  }
  for (const Side side : both_sides) {
    const std::vector<bool>& flags = flags_of(deferred, side);
    if (!flags.empty() && flags.size() != problem.axes.size()) {
      fail(Cause::invalid_argument, "the {}'s deferred windows are for {} axes, and there are {}", name_of(side),
           flags.size(), problem.axes.size());
    }
    const auto& windows = windows_of(options, side);
    for (std::size_t a = 0; a < std::min(flags.size(), windows.size()); ++a) {
      if (flags[a] && !windows[a].empty())
        fail(Cause::invalid_argument, "the {}'s window of axis {} is both given and deferred", name_of(side), a);
    }
  }
  return deferred;
}

DeferredOperands::DeferredOperands(const Problem& problem, const Options& options)
    : axes_(problem.axes.size()), scalar_bytes_(scalar_bytes(computed(problem.precision))) {
  const Deferred deferred = completed(problem, options);
  const Precision precision = computed(problem.precision);
  if (deferred.spectrum) operands_.push_back({{}, 0, {spectrum_array(problem, *deferred.spectrum), precision}});
  for (const Side side : both_sides) {
    for (std::size_t a = 0; a < flags_of(deferred, side).size(); ++a) {
      if (!flags_of(deferred, side)[a]) continue;
      const Array window{
          .real = true, .planar = false, .offset = 0, .extents = {{array_of(problem, side).extents[a].length, 1}}};
      operands_.push_back({side, a, {window, precision}});
    }
  }
}

void DeferredOperands::check_each(const Execution& execution) const {
  std::size_t given = execution.spectrum != nullptr ? 1 : 0;
  for (const Side side : both_sides) {
    const std::vector<const void*>& windows = pointers_of(execution, side);
    if (!windows.empty() && windows.size() != axes_)
      fail(Cause::invalid_argument, "the execution has {} {} windows for {} axes", windows.size(), name_of(side),
           axes_);
    given += windows.size() - std::ranges::count(windows, nullptr);
  }
  for (const auto& [side, axis, footprint] : operands_) {
    const void* pointer = !side                                   ? execution.spectrum
                          : pointers_of(execution, *side).empty() ? nullptr
                                                                  : pointers_of(execution, *side)[axis];
    if (pointer != nullptr && reinterpret_cast<std::uintptr_t>(pointer) % scalar_bytes_ == 0) continue;
    fail(Cause::invalid_argument, "the deferred {} is {}",
         side ? fmt::format("{} window of axis {}", name_of(*side), axis) : "spectrum",
         pointer == nullptr ? "null" : fmt::format("not aligned to its {}-byte scalars", scalar_bytes_));
  }
  if (given > operands_.size())
    fail(Cause::invalid_argument, "the execution gives a spectrum or a window that the plan's options do not defer");
}

DeferredOperands::Copies DeferredOperands::protect(Call& call, const Aliasing& aliasing, const Scratch& scratch,
                                                   Runtime& runtime) const {
  Copies copies;
  for (const auto& [side, axis, footprint] : operands_) {
    const auto* const given =
        static_cast<const std::byte*>(side ? call.windows[static_cast<int>(*side)][axis] : call.spectrum);
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(given) % footprint.element_bytes == 0;
    if (is_aligned && !aliasing.may_write(call, given, footprint)) continue;
    const int64_t bytes = footprint.end - footprint.begin;
    auto* const copy = static_cast<std::byte*>(copies.memory.emplace_back(scratch.take(bytes, call.stream)).get());
    runtime.copy(copy, given + footprint.begin, bytes, call.stream);
    if (!side) {
      call.spectrum = copy - footprint.begin;
      continue;
    }
    std::vector<const void*>& windows = copies.windows[static_cast<int>(*side)];
    const void* const*& list = call.windows[static_cast<int>(*side)];
    if (windows.empty()) windows.assign(list, list + axes_);
    windows[axis] = copy;
    list = windows.data();
  }
  return copies;
}

}  // namespace skipper
