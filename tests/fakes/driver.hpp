// What the two fake drivers share. Handles are void*, and statuses have the numbers that both vendors give them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "fakes/fake.hpp"
#include "gpu/device/device.hpp"

namespace skipper::fake {

// Each vendor's file defines these.
extern const char* const architecture;
/// Null if the thread has none.
struct Context* current_or_null();
/// Whether the driver would load that real code.
bool takes_elf(const unsigned char* code);

constexpr int device_count = 2;

test::FakeGpu& state();
bool runs_kernels();
const Machine& machine();

enum Status {
  invalid_value = 1,
  out_of_memory = 2,
  invalid_device = 101,
  invalid_image = 200,
  invalid_context = 201,
  invalid_handle = 400,
  illegal_state = 401,
  not_found = 500,
  not_ready = 600,
  peer_already_enabled = 704,
  context_is_destroyed = 709,
};

/// Runs the body of a driver's function, one at a time, and returns 0 or the Status that it throws.
int call(const std::function<void()>& body) noexcept;
/// Marks a function of the compiler, which takes no lock.
struct InCall {
  InCall();
  ~InCall();
};

/// Counts a misuse and throws, unless `holds`.
void require(bool holds, const char* rule);
/// Throws out_of_memory when FakeGpu::allocations_left says so.
void take_memory();

struct Context {
  int device = 0;
  /// 0 while it is not alive.
  unsigned long long id = 0;
  bool destroyed = false;
  bool reaches_peer = false;
};

Context& current();
int checked_device(int device);
void enable_peer(int device);

/// Remembers the context in which something was made.
class Owned {
 public:
  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] bool is_current() const { return &current() == context_ && context_->id == id_; }

 private:
  Context* context_ = &current();
  unsigned long long id_ = context_->id;
};

/// The living objects of one type, by their handles.
template <class Object>
class Handles {
 public:
  static void* add(const std::shared_ptr<Object>& object) { return all().emplace(object.get(), object).first->first; }
  static const std::shared_ptr<Object>& at(void* handle) {
    require(all().contains(handle), "a handle must be alive, and of the right type");
    return all().at(handle);
  }
  static void remove(void* handle) { at(handle), all().erase(handle); }
  static std::map<void*, std::shared_ptr<Object>>& all() {
    static auto& objects = *new std::map<void*, std::shared_ptr<Object>>;
    return objects;
  }
};

// streams.cpp

using Work = std::function<void()>;

void* create_stream(bool blocking);
void destroy_stream(void* stream);
Context& context_of(void* stream);
/// The stream must be the current context's.
void enqueue(void* stream, Work work);
void synchronize_stream(void* stream);
void query_stream(void* stream);
void synchronize_device();
/// Finishes the work of every stream of that context.
void finish(const Context& context);

void* create_event(bool timed);
void destroy_event(void* event);
void record_event(void* event, void* stream);
void wait_for_event(void* stream, void* event);
void synchronize_event(void* event);
void query_event(void* event);
float elapsed_milliseconds(void* start, void* stop);

enum CaptureMode { global_capture, thread_capture, relaxed_capture };
/// Returns the thread's previous one.
int exchange_capture_mode(int mode);
/// For the calls that a capture forbids unless the thread's mode is relaxed.
void check_beside_capture();
void begin_capture(void* stream, int mode);
void* end_capture(void* stream);
/// The graph that it is being captured into, or null, and the capture's number.
std::pair<void*, unsigned long long> capture_of(void* stream);
void destroy_graph(void* graph);
void* instantiate_graph(void* graph);
void launch_graph(void* executable, void* stream);
void destroy_executable_graph(void* executable);
void* create_user_object(void* pointer, void (*destroy)(void*));
void retain_user_object(void* graph, void* object);
void release_user_object(void* object);

// memory.cpp

struct Place {
  Memory memory;
  int device;
};

void* allocate(std::size_t bytes, Memory memory);
void release(void* pointer, bool is_pinned);
/// A null pool is the default one.
void* allocate_on(void* stream, std::size_t bytes, void* pool);
void release_on(void* stream, void* pointer);
void* create_pool(int device);
void check_pool(void* pool);
void pin(void* pointer, std::size_t bytes);
void unpin(void* pointer);
std::optional<Place> place_of(const void* pointer);
void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
               std::size_t rows, void* stream);
void copy_now(void* to, const void* from, std::size_t bytes);
void fill(void* to, unsigned char value, std::size_t bytes, void* stream);
/// Runs `work` with the memory of that device in reach.
void on_device(int device, const Work& work);

// modules.cpp

struct Function : Owned {
  std::shared_ptr<const gpu::Kernel> kernel;
  std::size_t argument_bytes = 2 * sizeof(void*);
  float addend = 0;
  bool is_general = false;
  int largest_shared_bytes = 0;
  bool large_clusters = false;
};

void* load_module(const void* code);
void unload_module(void* module);
/// It may use `shared_bytes` without asking for more.
void* get_function(void* module, const char* name, int shared_bytes);
void launch(void* function, const gpu::Launch& launch, const void* arguments);

// compiler.cpp

/// The first line of fake code is "fake RELEASE ADDEND TARGET". The kernel's text follows, if kernels run.
struct Program {
  std::string text;
  std::string code{};
  std::string log{};
};

Program* create_program(const char* text);
void destroy_program(Program* program);
bool compile(Program& program, std::string_view target_option, int count, const char* const* options);

}  // namespace skipper::fake
