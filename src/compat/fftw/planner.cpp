#include "compat/fftw/planner.hpp"

#include <cstring>
#include <span>

#include "compat/boundary.hpp"
#include "infra/fail.hpp"

namespace skipper::fftw {
namespace {

/// FFTW has undocumented flags in the bits below its highest.
constexpr unsigned known_flags = 2 * FFTW_WISDOM_ONLY - 1;

/// Rank 0 copies, as a Fourier transform of length 1 does.
constexpr Axis copying_axis{.basis = Basis::r2hc};

template <class T>
std::span<const T> list_of(const T* items, int count, const char* name) {
  if (count < 0) fail(Cause::invalid_size, "the rank of {} is {}; it must be at least 0", name, count);
  if (count == 0) return {};
  return {&compat::required(items, name), static_cast<std::size_t>(count)};
}

template <class Dimension>
void lay_out(Problem& problem, const Guru<Dimension>& guru) {
  for (const Dimension& axis : list_of(guru.axes, guru.rank, "dims"))
    problem.axes.push_back({axis.n, axis.is, axis.os});
  if (guru.rank == 0) problem.axes = {copying_axis};
  for (const Dimension& loop : list_of(guru.loops, guru.loop_count, "howmany_dims")) {
    problem.loops.push_back({loop.n, loop.is, loop.os});
  }
}

void lay_out(Problem& problem, const Many& many) {
  std::vector<int64_t> lengths;
  for (const int length : list_of(many.lengths, many.rank, "n")) lengths.push_back(length);
  problem.axes = lengths.empty() ? std::vector{copying_axis}
                                 : packed(problem.kind, problem.precision, lengths, 1, problem.placement).axes;
  problem.loops = {{many.count, many.input.distance, many.output.distance}};
  const auto embed = [&](int64_t Axis::* stride, const Embedding& embedding) {
    int64_t elements = 1;
    for (int d = many.rank - 1; d >= 0; --d) {
      int64_t& result = problem.axes[d].*stride;
      if (__builtin_mul_overflow(embedding.extents ? elements : result, embedding.stride, &result) ||
          (embedding.extents && d > 0 && __builtin_mul_overflow(elements, embedding.extents[d], &elements))) {
        fail(Cause::invalid_size, "the strides do not fit 64 bits");
      }
    }
  };
  embed(&Axis::input_stride, many.input);
  embed(&Axis::output_stride, many.output);
}

Problem problem_for(const Request& request, Precision precision) {
  Problem problem{
      .kind = request.kind,
      .precision = precision,
      .direction = direction_of(request.sign),
      .placement = request.input.data == request.output.data ? Placement::in_place : Placement::out_of_place,
      .input_layout = is_real(request.kind, Side::input) ? Layout::interleaved : request.layout,
      .output_layout = is_real(request.kind, Side::output) ? Layout::interleaved : request.layout};
  std::visit([&](const auto& shape) { lay_out(problem, shape); }, request.shape);
  if (request.kind == Kind::r2r) {
    const int rank = std::visit([](const auto& shape) { return shape.rank; }, request.shape);
    auto axis = problem.axes.begin();
    for (const hipfftw_r2r_kind& kind : list_of(request.bases, rank, "kind")) axis++->basis = basis_for(kind);
  }
  return problem;
}

}  // namespace

Basis basis_for(const hipfftw_r2r_kind& kind) {
  using enum Basis;
  constexpr Basis bases[] = {r2hc, hc2r, dht, dct1, dct3, dct2, dct4, dst1, dst3, dst2, dst4};
  // C lets an enum hold any int.
  int number = 0;
  std::memcpy(&number, &kind, sizeof number);
  if (number < 0 || number >= std::ssize(bases)) fail(Cause::invalid_argument, "{} is not an r2r kind", number);
  return bases[number];
}

Direction direction_of(int sign) {
  if (sign != FFTW_FORWARD && sign != FFTW_BACKWARD)
    fail(Cause::invalid_argument, "the sign is {}; it must be FFTW_FORWARD or FFTW_BACKWARD", sign);
  return sign == FFTW_FORWARD ? Direction::forward : Direction::inverse;
}

void check_flags(unsigned flags) {
  if ((flags & ~known_flags) != 0) fail(Cause::invalid_argument, "{:#x} is not a planner flag", flags & ~known_flags);
}

void Planner::set_threads(int count) {
  threads = std::max(count, 1);
  openmp_threads = internal::team_of(count).threads;
}

internal::Team Planner::team() {
  const std::lock_guard lock(mutex);
  return {callback.loop != nullptr ? threads : openmp_threads, callback.loop, callback.data};
}

void Planner::check_wisdom(const std::string& problem, unsigned flags) const {
  if ((flags & FFTW_WISDOM_ONLY) != 0 && !wisdom.knows(problem))
    fail(Cause::unsupported, "FFTW_WISDOM_ONLY is set, and there is no wisdom for this problem");
}

std::unique_ptr<Transform> Planner::plan(const Request& request) {
  check_flags(request.flags);
  if ((!request.input.data || !request.output.data) && (request.flags & (FFTW_ESTIMATE | FFTW_WISDOM_ONLY)) == 0) {
    fail(Cause::invalid_argument, "an array is null, which needs FFTW_ESTIMATE");
  }
  Problem problem = problem_for(request, precision);
  const std::string text = to_string(problem);
  check_wisdom(text, request.flags);
  auto transform = std::make_unique<Transform>(std::move(problem), text, request.input, request.output, team());
  wisdom.learn(text);
  return transform;
}

}  // namespace skipper::fftw
