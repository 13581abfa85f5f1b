// AMD's HIP runtime, hiprtc and code object manager, as of ROCm 6.4.
#include <elf.h>

#include <cstdio>
#include <cstring>
#include <utility>

#include "fakes/driver.hpp"
#include "fakes/hip_api.hpp"
#include "gpu/device/cards.hpp"

using namespace skipper;
using namespace skipper::fake;

namespace {

Context contexts[device_count]{{.device = 0, .id = 1}, {.device = 1, .id = 2}};
thread_local int selected = 0;
thread_local hipError_t last_error = hipSuccess;

template <class Body>
hipError_t serve(const Body& body) {
  const auto status = static_cast<hipError_t>(call(std::cref(body)));
  if (status != hipSuccess && status != hipErrorNotReady) last_error = status;
  return status;
}

/// Stores what `make` returns.
template <class Value, class Make>
hipError_t give(Value* place, const Make& make) {
  return serve([&] { place ? void(*place = Value(make())) : throw invalid_value; });
}

int attribute_of(hipDeviceAttribute_t attribute) {
  switch (attribute) {
    case hipDeviceAttributeWarpSize: return 64;
    case hipDeviceAttributeMaxThreadsPerBlock: return 1024;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return 2048;
    case hipDeviceAttributeMaxRegistersPerBlock:
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return 65536;
    case hipDeviceAttributeMultiprocessorCount: return 304;
    case hipDeviceAttributeL2CacheSize: return 4 << 20;
    case hipDeviceAttributeMemoryPoolsSupported: return 1;
    default: return require(false, "no other attribute is expected"), 0;
  }
}

void check_kind(hipMemcpyKind kind) { require(kind == hipMemcpyDefault, "either end may be any memory"); }

/// Fake SPIR-V is the compiler's code, or the text of a callback after this line.
constexpr std::string_view callback_heading = "fake spirv\n";

struct Link {
  std::string code;
};

Program& program_at(hiprtcProgram handle) { return *reinterpret_cast<Program*>(handle); }

bool is_spirv(hiprtcProgram handle) { return program_at(handle).code.find(gpu::spirv_target) != std::string::npos; }

hiprtcResult result_of(bool succeeded) { return succeeded ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION; }

}  // namespace

const char* const fake::architecture = "gfx942";
Context* fake::current_or_null() { return &contexts[selected]; }

bool fake::takes_elf(const unsigned char* code) {
  constexpr unsigned gfx942 = 0x4c;
  Elf64_Ehdr header;
  std::memcpy(&header, code, sizeof header);
  return header.e_machine == EM_AMDGPU && (header.e_flags & 0xff) == gfx942;
}

#pragma GCC visibility push(default)
extern "C" {

hipError_t hipInit(unsigned flags) {
  return serve([&] { require(flags == 0, "the flags must be 0"); });
}
hipError_t hipRuntimeGetVersion(int* version) { return *version = 60443484, hipSuccess; }
hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }
const char* hipGetErrorString(hipError_t error) { return error == hipErrorOutOfMemory ? "out of memory" : "refused"; }
/// Of the runtime under HIP, which fails until that has been started.
int hsa_system_get_info(int /*attribute*/, void* /*value*/) { return state().has_started ? 0 : 1; }

