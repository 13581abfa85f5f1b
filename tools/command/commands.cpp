#include "command/commands.hpp"

#include <array>
#include <map>
#include <optional>

#include "base/operands.hpp"
#include "base/output.hpp"
#include "base/sizes.hpp"
#include "bench/plan_times.hpp"
#include "bench/report.hpp"
#include "infra/fail.hpp"
#include "input/random.hpp"
#include "input/spelling.hpp"

namespace skipper::tools {
namespace {

/// From the command line and the lists.
std::vector<Shape> named_shapes(const Selection& selection) {
  std::vector<Shape> shapes = selection.shapes;
  std::string text;
  for (const std::string& word : selection.words) text.append(text.empty() ? "" : " ").append(word);
  if (!selection.words.empty()) {
    for (const Case& test : parse_cases(text)) shapes.push_back({"-", test});
  }
  for (const std::string_view word : split(text)) {
    if (thousands_mark(word) == ',')
      write_diagnostic(fmt::format("{} is taken for a list of lengths, one for each problem", word));
  }
  for (const std::string& path : selection.lists) {
    const auto remark = [&](const std::string& words) { write_diagnostic(fmt::format("{}: {}", path, words)); };
    for (const Shape& shape : read_shape_list(path, selection.fill_mebibytes, remark)) shapes.push_back(shape);
  }
  std::vector<std::string> families = selection.families;
  for (std::string& family : families) {
    const auto is_listed = [&](const std::string& name) {
      return std::ranges::count(shapes, name, &Shape::family) > 0;
    };
    // The other name of this family of the benchmark.
    if (family == "single" && !is_listed(family) && is_listed("lone")) family = "lone";
    if (!is_listed(family)) fail(Cause::invalid_argument, "no listed shape has the family \"{}\"", family);
  }
  std::erase_if(
      shapes, [&](const Shape& shape) { return !families.empty() && std::ranges::count(families, shape.family) == 0; });
  return shapes;
}

void require_some(std::size_t count) {
  if (count == 0) fail(Cause::invalid_argument, "give a problem, such as c2c f32 256x256 batch=8, or --list FILE");
}

std::vector<internal::FileInUse> files_in_use(const Selection& selection) {
  std::vector<internal::FileInUse> files = internal::files_in_use();
  for (const std::string& list : selection.lists) files.push_back({"the list " + list, list});
  files.push_back({"standard output, which `--tsv -` writes to", "/dev/stdout"});
  files.push_back({"standard error", "/dev/stderr"});
  return files;
}

void print_cases(const std::vector<Shape>& shapes) {
  for (const Shape& shape : shapes) fmt::print("{}\n", to_string(shape.test));
}

}  // namespace

std::vector<Shape> required_shapes(const Selection& selection) {
  std::vector<Shape> shapes = named_shapes(selection);
  require_some(shapes.size());
  return shapes;
}

int run_verify(const Selection& selection, const VerifyRequest& request) {
  std::vector<Shape> shapes = named_shapes(selection);
  for (const Case& test :
       random_cases(selection.seed, selection.random_count, request.most_elements, request.variety)) {
    shapes.push_back({"-", test});
  }
  require_some(shapes.size());
  if (selection.dry_run) return print_cases(shapes), success;

  internal::runtime().select_device(selection.device);
  fmt::print("Device: {}\n", describe_device());
  if (!request.quiet) fmt::print("\nresult  L2 error max error    bound  problem\n");
  std::vector<Case> cases(shapes.size());
  std::ranges::transform(shapes, cases.begin(), &Shape::test);
  std::array<int, 3> counts{};
  double closest = -1;
  std::string closest_case;
  std::map<std::string, int> remarks;
  int same_bits = 0;
  Progress progress("Verifying", cases.size());
  verify(cases, request.settings, [&](const Case& test, const Outcome& outcome) {
    progress.advance();
    const auto verdict = static_cast<int>(outcome.verdict);
    ++counts[verdict];
    if (!outcome.remark.empty()) ++remarks[outcome.remark];
    const bool passed = outcome.verdict == Outcome::Verdict::passed;
    same_bits += passed && outcome.compared_kinds ? 1 : 0;
    if (passed && outcome.l2_error / outcome.bound > closest) {
      closest = outcome.l2_error / outcome.bound;
      closest_case = to_string(test);
    }
    if (passed && request.quiet) return;
    const std::string errors =
        outcome.bound == 0 ? fmt::format("{:>8} {:>9} {:>8}", "-", "-", "-")
                           : fmt::format("{:8.2e} {:9.2e} {:8.2e}", outcome.l2_error, outcome.max_error, outcome.bound);
    fmt::print("{:7} {}  {}\n", std::array{"ok", "FAILED", "skipped"}[verdict], errors, to_string(test));
    if (!passed) fmt::print("        {}\n", outcome.reason);
    if (outcome.verdict == Outcome::Verdict::failed) {
      fmt::print("        To repeat: {}\n", repeating_command(test, request.settings.planning));
    }
    flush_output();
  });
  const auto [passed, failed, skipped] = counts;
  for (const auto& [remark, count] : remarks) fmt::print("\nFor {} of {}, {}", count, cases.size(), remark);
  if (same_bits > 0) fmt::print("\nFor {} of {}, general kernels gave the same bits", same_bits, cases.size());
  if (passed > 1) fmt::print("\nClosest to its bound, at {:.2f} of it: {}", closest, closest_case);
  fmt::print("\n{} passed, {} failed, {} skipped\n", passed, failed, skipped);
  return failed > 0 ? check_failed : passed > 0 ? success : could_not_run;
}

int run_bench(const Selection& selection, const BenchRequest& request) {
  std::vector<Shape> shapes = required_shapes(selection);
  if (selection.random_count > 0) shapes = random_shapes(selection.seed, selection.random_count, shapes);
  for (Shape& shape : shapes) {
    Problem& problem = shape.test.problem;
    if (const Case& test = shape.test;
        test.load_callback || test.store_callback || test.own_work || test.misaligned || test.reversed) {
      fail(Cause::invalid_argument, "only verify takes callbacks and ways of calling, as in \"{}\"",
           to_string(shape.test));
    }
    if (request.in_place) problem = reshaped(problem, lengths_of(problem), product(problem.loops), Placement::in_place);
    internal::validate(problem);
  }
  if (selection.dry_run) return print_cases(shapes), success;
  if (request.plan_times) return print_plan_times(shapes, selection.device, request.cold_jobs);

  std::optional<OutputFile> file;
  Report::Writer table = write_output;
  Report::Writer tsv;
  if (request.tsv_path == "-") {
    std::swap(table, tsv);
  } else if (!request.tsv_path.empty()) {
    file.emplace(request.tsv_path, files_in_use(selection));
    tsv = [&](std::string_view text) { file->write(text); };
  }
  internal::runtime().select_device(selection.device);
  const Bench bench(request.settings);
  Report report(bench, shapes, table, tsv);
  bool any_failed = false;
  bool any_timed = false;
  bench.run(shapes, [&](const Measurement& measurement) {
    report.add(measurement);
    any_failed |= measurement.failed;
    any_timed |= !measurement.ours.seconds.empty();
  });
  report.finish();
  if (file) file->close();
  return any_failed ? check_failed : any_timed ? success : could_not_run;
}

int run_explain(const Selection& selection, const std::string& architecture) {
  const std::vector<Shape> shapes = required_shapes(selection);
  if (architecture.empty()) internal::runtime().select_device(selection.device);
  std::vector<std::string> texts(shapes.size());
  in_parallel(shapes.size(), core_count(), [&](std::size_t index) {
    const Case& test = shapes[index].test;
    texts[index] = architecture.empty() ? Plan(test.problem, operands_of(test)).explain()
                                        : internal::explain(test.problem,
                                                            {.windows = test.windows,
                                                             .many_filters = test.spectra,
                                                             .output_windows = test.output_windows,
                                                             .deferred = deferred_of(test)},
                                                            architecture);
  });
  for (const std::string& text : texts) fmt::print("{}{}", &text == texts.data() ? "" : "\n", text);
  return success;
}

int run_front(const FrontRequest& request) {
  Token token = request.token;
  if (!request.token_text.empty()) {
    try {
      token = parse_token(request.token_text);
      token.scale = request.token.scale != 1 ? request.token.scale : token.scale;
    } catch (const Error& error) {
      fmt::print("Unable to parse token.\n");
      write_diagnostic(error.what());
      return check_failed;
    }
  }
  const Shape shape{"-", {to_problem(token)}};
  const Problem& problem = shape.test.problem;
  internal::runtime().select_device(request.device);
  fmt::print("Token: {}\n", to_string(token));
  if (request.verbosity > 0) fmt::print("{}", Plan(problem).explain());

  Measurement result;
  const Bench bench({.comparison = token.callbacks ? Comparison::window : Comparison::none,
                     .through_hipfft = request.through_hipfft,
                     .groups = request.trials,
                     .runs_per_group = 1});
  bench.run({&shape, 1}, [&](const Measurement& measurement) { result = measurement; });
  if (!result.remark.empty()) write_diagnostic("Note: " + result.remark);
  if (result.ours.seconds.empty()) {
    fmt::print("{}: {}\n", result.failed ? "FAILED" : "SKIPPED", result.ours.note);
    return result.failed || !request.ignore_runtime_failures ? check_failed : success;
  }
  const double length = product(problem.axes);
  const double operations = product(problem.loops) * (problem.kind == Kind::c2c ? 5 : 2.5) * length * std::log2(length);
  std::string times;
  std::string rates;
  for (const double seconds : result.ours.seconds) {
    times += fmt::format(" {:g}", seconds * 1e3);
    rates += fmt::format(" {:g}", operations / seconds / 1e9);
  }
  fmt::print("\nExecution gpu time:{} ms\nExecution gflops:  {}\n", times, rates);
  return success;
}

}  // namespace skipper::tools
