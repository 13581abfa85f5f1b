#include <algorithm>

#include "cpu/cpu.hpp"
#include "cpu/direct.hpp"
#include "cpu/processor.hpp"
#include "cpu/sweep.hpp"
#include "cpu/threads.hpp"

namespace skipper::cpu {
namespace {

struct Part : SweepPlan {
  std::unique_ptr<const Sweep> sweep;
  int64_t bytes;
  int64_t items = sweep->items();
  std::size_t scratch_bytes = sweep->scratch_bytes();

  void run(const Call& call, int64_t begin, int64_t end, std::byte* scratch, int threads = 1,
           std::byte* upcoming = nullptr) const {
    sweep->run({call.origin(pass.ends[load_end]),
                call.origin(pass.ends[store_end]),
                call.is_inverse(pass),
                threads,
                upcoming,
                call.spectrum,
                {call.window(pass.ends[load_end]), call.window(pass.ends[store_end])}},
               begin, end, scratch);
  }
};

class CpuExecutor final : public Executor {
 public:
  CpuExecutor(std::span<const SweepPlan> plans, Precision precision, const TableSource& tables, std::size_t work_bytes)
      : work_bytes_(work_bytes) {
    const TableTally tally;
    FactorStore store(precision, tables);
    for (const SweepPlan& plan : plans) {
      const auto make = plan.method == Method::rows ? sweep_by_rows : sweep_by_tiles;
      parts_.push_back({plan, make(plan.pass, precision, plan.tiling, store), computed_bytes(plan.pass, precision)});
    }
    table_bytes_ = tally.bytes();
  }

  [[nodiscard]] std::size_t bytes() const override { return table_bytes_; }

  void run(const Call& call) const override {
    for (std::span rest(parts_); !rest.empty(); rest = rest.subspan(rest[0].chunking.passes)) {
      run_group(rest.first(rest[0].chunking.passes), call);
    }
  }

  [[nodiscard]] Shortcut shortcut(bool reversed) const override {
    const auto is_small = [](const Part& part) { return part.bytes < 2 * bytes_per_thread; };
    if (!std::ranges::all_of(parts_, is_small)) return {};
    std::vector<Shortcut> quick;
    for (const Part& part : parts_)
      quick.push_back(part.sweep->shortcut(Call{.reversed = reversed}.is_inverse(part.pass)));
    const auto is_at_pointer = [](const Access& access) { return access.offset == 0; };
    if (parts_.size() == 1 && quick[0] && std::ranges::all_of(parts_[0].pass.ends, is_at_pointer)) return quick[0];
    const auto work_offset =
        round_up(std::ranges::max_element(parts_, {}, &Part::scratch_bytes)->scratch_bytes, line_bytes);
    return [this, reversed, quick, work_offset](const void* input, void* output) {
      std::byte* const scratch = thread_scratch(work_offset + work_bytes_);
      const Call call{
          .input = const_cast<void*>(input), .output = output, .work = scratch + work_offset, .reversed = reversed};
      auto shortcut = quick.begin();
      for (const Part& part : parts_) {
        const auto& [load, store] = part.pass.ends;
        *shortcut ? (*shortcut)(call.origin(load).data, call.origin(store).data)
                  : part.run(call, 0, part.items, scratch);
        ++shortcut;
      }
    };
  }

 private:
  static void run_group(std::span<const Part> group, const Call& call) {
    const Chunking& chunking = group[0].chunking;
    const int threads = threads_for(group[0].bytes);
    if (threads == 1 && group.size() == 1)
      return group[0].run(call, 0, group[0].items, thread_scratch(group[0].scratch_bytes));
    const bool by_chunks = chunking.chunks > 1 && (chunking.chunks >= 4 * threads || chunking.chunks % threads == 0);
    if (by_chunks && (chunking.works_in_place || call.input.data != call.output.data)) {
      const std::size_t scratch_bytes = std::ranges::max_element(group, {}, &Part::scratch_bytes)->scratch_bytes;
      auto* const input = static_cast<std::byte*>(call.origin(group[0].pass.ends[load_end]).data);
      return in_parallel(chunking.chunks, threads, scratch_bytes, [&](int64_t begin, int64_t end, std::byte* scratch) {
        for (int64_t chunk = begin; chunk < end; ++chunk) {
          for (const Part& part : group) {
            const int64_t items = part.items / chunking.chunks;
            // The second pass has time to wait for memory, so it fetches for the first.
            const bool fetches = &part == &group[1] && group[0].prefetch_stride != 0;
            part.run(call, chunk * items, (chunk + 1) * items, scratch, 1,
                     fetches ? input + (chunk + 1) * group[0].prefetch_stride : nullptr);
          }
        }
      });
    }
    for (const Part& part : group) {
      if (part.items < threads && part.sweep->threads_can_share_item()) {
        // Threads that share an item pass it between their caches, which halves their worth.
        if (const int sharing = threads_for(part.bytes / part.items); sharing >= 2 * part.items) {
          part.run(call, 0, part.items, thread_scratch(part.scratch_bytes), sharing);
          continue;
        }
      }
      in_parallel(part.items, threads, part.scratch_bytes,
                  [&](int64_t begin, int64_t end, std::byte* scratch) { part.run(call, begin, end, scratch); });
    }
  }

  std::vector<Part> parts_;
  std::size_t work_bytes_;
  std::size_t table_bytes_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(std::span<const SweepPlan> plans, Precision precision,
                                        const TableSource& tables, std::size_t work_bytes) {
  return std::make_unique<CpuExecutor>(plans, precision, tables, work_bytes);
}

std::unique_ptr<Executor> make_executor(const DirectPlan& plan) {
  using enum DirectPlan::Way;
  return plan.way == butterfly ? make_butterfly(plan) : plan.way == matrices ? make_matrices(plan) : make_copy(plan);
}

}  // namespace skipper::cpu
