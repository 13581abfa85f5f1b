/* The part of the HIP runtime that FFT programs use, over the back end that SkipperFFT has chosen.
   After a failure, skipper_last_error() of <skipper/error.h> names the cause. */
#ifndef SKIPPER_HIP_RUNTIME_API_H
#define SKIPPER_HIP_RUNTIME_API_H

#include <skipper/error.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "hip_vector_types.h"

/* Each error's name, number and text. */
#define SKIPPER_HIP_ERRORS(X)                                                          \
  X(hipSuccess, 0, "no error")                                                         \
  X(hipErrorInvalidValue, 1, "invalid argument")                                       \
  X(hipErrorOutOfMemory, 2, "out of memory")                                           \
  X(hipErrorNotInitialized, 3, "initialization failed")                                \
  X(hipErrorDeinitialized, 4, "the driver is shutting down")                           \
  X(hipErrorInvalidConfiguration, 9, "invalid launch configuration")                   \
  X(hipErrorInvalidPitchValue, 12, "invalid pitch")                                    \
  X(hipErrorInvalidSymbol, 13, "invalid device symbol")                                \
  X(hipErrorInvalidDevicePointer, 17, "invalid device pointer")                        \
  X(hipErrorInvalidMemcpyDirection, 21, "invalid direction for a copy")                \
  X(hipErrorInsufficientDriver, 35, "the driver is missing or too old")                \
  X(hipErrorMissingConfiguration, 52, "a launch has no configuration")                 \
  X(hipErrorInvalidDeviceFunction, 98, "invalid device function")                      \
  X(hipErrorNoDevice, 100, "no such device was found")                                 \
  X(hipErrorInvalidDevice, 101, "invalid device number")                               \
  X(hipErrorInvalidImage, 200, "invalid device code")                                  \
  X(hipErrorInvalidContext, 201, "invalid device context")                             \
  X(hipErrorMapFailed, 205, "a buffer could not be mapped")                            \
  X(hipErrorNoBinaryForGpu, 209, "the program has no code for this device")            \
  X(hipErrorUnsupportedLimit, 215, "the device has no such limit")                     \
  X(hipErrorPeerAccessUnsupported, 217, "the devices cannot reach each other")         \
  X(hipErrorInvalidKernelFile, 218, "invalid kernel file")                             \
  X(hipErrorFileNotFound, 301, "no such file was found")                               \
  X(hipErrorInvalidHandle, 400, "invalid handle")                                      \
  X(hipErrorIllegalState, 401, "not allowed in this state")                            \
  X(hipErrorNotFound, 500, "no such symbol was found")                                 \
  X(hipErrorNotReady, 600, "not ready yet")                                            \
  X(hipErrorIllegalAddress, 700, "a kernel used an illegal address")                   \
  X(hipErrorLaunchOutOfResources, 701, "a launch needs too many resources")            \
  X(hipErrorLaunchTimeOut, 702, "a kernel ran for too long")                           \
  X(hipErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")           \
  X(hipErrorPeerAccessNotEnabled, 705, "peer access is not enabled")                   \
  X(hipErrorContextIsDestroyed, 709, "the context has been destroyed")                 \
  X(hipErrorAssert, 710, "a kernel's assertion failed")                                \
  X(hipErrorHostMemoryAlreadyRegistered, 712, "the host memory is registered already") \
  X(hipErrorHostMemoryNotRegistered, 713, "the host memory is not registered")         \
  X(hipErrorLaunchFailure, 719, "a kernel failed")                                     \
  X(hipErrorNotSupported, 801, "not supported")                                        \
  X(hipErrorStreamCaptureUnsupported, 900, "not allowed during capture")               \
  X(hipErrorStreamCaptureInvalidated, 901, "an earlier error has spoilt the capture")  \
  X(hipErrorUnknown, 999, "unknown error")                                             \
  X(hipErrorRuntimeMemory, 1052, "a memory call of the driver's failed")               \
  X(hipErrorRuntimeOther, 1053, "a call of the driver's failed")                       \
  X(hipErrorTbd, 1054, "an error that has no name yet")

#define SKIPPER_HIP_ENUMERATOR(name, number, text) name = (number),
typedef enum hipError_t {
  SKIPPER_HIP_ERRORS(SKIPPER_HIP_ENUMERATOR)
  /* Older names. */
  hipErrorMemoryAllocation = hipErrorOutOfMemory,
  hipErrorInitializationError = hipErrorNotInitialized,
  hipErrorMapBufferObjectFailed = hipErrorMapFailed,
  hipErrorInvalidResourceHandle = hipErrorInvalidHandle
} hipError_t;

typedef enum hipMemcpyKind {
  hipMemcpyHostToHost = 0,
  hipMemcpyHostToDevice = 1,
  hipMemcpyDeviceToHost = 2,
  hipMemcpyDeviceToDevice = 3,
  hipMemcpyDefault = 4
} hipMemcpyKind;

typedef enum hipMemoryType {
  hipMemoryTypeUnregistered = 0,
  hipMemoryTypeHost = 1,
  hipMemoryTypeDevice = 2,
  hipMemoryTypeManaged = 3,
  hipMemoryTypeArray = 10,
  hipMemoryTypeUnified = 11
} hipMemoryType;

typedef struct hipPointerAttribute_t {
  hipMemoryType type;
  int device;
  void* devicePointer;
  void* hostPointer;
  int isManaged;
  unsigned allocationFlags;
} hipPointerAttribute_t;

typedef enum hipStreamCaptureMode {
  hipStreamCaptureModeGlobal = 0,
  hipStreamCaptureModeThreadLocal = 1,
  hipStreamCaptureModeRelaxed = 2
} hipStreamCaptureMode;

/* A stream has CUDA's type under every compiler, so that <<<...>>> takes it and nvcc's files link with the others. */
#define ihipStream_t CUstream_st
typedef struct ihipStream_t* hipStream_t;
typedef struct ihipEvent_t* hipEvent_t;
typedef struct ihipGraph* hipGraph_t;
typedef struct hipGraphNode* hipGraphNode_t;
typedef struct hipGraphExec* hipGraphExec_t;

#define hipStreamPerThread ((hipStream_t)2)
#define hipStreamDefault 0
#define hipStreamNonBlocking 1
#define hipEventDefault 0
#define hipEventBlockingSync 1
#define hipEventDisableTiming 2
#define hipHostMallocDefault 0
#define hipHostMallocPortable 1
#define hipHostMallocMapped 2
#define hipHostRegisterDefault 0
#define hipHostRegisterPortable 1
#define hipHostRegisterMapped 2
#define hipHostRegisterIoMemory 4
#define hipHostRegisterReadOnly 8
#define hipMemAttachGlobal 1
#define hipInvalidDeviceId (-2)
#define HIP_SYMBOL(symbol) symbol

typedef struct hipDeviceProp_t {
  char name[256];
  char gcnArchName[256];
  size_t totalGlobalMem;
  size_t sharedMemPerBlock;
  int warpSize;
  int maxThreadsPerBlock;
  int maxThreadsDim[3];
  int maxGridSize[3];
  int multiProcessorCount;
  int maxThreadsPerMultiProcessor;
  int l2CacheSize;
  int integrated;
  int reserved[64];
} hipDeviceProp_t;

#ifdef __cplusplus
#define SKIPPER_HIP_DEFAULT(value) = value
extern "C" {
#else
#define SKIPPER_HIP_DEFAULT(value)
#endif

SKIPPER_EXPORT hipError_t hipGetLastError(void);
SKIPPER_EXPORT const char* hipGetErrorName(hipError_t error);
SKIPPER_EXPORT const char* hipGetErrorString(hipError_t error);

SKIPPER_EXPORT hipError_t hipGetDeviceCount(int* count);
SKIPPER_EXPORT hipError_t hipGetDevice(int* device);
SKIPPER_EXPORT hipError_t hipSetDevice(int device);
SKIPPER_EXPORT hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device);
SKIPPER_EXPORT hipError_t hipDeviceSynchronize(void);

SKIPPER_EXPORT hipError_t hipMalloc(void** pointer, size_t bytes);
SKIPPER_EXPORT hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned flags SKIPPER_HIP_DEFAULT(1));
SKIPPER_EXPORT hipError_t hipFree(void* pointer);
SKIPPER_EXPORT hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned flags SKIPPER_HIP_DEFAULT(0));
SKIPPER_EXPORT hipError_t hipHostFree(void* pointer);
SKIPPER_EXPORT hipError_t hipHostRegister(void* pointer, size_t bytes, unsigned flags);
SKIPPER_EXPORT hipError_t hipHostUnregister(void* pointer);
SKIPPER_EXPORT hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer);
SKIPPER_EXPORT hipError_t hipMallocAsync(void** pointer, size_t bytes, hipStream_t stream);
SKIPPER_EXPORT hipError_t hipFreeAsync(void* pointer, hipStream_t stream);
SKIPPER_EXPORT hipError_t hipMemGetInfo(size_t* free_bytes, size_t* total_bytes);

