// Execution: the placement and the direction pick one of the handle's plans.
#include "compat/hipfft/request.hpp"

using namespace skipper;
using namespace skipper::compat;

namespace {

int execution_result_of(Cause cause) {
  const bool invalid_or_no_memory = cause == Cause::invalid_argument || cause == Cause::out_of_memory;
  return invalid_or_no_memory ? hipfft_result_of(cause) : HIPFFT_EXEC_FAILED;
}

void check_direction(int direction) {
  if (direction != HIPFFT_FORWARD && direction != HIPFFT_BACKWARD) {
    refuse(HIPFFT_INVALID_VALUE, "the direction is {}; it must be -1 or 1", direction);
  }
}

/// `type` is the one that the call is for, if it is not for all.
hipfftResult run(const char* function, hipfftHandle plan, std::optional<hipfftType> type, void* input, void* output,
                 int direction = HIPFFT_FORWARD) {
  const auto body = [&] {
    if (type) check_direction(direction);
    const hipfftHandle_t::Made& state = made(plan);
    if (type && (types_of(*type).kind != state.kind || types_of(*type).precision != state.precision)) {
      refuse(HIPFFT_INVALID_PLAN, "the plan was made for another type than {} runs", function);
    }
    const bool complex = state.kind == Kind::c2c;
    if (complex) check_direction(direction);
    if (!input || !output) refuse(HIPFFT_INVALID_VALUE, "the {} pointer is null", input ? "output" : "input");
    const auto& variants =
        state.placements[static_cast<int>(input == output ? Placement::in_place : Placement::out_of_place)];
    if (!variants.forward) throw Refusal(HIPFFT_INVALID_PLAN, variants.obstacle);
    execute(complex && direction == HIPFFT_BACKWARD ? *variants.backward : *variants.forward, input, output,
            plan->execution);
  };
  constexpr Boundary<hipfftResult, execution_result_of> serve;
  return serve(function, body, "plan", plan, "idata", input, "odata", output, "direction", direction);
}

}  // namespace

hipfftResult hipfftExecC2C(hipfftHandle plan, hipfftComplex* idata, hipfftComplex* odata, int direction) {
  return run(__func__, plan, HIPFFT_C2C, idata, odata, direction);
}

hipfftResult hipfftExecR2C(hipfftHandle plan, hipfftReal* idata, hipfftComplex* odata) {
  return run(__func__, plan, HIPFFT_R2C, idata, odata);
}

hipfftResult hipfftExecC2R(hipfftHandle plan, hipfftComplex* idata, hipfftReal* odata) {
  return run(__func__, plan, HIPFFT_C2R, idata, odata, HIPFFT_BACKWARD);
}

hipfftResult hipfftExecZ2Z(hipfftHandle plan, hipfftDoubleComplex* idata, hipfftDoubleComplex* odata, int direction) {
  return run(__func__, plan, HIPFFT_Z2Z, idata, odata, direction);
}

hipfftResult hipfftExecD2Z(hipfftHandle plan, hipfftDoubleReal* idata, hipfftDoubleComplex* odata) {
  return run(__func__, plan, HIPFFT_D2Z, idata, odata);
}

hipfftResult hipfftExecZ2D(hipfftHandle plan, hipfftDoubleComplex* idata, hipfftDoubleReal* odata) {
  return run(__func__, plan, HIPFFT_Z2D, idata, odata, HIPFFT_BACKWARD);
}

hipfftResult hipfftXtExec(hipfftHandle plan, void* input, void* output, int direction) {
  return run(__func__, plan, std::nullopt, input, output, direction);
}
