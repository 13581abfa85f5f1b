// The command lines of all three programs. CLI11 is slow to compile, so no other file includes it.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "base/output.hpp"
#include "command/commands.hpp"
#include "command/programs.hpp"

namespace skipper::tools {
namespace {

constexpr const char* version = "SkipperFFT " SKIPPER_VERSION;

constexpr const char* problem_help = R"(A problem is a rocFFT token, or
  c2c|r2c|c2r|r2r|conv|rconv f16|bf16|f32|f64 LENGTHxLENGTH... [batch=N] [columns] [inverse] [in-place]
      [planar-in] [planar-out] [offsets=IN:OUT] [scale=S] [overwrite] [from=f16|bf16|i8|u8|i16|u16] [spectra]
      [bases=dct1..4|dst1..4|r2hc|hc2r|dht,...] [in=COUNT[@FIRST],...] [out=COUNT[@FIRST],...] [windows=0|1,...]
with lengths slowest first, and an item for each axis in a list. For any strides, write
axes=LENGTH:IN:OUT,... [loops=LENGTH:IN:OUT,...] in place of the lengths and the batch.
Kind, precision and lengths may be lists, and a length a range; each gives one problem:
  c2c,r2c f64,f32 1..300,4096,64x64 batch=3)";

int parse_and_run(CLI::App& app, int argc, char** argv, const std::function<int()>& run) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    const int status = app.exit(error, help);
    write_output(help.str());
    return status == 0 ? success : could_not_run;
  }
  return run();
}

int run_program(CLI::App& app, int argc, char** argv, const std::function<int()>& run) {
  try {
    // The next file to be opened would take its number, and be sent the output.
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0) throw std::runtime_error("cannot write standard output: it is closed");
    const int status = parse_and_run(app, argc, argv, run);
    flush_output();
    return status;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    write_diagnostic(fmt::format("{}: {}", app.get_name(), error.what()));
    return could_not_run;
  }
}

/// An option that stands for an environment variable, which libhipfft reads too.
void add_setting(CLI::App& command, const char* name, const char* variable, const std::vector<std::string>& values) {
  command
      .add_option_function<std::string>(
          name, [variable](const std::string& value) { setenv(variable, value.c_str(), 1); },
          fmt::format("As {} does", variable))
      ->check(CLI::IsMember(values));
}

CLI::App& add_command(CLI::App& app, const char* name, const char* description, Selection& selection) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.footer(problem_help);
  command.add_option("problem", selection.words, "See below");
  command.add_option("--list", selection.lists, "A file of shapes or problems")->allow_extra_args(false);
  command.add_option("--family", selection.families, "Only these families of the list, as in short,long")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--fill", selection.fill_mebibytes, "MiB of input for a listed shape with batch 0")
      ->check(CLI::Range(0, 1 << 20))
      ->capture_default_str();
  add_setting(command, "--backend", "SKIPPER_BACKEND", {"auto", "cpu", "cuda", "hip"});
  add_setting(command, "--planning", "SKIPPER_PLANNING", {"auto", "specialised", "quick"});
  command.add_option("--device", selection.device, "The index of the device");
  return command;
}

void add_random(CLI::App& command, Selection& selection, const char* description) {
  command.add_option("--random", selection.random_count, description)->check(CLI::Range(1, 1'000'000));
  command.add_option("--seed", selection.seed, "For --random")->capture_default_str();
  command.add_flag("--dry-run", selection.dry_run, "Print the problems, and run nothing");
}

void add_groups(CLI::App& command, int& groups) {
  command.add_option("--groups", groups, "Timed groups of runs, of which the median counts")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
}

