// The choice of back end.
#include <atomic>
#include <cstdlib>

#include "api/internal.hpp"
#include "cpu/cpu.hpp"
#include "gpu/driver/driver.hpp"
#include "model/fail.hpp"

namespace skipper::internal {
namespace {

std::atomic<Runtime*> replacement_runtime;

Runtime& named_runtime(Backend backend) {
  if (backend == Backend::cpu) return cpu::runtime();
  if (backend == Backend::cuda || backend == Backend::hip) return gpu::runtime(backend);
  fail(Cause::invalid_argument, "{} is not a back end", static_cast<int>(backend));
}

Runtime& default_runtime() {
  const char* setting = std::getenv("SKIPPER_BACKEND");
  const std::string_view name = setting != nullptr ? setting : "";
  if (name == "cpu") return named_runtime(Backend::cpu);
  if (name == "cuda") return named_runtime(Backend::cuda);
  if (name == "hip") return named_runtime(Backend::hip);
  if (!name.empty() && name != "auto") {
    fail(Cause::unsupported, "SKIPPER_BACKEND is '{}'; it must be auto, cpu, cuda or hip", name);
  }
  for (const Backend backend : {Backend::cuda, Backend::hip}) {
    try {
      return named_runtime(backend);
    } catch (const Error& error) {
      if (error.cause() != Cause::unsupported) throw;
    }
  }
  return cpu::runtime();
}

}  // namespace

Runtime& runtime(Backend backend) {
  if (backend != Backend::automatic) return named_runtime(backend);
  if (Runtime* replacement = replacement_runtime.load()) return *replacement;
  // Chosen once: memory from one back end means nothing to another.
  static Runtime& chosen = default_runtime();
  return chosen;
}

void replace_runtime(Runtime* replacement) { replacement_runtime = replacement; }

}  // namespace skipper::internal
