#include "distributed/convolution.hpp"

#include "api/internal.hpp"
#include "distributed/runner.hpp"
#include "infra/fail.hpp"
#include "model/factors.hpp"
#include "model/validate.hpp"

namespace skipper::distributed {
namespace {

using BytesByDevice = std::map<int, std::size_t>;

constexpr int64_t alignment = 256;

void check(const Problem& problem, const Options& options) {
  check_transform(problem);
  if (problem.precision != computed(problem.precision))
    fail(Cause::unsupported, "a distributed convolution must be in single or double precision");
  const SpectrumLayout& layout = *options.deferred.spectrum;
  if (!layout.strides.empty() || !options.spectrum.empty())
    fail(Cause::invalid_argument, "a distributed spectrum has its strides in its bricks, and its values at execution");
  if (layout.direction != Direction::forward && problem.kind == Kind::real_convolution)
    fail(Cause::invalid_argument, "only a complex convolution can begin with the inverse transform");
}

/// The two transforms take turns in what the products leave.
BytesByDevice total(BytesByDevice products, BytesByDevice there, const BytesByDevice& back) {
  for (const auto& [device, bytes] : back) there[device] = std::max(there[device], bytes);
  for (const auto& [device, bytes] : there) products[device] += bytes;
  return products;
}

}  // namespace

/// The two transforms, before they are planned.
struct Convolution::Parts {
  struct Transform {
    Problem problem;
    Distribution distribution;
    Options options;
  };

  Parts(const Problem& problem, const Distribution& distribution, const Options& options)
      : communicator(duplicate(distribution.communicator)),
        spectrum(distribution.spectrum),
        layout(*options.deferred.spectrum),
        there{problem, {distribution.input, {}, communicator}, options},
        back{problem, {{}, distribution.output, communicator}, options} {
    collectively(communicator, [&] {
      check(problem, options);
      runtime = &internal::runtime(options.backend);
    });
    const bool real = problem.kind == Kind::real_convolution;
    for (Transform* part : {&there, &back}) {
      part->problem.kind = !real ? Kind::c2c : part == &there ? Kind::r2c : Kind::c2r;
      part->problem.direction = part == &there ? layout.direction : opposite(layout.direction);
      part->problem.placement = Placement::out_of_place;
      part->options.deferred.spectrum.reset();
    }
    for (std::size_t a = 0; a < problem.axes.size(); ++a) {
      there.problem.axes[a].output = back.problem.axes[a].input = {};
      back.problem.scale /= static_cast<double>(problem.axes[a].length);
    }
    there.problem.scale = 1;
    there.problem.output_layout = back.problem.input_layout = Layout::interleaved;
    back.problem.input_precision.reset();
    back.problem.may_overwrite_input = true;
    there.options.store = {};
    there.options.output_windows.clear();
    back.options.load = {};
    back.options.windows.clear();
    for (Brick& brick : spectrum) {
      brick.device = brick.device.value_or(runtime->current_device());
      there.distribution.output.push_back({brick.lower, brick.upper, {}, brick.device});
    }
    back.distribution.input = there.distribution.output;
  }

  /// Once the bricks have been checked. It adds where each one's data lies to `offsets`.
  [[nodiscard]] BytesByDevice product_bytes(std::vector<std::size_t>& offsets) const {
    BytesByDevice bytes;
    for (const Brick& brick : spectrum) {
      offsets.push_back(bytes[*brick.device]);
      bytes[*brick.device] += round_up(brick.count() * 2 * scalar_bytes(there.problem.precision), alignment);
    }
    return bytes;
  }

  /// A convolution of length 1 is a product.
  [[nodiscard]] Plan product(const Brick& brick) const {
    const Box box{brick.lower, brick.upper};
    const Index strides = packed_strides(box);
    Problem problem{.kind = Kind::complex_convolution,
                    .precision = there.problem.precision,
                    .axes = {{}},
                    .placement = Placement::in_place};
    for (std::size_t d = 0; d < strides.size(); ++d) problem.loops.push_back({box.length(d), strides[d], strides[d]});
    SpectrumLayout within{brick.strides.empty() ? strides : brick.strides, layout.real, layout.conjugated};
    within.strides.insert(within.strides.begin(), 0);
    return Plan(problem, {.backend = runtime->backend(), .planning = there.options.planning, .deferred = {within}});
  }

