#include "gpu/launch/executor.hpp"

#include "gpu/launch/launcher.hpp"
#include "gpu/launch/source.hpp"

namespace skipper::gpu {
namespace {

template <class Real>
class GpuExecutor final : public Executor {
 public:
  GpuExecutor(std::span<const KernelPlan> plans, std::size_t table_bytes, const Device& device, const Options& options,
              const TableSource& tables)
      : bytes_(table_bytes + plans.size() * least_kernel_bytes) {
    const auto kernels = plans[0].kind == KernelKind::general
                             ? std::vector(plans.size(), device.general_kernel(plans[0].name()))
                             : device.kernels(kernel_sources(plans, options));
    launchers_.reserve(plans.size());
    for (std::size_t i = 0; i < plans.size(); ++i) launchers_.emplace_back(plans[i], kernels[i], device, tables);
  }

  void run(const Call& call) const override {
    for (const Launcher<Real>& launcher : launchers_) launcher.launch(call);
  }
  [[nodiscard]] std::size_t bytes() const override { return bytes_; }

 private:
  std::vector<Launcher<Real>> launchers_;
  std::size_t bytes_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(std::span<const KernelPlan> plans, std::size_t table_bytes,
                                        const Device& device, const Options& options, const TableSource& tables) {
  if (plans[0].precision == Precision::f64)
    return std::make_unique<GpuExecutor<double>>(plans, table_bytes, device, options, tables);
  return std::make_unique<GpuExecutor<float>>(plans, table_bytes, device, options, tables);
}

}  // namespace skipper::gpu