CLI::App& add_verify(CLI::App& app, Selection& selection, VerifyRequest& request) {
  CLI::App& command = add_command(app, "verify", "Check results against long-double FFTW", selection);
  command.footer(
      fmt::format("{}\nIt may end in any of: load-callback store-callback own-work misaligned reversed", problem_help));
  add_random(command, selection, "This many random problems of every kind and layout");
  command.add_option("--elements", request.most_elements, "The most elements of a random problem")
      ->check(CLI::Range(1, 1 << 30))
      ->capture_default_str();
  command
      .add_option_function<std::string>(
          "--variety",
          [&request](const std::string& name) {
            request.variety = name == "basic" ? Variety::basic : name == "extended" ? Variety::extended : Variety::all;
          },
          "Random problems that rocFFT has too, those that it lacks, or all")
      ->check(CLI::IsMember(std::vector<std::string>{"basic", "extended", "all"}));
  command.add_option("--jobs", request.settings.jobs, "Problems prepared at once")
      ->check(CLI::Range(1, 1024))
      ->capture_default_str();
  command.add_flag("-q,--quiet", request.quiet, "Print only what did not pass, and the summary");
  return command;
}

CLI::App& add_bench(CLI::App& app, Selection& selection, BenchRequest& request) {
  CLI::App& command =
      add_command(app, "bench", "Time problems beside cuFFT, rocFFT or FFTW, and check each result", selection);
  add_random(command, selection, "This many random shapes like the given ones, in their place");
  command.add_flag("--in-place", request.in_place, "Run every shape in place, packed");
  command.add_flag("!--native", request.settings.through_hipfft, "Use the C++ interface, never libhipfft");
  add_groups(command, request.settings.groups);
  CLI::Option* tsv = command.add_option("--tsv", request.tsv_path, "Also write TSV to this file; - writes it alone");

  CLI::App& modes = *command.add_option_group("Instead of the peers");
  modes.require_option(0, 1);
  const auto add_mode = [&](const char* name, Comparison comparison, const char* description) {
    modes.add_flag_callback(name, [&request, comparison] { request.settings.comparison = comparison; }, description);
  };
  add_mode("--window", Comparison::window, "A load callback that multiplies by a window, against no callback");
  add_mode("--quick", Comparison::quick, "General kernels against specialised ones, bit for bit, and cuFFT");
  add_mode("--alone", Comparison::none, "Nothing but the copy");
  CLI::Option* plans =
      modes.add_flag("--plans", request.plan_times, "Time planning, and the first results beside cuFFT");
  plans->excludes(tsv);
  command.add_option("--jobs", request.cold_jobs, "With --plans, cold plans made at once")
      ->check(CLI::Range(1, 1024))
      ->needs(plans);
  return command;
}

CLI::App& add_tune(CLI::App& app, Selection& selection, TuneRequest& request) {
  CLI::App& command =
      add_command(app, "tune", "Time the likely GPU plans of problems, and keep the fastest", selection);
  command.remove_option(command.get_option("--planning"));
  command.add_option_function<std::string>(
      "--file", [](const std::string& path) { setenv("SKIPPER_TUNING_FILE", path.c_str(), 1); },
      "The file to add to, as SKIPPER_TUNING_FILE names it");
  add_groups(command, request.groups);
  command.add_flag("-v,--verbose", request.verbose, "Print the time of every candidate");
  return command;
}

CLI::App& add_explain(CLI::App& app, Selection& selection, std::string& architecture, RanksRequest& request) {
  CLI::App& command = add_command(app, "explain", "Print a problem's passes, kernels and work memory", selection);
  constexpr int most_ranks = 1 << 18;
  CLI::Option* ranks = command.add_option("--ranks", request.ranks, "Print its exchanges over this many ranks instead")
                           ->check(CLI::Range(1, most_ranks));
  command.add_option("--arch", architecture, "For a device that need not be here, as in sm_90, gfx942 or avx2")
      ->excludes(ranks, command.get_option("--backend"), command.get_option("--device"));
  command.add_option("--rank", request.rank, "The rank whose part is printed")
      ->check(CLI::Range(0, most_ranks - 1))
      ->needs(ranks);
  command
      .add_option("--from", request.input_cut, "The input's cut: slabs:AXIS, pencils:AXIS, batch, or a grid like 4x2x1")
      ->capture_default_str()
      ->needs(ranks);
  command.add_option("--to", request.output_cut, "The output's cut, if it differs")->needs(ranks);
  return command;
}

