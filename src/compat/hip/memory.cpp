#include <map>
#include <optional>

#include "compat/hip/calls.hpp"
#include "compat/residence.hpp"
#include "infra/fork.hpp"

using namespace skipper;
using namespace skipper::compat;

namespace {

struct Region {
  const char* begin;
  size_t bytes;
  Memory memory;
  int device;
  /// It is the program's own memory, which hipHostRegister has pinned.
  bool is_registered = false;
};

/// What these calls have allocated or registered. The CPU has no driver that could be asked.
class Regions {
 public:
  static Regions& all() {
    return lasting([] { return Regions(); });
  }

  void add(const Region& region) {
    const std::lock_guard lock(mutex_);
    by_end_.insert_or_assign(region.begin + region.bytes, region);
  }

  /// The first that has any of those bytes.
  std::optional<Region> find(const void* pointer, size_t bytes = 1) {
    const std::lock_guard lock(mutex_);
    const auto next = by_end_.upper_bound(pointer);
    if (next == by_end_.end() || next->second.begin >= static_cast<const char*>(pointer) + bytes) return std::nullopt;
    return next->second;
  }

  std::optional<Region> remove(const void* begin, bool is_registered) {
    const std::lock_guard lock(mutex_);
    const auto next = by_end_.upper_bound(begin);
    if (next == by_end_.end() || next->second.begin != begin || next->second.is_registered != is_registered)
      return std::nullopt;
    return by_end_.extract(next).mapped();
  }

 private:
  Mutex mutex_;
  std::map<const void*, Region> by_end_;
};

template <class Make>
hipError_t allocate(void** pointer, size_t bytes, Memory memory, const Make& make) {
  return store_new(pointer, [&](Runtime& runtime) -> void* {
    if (bytes == 0) return nullptr;
    void* const made = make(runtime);
    Regions::all().add({static_cast<char*>(made), bytes, memory, runtime.current_device()});
    return made;
  });
}

hipError_t allocate(void** pointer, size_t bytes, Memory memory) {
  return allocate(pointer, bytes, memory, [&](Runtime& runtime) { return runtime.allocate(bytes, memory); });
}

/// Returns its kind. On a GPU, an unknown pointer may be from the vendor's own runtime, and its driver judges it.
Memory forget(Runtime& runtime, void* pointer, Memory presumed) {
  if (const auto region = Regions::all().remove(pointer, false)) return region->memory;
  if (runtime.backend() == Backend::cpu) refuse(hipErrorInvalidValue, "{} is not allocated, or no longer", pointer);
  return presumed;
}

hipError_t release(void* pointer, Memory memory) {
  return with_runtime([&](Runtime& runtime) {
    if (pointer) runtime.release(pointer, forget(runtime, pointer, memory));
  });
}

std::optional<Region> region_of(const void* pointer) {
  notice_gpu_runtimes();
  const Residence residence = residence_of(pointer);
  if (residence.backend == Backend::cpu) return Regions::all().find(pointer);
  return Region{nullptr, 0, residence.host_accessible ? Memory::managed : Memory::device, residence.device};
}

/// Whether there is anything to copy.
bool check_copy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  if (static_cast<unsigned>(kind) > hipMemcpyDefault) {
    refuse(hipErrorInvalidMemcpyDirection, "{} is not a hipMemcpyKind", static_cast<int>(kind));
  }
  if (bytes != 0 && (!to || !from)) refuse(hipErrorInvalidValue, "a copy's pointer is null, or outside its symbol");
  return bytes != 0;
}

void* inside(const void* symbol, size_t offset) {
  return symbol ? static_cast<char*>(const_cast<void*>(symbol)) + offset : nullptr;
}

}  // namespace

hipError_t hipMalloc(void** pointer, size_t bytes) { return allocate(pointer, bytes, Memory::device); }
hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned /*flags*/) {
  return allocate(pointer, bytes, Memory::managed);
}
hipError_t hipFree(void* pointer) { return release(pointer, Memory::device); }
hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return allocate(pointer, bytes, Memory::pinned_host);
}
hipError_t hipHostFree(void* pointer) { return release(pointer, Memory::pinned_host); }

