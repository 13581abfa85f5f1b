// FFTW's functions for memory, threads and wisdom.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "compat/boundary.hpp"
#include "compat/fftw/files.hpp"
#include "compat/fftw/precision.hpp"
#include "infra/idle.hpp"

using namespace skipper;
using namespace skipper::fftw;
using compat::required;

namespace {

constexpr std::size_t cache_line_bytes = 64;

void* allocate(std::size_t count, std::size_t element_bytes) {
  void* memory = nullptr;
  if (count > PTRDIFF_MAX / element_bytes) return nullptr;
  return guarded([&] {
    return with_room([&] {
      if (posix_memalign(&memory, cache_line_bytes, count * element_bytes) != 0) throw std::bad_alloc();
      return memory;
    });
  });
}

template <class Body>
int succeeds(const Body& body) {
  return guarded([&] {
    body();
    return 1;
  });
}

void read_wisdom(Wisdom& wisdom, FILE* file) {
  wisdom.read([&] { return std::fgetc(&required(file, "the file")); });
}

bool holds_fftws_wisdom(const char* name) {
  Wisdom held(planner().precision);
  try {
    if (std::filesystem::is_regular_file(&required(name, "the file name")))
      read_wisdom(held, open_file(name, "re").get());
  } catch (const std::exception&) {
    return false;
  }
  return held.is_fftws();
}

}  // namespace

void* FFTW(malloc)(size_t bytes) { return allocate(bytes, 1); }
Real* FFTW(alloc_real)(size_t count) { return static_cast<Real*>(allocate(count, sizeof(Real))); }
Complex* FFTW(alloc_complex)(size_t count) { return static_cast<Complex*>(allocate(count, sizeof(Complex))); }
void FFTW(free)(void* memory) { std::free(memory); }
int FFTW(alignment_of)(Real* array) { return reinterpret_cast<std::uintptr_t>(array) % sizeof(Real); }

int FFTW(init_threads)() { return 1; }
void FFTW(plan_with_nthreads)(int count) { planner().set_threads(count); }
int FFTW(planner_nthreads)() { return planner().threads; }
void FFTW(make_planner_thread_safe)() {}

void FFTW(threads_set_callback)(hipfftw_parallel_loop_func parallel_loop, void* data) {
  const std::lock_guard lock(planner().mutex);
  planner().callback = {.loop = parallel_loop, .data = data};
}

void FFTW(cleanup_threads)() { FFTW(cleanup)(); }

void FFTW(cleanup)() {
  planner().set_threads(1);
  planner().wisdom.forget();
  internal::release_idle_memory();
}

void FFTW(set_timelimit)(double /*seconds*/) {}

void FFTW(forget_wisdom)() { planner().wisdom.forget(); }

void FFTW(export_wisdom)(hipfftw_write_char_func write_char, void* data) {
  guarded([&] {
    for (const char character : planner().wisdom.text()) required(write_char, "write_char")(character, data);
  });
}

char* FFTW(export_wisdom_to_string)() {
  return guarded([] { return strdup(planner().wisdom.text().c_str()); });
}

void FFTW(export_wisdom_to_file)(FILE* file) {
  guarded([&] { write_text(planner().wisdom.text(), file); });
}

int FFTW(export_wisdom_to_filename)(const char* name) {
  return succeeds([&] {
    // What FFTW has measured is worth more than our list, which it could not read.
    if (planner().wisdom.is_fftws() || !holds_fftws_wisdom(name)) replace_file(name, planner().wisdom.text());
  });
}

int FFTW(import_wisdom)(hipfftw_read_char_func read_char, void* data) {
  return succeeds([&] { planner().wisdom.read([&] { return required(read_char, "read_char")(data); }); });
}

int FFTW(import_wisdom_from_string)(const char* text) {
  return succeeds([&] {
    planner().wisdom.read([&] { return required(text, "the text") ? static_cast<unsigned char>(*text++) : EOF; });
  });
}

int FFTW(import_wisdom_from_file)(FILE* file) {
  return succeeds([&] { read_wisdom(planner().wisdom, file); });
}

int FFTW(import_wisdom_from_filename)(const char* name) {
  return succeeds([&] { read_wisdom(planner().wisdom, open_file(name, "re").get()); });
}

int FFTW(import_system_wisdom)() {
  return FFTW(import_wisdom_from_filename)(SKIPPER_FFTW_SINGLE ? "/etc/fftw/wisdomf" : "/etc/fftw/wisdom");
}
