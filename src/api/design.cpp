#include "api/design.hpp"

#include <list>
#include <mutex>
#include <tuple>

namespace skipper {
namespace {

using Question = std::tuple<Problem, Machine, bool, Extras, Tuning>;

/// The most recently used first.
class Answers {
 public:
  std::shared_ptr<const Design> find(const Question& question) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, question, &Entry::first);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->second;
  }

  void add(Question question, std::shared_ptr<const Design> answer) {
    constexpr std::size_t capacity = 256;
    const std::lock_guard lock(mutex_);
    entries_.emplace_front(std::move(question), std::move(answer));
    if (entries_.size() > capacity) entries_.pop_back();
  }

 private:
  using Entry = std::pair<Question, std::shared_ptr<const Design>>;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace

std::shared_ptr<const Design> design(const Problem& problem, const Machine& machine, bool general, const Extras& extras,
                                     const Tuning& tuning) {
  static Answers& answers = *new Answers;  // Never destroyed, so that plans can be made during exit.
  Question question{problem, machine, general, extras, tuning};
  if (auto known = answers.find(question)) return known;

  const auto fresh = std::make_shared<Design>();
  if (general) {
    fresh->schedule = plan(problem, gpu::general_machine(machine), extras);
    fresh->lowered = gpu::lower_for_general_kernels(fresh->schedule, machine);
  } else {
    fresh->schedule = plan(problem, machine, extras, tuning);
    if (machine.is_gpu()) fresh->lowered = gpu::lower(fresh->schedule, machine, tuning);
  }
  answers.add(std::move(question), fresh);
  return fresh;
}

}  // namespace skipper
