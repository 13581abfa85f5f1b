// A short transform as one butterfly.
#include "cpu/direct.hpp"

namespace skipper::cpu {
namespace {

Shortcut scaled(const Shortcut& transform, const Problem& problem, Bytes stride) {
  const auto in = [&]<class Real>(Real scale) -> Shortcut {
    return [transform, scale, stride, offsets = Offsets(problem), count = whole_length(problem, 0, Side::output),
            parts = array_of(problem, Side::output).element_scalars()](const void* input, void* output) {
      transform(input, output);
      for (int64_t k = 0; k < count; ++k) {
        for (Real& part : std::span(reinterpret_cast<Real*>(offsets.to(output) + k * stride), parts)) part *= scale;
      }
    };
  };
  return problem.precision == Precision::f64 ? in(problem.scale) : in(static_cast<float>(problem.scale));
}

Shortcut repeated(const Shortcut& transform, const Problem& problem) {
  const Axis& loop = problem.loops[0];
  return [transform, count = loop.length, from = loop.input_stride * element_bytes(problem, Side::input),
          to = loop.output_stride * element_bytes(problem, Side::output)](const void* input, void* output) {
    for (int64_t i = 0; i < count; ++i)
      transform(static_cast<const std::byte*>(input) + i * from, static_cast<std::byte*>(output) + i * to);
  };
}

class ButterflyExecutor final : public Executor {
 public:
  explicit ButterflyExecutor(const DirectPlan& plan) {
    const Problem& problem = plan.problem;
    const Axis& axis = problem.axes[0];
    const auto& [c2c, r2c, c2r] = plan.kernels->lone[axis.length];
    LoneKernel* const kernel = problem.kind == Kind::c2c ? c2c : problem.kind == Kind::r2c ? r2c : c2r;
    for (const bool reversed : {false, true}) {
      const LoneButterfly call{.from_stride = axis.input_stride * element_bytes(problem, Side::input),
                               .to_stride = axis.output_stride * element_bytes(problem, Side::output),
                               .inverse = (problem.direction == Direction::inverse) != reversed};
      shortcuts_[reversed] = [kernel, call, offsets = Offsets(problem)](const void* input, void* output) {
        kernel(call, offsets.from(input), offsets.to(output));
      };
      if (problem.scale != 1) shortcuts_[reversed] = scaled(shortcuts_[reversed], problem, call.to_stride);
      if (!problem.loops.empty()) shortcuts_[reversed] = repeated(shortcuts_[reversed], problem);
    }
  }

  void run(const Call& call) const override { shortcuts_[call.reversed](call.input.data, call.output.data); }
  [[nodiscard]] Shortcut shortcut(bool reversed) const override { return shortcuts_[reversed]; }
  [[nodiscard]] std::size_t bytes() const override { return 0; }

 private:
  Shortcut shortcuts_[2];
};

}  // namespace

std::unique_ptr<Executor> make_butterfly(const DirectPlan& plan) { return std::make_unique<ButterflyExecutor>(plan); }

}  // namespace skipper::cpu
