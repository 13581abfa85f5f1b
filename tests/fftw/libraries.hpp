// libhipfftw and FFTW export the same names, so the tests link to neither, and open each privately.
#pragma once

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "hipfft/hipfftw.h"

namespace skipper::test {

template <class Real>
class Fftw {
 public:
  static constexpr bool single = std::is_same_v<Real, float>;
  using Plan = std::conditional_t<single, fftwf_plan, fftw_plan>;

  explicit Fftw(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }

  static Fftw ours() {
    return Fftw(std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/libhipfftw.so.0");
  }
  static Fftw theirs() { return Fftw(single ? "libfftw3f.so.3" : "libfftw3.so.3"); }

  template <class Single, class Double>
  [[nodiscard]] auto* find(const std::string& name, Single* /*type*/, Double* /*type*/) const {
    void* address = dlsym(handle_, ((single ? "fftwf_" : "fftw_") + name).c_str());
    if (address == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<std::conditional_t<single, Single, Double>*>(address);
  }

 private:
  void* handle_;
};

/// An address, as whichever kind of array a function takes.
struct AnyArray {
  void* address;

  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

}  // namespace skipper::test

/// The function fftw_<name> or fftwf_<name> of a library, with the type that our header gives it.
#define FFTW(library, name) (library).find(#name, decltype(&fftwf_##name){}, decltype(&fftw_##name){})
