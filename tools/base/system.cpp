#include "base/system.hpp"

#include <dlfcn.h>
#include <sched.h>

#include <atomic>
#include <future>
#include <vector>

#include "base/output.hpp"
#include "infra/fail.hpp"

namespace skipper::tools {

unsigned core_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void in_parallel(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work) {
  static thread_local bool is_worker = false;
  if (is_worker || threads == 1 || count == 1) {
    for (std::size_t index = 0; index < count; ++index) work(index);
    return;
  }
  Runtime& runtime = internal::runtime();
  const int device = runtime.current_device();
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    is_worker = true;
    try {
      runtime.select_device(device);
      for (std::size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> workers(std::min<std::size_t>(threads, count));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, drain);
  for (std::future<void>& worker : workers) worker.get();
}

void quietly(const std::function<void()>& release) {
  try {
    release();
  } catch (const Error& error) {
    write_diagnostic(fmt::format("While cleaning up: {}", error.what()));
  }
}

Allocation allocate(std::size_t bytes, Memory memory) {
  Runtime& runtime = internal::runtime();
  const auto release = [&runtime, memory](std::byte* pointer) { quietly([&] { runtime.release(pointer, memory); }); };
  return {static_cast<std::byte*>(runtime.allocate(std::max<std::size_t>(bytes, 1), memory)), release};
}

void copy_now(void* to, const void* from, std::size_t bytes) {
  Runtime& runtime = internal::runtime();
  runtime.copy(to, from, bytes, nullptr);
  runtime.synchronize_stream(nullptr);
}

std::string describe_device() {
  Runtime& runtime = internal::runtime();
  const DeviceInfo info = runtime.info(runtime.current_device());
  return fmt::format("{} ({})", info.name, info.architecture);
}

std::string describe_bytes(double bytes) {
  return bytes < 0x1p30 ? fmt::format("{:.1f} MiB", bytes / 0x1p20) : fmt::format("{:.1f} GiB", bytes / 0x1p30);
}

void Progress::advance() {
  if (++done_ >= total_ || silence_.seconds() < 5) return;
  write_diagnostic(fmt::format("{}: {} of {}", activity_, done_, total_));
  silence_ = {};
}

Library::Library(std::initializer_list<std::string> files) {
  for (const std::string& file : files) {
    if (handle_ == nullptr) handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  }
}

void* Library::symbol(const std::string& name) const {
  void* address = handle_ != nullptr ? dlsym(handle_, name.c_str()) : nullptr;
  if (address == nullptr) fail(Cause::unsupported, "the symbol {} was not found", name);
  return address;
}

}  // namespace skipper::tools
