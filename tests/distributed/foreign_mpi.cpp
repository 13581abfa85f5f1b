// A program of one MPI, with a library that was built for another.
#include <mpi.h>

#include <iostream>

#include "skipper/skipper.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm everyone = MPI_COMM_WORLD;
  // The first form says nothing of the handle's size.
  for (const bool typed : {false, true}) {
    try {
      typed ? skipper::Communicator::mpi(everyone) : skipper::Communicator::mpi(static_cast<const void*>(&everyone));
    } catch (const skipper::Error& error) {
      std::cout << error.what() << "\n";
    }
  }
  MPI_Finalize();
}
