#include "bench/bench.hpp"

#include <map>
#include <mutex>
#include <optional>

#include "api/prepare.hpp"
#include "base/fftw.hpp"
#include "base/operands.hpp"
#include "base/sizes.hpp"
#include "bench/projection.hpp"
#include "infra/fail.hpp"

namespace skipper::tools {
namespace {

/// Plans that are made together before any of them is timed, so that compiling never disturbs a timing.
constexpr std::size_t gpu_plans_ahead = 128;

/// A peer's accuracy is not on trial. Its check only shows that it was given the same problem.
constexpr double peer_tolerance = 0.1;

bool on_gpu() { return internal::runtime().backend() != Backend::cpu; }

/// Any other error is a failure.
bool is_reason_to_skip(const Error& error) {
  return error.cause() == Cause::out_of_memory || error.cause() == Cause::unsupported;
}

std::size_t larger_buffer_bytes(const Problem& problem) {
  return std::max(buffer_bytes(problem, Side::input), buffer_bytes(problem, Side::output));
}

std::size_t moved_bytes(const Problem& problem) {
  std::size_t bytes = 0;
  for (const Side side : {Side::input, Side::output}) {
    const Array array = array_of(problem, side);
    bytes += array.count() * (array.real ? 1 : 2) * scalar_bytes_of(problem, side);
  }
  return bytes;
}

}  // namespace

/// The memory, stream and events that all shapes share.
class Bench::Workspace {
 public:
  explicit Workspace(std::span<const Shape> shapes) {
    for (const Shape& shape : shapes) {
      const Problem& problem = shape.test.problem;
      if (!reason_to_skip(problem).empty()) continue;
      std::size_t& bytes = source_bytes_[precision_of(problem, Side::input)];
      bytes = std::max(bytes, buffer_bytes(problem, Side::input));
      bytes_ = std::max(bytes_, larger_buffer_bytes(problem));
    }
    input_ = allocate(bytes_);
    output_ = allocate(bytes_);
  }

  [[nodiscard]] std::string reason_to_skip(const Problem& problem) const {
    if (array_of(problem, Side::input).begin() < 0 || array_of(problem, Side::output).begin() < 0) {
      return "an element lies below offset 0";
    }
    // Random data, input, output, and about as much for work.
    const double needed = 4.0 * larger_buffer_bytes(problem);
    if (needed <= free_bytes_) return {};
    return fmt::format("it needs {} of memory, and {} is free", describe_bytes(needed), describe_bytes(free_bytes_));
  }

  [[nodiscard]] Buffers buffers(const Case& test) const {
    return Buffers{input_.get(), output_of(test.problem), stream_.get()}.with_operands(test);
  }

  [[nodiscard]] Contender copy(const Problem& problem) const {
    return {[this, bytes = std::min(bytes_, moved_bytes(problem) / 2)](std::byte*) {
      runtime_.copy(output_.get(), input_.get(), bytes, stream_.get());
    }};
  }

  /// Runs once on poisoned output, and returns the error.
  double check(const Contender& contender, const Problem& problem, const Projection& projection) {
    runtime_.fill(output_.get(), 0xff, buffer_bytes(problem, Side::output), stream_.get());
    time(contender, problem, 1);
    return contender.checkable ? projection.error(output_of(problem), transfer_) : 0;
  }

  /// Of the latest result.
  [[nodiscard]] std::size_t output_hash(const Problem& problem) const {
    return transfer_.hash(output_of(problem), buffer_bytes(problem, Side::output));
  }

  /// Seconds for each of `runs` runs on end, the first of them on fresh input.
  double time(const Contender& contender, const Problem& problem, int runs) {
    if (!work_ || contender.work_bytes > work_bytes_) {
      work_ = nullptr;
      work_ = allocate(contender.work_bytes);
      work_bytes_ = contender.work_bytes;
    }
    runtime_.copy(input_.get(), source(precision_of(problem, Side::input)), buffer_bytes(problem, Side::input),
                  stream_.get());
    runtime_.record_event(start_.get(), stream_.get());
    for (int run = 0; run < runs; ++run) contender.run(work_.get());
    runtime_.record_event(stop_.get(), stream_.get());
    runtime_.synchronize_event(stop_.get());
    return runtime_.elapsed_milliseconds(start_.get(), stop_.get()) / 1e3 / runs;
  }

 private:
  [[nodiscard]] std::byte* output_of(const Problem& problem) const {
    return (is_in_place(problem) ? input_ : output_).get();
  }

