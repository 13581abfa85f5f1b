#include "distributed/view.hpp"

#include <cmath>
#include <utility>

namespace skipper::distributed {
namespace {

/// The last transform applies the scale. Half has too little range to wait for that, so there each takes its part.
double scale_of(const Problem& problem, const Space& space, Mask done, Mask axes) {
  if (axes == 0) return 1;
  const bool last = (done | axes) == space.axes;
  const auto log_length = [&](Mask mask) {
    double sum = 0;
    for (std::size_t a = 0; a < problem.axes.size(); ++a) {
      if (mask & bit(problem.loops.size() + a)) sum += std::log(problem.axes[a].length);
    }
    return sum;
  };
  if (problem.precision != Precision::f16 || log_length(space.axes) == 0) return last ? problem.scale : 1;
  const double part = std::pow(std::abs(problem.scale), log_length(axes) / log_length(space.axes));
  return last ? std::copysign(part, problem.scale) : part;
}

bool is_alike(const Step& a, const Step& b) {
  const auto same_array = [](const Address& x, const Address& y) { return x.region == y.region && x.index == y.index; };
  return same_array(a.from, b.from) && same_array(a.to, b.to) && a.axes == b.axes && a.problem == b.problem;
}

}  // namespace

Address View::address_of(const Box& box) const {
  Address address = start;
  for (std::size_t d = 0; d < strides.size(); ++d) {
    address.bytes += (box.lower[d] - origin[d]) * strides[d] * element_bytes();
  }
  return address;
}

bool View::has_strides(const Box& box, const Index& expected) const {
  for (std::size_t d = 0; d < strides.size(); ++d) {
    if (box.length(d) > 1 && strides[d] != expected[d]) return false;
  }
  return !planar;
}

bool View::is_packed(const Box& box, const std::vector<std::size_t>& order) const {
  return has_strides(box, packed_strides(box, order));
}

Step make_step(const Task& task, const Space& space, const Box& box, const View& from, const View& to, Mask done,
               Mask axes) {
  const std::size_t loops = task.problem.loops.size();
  Step step{.device = from.device,
            .problem = {.kind = axes & space.halved || (axes != 0 && space.kind == Kind::r2r) ? space.kind : Kind::c2c,
                        .precision = task.problem.precision,
                        .direction = space.kind == Kind::c2c   ? task.problem.direction
                                     : space.kind == Kind::c2r ? Direction::inverse
                                                               : Direction::forward,
                        .scale = scale_of(task.problem, space, done, axes)},
            .axes = axes >> loops,
            .from = from.address_of(box),
            .to = to.address_of(box)};
  Problem& problem = step.problem;
  for (std::size_t d = 0; d < box.dimensions(); ++d) {
    if (!(axes & bit(d)) && box.length(d) == 1) continue;
    Axis& axis = axes & bit(d) ? problem.axes.emplace_back(task.problem.axes[d - loops])
                               : problem.loops.emplace_back(Axis{box.length(d)});
    axis.input_stride = from.strides[d];
    axis.output_stride = to.strides[d];
  }
  const bool reads_input = step.from.region == Region::input;
  // A Problem with no axis is a copy, but only of complex values. So real values go as a planar array whose real and
  // imaginary parts are both that array. Planar sides take no callbacks: with one, each value is a real DFT of
  // length 1.
  const bool copies_reals = from.real && axes == 0;
  const bool calls_back = (task.has_load && reads_input) || (task.has_store && step.to.region == Region::output);
  if (copies_reals && calls_back) {
    problem.kind = Kind::r2r;
    problem.axes = {{.basis = Basis::r2hc}};
  }
  if (from.planar || (copies_reals && !calls_back)) problem.input_layout = Layout::planar;
  if (to.planar || (copies_reals && !calls_back)) problem.output_layout = Layout::planar;
  if (from.precision != problem.precision) problem.input_precision = from.precision;
  if (step.from == step.to) problem.placement = Placement::in_place;
  problem.may_overwrite_input = problem.kind == Kind::c2r && (!reads_input || task.problem.may_overwrite_input);
  // A callback counts its offsets from the brick's own pointer.
  if (task.has_load && reads_input) problem.input_offset = std::exchange(step.from.bytes, 0) / from.element_bytes();
  return step;
}

void join_steps(std::vector<Step>& steps) {
  const auto distance = [](const Step* step) {
    return std::pair{step[1].from.bytes - step->from.bytes, step[1].to.bytes - step->to.bytes};
  };
  std::vector<Step> joined;
  for (std::size_t first = 0, count = 1; first < steps.size(); first += std::exchange(count, 1)) {
    const Step* run = &steps[first];
    while (first + count < steps.size() && is_alike(*run, run[count]) && distance(run + count - 1) == distance(run)) {
      ++count;
    }
    Problem& problem = joined.emplace_back(*run).problem;
    if (count == 1) continue;
    const auto elements = [&](int64_t bytes, Side side) {
      return bytes / (array_of(problem, side).element_scalars() * scalar_bytes(precision_of(problem, side)));
    };
    const auto [from, to] = distance(run);
    problem.loops.insert(problem.loops.begin(),
                         {static_cast<int64_t>(count), elements(from, Side::input), elements(to, Side::output)});
  }
  steps = std::move(joined);
}

}  // namespace skipper::distributed
