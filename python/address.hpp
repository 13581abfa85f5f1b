// Arrays as Python hands them over.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>

namespace skipper::python {

inline void* pointer(std::uintptr_t address) { return reinterpret_cast<void*>(address); }

/// The first element of an array, given by its address, or if it is in host memory through the buffer protocol.
class ArrayAddress {
 public:
  explicit ArrayAddress(nanobind::handle array) {
    if (PyLong_Check(array.ptr())) {
      view_.buf = pointer(nanobind::cast<std::uintptr_t>(array));
    } else if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_STRIDES) != 0) {
      throw nanobind::python_error();
    }
  }
  ArrayAddress(const ArrayAddress&) = delete;
  ~ArrayAddress() { PyBuffer_Release(&view_); }

  [[nodiscard]] void* data() const { return view_.buf; }

 private:
  Py_buffer view_{};
};

}  // namespace skipper::python
