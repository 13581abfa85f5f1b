// Streams, events and graphs.
#include <set>

#include "compat/hip/calls.hpp"
#include "infra/fork.hpp"

using namespace skipper;
using namespace skipper::compat;

namespace {

/// The handles of one type that have been destroyed, on which a driver would crash. The living ones are not listed,
/// since a stream may come from CUDA's runtime.
template <class T>
struct Destroyed {
  static Destroyed& all() {
    return lasting([] { return Destroyed(); });
  }

  Mutex mutex;
  std::set<const void*> handles;
};

template <class T, class Make>
hipError_t create_handle(T** place, const Make& make) {
  return store_new(place, [&](Runtime& runtime) {
    void* const handle = make(runtime);
    const std::lock_guard lock(Destroyed<T>::all().mutex);
    Destroyed<T>::all().handles.erase(handle);
    return handle;
  });
}

template <class T>
T* live(T* handle) {
  if (!handle) refuse(hipErrorInvalidHandle, "the handle is null");
  const std::lock_guard lock(Destroyed<T>::all().mutex);
  if (Destroyed<T>::all().handles.contains(handle)) refuse(hipErrorInvalidHandle, "the handle has been destroyed");
  return handle;
}

template <class T>
hipError_t destroy_handle(T* handle, void (Runtime::*destroy)(void*)) {
  return with_runtime([&](Runtime& runtime) {
    live(handle);
    {
      // First, since another thread may be given the same address as soon as it is free.
      const std::lock_guard lock(Destroyed<T>::all().mutex);
      Destroyed<T>::all().handles.insert(handle);
    }
    (runtime.*destroy)(handle);
  });
}

}  // namespace

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, hipStreamDefault); }

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return create_handle(stream,
                       [&](Runtime& runtime) { return runtime.create_stream((flags & hipStreamNonBlocking) == 0); });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return destroy_handle(stream == hipStreamPerThread ? nullptr : stream, &Runtime::destroy_stream);
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) { runtime.synchronize_stream(stream); });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned /*flags*/) {
  return with_runtime([&](Runtime& runtime) { runtime.wait_for_event(stream, live(event)); });
}

hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, hipEventDefault); }

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned /*flags*/) {
  return create_handle(event, [](Runtime& runtime) { return runtime.create_event(); });
}

hipError_t hipEventDestroy(hipEvent_t event) { return destroy_handle(event, &Runtime::destroy_event); }

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) { runtime.record_event(live(event), stream); });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return with_runtime([&](Runtime& runtime) { runtime.synchronize_event(live(event)); });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return with_runtime([&](Runtime& runtime) {
    required(milliseconds, "milliseconds") = runtime.elapsed_milliseconds(live(start), live(stop));
  });
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return with_runtime([&](Runtime& runtime) { runtime.begin_capture(stream, mode); });
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  return create_handle(graph, [&](Runtime& runtime) { return runtime.end_capture(stream); });
}

hipError_t hipGraphDestroy(hipGraph_t graph) { return destroy_handle(graph, &Runtime::destroy_graph); }

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t* error_node, char* log,
                               size_t log_bytes) {
  if (error_node) *error_node = nullptr;
  if (log && log_bytes != 0) *log = '\0';
  return create_handle(executable, [&](Runtime& runtime) { return runtime.instantiate_graph(live(graph)); });
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  return with_runtime([&](Runtime& runtime) { runtime.launch_graph(live(executable), stream); });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return destroy_handle(executable, &Runtime::destroy_executable_graph);
}
