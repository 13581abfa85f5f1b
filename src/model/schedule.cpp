#include "model/schedule.hpp"

#include <set>

#include "infra/fail.hpp"

namespace skipper {
namespace {

/// The scalar after the last that an end touches, if its strides alone say where its elements lie.
int64_t end_of(const Pass& pass, End end) {
  const Access& access = pass.ends[end];
  int64_t last = access.offset + (access.format == Format::real ? 0 : access.imaginary_offset.value_or(0));
  last += has_nyquist(pass, end) ? pass.axes[0].stride[end] : 0;
  for (const auto* list : {&pass.axes, &pass.loops}) {
    for (const Dimension& dimension : *list) last += (dimension.length - 1) * dimension.stride[end];
  }
  return last + 1;
}

}  // namespace

void check(const Schedule& schedule) {
  const std::vector<Pass>& passes = schedule.passes;
  std::size_t index = 0;
  const auto require = [&](bool holds, const char* invariant) {
    if (!holds) fail(Cause::device, "a fault in the planner: pass {} breaks the rule that {}", index + 1, invariant);
  };
  require(!passes.empty() && passes.front().ends[load_end].buffer == Buffer::input, "the first loads the input");
  for (; index < passes.size(); ++index) {
    const Pass& pass = passes[index];
    const auto& [load, store] = pass.ends;
    require(!pass.axes.empty() && pass.axes.size() <= max_pass_axes, "a pass has one to three axes");
    require(!pass.loops.empty(), "a pass has a loop");
    require(pass.spectrum.has_value() == convolves(pass.operation), "just the convolutions have a spectrum");
    require(pass.axes.size() == 1 || !pass.spectrum, "a pass with a spectrum has one axis");
    require(pass.axes.size() == 1 || !pass.direct_sum, "a direct sum has one axis");
    require(std::all_of(pass.axes.begin() + 1, pass.axes.end(),
                        [](auto& axis) { return axis.weight == PerEnd<int64_t>{}; }),
            "of the axes, only the first has weights");
    if (index + 1 == passes.size()) {
      require(store.buffer == Buffer::output, "the last stores the output");
    } else {
      const Access& next = passes[index + 1].ends[load_end];
      require(store.buffer == next.buffer && store.offset == next.offset, "the next pass loads where this one stores");
      require(store.precision == schedule.precision && pass.scale == 1, "only the last narrows or scales");
    }
    for (const End end : both_ends) {
      const Access& access = pass.ends[end];
      require(!access.limit || !access.hermitian, "an end does not have both a limit and a Hermitian half");
      require(!has_real_step(pass.operation) || has_nyquist(pass, end) || access.format == Format::real_pair,
              "the samples of a real step are real pairs");
      require(access.buffer != Buffer::work || access.limit || access.hermitian || access.map ||
                  end_of(pass, end) * scalar_bytes(access.precision) <= static_cast<int64_t>(schedule.work_bytes),
              "work memory holds what lies in it");
    }
  }
}

std::size_t table_bytes(const Schedule& schedule, Precision precision) {
  std::set<std::optional<Table>> tables;
  for (const Pass& pass : schedule.passes) {
    tables.insert(pass.spectrum);
    for (const Access& access : pass.ends) {
      tables.insert(access.factors);
      if (access.map) tables.insert({access.map->twist, access.map->window});
    }
  }
  std::size_t bytes = 0;
  for (const auto& table : tables) bytes += table ? entry_count(*table) * value_bytes(precision) : 0;
  return bytes;
}

}  // namespace skipper