hipError_t hipGetDeviceCount(int* count) {
  return give(count, [] { return device_count; });
}
hipError_t hipGetDevice(int* device) {
  return give(device, [] { return selected; });
}
hipError_t hipSetDevice(int device) {
  return serve([&] { selected = checked_device(device); });
}
hipError_t hipDeviceSynchronize() { return serve(synchronize_device); }
hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return give(bytes, [&] { return checked_device(device), state().memory_bytes.load(); });
}
hipError_t hipDeviceGetName(char* name, int bytes, hipDevice_t device) {
  return serve([&] { std::snprintf(name, bytes, "Fake %d", checked_device(device)); });
}
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return give(value, [&] { return checked_device(device), attribute_of(attribute); });
}
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600* properties, int device) {
  return serve([&] {
    std::memset(properties, 1, sizeof *properties);
    // Some cards have a target's name for their own.
    std::snprintf(properties->name, sizeof properties->name, "gfx%d", checked_device(device));
    std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s:sramecc+:xnack-", architecture);
  });
}
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return serve([&] { require(flags == 0, "the flags must be 0"), enable_peer(peer); });
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  return give(free, [&] { return (*total = state().memory_bytes) - state().allocated_bytes; });
}
hipError_t hipMalloc(void** pointer, size_t bytes) {
  return give(pointer, [&] { return allocate(bytes, Memory::device); });
}
hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return give(pointer, [&] {
    return require(flags == hipMemAttachGlobal, "any stream may use it"), allocate(bytes, Memory::managed);
  });
}
hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned flags) {
  return give(pointer, [&] {
    return require(flags == hipHostMallocPortable, "any device may use it"), allocate(bytes, Memory::pinned_host);
  });
}
hipError_t hipFree(void* pointer) {
  return serve([&] { release(pointer, false); });
}
hipError_t hipHostFree(void* pointer) {
  return serve([&] { release(pointer, true); });
}
hipError_t hipHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return serve([&] { require(flags == hipHostRegisterPortable, "any device may use it"), pin(pointer, bytes); });
}
hipError_t hipHostUnregister(void* pointer) {
  return serve([&] { unpin(pointer); });
}
hipError_t hipMemPoolCreate(hipMemPool_t* pool, const hipMemPoolProps* given) {
  hipMemPoolProps expected{};
  expected.allocType = hipMemAllocationTypePinned;
  expected.location.type = hipMemLocationTypeDevice;
  expected.location.id = given->location.id;
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no padding.
  const bool is_plain = std::memcmp(given, &expected, sizeof expected) == 0;
  return give(
      pool, [&] { return require(is_plain, "a pool has a device's pinned memory"), create_pool(given->location.id); });
}
hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* /*value*/) {
  return serve([&] {
    check_pool(pool), require(attribute == hipMemPoolAttrReleaseThreshold, "no other attribute is expected");
  });
}
hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* value) {
  const bool known = attribute == hipMemPoolAttrReservedMemCurrent || attribute == hipMemPoolAttrUsedMemCurrent;
  return give(static_cast<std::uint64_t*>(value),
              [&] { return check_pool(pool), require(known, "no other attribute is expected"), 0; });
}
hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t /*bytes*/) {
  return serve([&] { check_pool(pool), check_beside_capture(); });
}
hipError_t hipMallocAsync(void** pointer, size_t bytes, hipStream_t stream) {
  return give(pointer, [&] { return allocate_on(stream, bytes, nullptr); });
}
hipError_t hipMallocFromPoolAsync(void** pointer, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  return give(pointer, [&] { return pool ? allocate_on(stream, bytes, pool) : throw invalid_value; });
}
hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
  return serve([&] { release_on(stream, pointer); });
}
hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return serve([&] { check_kind(kind), copy_rows(to, bytes, from, bytes, bytes, 1, stream); });
}
hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t row_bytes,
                            size_t rows, hipMemcpyKind kind, hipStream_t stream) {
  return serve([&] { check_kind(kind), copy_rows(to, to_pitch, from, from_pitch, row_bytes, rows, stream); });
}
hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t bytes, hipStream_t stream) {
  return serve([&] { fill(to, value, bytes, stream); });
}
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return serve([&] {
    *attributes = {};
    const std::optional<Place> place = place_of(pointer);
    if (!place) return;
    attributes->device = place->device;
    attributes->isManaged = place->memory == Memory::managed;
    attributes->type = attributes->isManaged             ? hipMemoryTypeManaged
                       : place->memory == Memory::device ? hipMemoryTypeDevice
                                                         : hipMemoryTypeHost;
  });
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return give(stream, [&] {
    return flags <= hipStreamNonBlocking ? create_stream(flags == hipStreamDefault) : throw invalid_value;
  });
}
hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device) {
  return give(device, [&] { return context_of(stream).device; });
}
hipError_t hipStreamDestroy(hipStream_t stream) {
  return serve([&] { destroy_stream(stream); });
}
hipError_t hipStreamSynchronize(hipStream_t stream) {
  return serve([&] { synchronize_stream(stream); });
}
hipError_t hipStreamQuery(hipStream_t stream) {
  return serve([&] { query_stream(stream); });
}
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return serve([&] { require(flags == 0, "the flags must be 0"), wait_for_event(stream, event); });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return give(event, [&] {
    return require(flags == 0 || flags == hipEventDisableTiming, "no other flag is expected"), create_event(flags == 0);
  });
}
hipError_t hipEventDestroy(hipEvent_t event) {
  return serve([&] { destroy_event(event); });
}
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return serve([&] { record_event(event, stream); });
}
hipError_t hipEventSynchronize(hipEvent_t event) {
  return serve([&] { synchronize_event(event); });
}
hipError_t hipEventQuery(hipEvent_t event) {
  return serve([&] { query_event(event); });
}
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return give(milliseconds, [&] { return elapsed_milliseconds(start, stop); });
}

