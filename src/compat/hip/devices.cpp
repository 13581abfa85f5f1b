#include "compat/hip/calls.hpp"

using namespace skipper;
using namespace skipper::compat;

namespace {

int existing_device(Runtime& runtime, int device) {
  const int count = runtime.device_count();
  if (device < 0 || device >= count) refuse(hipErrorInvalidDevice, "there is no device {}, of {}", device, count);
  return device;
}

}  // namespace

hipError_t hipGetDeviceCount(int* count) {
  if (count) *count = 0;
  return with_runtime([&](Runtime& runtime) { required(count, "count") = runtime.device_count(); });
}

hipError_t hipGetDevice(int* device) {
  return with_runtime([&](Runtime& runtime) { required(device, "device") = runtime.current_device(); });
}

hipError_t hipSetDevice(int device) {
  return with_runtime([&](Runtime& runtime) { runtime.select_device(existing_device(runtime, device)); });
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  return with_runtime([&](Runtime& runtime) {
    hipDeviceProp_t& result = required(properties, "properties") = {};
    const DeviceInfo info = runtime.info(existing_device(runtime, device));
    const Machine& machine = info.machine;
    info.name.copy(result.name, sizeof result.name - 1);
    info.architecture.copy(result.gcnArchName, sizeof result.gcnArchName - 1);
    result.totalGlobalMem = info.memory_bytes;
    // What a kernel may use without asking for more.
    result.sharedMemPerBlock =
        std::min<int64_t>(machine.block_bytes, runtime.backend() == Backend::cuda ? 48 << 10 : 64 << 10);
    result.warpSize = machine.warp_threads;
    result.maxThreadsPerBlock = result.maxThreadsDim[0] = result.maxThreadsDim[1] = machine.block_threads;
    result.maxThreadsDim[2] = std::min(machine.block_threads, 64);
    result.maxGridSize[0] = INT32_MAX;
    result.maxGridSize[1] = result.maxGridSize[2] = UINT16_MAX;
    result.multiProcessorCount = machine.sm_count;
    result.maxThreadsPerMultiProcessor = machine.sm_threads;
    result.l2CacheSize = static_cast<int>(std::min<int64_t>(machine.cache_bytes, INT32_MAX));
    result.integrated = machine.is_gpu() ? 0 : 1;
  });
}

hipError_t hipDeviceSynchronize() {
  return with_runtime([](Runtime& runtime) { runtime.synchronize_device(); });
}
