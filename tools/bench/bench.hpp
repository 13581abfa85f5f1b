// Times problems on the automatic back end beside their peers and a copy, and checks each result.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "bench/contender.hpp"
#include "input/shape_list.hpp"

namespace skipper::tools {

enum class Comparison {
  /// Against cuFFT, AMD's rocFFT, or FFTW, ducc0 and MKL.
  peers,
  /// With a load callback that multiplies by a window, against the same plan without.
  window,
  /// Quick planning against specialised, whose bits it must have, and against cuFFT.
  quick,
  none,
};

struct BenchSettings {
  Comparison comparison = Comparison::peers;
  bool through_hipfft = true;
  /// Timed groups of runs for each contender, taken in turn.
  int groups = 7;
  /// 0 chooses enough to outlast the timer's and the launch's noise.
  int runs_per_group = 0;
  bool checks = true;
};

struct Timing {
  /// For one run, from each group. Empty if it was not timed, and then `note` says why.
  std::vector<double> seconds{};
  std::string note{};
  std::size_t work_bytes = 0;

  /// NaN if it was not timed.
  [[nodiscard]] double median() const;
};

struct Measurement {
  Shape shape;
  Timing ours{};
  /// One for each of Bench::peers().
  std::vector<Timing> peers{};
  /// A plain copy that moves as many bytes as the problem reads and writes.
  Timing copy{};
  /// Ours gave a wrong result or an error, and `ours.note` says which. A problem that does not fit is only skipped.
  bool failed = false;
  /// Projection::error() of ours.
  double error = 0;
  std::string route{};
  /// From check_kernels().
  std::string remark{};

  /// The fastest peer's time over ours; NaN if either is missing.
  [[nodiscard]] double speedup() const;
};

class Bench {
 public:
  explicit Bench(const BenchSettings& settings);

  [[nodiscard]] const std::vector<Peer>& peers() const { return peers_; }
  [[nodiscard]] const std::vector<Peer>& absent_peers() const { return absent_peers_; }
  /// As they were asked for. A row has a remark if it got the others.
  [[nodiscard]] bool times_general_kernels() const;

  /// Calls `report` for each shape, in order.
  void run(std::span<const Shape> shapes, const std::function<void(const Measurement&)>& report) const;

 private:
  class Workspace;
  struct Heat;

  /// Whether that peer is a plan of ours, whose failure is ours too.
  [[nodiscard]] bool is_ours(std::size_t peer) const { return settings_.comparison != Comparison::peers && peer == 0; }
  [[nodiscard]] Heat prepare(const Shape& shape, const Workspace& workspace) const;
  void measure(Heat& heat, Workspace& workspace) const;

  BenchSettings settings_;
  MakeContender ours_;
  std::vector<Peer> peers_;
  std::vector<Peer> absent_peers_;
};

double median(std::vector<double> values);

}  // namespace skipper::tools
