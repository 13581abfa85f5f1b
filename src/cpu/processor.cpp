#include "cpu/processor.hpp"

#include <unistd.h>

#include <algorithm>

#include "cpu/cpu.hpp"
#include "infra/environment.hpp"
#include "infra/fork.hpp"
#include "model/fail.hpp"

namespace skipper::cpu {

#define SKIPPER_DECLARE_KERNELS(name) \
  namespace name##_float {            \
    extern const Kernels kernels;     \
  }                                   \
  namespace name##_double {           \
    extern const Kernels kernels;     \
  }

#ifdef __aarch64__
SKIPPER_DECLARE_KERNELS(neon)
#else
SKIPPER_DECLARE_KERNELS(sse2)
SKIPPER_DECLARE_KERNELS(avx2)
SKIPPER_DECLARE_KERNELS(avx512)
#endif

namespace {

std::span<const InstructionSet> widest_first() {
#ifdef __aarch64__
  static const InstructionSet sets[] = {{true, &neon_float::kernels, &neon_double::kernels}};
#else
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw");
  static const InstructionSet sets[] = {{avx512, &avx512_float::kernels, &avx512_double::kernels},
                                        {avx2, &avx2_float::kernels, &avx2_double::kernels},
                                        {true, &sse2_float::kernels, &sse2_double::kernels}};
#endif
  return sets;
}

std::span<const InstructionSet> choose_instruction_sets() {
  const std::string wanted = setting("SKIPPER_CPU_ISA", "auto");
  const auto sets = widest_first();
  std::string choices = "auto";
  for (auto set = sets.begin(); set != sets.end(); ++set) {
    if (!set->present) continue;
    if (wanted == "auto" || wanted == set->f32->name) return {set, sets.end()};
    choices += fmt::format(", {}", set->f32->name);
  }
  fail(Cause::unsupported, "SKIPPER_CPU_ISA is '{}', but this processor's choices are {}", wanted, choices);
}

Machine describe_machine() {
  // The system reports 0 for a cache that it knows nothing of.
  const int64_t own_cache = std::clamp<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 512 << 10, 2 << 20);
  return {.vector_bytes = instruction_sets().front().f32->lanes * static_cast<int>(sizeof(float)),
          .block_bytes = own_cache,
          .unit_bytes = own_cache,
          .cache_bytes = std::clamp<int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE), 8 << 20, 32 << 20),
          .largest_prime_f32 = largest_prime,
          .largest_prime_f64 = largest_prime};
}

}  // namespace

std::span<const InstructionSet> instruction_sets() {
  return lasting([] { return choose_instruction_sets(); });
}

const char* instruction_set() { return instruction_sets().front().f32->name; }

const Machine& machine() {
  return lasting([] { return describe_machine(); });
}

}  // namespace skipper::cpu
