// skipper doctor --report: all the checks that a new machine needs, in one file for a bug report.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "base/privacy.hpp"
#include "command/commands.hpp"
#include "verify/samples.hpp"

namespace skipper::tools {
namespace {

constexpr unsigned longest_section_seconds = 900;

constexpr const char* timed_shapes = R"(
  short    c2c  f32  256          0  rows
  short    c2c  f64  1000         0  rows
  long     c2c  f32  65536        0  rows
  prime    c2c  f32  1009         0  rows
  real     r2c  f32  4096         0  rows
  real     c2r  f64  44100        0  rows
  2d       c2c  f32  512x512      0  rows
  3d       r2c  f32  64x64x64     0  rows
  strided  c2c  f64  360          0  columns
  lone     c2c  f32  16384        1  rows
)";

bool on_gpu() { return internal::runtime().backend() != Backend::cpu; }

int describe_system() {
  utsname system{};
  uname(&system);
  std::ifstream release("/etc/os-release");
  std::string line;
  while (std::getline(release, line) && !line.starts_with("PRETTY_NAME=")) {
  }
  fmt::print("SkipperFFT {}, built with compiler {}\n{} {} on {}, {} cores\n{}\n", SKIPPER_VERSION, __VERSION__,
             system.sysname, system.release, system.machine, core_count(), line.substr(line.find('=') + 1));
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view setting = *variable;
    // A file's name is left out whole, since nothing tells where a relative one begins.
    const std::string_view name = setting.substr(0, setting.find('='));
    const bool names_file =
        name.ends_with("_PATH") || name.ends_with("_FILE") || name.ends_with("_DRIVER") || name.ends_with("_COMPILER");
    if (name.starts_with("SKIPPER_") || name.starts_with("ROCFFT_") || name == "OMP_NUM_THREADS")
      fmt::print("{}\n", names_file ? fmt::format("{} is set", name) : setting);
  }
  return success;
}

int check(std::initializer_list<std::vector<Case>> samples) {
  Selection selection;
  for (const std::vector<Case>& cases : samples) {
    for (const Case& test : cases) selection.shapes.push_back({"-", test});
  }
  return run_verify(selection, {});
}

int check_small_problems() {
  return check({one_of_each(), one_of_each_extension(), direct_sums(), deferred_spectra()});
}

int check_large_problems() {
  return check({cases_of({"c2c,r2c f64 262144", "c2r f32 96x100x108", "conv f32 65537"}),
                on_gpu() ? methods_of_large_problems() : std::vector<Case>()});
}

int check_random_problems() { return run_verify({.random_count = 60}, {.most_elements = 1 << 16, .quiet = true}); }

int time_shapes() {
  return run_bench({.shapes = parse_shape_list(timed_shapes, on_gpu() ? 256 : 4)}, {.settings = {.groups = 3}});
}

constexpr std::pair<const char*, int (*)()> sections[] = {{"System", describe_system},
                                                          {"What was found", run_doctor},
                                                          {"Graphs and several devices", check_graphs_and_devices},
                                                          {"Methods and features", check_small_problems},
                                                          {"Large problems", check_large_problems},
                                                          {"Random problems", check_random_problems},
                                                          {"Speed", time_shapes}};

/// Each section has a process of its own, so that one which crashes or hangs is reported, and the rest still run.
/// The program starts afresh there, since a mere child of fork() has one thread for the CPU's plans.
/// Returns why it did not pass, or nothing.
std::string run_apart(const char* title, const std::function<void(std::string_view)>& take_line) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  int ends[2];
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    for (const int output : {STDOUT_FILENO, STDERR_FILENO}) dup2(ends[1], output);
    alarm(longest_section_seconds);
    execl(program.c_str(), program.c_str(), "doctor", "--section", title, nullptr);
    _exit(could_not_run);
  }
  close(ends[1]);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(fdopen(ends[0], "r"), std::fclose);
  for (char line[4096]; std::fgets(line, sizeof line, output.get()) != nullptr;) take_line(line);
  int status = 0;
  waitpid(child, &status, 0);
  if (!WIFSIGNALED(status)) return status == 0 ? "" : WEXITSTATUS(status) == check_failed ? "FAILED" : "could not run";
  return WTERMSIG(status) == SIGALRM ? "FAILED: it took too long"
                                     : fmt::format("FAILED: {}", strsignal(WTERMSIG(status)));
}

}  // namespace

int run_report_section(std::string_view title) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // A crash must not take the last lines with it.
  for (const auto& [name, section] : sections) {
    if (name == title) return section();
  }
  return could_not_run;
}

int run_doctor_report(const std::string& path) {
  OutputFile file(path, internal::files_in_use());
  std::string summary;
  bool passed = true;
  for (const auto& [title, section] : sections) {
    file.write(fmt::format("==== {}\n", title));
    const Stopwatch stopwatch;
    const std::string failure =
        run_apart(title, [&](std::string_view line) { file.write(without_personal_data(std::string(line))); });
    const std::string verdict =
        fmt::format("{:28} {:5.0f} s  {}\n", title, stopwatch.seconds(), failure.empty() ? "ok" : failure);
    file.write("\n");
    write_output(verdict);
    summary += verdict;
    passed &= failure.empty();
  }
  file.write("==== Summary\n" + summary);
  file.close();
  write_output(fmt::format("\nThe report is in {}. It names no user or host, and no folder but the system's.\n", path));
  return passed ? success : check_failed;
}

}  // namespace skipper::tools
