// Small kernels, and the means to run them on any Runtime.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "gpu/device/device.hpp"
#include "skipper/error.hpp"

namespace skipper::test {

/// A kernel whose `body` sees `input` and `output`, `shared` memory, `thread`, `threads`, `block` and global `index`.
inline gpu::KernelSource sample(const std::string& body, const std::string& preamble = "") {
  return {"sample", R"(#include "kernel/portability.hpp"
using namespace skipper;
using namespace skipper::kernel;
struct Arguments { const float* input; float* output; };
)" + preamble + R"(
SKIPPER_KERNEL(256, 1) sample(SKIPPER_ARGUMENTS Arguments arguments) {
  const float* input = arguments.input;
  float* output = arguments.output;
  float* shared = static_cast<float*>(shared_memory());
  const unsigned thread = thread_index(), threads = thread_count(), block = block_index();
  const unsigned index = block * threads + thread;
)" + body + "\n}\n"};
}

/// A different kernel for each number.
inline gpu::KernelSource adding(int number) {
  return sample("output[index] = input[index] + " + std::to_string(number) + ";");
}

inline std::shared_ptr<gpu::Device> device_of(Runtime& runtime) {
  return std::static_pointer_cast<gpu::Device>(runtime.device());
}

inline std::shared_ptr<const gpu::Kernel> kernel_for(Runtime& runtime, const gpu::KernelSource& source) {
  return device_of(runtime)->kernels({&source, 1}).front();
}

inline void launch(const gpu::Kernel& kernel, const gpu::Launch& shape, const void* input, void* output) {
  const void* arguments[] = {input, output};
  kernel.launch(shape, std::as_bytes(std::span(arguments)));
}

inline std::vector<float> counting(std::size_t count, float first = 0) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline std::vector<std::byte> bytes_of(const std::vector<float>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

inline std::vector<float> download(Runtime& runtime, const void* memory, std::size_t count, void* stream = nullptr) {
  std::vector<float> values(count);
  runtime.copy(values.data(), memory, count * sizeof(float), stream);
  runtime.synchronize_stream(stream);
  return values;
}

/// The output of a sample whose input counts up from 0, with one value a thread.
inline std::vector<float> run(Runtime& runtime, const gpu::KernelSource& source, const gpu::Launch& shape) {
  const std::size_t count = std::size_t{shape.blocks} * shape.threads;
  const auto device = device_of(runtime);
  const auto input = device->constants("counting " + std::to_string(count), [&] { return bytes_of(counting(count)); });
  const auto kernel = kernel_for(runtime, source);
  const auto output = device->scratch(count * sizeof(float), shape.stream);
  launch(*kernel, shape, input.get(), output.get());
  return download(runtime, output.get(), count, shape.stream);
}

/// Whether `action` throws an Error of that cause whose message has `words` in it.
template <class Action>
testing::AssertionResult fails(Cause cause, const std::string& words, const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    if (error.cause() == cause && std::string(error.what()).find(words) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "cause " << static_cast<int>(error.cause()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// Sets an environment variable, or with null removes it, while it lives.
class Setting {
 public:
  Setting(const char* name, const char* value) : name_(name) {
    if (const char* previous = std::getenv(name)) previous_ = previous;
    put(value);
  }
  Setting(const Setting&) = delete;
  ~Setting() { put(previous_ ? previous_->c_str() : nullptr); }

 private:
  void put(const char* value) const { value ? setenv(name_, value, 1) : unsetenv(name_); }

  const char* name_;
  std::optional<std::string> previous_;
};

}  // namespace skipper::test