  const std::byte* source(Precision precision) {
    if (!sources_[precision]) {
      const std::size_t bytes = source_bytes_[precision];
      if (runtime_.free_bytes() < 2 * bytes) sources_.clear();
      sources_[precision] = allocate(bytes);
      transfer_.fill(sources_[precision].get(), precision, bytes);
    }
    return sources_[precision].get();
  }

  std::shared_ptr<void> owned(void* handle, void (Runtime::*destroy)(void*)) {
    return {handle, [&runtime = runtime_, destroy](void* done) { quietly([&] { (runtime.*destroy)(done); }); }};
  }

  Runtime& runtime_ = internal::runtime();
  const double free_bytes_ = runtime_.free_bytes();
  std::shared_ptr<void> stream_ = owned(runtime_.create_stream(true), &Runtime::destroy_stream);
  std::shared_ptr<void> start_ = owned(runtime_.create_event(), &Runtime::destroy_event);
  std::shared_ptr<void> stop_ = owned(runtime_.create_event(), &Runtime::destroy_event);
  Transfer transfer_;
  std::map<Precision, std::size_t> source_bytes_;
  std::map<Precision, Allocation> sources_;
  std::size_t bytes_ = 0;
  Allocation input_;
  Allocation output_;
  std::size_t work_bytes_ = 0;
  Allocation work_;
};

/// One shape, ready to be timed. A contender without a plan cannot run.
struct Bench::Heat {
  Measurement measurement{};
  Contender ours{};
  std::vector<Contender> peers{};
  std::optional<Projection> projection{};
  /// For ours, where it alone has the window.
  std::optional<Projection> windowed{};

