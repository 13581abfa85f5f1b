#include "fakes/driver.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "gpu/device/cards.hpp"

namespace skipper::fake {
namespace {

std::mutex mutex;
thread_local bool in_call = false;

struct State final : test::FakeGpu {
  bool is_in_call() override { return in_call; }
  int current_device() override { return current_or_null() ? current_or_null()->device : -1; }
  int device_of(const void* pointer) override {
    std::optional<Place> place;
    call([&] { place = place_of(pointer); });
    return place && place->memory == Memory::device ? place->device : -1;
  }
  void copy_now(void* to, const void* from, std::size_t bytes) override {
    call([&] { fake::copy_now(to, from, bytes); });
  }
};

constinit State the_state;

void note_misuse(const char* rule) {
  ++the_state.misuses;
  std::fprintf(stderr, "The fake driver was misused: %s\n", rule);
  if (runs_kernels()) std::abort();
}

}  // namespace

test::FakeGpu& state() { return the_state; }

bool runs_kernels() {
  static const bool runs = std::getenv("FAKE_GPU_RUNS") != nullptr;
  return runs;
}

const Machine& machine() {
  static const Machine card = gpu::machine_for(architecture);
  return card;
}

InCall::InCall() { in_call = true; }
InCall::~InCall() { in_call = false; }

int call(const std::function<void()>& body) noexcept {
  if (in_call) return note_misuse("a user object's destructor may not call the driver"), illegal_state;
  const std::lock_guard lock(mutex);
  const InCall marked;
  the_state.has_started = true;
  try {
    return body(), 0;
  } catch (Status status) {
    return status;
  } catch (const std::exception& error) {
    return note_misuse(error.what()), invalid_value;
  }
}

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

void take_memory() {
  if (state().allocations_left == 0) throw out_of_memory;
  if (state().allocations_left > 0) --state().allocations_left;
}

Context& current() {
  Context* const context = current_or_null();
  require(context && context->id != 0, "the thread must have a living context");
  return *context;
}

int checked_device(int device) {
  if (device < 0 || device >= device_count) throw invalid_device;
  return device;
}

void enable_peer(int device) {
  require(checked_device(device) != current().device, "a device is not its own peer");
  if (std::exchange(current().reaches_peer, true)) throw peer_already_enabled;
}

}  // namespace skipper::fake

extern "C" __attribute__((visibility("default"))) skipper::test::FakeGpu* fake_gpu() { return &skipper::fake::state(); }
