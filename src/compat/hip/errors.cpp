#include <utility>

#include "compat/hip/calls.hpp"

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

Runtime& compat::chosen_runtime() {
  try {
    return internal::runtime();
  } catch (const Error& error) {
    throw Refusal(hipErrorNoDevice, error.what());
  }
}

hipError_t compat::note_failure() noexcept {
  return last_error = static_cast<hipError_t>(failure_status(hip_error_of));
}

hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }
const char* hipGetErrorName(hipError_t error) { return text_of(error).name; }
const char* hipGetErrorString(hipError_t error) { return text_of(error).text; }
