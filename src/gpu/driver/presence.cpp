#include "gpu/driver/presence.hpp"

#include <string_view>

#include "infra/fail.hpp"
#include "infra/loader.hpp"

namespace skipper::gpu {
namespace {

/// Statuses. NVIDIA's stub library, which is there only to be linked to, gives the first.
enum Status { stub_library = 34, no_device = 100, invalid_device = 101 };

std::string text_of(const Library& driver, Backend backend, int status) {
  const char* text = nullptr;
  if (backend == Backend::cuda) {
    driver.function<int(int, const char**)>("cuGetErrorString")(status, &text);
  } else {
    text = driver.function<const char*(int)>("hipGetErrorString")(status);
  }
  return fmt::format("{} ({})", text ? text : "unknown error", status);
}

}  // namespace

std::array<Backend, 2> backends_in_load_order() {
  // Libraries come in the order of loading, so the program's own precede those that its MPI, say, brings along.
  bool hip_is_first = false;
  look_through_libraries([&](const dl_phdr_info& library) {
    const std::string_view path = library.dlpi_name;
    const std::string_view name = path.substr(path.rfind('/') + 1);
    hip_is_first = name.starts_with("libamdhip64");
    return hip_is_first || name.starts_with("libcuda.so") || name.starts_with("libcudart");
  });
  if (hip_is_first) return {Backend::hip, Backend::cuda};
  return {Backend::cuda, Backend::hip};
}

int count_devices(Backend backend) {
  const bool cuda = backend == Backend::cuda;
  const Library driver = Library::driver(backend);
  int count = 0;
  int status = driver.function<int(unsigned)>(cuda ? "cuInit" : "hipInit")(0);
  if (status == 0) status = driver.function<int(int*)>(cuda ? "cuDeviceGetCount" : "hipGetDeviceCount")(&count);
  if (count > 0) return count;

  const std::string file = driver.file().string();
  const char* remedy = cuda ? "nvidia-smi and CUDA_VISIBLE_DEVICES" : "rocminfo and HIP_VISIBLE_DEVICES";
  const std::string reason = status == 0 ? "none is visible" : text_of(driver, backend, status);
  if (status == 0 || status == no_device || status == (cuda ? stub_library : invalid_device)) {
    throw Absent(fmt::format("{} found no GPU ({}): check {}", file, reason, remedy));
  }
  fail(Cause::unsupported,
       "{} did not start: {}. Check {}, and that this is not the forked child of a process that used the GPU", file,
       reason, remedy);
}

}  // namespace skipper::gpu
