#include "compat/residence.hpp"

#include <atomic>
#include <utility>

#include "compat/loaded.hpp"
#include "infra/fork.hpp"

namespace skipper {
namespace {

/// CUpointer_attribute.
enum CudaAttribute : int { cuda_memory_type = 2, cuda_is_managed = 8, cuda_device_ordinal = 9 };

/// hipPointerAttribute_t.
struct HipAttributes {
  int type;
  int device;
  void* addresses[2];
  int is_managed;
  unsigned flags;
};

/// Of both CUmemorytype and hipMemoryType, which had another number before ROCm 6.
constexpr int device_memory = 2;
constexpr int rocm5_device_memory = 1;

std::atomic<int (*)(unsigned, const CudaAttribute*, void**, const void*)> cuda_attributes;
std::atomic<int (*)(HipAttributes*, const void*)> hip_attributes;
/// That release cannot be used, but its pointers must not be taken for the host's.
std::atomic<int (*)(HipAttributes*, const void*)> rocm5_attributes;

/// hsa_system_get_info(), of the runtime under HIP. It fails until that has been started, whereas HIP would start it.
std::atomic<int (*)(int, void*)> hsa_information;

template <class Function>
void notice(std::atomic<Function*>& function, const char* library, const char* name) {
  if (!function) function = reinterpret_cast<Function*>(find_loaded(name, library));
}

bool hip_has_started() {
  constexpr int major_version = 0;
  std::uint16_t version = 0;
  return !hsa_information || hsa_information.load()(major_version, &version) == 0;
}

std::atomic<unsigned long long> noticed_loads = 0;

}  // namespace

std::atomic<bool> has_gpu_runtime = false;

void notice_gpu_runtimes() {
  const auto loads = count_loads();
  if (loads == noticed_loads) return;
  notice(cuda_attributes, "libcuda.so", "cuPointerGetAttributes");
  notice(rocm5_attributes, "libamdhip64.so.5", "hipPointerGetAttributes");
  notice(hsa_information, "libamdhip64.so", "hsa_system_get_info");
  if (!rocm5_attributes) notice(hip_attributes, "libamdhip64.so", "hipPointerGetAttributes");
  if (cuda_attributes || hip_attributes || rocm5_attributes) has_gpu_runtime = true;
  noticed_loads = loads;
}

Residence residence_of(const void* address) {
  if (address == nullptr) return {};
  if (const auto ask = cuda_attributes.load()) {
    int type = 0;
    int is_managed = 0;
    int device = 0;
    const CudaAttribute questions[] = {cuda_memory_type, cuda_is_managed, cuda_device_ordinal};
    void* answers[] = {&type, &is_managed, &device};
    if (ask(3, questions, answers, address) == 0 && (type == device_memory || is_managed != 0)) {
      return {Backend::cuda, device, is_managed != 0};
    }
  }
  for (const auto& [ask, on_device] :
       {std::pair{hip_attributes.load(), device_memory}, {rocm5_attributes.load(), rocm5_device_memory}}) {
    HipAttributes found{};
    if (ask && hip_has_started() && ask(&found, address) == 0 && (found.type == on_device || found.is_managed != 0)) {
      return {Backend::hip, found.device, found.is_managed != 0};
    }
  }
  return {};
}

}  // namespace skipper
