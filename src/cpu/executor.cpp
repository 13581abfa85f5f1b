#include <fmt/core.h>

#include "cpu/cpu.hpp"
#include "cpu/sweep.hpp"
#include "cpu/threads.hpp"

namespace skipper::cpu {
namespace {

class CpuExecutor final : public Executor {
 public:
  CpuExecutor(const Schedule& schedule, const TableSource& tables) {
    FactorStore store(schedule.precision, tables);
    for (Pass pass : schedule.passes) {
      const Tiling tiling = arrange_loops(pass, schedule.precision);
      int64_t bytes = pass.axes[0].length * 2 * scalar_bytes(schedule.precision);
      for (const Dimension& loop : pass.loops) bytes *= loop.length;
      parts_.push_back({pass, Sweep(pass, schedule.precision, tiling, store), bytes});
    }
  }

  void run(const Call& call) const override {
    struct Tiles final : Job {
      const Sweep& sweep;
      Ends ends;
      Tiles(const Sweep& sweep, const Ends& ends) : sweep(sweep), ends(ends) {}
      void run(int64_t begin, int64_t end, std::byte* scratch) const override { sweep.run(ends, begin, end, scratch); }
    };
    for (const auto& [pass, sweep, bytes] : parts_) {
      run_job(Tiles(sweep, {call.origin(pass.load), call.origin(pass.store), call.is_inverse(pass)}), sweep.tiles(),
              threads_for(bytes), sweep.scratch_bytes());
    }
  }

  [[nodiscard]] std::string describe(std::size_t index) const override {
    return fmt::format("{}, {}", instruction_set(), parts_[index].sweep.describe());
  }

 private:
  struct Part {
    Pass pass;
    Sweep sweep;
    int64_t bytes;
  };
  std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Schedule& schedule, const TableSource& tables) {
  return std::make_unique<CpuExecutor>(schedule, tables);
}

}  // namespace skipper::cpu
