#include "compat/fftw/residence.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <utility>

#include "infra/fork.hpp"

namespace skipper::fftw {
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

template <class Function>
void notice(std::atomic<Function*>& function, const char* library, const char* name) {
  if (function) return;
  if (void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD)) {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
  }
}

/// How many libraries the process has ever loaded.
unsigned long long count_loads() {
  unsigned long long loads = 0;
  const auto read = [](dl_phdr_info* library, std::size_t /*bytes*/, void* count) {
    *static_cast<unsigned long long*>(count) = library->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(read, &loads);
  return loads;
}

Mutex noticing;
unsigned long long noticed_loads = 0;

}  // namespace

void notice_gpu_runtimes() {
  // A fork in the middle of dlopen leaves the child's loader broken. It also searches the disk, so it is called seldom.
  const std::lock_guard lock(noticing);
  if (const auto loads = count_loads(); std::exchange(noticed_loads, loads) == loads) return;
  notice(cuda_attributes, "libcuda.so.1", "cuPointerGetAttributes");
  for (const char* library : {"libamdhip64.so.7", "libamdhip64.so.6"}) {
    notice(hip_attributes, library, "hipPointerGetAttributes");
  }
  if (!hip_attributes) notice(rocm5_attributes, "libamdhip64.so.5", "hipPointerGetAttributes");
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
    if (ask && ask(&found, address) == 0 && (found.type == on_device || found.is_managed != 0)) {
      return {Backend::hip, found.device, found.is_managed != 0};
    }
  }
  return {};
}

}  // namespace skipper::fftw
