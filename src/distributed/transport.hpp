// How ranks reach each other. MPI is behind it, in a library of its own that is opened on first use.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skipper/distributed.hpp"

namespace skipper::distributed {

class SKIPPER_EXPORT Transport : public std::enable_shared_from_this<Transport> {
 public:
  virtual ~Transport() = default;

  /// Null for a process that is alone.
  static Transport* of(const Communicator& communicator) { return communicator.transport_.get(); }
  static Communicator wrap(std::shared_ptr<Transport> transport) {
    Communicator communicator;
    communicator.transport_ = std::move(transport);
    return communicator;
  }

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// Whether messages may lie in the memory of that back end's devices.
  [[nodiscard]] virtual bool reaches(Backend backend) const = 0;

  /// Collective. The same ranks, apart from the program's own traffic. A duplicate returns itself.
  /// A communicator gives the same one every time, unless MPI lets threads call it at once.
  [[nodiscard]] virtual std::shared_ptr<Transport> duplicate() = 0;
  /// Collective. Each value becomes the largest that any rank has in its place.
  virtual void take_largest(std::span<std::int64_t> values) = 0;
  /// Collective. What each rank gave, by rank.
  [[nodiscard]] virtual std::vector<std::string> gather(std::string_view bytes) = 0;

  /// These start a message of any size, and wait() returns when all that were started are through.
  virtual void send(const void* data, std::int64_t bytes, int peer) = 0;
  virtual void receive(void* data, std::int64_t bytes, int peer) = 0;
  virtual void wait() = 0;
};

/// As in "Open MPI v4.1.4". It loads MPI, but does not start it. Throws Cause::unsupported if there is none.
SKIPPER_EXPORT std::string mpi_name();

/// Collective. Plans that are made with the result share it, so ranks that execute different ones are told so.
SKIPPER_EXPORT Communicator duplicate(const Communicator& communicator);

/// Collective. Runs `work`, and if that throws on any rank, throws on all: the others name that rank and its cause.
/// So it does if the ranks' signatures differ.
SKIPPER_EXPORT void collectively(const Communicator& communicator, const std::function<void()>& work,
                                 std::int64_t signature = 0);

/// For what a rank checks by itself before it makes or executes a plan with a duplicated communicator. It costs no
/// message unless `check` throws; then the other ranks, which have gone on to that call, throw from it.
void check_alone(const Communicator& communicator, const auto& check) {
  try {
    check();
  } catch (...) {
    collectively(communicator, [] { throw; });
  }
}

}  // namespace skipper::distributed

/// The entry points of the library that uses MPI. `handle` points to an MPI_Comm, or is Open MPI's itself.
/// `handle_bytes` is the size of what it points to, or 0 if that is not known.
extern "C" SKIPPER_EXPORT skipper::distributed::Transport* skipper_open_mpi(const void* handle,
                                                                            std::size_t handle_bytes);
extern "C" SKIPPER_EXPORT void skipper_name_mpi(std::string& name);
