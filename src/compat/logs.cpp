#include "compat/logs.hpp"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "api/kernels.hpp"
#include "infra/environment.hpp"
#include "infra/fork.hpp"

namespace skipper::internal {
namespace {

struct Sink {
  Log log;
  const char* path_variable;
  /// Null for stderr.
  std::FILE* file = nullptr;
};

constexpr int unread = -1;

// Nothing here has a destructor: programs call us from their own static destructors.
std::atomic<int> layers = unread;
Mutex mutex;
std::array sinks{Sink{Log::trace, "ROCFFT_LOG_TRACE_PATH"}, Sink{Log::bench, "ROCFFT_LOG_BENCH_PATH"},
                 Sink{Log::plan, "ROCFFT_LOG_PLAN_PATH"}, Sink{Log::rtc, "ROCFFT_LOG_RTC_PATH"}};

bool has(int mask, Log log) { return (mask & static_cast<int>(log)) != 0; }

void log_kernel(std::string_view name, std::string_view text) {
  write_log(Log::rtc, fmt::format("// ROCFFT_RTC_BEGIN {0}\n{1}\n// ROCFFT_RTC_END {0}", name, text));
}

}  // namespace

bool logging(Log log) noexcept {
  if (layers == unread) open_logs();
  return has(layers, log);
}

void write_log(Log log, std::string_view text) noexcept {
  const std::lock_guard lock(mutex);
  for (const Sink& sink : sinks) {
    if (sink.log != log || !has(layers, log)) continue;
    std::FILE* file = sink.file ? sink.file : stderr;
    std::fprintf(file, "%.*s\n", static_cast<int>(text.size()), text.data());
    std::fflush(file);
  }
}

void open_logs() noexcept {
  const std::lock_guard lock(mutex);
  const int mask = static_cast<int>(std::strtoul(setting("ROCFFT_LAYER").c_str(), nullptr, 0) & 0xff);
  for (Sink& sink : sinks) {
    if (!has(mask, sink.log) || sink.file) continue;
    const std::string path = setting(sink.path_variable);
    if (path.empty()) continue;
    // Truncated, then appended to, so that logs which share a file do not overwrite each other.
    sink.file = std::fopen(path.c_str(), "we");
    if (sink.file) sink.file = std::freopen(path.c_str(), "ae", sink.file);
  }
  if (has(mask, Log::rtc)) set_compile_hook(log_kernel);
  layers = mask;
}

void close_logs() noexcept {
  const std::lock_guard lock(mutex);
  layers = 0;
  for (Sink& sink : sinks) {
    if (sink.file) std::fclose(sink.file);
    sink.file = nullptr;
  }
}

}  // namespace skipper::internal
