// cuFFT and hipFFT, whose Xt calls differ only in their prefix and in the type of the handle.
#include <dlfcn.h>

#include <array>
#include <filesystem>
#include <optional>

#include "base/sizes.hpp"
#include "bench/contender.hpp"
#include "infra/fail.hpp"

namespace skipper::tools {
namespace {

using Integer = long long;

/// One side in the terms of an advanced data layout.
struct Embedding {
  std::vector<Integer> embed;
  Integer stride;
  Integer distance;
};

std::optional<Embedding> embedding_of(const Problem& problem, Side side) {
  const Array array = array_of(problem, side);
  const std::size_t rank = problem.axes.size();
  if (rank > 3 || problem.loops.size() > 1 || array.planar || array.offset != 0 || problem.scale != 1 ||
      std::ranges::any_of(array.extents, [](const Extent& extent) { return extent.stride < 1; })) {
    return std::nullopt;
  }
  Embedding embedding{{array.extents[0].length},
                      array.extents[rank - 1].stride,
                      problem.loops.empty() ? array.end() : array.extents[rank].stride};
  for (std::size_t axis = 1; axis < rank; ++axis) {
    const auto [embed, remainder] = std::div(array.extents[axis - 1].stride, array.extents[axis].stride);
    if (remainder != 0 || embed < array.extents[axis].length) return std::nullopt;
    embedding.embed.push_back(embed);
  }
  return embedding;
}

bool is_expressible(const Problem& problem) {
  return is_basic(problem) && embedding_of(problem, Side::input) && embedding_of(problem, Side::output);
}

/// A cudaDataType, or the hipDataType of the same number.
int data_type(Precision precision, bool real) {
  return std::array{2, 0, 1}[static_cast<int>(precision)] + (real ? 0 : 4);
}

template <class Handle>
Contender xt_contender(const Library& library, const std::string& prefix, const Problem& problem,
                       const Buffers& buffers) {
  if (!is_expressible(problem)) fail(Cause::unsupported, "it cannot express this problem");
  const auto check = [prefix](const char* name, int status) {
    if (status == 0) return;
    if (std::is_pointer_v<Handle>) fail(Cause::device, "{}{}: {}", prefix, name, skipper_last_error());
    fail(Cause::unsupported, "{}{} gave status {}", prefix, name, status);
  };
  const auto call = [&](const char* name, auto... arguments) {
    check(name, library.find<int(decltype(arguments)...)>(prefix + name)(arguments...));
  };

  Handle handle{};
  call("Create", &handle);
  const std::shared_ptr<void> owner(
      nullptr, [handle, destroy = library.find<int(Handle)>(prefix + "Destroy")](void*) { destroy(handle); });
  call("SetAutoAllocation", handle, 0);

  const std::vector<int64_t> lengths = lengths_of(problem);
  const Integer batch = product(problem.loops);
  const Problem rows = packed(problem.kind, problem.precision, lengths, batch, problem.placement);
  const bool is_packed = rows.axes == problem.axes && rows.loops == problem.loops;
  std::vector<Integer> sizes(lengths.begin(), lengths.end());
  Embedding input = *embedding_of(problem, Side::input);
  Embedding output = *embedding_of(problem, Side::output);
  Contender contender{.route = prefix};
  call("XtMakePlanMany", handle, static_cast<int>(sizes.size()), sizes.data(),     //
       is_packed ? nullptr : input.embed.data(), input.stride, input.distance,     //
       data_type(problem.precision, problem.kind == Kind::r2c),                    //
       is_packed ? nullptr : output.embed.data(), output.stride, output.distance,  //
       data_type(problem.precision, problem.kind == Kind::c2r), batch, &contender.work_bytes,
       data_type(problem.precision, false));
  call("SetStream", handle, buffers.stream);

  contender.run = [=, keep = owner, direction = is_inverse(problem) ? 1 : -1, attached = static_cast<void*>(nullptr),
                   set_work_area = library.find<int(Handle, void*)>(prefix + "SetWorkArea"),
                   execute = library.find<int(Handle, void*, void*, int)>(prefix + "XtExec")](void* work) mutable {
    if (work != attached) check("SetWorkArea", set_work_area(handle, attached = work));
    check("XtExec", execute(handle, buffers.input, buffers.output, direction));
  };
  return contender;
}

/// By its path, since the search path may lead to AMD's library of the same name.
std::string hipfft_beside_libskipper() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&skipper_last_error), &info);
  return std::filesystem::path(info.dli_fname).replace_filename("libhipfft.so.0");
}

}  // namespace

bool suits_hipfft(const Problem& problem) { return is_expressible(problem) && !problem.may_overwrite_input; }

Contender hipfft_contender(const Problem& problem, const Buffers& buffers) {
  static const Library library{hipfft_beside_libskipper()};
  // hipFFT does not say which kernels it got. This plan does, and while it holds them, hipFFT's plan shares them.
  Contender native = native_contender(problem, buffers);
  if (!library || !suits_hipfft(problem) || !buffers.operands.windows.empty() ||
      !buffers.operands.output_windows.empty() || buffers.deferred_memory)
    return native;
  Contender contender = xt_contender<void*>(library, "hipfft", problem, buffers);
  contender.remark = native.remark;
  return contender;
}

Peer cufft_peer() {
  const Library library{"libcufft.so.12", "libcufft.so.11", "libcufft.so", "/usr/local/cuda/lib64/libcufft.so"};
  if (!library) return {"cuFFT", {}, "libcufft.so was not found; it comes with the CUDA toolkit"};
  int version = 0;
  library.find<int(int*)>("cufftGetVersion")(&version);
  const auto make = [library](const Problem& problem, const Buffers& buffers) {
    Contender contender = xt_contender<int>(library, "cufft", problem, buffers);
    contender.checkable = problem.kind != Kind::c2r;
    return contender;
  };
  return {"cuFFT", make, fmt::format("version {}", version)};
}

}  // namespace skipper::tools
