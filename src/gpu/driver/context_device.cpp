#include "gpu/driver/context_device.hpp"

#include <algorithm>
#include <cstdlib>

#include "gpu/compiler/background.hpp"
#include "gpu/compiler/cache.hpp"
#include "gpu/compiler/code.hpp"
#include "gpu/compiler/embedded.hpp"
#include "gpu/device/cards.hpp"
#include "infra/environment.hpp"

namespace skipper::gpu {
namespace {

constexpr std::size_t default_idle_kernels = 1024;
constexpr std::size_t default_idle_table_bytes = std::size_t{256} << 20;
/// Counting no table as less than this bounds their number too.
constexpr std::size_t least_table_bytes = std::size_t{64} << 10;

bool may_free(const Vendor& vendor, const Context& context) { return !exiting && vendor.is_alive(context); }

std::shared_ptr<Lru> make_lru(const Vendor& vendor, const Context& context) {
  return make_cache<Lru>([&vendor, context] { return may_free(vendor, context); });
}

/// The null and the legacy default stream cannot be captured.
bool may_be_captured(void* stream) { return reinterpret_cast<std::uintptr_t>(stream) > 1; }

/// Frees something, where a failure has nobody to be reported to.
template <class Release>
void quietly(const Vendor& vendor, const Context& context, const Release& release) noexcept {
  try {
    const InContext current(vendor, context);
    const BesideCapture beside(vendor);
    release();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the context is gone, and its contents with it.
  }
}

/// Native code serves later cards of its own generation, and PTX all later cards, unless they have clusters and it has
/// not. Of those, native code is the best, and then the latest.
const Embedded* find_general_code(std::string_view architecture, int kind) {
  constexpr int first_with_clusters = 90;
  const Embedded* best = nullptr;
  std::pair<bool, int> best_rank;
  for (const Embedded& code : general_code()) {
    const std::string_view target = architecture_of(code);
    if (code.name != fmt::format("{}.{}", target, kind)) continue;
    if (target == architecture) return &code;
    if (backend_of(architecture) != Backend::cuda || backend_of(target) != Backend::cuda) continue;
    const int card = compute_capability(architecture);
    const int built = compute_capability(target);
    const bool is_native = target.starts_with("sm_");
    if (built > card || (is_native ? built / 10 < card / 10 || !architecture.starts_with("sm_")
                                   : built < first_with_clusters && card >= first_with_clusters))
      continue;
    if (std::pair(is_native, built) > best_rank) best = &code, best_rank = {is_native, built};
  }
  return best;
}

class LoadedKernel final : public Kernel {
 public:
  LoadedKernel(const Vendor& vendor, const Context& context, std::shared_ptr<void> module, void* function)
      : vendor_(vendor), context_(context), module_(std::move(module)), function_(function) {}

  void launch(const Launch& launch, std::span<const std::byte> arguments) const override {
    const InContext current(vendor_, context_);
    vendor_.launch(function_, launch, arguments);
  }

