#include "gpu/compiler/linker.hpp"

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "gpu/device/library.hpp"
#include "infra/fail.hpp"

namespace skipper::gpu {
namespace {

std::vector<std::string_view> link_inputs(const KernelSource& source, std::string_view kernel) {
  std::vector inputs{kernel};
  for (const std::vector<std::byte>& code : source.linked) {
    inputs.emplace_back(reinterpret_cast<const char*>(code.data()), code.size());
  }
  return inputs;
}

class JitLink {
 public:
  explicit JitLink(const LtoTarget& target)
      : library_({"nvJitLink",
                  nullptr,
                  {fmt::format("libnvJitLink.so.{}", target.major_version)},
                  {target.compiler.parent_path()},
                  "install it from the CUDA toolkit that NVRTC came with"}),
        version_(target.major_version),
        destroy_(function<void**>("Destroy")) {
    const std::string architecture = fmt::format("-arch=sm_{}", target.capability);
    const char* options[] = {"-lto", architecture.c_str(), target.native ? "-Xptxas=-v" : "-ptx"};
    if (const int result = function<void**, std::uint32_t, const char**>("Create")(&handle_, 3, options)) {
      if (handle_) destroy_(&handle_);
      fail(Cause::compilation, "nvJitLink cannot link for sm_{} (status {})", target.capability, result);
    }
  }
  JitLink(const JitLink&) = delete;
  ~JitLink() { destroy_(&handle_); }

  template <class... Arguments>
  [[nodiscard]] bool succeeds(const std::string& name, Arguments... arguments) const {
    return function<void*, Arguments...>(name)(handle_, arguments...) == 0;
  }

  /// Empty if there is none.
  [[nodiscard]] std::string output(const std::string& kind) const {
    std::size_t bytes = 0;
    if (!succeeds("Get" + kind + "Size", &bytes) || bytes == 0) return {};
    std::string result(bytes, '\0');
    return succeeds("Get" + kind, result.data()) ? result : std::string();
  }

 private:
  template <class... Arguments>
  [[nodiscard]] auto function(const std::string& name) const -> int (*)(Arguments...) {
    return library_.function<int(Arguments...)>(fmt::format("__nvJitLink{}_{}_0", name, version_));
  }

  Library library_;
  int version_;
  int (*destroy_)(void**);
  void* handle_ = nullptr;
};

}  // namespace

Compiled link_lto(const KernelSource& source, const std::string& kernel, const LtoTarget& target) {
  enum InputType { lto_ir = 3, fat_binary = 4 };
  const JitLink link(target);
  const auto refuse = [&](const char* problem) {
    fail(Cause::compilation, "a callback of {} {}\n{}", source.name, problem, link.output("ErrorLog").c_str());
  };
  for (const std::string_view input : link_inputs(source, kernel)) {
    // NVRTC gives bare LTO-IR, and nvcc wraps it in a fat binary.
    const InputType type = input.starts_with("\x50\xED\x55\xBA") ? fat_binary : lto_ir;
    if (!link.succeeds("AddData", type, input.data(), input.size(), "callback")) refuse("is not LTO-IR");
  }
  if (!link.succeeds("Complete")) refuse("did not link");
  std::string code = link.output(target.native ? "LinkedCubin" : "LinkedPtx");
  if (code.empty()) refuse("did not link");
  return {std::move(code), link.output("InfoLog")};
}

void require_spirv_linker() {
  const Library runtime = Library::driver(Backend::hip);
  try {
    static_cast<void>(runtime.function<void()>("hipLinkCreate"));
  } catch (const Error&) {
    fail(Cause::unsupported, "{} cannot link SPIR-V callbacks: install a later ROCm", runtime.file().string());
  }
}

std::string link_spirv(const KernelSource& source, const std::string& kernel) {
  constexpr int spirv = 103;
  const Library runtime = Library::driver(Backend::hip);
  const auto call = [&]<class... Arguments>(const char* name, Arguments... arguments) {
    if (const int result = runtime.function<int(Arguments...)>(name)(arguments...)) {
      fail(Cause::compilation, "a callback of {} did not link: {} failed: {}", source.name, name,
           runtime.function<const char*(int)>("hipGetErrorString")(result));
    }
  };
  void* const none = nullptr;
  void* state = nullptr;
  const auto destroy = runtime.function<int(void*)>("hipLinkDestroy");
  call("hipLinkCreate", 0U, none, none, &state);
  const std::unique_ptr<void, int (*)(void*)> owner(state, destroy);
  int index = 0;
  for (const std::string_view input : link_inputs(source, kernel)) {
    const std::string name = fmt::format("input{}.spv", index++);
    call("hipLinkAddData", state, spirv, input.data(), input.size(), name.c_str(), 0U, none, none);
  }
  char* code = nullptr;
  std::size_t bytes = 0;
  call("hipLinkComplete", state, &code, &bytes);
  return {code, bytes};
}

}  // namespace skipper::gpu
