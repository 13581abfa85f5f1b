// Memory of the device that plans run on: a GPU's if there is one, and otherwise the host's.
#pragma once

#include <hip/hip_runtime_api.h>

#include <memory>
#include <stdexcept>
#include <vector>

template <class Value>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t count) : count_(count) {
    void* data = nullptr;
    check(hipMalloc(&data, count * sizeof(Value)));
    data_.reset(data, hipFree);
  }

  explicit DeviceArray(const std::vector<Value>& values) : DeviceArray(values.size()) {
    check(hipMemcpy(data(), values.data(), count_ * sizeof(Value), hipMemcpyHostToDevice));
  }

  [[nodiscard]] void* data() const { return data_.get(); }

  /// Waits for the work on the default stream.
  [[nodiscard]] std::vector<Value> to_host() const {
    std::vector<Value> values(count_);
    check(hipMemcpy(values.data(), data(), count_ * sizeof(Value), hipMemcpyDeviceToHost));
    return values;
  }

 private:
  static void check(hipError_t status) {
    if (status != hipSuccess) throw std::runtime_error(hipGetErrorString(status));
  }

  std::size_t count_;
  std::shared_ptr<void> data_;
};
