#include "host_compiler.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "gpu/compiler/code.hpp"
#include "gpu/compiler/embedded.hpp"
#include "gpu/device/library.hpp"
#include "infra/environment.hpp"

namespace skipper::gpu {
std::span<const Embedded> emulator_headers();
}

namespace skipper::emulator {
namespace {

namespace fs = std::filesystem;

/// Compiling takes far longer than running. -Og is quicker at it than -O0, and twice as quick as -O1.
std::vector<std::string> compiler_command() {
  const std::string named = setting("CXX");
  return {named.empty() ? "c++" : named,
          "-std=c++20",
          "-Og",
          "-ffp-contract=off",
          "-pipe",
          "-shared",
          "-fPIC",
          "-nostdinc",
          "-fvisibility=hidden",
          "-fno-exceptions",
          "-fno-strict-aliasing",
          "-fsanitize=alignment",
          "-fsanitize-undefined-trap-on-error"};
}

/// A name that no other thread or process is using.
fs::path private_name(const fs::path& path) { return fmt::format("{}.{}", path.string(), gettid()); }

void write_file(const fs::path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  if (!(std::ofstream(private_name(path)) << text << std::flush)) fail(Cause::device, "cannot write {}", path.string());
  fs::rename(private_name(path), path);
}

/// The folder for these headers and this command. Those of earlier builds go once they have lain unused for an hour.
fs::path prepare_folder() {
  std::string recipe;
  for (const std::string& word : compiler_command()) recipe += word;
  for (const gpu::Embedded& header : gpu::emulator_headers()) recipe += header.contents;
  const fs::path root = gpu::own_folder() / "../emulator-cache";
  fs::path folder = root / gpu::kernel_key({"headers", recipe}, "host");
  for (const gpu::Embedded& header : gpu::kernel_headers()) {
    if (header.name != std::string_view("kernel/portability.hpp"))
      write_file(folder / "src" / header.name, header.contents);
  }
  for (const gpu::Embedded& header : gpu::emulator_headers())
    write_file(folder / "port" / header.name, header.contents);

  const auto now = fs::file_time_type::clock::now();
  fs::last_write_time(folder, now);
  std::error_code ignored;
  for (const fs::directory_entry& other : fs::directory_iterator(root)) {
    if (other.last_write_time(ignored) < now - std::chrono::hours(1)) fs::remove_all(other, ignored);
  }
  return folder;
}

bool run_command(std::vector<std::string> words, const fs::path& log) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail(Cause::device, "the emulator cannot run {}", words[0]);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

void compile(const gpu::KernelSource& source, const fs::path& folder, const fs::path& library) {
  const fs::path text = fs::path(library).replace_extension("cpp");
  write_file(text,
             fmt::format("#include \"language.hpp\"\n#line 1\n{0}\nextern \"C\" "
                         "__attribute__((visibility(\"default\"))) const skipper::emulator::Entry skipper_entry = "
                         "skipper::emulator::entry_for<{1}>({1});\n",
                         source.text, source.name));
  std::vector<std::string> command = compiler_command();
  const fs::path output = private_name(library);
  const fs::path log = output.string() + ".log";
  command.insert(command.end(), {"-I", folder / "port", "-I", folder / "src", text, "-o", output});
  const bool compiled = run_command(command, log);
  std::ifstream log_file(log);
  const std::string messages(std::istreambuf_iterator<char>(log_file), {});
  fs::remove(log);
  if (!compiled) fail(Cause::compilation, "{} did not compile:\n{}", source.name, messages);
  fs::rename(output, library);
}

}  // namespace

const Entry& compile_for_host(const gpu::KernelSource& source) {
  if (!source.linked.empty()) fail(Cause::unsupported, "the emulator cannot link LTO-IR or SPIR-V");
  static const fs::path folder = prepare_folder();
  const fs::path library = folder / (gpu::kernel_key(source, "host") + ".so");
  if (!fs::exists(library)) compile(source, folder, library);
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) fail(Cause::compilation, "{} did not load: {}", source.name, dlerror());
  return *static_cast<const Entry*>(dlsym(handle, "skipper_entry"));
}

}  // namespace skipper::emulator
