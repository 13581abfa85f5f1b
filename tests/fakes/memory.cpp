// Memory. While kernels run, a device's own is mapped only for its kernels, and for the copies that name it.
#include <algorithm>
#include <cstring>
#include <vector>

#include "emulator/guarded.hpp"
#include "fakes/driver.hpp"

namespace skipper::fake {
namespace {

constexpr std::size_t alignment = 256;

struct Allocation : Owned {
  std::size_t bytes = 0;
  Memory memory = Memory::device;
  /// Null for the program's own memory, which it has pinned.
  std::unique_ptr<emulator::GuardedPages> pages;

  void let_reach(bool reaches) const {
    if (runs_kernels() && memory == Memory::device) pages->protect(reaches ? PROT_READ | PROT_WRITE : PROT_NONE);
  }
};

struct Pool {
  int device;
};

std::map<const void*, Allocation, std::greater<>>& allocations() {
  static auto& by_address = *new std::map<const void*, Allocation, std::greater<>>;
  return by_address;
}

/// Null for ordinary host memory.
const Allocation* holding(const void* pointer, std::size_t bytes = 1) {
  const auto found = allocations().lower_bound(pointer);
  if (found == allocations().end()) return nullptr;
  const std::size_t offset = static_cast<const char*>(pointer) - static_cast<const char*>(found->first);
  if (offset >= found->second.bytes) return nullptr;
  require(bytes <= found->second.bytes - offset, "a copy or a fill must stay inside its allocation");
  return &found->second;
}

const Allocation& starting_at(const void* pointer) {
  if (!allocations().contains(pointer) || !allocations().at(pointer).pages) throw invalid_value;
  return allocations().at(pointer);
}

void* map_memory(std::size_t bytes, Memory memory) {
  take_memory();
  if (bytes > static_cast<std::size_t>(state().memory_bytes - state().allocated_bytes)) throw out_of_memory;
  Allocation made;
  made.bytes = bytes;
  made.memory = memory;
  made.pages = std::make_unique<emulator::GuardedPages>(bytes);
  void* const pointer = made.pages->last(bytes, alignment);
  if (runs_kernels()) std::memset(pointer, emulator::poison, bytes);
  made.let_reach(false);
  ++state().allocations;
  state().allocated_bytes += static_cast<long>(bytes);
  allocations().emplace(pointer, std::move(made));
  return pointer;
}

void unmap_memory(void* pointer) {
  state().allocated_bytes -= static_cast<long>(starting_at(pointer).bytes);
  --state().allocations;
  allocations().erase(pointer);
}

void reaching(const std::vector<const Allocation*>& wanted, const Work& work) {
  for (const bool reaches : {true, false}) {
    for (const Allocation* allocation : wanted) {
      if (allocation) allocation->let_reach(reaches);
    }
    if (reaches) work();
  }
}

/// The host's memory belongs to none.
void check_device(std::initializer_list<const Allocation*> ends) {
  const auto is_on_device = [](const Allocation* end) { return end && end->memory == Memory::device; };
  const auto is_here = [&](const Allocation* end) {
    return is_on_device(end) && end->context().device == current().device;
  };
  require(std::ranges::none_of(ends, is_on_device) || std::ranges::any_of(ends, is_here),
          "a copy or a fill must have an end on the device of its stream");
}

}  // namespace

void* allocate(std::size_t bytes, Memory memory) {
  check_beside_capture();
  return map_memory(bytes, memory);
}

void release(void* pointer, bool is_pinned) {
  check_beside_capture();
  if ((starting_at(pointer).memory == Memory::pinned_host) != is_pinned) throw invalid_value;
  finish(starting_at(pointer).context());
  unmap_memory(pointer);
}

void* allocate_on(void* stream, std::size_t bytes, void* pool) {
  if (pool) check_pool(pool);
  enqueue(stream, [] {});
  ++state().pool_allocations;
  if (capture_of(stream).first) ++state().allocation_nodes;
  return map_memory(bytes, Memory::device);
}

void release_on(void* stream, void* pointer) {
  check_device({&starting_at(pointer)});
  enqueue(stream, [pointer] { unmap_memory(pointer); });
}

void* create_pool(int device) {
  check_beside_capture();
  take_memory();
  return Handles<Pool>::add(std::make_shared<Pool>(Pool{checked_device(device)}));
}

void check_pool(void* pool) {
  require(Handles<Pool>::at(pool)->device == current().device, "a pool serves its own device");
}

void pin(void* pointer, std::size_t bytes) {
  require(!holding(pointer), "memory is pinned only once");
  Allocation& pinned = allocations()[pointer];
  pinned.bytes = bytes;
  pinned.memory = Memory::pinned_host;
}

void unpin(void* pointer) {
  require(allocations().contains(pointer) && !allocations().at(pointer).pages, "only pinned memory is unpinned");
  finish(current());
  allocations().erase(pointer);
}

std::optional<Place> place_of(const void* pointer) {
  if (const Allocation* found = holding(pointer)) return Place{found->memory, found->context().device};
  // Where nothing runs, tests need not allocate their arrays.
  return runs_kernels() ? std::nullopt : std::optional(Place{Memory::device, device_count - 1});
}

void copy_now(void* to, const void* from, std::size_t bytes) {
  reaching({holding(to, bytes), holding(from, bytes)}, [&] { std::memmove(to, from, bytes); });
}

void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
               std::size_t rows, void* stream) {
  if (row_bytes > std::min(to_pitch, from_pitch)) throw invalid_value;
  const std::size_t to_bytes = (rows - 1) * to_pitch + row_bytes;
  const std::size_t from_bytes = (rows - 1) * from_pitch + row_bytes;
  check_device({holding(to, to_bytes), holding(from, from_bytes)});
  // Memory that is not pinned is read or written before the call returns.
  const bool is_captured = capture_of(stream).first != nullptr;
  const auto* source = static_cast<const char*>(from);
  std::shared_ptr<const std::string> staged;
  if (!holding(from) && !is_captured) source = (staged = std::make_shared<std::string>(source, from_bytes))->data();
  enqueue(stream, [=, keep = staged] {
    reaching({holding(to), holding(source)}, [&] {
      for (std::size_t row = 0; row < rows; ++row)
        std::memmove(static_cast<char*>(to) + row * to_pitch, source + row * from_pitch, row_bytes);
    });
  });
  if (!holding(to) && !is_captured) synchronize_stream(stream);
}

void fill(void* to, unsigned char value, std::size_t bytes, void* stream) {
  require(holding(to, bytes) || !runs_kernels(), "the memory to fill must be the driver's");
  check_device({holding(to)});
  enqueue(stream, [=] { reaching({holding(to)}, [&] { std::memset(to, value, bytes); }); });
}

void on_device(int device, const Work& work) {
  std::vector<const Allocation*> own;
  for (const auto& [pointer, allocation] : allocations()) {
    if (allocation.context().device == device) own.push_back(&allocation);
  }
  reaching(own, work);
}

}  // namespace skipper::fake
