// Handles, device arrays and checked runs, for tests of the C interfaces.
#pragma once

#include <gtest/gtest.h>
#include <hip/hip_runtime.h>
#include <hipfft/hipfftXt.h>
#include <rocfft/rocfft.h>

#include <complex>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "support/fresh_process.hpp"
#include "support/support.hpp"
#include "verify/rig.hpp"

/// Success is 0 in all three interfaces.
#define ASSERT_OK(call) ASSERT_EQ(call, 0) << skipper_last_error()
#define EXPECT_OK(call) EXPECT_EQ(call, 0) << skipper_last_error()

namespace skipper::test {

using testing::AssertionResult;
using Complex = std::complex<float>;
using DoubleComplex = std::complex<double>;

Backend backend();
bool is_emulated();
/// The emulator again, but behind a driver of tests/fakes.
inline bool is_fake() { return std::getenv("FAKE_GPU_RUNS") != nullptr; }
inline bool is_real_gpu() { return backend() != Backend::cpu && !is_emulated() && !is_fake(); }

/// How many kernels have been compiled, by the run-time compiler or for the emulator.
std::size_t compilations();

inline void on_another_thread(const std::function<void()>& body) { std::thread(body).join(); }

/// Whether a call gave `expected`, and skipper_last_error() has `words` in it.
AssertionResult gives(int expected, int status, std::string_view words = "");

/// Holds a handle of one of the C interfaces. `&handle` is the place for a function to create it in.
template <class Handle, auto destroy>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Owned() {
    if (handle_) {
      EXPECT_OK(destroy(handle_));
    }
  }
  operator Handle() const { return handle_; }
  Handle* operator&() { return &handle_; }

 private:
  Handle handle_ = nullptr;
};

using RocfftPlan = Owned<rocfft_plan, rocfft_plan_destroy>;
using Description = Owned<rocfft_plan_description, rocfft_plan_description_destroy>;
using Info = Owned<rocfft_execution_info, rocfft_execution_info_destroy>;
using Handle = Owned<hipfftHandle, hipfftDestroy>;
using Stream = Owned<hipStream_t, hipStreamDestroy>;

Description new_description();
Info new_info(hipStream_t stream = nullptr);
Handle new_handle();
Stream new_stream();

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) { EXPECT_OK(hipMalloc(&memory_, size * sizeof(T))); }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    EXPECT_OK(hipMemcpy(memory_, values.data(), size_ * sizeof(T), hipMemcpyHostToDevice));
  }
  DeviceArray(std::size_t size, T value) : DeviceArray(std::vector<T>(size, value)) {}

  [[nodiscard]] T* data() const { return memory_; }

  /// Waits for the device first.
  [[nodiscard]] std::vector<T> read() const { return read(0, size_); }
  [[nodiscard]] std::vector<T> read(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    EXPECT_OK(hipDeviceSynchronize());
    EXPECT_OK(hipMemcpy(values.data(), data() + first, count * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t size_;
  Owned<T*, hipFree> memory_;
};

template <class T>
AssertionResult are_near(const std::vector<T>& values, const std::vector<T>& expected, double tolerance) {
  if (values.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::abs(values[i] - expected[i]) <= tolerance) continue;
    return testing::AssertionFailure() << "value " << i << " is " << values[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

/// The spectrum of a constant.
template <class T>
std::vector<T> spike(std::size_t size, T height) {
  std::vector<T> values{height};
  values.resize(size);
  return values;
}

/// Random input on the device, between guard zones, for the case that `skipper verify` would read from `text`.
/// The text says what a plan is expected to do; the test makes that plan through a C interface.
class Trial {
 public:
  explicit Trial(const std::string& text);

  [[nodiscard]] const Problem& problem() const { return case_.problem; }
  /// As rocfft_execute takes them.
  void** input() { return input_; }
  void** output() { return output_; }
  /// Where the case's callbacks count their calls.
  void** load_data() { return &load_data_; }
  void** store_data() { return &store_data_; }

  rocfft_status execute(rocfft_plan plan, rocfft_execution_info info = nullptr);
  /// Through the function for the case's type.
  hipfftResult execute(hipfftHandle plan);

  /// Whether the output is the DFT within the promised error, and nothing else has changed.
  [[nodiscard]] AssertionResult is_right() const;
  [[nodiscard]] bool is_untouched() const { return memory_.read() == before_; }

 private:
  tools::Case case_;
  tools::Rig rig_;
  const std::vector<std::byte>& before_;
  DeviceArray<std::byte> memory_;
  void* input_[2];
  void* output_[2];
  void* load_data_;
  void* store_data_;
};

/// A plan with every stride, distance and offset of the case spelled out.
RocfftPlan rocfft_plan_for(const std::string& text, rocfft_plan_description description = new_description());

/// Whether executing succeeds and is right.
AssertionResult computes(rocfft_plan plan, const std::string& text, rocfft_execution_info info = nullptr);
AssertionResult computes(hipfftHandle plan, const std::string& text);
inline AssertionResult rocfft_computes(const std::string& text) { return computes(rocfft_plan_for(text), text); }

/// Captures what `enqueue` puts on `stream`, expects `nothing_has_run`, and launches it once.
void capture_and_launch(hipStream_t stream, const std::function<void()>& enqueue,
                        const std::function<bool()>& nothing_has_run);

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::string path(const std::string& name = "") const { return path_ + "/" + name; }
  /// Makes an environment variable name a file in the folder.
  void assign(const char* variable, const std::string& name) const { setenv(variable, path(name).c_str(), 1); }
  [[nodiscard]] std::string read(const std::string& name) const;

 private:
  std::string path_;
};

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

}  // namespace skipper::test