CLI::App& add_precompile(CLI::App& app, Selection& selection, PrecompileRequest& request) {
  CLI::App& command =
      add_command(app, "precompile", "Fill the kernel cache for a GPU that need not be here", selection);
  for (const char* name : {"--backend", "--planning", "--device"}) command.remove_option(command.get_option(name));
  command.add_option("--arch", request.architectures, "Architectures, as in sm_90,gfx942")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->required();
  command.add_option("--cache", request.cache_path, "The file to fill, as ROCFFT_RTC_CACHE_PATH names it");
  return command;
}

CLI::App& add_run(CLI::App& app, RunRequest& request) {
  CLI::App& command =
      *app.add_subcommand("run", "Run a program with SkipperFFT in place of cuFFT, hipFFT, rocFFT and FFTW");
  command.footer("The program and its arguments follow the options, as in: skipper run --report python train.py");
  command.add_flag("--report", request.reports, "At the end, print what was served");
  command.add_option("--save-list", request.list_path, "Write the problems that were served to this file, for --list");
  const auto add_choice = [&](const char* name, std::vector<std::string>& interfaces, const char* description) {
    command.add_option(name, interfaces, description)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(std::vector<std::string>{"cufft", "hipfft", "rocfft", "fftw"}));
  };
  add_choice("--only", request.only, "Replace only these, as in cufft,fftw");
  add_choice("--except", request.except, "Leave these as they are");
  return command;
}

/// Takes the program of `skipper run` and all after it off the command line, which is not for CLI11 to read.
std::vector<std::string> take_program(int& argc, char** argv) {
  if (argc < 2 || std::string_view(argv[1]) != "run") return {};
  int first = 2;
  for (; first < argc && argv[first][0] == '-' && std::string_view(argv[first]) != "--"; ++first) {
    const std::string_view option = argv[first];
    if (first + 1 < argc && (option == "--save-list" || option == "--only" || option == "--except")) ++first;
  }
  const int end = std::exchange(argc, first);
  return {argv + first + (first < end && std::string_view(argv[first]) == "--" ? 1 : 0), argv + end};
}

void add_side(CLI::App& problem, const std::string& letter, Token::Side& side) {
  problem.add_option_function<int>(
      "--" + letter + "type", [&side](int type) { side.type = type; },
      "0 complex interleaved, 1 complex planar, 2 real, 3 Hermitian interleaved, 4 Hermitian planar");
  const CLI::Range natural(std::int64_t{0}, INT64_MAX);
  problem.add_option("--" + letter + "stride", side.strides, "Strides, slowest first")->check(natural);
  problem.add_option("--" + letter + "dist", side.distance, "Elements between transforms")->check(natural);
  problem.add_option("--" + letter + "offset", side.offsets, "Offset in elements")->check(natural);
}

}  // namespace

