// Carries out a schedule: single-device plans, copies between devices, and messages.
#pragma once

#include <exception>

#include "distributed/rank_schedule.hpp"
#include "distributed/transport.hpp"
#include "model/runtime.hpp"

namespace skipper::distributed {

struct Arguments {
  std::vector<Arrays<void>> input;
  std::vector<Arrays<void>> output;
  const DistributedExecution& execution;
  bool reversed;
};

/// It is not from a pool, which MPI and other devices may not reach.
std::shared_ptr<void> allocate_on(Runtime& runtime, int device, std::size_t bytes, Memory memory);

/// The work memory that is `given`, or else `own`, which is allocated if it is empty. Throws if the first is too short.
std::byte* work_memory(Runtime& runtime, int device, std::size_t bytes, const DistributedExecution::Resources& given,
                       std::shared_ptr<void>& own);

/// For each device, the regions and then what its most demanding step needs. It compiles and allocates nothing.
std::map<int, std::size_t> work_bytes(const RankSchedule& schedule, Runtime& runtime, const Options& options);

/// For one thread at a time.
class Runner {
 public:
  /// `transport` is null for a process that is alone.
  Runner(const RankSchedule& schedule, Runtime& runtime, Transport* transport, const Options& options);

  [[nodiscard]] const std::map<int, std::size_t>& work_bytes() const { return work_bytes_; }

  /// Takes all the memory that run() needs, so that ranks can give up before any has begun.
  void prepare(const DistributedExecution& execution);
  /// After a step or copy fails, messages still go on so that no rank is left waiting; then it throws.
  void run(const Arguments& arguments);

 private:
  struct DeviceState {
    void* stream = nullptr;
    std::byte* work = nullptr;
    std::shared_ptr<void> own_work;
    /// Copies to other devices run beside the transforms.
    std::shared_ptr<void> copy_stream;
  };

  void connect(const PeerCopy& copy);
  [[nodiscard]] Arrays<void> resolve(const Address& address) const;
  void attempt(int device, const std::function<void()>& work);
  void enqueue(const std::vector<Step>& steps);
  /// Calls visit(message, place) with the memory that MPI is to use for each.
  void for_each_message(const Round& round, std::size_t index, bool sends, const auto& visit);
  void run(const Phase& phase);

  const RankSchedule& schedule_;
  Runtime& runtime_;
  Transport* transport_;
  std::map<const Step*, Plan> plans_;
  std::map<int, std::size_t> work_bytes_;
  std::map<int, DeviceState> devices_;
  /// If MPI cannot reach device memory, pinned memory of four times this size: what two rounds receive and send.
  int64_t staging_bytes_ = 0;
  std::shared_ptr<void> staging_;

  const Arguments* arguments_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace skipper::distributed
