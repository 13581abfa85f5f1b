// `skipper tune`: first the schedules, then each pass's kernels within the best of those.
#include <map>

#include "api/kernels.hpp"
#include "api/tuner.hpp"
#include "base/output.hpp"
#include "command/commands.hpp"
#include "infra/fail.hpp"

namespace skipper::tools {
namespace {

using internal::Tuner;

/// A smaller gain than this is within the noise of a timing.
constexpr double least_gain = 1.015;

struct Trial {
  Tuning tuning;
  /// Infinite if it could not be timed, and then `note` says why.
  double seconds = 0;
  std::string note{};
};

/// The trials of each shape.
using Trials = std::vector<std::vector<Trial>>;

/// Returns whether no trial failed. One that does not fit in memory only loses.
bool time_all(const std::vector<Shape>& shapes, Trials& trials, bool checks, const TuneRequest& request) {
  std::vector<Shape> entries;
  std::vector<Trial*> results;
  for (std::size_t s = 0; s < shapes.size(); ++s) {
    for (Trial& trial : trials[s]) {
      entries.push_back({shapes[s].family, shapes[s].test, trial.tuning});
      results.push_back(&trial);
    }
  }
  const Bench bench({.comparison = Comparison::none, .groups = request.groups, .checks = checks});
  bool sound = true;
  bench.run(entries, [&, next = results.begin()](const Measurement& measurement) mutable {
    Trial& trial = **next++;
    trial.seconds = measurement.ours.seconds.empty() ? INFINITY : measurement.ours.median();
    trial.note = measurement.ours.note;
    if (measurement.failed) {
      sound = false;
      fmt::print("FAILED: {}: {}: {}\n", to_string(measurement.shape.test), to_string(trial.tuning), trial.note);
    }
    if (!request.verbose || measurement.failed) return;
    fmt::print("{:10.2f} us {:5.2f} x copy  {}: {} {}\n", trial.seconds * 1e6,
               trial.seconds / measurement.copy.median(), to_string(measurement.shape.test), to_string(trial.tuning),
               trial.note);
  });
  return sound;
}

/// The first trial stands unless another is clearly faster.
const Trial& winner(std::span<const Trial> trials) {
  const Trial& fastest = *std::ranges::min_element(trials, {}, &Trial::seconds);
  return fastest.seconds * least_gain < trials.front().seconds ? fastest : trials.front();
}

/// Each changes the kernel of one pass. A pass's first is its default.
std::vector<Trial> kernel_trials(const Problem& problem, const Tuning& schedule) {
  std::vector<Trial> trials;
  Tuning tuning = schedule;
  for (const std::vector<std::string>& names : Tuner::kernels(problem, schedule)) {
    tuning.kernels.emplace_back();
    for (const std::string& name : names) {
      tuning.kernels.back() = name;
      trials.push_back({tuning});
    }
    tuning.kernels.back().clear();
  }
  return trials;
}

Tuning with_best_kernels(const std::vector<Trial>& trials) {
  std::map<std::size_t, std::vector<Trial>> by_pass;
  for (const Trial& trial : trials) by_pass[trial.tuning.kernels.size()].push_back(trial);
  Tuning best = trials.front().tuning;
  best.kernels.clear();
  for (const auto& [pass, candidates] : by_pass) best.kernels.push_back(winner(candidates).tuning.kernels.back());
  return best;
}

}  // namespace

int run_tune(const Selection& selection, const TuneRequest& request) {
  const std::vector<Shape> shapes = required_shapes(selection);
  for (const Shape& shape : shapes) {
    if (is_convolution(shape.test.problem.kind) || shape.test != Case{shape.test.problem}) {
      fail(Cause::unsupported, "tune takes no convolutions, windows, callbacks or ways of calling, as in \"{}\"",
           to_string(shape.test));
    }
  }
  if (internal::runtime().backend() == Backend::cpu) fail(Cause::unsupported, "only plans on a GPU can be tuned");
  internal::runtime().select_device(selection.device);
  internal::check_tuning_file();
  write_output(fmt::format("Device: {}\n\n", describe_device()));
  const auto problem = [&](std::size_t s) -> const Problem& { return shapes[s].test.problem; };

  Trials trials(shapes.size());
  for (std::size_t s = 0; s < shapes.size(); ++s) {
    for (const Tuning& tuning : Tuner::schedules(problem(s))) trials[s].push_back({tuning});
  }
  bool sound = time_all(shapes, trials, false, request);
  for (std::size_t s = 0; s < shapes.size(); ++s) trials[s] = kernel_trials(problem(s), winner(trials[s]).tuning);
  sound &= time_all(shapes, trials, false, request);
  for (std::vector<Trial>& list : trials) list = {{Tuning{}}, {with_best_kernels(list)}};
  sound &= time_all(shapes, trials, true, request);

  std::string path;
  fmt::print("{:>10} {:>10}  problem: tuning\n", "default us", "tuned us");
  for (std::size_t s = 0; s < shapes.size(); ++s) {
    const Trial& best = winner(trials[s]);
    fmt::print("{:10.2f} {:10.2f}  {}: {}\n", trials[s].front().seconds * 1e6, best.seconds * 1e6,
               to_string(problem(s)), best.note.empty() ? to_string(best.tuning) : best.note);
    if (best.note.empty()) {
      path = Tuner::keep(problem(s), best.tuning);
    } else {
      sound = false;
    }
  }
  if (!path.empty()) fmt::print("\nKept in {}\n", path);
  return sound ? success : check_failed;
}

}  // namespace skipper::tools
