// The things that can be timed on a problem.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/system.hpp"
#include "input/case.hpp"
#include "skipper/plan.hpp"

namespace skipper::tools {

/// Device buffers laid out as projection.hpp describes. An in-place problem is given the same one twice.
struct Buffers {
  std::byte* input;
  std::byte* output;
  void* stream;
  /// The windows and the spectrum that go with the input.
  Options operands{};
  /// What those defer, and the memory that holds it.
  Execution deferred{};
  Allocation deferred_memory{};

  /// Sets those three.
  [[nodiscard]] Buffers with_operands(const Case& test) &&;
};

/// One library's plan for one problem on fixed buffers. The makers below throw Cause::unsupported if it has none,
/// and ours throw as check_kernels() does.
struct Contender {
  /// Enqueues one transform.
  std::function<void(std::byte* work)> run{};
  std::size_t work_bytes = 0;
  /// The interface that it goes through.
  std::string route{};
  /// False where the library leaves the result undefined for random input.
  bool checkable = true;
  /// From check_kernels().
  std::string remark{};
};

using MakeContender = std::function<Contender(const Problem&, const Buffers&)>;

/// Through the C++ interface. An automatic plan has waited for its specialised kernels.
Contender native_contender(const Problem& problem, const Buffers& buffers, Planning planning = Planning::automatic);

/// An automatic plan as a program gets it, on whichever kernels that is.
Contender unchecked_contender(const Problem& problem, const Buffers& buffers);

/// Through the C++ interface, with `tuning` in place of what the tuning file says.
Contender tuned_contender(const Problem& problem, const Buffers& buffers, const Tuning& tuning);

/// A Hann window over the last axis of the input.
std::vector<float> hann_window(const Problem& problem);

/// Through the C++ interface, with a load callback that multiplies by hann_window().
Contender windowed_contender(const Problem& problem, const Buffers& buffers);

/// Whether hipFFT can express the problem.
bool suits_hipfft(const Problem& problem);

/// Through our libhipfft if that can express the problem, and otherwise the C++ interface.
Contender hipfft_contender(const Problem& problem, const Buffers& buffers);

struct Peer {
  std::string name;
  /// Empty if the library is absent.
  MakeContender make;
  /// The version, or how to get the library.
  std::string note;
};

Peer cufft_peer();
Peer rocfft_peer();
Peer fftw_peer();
Peer ducc_peer();
Peer mkl_peer();

}  // namespace skipper::tools
