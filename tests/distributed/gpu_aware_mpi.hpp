// Makes the tests' MPI reach the memory of the fake GPUs, and claim to be any release.
#pragma once

#include <string>

namespace skipper::test {

struct MpiPose {
  /// What MPI_Get_library_version gives in place of the truth, unless it is empty.
  std::string version;
  /// Messages that were in a fake device's memory.
  long device_messages = 0;
};

inline MpiPose mpi_pose;

}  // namespace skipper::test
