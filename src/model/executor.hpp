#pragma once

#include <complex>
#include <cstddef>
#include <functional>
#include <vector>

#include "model/schedule.hpp"
#include "skipper/plan.hpp"

namespace skipper {

/// The arguments of one execution, already checked. A side that is not planar has a null `imaginary`.
struct Call {
  Arrays<void> input{nullptr};
  Arrays<void> output{nullptr};
  /// Schedule::work_bytes of it, with at least scalar alignment.
  void* work = nullptr;
  void* stream = nullptr;
  /// Runs every pass in the opposite direction.
  bool reversed = false;
  void* load_data = nullptr;
  void* store_data = nullptr;
  /// The deferred operands. The spectrum is aligned for its elements, and the windows are by Side and axis.
  const void* spectrum = nullptr;
  std::array<const void* const*, 2> windows{};

  /// Null unless the access has a deferred one.
  [[nodiscard]] const void* window(const Access& access) const {
    const Window* window = deferred_window(access);
    return window != nullptr ? windows[static_cast<int>(window->side)][window->axis] : nullptr;
  }

  /// Where the element with all indices 0 has its real and imaginary part.
  [[nodiscard]] Arrays<void> origin(const Access& access) const {
    const Arrays<void> arrays = access.buffer == Buffer::input    ? input
                                : access.buffer == Buffer::output ? output
                                                                  : work;
    const auto at = [&](void* array, int64_t scalars) {
      return static_cast<std::byte*>(array) + (access.offset + scalars) * scalar_bytes(access.precision);
    };
    return {at(arrays.data, 0),
            access.imaginary_offset ? at(arrays.data, *access.imaginary_offset) : at(arrays.imaginary, 0)};
  }

  [[nodiscard]] bool is_inverse(const Pass& pass) const { return (pass.direction == Direction::inverse) != reversed; }
};

/// Computes the entries of a table, for an executor to narrow and keep.
using TableSource = std::function<std::vector<std::complex<double>>(const Table&)>;

/// An execution on two arrays that are not planar. It has no checks, and uses the calling thread and its memory.
using Shortcut = std::function<void(const void* input, void* output)>;

/// A schedule made ready for one device. Its results never change, and many threads may run it at once.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual void run(const Call& call) const = 0;
  /// Only small plans on the CPU have one. It gives what run() gives, for as long as the executor lives.
  [[nodiscard]] virtual Shortcut shortcut(bool /*reversed*/) const { return {}; }
  /// The memory of its tables and kernels, some of which other plans may share.
  [[nodiscard]] virtual std::size_t bytes() const = 0;

  /// Whether a GPU's general kernels would run it now, and why; the reason is empty if not.
  [[nodiscard]] virtual bool is_general() const { return false; }
  [[nodiscard]] virtual std::string general_reason() const { return {}; }
  /// As Plan::specialise().
  virtual void specialise() const {}
};

}  // namespace skipper