hipError_t hipMallocAsync(void** pointer, size_t bytes, hipStream_t stream) {
  return allocate(pointer, bytes, Memory::device, [&](Runtime& runtime) { return runtime.allocate_on(stream, bytes); });
}

hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) {
    if (!pointer) return;
    forget(runtime, pointer, Memory::device);
    runtime.release_on(stream, pointer);
  });
}

hipError_t hipHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
  return with_runtime([&](Runtime& runtime) {
    if (!pointer || bytes == 0) refuse(hipErrorInvalidValue, "the memory to register is null or empty");
    if (const auto known = Regions::all().find(pointer, bytes); known && known->memory == Memory::pinned_host)
      refuse(hipErrorHostMemoryAlreadyRegistered, "some of the memory at {} is pinned already", pointer);
    runtime.pin(pointer, bytes);
    Regions::all().add({static_cast<char*>(pointer), bytes, Memory::pinned_host, runtime.current_device(), true});
  });
}

hipError_t hipHostUnregister(void* pointer) {
  return with_runtime([&](Runtime& runtime) {
    if (!Regions::all().remove(pointer, true)) refuse(hipErrorHostMemoryNotRegistered, "{} is not registered", pointer);
    runtime.unpin(pointer);
  });
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return with_runtime([&](Runtime& /*runtime*/) {
    hipPointerAttribute_t& result = required(attributes, "attributes") = {};
    result.device = hipInvalidDeviceId;
    const std::optional<Region> region = region_of(pointer);
    if (!region) return;
    result.isManaged = region->memory == Memory::managed;
    result.type = result.isManaged                   ? hipMemoryTypeManaged
                  : region->memory == Memory::device ? hipMemoryTypeDevice
                                                     : hipMemoryTypeHost;
    result.device = region->device;
    result.devicePointer = const_cast<void*>(pointer);
    if (result.type != hipMemoryTypeDevice) result.hostPointer = result.devicePointer;
  });
}

hipError_t hipMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return with_runtime([&](Runtime& runtime) {
    if (free_bytes) *free_bytes = runtime.free_bytes();
    if (total_bytes) *total_bytes = runtime.info(runtime.current_device()).memory_bytes;
  });
}

hipError_t hipMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) {
    if (bytes != 0) runtime.fill(&required(static_cast<char*>(to), "the pointer to fill"), value, bytes, stream);
  });
}

hipError_t hipMemset(void* to, int value, size_t bytes) {
  const hipError_t error = hipMemsetAsync(to, value, bytes, nullptr);
  return error != hipSuccess ? error : hipStreamSynchronize(nullptr);
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) {
    if (check_copy(to, from, bytes, kind)) runtime.copy(to, from, bytes, stream);
  });
}

hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  const hipError_t error = hipMemcpyAsync(to, from, bytes, kind, nullptr);
  return error != hipSuccess ? error : hipStreamSynchronize(nullptr);
}

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t row_bytes,
                            size_t rows, hipMemcpyKind kind, hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) {
    if (!check_copy(to, from, rows != 0 ? row_bytes : 0, kind)) return;
    if (row_bytes > std::min(to_pitch, from_pitch)) refuse(hipErrorInvalidValue, "a row is longer than its pitch");
    runtime.copy_rows(to, to_pitch, from, from_pitch, row_bytes, rows, stream);
  });
}

hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t row_bytes, size_t rows,
                       hipMemcpyKind kind) {
  const hipError_t error = hipMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, kind, nullptr);
  return error != hipSuccess ? error : hipStreamSynchronize(nullptr);
}

hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return hipMemcpy(to, inside(symbol, offset), bytes, kind);
}

hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return hipMemcpy(inside(symbol, offset), from, bytes, kind);
}
