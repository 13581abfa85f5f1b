// Transforms of data that is spread over several devices, several MPI ranks, or both.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skipper/plan.hpp"

namespace skipper {

/// The box [lower, upper) of one side's indices, and how it lies in memory. Its dimensions are the problem's loops and
/// then its axes; the loops may be left out if they all have length 1. A brick may be empty.
struct Brick {
  std::vector<std::int64_t> lower{};
  std::vector<std::int64_t> upper{};
  /// In elements, from the one at `lower`. Without them the brick is packed, with its last dimension fastest.
  std::vector<std::int64_t> strides{};
  /// Without one, the device that is current when the plan is made.
  std::optional<int> device{};

  [[nodiscard]] std::int64_t count() const {
    std::int64_t count = 1;
    for (std::size_t d = 0; d < lower.size(); ++d) count *= upper[d] - lower[d];
    return count;
  }
};

/// Part `index`, in row-major order, of `extents` cut into grid[d] parts along each dimension d. Where a length does
/// not divide, the first parts are one longer.
SKIPPER_EXPORT Brick block(const std::vector<std::int64_t>& extents, const std::vector<int>& grid, int index);
/// Part `index` of `count`, with dimension `cut` alone divided.
SKIPPER_EXPORT Brick slab(const std::vector<std::int64_t>& extents, int cut, int count, int index);
/// Part `index` of `count`, with dimension `whole` kept and the last two of the others divided as evenly as can be.
SKIPPER_EXPORT Brick pencil(const std::vector<std::int64_t>& extents, int whole, int count, int index);

/// The same box, packed with its dimensions in `order`, slowest first. A plan without axes from one slab to another
/// slab in such an order is a distributed transposition.
SKIPPER_EXPORT Brick transposed(Brick brick, const std::vector<int>& order);

namespace distributed {
class Transport;
}

/// The processes that share a transform: by default, this one alone.
class SKIPPER_EXPORT Communicator {
 public:
  Communicator() = default;
  /// `handle` is an MPI_Comm or points to one, which must stay valid until the plans are made.
  static Communicator mpi(const void* handle);
  /// In MPICH and its kin, an MPI_Comm is an int.
  template <std::same_as<int> Handle>
  static Communicator mpi(Handle handle) {
    return from_mpi(&handle, sizeof handle);
  }

 private:
  friend class distributed::Transport;
  /// `handle_bytes` is 0 if it is not known.
  static Communicator from_mpi(const void* handle, std::size_t handle_bytes);

  std::shared_ptr<distributed::Transport> transport_;
};

/// This process's bricks. Over all ranks, those of each side must hold every element once.
struct Distribution {
  std::vector<Brick> input{};
  std::vector<Brick> output{};
  Communicator communicator{};
  /// Where a convolution's deferred spectrum lies, and so where the data goes to meet it. A stride of 0 broadcasts.
  std::vector<Brick> spectrum{};
};

/// That of the inverse problem: from the output's bricks to the input's.
inline Distribution inverse(Distribution distribution) {
  distribution.input.swap(distribution.output);
  return distribution;
}

struct DistributedExecution {
  /// As in Execution. Without work memory, the plan allocates its own once and keeps it.
  struct Resources {
    void* stream = nullptr;
    void* work = nullptr;
    std::size_t work_bytes = 0;
  };
  /// By device.
  std::map<int, Resources> devices{};
  /// As in Execution: empty, or one for each brick. A plan that has exchanges takes no function pointers.
  std::vector<void*> load_data{};
  std::vector<void*> store_data{};
  std::vector<void*> load_functions{};
  std::vector<void*> store_functions{};
  /// One for each of Distribution::spectrum.
  std::vector<const void*> spectrum{};
};

/// Making and executing are collective: every rank calls them in the same order, and if one fails, all throw.
class SKIPPER_EXPORT DistributedPlan {
 public:
  /// The bricks take the place of the problem's strides and offsets. A convolution needs a deferred spectrum.
  DistributedPlan(const Problem& problem, const Distribution& distribution, const Options& options = {});

  /// Takes the arrays of each brick, and returns when the result is ready. In place, input brick k and output brick k
  /// are given the same arrays. Threads that share a plan take turns.
  void execute(const std::vector<Arrays<const void>>& input, const std::vector<Arrays<void>>& output,
               const DistributedExecution& execution = {}) const;

  /// The same c2c plan in the opposite direction, from the same input bricks to the same output bricks.
  [[nodiscard]] DistributedPlan reversed() const;
  /// A plan of the inverse problem and distribution. It is collective, and throws as Plan::inverse() does.
  [[nodiscard]] DistributedPlan inverse() const;

  /// With the direction that the plan runs in.
  [[nodiscard]] Problem problem() const;
  /// How often data moves between bricks.
  [[nodiscard]] int exchanges() const;
  /// For each device that this rank uses.
  [[nodiscard]] std::map<int, std::size_t> work_bytes() const;
  /// This rank's transforms, exchanges and work memory, for people to read.
  [[nodiscard]] std::string explain() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
  bool reversed_ = false;
};

/// The most that the plan's work_bytes() can be, with nothing compiled or allocated on a device. It is collective.
SKIPPER_EXPORT std::map<int, std::size_t> work_bytes(const Problem& problem, const Distribution& distribution,
                                                     const Options& options = {});

}  // namespace skipper
