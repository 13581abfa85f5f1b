#include <complex>
#include <skipper/skipper.hpp>

int main() {
  std::complex<double> values[] = {1, 2, 3, 4};
  const auto problem =
      skipper::packed(skipper::Kind::c2c, skipper::Precision::f64, {4}, 1, skipper::Placement::in_place);
  skipper::Plan(problem, {.backend = skipper::Backend::cpu}).execute_in_place(values);
  return values[1] == std::complex<double>(-2, 2) ? 0 : 1;
}
