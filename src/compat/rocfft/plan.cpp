// From rocFFT's arguments to a plan.
#include <cstdio>

#include "compat/rocfft/objects.hpp"

using namespace skipper;
using namespace skipper::compat;

namespace {

using Description = rocfft_plan_description_t;

Problem packed_problem(rocfft_result_placement placement, rocfft_transform_type type, rocfft_precision precision,
                       std::span<const size_t> lengths, size_t batch) {
  constexpr std::array placements{Placement::in_place, Placement::out_of_place};
  constexpr std::array kinds{Kind::c2c, Kind::c2c, Kind::r2c, Kind::c2r};
  constexpr std::array precisions{Precision::f32, Precision::f64, Precision::f16};
  const auto pick = [](const auto& choices, unsigned value, const char* name) {
    if (value >= choices.size()) refuse(rocfft_status_invalid_arg_value, "{} is not a {}", value, name);
    return choices[value];
  };
  Problem problem = packed(pick(kinds, type, "transform type"), pick(precisions, precision, "precision"),
                           slowest_first(lengths), saturated(batch), pick(placements, placement, "placement"));
  if (type == rocfft_transform_type_complex_inverse) problem.direction = Direction::inverse;
  return problem;
}

rocfft_plan_t::Side describe_side(Problem& problem, Side side, const Description::Side& given) {
  const bool input = side == Side::input;
  const char* name = input ? "input" : "output";
  const bool planar = is_planar(given.type);
  (input ? problem.input_layout : problem.output_layout) = planar ? Layout::planar : Layout::interleaved;
  if (given.type != rocfft_array_type_unset && given.type != array_type_of(problem, side)) {
    refuse(rocfft_status_invalid_array_type, "the {} of a {} transform cannot be {}", name,
           name_of(static_cast<rocfft_transform_type>(transform_type_of(problem))), name_of(given.type));
  }
  if (!given.fields.empty()) {
    if (planar) refuse(rocfft_status_invalid_array_type, "the {} has a field, so it cannot be planar", name);
    if (given.fields.size() > 1) refuse(rocfft_status_failure, "the {} has {} fields", name, given.fields.size());
    return {false, 0};
  }
  if (given.strides && given.strides->size() != problem.axes.size()) {
    refuse(rocfft_status_invalid_strides, "the {} needs {} strides, one for each dimension", name, problem.axes.size());
  }
  lay_out(problem, side, given.strides ? slowest_first(*given.strides) : std::vector<int64_t>{},
          saturated(given.distance));

  if (std::ranges::max(given.offsets) > size_t{1} << 56) {
    refuse(rocfft_status_invalid_offset, "an offset of the {} is above 2^56", name);
  }
  const int64_t offset = saturated(given.offsets[0]);
  (input ? problem.input_offset : problem.output_offset) = offset;
  return {planar, planar ? (saturated(given.offsets[1]) - offset) * scalar_bytes(problem.precision) : 0};
}

rocfft_plan_t described(Problem problem, const Description& description) {
  const rocfft_plan_t::Side input = describe_side(problem, Side::input, description.input);
  const rocfft_plan_t::Side output = describe_side(problem, Side::output, description.output);
  problem.scale = description.scale;
  if (problem.placement == Placement::in_place && input.planar != output.planar) {
    refuse(rocfft_status_invalid_array_type, "in place, both sides must be planar or neither");
  }
  return {std::move(problem), input, output};
}

rocfft_plan make_single(rocfft_plan_t plan, const Description& description) {
  if (plan.is_in_place() && plan.input.imaginary_shift != plan.output.imaginary_shift) {
    refuse(rocfft_status_invalid_offset, "in place, the two offsets of each planar side must be equally far apart");
  }
  internal::validate(plan.problem);
  log_bench(plan.problem);
  plan.single.emplace(plan.problem, description.options);
  plan.device = current_device();
  plan.work_bytes[plan.device] = reported_work_bytes(plan.single->work_bytes());
  return new rocfft_plan_t(std::move(plan));
}

/// Without a field, a rank owns nothing of a side, and a process that is alone has all of it in one buffer.
std::vector<Brick> bricks_of(const Problem& problem, Side side, const Description& description) {
  const Description::Side& given = side == Side::input ? description.input : description.output;
  if (!given.fields.empty()) return given.fields[0];
  if (description.communicator) return {};
  if (std::ranges::max(given.offsets) != 0)
    refuse(rocfft_status_invalid_offset, "a plan with a field takes no offsets");
  std::vector<Extent> extents = array_of(problem, side).extents;
  std::ranges::rotate(extents, extents.end() - 1);
  Brick whole{std::vector<int64_t>(extents.size())};
  for (const auto& [length, stride] : extents) {
    whole.upper.push_back(length);
    whole.strides.push_back(stride);
  }
  return {whole};
}

/// Collective. `checked` gives the problem, or refuses this rank's arguments.
rocfft_plan make_distributed(const auto& checked, const Description& description) {
  Distribution distribution{.communicator = distributed::duplicate(description.communicator.value_or(Communicator{}))};
  rocfft_plan_t plan{};
  distributed::check_alone(distribution.communicator, [&] {
    plan = described(checked(), description);
    plan.device = current_device();
    distribution.input = bricks_of(plan.problem, Side::input, description);
    distribution.output = bricks_of(plan.problem, Side::output, description);
  });
  plan.input.bricks = distribution.input.size();
  plan.output.bricks = distribution.output.size();
  plan.communicator = distribution.communicator;
  try {
    plan.work_bytes = plan.distributed.emplace(plan.problem, distribution, description.options).work_bytes();
  } catch (const Error& error) {
    if (error.cause() != Cause::invalid_layout) throw;
    throw Refusal(rocfft_status_failure, error.what());
  }
  return new rocfft_plan_t(std::move(plan));
}

std::string printed(const rocfft_plan_t& plan) {
  const Problem& problem = plan.problem;
  std::string text;
  const auto line = [&](const std::string& label, const auto& value) { text += fmt::format("{}: {}\n", label, value); };
  const auto fastest_first = [&](int64_t Axis::* member) {
    std::string list;
    for (const Axis& axis : problem.axes) list.insert(0, fmt::format("{}{}", axis.*member, list.empty() ? "" : " "));
    return list;
  };
  line("precision", name_of(problem.precision));
  line("transform type", name_of(static_cast<rocfft_transform_type>(transform_type_of(problem))));
  line("result placement", plan.is_in_place() ? "in-place" : "not in-place");
  line("input array type", name_of(static_cast<rocfft_array_type>(array_type_of(problem, Side::input))));
  line("output array type", name_of(static_cast<rocfft_array_type>(array_type_of(problem, Side::output))));
  line("dimensions", problem.axes.size());
  line("lengths", fastest_first(&Axis::length));
  line("batch size", problem.loops[0].length);
  line("input offset", problem.input_offset);
  line("output offset", problem.output_offset);
  line("input strides", fastest_first(&Axis::input_stride));
  line("output strides", fastest_first(&Axis::output_stride));
  line("input distance", problem.loops[0].input_stride);
  line("output distance", problem.loops[0].output_stride);
  line("scale factor", problem.scale);
  return plan.distributed ? text + plan.distributed->explain() : text;
}

}  // namespace

