// Streams, events and graphs. A task runs only once something waits for it, so a missing wait leaves a result undone.
#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "fakes/driver.hpp"

namespace skipper::fake {
namespace {

using Clock = std::chrono::steady_clock;

/// The longest chain of tasks that may wait, as a driver's queue is limited too.
constexpr int longest_queue = 64;

struct Task {
  Work work;
  std::vector<std::shared_ptr<Task>> earlier;
  int queued = 1;
  std::optional<Clock::time_point> ended{};

  void finish() {
    if (ended) return;
    for (const auto& task : std::exchange(earlier, {})) task->finish();
    std::exchange(work, nullptr)();
    ended = Clock::now();
  }
};

struct UserObject {
  void* pointer;
  void (*destroy)(void*);
  ~UserObject() { destroy(pointer); }
};

struct Graph {
  /// In the order of capture, which is one that its dependencies allow.
  std::vector<Work> nodes{};
  std::vector<std::shared_ptr<UserObject>> objects{};
  unsigned long long number = 0;
  int mode = global_capture;
  std::thread::id thread{};
  /// The stream that began the capture, until that ends.
  void* origin = nullptr;
};

struct Executable : Graph {};

struct Stream : Owned {
  bool is_blocking = true;
  bool is_legacy = false;
  std::shared_ptr<Task> last;
  std::shared_ptr<Graph> capture;

