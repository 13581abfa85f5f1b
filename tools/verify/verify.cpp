#include "verify/verify.hpp"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <optional>

#include "api/prepare.hpp"
#include "base/checked_plan.hpp"
#include "base/operands.hpp"
#include "base/sizes.hpp"
#include "verify/reference.hpp"
#include "verify/rig.hpp"

namespace skipper::tools {
namespace {

using Verdict = Outcome::Verdict;
using FutureReference = std::shared_future<Reference>;

constexpr double largest_half = 65504;

bool can_share_reference(const Case& earlier, const Case& later) {
  const auto plain = [](const Case& test) {
    const Problem& problem = test.problem;
    return is_whole_transform(problem) && !test.has_windows() && !test.load_callback &&
           is_nested(array_of(problem, Side::input));
  };
  const Problem& a = earlier.problem;
  const Problem& b = later.problem;
  return plain(earlier) && plain(later) && a.kind == b.kind && is_inverse(a) == is_inverse(b) &&
         lengths_of(a) == lengths_of(b) && std::ranges::equal(a.axes, b.axes, {}, &Axis::basis, &Axis::basis) &&
         product(a.loops) >= product(b.loops);
}

struct Footprint {
  double device_bytes;
  double host_bytes;
};

Footprint footprint_of(const Case& test, std::size_t work_bytes) {
  double block = work_bytes;
  double values = 0;
  for (const Side side : {Side::input, Side::output}) {
    const Array array = array_of(test.problem, side);
    const double span = static_cast<double>(std::max<int64_t>(array.end(), 0)) - std::min<int64_t>(array.begin(), 0);
    // Callbacks need counters, and may be staged.
    block += span * scalar_bytes_of(test.problem, side) * (array.real ? 1 : 2) *
             (test.load_callback || test.store_callback ? 3 : 1);
    // Spans and spectra need a second array.
    values += static_cast<double>(whole_count(test.problem, side)) * sizeof(Values::value_type) *
              (is_whole_transform(test.problem) ? 1 : 2);
  }
  // FFTW's tables, and its padded arrays for a large prime.
  double tables = 0;
  for (const Axis& axis : test.problem.axes) tables += 6.0 * axis.length * sizeof(Values::value_type);
  return {block, 3 * block + values + tables};
}

void judge(const Problem& problem, const Values& result, const Reference& truth, Outcome& outcome) {
  const Values& reference = truth.values;
  double error_sum = 0;
  double reference_sum = 0;
  double largest_error = 0;
  double largest_reference = 0;
  std::size_t worst = 0;
  for (std::size_t index = 0; index < result.size(); ++index) {
    const std::complex<long double> expected = reference[index] * static_cast<long double>(problem.scale);
    // Measured before the scale, so that the squares stay in range.
    const long double unit = problem.scale == 0 ? 1 : problem.scale;
    const double error = std::norm(std::complex<double>((result[index] - expected) / unit));
    const double size = std::norm(std::complex<double>(reference[index]));
    if (!(error <= largest_error) && !std::isnan(largest_error)) largest_error = error, worst = index;
    largest_reference = std::max(largest_reference, size);
    error_sum += error;
    reference_sum += size;
  }
  if (problem.precision == Precision::f16 && std::sqrt(largest_reference) * std::abs(problem.scale) > largest_half) {
    outcome.verdict = Verdict::skipped;
    outcome.reason = "the result is too large for half precision: give a scale";
    return;
  }
  const auto relative = [&](double error, double kept, double whole) {
    return error == 0 ? 0 : std::sqrt(error) / yardstick(problem.precision, std::sqrt(kept), std::sqrt(whole));
  };
  outcome.l2_error = relative(error_sum, reference_sum, truth.whole_sum);
  outcome.max_error = relative(largest_error, largest_reference, truth.whole_largest);
  outcome.bound = error_bound(problem);
  if (outcome.l2_error <= outcome.bound && outcome.max_error <= max_error_allowance * outcome.bound) return;

  const std::size_t per_transform = result.size() / product(problem.loops);
  const std::complex<double> got(result[worst]);
  const std::complex<double> expected = std::complex<double>(reference[worst]) * problem.scale;
  outcome.verdict = Verdict::failed;
  outcome.reason = fmt::format("element {} of transform {} is ({:.9g}, {:.9g}) and should be ({:.9g}, {:.9g})",
                               worst % per_transform, worst / per_transform, got.real(), got.imag(), expected.real(),
                               expected.imag());
}

class Verifier {
 public:
  Verifier(std::span<const Case> cases, const VerifySettings& settings) : cases_(cases), settings_(settings) {}

  /// Takes the next case, and returns its index and outcome.
  std::pair<std::size_t, Outcome> run_next() {
    std::unique_lock turn(turn_mutex_);
    const std::size_t index = next_++;
    const Case& test = cases_[index];
    Outcome outcome;
    try {
      // First without the work memory, whose size depends on a spectrum that may not fit itself.
      outcome.reason = reason_to_skip(footprint_of(test, 0));
      if (!outcome.reason.empty()) return {index, {Verdict::skipped, outcome.reason}};
      Options operands = operands_of(test);
      operands.planning = settings_.planning;
      const Footprint footprint = footprint_of(test, work_bytes(test.problem, operands));
      outcome.reason = reason_to_skip(footprint);
      if (!outcome.reason.empty()) return {index, {Verdict::skipped, outcome.reason}};
      const std::shared_ptr<void> reservation = reserve(footprint.host_bytes);
      outcome.reused_reference = referenced_ != nullptr && can_share_reference(*referenced_, test);
      if (!outcome.reused_reference) {
        referenced_ = &test;
        reference_ = std::async(std::launch::async,
                                [&test] { return reference_of(test.problem, values_of(test), input_values(test)); });
      }
      const FutureReference reference = reference_;
      turn.unlock();
      run(test, reference, outcome);
    } catch (const Error& error) {
      outcome.verdict = error.cause() == Cause::out_of_memory ? Verdict::skipped : Verdict::failed;
      outcome.reason = error.what();
      if (error.cause() == Cause::device && device_failed_.exchange(true)) outcome = {Verdict::skipped, after_fault};
    }
    return {index, outcome};
  }