int skipper_main(int argc, char** argv) {
  CLI::App app("Runs programs on SkipperFFT, and checks, times and explains its transforms.", "skipper");
  app.set_version_flag("--version", version);
  app.require_subcommand(0, 1);
  Selection selection;
  VerifyRequest verify_request;
  BenchRequest bench_request;
  const CLI::App& verify = add_verify(app, selection, verify_request);
  const CLI::App& bench = add_bench(app, selection, bench_request);
  RanksRequest ranks_request;
  std::string architecture;
  const CLI::App& explain = add_explain(app, selection, architecture, ranks_request);
  TuneRequest tune_request;
  const CLI::App& tune = add_tune(app, selection, tune_request);
  PrecompileRequest precompile_request;
  const CLI::App& precompile = add_precompile(app, selection, precompile_request);
  RunRequest run_request{.command = take_program(argc, argv)};
  const CLI::App& run = add_run(app, run_request);
  CLI::App& doctor = *app.add_subcommand("doctor", "Say what was found and what is missing, and try each device");
  std::string report_path;
  std::string section;
  doctor.add_option("--section", section)->group("");
  const CLI::Option& report = *doctor.add_option(
      "--report", report_path, "Also check every method and time a few shapes, and write all to this file");

  return run_program(app, argc, argv, [&]() -> int {
    if (run) return run_with_drop_ins(run_request);
    if (doctor && !section.empty()) return run_report_section(section);
    if (doctor) return report ? run_doctor_report(report_path) : run_doctor();
    if (precompile) return run_precompile(selection, precompile_request);
    if (verify) return run_verify(selection, verify_request);
    if (bench) return run_bench(selection, bench_request);
    if (tune) return run_tune(selection, tune_request);
    if (explain)
      return ranks_request.ranks > 0 ? run_explain_ranks(selection, ranks_request)
                                     : run_explain(selection, architecture);
    write_diagnostic(app.help());
    return could_not_run;
  });
}

int front_main(int argc, char** argv, bool hipfft) {
  CLI::App app("Times one transform, as `skipper bench` does.", hipfft ? "hipfft-bench" : "rocfft-bench");
  app.set_version_flag("--version", version);
  FrontRequest request{.through_hipfft = hipfft};
  Token& token = request.token;

  CLI::App& problem = *app.add_option_group("Problem");
  problem.add_option("--length", token.lengths, "Lengths, slowest first")->expected(1, 3);
  problem
      .add_option("-t,--transformType", token.transform,
                  "0 complex forward, 1 complex inverse, 2 real forward, 3 real inverse")
      ->check(CLI::Range(0, 3));
  problem
      .add_option_function<std::string>(
          "--precision",
          [&](const std::string& name) {
            token.precision = name == "half" ? Precision::f16 : name == "single" ? Precision::f32 : Precision::f64;
          },
          "Single if not given")
      ->check(CLI::IsMember(std::vector<std::string>{"half", "single", "double"}));
  problem.add_flag_callback("--double", [&] { token.precision = Precision::f64; }, "As --precision double");
  problem.add_flag_callback("-o,--notInPlace", [&] { token.placement = Placement::out_of_place; }, "Out of place");
  problem.add_option("-b,--batchSize", token.batch, "Transforms in the batch");
  add_side(problem, "i", token.input);
  add_side(problem, "o", token.output);
  CLI::Option* token_option = app.add_option("--token", request.token_text, "The whole problem in one word");
  for (CLI::Option* option : problem.get_options()) {
    if (option != problem.get_help_ptr()) option->excludes(token_option);
  }

  app.add_option("--scalefactor", token.scale, "Multiplies the output");
  app.add_option("-N,--ntrial", request.trials, "Timed runs, after one that is checked")
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("--device", request.device, "The index of the device");
  app.add_option("--verbose", request.verbosity, "Above 0, prints the plan");
  app.add_option("-g,--inputGen", "Accepted; the input is always random")->check(CLI::Range(0, 3));
  for (const char* name : {"--isize", "--osize"}) {
    app.add_option(name, "Accepted; buffers always have the size that the layout needs")->expected(1, 2);
  }
  if (!hipfft) {
    app.add_flag("--ignore_runtime_failures,!--no-ignore_runtime_failures", request.ignore_runtime_failures,
                 "Whether a problem that does not fit in memory exits with 0");
    app.add_option("--auto_allocation", "Accepted; work memory is always taken before timing")
        ->check(CLI::IsMember(std::vector<std::string>{"on", "off", "default"}));
    app.add_option("--ngpus", "Only 1")->check(CLI::Range(1, 1));
  }
  return run_program(app, argc, argv, [&] { return run_front(request); });
}

}  // namespace skipper::tools
