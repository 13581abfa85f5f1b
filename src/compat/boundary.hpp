// Where C calls in: exceptions become statuses, and calls are traced.
#pragma once

#include <fmt/core.h>

#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "api/internal.hpp"
#include "compat/logs.hpp"

namespace skipper::compat {

using internal::Log;

/// A failure for which the interface prescribes a status.
struct Refusal : std::runtime_error {
  Refusal(int status, const std::string& reason) : std::runtime_error(reason), status(status) {}
  int status;
};

template <class... Arguments>
[[noreturn]] void refuse(int status, fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  throw Refusal(status, fmt::format(reason, std::forward<Arguments>(arguments)...));
}

/// What `pointer` points to. Null is Cause::invalid_argument.
template <class T>
T& required(T* pointer, const char* name) {
  if (!pointer) throw Error(Cause::invalid_argument, std::string(name) + " is null");
  return *pointer;
}

template <class T>
void create(T** handle, const char* name) {
  required(handle, name) = nullptr;
  *handle = new T;
}

/// A trace field: what the call has left at `place`.
template <class T>
auto stored_in(T* place) {
  return [=] { return place ? *place : T{}; };
}

/// To be called in a handler: records why the call failed, and gives its status. Each interface has its own
/// `status_of`.
inline int failure_status(int (*status_of)(Cause)) noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    internal::set_last_error(refusal.what());
    return refusal.status;
  } catch (const Error& error) {
    internal::set_last_error(error.what());
    return status_of(error.cause());
  } catch (const std::bad_alloc&) {
    internal::set_last_error("the host is out of memory");
    return status_of(Cause::out_of_memory);
  } catch (const std::exception& error) {
    internal::set_last_error(error.what());
  } catch (...) {
    internal::set_last_error("a callback threw an exception");
  }
  return status_of(Cause::device);
}

template <class Field>
std::string trace_text(const Field& field) {
  if constexpr (std::is_invocable_v<Field>) {
    return trace_text(field());
  } else if constexpr (std::is_enum_v<Field>) {
    return fmt::format(",{}", static_cast<int>(field));
  } else if constexpr (std::is_pointer_v<Field> && !std::is_same_v<Field, const char*>) {
    return fmt::format(",{}", static_cast<const void*>(field));
  } else {
    return fmt::format(",{}", field);
  }
}

/// Runs the body of a C function. `fields` are the names and values of its line in the trace log: they are read after
/// the body has run, and a value that costs something to make may be given as a function.
template <class Status, int (*status_of)(Cause)>
struct Boundary {
  template <class Body, class... Fields>
  Status operator()(const char* function, const Body& body, const Fields&... fields) const noexcept {
    int status = 0;
    try {
      body();
    } catch (...) {
      status = failure_status(status_of);
    }
    if (internal::logging(Log::trace)) trace(function, status, fields...);
    return static_cast<Status>(status);
  }

  template <class T>
  Status destroy(const char* function, const char* name, T* handle) const noexcept {
    const Status status = (*this)(function, [] {}, name, handle);
    delete handle;
    return status;
  }

 private:
  template <class... Fields>
  static void trace(const char* function, int status, const Fields&... fields) noexcept {
    try {
      const std::string_view error = skipper_last_error();
      std::string line = (std::string(function) + ... + trace_text(fields));
      if (status != 0) line += fmt::format(",error,{}", error.substr(0, error.find('\n')));
      internal::write_log(Log::trace, line);
    } catch (...) {  // NOLINT(bugprone-empty-catch): a line that cannot be logged does not fail the call.
    }
  }
};

}  // namespace skipper::compat
