// What an FFTW plan is: one problem, which runs wherever its arrays lie and however they overlap.
#pragma once

#include <list>
#include <optional>
#include <string>

#include "compat/fftw/residence.hpp"
#include "infra/fork.hpp"
#include "model/runtime.hpp"

namespace skipper::fftw {

class Transform {
 public:
  /// The problem's placement is not read, and it may have loops of length 0.
  Transform(Problem problem, Arrays<void> input, Arrays<void> output, int threads);

  void execute() const { run(planned_route_, input_, output_); }
  void execute(Arrays<void> input, Arrays<void> output) const;

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] std::string explain() const;
  /// 5 N log₂ N for each complex transform, and half of that for each real one.
  [[nodiscard]] double nominal_operations() const;

 private:
  /// A transform runs where its output lies. Input that lies elsewhere, or in the output's way, is copied first.
  struct Route {
    Residence from;
    Residence to;
    bool in_place = false;
  };
  struct Variant {
    Route route;
    Plan plan;
    std::shared_ptr<Device> device;

    [[nodiscard]] bool serves(const Route& other) const {
      return route.to.same_device(other.to) && route.in_place == other.in_place;
    }
  };

  [[nodiscard]] Route route_for(Arrays<void> input, Arrays<void> output) const;
  [[nodiscard]] Variant make_variant(const Route& route) const;
  [[nodiscard]] const Variant& variant_for(const Route& route) const;
  void run(const Route& route, Arrays<void> input, Arrays<void> output) const;

  Problem problem_;
  Arrays<void> input_;
  Arrays<void> output_;
  int threads_;
  bool works_in_place_ = false;
  Route planned_route_;
  /// Absent where there is nothing to transform.
  std::optional<Variant> planned_;
  mutable Mutex mutex_;
  mutable std::list<Variant> others_;
};

}  // namespace skipper::fftw
