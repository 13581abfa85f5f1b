#pragma once

#include <Python.h>
#include <unistd.h>

namespace skipper::python {

/// While it lives, other Python threads run.
class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;

  /// Before 3.14, Python ends a daemon thread that asks for the GIL during exit, by unwinding its stack. That would
  /// abort the process at the first noexcept frame, so the thread sleeps here until the process ends.
  ~ReleasedGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      while (true) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace skipper::python
