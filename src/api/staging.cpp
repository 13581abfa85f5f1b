#include "api/staging.hpp"

#include <array>
#include <cstdlib>
#include <map>
#include <span>
#include <tuple>

#include "cpu/threads.hpp"
#include "infra/fail.hpp"
#include "infra/fork.hpp"
#include "model/half.hpp"
#include "model/validate.hpp"
#include "skipper/detail/device_callback.hpp"

namespace skipper {
namespace {

using detail::DeviceCallback;
using detail::Walk;

static_assert(max_dimensions <= Walk::max_rank);

/// The device function pointers that the program has fetched under nvcc.
class Registry {
 public:
  static Registry& instance() {
    return lasting([] { return Registry(); });
  }

  void add(const DeviceCallback& callback) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_[{callback.function, callback.store, callback.element_bytes}];
    entry.ambiguous |= entry.callback.launch && entry.callback.file != callback.file;
    entry.callback = callback;
  }

  bool knows(void* function) {
    const std::lock_guard lock(mutex_);
    const auto next = entries_.lower_bound({function, false, 0});
    return next != entries_.end() && next->second.callback.function == function;
  }

  DeviceCallback find(const Walk& walk) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find({walk.function, walk.store, walk.element_bytes});
    const char* role = walk.store ? "store" : "load";
    if (found == entries_.end()) {
      fail(Cause::invalid_argument,
           "{} is not a known {} callback for {}-byte elements: fetch it with hipMemcpyFromSymbol from a __device__ "
           "variable of its function-pointer type, in a file compiled by nvcc",
           walk.function, role, walk.element_bytes);
    }
    if (found->second.ambiguous) {
      fail(Cause::invalid_argument,
           "the {} callback {} is ambiguous, for two source files have one with that value: define them in one file, "
           "or compile with -rdc=true",
           role, walk.function);
    }
    return found->second.callback;
  }

 private:
  struct Entry {
    DeviceCallback callback;
    bool ambiguous;
  };
  Mutex mutex_;
  std::map<std::tuple<void*, bool, int>, Entry> entries_;
};

/// The walk over `array`, with as few dimensions as it can have and in the order of memory.
Walk walk_over(Array array, Precision precision) {
  Walk walk{};
  walk.count = array.count();
  walk.first_offset = array.offset;
  walk.element_bytes = array.element_scalars() * scalar_bytes(precision);
  walk.real = array.real;
  walk.rank = 1;
  walk.lengths[0] = 1;
  std::erase_if(array.extents, [](const Extent& extent) { return extent.length == 1; });
  std::ranges::sort(array.extents, {}, [](const Extent& extent) { return std::abs(extent.stride); });
  for (const Extent& extent : array.extents) {
    int last = walk.rank - 1;
    if (walk.lengths[last] > 1 && extent.stride == walk.lengths[last] * walk.strides[last]) {
      walk.lengths[last] *= extent.length;
      continue;
    }
    if (walk.lengths[last] > 1) last = walk.rank++;
    walk.lengths[last] = extent.length;
    walk.strides[last] = extent.stride;
  }
  return walk;
}

/// Calls `visit` with the offset of every element, on as many threads as pay. What it throws comes out.
template <class Visit>
void for_each_offset(const Walk& walk, const Visit& visit) {
  const int threads = cpu::threads_for(walk.count * walk.element_bytes);
  cpu::in_parallel(walk.count, threads, 0, [&](int64_t index, int64_t end, std::byte* /*scratch*/) {
    while (index < end) {
      const int64_t row_end = std::min<int64_t>(end, index - index % walk.lengths[0] + walk.lengths[0]);
      for (int64_t offset = offset_at(walk, index); index < row_end; ++index, offset += walk.strides[0]) visit(offset);
    }
  });
}

template <class Real>
void walk_on_host(const Walk& walk, const Options& options) {
  const auto element = [&](int64_t offset) { return static_cast<Real*>(walk.staged) + offset * (walk.real ? 1 : 2); };
  if (walk.function) {
    for_each_offset(walk, [&](int64_t offset) { detail::visit_as<Real>(walk, offset); });
  } else if (walk.store) {
    for_each_offset(walk, [&, &store = std::get<HostStore>(options.store)](int64_t offset) {
      const Real* parts = element(offset);
      store(walk.buffer, offset, {static_cast<double>(parts[0]), walk.real ? 0 : static_cast<double>(parts[1])});
    });
  } else {
    for_each_offset(walk, [&, &load = std::get<HostLoad>(options.load)](int64_t offset) {
      const std::complex<double> value = load(walk.buffer, offset);
      element(offset)[0] = static_cast<Real>(value.real());
      if (!walk.real) element(offset)[1] = static_cast<Real>(value.imag());
    });
  }
}

