// Plans that rest in the account of idle memory between their uses. It is not installed, and promises nothing.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "infra/idle.hpp"
#include "skipper/plan.hpp"

namespace skipper {
class Lru;
}

namespace skipper::internal {

/// For a caller that keeps more plans than memory may hold. Safe from any thread.
class SKIPPER_EXPORT CachedPlan {
 public:
  /// Makes the plan on the current device, and throws as that does.
  CachedPlan(Problem problem, Options options);
  CachedPlan(const CachedPlan&) = delete;
  ~CachedPlan();

  /// It is made again if it had to give way, and is not idle while the pointer is held.
  [[nodiscard]] std::shared_ptr<const Plan> plan() const;

  /// What it takes to keep one.
  static std::size_t bytes_of(const Plan& plan);

 private:
  Problem problem_;
  Options options_;
  int device_;
  Lru& lru_;
  std::string key_;
};

/// The plan that `make` gave for this key, if it is in use or still rests in the account. Safe from any thread.
SKIPPER_EXPORT std::shared_ptr<const Plan> shared_cpu_plan(const std::string& key, const std::function<Plan()>& make);

}  // namespace skipper::internal
