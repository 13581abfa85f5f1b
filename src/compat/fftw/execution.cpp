// FFTW's functions that are given a plan. One that is not ours goes on to the library that made it.
#include <cmath>

#include "compat/boundary.hpp"
#include "compat/fftw/files.hpp"
#include "compat/fftw/precision.hpp"

using namespace skipper;
using namespace skipper::fftw;
using compat::required;

/// Calls `own`, an expression, unless the plan is foreign.
#define WITH_PLAN(note, own, name, ...) \
  guarded<note>([=]() __attribute__((noinline)) { return is_foreign(plan) ? THEIRS(name)(__VA_ARGS__) : (own); })

#define EXECUTE(kind, layout, input, output, name, ...)                                                       \
  WITH_PLAN(note_fatal_failure, plan_of(plan).execute(Kind::kind, Layout::layout, input, output), name, plan, \
            __VA_ARGS__)

namespace {

/// Null unless the plan is ours, and has one.
const AnyPlan* with_shortcut(Handle plan) {
  const AnyPlan* const own = plan == nullptr || is_foreign(plan) ? nullptr : &plan_of(plan);
  return own != nullptr && own->shortcut != nullptr ? own : nullptr;
}

/// False if the call must go the long way.
[[gnu::always_inline]] inline bool takes_shortcut(Handle plan, Kind kind, const void* input, void* output) {
  const AnyPlan* const own = with_shortcut(plan);
  if (own == nullptr || own->shortcut_kind != kind || has_gpu_runtime || !own->shortcut->takes(input, output))
    return false;
  guarded<note_fatal_failure>([&] { own->shortcut->run(input, output); });
  return true;
}

Arrays<void> parts(Real* real, Real* imaginary) { return {real, imaginary}; }

/// 5 N log₂ N for each complex transform, and half of that for each real one.
double nominal_operations(const Problem& problem) {
  double length = 1;
  double count = problem.kind == Kind::c2c ? 1 : 0.5;
  for (const Axis& axis : problem.axes) length *= static_cast<double>(axis.length);
  for (const Axis& loop : problem.loops) count *= static_cast<double>(loop.length);
  return 5 * count * length * std::log2(length);
}

void count_operations(const Problem& problem, double* add, double* mul, double* fma) {
  // A radix-2 butterfly has six additions and four multiplications.
  required(add, "add") = nominal_operations(problem) * 6 / 10;
  required(mul, "mul") = nominal_operations(problem) * 4 / 10;
  required(fma, "fma") = 0;
}

void destroy(Handle plan) {
  auto* const handle = reinterpret_cast<PlanHandle*>(plan);
  if (handle != nullptr) static_cast<volatile std::uint64_t&>(handle->mark) = 0;
  delete handle;
}

}  // namespace

void FFTW(execute)(Handle plan) {
  if (const AnyPlan* const own = with_shortcut(plan))
    return guarded<note_fatal_failure>([&] { own->shortcut->run(own->shortcut_input, own->shortcut_output); });
  WITH_PLAN(note_fatal_failure, plan_of(plan).execute(), execute, plan);
}

void FFTW(execute_dft)(Handle plan, Complex* in, Complex* out) {
  if (!takes_shortcut(plan, Kind::c2c, in, out)) EXECUTE(c2c, interleaved, in, out, execute_dft, in, out);
}

void FFTW(execute_dft_r2c)(Handle plan, Real* in, Complex* out) {
  if (!takes_shortcut(plan, Kind::r2c, in, out)) EXECUTE(r2c, interleaved, in, out, execute_dft_r2c, in, out);
}

void FFTW(execute_dft_c2r)(Handle plan, Complex* in, Real* out) {
  if (!takes_shortcut(plan, Kind::c2r, in, out)) EXECUTE(c2r, interleaved, in, out, execute_dft_c2r, in, out);
}

void FFTW(execute_r2r)(Handle plan, Real* in, Real* out) {
  if (!takes_shortcut(plan, Kind::r2r, in, out)) EXECUTE(r2r, interleaved, in, out, execute_r2r, in, out);
}

void FFTW(execute_split_dft)(Handle plan, Real* ri, Real* ii, Real* ro, Real* io) {
  EXECUTE(c2c, planar, parts(ri, ii), parts(ro, io), execute_split_dft, ri, ii, ro, io);
}

void FFTW(execute_split_dft_r2c)(Handle plan, Real* in, Real* ro, Real* io) {
  EXECUTE(r2c, planar, in, parts(ro, io), execute_split_dft_r2c, in, ro, io);
}

void FFTW(execute_split_dft_c2r)(Handle plan, Real* ri, Real* ii, Real* out) {
  EXECUTE(c2r, planar, parts(ri, ii), out, execute_split_dft_c2r, ri, ii, out);
}

void FFTW(destroy_plan)(Handle plan) { WITH_PLAN(note_failure, destroy(plan), destroy_plan, plan); }

char* FFTW(sprint_plan)(Handle plan) {
  return WITH_PLAN(note_failure, strdup(plan_of(plan).explain().c_str()), sprint_plan, plan);
}

void FFTW(fprint_plan)(Handle plan, FILE* file) {
  WITH_PLAN(note_failure, write_text(plan_of(plan).explain(), file), fprint_plan, plan, file);
}

void FFTW(print_plan)(Handle plan) { FFTW(fprint_plan)(plan, stdout); }

double FFTW(estimate_cost)(Handle plan) {
  return WITH_PLAN(note_failure, nominal_operations(plan_of(plan).problem()), estimate_cost, plan);
}

double FFTW(cost)(Handle plan) { return WITH_PLAN(note_failure, 0.0, cost, plan); }

void FFTW(flops)(Handle plan, double* add, double* mul, double* fma) {
  WITH_PLAN(note_failure, count_operations(plan_of(plan).problem(), add, mul, fma), flops, plan, add, mul, fma);
}
