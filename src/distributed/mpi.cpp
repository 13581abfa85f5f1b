// The only code that calls MPI. It is built as libskipper_mpi.
#include <dlfcn.h>
#include <mpi.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>

#include "distributed/transport.hpp"
#include "infra/environment.hpp"
#include "infra/fail.hpp"
#include "infra/fork.hpp"

namespace skipper::distributed {
namespace {

/// MPI counts in ints, so longer messages go in parts.
constexpr std::int64_t part_bytes = 1 << 30;

void check(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING]{};
  int length = 0;
  MPI_Error_string(status, text, &length);
  fail(Cause::device, "MPI failed: {}", text);
}

bool is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended;
}

/// Of the MPI that the program has loaded, which need not be the one that this was linked to.
std::string library_version() {
  // The longest that any allows.
  char version[8192]{};
  int length = 0;
  MPI_Get_library_version(version, &length);
  return version;
}

/// Whether that has the handles that this was compiled for: Open MPI's, or those of MPICH and its kin.
bool has_our_handles() {
  const bool is_open_mpi = library_version().find("Open MPI") != std::string::npos;
#ifdef OPEN_MPI
  return is_open_mpi;
#else
  return !is_open_mpi;
#endif
}

/// Open MPI and MPICH each have some of these functions.
bool answers_yes(const char* query) {
  const auto function = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, query));
  return function && function() == 1;
}

bool is_gpu_aware(Backend backend) {
  const std::string version = library_version();
  if (version.find("CRAY MPICH") != std::string::npos) return setting("MPICH_GPU_SUPPORT_ENABLED") == "1";
  // Before release 5, it answers for how it was built, whatever its transports can do.
  if (int release = 0; std::sscanf(version.c_str(), "Open MPI v%d", &release) == 1 && release < 5) return false;
  if (backend == Backend::cuda) return answers_yes("MPIX_Query_cuda_support");
  return answers_yes("MPIX_Query_rocm_support") || answers_yes("MPIX_Query_hip_support");
}

MPI_Comm communicator_at(const void* handle) {
#ifdef OPEN_MPI
  // Here an MPI_Comm is itself a pointer, and so passes for the pointer to one. All that it can point to start alike.
  if (std::memcmp(handle, static_cast<const void*>(MPI_COMM_WORLD), sizeof(void*)) == 0) {
    return static_cast<MPI_Comm>(const_cast<void*>(handle));
  }
#endif
  return *static_cast<const MPI_Comm*>(handle);
}

