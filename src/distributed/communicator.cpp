#include <array>
#include <filesystem>

#include "distributed/transport.hpp"
#include "infra/fail.hpp"
#include "infra/fork.hpp"
#include "infra/loader.hpp"

namespace skipper {
namespace {

/// The library is the one that the program has loaded, or else lies beside this one. It is never closed.
template <class Function>
Function* find_mpi(const char* name) {
  constexpr const char* soname = "libskipper_mpi.so.1";
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&find_mpi<Function>), &self);
  void* library = open_library(soname, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
  if (!library)
    library =
        open_library(std::filesystem::path(self.dli_fname).replace_filename(soname).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library ? dlsym(library, name) : nullptr;
  if (!entry) fail(Cause::unsupported, "SkipperFFT was built without MPI, or that is absent: {}", dlerror());
  return reinterpret_cast<Function*>(entry);
}

/// The cause as one byte, and then the message.
std::string report_of(const std::exception_ptr& failure) {
  const auto report = [](Cause cause, const char* message) { return static_cast<char>(cause) + std::string(message); };
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return report(error.cause(), error.what());
  } catch (const std::bad_alloc&) {
    return report(Cause::out_of_memory, "the host is out of memory");
  } catch (const std::exception& error) {
    return report(Cause::invalid_argument, error.what());
  } catch (...) {
    return report(Cause::device, "a callback threw an exception");
  }
}

}  // namespace

Communicator Communicator::mpi(const void* handle) { return from_mpi(handle, 0); }

Communicator Communicator::from_mpi(const void* handle, std::size_t handle_bytes) {
  if (!handle) fail(Cause::invalid_argument, "the pointer to the MPI_Comm is null");
  const auto open = lasting([] { return find_mpi<decltype(skipper_open_mpi)>("skipper_open_mpi"); });
  return distributed::Transport::wrap(std::shared_ptr<distributed::Transport>(open(handle, handle_bytes)));
}

std::string distributed::mpi_name() {
  std::string name;
  find_mpi<decltype(skipper_name_mpi)>("skipper_name_mpi")(name);
  return name;
}

Communicator distributed::duplicate(const Communicator& communicator) {
  Transport* transport = Transport::of(communicator);
  return transport ? Transport::wrap(transport->duplicate()) : communicator;
}

void distributed::collectively(const Communicator& communicator, const std::function<void()>& work,
                               std::int64_t signature) {
  Transport* transport = Transport::of(communicator);
  if (!transport) return work();
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  std::array<std::int64_t, 3> largest{failure ? 1 : 0, signature, ~signature};
  transport->take_largest(largest);
  if (largest[0] != 0) {
    const std::vector<std::string> reports = transport->gather(failure ? report_of(failure) : "");
    if (failure) std::rethrow_exception(failure);
    for (std::size_t rank = 0; rank < reports.size(); ++rank) {
      if (!reports[rank].empty())
        fail(static_cast<Cause>(reports[rank][0]), "rank {}: {}", rank, reports[rank].substr(1));
    }
  }
  if (largest[1] != ~largest[2])
    fail(Cause::invalid_argument, "the ranks disagree on the plan or direction to execute");
}

}  // namespace skipper
