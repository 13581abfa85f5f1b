// NVIDIA's driver and NVRTC. It is built against their own headers, so names, numbers and layouts are checked by use.
#pragma GCC visibility push(default)
#include <cuda.h>
#include <nvrtc.h>
#pragma GCC visibility pop

#include <elf.h>

#include <cstdio>
#include <cstring>
#include <span>

#include "fakes/driver.hpp"

using namespace skipper;
using namespace skipper::fake;

namespace {

/// The primary ones come first.
Context contexts[256];
int context_count = device_count;
unsigned long long last_id;
thread_local Context* stack[8];
thread_local int depth;

template <class Body>
CUresult serve(const Body& body) {
  return static_cast<CUresult>(call(std::cref(body)));
}

/// Stores what `make` returns.
template <class Value, class Make>
CUresult give(Value* place, const Make& make) {
  return serve([&] { *place = Value(make()); });
}

void* address(CUdeviceptr pointer) { return reinterpret_cast<void*>(pointer); }

Context* undestroyed(CUcontext handle) {
  auto* context = reinterpret_cast<Context*>(handle);
  require(!context || !context->destroyed, "a context that is destroyed may not be named");
  return context;
}

Context* started(Context& context, int device) {
  if (context.id == 0) context = {.device = checked_device(device), .id = ++last_id};
  return &context;
}

int attribute_of(CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return 2048;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return 65536;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return 232448;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return 233472;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return state().card_sms;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 50 << 20;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return state().capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return state().capability % 10;
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return 1;
    case CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH: return state().capability >= 90;
    default: return require(false, "no other attribute is expected"), 0;
  }
}

Program& program_at(nvrtcProgram handle) { return *reinterpret_cast<Program*>(handle); }

nvrtcResult write_code(nvrtcProgram handle, const char* kind, char* code) {
  program_at(handle).code.copy(code, std::string::npos);
  return std::strstr(code, kind) ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

}  // namespace

const char* const fake::architecture = "sm_90";
Context* fake::current_or_null() { return stack[depth]; }

/// NVRTC 13 writes version 8 of the format, and 12 version 7.
bool fake::takes_elf(const unsigned char* code) {
  Elf64_Ehdr header;
  std::memcpy(&header, code, sizeof header);
  return header.e_machine == EM_CUDA && header.e_ident[EI_ABIVERSION] <= (state().driver_version < 13000 ? 7 : 8);
}

#pragma GCC visibility push(default)
extern "C" {

CUresult cuInit(unsigned flags) {
  return serve([&] { require(flags == 0, "the flags must be 0"); });
}
CUresult cuDriverGetVersion(int* version) { return *version = state().driver_version, CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) {
  return give(count, [] { return device_count; });
}
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice /*device*/) {
  return give(bytes, [] { return state().memory_bytes.load(); });
}
CUresult cuDeviceGetName(char* name, int bytes, CUdevice device) {
  return serve([&] { std::snprintf(name, bytes, "Fake %d", checked_device(device)); });
}
CUresult cuGetErrorString(CUresult error, const char** text) {
  return *text = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "refused", CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return give(value, [&] { return checked_device(device), attribute_of(attribute); });
}

