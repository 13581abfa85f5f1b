#include "api/idle.hpp"

#include <atomic>
#include <map>

#include "api/internal.hpp"
#include "api/plan_state.hpp"
#include "infra/environment.hpp"
#include "infra/lru.hpp"

namespace skipper::internal {
namespace {

constexpr std::size_t default_host_bytes = std::size_t{256} << 20;
constexpr std::size_t default_device_share = 16;
/// A transform and its inverse, so that a loop over them never plans again, however large they are.
constexpr std::size_t spared_plans = 2;
/// For a plan's schedule and executor, beside its tables.
constexpr std::size_t bookkeeping_bytes = 8 << 10;

/// The CPU's devices share one memory.
Lru& lru_for(Runtime& runtime, int device) {
  struct Memory {
    std::shared_ptr<Lru> lru;
    std::size_t default_bytes;
  };
  static constinit Mutex mutex;
  auto& memories = lasting([] { return std::map<std::pair<const Runtime*, int>, Memory>(); });
  const bool on_cpu = runtime.backend() == Backend::cpu;
  std::unique_lock lock(mutex);
  auto& [lru, default_bytes] = memories[{&runtime, on_cpu ? 0 : device}];
  if (!lru) {
    default_bytes = on_cpu ? default_host_bytes : runtime.info(device).memory_bytes / default_device_share;
    lru = make_cache<Lru>([] { return true; }, spared_plans);
  }
  lock.unlock();
  lru->set_capacity(numeric_setting("SKIPPER_IDLE_PLAN_BYTES", default_bytes));
  return *lru;
}

std::atomic<std::uint64_t> last_key = 0;

}  // namespace

CachedPlan::CachedPlan(Problem problem, Options options)
    : problem_(std::move(problem)),
      options_(std::move(options)),
      device_(runtime(options_.backend).current_device()),
      lru_(lru_for(runtime(options_.backend), device_)),
      key_(std::to_string(++last_key)) {
  static_cast<void>(plan());
}

CachedPlan::~CachedPlan() { lru_.drop(key_); }

std::shared_ptr<const Plan> CachedPlan::plan() const {
  const NoFork no_fork;
  return std::static_pointer_cast<const Plan>(lru_.obtain(key_, [this] {
    std::shared_ptr<const Plan> plan;
    runtime(options_.backend).on_device(device_, [&] { plan = std::make_shared<Plan>(problem_, options_); });
    return Lru::Item{plan, bytes_of(*plan)};
  }));
}

std::size_t CachedPlan::bytes_of(const Plan& plan) {
  // A GPU's scratch memory goes back to its pool after each execution. The CPU's stays for as long as the plan.
  return bookkeeping_bytes + plan.state_->executor->bytes() + (plan.backend() == Backend::cpu ? plan.work_bytes() : 0);
}

std::shared_ptr<const Plan> shared_cpu_plan(const std::string& key, const std::function<Plan()>& make) {
  // Its callers have destroyed these plans, and expect to get the memory of large ones back.
  static constexpr std::size_t capacity = std::size_t{32} << 20;
  const NoFork no_fork;
  Lru& lru = *lasting([] {
    auto cache = make_cache<Lru>();
    cache->set_capacity(std::min(capacity, numeric_setting("SKIPPER_IDLE_PLAN_BYTES", capacity)));
    return cache;
  });
  return std::static_pointer_cast<const Plan>(lru.obtain(key, [&] {
    const auto plan = std::make_shared<Plan>(make());
    return Lru::Item{plan, CachedPlan::bytes_of(*plan)};
  }));
}

}  // namespace skipper::internal
