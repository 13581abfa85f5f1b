// What an FFTW plan is: one problem, which runs wherever its arrays lie and however they overlap.
#pragma once

#include <list>
#include <optional>
#include <string>

#include "api/thread_limit.hpp"
#include "compat/fftw/handle.hpp"
#include "compat/residence.hpp"
#include "infra/fork.hpp"
#include "model/runtime.hpp"

namespace skipper::fftw {

class Transform final : public AnyPlan {
 public:
  /// The problem's placement is read only by its `text`, and it may have loops of length 0.
  Transform(Problem problem, const std::string& text, Arrays<void> input, Arrays<void> output,
            const internal::Team& team);

  void execute() const override { run(planned_route_, input_, output_); }
  void execute(Kind kind, Layout layout, Arrays<void> input, Arrays<void> output) const override;

  [[nodiscard]] const Problem& problem() const override { return problem_; }
  [[nodiscard]] std::string explain() const override;

 private:
  /// A transform runs where its output lies. Input that lies elsewhere, or in the output's way, is copied first.
  struct Route {
    Residence from;
    Residence to;
    bool in_place = false;
  };
  struct Variant {
    Route route;
    std::shared_ptr<const Plan> plan;
    std::shared_ptr<Device> device;

    [[nodiscard]] bool serves(const Route& other) const {
      return route.to.same_device(other.to) && route.in_place == other.in_place;
    }
  };

  [[nodiscard]] Route route_for(Arrays<void> input, Arrays<void> output) const;
  [[nodiscard]] Variant make_variant(const Route& route, const std::string& text = "") const;
  void reserve_memory();
  [[nodiscard]] const Variant& variant_for(const Route& route) const;
  void run(const Route& route, Arrays<void> input, Arrays<void> output) const;

  Problem problem_;
  Arrays<void> input_;
  Arrays<void> output_;
  internal::Team team_;
  bool works_in_place_ = false;
  Route planned_route_;
  /// Absent where there is nothing to transform.
  std::optional<Variant> planned_;
  std::shared_ptr<const void> reservation_;
  mutable Mutex mutex_;
  mutable std::list<Variant> others_;
};

}  // namespace skipper::fftw