 private:
  const Vendor& vendor_;
  Context context_;
  std::shared_ptr<void> module_;
  void* function_;
};

}  // namespace

ContextDevice::ContextDevice(const Vendor& vendor, const Context& context, DeviceInfo info, void* pool,
                             std::size_t idle_scratch_bytes)
    : vendor_(vendor),
      context_(context),
      info_(std::move(info)),
      pool_(pool),
      idle_scratch_bytes_(idle_scratch_bytes),
      kernels_(make_lru(vendor, context)),
      constants_(make_lru(vendor, context)) {
  lasting([] { return std::atexit([] { exiting = true; }); });
}

std::shared_ptr<void> ContextDevice::scratch(std::size_t bytes, void* stream) const {
  if (bytes == 0) return nullptr;
  const InContext current(vendor_, context_);
  const BesideCapture beside(vendor_);
  const auto graph = may_be_captured(stream) ? captures_.resources_of(stream) : nullptr;
  if (pool_ && !graph) {
    void* memory = nullptr;
    with_room([&] { vendor_.allocate_from_pool(&memory, bytes, pool_, stream); });
    return {memory, [&vendor = vendor_, context = context_, stream](void* taken) {
              if (!exiting) quietly(vendor, context, [&] { vendor.release_on.status(taken, stream); });
            }};
  }
  std::shared_ptr<void> lent = (graph ? graph->scratch : blocks_)->lend(bytes, stream, [&] {
    if (!graph) blocks_->trim(idle_scratch_bytes_);
    Blocks::Block block{.memory = allocate(bytes), .used = nullptr};
    void* event = nullptr;
    with_room([&] { vendor_.create_event(&event, Vendor::untimed_event); });
    block.used = own(event, vendor_.destroy_event);
    return block;
  });
  // Giving it back records an event, which needs the context.
  return {lent.get(), [&vendor = vendor_, context = context_, lent](void*) mutable {
            if (!exiting) quietly(vendor, context, [&] { lent.reset(); });
          }};
}

/// Trimming waits for the device, so it is left to the end of a plan rather than of an execution.
std::shared_ptr<const void> ContextDevice::reserve_scratch(std::size_t /*bytes*/) const {
  if (pool_) return nullptr;
  return {this, [blocks = blocks_, kept = idle_scratch_bytes_](const void*) { blocks->trim(kept); }};
}

std::shared_ptr<void> ContextDevice::lasting_memory(std::size_t bytes) const {
  const InContext current(vendor_, context_);
  const BesideCapture beside(vendor_);
  return allocate(bytes);
}

void ContextDevice::tie_to_graph(void* stream, const std::shared_ptr<const void>& resource) const {
  if (!may_be_captured(stream)) return;
  const InContext current(vendor_, context_);
  if (const auto graph = captures_.resources_of(stream)) graph->hold(resource);
}

std::vector<std::shared_ptr<const Kernel>> ContextDevice::kernels(std::span<const KernelSource> sources) const {
  const InContext caller(vendor_, context_);
  const std::size_t idle_kernels = numeric_setting("SKIPPER_IDLE_KERNELS", default_idle_kernels);
  kernels_->set_capacity(std::min(idle_kernels, SIZE_MAX / least_kernel_bytes) * least_kernel_bytes);
  std::vector<std::string> keys;
  for (const KernelSource& source : sources) keys.push_back(kernel_key(source, info_.architecture));
  return kernels_->obtain_all<Kernel>(keys, [&](std::size_t index) {
    const InContext current(vendor_, context_);
    const BesideCapture beside(vendor_);
    Lru::Item item;
    with_code(sources[index], info_.architecture, [&](std::string_view code) {
      item.value = kernel_in(load_module(code, Cause::compilation), sources[index].name);
      item.bytes = std::max(code.size(), least_kernel_bytes);
    });
    return item;
  });
}

Compilations ContextDevice::compile_later(std::span<const KernelSource> sources) const {
  // The driver takes far longer over the PTX of a general kernel than NVRTC does over a specialised one.
  const Embedded* general = find_general_code(info_.architecture, 0);
  if (!general || architecture_of(*general).starts_with("compute_")) return {};
  Compilations missing;
  for (const KernelSource& source : sources) {
    const std::string key = kernel_key(source, info_.architecture);
    if (kernels_->has(key) || kernel_cache().find(key)) continue;
    const auto compilation = background::compilation(key, source, info_.architecture);
    if (std::ranges::count(missing, compilation) == 0) missing.push_back(compilation);
  }
  return missing;
}

std::shared_ptr<const Kernel> ContextDevice::general_kernel(int kind) const {
  const std::lock_guard lock(general_mutex_);
  if (const auto found = general_kernels_.find(kind); found != general_kernels_.end()) return found->second;
  const Embedded* code = find_general_code(info_.architecture, kind);
  if (!code) {
    fail(Cause::unsupported, "this build has no general kernels for {}: build it where {} is installed",
         info_.architecture, vendor_.backend == Backend::cuda ? "the CUDA toolkit" : "ROCm");
  }
  const InContext current(vendor_, context_);
  const BesideCapture beside(vendor_);
  const auto kernel = kernel_in(load_module(code->contents, Cause::unsupported), general_source(kind).name);
  return general_kernels_.emplace(kind, kernel).first->second;
}

bool ContextDevice::is_capturing(void* stream) const {
  if (!may_be_captured(stream)) return false;
  const InContext current(vendor_, context_);
  return captures_.resources_of(stream) != nullptr;
}

bool ContextDevice::is_idle(void* stream) const {
  const InContext current(vendor_, context_);
  const BesideCapture beside(vendor_);
  return vendor_.query_stream.status(stream) != Vendor::not_ready;
}

std::shared_ptr<const void> ContextDevice::constants(const std::string& key,
                                                     const std::function<std::vector<std::byte>()>& contents) const {
  const InContext current(vendor_, context_);
  constants_->set_capacity(numeric_setting("SKIPPER_IDLE_TABLE_BYTES", default_idle_table_bytes));
  return constants_->obtain(key, [&] {
    const std::vector<std::byte> bytes = contents();
    const BesideCapture beside(vendor_);
    const std::shared_ptr<void> memory = allocate(std::max<std::size_t>(bytes.size(), 1));

    // A stream of its own, which no other work holds up.
    void* handle = nullptr;
    vendor_.create_stream(&handle, Vendor::non_blocking_stream);
    const std::shared_ptr<void> stream = own(handle, vendor_.destroy_stream);
    if (!bytes.empty()) vendor_.copy(memory.get(), bytes.data(), bytes.size(), stream.get());
    vendor_.synchronize_stream(stream.get());
    return Lru::Item{memory, std::max(bytes.size(), least_table_bytes)};
  });
}

void ContextDevice::clear(void* memory, std::size_t bytes, void* stream) const {
  const InContext current(vendor_, context_);
  vendor_.fill(memory, 0, bytes, stream);
}

void ContextDevice::while_current(const std::function<void()>& action) const {
  const InContext current(vendor_, context_);
  action();
}

std::size_t ContextDevice::idle_bytes() const noexcept {
  if (!may_free(vendor_, context_)) return 0;
  if (!pool_) return blocks_->idle_bytes();
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  quietly(vendor_, context_, [&] {
    vendor_.get_pool_attribute.status(pool_, Vendor::pool_reserved_bytes, &reserved);
    vendor_.get_pool_attribute.status(pool_, Vendor::pool_used_bytes, &used);
  });
  return reserved - std::min(used, reserved);
}

void ContextDevice::drop_idle() noexcept {
  release_ended_graphs();
  blocks_->trim(0);
  if (pool_ && may_free(vendor_, context_)) quietly(vendor_, context_, [&] { vendor_.trim_pool.status(pool_, 0); });
}

std::shared_ptr<void> ContextDevice::own(void* handle, const Vendor::Function<void*>& release) const {
  // Drivers finish the launches in flight before they free memory. CUDA does so for a module too, and in HIP each
  // launch holds its own code.
  return {handle, [&vendor = vendor_, context = context_, &release](void* owned) {
            if (may_free(vendor, context)) quietly(vendor, context, [&] { release.status(owned); });
          }};
}

std::shared_ptr<void> ContextDevice::allocate(std::size_t bytes) const {
  void* memory = nullptr;
  with_room([&] { vendor_.allocate(&memory, bytes); });
  return own(memory, vendor_.release);
}

std::shared_ptr<void> ContextDevice::load_module(std::string_view code, Cause refusal) const {
  // HIP goes on reading the code for as long as the module is loaded.
  const auto image = std::make_shared<std::pair<std::string, std::shared_ptr<void>>>(code, nullptr);
  void* handle = nullptr;
  try {
    with_room([&] { vendor_.load_module(&handle, image->first.c_str()); });
  } catch (const Error& error) {
    if (error.cause() != Cause::device) throw;
    fail(refusal, "the driver refused code for {}, and may be older than the compiler: {}", info_.architecture,
         error.what());
  }
  image->second = own(handle, vendor_.unload_module);
  return {image, handle};
}

std::shared_ptr<const Kernel> ContextDevice::kernel_in(std::shared_ptr<void> module, const std::string& name) const {
  // Drivers put off loading a function until it is asked for. Asking now keeps that out of the first launch.
  void* function = nullptr;
  with_room([&] { vendor_.get_function(&function, module.get(), name.c_str()); });
  vendor_.lift_limits(function, info_.machine);
  return std::make_shared<LoadedKernel>(vendor_, context_, std::move(module), function);
}

}  // namespace skipper::gpu