static_assert(int{hipStreamCaptureModeGlobal} == global_capture && int{hipStreamCaptureModeRelaxed} == relaxed_capture);
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return give(mode, [&] { return exchange_capture_mode(*mode); });
}
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return serve([&] { begin_capture(stream, mode); });
}
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  return give(graph, [&] { return end_capture(stream); });
}
hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id,
                                      hipGraph_t* graph, const hipGraphNode_t** /*dependencies*/, size_t* /*count*/) {
  return give(graph, [&] {
    const auto [captured, number] = capture_of(stream);
    *status = captured ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
    return *id = number, captured;
  });
}
hipError_t hipUserObjectCreate(hipUserObject_t* object, void* pointer, hipHostFn_t destroy, unsigned references,
                               unsigned flags) {
  return give(object, [&] {
    require(references == 1 && flags == hipUserObjectNoDestructorSync, "it has one reference, and that flag");
    return create_user_object(pointer, destroy);
  });
}
hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned count) {
  return serve([&] { require(count == 1, "it has one reference"), release_user_object(object); });
}
hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count, unsigned flags) {
  return serve([&] {
    require(count == 1 && flags == 0, "it takes one reference of its own"), retain_user_object(graph, object);
  });
}
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long /*flags*/) {
  return give(executable, [&] { return instantiate_graph(graph); });
}
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  return serve([&] { launch_graph(executable, stream); });
}
hipError_t hipGraphDestroy(hipGraph_t graph) {
  return serve([&] { destroy_graph(graph); });
}
hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return serve([&] { destroy_executable_graph(executable); });
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return give(module, [&] { return load_module(image); });
}
hipError_t hipModuleUnload(hipModule_t module) {
  return serve([&] { unload_module(module); });
}
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return give(function, [&] { return get_function(module, name, static_cast<int>(machine().block_bytes)); });
}
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                                 unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                                 hipStream_t stream, void** parameters, void** extra) {
  return serve([&] {
    require(blocks_y * blocks_z * threads_y * threads_z == 1, "a launch has one dimension");
    // HIP takes these in no other order.
    require(!parameters && extra && extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER &&
                extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE && extra[4] == HIP_LAUNCH_PARAM_END,
            "the arguments come as a buffer, its size and an end");
    require(!runs_kernels() || *static_cast<size_t*>(extra[3]) == Handles<Function>::at(function)->argument_bytes,
            "the buffer must have the size of the kernel's arguments");
    launch(function, {blocks, static_cast<int>(threads), static_cast<int>(shared_bytes), 1, stream}, extra[1]);
  });
}

hipError_t hipLinkCreate(unsigned /*count*/, hipJitOption* /*options*/, void** /*values*/, hipLinkState_t* link) {
  return give(link, [] { return Handles<Link>::add(std::make_shared<Link>()); });
}
hipError_t hipLinkAddData(hipLinkState_t link, hipJitInputType type, void* data, size_t bytes, const char* /*name*/,
                          unsigned /*count*/, hipJitOption* /*options*/, void** /*values*/) {
  return serve([&] {
    require(type == hipJitInputSpirv, "only SPIR-V can be linked");
    std::string& code = Handles<Link>::at(link)->code;
    std::string input(static_cast<char*>(data), strnlen(static_cast<char*>(data), bytes));
    if (code.empty())
      return void(code = input.replace(input.find(gpu::spirv_target), gpu::spirv_target.size(), architecture));
    code += input.starts_with(callback_heading) ? input.substr(callback_heading.size()) : throw invalid_image;
  });
}
hipError_t hipLinkComplete(hipLinkState_t link, void** code, size_t* bytes) {
  return give(code,
              [&] { return *bytes = Handles<Link>::at(link)->code.size(), Handles<Link>::at(link)->code.data(); });
}
hipError_t hipLinkDestroy(hipLinkState_t link) {
  return serve([&] { Handles<Link>::remove(link); });
}

hiprtcResult hiprtcVersion(int* major, int* minor) { return *major = 9, *minor = 0, HIPRTC_SUCCESS; }
const char* hiprtcGetErrorString(hiprtcResult /*result*/) { return "refused"; }
// Release 7 made these arrays constant.
#if HIP_VERSION_MAJOR >= 7
using Texts = const char* const*;
#else
using Texts = const char**;
#endif
hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* text, const char* /*name*/, int /*header_count*/,
                                 Texts /*headers*/, Texts /*names*/) {
  return *program = reinterpret_cast<hiprtcProgram>(create_program(text)), HIPRTC_SUCCESS;
}
hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
  return destroy_program(&program_at(*program)), HIPRTC_SUCCESS;
}
hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, Texts options) {
  return result_of(compile(program_at(program), "--offload-arch=", count, options));
}
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* bytes) {
  return *bytes = program_at(program).log.size() + 1, HIPRTC_SUCCESS;
}
hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  return std::strcpy(log, program_at(program).log.c_str()), HIPRTC_SUCCESS;
}
hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* bytes) {
  return *bytes = program_at(program).code.size(), result_of(!is_spirv(program));
}
hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  return program_at(program).code.copy(code, std::string::npos), HIPRTC_SUCCESS;
}
hiprtcResult hiprtcGetBitcodeSize(hiprtcProgram program, size_t* bytes) {
  return *bytes = program_at(program).code.size(), result_of(is_spirv(program));
}
hiprtcResult hiprtcGetBitcode(hiprtcProgram program, char* code) { return hiprtcGetCode(program, code); }

int amd_comgr_get_isa_count(size_t* count) { return *count = 1, 0; }
int amd_comgr_get_isa_name(size_t /*index*/, const char** name) { return *name = "amdgcn-amd-amdhsa--gfx942", 0; }
}
#pragma GCC visibility pop
