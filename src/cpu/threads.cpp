#include "cpu/threads.hpp"

#include <dlfcn.h>
#include <link.h>
#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "cpu/tables.hpp"

namespace skipper::cpu {
namespace {

/// Whether this process was forked and has run no other program since. That is a flag in field 9 of its status.
bool is_forked_copy() {
  constexpr unsigned forked_without_exec = 0x40;
  std::string status;
  std::getline(std::ifstream("/proc/self/stat"), status, '\0');
  unsigned flags = 0;
  std::sscanf(status.c_str() + status.rfind(')') + 1, "%*s %*s %*s %*s %*s %*s %u", &flags);
  return (flags & forked_without_exec) != 0;
}

/// Whether OpenMP was loaded before this library, and so may have started threads before that.
bool openmp_came_first() {
  const auto library_of = [](const void* function) {
    Dl_info info;
    link_map* library = nullptr;
    dladdr1(function, &info, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP);
    return library;
  };
  const link_map* const openmp = library_of(reinterpret_cast<const void*>(&omp_get_max_threads));
  const link_map* library = library_of(reinterpret_cast<const void*>(&is_forked_copy));
  while (library != nullptr && library != openmp) library = library->l_prev;
  return library != nullptr;
}

/// A child has none of its parent's OpenMP threads, and GNU's runtime would wait for them for ever. Those may be
/// another library's, started before the child loaded this one.
bool forked = openmp_came_first() && is_forked_copy();
[[maybe_unused]] const int fork_watch = pthread_atfork(nullptr, nullptr, [] { forked = true; });

thread_local const Team* own_team = nullptr;

int team_size() { return own_team != nullptr ? own_team->threads : omp_get_max_threads(); }

/// One worker's call, and what it threw.
struct Job {
  const std::function<void(int, int)>* work;
  int worker;
  int workers;
  std::exception_ptr failure{};

  static void* run(char* address) noexcept {
    Job& job = *reinterpret_cast<Job*>(address);
    try {
      (*job.work)(job.worker, job.workers);
    } catch (...) {
      job.failure = std::current_exception();
    }
    return nullptr;
  }
};

void run_through_callback(int threads, const std::function<void(int, int)>& work) {
  std::vector<Job> jobs;
  jobs.reserve(threads);
  for (int worker = 0; worker < threads; ++worker) jobs.push_back({&work, worker, threads});
  own_team->loop(Job::run, reinterpret_cast<char*>(jobs.data()), sizeof(Job), threads, own_team->data);
  for (const Job& job : jobs) {
    if (job.failure) std::rethrow_exception(job.failure);
  }
}

}  // namespace

const Team* exchange_team(const Team* team) noexcept { return std::exchange(own_team, team); }

std::byte* thread_scratch(std::size_t bytes) {
  // This has no destructor, so that a transform can still run while its thread exits.
  struct Scratch {
    std::byte* data;
    std::size_t bytes;
  };
  thread_local Scratch scratch{};
  struct Releaser {
    ~Releaser() { Free{}(std::exchange(scratch, {}).data); }
  };
  if (scratch.bytes < bytes) {
    thread_local const Releaser releaser;
    Free{}(std::exchange(scratch, {allocate_aligned(bytes).release(), bytes}).data);
  }
  return scratch.data;
}

int threads_for(int64_t bytes) {
  if (bytes < 2 * bytes_per_thread || forked || omp_in_parallel()) return 1;
  return static_cast<int>(std::min<int64_t>(team_size(), bytes / bytes_per_thread));
}

void run_team(int threads, const std::function<void(int, int)>& work) {
  if (own_team != nullptr && own_team->loop != nullptr) return run_through_callback(threads, work);
  std::exception_ptr failure;
  // The team keeps its full size, because a runtime ends the threads that a smaller one leaves out.
#pragma omp parallel num_threads(team_size())
  {
    const int workers = std::min(threads, omp_get_num_threads());
    try {
      if (omp_get_thread_num() < workers) work(omp_get_thread_num(), workers);
    } catch (...) {
#pragma omp critical(skipper_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace skipper::cpu
