// The memory and the callbacks of one case.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/fftw.hpp"
#include "base/operands.hpp"

namespace skipper::tools {

/// What the transform of `test` sees, after the load callback. Without that or overlapping elements, it depends on
/// the kind, the stored lengths and the kind of samples alone, and a smaller batch sees the start of a larger one's.
Values input_values(const Case& test);

/// All arrays of a case in one block, between guard zones, with NaN in every gap and in all that is yet to be written.
/// Its callbacks multiply by a factor that depends on the offset, and count their calls.
class Rig {
 public:
  struct Arguments {
    Arrays<const void> input;
    Arrays<void> output;
    Execution execution;
  };

  explicit Rig(const Case& test);

  /// The windows, the spectrum and the callbacks, for the automatic back end. The callbacks refer to this rig.
  [[nodiscard]] Options options();

  /// Adds the work memory and returns the block as it is before the transform.
  const std::vector<std::byte>& prepare(std::size_t work_bytes);
  [[nodiscard]] const std::vector<std::byte>& before() const { return before_; }

  /// The arguments for a copy of the block at `base`.
  Arguments arguments(std::byte* base);

  /// From the block after the transform, with the store callback's factor taken out.
  [[nodiscard]] Values output_values(const std::vector<std::byte>& after) const;

  /// Whether two blocks differ after the transform, outside the work memory.
  [[nodiscard]] bool differ(const std::vector<std::byte>& one, std::vector<std::byte> other) const;

  /// What changed that must not, or what was called too often or too seldom; empty if nothing.
  [[nodiscard]] std::string find_damage(std::vector<std::byte> after) const;

 private:
  struct Region {
    std::string name;
    /// Where the pointer that the plan gets lies in the block, and where the region's guard zone ends.
    std::size_t pointer;
    std::size_t end;
  };

  /// One side. Its members are places in the block.
  struct Place {
    Array array;
    int scalar_bytes;
    std::size_t data = 0;
    std::size_t imaginary = 0;
    /// One byte for each offset; 0 if calls are not counted.
    std::size_t calls = 0;
  };

  std::size_t add_region(const std::string& name, int64_t begin, int64_t end, int alignment);
  /// Where the real (0) or imaginary (1) part of an element lies.
  [[nodiscard]] std::size_t locate(const Place& place, int64_t offset, int part) const;
  [[nodiscard]] std::string callback_statements(Side side) const;

  Case test_;
  Place input_;
  Place output_;
  DeferredValues deferred_{test_};
  std::size_t deferred_place_ = 0;
  std::size_t work_ = 0;
  std::size_t work_bytes_ = 0;
  std::vector<Region> regions_;
  std::vector<std::byte> before_;
  std::byte* base_ = nullptr;
};

}  // namespace skipper::tools
