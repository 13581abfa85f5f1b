#include "gpu/compiler/compiler.hpp"

#include <atomic>
#include <clocale>
#include <optional>
#include <vector>

#include "gpu/compiler/apart.hpp"
#include "gpu/compiler/embedded.hpp"
#include "gpu/compiler/linker.hpp"
#include "gpu/device/cards.hpp"
#include "gpu/device/library.hpp"
#include "infra/fail.hpp"
#include "infra/fork.hpp"
#include "infra/loader.hpp"

namespace skipper::gpu {
namespace {

std::atomic<CompileHook> compile_hook;
std::atomic<std::uint64_t> compilations;

/// NVRTC 12.1, for one, changes the locale of the process and leaves it so. The last of these to end puts it back.
class KeepingLocale {
 public:
  KeepingLocale() {
    const std::lock_guard lock(mutex);
    if (count == 0) programs_locale = std::setlocale(LC_ALL, nullptr);
    ++count;
  }
  KeepingLocale(const KeepingLocale&) = delete;
  ~KeepingLocale() {
    const std::lock_guard lock(mutex);
    if (--count == 0 && programs_locale != std::setlocale(LC_ALL, nullptr)) {
      std::setlocale(LC_ALL, programs_locale.c_str());
    }
  }

 private:
  static inline Mutex mutex;
  static inline int count = 0;
  static inline std::string programs_locale;
};

/// hiprtc crashes without its code object manager, and on a card that this does not know.
void check_comgr(const std::filesystem::path& folder, std::string_view architecture) {
  const char* const names[] = {"libamd_comgr.so.3", "libamd_comgr.so.2"};
  const Library comgr({"hiprtc's code object manager",
                       nullptr,
                       {folder / names[0], folder / names[1], names[0], names[1]},
                       {},
                       "install ROCm's comgr package"});
  if (!architecture.starts_with("gfx")) return;
  std::size_t count = 0;
  comgr.function<int(std::size_t*)>("amd_comgr_get_isa_count")(&count);
  for (std::size_t index = 0; index < count; ++index) {
    const char* target = "";
    comgr.function<int(std::size_t, const char**)>("amd_comgr_get_isa_name")(index, &target);
    if (std::string_view(target).ends_with(architecture)) return;
  }
  fail(Cause::unsupported, "{} does not know {}: install a later ROCm", comgr.file().string(), architecture);
}

/// The two interfaces differ in their prefix alone.
class Compiler {
 public:
  Compiler(Backend backend, std::string_view architecture)
      : library(Library::compiler(backend, architecture)), prefix_(backend == Backend::cuda ? "nvrtc" : "hiprtc") {
    call("Version", &major, &minor);
    // Each opens a second library by name, which fails if its own folder is not searched.
    const std::filesystem::path folder = library.file().parent_path();
    if (backend == Backend::hip) {
      check_comgr(folder, architecture);
      return;
    }
    if (major < 12) fail(Cause::unsupported, "{} is NVRTC {}, and C++20 needs 12", library.file().string(), major);
    open_library((folder / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).c_str(), RTLD_NOW | RTLD_LOCAL);
  }

  template <class Signature>
  [[nodiscard]] Signature* function(const std::string& name) const {
    return library.function<Signature>(prefix_ + name);
  }

  template <class... Arguments>
  int status(const std::string& name, Arguments... arguments) const {
    return function<int(Arguments...)>(name)(arguments...);
  }

  template <class... Arguments>
  void call(const std::string& name, Arguments... arguments) const {
    if (const int result = status(name, arguments...)) {
      fail(Cause::compilation, "{}{} failed: {}", prefix_, name, error_text(result));
    }
  }

  [[nodiscard]] const char* error_text(int result) const {
    return function<const char*(int)>("GetErrorString")(result);
  }

  const Library library;
  int major = 0;
  int minor = 0;

 private:
  std::string prefix_;
};

class Program {
 public:
  Program(const Compiler& compiler, const std::string& name, const std::string& text)
      : compiler_(compiler), name_(name) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const Embedded& header : kernel_headers()) {
      names.push_back(header.name);
      texts.push_back(header.contents.data());
    }
    compiler.call("CreateProgram", &handle_, text.c_str(), "kernel.cu", static_cast<int>(names.size()), texts.data(),
                  names.data());
  }
  Program(const Program&) = delete;
  ~Program() { destroy_(&handle_); }

  /// Returns the log.
  std::string compile(const std::vector<std::string>& options) {
    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& option : options) words.push_back(option.c_str());
    const int result = compiler_.status("CompileProgram", handle_, static_cast<int>(words.size()), words.data());
    std::string log = output("ProgramLog");
    while (log.ends_with('\0')) log.pop_back();
    if (result != 0) fail(Cause::compilation, "{} did not compile ({}):\n{}", name_, compiler_.error_text(result), log);
    return log;
  }

  [[nodiscard]] std::string output(const std::string& kind) const {
    std::size_t bytes = 0;
    compiler_.call("Get" + kind + "Size", handle_, &bytes);
    std::string result(bytes, '\0');
    if (bytes > 0) compiler_.call("Get" + kind, handle_, result.data());
    return result;
  }

 private:
  const Compiler& compiler_;
  std::string name_;
  void* handle_ = nullptr;
  int (*destroy_)(void**) = compiler_.function<int(void**)>("DestroyProgram");
};

/// The newest compute capability up to `wanted` that this NVRTC knows.
int nearest_capability(const Compiler& compiler, int wanted) {
  int count = 0;
  compiler.call("GetNumSupportedArchs", &count);
  std::vector<int> known(count);
  compiler.call("GetSupportedArchs", known.data());
  int nearest = 0;
  for (const int capability : known) {
    if (capability <= wanted) nearest = std::max(nearest, capability);
  }
  if (nearest == 0) fail(Cause::unsupported, "NVRTC {} cannot compile for sm_{}", compiler.major, wanted);
  return nearest;
}

