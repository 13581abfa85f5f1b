// Through MPI's profiling interface. A message in device memory is read when it is posted, without waiting for any
// stream, and its device must be current then.
#include "gpu_aware_mpi.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>

#pragma GCC visibility push(default)
#include <mpi.h>
#pragma GCC visibility pop

#include <cstring>
#include <list>
#include <utility>

#include "fakes/fake.hpp"

using namespace skipper::test;

namespace {

struct Staged {
  std::string bytes;
  /// Null for one that is sent.
  void* destination;
};

std::list<Staged> staged;

FakeGpu* fake() {
  for (const char* variable : {"SKIPPER_CUDA_DRIVER", "SKIPPER_HIP_DRIVER"}) {
    void* const library = std::getenv(variable) ? dlopen(std::getenv(variable), RTLD_NOW | RTLD_NOLOAD) : nullptr;
    if (void* const entry = library ? dlsym(library, "fake_gpu") : nullptr)
      return reinterpret_cast<FakeGpu* (*)()>(entry)();
  }
  return nullptr;
}

/// Null for the host's memory.
char* stage(const void* data, int bytes, void* destination) {
  if (!fake() || fake()->device_of(data) < 0) return nullptr;
  EXPECT_EQ(fake()->current_device(), fake()->device_of(data));
  ++mpi_pose.device_messages;
  char* const host = staged.emplace_back(Staged{std::string(bytes, '\0'), destination}).bytes.data();
  if (!destination) fake()->copy_now(host, data, bytes);
  return host;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int MPIX_Query_cuda_support() { return fake() || !mpi_pose.version.empty(); }
int MPIX_Query_rocm_support() { return MPIX_Query_cuda_support(); }

int MPI_Get_library_version(char* version, int* length) {
  if (mpi_pose.version.empty()) return PMPI_Get_library_version(version, length);
  *length = static_cast<int>(std::strlen(std::strcpy(version, mpi_pose.version.c_str())));
  return MPI_SUCCESS;
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks, MPI_Request* request) {
  const char* const host = stage(data, count, nullptr);
  return PMPI_Isend(host ? host : data, count, type, peer, tag, ranks, request);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks, MPI_Request* request) {
  char* const host = stage(data, count, data);
  return PMPI_Irecv(host ? host : data, count, type, peer, tag, ranks, request);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  const int status = PMPI_Waitall(count, requests, statuses);
  for (const Staged& message : std::exchange(staged, {})) {
    if (message.destination) fake()->copy_now(message.destination, message.bytes.data(), message.bytes.size());
  }
  return status;
}
}
#pragma GCC visibility pop
