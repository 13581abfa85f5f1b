// The HIP runtime's calls, over whichever back end was chosen.
#include <utility>

#include "compat/boundary.hpp"
#include "hip/hip_runtime_api.h"

using namespace skipper;
using namespace skipper::compat;

namespace {

thread_local hipError_t last_error = hipSuccess;

int hip_error_of(Cause cause) {
  switch (cause) {
    case Cause::invalid_argument:
    case Cause::invalid_size: return hipErrorInvalidValue;
    case Cause::out_of_memory: return hipErrorOutOfMemory;
    case Cause::unsupported: return hipErrorNotSupported;
    default: return hipErrorUnknown;
  }
}

Runtime& chosen_runtime() {
  try {
    return internal::runtime();
  } catch (const Error& error) {
    throw Refusal(hipErrorNoDevice, error.what());
  }
}

template <class Body>
hipError_t with_runtime(const Body& body) noexcept {
  try {
    body(chosen_runtime());
    return hipSuccess;
  } catch (...) {
    return last_error = static_cast<hipError_t>(failure_status(hip_error_of));
  }
}

/// Stores what `make` returns, and null if it fails.
template <class T, class Make>
hipError_t store_new(T** place, const Make& make) {
  return with_runtime([&](Runtime& runtime) {
    required(place, "the pointer for the result") = nullptr;
    *place = static_cast<T*>(make(runtime));
  });
}

template <class T>
T* live(T* handle) {
  if (!handle) refuse(hipErrorInvalidHandle, "the handle is null");
  return handle;
}

int existing_device(Runtime& runtime, int device) {
  const int count = runtime.device_count();
  if (device < 0 || device >= count) refuse(hipErrorInvalidDevice, "there is no device {}, of {}", device, count);
  return device;
}

hipError_t allocate(void** pointer, size_t bytes, Memory memory) {
  return store_new(pointer, [&](Runtime& runtime) { return bytes != 0 ? runtime.allocate(bytes, memory) : nullptr; });
}

hipError_t release(void* pointer, Memory memory) {
  return with_runtime([&](Runtime& runtime) {
    if (pointer) runtime.release(pointer, memory);
  });
}

/// Whether there is anything to copy.
bool check_copy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  if (static_cast<unsigned>(kind) > hipMemcpyDefault) {
    refuse(hipErrorInvalidMemcpyDirection, "{} is not a hipMemcpyKind", static_cast<int>(kind));
  }
  if (bytes != 0 && (!to || !from)) refuse(hipErrorInvalidValue, "a copy's pointer is null, or outside its symbol");
  return bytes != 0;
}

void* inside(const void* symbol, size_t offset) {
  return symbol ? static_cast<char*>(const_cast<void*>(symbol)) + offset : nullptr;
}

struct ErrorText {
  hipError_t error;
  const char* name;
  const char* text;
};

ErrorText text_of(hipError_t error) {
#define SKIPPER_HIP_TEXT(name, number, text) ErrorText{name, #name, text},
  for (const ErrorText& entry : {SKIPPER_HIP_ERRORS(SKIPPER_HIP_TEXT)}) {
    if (entry.error == error) return entry;
  }
  return {error, "hipErrorUnknown", "unknown error"};
}

}  // namespace

hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }
const char* hipGetErrorName(hipError_t error) { return text_of(error).name; }
const char* hipGetErrorString(hipError_t error) { return text_of(error).text; }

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

hipError_t hipMalloc(void** pointer, size_t bytes) { return allocate(pointer, bytes, Memory::device); }
hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned /*flags*/) {
  return allocate(pointer, bytes, Memory::managed);
}
hipError_t hipFree(void* pointer) { return release(pointer, Memory::device); }
hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return allocate(pointer, bytes, Memory::pinned_host);
}
hipError_t hipHostFree(void* pointer) { return release(pointer, Memory::pinned_host); }

hipError_t hipMallocAsync(void** pointer, size_t bytes, hipStream_t stream) {
  return store_new(pointer,
                   [&](Runtime& runtime) { return bytes != 0 ? runtime.allocate_on(stream, bytes) : nullptr; });
}

hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) {
    if (pointer) runtime.release_on(stream, pointer);
  });
}

hipError_t hipMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return with_runtime([&](Runtime& runtime) {
    if (free_bytes) *free_bytes = runtime.free_bytes();
    if (total_bytes) *total_bytes = runtime.info(runtime.current_device()).memory_bytes;
  });
}

hipError_t hipMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) {
    if (bytes != 0) runtime.fill(&required(static_cast<char*>(to), "the pointer to fill"), value, bytes, stream);
  });
}

hipError_t hipMemset(void* to, int value, size_t bytes) {
  const hipError_t error = hipMemsetAsync(to, value, bytes, nullptr);
  return error != hipSuccess ? error : hipStreamSynchronize(nullptr);
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) {
    if (check_copy(to, from, bytes, kind)) runtime.copy(to, from, bytes, stream);
  });
}

hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  const hipError_t error = hipMemcpyAsync(to, from, bytes, kind, nullptr);
  return error != hipSuccess ? error : hipStreamSynchronize(nullptr);
}

hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t row_bytes, size_t rows,
                       hipMemcpyKind kind) {
  return with_runtime([&](Runtime& runtime) {
    if (!check_copy(to, from, rows != 0 ? row_bytes : 0, kind)) return;
    if (row_bytes > std::min(to_pitch, from_pitch)) refuse(hipErrorInvalidValue, "a row is longer than its pitch");
    runtime.copy_rows(to, to_pitch, from, from_pitch, row_bytes, rows, nullptr);
    runtime.synchronize_stream(nullptr);
  });
}

hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return hipMemcpy(to, inside(symbol, offset), bytes, kind);
}

hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return hipMemcpy(inside(symbol, offset), from, bytes, kind);
}

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, hipStreamDefault); }

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return store_new(stream,
                   [&](Runtime& runtime) { return runtime.create_stream((flags & hipStreamNonBlocking) == 0); });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return with_runtime(
      [&](Runtime& runtime) { runtime.destroy_stream(live(stream == hipStreamPerThread ? nullptr : stream)); });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) { runtime.synchronize_stream(stream); });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned /*flags*/) {
  return with_runtime([&](Runtime& runtime) { runtime.wait_for_event(stream, live(event)); });
}

hipError_t hipEventCreate(hipEvent_t* event) {
  return store_new(event, [](Runtime& runtime) { return runtime.create_event(); });
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return with_runtime([&](Runtime& runtime) { runtime.destroy_event(live(event)); });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) { runtime.record_event(live(event), stream); });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return with_runtime([&](Runtime& runtime) { runtime.synchronize_event(live(event)); });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return with_runtime([&](Runtime& runtime) {
    required(milliseconds, "milliseconds") = runtime.elapsed_milliseconds(live(start), live(stop));
  });
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return with_runtime([&](Runtime& runtime) { runtime.begin_capture(stream, mode); });
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  return store_new(graph, [&](Runtime& runtime) { return runtime.end_capture(stream); });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  return with_runtime([&](Runtime& runtime) { runtime.destroy_graph(live(graph)); });
}

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t* error_node, char* log,
                               size_t log_bytes) {
  if (error_node) *error_node = nullptr;
  if (log && log_bytes != 0) *log = '\0';
  return store_new(executable, [&](Runtime& runtime) { return runtime.instantiate_graph(live(graph)); });
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) { runtime.launch_graph(live(executable), stream); });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return with_runtime([&](Runtime& runtime) { runtime.destroy_executable_graph(live(executable)); });
}
