// The subcommands of `skipper`, after their arguments are parsed. Each returns the exit status.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/output.hpp"
#include "bench/bench.hpp"
#include "input/random.hpp"
#include "input/token.hpp"
#include "verify/verify.hpp"

namespace skipper::tools {

/// Which problems to run, and where.
struct Selection {
  /// Given by the program itself.
  std::vector<Shape> shapes{};
  /// The words of one parse_cases() text.
  std::vector<std::string> words{};
  std::vector<std::string> lists{};
  std::vector<std::string> families{};
  std::int64_t fill_mebibytes = default_fill_mebibytes;
  std::size_t random_count = 0;
  std::uint64_t seed = 1;
  /// Prints the problems in place of running them.
  bool dry_run = false;
  int device = 0;
};

struct VerifyRequest {
  VerifySettings settings{};
  std::int64_t most_elements = 1 << 18;
  Variety variety = Variety::all;
  bool quiet = false;
};

struct BenchRequest {
  BenchSettings settings{};
  bool in_place = false;
  bool plan_times = false;
  unsigned cold_jobs = 1;
  /// A file, or "-" for standard output in place of the table.
  std::string tsv_path{};
};

struct TuneRequest {
  int groups = 3;
  /// Prints every candidate.
  bool verbose = false;
};

struct RanksRequest {
  /// 0 for a plan on one device.
  int ranks = 0;
  int rank = 0;
  std::string input_cut = "slabs:0";
  /// Empty for that of the input.
  std::string output_cut{};
};

struct PrecompileRequest {
  std::vector<std::string> architectures{};
  /// Empty for the cache that plans would use.
  std::string cache_path{};
};

struct RunRequest {
  /// The program and its arguments.
  std::vector<std::string> command{};
  /// Names of interfaces. With `only` empty, all are replaced.
  std::vector<std::string> only{};
  std::vector<std::string> except{};
  bool reports = false;
  std::string list_path{};
};

/// What rocfft-bench and hipfft-bench are asked.
struct FrontRequest {
  Token token{};
  std::string token_text{};
  int trials = 1;
  int device = 0;
  int verbosity = 0;
  bool through_hipfft = false;
  bool ignore_runtime_failures = true;
};

/// From the command line and the lists. Throws if there are none.
std::vector<Shape> required_shapes(const Selection& selection);

int run_verify(const Selection& selection, const VerifyRequest& request);
int run_bench(const Selection& selection, const BenchRequest& request);
int run_tune(const Selection& selection, const TuneRequest& request);
/// For the current device, unless an architecture is named.
int run_explain(const Selection& selection, const std::string& architecture);
int run_explain_ranks(const Selection& selection, const RanksRequest& request);
int run_precompile(const Selection& selection, const PrecompileRequest& request);
/// It returns only by throwing: the process ends as the program does.
int run_with_drop_ins(const RunRequest& request);
int run_doctor();
/// On the automatic back end: a captured transform, and one that is cut over all devices.
int check_graphs_and_devices();
int run_doctor_report(const std::string& path);
/// One part of that, which it runs in another process.
int run_report_section(std::string_view title);
int run_front(const FrontRequest& request);

}  // namespace skipper::tools
