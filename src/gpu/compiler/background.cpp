#include "gpu/compiler/background.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <map>
#include <thread>
#include <utility>

#include "gpu/compiler/apart.hpp"
#include "gpu/compiler/cache.hpp"
#include "gpu/compiler/compiler.hpp"
#include "gpu/device/cards.hpp"
#include "infra/fork.hpp"

namespace skipper::gpu::background {
namespace {

constexpr std::size_t remembered_kernels = 1024;

/// Half of the cores that the caller may use, since the rest are its own.
int most_workers() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::clamp(CPU_COUNT(&cores) / 2, 1, 4) : 1;
}

struct Job;

struct Queue {
  /// It guards the jobs too.
  Mutex mutex;
  std::map<std::string, std::weak_ptr<Job>> known;
  /// Oldest first.
  std::deque<std::shared_ptr<Job>> remembered;
  /// Those that are queued or running.
  std::vector<std::shared_ptr<Job>> urged;
  int workers = 0;
  /// Whose workers they are: a child of fork() has none of them.
  pid_t process = 0;
};

Queue& queue() {
  return lasting([] { return Queue(); });
}

struct Job final : Compilation, std::enable_shared_from_this<Job> {
  enum class State { idle, queued, running, ended };

  Job(std::string key, KernelSource source, std::string architecture)
      : key(std::move(key)), source(std::move(source)), architecture(std::move(architecture)) {}

  void urge(double seconds) override;
  [[nodiscard]] bool has_ended() const override { return state == State::ended; }
  [[nodiscard]] std::string failure() const override {
    return has_ended() && reply.outcome == Reply::failed ? reply.text : "";
  }
  [[nodiscard]] std::string obstacle() const override try {
    describe_compiler(backend_of(architecture), architecture);
    return failure();
  } catch (const Error& error) {
    return error.what();
  }

  /// With the mutex held, and a reference of the caller's own.
  void end(Reply result) {
    if (has_ended()) return;
    reply = std::move(result);
    state = State::ended;
    std::erase(queue().urged, shared_from_this());
    std::erase(queue().remembered, shared_from_this());
  }

  const std::string key;
  const KernelSource source;
  const std::string architecture;
  std::atomic<State> state = State::idle;
  /// The GPU's time that general kernels have taken in its place.
  double heat = 0;
  /// Read by the thread that urged it, since the program may change its own at any time.
  std::vector<std::string> environment;
  Reply reply{Reply::unable, ""};
};

std::shared_ptr<Job> find(const std::string& key) {
  const auto found = queue().known.find(key);
  return found == queue().known.end() ? nullptr : found->second.lock();
}

Reply run(const Job& job, std::vector<std::string> environment) try {
  note_compilation(job.source);
  Reply reply = compile_apart(job.source, job.architecture, std::move(environment));
  if (reply.outcome == Reply::compiled) kernel_cache().store_if_open(job.key, reply.text);
  return reply;
} catch (const std::exception&) {
  return {Reply::unable, ""};
}

void work() {
  const auto rank = [](const std::shared_ptr<Job>& job) { return job->state == Job::State::queued ? job->heat : -1; };
  for (std::unique_lock lock(queue().mutex);;) {
    const auto hottest = std::ranges::max_element(queue().urged, {}, rank);
    if (hottest == queue().urged.end() || rank(*hottest) < 0) return void(--queue().workers);
    const std::shared_ptr<Job> job = *hottest;
    job->state = Job::State::running;
    std::vector<std::string> environment = std::move(job->environment);
    lock.unlock();
    Reply reply = run(*job, std::move(environment));
    lock.lock();
    job->end(std::move(reply));
  }
}

/// The program's signals are for its own threads.
bool start_worker() {
  sigset_t all;
  sigset_t callers;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  const std::shared_ptr<void> restore(nullptr, [&](void*) { pthread_sigmask(SIG_SETMASK, &callers, nullptr); });
  try {
    std::thread worker(work);
    pthread_setname_np(worker.native_handle(), "skipper-compile");
    worker.detach();
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

void Job::urge(double seconds) {
  Queue& all = queue();
  const std::lock_guard lock(all.mutex);
  if (std::exchange(all.process, getpid()) != all.process) {
    for (const std::shared_ptr<Job>& job : std::exchange(all.urged, {})) job->state = State::idle;
    all.workers = 0;
  }
  heat += seconds;
  if (state != State::idle) return;
  environment = environment_for_compiler(architecture);
  if (all.workers < most_workers() && start_worker()) ++all.workers;
  if (all.workers == 0) return end({Reply::unable, ""});
  all.urged.push_back(shared_from_this());
  state = State::queued;
}

}  // namespace

std::shared_ptr<Compilation> compilation(const std::string& key, const KernelSource& source,
                                         const std::string& architecture) {
  Queue& all = queue();
  const std::lock_guard lock(all.mutex);
  if (std::shared_ptr<Job> job = find(key)) return job;
  if (all.known.size() % remembered_kernels == 0)
    std::erase_if(all.known, [](const auto& entry) { return entry.second.expired(); });
  const auto job = std::make_shared<Job>(key, source, architecture);
  all.known[key] = job;
  all.remembered.push_back(job);
  if (all.remembered.size() > remembered_kernels) all.remembered.pop_front();
  return job;
}

std::optional<std::string> finished_code(const std::string& key) {
  const std::lock_guard lock(queue().mutex);
  const std::shared_ptr<Job> job = find(key);
  if (job && job->reply.outcome == Reply::compiled) return job->reply.text;
  return std::nullopt;
}

void cancel(const std::string& key) {
  const std::lock_guard lock(queue().mutex);
  if (const std::shared_ptr<Job> job = find(key)) job->end({Reply::unable, ""});
  queue().known.erase(key);
}

std::vector<PutOff> put_off() {
  const std::lock_guard lock(queue().mutex);
  std::vector<PutOff> kernels;
  for (const std::shared_ptr<Job>& job : queue().remembered) kernels.push_back({job->source, job->architecture});
  return kernels;
}

void forget() noexcept {
  const std::lock_guard lock(queue().mutex);
  queue().remembered.clear();
}

}  // namespace skipper::gpu::background
