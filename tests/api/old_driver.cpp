// A driver of either vendor that starts and sees a GPU, but has none of the later calls.
// SKIPPER_TEST_STATUS makes it fail to start, or crash.
#include <csignal>
#include <cstdlib>
#include <string_view>

#pragma GCC visibility push(default)
extern "C" {

int cuInit(unsigned /*flags*/) {
  const char* status = std::getenv("SKIPPER_TEST_STATUS");
  if (status && std::string_view(status) == "crash") std::raise(SIGKILL);
  return status ? std::atoi(status) : 0;
}
int cuDriverGetVersion(int* version) { return *version = 11080, 0; }
int cuDeviceGetCount(int* count) { return *count = 1, 0; }
int cuGetErrorString(int /*status*/, const char** text) { return *text = "the driver's own words", 0; }

int hipInit(unsigned flags) { return cuInit(flags); }
int hipGetDeviceCount(int* count) { return cuDeviceGetCount(count); }
const char* hipGetErrorString(int /*status*/) { return "the driver's own words"; }
/// Every address is device memory, by ROCm 5's number for that.
int hipPointerGetAttributes(int* type, const void* /*pointer*/) { return *type = 1, 0; }
}
#pragma GCC visibility pop