class Mpi final : public Transport {
 public:
  Mpi(MPI_Comm handle, bool owned) : handle_(handle), owned_(owned) {
    check(MPI_Comm_rank(handle, &rank_));
    check(MPI_Comm_size(handle, &size_));
  }
  Mpi(const Mpi&) = delete;
  ~Mpi() override {
    if (owned_ && is_running()) MPI_Comm_free(&handle_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  [[nodiscard]] bool reaches(Backend backend) const override {
    return backend == Backend::cpu || is_gpu_aware(backend);
  }

  std::shared_ptr<Transport> duplicate() override {
    if (owned_) return shared_from_this();
    // Ranks that execute different plans can be told so only if those share a communicator. But threads that execute
    // plans at once must not share one.
    const MPI_Comm original = handle();
    int threading = 0;
    check(MPI_Query_thread(&threading));
    if (threading == MPI_THREAD_MULTIPLE) return new_duplicate();
    Shared* shared = nullptr;
    int found = 0;
    check(MPI_Comm_get_attr(original, duplicate_key(), &shared, &found));
    if (found) return *shared;
    auto fresh = std::make_unique<Shared>(new_duplicate());
    check(MPI_Comm_set_attr(original, duplicate_key(), fresh.get()));
    return *fresh.release();
  }

  void take_largest(std::span<std::int64_t> values) override {
    check(MPI_Allreduce(MPI_IN_PLACE, values.data(), values.size(), MPI_INT64_T, MPI_MAX, handle()));
  }

  std::vector<std::string> gather(std::string_view bytes) override {
    const auto mine = std::ssize(bytes);
    std::vector<std::int64_t> sizes(size_);
    check(MPI_Allgather(&mine, 1, MPI_INT64_T, sizes.data(), 1, MPI_INT64_T, handle()));
    std::vector<int> starts{0};
    for (const std::int64_t size : sizes) {
      if (size > INT_MAX - starts.back()) fail(Cause::invalid_size, "the ranks' bricks take over 2 GiB to describe");
      starts.push_back(starts.back() + size);
    }
    const std::vector<int> counts(sizes.begin(), sizes.end());
    std::string all(starts.back(), '\0');
    check(MPI_Allgatherv(bytes.data(), mine, MPI_BYTE, all.data(), counts.data(), starts.data(), MPI_BYTE, handle_));
    std::vector<std::string> parts(size_);
    for (int rank = 0; rank < size_; ++rank) parts[rank] = all.substr(starts[rank], counts[rank]);
    return parts;
  }

  void send(const void* data, std::int64_t bytes, int peer) override {
    start(MPI_Isend, static_cast<const char*>(data), bytes, peer);
  }
  void receive(void* data, std::int64_t bytes, int peer) override {
    start(MPI_Irecv, static_cast<char*>(data), bytes, peer);
  }
  void wait() override {
    const int status = MPI_Waitall(requests_.size(), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
    check(status);
  }

 private:
  using Shared = std::shared_ptr<Transport>;

  /// Names the attribute in which a program's communicator keeps our duplicate of it, for as long as it lives.
  static int duplicate_key() {
    return lasting([] {
      const auto end = [](MPI_Comm /*original*/, int /*key*/, void* value, void* /*data*/) -> int {
        delete static_cast<Shared*>(value);
        return MPI_SUCCESS;
      };
      int key = 0;
      check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end, &key, nullptr));
      return key;
    });
  }

  [[nodiscard]] Shared new_duplicate() const {
    MPI_Comm copy = MPI_COMM_NULL;
    check(MPI_Comm_dup(handle_, &copy));
    check(MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN));
    return std::make_shared<Mpi>(copy, true);
  }

  /// MPI would abort the program for a call after its end.
  [[nodiscard]] MPI_Comm handle() const {
    if (!is_running()) fail(Cause::invalid_argument, "MPI has been finalised");
    return handle_;
  }

  void start(auto function, auto* data, std::int64_t bytes, int peer) {
    for (std::int64_t at = 0; at < bytes; at += part_bytes) {
      check(
          function(data + at, std::min(part_bytes, bytes - at), MPI_BYTE, peer, 0, handle_, &requests_.emplace_back()));
    }
  }

  MPI_Comm handle_;
  bool owned_;
  int rank_ = 0;
  int size_ = 0;
  std::vector<MPI_Request> requests_;
};

}  // namespace
}  // namespace skipper::distributed

skipper::distributed::Transport* skipper_open_mpi(const void* handle, std::size_t handle_bytes) {
  using namespace skipper;
  if (!distributed::has_our_handles() || (handle_bytes != 0 && handle_bytes != sizeof(MPI_Comm))) {
    fail(Cause::invalid_argument, "the program's MPI is not the MPI that SkipperFFT was built with");
  }
  if (!distributed::is_running()) fail(Cause::invalid_argument, "MPI is not initialised");
  const MPI_Comm communicator = distributed::communicator_at(handle);
  if (communicator == MPI_COMM_NULL) fail(Cause::invalid_argument, "the communicator is MPI_COMM_NULL");
  int between_groups = 0;
  distributed::check(MPI_Comm_test_inter(communicator, &between_groups));
  if (between_groups) fail(Cause::invalid_argument, "the communicator is an intercommunicator");
  return new distributed::Mpi(communicator, false);
}

void skipper_name_mpi(std::string& name) {
  // What follows the release can name the user and the machine that built it.
  name = skipper::distributed::library_version();
  name.erase(std::min(name.find_first_of(",\n"), name.size()));
  std::ranges::replace(name, '\t', ' ');
}
