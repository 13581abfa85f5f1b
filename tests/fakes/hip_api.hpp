// What the fake needs of HIP beyond our own stand-in for its headers. check_headers.py compiles the fake against AMD's
// headers in their place, and then each number here is asserted.
#pragma once

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#ifndef SKIPPER_HIP_RUNTIME_API_H
#include <hip/hip_version.h>
#include <hip/hiprtc.h>
#endif
#pragma GCC visibility pop

#include <cstddef>
#include <cstdint>

#ifdef SKIPPER_HIP_RUNTIME_API_H
// NOLINTNEXTLINE(bugprone-macro-parentheses): the name is declared here.
#define HIP_NUMBER(name, value) constexpr int name = (value)

using hipDevice_t = int;
using hipDeviceptr_t = void*;
using hipDeviceAttribute_t = int;
using hipMemPoolAttr = int;
using hipStreamCaptureStatus = int;
using hipHostFn_t = void (*)(void*);
using hipMemPool_t = struct ihipMemPoolHandle_t*;
using hipModule_t = struct ihipModule_t*;
using hipFunction_t = struct ihipModuleSymbol_t*;
using hipUserObject_t = struct hipUserObject*;
using hiprtcProgram = struct hiprtcProgramHandle*;
using hiprtcResult = int;

struct hipMemPoolProps {
  int allocType;
  int handleTypes;
  struct {
    int type;
    int id;
  } location;
  unsigned char reserved[72];
};

struct hipDeviceProp_tR0600 {
  char name[256];
  alignas(8) char numbers[904];
  char gcnArchName[256];
  char more_numbers[56];
};

#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void*)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void*)2)
#define HIP_LAUNCH_PARAM_END ((void*)3)
#else
#define HIP_NUMBER(name, value) static_assert(static_cast<int>(name) == (value))
#endif

// Linking came with release 6.4.
#if defined(SKIPPER_HIP_RUNTIME_API_H) || HIP_VERSION < 60400000
using hipLinkState_t = struct ihipLinkState_t*;
using hipJitOption = int;
using hipJitInputType = int;
constexpr int hipJitInputSpirv = 103;
#endif

static_assert(hipJitInputSpirv == 103);
static_assert(sizeof(hipMemPoolProps) == 88 && offsetof(hipMemPoolProps, location.id) == 12);
static_assert(sizeof(hipDeviceProp_tR0600) == 1472 && offsetof(hipDeviceProp_tR0600, gcnArchName) == 1160);

HIP_NUMBER(hipDeviceAttributeL2CacheSize, 19);
HIP_NUMBER(hipDeviceAttributeMaxThreadsPerBlock, 56);
HIP_NUMBER(hipDeviceAttributeMaxThreadsPerMultiProcessor, 57);
HIP_NUMBER(hipDeviceAttributeMultiprocessorCount, 63);
HIP_NUMBER(hipDeviceAttributeMaxRegistersPerBlock, 71);
HIP_NUMBER(hipDeviceAttributeMaxSharedMemoryPerBlock, 74);
HIP_NUMBER(hipDeviceAttributeWarpSize, 87);
HIP_NUMBER(hipDeviceAttributeMemoryPoolsSupported, 88);
HIP_NUMBER(hipMemAllocationTypePinned, 1);
HIP_NUMBER(hipMemLocationTypeDevice, 1);
HIP_NUMBER(hipMemPoolAttrReleaseThreshold, 4);
HIP_NUMBER(hipMemPoolAttrReservedMemCurrent, 5);
HIP_NUMBER(hipMemPoolAttrUsedMemCurrent, 7);
HIP_NUMBER(hipStreamCaptureStatusNone, 0);
HIP_NUMBER(hipStreamCaptureStatusActive, 1);
HIP_NUMBER(hipUserObjectNoDestructorSync, 1);
HIP_NUMBER(HIPRTC_SUCCESS, 0);
HIP_NUMBER(HIPRTC_ERROR_COMPILATION, 6);