  void finish() const {
    if (last) last->finish();
  }
};

struct Event : Owned {
  bool is_timed = true;
  std::shared_ptr<Task> task;
  std::weak_ptr<Graph> capture;
};

thread_local int capture_mode = global_capture;

/// The null stream, the legacy one, which is the same, and the thread's own are 0, 1 and 2.
Stream& stream_at(void* handle) {
  const auto number = reinterpret_cast<std::uintptr_t>(handle);
  if (number > 2) return *Handles<Stream>::at(handle);
  static auto& defaults = *new std::map<std::pair<unsigned long long, std::thread::id>, void*>;
  void*& known = defaults[{current().id, number == 2 ? std::this_thread::get_id() : std::thread::id()}];
  if (!known) known = Handles<Stream>::add(std::make_shared<Stream>());
  Handles<Stream>::at(known)->is_legacy = number < 2;
  return *Handles<Stream>::at(known);
}

Stream& current_stream(void* handle) {
  Stream& stream = stream_at(handle);
  require(stream.is_current(), "a stream takes work only while its own device and context are current");
  return stream;
}

void append(Stream& stream, Work work, const std::shared_ptr<Task>& awaited = nullptr) {
  const auto task = std::make_shared<Task>(Task{std::move(work), {}});
  const auto follow = [&](const std::shared_ptr<Task>& other) {
    if (!other || other->ended) return;
    task->earlier.push_back(other);
    task->queued = std::max(task->queued, other->queued + 1);
  };
  follow(awaited);
  follow(stream.last);
  for (const auto& [handle, other] : Handles<Stream>::all()) {
    const bool is_ordered = stream.is_blocking && other->is_blocking && stream.is_legacy != other->is_legacy;
    if (!is_ordered || &other->context() != &stream.context()) continue;
    require(!other->capture, "the null stream may not be used while a blocking one is being captured");
    follow(other->last);
  }
  stream.last = task;
  if (!runs_kernels() || task->queued > longest_queue) task->finish();
}

/// Asking makes progress, but only the next question learns of it.
void query(const std::shared_ptr<Task>& task) {
  check_beside_capture();
  const bool was_ready = !task || task->ended;
  if (task) task->finish();
  if (!was_ready || state().streams_are_busy) throw not_ready;
}

Event& uncaptured_event(void* handle) {
  Event& event = *Handles<Event>::at(handle);
  require(event.capture.expired() || !event.capture.lock()->origin, "a captured event cannot be asked or waited for");
  return event;
}

}  // namespace

void* create_stream(bool blocking) {
  take_memory();
  const auto stream = std::make_shared<Stream>();
  stream->is_blocking = blocking;
  ++state().streams;
  return Handles<Stream>::add(stream);
}

void destroy_stream(void* stream) {
  Handles<Stream>::at(stream)->finish();
  Handles<Stream>::remove(stream);
  --state().streams;
}

Context& context_of(void* stream) { return stream_at(stream).context(); }

void enqueue(void* handle, Work work) {
  Stream& stream = current_stream(handle);
  stream.capture ? stream.capture->nodes.push_back(std::move(work)) : append(stream, std::move(work));
}

void synchronize_stream(void* handle) {
  check_beside_capture();
  Stream& stream = stream_at(handle);
  require(!stream.capture, "a stream that is being captured cannot be waited for");
  if (stream.is_legacy) append(stream, [] {});
  stream.finish();
}

void query_stream(void* handle) {
  require(!stream_at(handle).capture, "a stream that is being captured cannot be asked");
  query(stream_at(handle).last);
}

void finish(const Context& context) {
  for (const auto& [handle, stream] : Handles<Stream>::all()) {
    if (&stream->context() == &context) stream->finish();
  }
}

void synchronize_device() {
  for (const auto& [handle, stream] : Handles<Stream>::all())
    require(!stream->capture || !stream->is_current(), "a device cannot be waited for during a capture");
  finish(current());
}

void* create_event(bool timed) {
  take_memory();
  const auto event = std::make_shared<Event>();
  event->is_timed = timed;
  return Handles<Event>::add(event);
}

void destroy_event(void* event) { Handles<Event>::remove(event); }

void record_event(void* handle, void* stream_handle) {
  Event& event = *Handles<Event>::at(handle);
  Stream& stream = current_stream(stream_handle);
  require(event.is_current(), "an event is recorded only on a stream of its own device and context");
  event.capture = stream.capture;
  if (!stream.capture) append(stream, [] {});
  event.task = stream.capture ? nullptr : stream.last;
}

void wait_for_event(void* stream_handle, void* handle) {
  const Event& event = *Handles<Event>::at(handle);
  Stream& stream = current_stream(stream_handle);
  if (const auto capture = event.capture.lock(); capture && capture->origin) {
    require(!stream.capture || stream.capture == capture, "two captures cannot be merged");
    stream.capture = capture;
    return;
  }
  require(!stream.capture || !event.task, "a capture cannot wait for an event from outside it");
  if (!stream.capture) append(stream, [] {}, event.task);
}

void synchronize_event(void* event) {
  check_beside_capture();
  if (const auto& task = uncaptured_event(event).task) task->finish();
}

void query_event(void* event) { query(uncaptured_event(event).task); }

float elapsed_milliseconds(void* start, void* stop) {
  const auto time_of = [](void* handle) {
    const Event& event = uncaptured_event(handle);
    if (!event.is_timed || !event.task) throw invalid_handle;
    if (!event.task->ended) throw not_ready;
    return *event.task->ended;
  };
  return std::chrono::duration<float, std::milli>(time_of(stop) - time_of(start)).count();
}

int exchange_capture_mode(int mode) {
  require(mode >= global_capture && mode <= relaxed_capture, "there are three capture modes");
  return std::exchange(capture_mode, mode);
}

void check_beside_capture() {
  if (capture_mode == relaxed_capture) return;
  for (const auto& [handle, graph] : Handles<Graph>::all()) {
    const bool forbids = graph->thread == std::this_thread::get_id()
                             ? graph->mode != relaxed_capture
                             : graph->mode == global_capture && capture_mode == global_capture;
    require(!graph->origin || !forbids, "this call spoils a capture, unless the thread's mode is relaxed");
  }
}

void begin_capture(void* handle, int mode) {
  Stream& stream = current_stream(handle);
  if (stream.is_legacy || stream.capture) throw illegal_state;
  static unsigned long long captures = 0;
  stream.capture = std::make_shared<Graph>(
      Graph{.number = ++captures, .mode = mode, .thread = std::this_thread::get_id(), .origin = &stream});
  Handles<Graph>::add(stream.capture);
}

void* end_capture(void* handle) {
  const std::shared_ptr<Graph> graph = stream_at(handle).capture;
  if (!graph || graph->origin != &stream_at(handle)) throw illegal_state;
  graph->origin = nullptr;
  for (const auto& [other, stream] : Handles<Stream>::all()) {
    if (stream->capture == graph) stream->capture.reset();
  }
  return graph.get();
}

std::pair<void*, unsigned long long> capture_of(void* stream) {
  const auto& graph = stream_at(stream).capture;
  return {graph.get(), graph ? graph->number : 0};
}

void destroy_graph(void* graph) { Handles<Graph>::remove(graph); }

void* instantiate_graph(void* graph) {
  return Handles<Executable>::add(std::make_shared<Executable>(Executable{*Handles<Graph>::at(graph)}));
}

void launch_graph(void* executable, void* stream) {
  enqueue(stream, [graph = Handles<Executable>::at(executable)] {
    for (const Work& node : graph->nodes) node();
  });
}

void destroy_executable_graph(void* executable) { Handles<Executable>::remove(executable); }

void* create_user_object(void* pointer, void (*destroy)(void*)) {
  return Handles<UserObject>::add(std::shared_ptr<UserObject>(new UserObject{pointer, destroy}));
}

void retain_user_object(void* graph, void* object) {
  Handles<Graph>::at(graph)->objects.push_back(Handles<UserObject>::at(object));
}

void release_user_object(void* object) { Handles<UserObject>::remove(object); }

}  // namespace skipper::fake
