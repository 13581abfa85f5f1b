#include "plan/sketch.hpp"

#include <span>

namespace skipper {

bool Sketch::keeps_place() const {
  if (!carried.empty()) return false;
  return pass.loops.empty() || stays_in_tile ||
         (!pass.ends[load_end].map && !pass.ends[store_end].map && keeps_strides(pass));
}

Candidate adjoint(Candidate candidate) {
  std::ranges::reverse(candidate);
  for (Sketch& sketch : candidate) {
    Pass& pass = sketch.pass;
    if (pass.operation == Operation::r2c) pass.operation = Operation::c2r;
    // A DFT's matrix is symmetric, so Bluestein's adjoint is its conjugate: the same passes in the same directions,
    // with conjugate chirps and an inverse convolution. Those passes already are their own mirror image.
    if (sketch.surrounds_chirp_convolution) {
      for (Access& access : pass.ends) access.conjugate_factors ^= access.factors.has_value();
    } else {
      pass.direction = opposite(pass.direction);
    }
    if (auto* chirp = pass.spectrum ? std::get_if<ChirpSpectrum>(&*pass.spectrum) : nullptr)
      std::swap(chirp->inputs, chirp->outputs);
    if (pass.direct_sum) pass.direct_sum->few = pass.direct_sum->few == load_end ? store_end : load_end;
    for (auto& [dimension, digits] : sketch.carried) {
      for (Dimension& digit : digits) std::ranges::reverse(digit.stride);
    }
    std::ranges::reverse(pass.ends);
    std::ranges::reverse(sketch.elements);
    for (auto* list : {&pass.axes, &pass.loops}) {
      for (Dimension& dimension : *list) {
        std::ranges::reverse(dimension.stride);
        std::ranges::reverse(dimension.weight);
      }
    }
  }
  return candidate;
}

void transpose_once(Candidate& candidate) {
  Sketch& first = candidate.front();
  if (first.keeps_place()) return;
  for (Sketch& sketch : std::span(candidate).subspan(1)) {
    Pass& pass = sketch.pass;
    const auto& [load, store] = pass.ends;
    const bool is_plain =
        pass.operation == Operation::c2c && load == Access{} && store == Access{.twiddle_period = store.twiddle_period};
    const bool is_own = sketch.dimensions.size() > 1 || sketch.dimensions[0] == first.dimensions[0];
    if (sketch.keeps_place() || !is_plain || is_own) continue;
    std::vector<Dimension>& digits = first.carried[sketch.dimensions[0]];
    for (auto* list : {&pass.axes, &pass.loops}) {
      for (Dimension& digit : *list) {
        digits.push_back({.length = digit.length, .stride = digit.stride});
        digit.stride[load_end] = digit.stride[store_end];
      }
    }
  }
}

void count_positions(Sketch& sketch, End end) {
  sketch.pass.axes[0].weight[end] = sketch.pass.axes[0].stride[end];
  for (Dimension& digit : sketch.pass.loops) digit.weight[end] = digit.stride[end];
}

Sketch pointwise(std::size_t dimension, int64_t elements) {
  return {.pass = {.axes = {{.stride = {1, 1}}}, .loops = {{.length = elements, .stride = {1, 1}}}},
          .dimensions = {dimension},
          .elements = {elements, elements}};
}

}  // namespace skipper