 private:
  static constexpr const char* after_fault = "the device has failed on another problem";

  [[nodiscard]] std::string reason_to_skip(const Footprint& footprint) const {
    const auto lack = [](const char* where, double needed, double free) {
      return fmt::format("it needs {} of {} memory, and {} is free", describe_bytes(needed), where,
                         describe_bytes(free));
    };
    if (device_failed_) return after_fault;
    if (footprint.host_bytes > free_host_bytes_) return lack("host", footprint.host_bytes, free_host_bytes_);
    if (footprint.device_bytes > free_device_bytes_) return lack("device", footprint.device_bytes, free_device_bytes_);
    return {};
  }

  /// Waits until the cases in flight leave room. The room is held while the result is.
  std::shared_ptr<void> reserve(double bytes) {
    std::unique_lock lock(memory_mutex_);
    memory_freed_.wait(lock, [&] { return reserved_bytes_ == 0 || reserved_bytes_ + bytes <= free_host_bytes_ / 2; });
    reserved_bytes_ += bytes;
    return {nullptr, [this, bytes](void*) {
              const std::scoped_lock releasing(memory_mutex_);
              reserved_bytes_ -= bytes;
              memory_freed_.notify_all();
            }};
  }

  void run(const Case& test, const FutureReference& reference, Outcome& outcome) {
    Rig rig(test);
    Options options = rig.options();
    options.planning = settings_.planning;
    Problem planned = test.problem;
    if (test.reversed) planned.direction = opposite(planned.direction);
    auto [plan, remark] = checked_plan(planned, options);
    if (test.reversed) plan = plan.reversed();
    outcome.remark = remark;

    std::vector<std::byte> block = rig.prepare(plan.work_bytes());
    execute(plan, rig, block);
    const Reference& expected = reference.get();
    judge(test.problem, rig.output_values(block), expected, outcome);
    const auto fail_if = [&](const std::string& fault) {
      if (fault.empty()) return;
      outcome.reason += (outcome.reason.empty() ? "" : "; ") + fault;
      outcome.verdict = Verdict::failed;
    };
    if (plan.backend() != Backend::cpu && plan.planning() == Planning::specialised && !settings_.after_execution) {
      options.planning = Planning::quick;
      const Plan general(planned, options);
      outcome.compared_kinds = general.planning() == Planning::quick;
      if (outcome.compared_kinds) {
        std::vector<std::byte> other = rig.before();
        execute(test.reversed ? general.reversed() : general, rig, other);
        fail_if(rig.differ(block, other) ? "the general kernels give other bits" : "");
      }
    }
    fail_if(rig.find_damage(std::move(block)));
  }

  /// One case at a time, so that a fault of the device is laid at the right door.
  void execute(const Plan& plan, Rig& rig, std::vector<std::byte>& block) {
    const std::scoped_lock lock(device_mutex_);
    const Allocation memory = allocate(block.size());
    copy_now(memory.get(), block.data(), block.size());
    const auto [input, output, execution] = rig.arguments(memory.get());
    plan.execute(input, output, execution);
    if (settings_.after_execution) settings_.after_execution(input, output, execution);
    copy_now(block.data(), memory.get(), block.size());
  }

  std::span<const Case> cases_;
  const VerifySettings& settings_;
  const double free_host_bytes_ = internal::runtime(Backend::cpu).free_bytes();
  const double free_device_bytes_ = internal::runtime().free_bytes();

  std::mutex turn_mutex_;
  std::size_t next_ = 0;
  const Case* referenced_ = nullptr;
  FutureReference reference_;

  std::mutex memory_mutex_;
  std::condition_variable memory_freed_;
  double reserved_bytes_ = 0;

  std::mutex device_mutex_;
  std::atomic<bool> device_failed_ = false;
};

}  // namespace

void verify(std::span<const Case> cases, const VerifySettings& settings,
            const std::function<void(const Case&, const Outcome&)>& report) {
  require_reference();
  Verifier verifier(cases, settings);
  std::mutex report_mutex;
  std::vector<std::optional<Outcome>> outcomes(cases.size());
  std::size_t reported = 0;
  in_parallel(cases.size(), settings.jobs, [&](std::size_t) {
    const auto [index, outcome] = verifier.run_next();
    const std::scoped_lock lock(report_mutex);
    outcomes[index] = outcome;
    for (; reported < cases.size() && outcomes[reported]; ++reported) report(cases[reported], *outcomes[reported]);
  });
}

std::string repeating_command(const Case& test, Planning planning) {
  constexpr std::array backends{"auto", "cpu", "cuda", "hip"};
  constexpr std::array plannings{"", " --planning specialised", " --planning quick"};
  Runtime& runtime = internal::runtime();
  const int device = runtime.current_device();
  planning = resolved(planning);
  return fmt::format("skipper verify --backend {}{}{} {}", backends[static_cast<int>(runtime.backend())],
                     device == 0 ? "" : fmt::format(" --device {}", device), plannings[static_cast<int>(planning)],
                     to_string(test));
}

}  // namespace skipper::tools