/// One side's gather or scatter. All that can be refused is refused on construction, before any buffer is touched.
class StagedSide {
 public:
  StagedSide(const StagedPlan& plan, Side side, void* function, void* data, void* buffer) : plan_(plan) {
    walk_ = walk_over(array_of(plan.problem, side), plan.problem.precision);
    walk_.function = function;
    walk_.data = data;
    walk_.buffer = buffer;
    walk_.store = side == Side::output;
    if (plan.backend == Backend::cpu) {
      if (Registry::instance().knows(function)) fail(Cause::unsupported, "the CPU cannot call a __device__ function");
    } else if (plan.backend == Backend::cuda) {
      registered_ = Registry::instance().find(walk_);
    } else {
      const NoFork no_fork;
      const gpu::KernelSource source = internal::callback_kernel(plan.problem.precision);
      kernel_ = static_cast<const gpu::Device&>(plan.device).kernels({&source, 1}).front();
    }
  }

  void run(void* staged, void* stream) {
    walk_.staged = staged;
    if (kernel_) {
      plan_.device.tie_to_graph(stream, kernel_);
      const auto blocks = static_cast<std::uint32_t>((walk_.count + 4095) / 4096);
      kernel_->launch({.blocks = blocks, .threads = 256, .stream = stream}, std::as_bytes(std::span(&walk_, 1)));
    } else if (registered_.launch) {
      plan_.device.while_current([&] {
        const char* error = registered_.launch(walk_, stream);
        if (error) fail(Cause::device, "launching a callback failed: {}", error);
      });
    } else {
      constexpr std::array walks{walk_on_host<Float16>, walk_on_host<float>, walk_on_host<double>};
      walks[static_cast<int>(plan_.problem.precision)](walk_, plan_.options);
    }
  }

 private:
  const StagedPlan& plan_;
  Walk walk_;
  DeviceCallback registered_{};
  std::shared_ptr<const gpu::Kernel> kernel_;
};

/// Scratch memory to stand in for one side's buffer. In place, that buffer holds the other side too.
std::shared_ptr<void> stand_in(const StagedPlan& plan, Side side, void* stream) {
  int64_t begin = INT64_MAX;
  int64_t end = INT64_MIN;
  for (const Side held : {Side::input, Side::output}) {
    if (held != side && plan.problem.placement == Placement::out_of_place) continue;
    const Array array = array_of(plan.problem, held);
    const int element_bytes = array.element_scalars() * scalar_bytes(plan.problem.precision);
    begin = std::min(begin, array.begin() * element_bytes);
    end = std::max(end, array.end() * element_bytes);
  }
  begin &= ~int64_t{255};  // As well aligned as an allocation of the caller's.
  const std::shared_ptr<void> memory = plan.scratch.take(end - begin, stream);
  return {memory, reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(memory.get()) - begin)};
}

bool stages_load(const Options& options, const Execution& execution) {
  return execution.load_function || std::holds_alternative<HostLoad>(options.load);
}

bool stages_store(const Options& options, const Execution& execution) {
  return execution.store_function || std::holds_alternative<HostStore>(options.store);
}

}  // namespace

gpu::KernelSource internal::callback_kernel(Precision precision) {
  constexpr const char* walk_header =
#include "walk_text.inc"
      ;
  constexpr const char* reals[] = {"_Float16", "float", "double"};
  return {"callback_walk", fmt::format(R"(#include "kernel/portability.hpp"
{}
SKIPPER_KERNEL(256, 1) callback_walk(SKIPPER_ARGUMENTS skipper::detail::Walk walk) {{
  skipper::kernel::reserve_registers_for_calls();
  const long long first = skipper::kernel::block_index() * 4096LL;
  for (long long i = first + skipper::kernel::thread_index(); i < first + 4096 && i < walk.count; i += 256) {{
    skipper::detail::visit_as<{}>(walk, offset_at(walk, i));
  }}
}}
)",
                                       walk_header, reals[static_cast<int>(precision)])};
}

void detail::register_callback(const DeviceCallback& callback) {
  if (callback.function) Registry::instance().add(callback);
}

bool needs_staging(const Options& options, const Execution& execution) {
  return stages_load(options, execution) || stages_store(options, execution);
}

void run_staged(const StagedPlan& plan, const Execution& execution, Call call) {
  std::optional<StagedSide> gather;
  std::optional<StagedSide> scatter;
  std::shared_ptr<void> input;
  std::shared_ptr<void> output;
  if (stages_load(plan.options, execution)) {
    gather.emplace(plan, Side::input, execution.load_function, execution.load_data, call.input.data);
    input = stand_in(plan, Side::input, call.stream);
    call.input = input.get();
  }
  if (stages_store(plan.options, execution)) {
    scatter.emplace(plan, Side::output, execution.store_function, execution.store_data, call.output.data);
    const bool shared = gather && plan.problem.placement == Placement::in_place;
    output = shared ? input : stand_in(plan, Side::output, call.stream);
    call.output = output.get();
  }
  if (gather) gather->run(call.input.data, call.stream);
  plan.executor.run(call);
  if (scatter) scatter->run(call.output.data, call.stream);
}

}  // namespace skipper
