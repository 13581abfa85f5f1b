// A handle's life and settings, and the version.
#include "compat/hipfft/handle.hpp"

#include "rocfft/rocfft-version.h"

using namespace skipper;
using namespace skipper::compat;

namespace {

void set_work_area(hipfftHandle plan, void* area) {
  const size_t bytes = made(plan).work_bytes;
  if (!area && bytes != 0) refuse(HIPFFT_INVALID_VALUE, "the work area is null, but the plan needs {} bytes", bytes);
  plan->execution.work = bytes != 0 ? area : nullptr;
  plan->execution.work_bytes = bytes;
}

}  // namespace

hipfftResult hipfftCreate(hipfftHandle* plan) {
  return serve_hipfft(__func__, [&] { create(plan, "plan"); }, "plan", stored_in(plan));
}

hipfftResult hipfftDestroy(hipfftHandle plan) { return serve_hipfft.destroy(__func__, "plan", plan); }

hipfftResult hipfftGetSize(hipfftHandle plan, size_t* workSize) {
  const auto body = [&] {
    required(workSize, "workSize");
    *workSize = made(plan).work_bytes;
  };
  return serve_hipfft(__func__, body, "plan", plan);
}

// Making a plan allocates no work area, and executing without one borrows it, so both settings mean the same.
hipfftResult hipfftSetAutoAllocation(hipfftHandle plan, int autoAllocate) {
  return serve_hipfft(__func__, [&] { created(plan); }, "plan", plan, "autoAllocate", autoAllocate);
}

hipfftResult hipfftSetWorkArea(hipfftHandle plan, void* workArea) {
  return serve_hipfft(__func__, [&] { set_work_area(plan, workArea); }, "plan", plan, "workArea", workArea);
}

hipfftResult hipfftXtSetWorkArea(hipfftHandle plan, void** workArea) {
  const auto body = [&] {
    made(plan);
    set_work_area(plan, required(workArea, "workArea"));
  };
  return serve_hipfft(__func__, body, "plan", plan, "workArea", workArea);
}

hipfftResult hipfftExtPlanScaleFactor(hipfftHandle plan, double scalefactor) {
  const auto body = [&] {
    hipfftHandle_t& handle = unmade(plan);
    handle.scale = finite_scale(scalefactor);
  };
  return serve_hipfft(__func__, body, "plan", plan, "scalefactor", scalefactor);
}

hipfftResult hipfftSetStream(hipfftHandle plan, hipStream_t stream) {
  return serve_hipfft(__func__, [&] { created(plan).execution.stream = stream; }, "plan", plan, "stream", stream);
}

hipfftResult hipfftGetVersion(int* version) {
  constexpr int number = 10000 * rocfft_version_major + 100 * rocfft_version_minor + rocfft_version_patch;
  return serve_hipfft(__func__, [&] { required(version, "version") = number; });
}

hipfftResult hipfftGetProperty(hipfftLibraryPropertyType type, int* value) {
  const auto body = [&] {
    constexpr std::array parts{rocfft_version_major, rocfft_version_minor, rocfft_version_patch};
    const auto index = static_cast<unsigned>(type);
    if (index >= parts.size()) refuse(HIPFFT_INVALID_VALUE, "{} is not a property", index);
    required(value, "value") = parts[index];
  };
  return serve_hipfft(__func__, body, "type", type);
}