  Communicator communicator;
  Runtime* runtime = nullptr;
  std::vector<Brick> spectrum;
  SpectrumLayout layout;
  Transform there;
  Transform back;
};

Convolution::Convolution(const Problem& problem, const Distribution& distribution, const Options& options)
    : Convolution(Parts(problem, distribution, options)) {}

Convolution::Convolution(const Parts& parts)
    : communicator_(parts.communicator),
      runtime_(*parts.runtime),
      there_(parts.there.problem, parts.there.distribution, parts.there.options),
      back_(parts.back.problem, parts.back.distribution, parts.back.options) {
  collectively(communicator_, [&] {
    std::vector<std::size_t> offsets;
    product_bytes_ = parts.product_bytes(offsets);
    work_bytes_ = total(product_bytes_, there_.work_bytes(), back_.work_bytes());
    for (const Brick& brick : parts.spectrum) {
      Product& product = products_.emplace_back(Product{*brick.device, offsets[products_.size()], {}});
      if (brick.count() > 0) runtime_.on_device(product.device, [&] { product.plan = parts.product(brick); });
    }
  });
}

BytesByDevice Convolution::work_bytes(const Problem& problem, const Distribution& distribution,
                                      const Options& options) {
  const Parts parts(problem, distribution, options);
  const BytesByDevice there = skipper::work_bytes(parts.there.problem, parts.there.distribution, parts.there.options);
  const BytesByDevice back = skipper::work_bytes(parts.back.problem, parts.back.distribution, parts.back.options);
  std::vector<std::size_t> offsets;
  return total(parts.product_bytes(offsets), there, back);
}

void Convolution::execute(const std::vector<Arrays<const void>>& input, const std::vector<Arrays<void>>& output,
                          const DistributedExecution& execution) {
  DistributedExecution there{
      .devices = execution.devices, .load_data = execution.load_data, .load_functions = execution.load_functions};
  std::vector<Arrays<void>> transformed;
  collectively(communicator_, [&] {
    if (execution.spectrum.size() != products_.size())
      fail(Cause::invalid_argument, "{} spectrum arrays were given for {} bricks", execution.spectrum.size(),
           products_.size());
    std::map<int, std::byte*> starts;
    for (const auto& [device, bytes] : work_bytes_) {
      auto& [stream, work, work_bytes] = there.devices[device];
      starts[device] = work_memory(runtime_, device, bytes, there.devices[device], own_work_[device]);
      work = starts[device] + product_bytes_[device];
      work_bytes = bytes - product_bytes_[device];
    }
    for (const Product& product : products_) transformed.emplace_back(starts[product.device] + product.offset);
  });
  there_.execute(input, transformed, there);
  collectively(communicator_, [&] {
    for (std::size_t b = 0; b < products_.size(); ++b) {
      const auto& [device, offset, plan] = products_[b];
      if (!plan) continue;
      void* const stream = there.devices[device].stream;
      runtime_.on_device(device, [&, &plan = plan] {
        plan->execute_in_place(transformed[b], {.stream = stream, .spectrum = execution.spectrum[b]});
        runtime_.synchronize_stream(stream);
      });
    }
  });
  std::vector<Arrays<const void>> products;
  for (const Arrays<void>& arrays : transformed) products.emplace_back(arrays.data);
  back_.execute(
      products, output,
      {.devices = there.devices, .store_data = execution.store_data, .store_functions = execution.store_functions});
}

std::string Convolution::explain() const {
  return fmt::format("{}times the spectrum\n{}", there_.explain(), back_.explain());
}

}  // namespace skipper::distributed