  void give_up(const Error& error) {
    measurement.ours = {.note = error.what()};
    measurement.failed = !is_reason_to_skip(error);
    ours = {};
  }
};

Bench::Bench(const BenchSettings& settings) : settings_(settings) {
  require_reference();
  const auto planned = [](Planning planning) {
    return [planning](const Problem& problem, const Buffers& buffers) {
      return native_contender(problem, buffers, planning);
    };
  };
  ours_ = settings.through_hipfft ? MakeContender(hipfft_contender) : planned(Planning::automatic);
  std::vector<Peer> wanted;
  if (settings.comparison == Comparison::window) {
    ours_ = windowed_contender;
    wanted = {{"plain", planned(Planning::specialised), "the same plan without the window"}};
  } else if (settings.comparison == Comparison::quick) {
    ours_ = planned(Planning::quick);
    wanted = {{"tuned", planned(Planning::specialised), "specialised kernels, where ours are the general ones"}};
    if (internal::runtime().backend() == Backend::cuda) wanted.push_back(cufft_peer());
  } else if (settings.comparison == Comparison::peers) {
    if (internal::runtime().backend() == Backend::cuda) wanted = {cufft_peer()};
    if (internal::runtime().backend() == Backend::hip) wanted = {rocfft_peer()};
    if (!on_gpu()) wanted = {fftw_peer(), ducc_peer(), mkl_peer()};
  }
  for (const Peer& peer : wanted) (peer.make ? peers_ : absent_peers_).push_back(peer);
}

bool Bench::times_general_kernels() const {
  return settings_.comparison == Comparison::quick ||
         (settings_.comparison != Comparison::window && resolved(Planning::automatic) == Planning::quick);
}

Bench::Heat Bench::prepare(const Shape& shape, const Workspace& workspace) const {
  const Problem& problem = shape.test.problem;
  Heat heat{.measurement = {.shape = shape, .peers = std::vector<Timing>(peers_.size())},
            .peers = std::vector<Contender>(peers_.size())};
  heat.measurement.ours.note = workspace.reason_to_skip(problem);
  if (!heat.measurement.ours.note.empty()) return heat;
  const Buffers buffers = workspace.buffers(shape.test);
  try {
    heat.ours = shape.tuning ? tuned_contender(problem, buffers, *shape.tuning) : ours_(problem, buffers);
  } catch (const Error& error) {
    heat.give_up(error);
    return heat;
  }
  for (std::size_t peer = 0; peer < peers_.size(); ++peer) {
    try {
      if (!is_ours(peer) && !(is_whole_transform(problem) && !shape.test.has_windows()))
        fail(Cause::unsupported, "it cannot express this problem");
      heat.peers[peer] = peers_[peer].make(problem, buffers);
    } catch (const Error& error) {
      if (is_ours(peer) && !is_reason_to_skip(error)) return heat.give_up(error), heat;
      heat.measurement.peers[peer].note = error.what();
    }
  }
  if (!settings_.checks) return heat;
  heat.projection.emplace(shape.test);
  if (settings_.comparison == Comparison::window) heat.windowed.emplace(shape.test, hann_window(problem));
  return heat;
}

void Bench::measure(Heat& heat, Workspace& workspace) const {
  Measurement& result = heat.measurement;
  const Problem& problem = result.shape.test.problem;
  result.ours.work_bytes = heat.ours.work_bytes;
  result.route = heat.ours.route;
  result.remark = heat.ours.remark;
  if (settings_.checks)
    result.error = workspace.check(heat.ours, problem, heat.windowed ? *heat.windowed : *heat.projection);
  const double limit = Projection::allowance * error_bound(problem);
  if (!(result.error <= limit)) {
    result.failed = true;
    result.ours.note =
        fmt::format("the result is wrong: its error is {:.1e}, and the limit {:.1e}", result.error, limit);
    return;
  }

  const bool compares_bits = settings_.comparison == Comparison::quick;
  const std::size_t hash = compares_bits ? workspace.output_hash(problem) : 0;

  struct Entry {
    const Contender& contender;
    Timing& timing;
    int runs = 0;
  };
  const Contender copy = workspace.copy(problem);
  std::vector<Entry> entries{{heat.ours, result.ours}, {copy, result.copy}};
  for (std::size_t peer = 0; peer < peers_.size(); ++peer) {
    if (!heat.peers[peer].run) continue;
    try {
      const double error = workspace.check(heat.peers[peer], problem, *heat.projection);
      if (is_ours(peer) && !(error <= limit)) {
        fail(Cause::device, "the {} plan's result is wrong: its error is {:.1e}, and the limit {:.1e}",
             peers_[peer].name, error, limit);
      }
      if (is_ours(peer) && compares_bits && workspace.output_hash(problem) != hash)
        fail(Cause::device, "the general and the specialised kernels give different bits");
      if (!(error <= peer_tolerance)) fail(Cause::unsupported, "its result has an error of {:.1e}", error);
      result.peers[peer].work_bytes = heat.peers[peer].work_bytes;
      entries.push_back({heat.peers[peer], result.peers[peer]});
    } catch (const Error& error) {
      if (is_ours(peer) && !is_reason_to_skip(error)) throw;
      result.peers[peer].note = error.what();
    }
  }

  const double group_seconds = on_gpu() ? 2e-3 : 10e-3;
  const double fewest_runs = on_gpu() ? 3 : 1;
  const double most_runs = on_gpu() ? 200 : 20'000;
  for (Entry& entry : entries) {
    entry.runs = settings_.runs_per_group;
    if (entry.runs != 0) continue;
    entry.runs = std::clamp(group_seconds / workspace.time(entry.contender, problem, 2), fewest_runs, most_runs);
  }
  for (int group = 0; group < settings_.groups; ++group) {
    for (Entry& entry : entries) entry.timing.seconds.push_back(workspace.time(entry.contender, problem, entry.runs));
  }
}

void Bench::run(std::span<const Shape> shapes, const std::function<void(const Measurement&)>& report) const {
  Workspace workspace(shapes);
  Progress planning("Planning", on_gpu() ? shapes.size() : 0);
  Progress timing("Timing", shapes.size());
  std::mutex progress_mutex;
  // FFTW plans by timing, in the shared buffers.
  const std::size_t ahead = on_gpu() ? gpu_plans_ahead : 1;
  for (std::size_t first = 0; first < shapes.size(); first += ahead) {
    std::vector<Heat> heats(std::min(ahead, shapes.size() - first));
    in_parallel(heats.size(), core_count(), [&](std::size_t index) {
      heats[index] = prepare(shapes[first + index], workspace);
      const std::scoped_lock lock(progress_mutex);
      planning.advance();
    });
    for (Heat& heat : heats) {
      try {
        if (heat.ours.run) measure(heat, workspace);
      } catch (const Error& error) {
        heat.give_up(error);
      }
      report(heat.measurement);
      timing.advance();
      // After a fault, the device throws here, which ends the run.
      if (heat.measurement.failed) internal::runtime().synchronize_device();
    }
  }
}

double median(std::vector<double> values) {
  if (values.empty()) return std::nan("");
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double Timing::median() const { return tools::median(seconds); }

double Measurement::speedup() const {
  double fastest = std::nan("");
  for (const Timing& peer : peers) fastest = std::fmin(fastest, peer.median());
  return fastest / ours.median();
}

}  // namespace skipper::tools