SKIPPER_EXPORT hipError_t hipMemset(void* to, int value, size_t bytes);
SKIPPER_EXPORT hipError_t hipMemsetAsync(void* to, int value, size_t bytes,
                                         hipStream_t stream SKIPPER_HIP_DEFAULT(nullptr));
SKIPPER_EXPORT hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind);
SKIPPER_EXPORT hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                                         hipStream_t stream SKIPPER_HIP_DEFAULT(nullptr));
SKIPPER_EXPORT hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t row_bytes,
                                      size_t rows, hipMemcpyKind kind);
SKIPPER_EXPORT hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                           size_t row_bytes, size_t rows, hipMemcpyKind kind,
                                           hipStream_t stream SKIPPER_HIP_DEFAULT(nullptr));

SKIPPER_EXPORT hipError_t hipStreamCreate(hipStream_t* stream);
SKIPPER_EXPORT hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags);
SKIPPER_EXPORT hipError_t hipStreamDestroy(hipStream_t stream);
SKIPPER_EXPORT hipError_t hipStreamSynchronize(hipStream_t stream);
SKIPPER_EXPORT hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event,
                                             unsigned flags SKIPPER_HIP_DEFAULT(0));

SKIPPER_EXPORT hipError_t hipEventCreate(hipEvent_t* event);
SKIPPER_EXPORT hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags);
SKIPPER_EXPORT hipError_t hipEventDestroy(hipEvent_t event);
SKIPPER_EXPORT hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream SKIPPER_HIP_DEFAULT(nullptr));
SKIPPER_EXPORT hipError_t hipEventSynchronize(hipEvent_t event);
SKIPPER_EXPORT hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop);

/* The CPU has no graphs: hipErrorNotSupported. */
SKIPPER_EXPORT hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode);
SKIPPER_EXPORT hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph);
SKIPPER_EXPORT hipError_t hipGraphDestroy(hipGraph_t graph);
SKIPPER_EXPORT hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t* error_node,
                                              char* log, size_t log_bytes);
SKIPPER_EXPORT hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream);
SKIPPER_EXPORT hipError_t hipGraphExecDestroy(hipGraphExec_t executable);

/* A symbol is given by its address, which is a host address: nvcc's own symbols are served in hip_templates.h. */
#ifndef __CUDACC__
SKIPPER_EXPORT hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t bytes,
                                              size_t offset SKIPPER_HIP_DEFAULT(0),
                                              hipMemcpyKind kind SKIPPER_HIP_DEFAULT(hipMemcpyDeviceToHost));
SKIPPER_EXPORT hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t bytes,
                                            size_t offset SKIPPER_HIP_DEFAULT(0),
                                            hipMemcpyKind kind SKIPPER_HIP_DEFAULT(hipMemcpyHostToDevice));
#endif

#ifdef __cplusplus
}
extern "C++" {
#include "hip_templates.h"
}
#endif

#endif
