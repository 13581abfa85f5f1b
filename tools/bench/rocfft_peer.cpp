// AMD's own rocFFT, which has the same file name as ours.
#include <rocfft/rocfft.h>

#include <array>

#include "base/sizes.hpp"
#include "bench/contender.hpp"
#include "infra/environment.hpp"

/// Calls a function of `library` with the types that our header gives it.
#define ROCFFT(name)                                                                       \
  [function = library.find<decltype(rocfft_##name)>("rocfft_" #name)](auto... arguments) { \
    if (const int status = function(arguments...))                                         \
        fail(Cause::unsupported, "rocfft_" #name " gave status {}", status);               \
  }

namespace skipper::tools {
namespace {

template <class Handle>
std::shared_ptr<Handle> owned(const Library& library, const char* destroyer, Handle* handle) {
  return {handle, library.find<rocfft_status(Handle*)>(destroyer)};
}

rocfft_array_type type_of(const Problem& problem, Side side) {
  if (is_real(problem.kind, side)) return rocfft_array_type_real;
  return problem.kind == Kind::c2c ? rocfft_array_type_complex_interleaved : rocfft_array_type_hermitian_interleaved;
}

std::shared_ptr<rocfft_plan_t> plan_of(const Library& library, const Problem& problem) {
  std::vector<size_t> lengths, input_strides, output_strides;
  for (const Axis& axis : problem.axes) {
    lengths.insert(lengths.begin(), axis.length);
    input_strides.insert(input_strides.begin(), axis.input_stride);
    output_strides.insert(output_strides.begin(), axis.output_stride);
  }
  const Axis batch = problem.loops.empty() ? Axis{} : problem.loops[0];
  rocfft_plan_description description = nullptr;
  ROCFFT(plan_description_create)(&description);
  const auto owner = owned(library, "rocfft_plan_description_destroy", description);
  ROCFFT(plan_description_set_data_layout)(description, type_of(problem, Side::input), type_of(problem, Side::output),
                                           nullptr, nullptr, lengths.size(), input_strides.data(), batch.input_stride,
                                           lengths.size(), output_strides.data(), batch.output_stride);

  constexpr std::array precisions{rocfft_precision_half, rocfft_precision_single, rocfft_precision_double};
  const auto type = static_cast<rocfft_transform_type>((problem.kind == Kind::c2c ? 0 : 2) + is_inverse(problem));
  rocfft_plan plan = nullptr;
  ROCFFT(plan_create)(&plan, is_in_place(problem) ? rocfft_placement_inplace : rocfft_placement_notinplace, type,
                      precisions[static_cast<int>(problem.precision)], lengths.size(), lengths.data(), batch.length,
                      description);
  return owned(library, "rocfft_plan_destroy", plan);
}

Contender rocfft_contender(const Library& library, const Problem& problem, const Buffers& buffers) {
  if (!suits_hipfft(problem)) fail(Cause::unsupported, "it is run only on what hipFFT can express");
  const auto plan = plan_of(library, problem);
  rocfft_execution_info handle = nullptr;
  ROCFFT(execution_info_create)(&handle);
  const auto info = owned(library, "rocfft_execution_info_destroy", handle);
  ROCFFT(execution_info_set_stream)(handle, buffers.stream);

  Contender contender{.route = "rocfft", .checkable = problem.kind != Kind::c2r};
  ROCFFT(plan_get_work_buffer_size)(plan.get(), &contender.work_bytes);
  contender.run = [=, bytes = contender.work_bytes, set_work = ROCFFT(execution_info_set_work_buffer),
                   execute = ROCFFT(execute)](void* work) {
    void* input = buffers.input;
    void* output = buffers.output;
    if (bytes > 0) set_work(info.get(), work, bytes);
    execute(plan.get(), &input, &output, info.get());
  };
  return contender;
}

}  // namespace

Peer rocfft_peer() {
  for (const std::string& folder : {setting("ROCM_PATH", "/opt/rocm") + "/lib/", std::string()}) {
    const Library library{folder + "librocfft.so.0"};
    std::array<char, 256> version{};
    if (library) ROCFFT(get_version_string)(version.data(), version.size());
    if (!library || std::string_view(version.data()).ends_with("skipper")) continue;
    ROCFFT(setup)();
    const std::shared_ptr<void> setup(
        nullptr, [cleanup = library.find<rocfft_status()>("rocfft_cleanup")](void*) { cleanup(); });
    const auto make = [library, setup](const Problem& problem, const Buffers& buffers) {
      return rocfft_contender(library, problem, buffers);
    };
    return {"rocFFT", make, fmt::format("version {}", version.data())};
  }
  return {"rocFFT", {}, "AMD's librocfft.so.0 was not found; set ROCM_PATH if it is not in /opt/rocm"};
}

}  // namespace skipper::tools