Compiled compile_cuda(const Compiler& compiler, const KernelSource& source, std::string_view architecture) {
  // Release 13 leaves the locale alone, so there a program may change it while another thread plans.
  std::optional<KeepingLocale> locale;
  if (compiler.major < 13) locale.emplace();
  const int wanted = compute_capability(architecture);
  const int capability = nearest_capability(compiler, wanted);
  const bool native = capability == wanted && architecture.starts_with("sm_");
  const bool links = !source.linked.empty();
  std::vector<std::string> options{"-std=c++20", "-default-device", "-fmad=false",
                                   fmt::format("-arch={}_{}", native ? "sm" : "compute", capability)};
  options.emplace_back(links ? "-dlto" : "--ptxas-options=-v");
  // Newer releases would start the driver, and keep a second cache in the user's home.
  if (std::pair(compiler.major, compiler.minor) >= std::pair(12, 9)) options.emplace_back("-no-cache");

  Program program(compiler, source.name, source.text);
  std::string log = program.compile(options);
  if (!links) return {program.output(native ? "CUBIN" : "PTX"), std::move(log)};
  return link_lto(source, program.output("LTOIR"), {compiler.library.file(), compiler.major, capability, native});
}

Compiled compile_hip(const Compiler& compiler, const KernelSource& source, std::string_view architecture) {
  const bool links = !source.linked.empty();
  if (links) architecture = spirv_target;
  // What -default-device is to NVRTC: a callback's functions need not say __device__.
  const std::string text = fmt::format("#pragma clang force_cuda_host_device begin\n#line 1\n{}\n", source.text);
  Program program(compiler, source.name, text);
  std::string log =
      program.compile({"-std=c++20", "-O3", "-ffp-contract=off", fmt::format("--offload-arch={}", architecture)});
  std::string code = program.output(architecture == spirv_target ? "Bitcode" : "Code");
  return {links ? link_spirv(source, code) : std::move(code), std::move(log)};
}

/// No version number says whether hiprtc has that target, and one that lacks it crashes. So another process tries.
void require_spirv(const Compiler& compiler) {
  require_spirv_linker();
  lasting([&] {
    const KernelSource empty{"empty", "extern \"C\" __global__ void empty() {}"};
    const Reply reply = compile_apart(empty, std::string(spirv_target), environment_for_compiler(spirv_target));
    if (reply.outcome == Reply::compiled && !reply.text.empty()) return true;
    if (reply.outcome == Reply::unable) fail(Cause::unsupported, "SPIR-V callbacks need {}", compiler_program());
    fail(Cause::unsupported, "SPIR-V callbacks need a later ROCm: {} cannot compile for {}",
         compiler.library.file().string(), spirv_target);
  });
}

/// The number before the first `label` in ptxas's log.
int number_before(std::string_view log, std::string_view label) {
  const std::size_t end = log.find(label);
  if (end == std::string_view::npos) fail(Cause::compilation, "the compiler did not report{}", label);
  return std::atoi(log.data() + log.find_last_not_of("0123456789", end - 1) + 1);
}

/// The number after the first `key` in the MessagePack notes of an AMD code object.
int number_after(std::string_view code, std::string_view key) {
  const std::size_t start = code.find(key);
  if (start == std::string_view::npos) fail(Cause::compilation, "the compiler did not report {}", key);
  const auto byte = [&](int index) { return static_cast<unsigned char>(code.at(start + key.size() + index)); };
  constexpr int one_byte_follows = 0xCC;
  if (byte(0) < one_byte_follows) return byte(0);
  int number = 0;
  for (int index = 1; index <= 1 << (byte(0) - one_byte_follows); ++index) number = number << 8 | byte(index);
  return number;
}

}  // namespace

Compiled compile(const KernelSource& source, std::string_view architecture) {
  const Backend backend = backend_of(architecture);
  const Compiler compiler(backend, architecture);
  if (backend == Backend::hip && !source.linked.empty()) require_spirv(compiler);
  note_compilation(source);
  return (backend == Backend::cuda ? compile_cuda : compile_hip)(compiler, source, architecture);
}

KernelUsage kernel_usage(const KernelSource& source, std::string_view architecture) {
  const auto [code, log] = compile(source, architecture);
  if (backend_of(architecture) == Backend::hip) {
    return {.registers = number_after(code, ".vgpr_count"),
            .spill_bytes = 4 * number_after(code, ".vgpr_spill_count"),
            .stack_bytes = number_after(code, ".private_segment_fixed_size")};
  }
  return {.registers = number_before(log, " registers"),
          .spill_bytes = number_before(log, " bytes spill stores"),
          .stack_bytes = number_before(log, " bytes stack frame")};
}

std::string describe_compiler(Backend backend, std::string_view architecture) {
  const Compiler compiler(backend, architecture);
  const std::string file = compiler.library.file().string();
  // hiprtc's version is that of its interface, and says nothing of the release.
  if (backend == Backend::hip) return fmt::format("hiprtc ({})", file);
  return fmt::format("NVRTC {}.{} ({})", compiler.major, compiler.minor, file);
}

void note_compilation(const KernelSource& source) {
  ++compilations;
  if (const CompileHook hook = compile_hook) hook(source.name, source.text);
}

void set_compile_hook(CompileHook hook) noexcept { compile_hook = hook; }

std::uint64_t compilation_count() noexcept { return compilations; }

}  // namespace skipper::gpu
