#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skipper/callback.hpp"
#include "skipper/elements.hpp"
#include "skipper/problem.hpp"

namespace skipper {

/// `automatic` follows SKIPPER_BACKEND, and without it takes a GPU if there is one. Naming an absent one is an error.
enum class Backend { automatic, cpu, cuda, hip };

/// `specialised` compiles a plan's GPU kernels as it is made. `quick` compiles nothing: it uses the general kernels
/// built into the library. `automatic` follows SKIPPER_PLANNING. Without that, a plan starts on the general kernels
/// unless its own are cached, and those are compiled in the background once it has run a few times. All give the same
/// bits.
enum class Planning { automatic, specialised, quick };

/// How the spectrum of a convolution lies in memory. It is in natural order, as c2c or r2c would give it, and in the
/// precision of the arithmetic.
struct SpectrumLayout {
  /// In its own elements, for each axis and then each loop. A stride of 0 broadcasts it.
  /// Without any it is packed, and serves all the loops.
  std::vector<std::int64_t> strides{};
  bool real = false;
  /// Multiplies by its conjugate, which correlates.
  bool conjugated = false;
  /// Of the first of a complex convolution's two transforms. `inverse` goes back, multiplies, and goes forth.
  Direction direction = Direction::forward;
};

/// The operands that each execution gives, in place of the values in Options.
struct Deferred {
  std::optional<SpectrumLayout> spectrum{};
  /// Empty, or for each axis whether it has such a window.
  std::vector<bool> windows{};
  std::vector<bool> output_windows{};
};

struct Options {
  Backend backend = Backend::automatic;
  Planning planning = Planning::automatic;
  LoadCallback load{};
  StoreCallback store{};
  /// Empty, or for each axis either nothing or a factor for each element that the input stores along it.
  std::vector<std::vector<double>> windows{};
  /// What a convolution multiplies by: the forward transform of its filter, packed as c2c or r2c would give it.
  /// Either one of those, or one after another for each index of the first loop.
  std::vector<std::complex<double>> spectrum{};
  /// As `windows`, for the elements that the output stores.
  std::vector<std::vector<double>> output_windows{};
  Deferred deferred{};
};

/// One array, or the two of a planar side, in memory that the plan's device can reach. Scalar alignment is enough.
template <class Void>
struct Arrays {
  Void* data;
  Void* imaginary;

  Arrays(Void* data, Void* imaginary = nullptr) : data(data), imaginary(imaginary) {}
};

/// What may change from one execution to the next.
struct Execution {
  /// A cudaStream_t or hipStream_t. The CPU ignores it, and returns when the result is ready.
  void* stream = nullptr;
  /// At least Plan::work_bytes(). Without it, the plan takes work memory in stream order.
  void* work = nullptr;
  std::size_t work_bytes = 0;
  /// The `data` arguments of the callbacks.
  void* load_data = nullptr;
  void* store_data = nullptr;
  /// Function-pointer callbacks with rocFFT's signatures, for a side that has no callback in Options.
  void* load_function = nullptr;
  void* store_function = nullptr;
  /// What Options::deferred names, in memory that the device can reach, and in the precision of the arithmetic.
  /// The lists have a pointer for each axis, which is null where that has no deferred window.
  const void* spectrum = nullptr;
  std::vector<const void*> windows{};
  std::vector<const void*> output_windows{};
};

struct Tuning;
namespace internal {
class CachedPlan;
struct Counter;
struct Shortcuts;
struct Tuner;
}  // namespace internal

/// A problem made ready to run on the device that was current when the plan was made.
/// Its results never change. Copies share it, and any number of threads and streams may run it at once.
class SKIPPER_EXPORT Plan {
 public:
  explicit Plan(const Problem& problem, const Options& options = {});

  /// On a GPU this only enqueues work on the stream. An in-place plan needs the same arrays twice. Out of place,
  /// arrays that overlap may cost a copy. Throws unless each has the type of its side, and is long enough.
  void execute(Elements<const void> input, Elements<void> output, const Execution& execution = {}) const;
  void execute_in_place(Elements<void> data, const Execution& execution = {}) const;

  /// The same for pointers, whose type and size cannot be checked.
  void execute(Arrays<const void> input, Arrays<void> output, const Execution& execution = {}) const;
  void execute_in_place(Arrays<void> data, const Execution& execution = {}) const {
    execute({data.data, data.imaginary}, data, execution);
  }

  /// The same c2c plan in the opposite direction, sharing kernels and tables.
  [[nodiscard]] Plan reversed() const;
  /// A plan of inverse(problem()), on the same device. Throws if this one has windows or callbacks.
  [[nodiscard]] Plan inverse() const;

  [[nodiscard]] Problem problem() const;
  [[nodiscard]] Backend backend() const;
  /// `specialised` or `quick`, whichever kernels it would run on now.
  [[nodiscard]] Planning planning() const;
  /// Waits for the specialised kernels, if automatic planning has put them off. Returns planning(), which stays `quick`
  /// if that was asked for or they cannot be compiled; explain() then says why.
  Planning specialise() const;
  [[nodiscard]] std::size_t work_bytes() const;
  /// The passes, their kernels and the work memory, for people to read.
  [[nodiscard]] std::string explain() const;

 private:
  friend internal::CachedPlan;
  friend internal::Counter;
  friend internal::Shortcuts;
  friend internal::Tuner;
  Plan(const Problem& problem, const Options& options, const Tuning* tuning);

  struct State;
  std::shared_ptr<const State> state_;
  bool reversed_ = false;
};

/// Plan(problem, options).work_bytes(), with nothing compiled or allocated on the device.
SKIPPER_EXPORT std::size_t work_bytes(const Problem& problem, const Options& options = {});

}  // namespace skipper