rocfft_status rocfft_plan_create(rocfft_plan* plan, rocfft_result_placement placement,
                                 rocfft_transform_type transform_type, rocfft_precision precision, size_t dimensions,
                                 const size_t* lengths, size_t number_of_transforms,
                                 rocfft_plan_description description) {
  const auto checked = [&] {
    required(plan, "plan") = nullptr;
    if (dimensions < 1 || dimensions > max_rank) {
      refuse(rocfft_status_invalid_dimensions, "{} dimensions were given; rocFFT takes 1 to 3", dimensions);
    }
    required(lengths, "lengths");
    return packed_problem(placement, transform_type, precision, {lengths, dimensions}, number_of_transforms);
  };
  const auto body = [&] {
    const Description usual;
    const Description& given = description ? *description : usual;
    const bool distributed = given.communicator || !given.input.fields.empty() || !given.output.fields.empty();
    *plan = distributed ? make_distributed(checked, given) : make_single(described(checked(), given), given);
  };
  return serve(__func__, body, "plan", stored_in(plan), "placement", name_in({"inplace", "notinplace"}, placement),
               "transform_type", name_of(transform_type), "precision", name_in({"single", "double", "half"}, precision),
               "dimensions", dimensions, "lengths", listed(lengths, dimensions), "number_of_transforms",
               number_of_transforms, "description", description);
}

rocfft_status rocfft_plan_destroy(rocfft_plan plan) { return serve.destroy(__func__, "plan", plan); }

rocfft_status rocfft_plan_get_work_buffer_size(rocfft_plan plan, size_t* size_in_bytes) {
  const auto body = [&] {
    if (!plan) refuse(rocfft_status_failure, "plan is null");
    const auto found = plan->work_bytes.find(current_device());
    required(size_in_bytes, "size_in_bytes") = found != plan->work_bytes.end() ? found->second : 0;
  };
  return serve(__func__, body, "plan", plan, "size_in_bytes", stored_in(size_in_bytes));
}

rocfft_status rocfft_plan_get_print(rocfft_plan plan) {
  return serve(__func__, [&] { std::fputs(printed(required(plan, "plan")).c_str(), stdout); }, "plan", plan);
}