CUresult cuCtxGetCurrent(CUcontext* context) { return give(context, current_or_null); }
CUresult cuCtxSetCurrent(CUcontext context) {
  return serve([&] { stack[depth] = undestroyed(context); });
}
CUresult cuCtxPushCurrent(CUcontext context) {
  return serve([&] { stack[++depth] = undestroyed(context); });
}
CUresult cuCtxPopCurrent(CUcontext* context) {
  return give(context, [] { return require(depth > 0, "only a pushed context is popped"), stack[depth--]; });
}
CUresult cuCtxGetDevice(CUdevice* device) {
  return give(device, [] { return require(stack[depth], "the thread must have a context"), stack[depth]->device; });
}
CUresult cuCtxSynchronize() { return serve(synchronize_device); }
CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return give(id,
              [&] { return undestroyed(context)->id != 0 ? undestroyed(context)->id : throw context_is_destroyed; });
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return give(context, [&] { return started(contexts[checked_device(device)], device); });
}
CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return serve([&] { contexts[device].id = 0; });
}
// The oldest form, which every driver has.
CUresult cuCtxCreate_v2(CUcontext* context, unsigned /*flags*/, CUdevice device) {
  return give(context, [&] { return stack[++depth] = started(contexts[context_count++], device); });
}
CUresult cuCtxDestroy(CUcontext context) {
  return serve([&] {
    if (stack[depth] == undestroyed(context)) --depth;
    *undestroyed(context) = {.destroyed = true};
  });
}
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return serve([&] { require(flags == 0, "the flags must be 0"), enable_peer(undestroyed(peer)->device); });
}
#if CUDA_VERSION >= 12040
CUresult cuCtxGetDevResource(CUcontext /*context*/, CUdevResource* resource, CUdevResourceType type) {
  return serve([&] {
    require(type == CU_DEV_RESOURCE_TYPE_SM, "no other resource is expected");
    *resource = {};
    resource->sm.smCount = std::min(state().card_sms.load(), state().context_sms.load());
  });
}
#endif

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return give(free, [&] { return (*total = state().memory_bytes) - state().allocated_bytes; });
}
CUresult cuMemAlloc(CUdeviceptr* pointer, size_t bytes) {
  return give(pointer, [&] { return allocate(bytes, Memory::device); });
}
CUresult cuMemAllocManaged(CUdeviceptr* pointer, size_t bytes, unsigned flags) {
  return give(pointer, [&] {
    return require(flags == CU_MEM_ATTACH_GLOBAL, "any stream may use it"), allocate(bytes, Memory::managed);
  });
}
CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return give(pointer, [&] {
    return require(flags == CU_MEMHOSTALLOC_PORTABLE, "any device may use it"), allocate(bytes, Memory::pinned_host);
  });
}
CUresult cuMemFree(CUdeviceptr pointer) {
  return serve([&] { current(), release(address(pointer), false); });
}
CUresult cuMemFreeHost(void* pointer) {
  return serve([&] { current(), release(pointer, true); });
}
CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return serve([&] { require(flags == CU_MEMHOSTREGISTER_PORTABLE, "any device may use it"), pin(pointer, bytes); });
}
CUresult cuMemHostUnregister(void* pointer) {
  return serve([&] { unpin(pointer); });
}
CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* given) {
  CUmemPoolProps expected{};
  expected.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  expected.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  expected.location.id = given->location.id;
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no padding.
  const bool is_plain = std::memcmp(given, &expected, sizeof expected) == 0;
  return give(
      pool, [&] { return require(is_plain, "a pool has a device's pinned memory"), create_pool(given->location.id); });
}
CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* /*value*/) {
  return serve([&] {
    check_pool(pool), require(attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, "no other attribute is expected");
  });
}
CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  const bool known = attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT || attribute == CU_MEMPOOL_ATTR_USED_MEM_CURRENT;
  return give(static_cast<cuuint64_t*>(value),
              [&] { return check_pool(pool), require(known, "no other attribute is expected"), 0; });
}
CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t /*bytes*/) {
  return serve([&] { check_pool(pool), check_beside_capture(); });
}
CUresult cuMemAllocAsync(CUdeviceptr* pointer, size_t bytes, CUstream stream) {
  return cuMemAllocFromPoolAsync(pointer, bytes, nullptr, stream);
}
CUresult cuMemAllocFromPoolAsync(CUdeviceptr* pointer, size_t bytes, CUmemoryPool pool, CUstream stream) {
  return give(pointer, [&] { return allocate_on(stream, bytes, pool); });
}
CUresult cuMemFreeAsync(CUdeviceptr pointer, CUstream stream) {
  return serve([&] { release_on(stream, address(pointer)); });
}
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return serve([&] { copy_rows(address(to), bytes, address(from), bytes, bytes, 1, stream); });
}
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return serve([&] {
    require(copy->srcMemoryType == CU_MEMORYTYPE_UNIFIED && copy->dstMemoryType == CU_MEMORYTYPE_UNIFIED,
            "either end may be any memory");
    copy_rows(address(copy->dstDevice + copy->dstY * copy->dstPitch + copy->dstXInBytes), copy->dstPitch,
              address(copy->srcDevice + copy->srcY * copy->srcPitch + copy->srcXInBytes), copy->srcPitch,
              copy->WidthInBytes, copy->Height, stream);
  });
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  return serve([&] { fill(address(to), value, bytes, stream); });
}
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** answers, CUdeviceptr pointer) {
  return serve([&] {
    const std::optional<Place> place = place_of(address(pointer));
    for (unsigned index = 0; index < count; ++index) {
      int& answer = *static_cast<int*>(answers[index]) = 0;
      if (!place) continue;
      if (attributes[index] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) answer = place->device;
      if (attributes[index] == CU_POINTER_ATTRIBUTE_IS_MANAGED) answer = place->memory == Memory::managed;
      if (attributes[index] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        answer = place->memory == Memory::pinned_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    }
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return give(stream, [&] {
    return flags <= CU_STREAM_NON_BLOCKING ? create_stream(flags == CU_STREAM_DEFAULT) : throw invalid_value;
  });
}
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return give(context, [&] { return &context_of(stream); });
}
CUresult cuStreamDestroy(CUstream stream) {
  return serve([&] { destroy_stream(stream); });
}
CUresult cuStreamSynchronize(CUstream stream) {
  return serve([&] { synchronize_stream(stream); });
}
CUresult cuStreamQuery(CUstream stream) {
  return serve([&] { query_stream(stream); });
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return serve([&] { require(flags == CU_EVENT_WAIT_DEFAULT, "the flags must be 0"), wait_for_event(stream, event); });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return give(event, [&] {
    return require(flags == 0 || flags == CU_EVENT_DISABLE_TIMING, "no other flag is expected"),
           create_event(flags == 0);
  });
}
CUresult cuEventDestroy(CUevent event) {
  return serve([&] { destroy_event(event); });
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  return serve([&] { record_event(event, stream); });
}
CUresult cuEventSynchronize(CUevent event) {
  return serve([&] { synchronize_event(event); });
}
CUresult cuEventQuery(CUevent event) {
  return serve([&] { query_event(event); });
}
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  return give(milliseconds, [&] { return elapsed_milliseconds(start, stop); });
}

static_assert(int{CU_STREAM_CAPTURE_MODE_GLOBAL} == global_capture &&
              int{CU_STREAM_CAPTURE_MODE_RELAXED} == relaxed_capture);
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return give(mode, [&] { return exchange_capture_mode(*mode); });
}
CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return serve([&] { begin_capture(stream, mode); });
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return give(graph, [&] { return end_capture(stream); });
}
// The form that drivers have had since CUDA 11.3.
CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                                   const CUgraphNode** /*dependencies*/, size_t* /*count*/) {
  return give(graph, [&] {
    const auto [captured, number] = capture_of(stream);
    *status = captured ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return *id = number, captured;
  });
}
CUresult cuUserObjectCreate(CUuserObject* object, void* pointer, CUhostFn destroy, unsigned references,
                            unsigned flags) {
  return give(object, [&] {
    require(references == 1 && flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, "it has one reference, and that flag");
    return create_user_object(pointer, destroy);
  });
}
CUresult cuUserObjectRelease(CUuserObject object, unsigned count) {
  return serve([&] { require(count == 1, "it has one reference"), release_user_object(object); });
}
CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count, unsigned flags) {
  return serve([&] {
    require(count == 1 && flags == 0, "it takes one reference of its own"), retain_user_object(graph, object);
  });
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long /*flags*/) {
  return give(executable, [&] { return instantiate_graph(graph); });
}
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return serve([&] { launch_graph(executable, stream); });
}
CUresult cuGraphDestroy(CUgraph graph) {
  return serve([&] { destroy_graph(graph); });
}
CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return serve([&] { destroy_executable_graph(executable); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return give(module, [&] { return load_module(image); });
}
CUresult cuModuleUnload(CUmodule module) {
  return serve([&] { unload_module(module); });
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return give(function, [&] { return get_function(module, name, 48 << 10); });
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction /*function*/) {
  return give(value, [&] {
    return require(attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, "no other attribute is expected"), 0;
  });
}
CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
  return serve([&] {
    Function& function = *Handles<Function>::at(handle);
    if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
      return void(function.large_clusters = value != 0);
    require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, "no other attribute is expected");
    function.largest_shared_bytes = value <= machine().block_bytes ? value : throw invalid_value;
  });
}
CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction function, const CUlaunchConfig* shape) {
  return give(blocks, [&] {
    require(static_cast<int>(shape->sharedMemBytes) == Handles<Function>::at(function)->largest_shared_bytes,
            "smaller blocks would share an SM");
    return state().largest_cluster.load();
  });
}
CUresult cuLaunchKernelEx(const CUlaunchConfig* shape, CUfunction function, void** parameters, void** extra) {
  return serve([&] {
    require(!extra && shape->gridDimY * shape->gridDimZ * shape->blockDimY * shape->blockDimZ == 1,
            "a launch has one dimension");
    gpu::Launch asked{shape->gridDimX, static_cast<int>(shape->blockDimX), static_cast<int>(shape->sharedMemBytes), 1,
                      shape->hStream};
    for (const CUlaunchAttribute& attribute : std::span(shape->attrs, shape->numAttrs)) {
      if (attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION) continue;
      const auto [x, y, z] = attribute.value.clusterDim;
      require(attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && y * z == 1, "no other attribute is expected");
      asked.cluster_blocks = static_cast<int>(x);
    }
    launch(function, asked, *parameters);
  });
}

nvrtcResult nvrtcVersion(int* major, int* minor) { return *major = 13, *minor = 0, NVRTC_SUCCESS; }
const char* nvrtcGetErrorString(nvrtcResult /*result*/) { return "refused"; }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return *count = 2, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetSupportedArchs(int* known) {
  return known[0] = 75, known[1] = state().newest_capability, NVRTC_SUCCESS;
}
nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* text, const char* /*name*/, int /*header_count*/,
                               const char* const* /*headers*/, const char* const* /*names*/) {
  return *program = reinterpret_cast<nvrtcProgram>(create_program(text)), NVRTC_SUCCESS;
}
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) { return destroy_program(&program_at(*program)), NVRTC_SUCCESS; }
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  return compile(program_at(program), "-arch=", count, options) ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* bytes) {
  return *bytes = program_at(program).log.size() + 1, NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  return std::strcpy(log, program_at(program).log.c_str()), NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* bytes) {
  return *bytes = program_at(program).code.size(), NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* code) { return write_code(program, "sm_", code); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* bytes) { return nvrtcGetCUBINSize(program, bytes); }
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* code) { return write_code(program, "compute_", code); }
}
#pragma GCC visibility pop
