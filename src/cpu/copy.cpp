// Copies between any two layouts, transpositions among them.
#include <cstring>

#include "cpu/direct.hpp"
#include "cpu/loops.hpp"
#include "cpu/processor.hpp"
#include "cpu/threads.hpp"

namespace skipper::cpu {
namespace {

/// A rectangle has this many elements along the output and, if that is another loop, along the input. Its rows are
/// long enough for the processor to fetch ahead, and few enough to keep their pages in its tables.
constexpr int transposed_side = 256;
/// In place, one such square waits in the nearest cache while its mirror image takes its place.
constexpr int swapped_side = 32;
constexpr int longest_run = 1 << 14;

/// An element is all that lies together on both sides.
struct Shape {
  explicit Shape(const Problem& problem) : pass(loops_of(problem)), bytes(element_bytes(problem, Side::input)) {
    std::vector<Dimension>& loops = pass.loops;
    const auto step = [&](const Dimension& loop, End end) { return step_along(loop, pass, end).offset; };
    while (loops.size() > 1 && step(loops[0], load_end) == bytes && step(loops[0], store_end) == bytes &&
           bytes * loops[0].length <= longest_run) {
      bytes *= loops[0].length;
      loops.erase(loops.begin());
    }
    along = {loops[0].length, step(loops[0], load_end), step(loops[0], store_end)};
    const auto nearest =
        std::ranges::min_element(loops, {}, [](const Dimension& loop) { return std::abs(loop.stride[load_end]); });
    if (nearest == loops.begin()) return;
    across = {nearest->length, step(*nearest, load_end), step(*nearest, store_end)};
    loops.erase(nearest);
  }

  struct Edge {
    int64_t length = 1;
    Bytes from = 0;
    Bytes to = 0;
  };

  /// Without the loop of `across`.
  Pass pass;
  Bytes bytes;
  /// The loops that are fastest in the output, and in the input.
  Edge along;
  Edge across;
};

class CopyExecutor final : public Executor {
 public:
  explicit CopyExecutor(const DirectPlan& plan)
      : offsets_(plan.problem),
        shape_(plan.problem),
        swaps_(plan.swaps),
        width_(shape_.across.length > 1 ? transposed_side : static_cast<int>(divide_up(longest_run, shape_.bytes))),
        loops_(shape_.pass, width_),
        data_bytes_(array_of(plan.problem, Side::input).count() * element_bytes(plan.problem, Side::input)) {
    const Bytes real_bytes = scalar_bytes(plan.problem.precision);
    const Bytes reals = shape_.bytes / real_bytes;
    if (reals > 2 || shape_.along.to != shape_.bytes || shape_.across.from != shape_.bytes) return;
    transpose_ = plan.kernels->transpose[reals - 1];
    least_side_ = plan.kernels->lanes / reals;
  }

  void run(const Call& call) const override {
    if (swaps_ && call.input.data == call.output.data) return swap(offsets_.to(call.output.data));
    copy(call.input.data, call.output.data);
    if (call.output.imaginary != nullptr && call.output.imaginary != call.output.data)
      copy(call.input.imaginary, call.output.imaginary);
  }

  [[nodiscard]] std::size_t bytes() const override { return 0; }

 private:
  void copy(const void* input, void* output) const {
    const std::byte* const from = offsets_.from(input);
    std::byte* const to = offsets_.to(output);
    const Shape::Edge across = shape_.across;
    const int64_t strips = divide_up(across.length, transposed_side);
    const int64_t items = loops_.count();
    share_out(strips * items, threads_for(data_bytes_), [&](int64_t begin, int64_t end) {
      for (int64_t strip = begin / items; strip * items < end; ++strip) {
        const int64_t first = strip * transposed_side;
        const auto columns = static_cast<int>(std::min<int64_t>(across.length - first, transposed_side));
        loops_.for_each(std::max<int64_t>(begin - strip * items, 0), std::min(end - strip * items, items),
                        [&](const Loops::Item& item, const Loops::Item& /*next*/) {
                          copy_rectangle(from + item.load.offset + first * across.from, shape_.along.from,
                                         to + item.store.offset + first * across.to,
                                         static_cast<int>(std::min<int64_t>(item.left, width_)), columns);
                        });
      }
    });
  }

  void swap(std::byte* array) const {
    const Bytes bytes = shape_.bytes;
    const Bytes stride = shape_.along.from;
    const int64_t length = shape_.along.length;
    const int64_t strips = divide_up(length, swapped_side);
    const Bytes spare_stride = swapped_side * bytes;
    const auto swap_strip = [&](std::byte* square, int64_t top, std::byte* spare) {
      const auto rows = static_cast<int>(std::min<int64_t>(length - top, swapped_side));
      for (int64_t left = 0; left <= top; left += swapped_side) {
        const auto columns = static_cast<int>(std::min<int64_t>(length - left, swapped_side));
        std::byte* const lower = square + top * stride + left * bytes;
        std::byte* const upper = square + left * stride + top * bytes;
        for (Bytes row = 0; row < rows; ++row)
          std::memcpy(spare + row * spare_stride, lower + row * stride, columns * bytes);
        if (left < top) copy_rectangle(upper, stride, lower, columns, rows);
        copy_rectangle(spare, spare_stride, upper, rows, columns);
      }
    };
    // Each job has a long strip and a short one.
    const int64_t jobs = divide_up(strips, 2);
    const int64_t items_in_square = divide_up(length, width_);
    in_parallel(loops_.count() / items_in_square * jobs, threads_for(data_bytes_), swapped_side * spare_stride,
                [&](int64_t begin, int64_t end, std::byte* spare) {
                  for (int64_t job = begin; job < end; ++job) {
                    std::byte* const square = array + loops_.at(job / jobs * items_in_square).load.offset;
                    swap_strip(square, job % jobs * swapped_side, spare);
                    if (const int64_t mirror = strips - 1 - job % jobs; mirror >= jobs)
                      swap_strip(square, mirror * swapped_side, spare);
                  }
                });
  }

  void copy_rectangle(const std::byte* from, Bytes row_stride, std::byte* to, int rows, int columns) const {
    const Shape::Edge along{rows, row_stride, shape_.along.to};
    const Shape::Edge across = shape_.across;
    if (transpose_ != nullptr && std::min(rows, columns) >= least_side_)
      return transpose_({{const_cast<std::byte*>(from), along.from, rows, columns}, to, across.to});
    const auto move = [&](int count, auto bytes) {
      for (Bytes column = 0; column < columns; ++column) {
        for (Bytes row = 0; row < count; ++row)
          std::memmove(to + column * across.to + row * along.to, from + column * across.from + row * along.from, bytes);
      }
    };
    if (along.from == shape_.bytes && along.to == shape_.bytes) return move(1, rows * shape_.bytes);
    if (shape_.bytes == 4) return move(rows, std::integral_constant<int, 4>());
    if (shape_.bytes == 8) return move(rows, std::integral_constant<int, 8>());
    if (shape_.bytes == 16) return move(rows, std::integral_constant<int, 16>());
    move(rows, shape_.bytes);
  }

  Offsets offsets_;
  Shape shape_;
  bool swaps_;
  int width_;
  Loops loops_;
  int64_t data_bytes_;
  void (*transpose_)(const Transposition&) = nullptr;
  Bytes least_side_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_copy(const DirectPlan& plan) { return std::make_unique<CopyExecutor>(plan); }

}  // namespace skipper::cpu
