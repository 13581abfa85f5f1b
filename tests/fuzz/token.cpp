#include "input/token.hpp"

#include <cstdlib>

#include "harness.hpp"

void skipper::fuzz::parse(std::string_view text) {
  const tools::Token token = tools::parse_token(text);
  const tools::Case test{tools::to_problem(token)};
  if (tools::to_problem(tools::parse_token(to_string(token))) != test.problem) std::abort();
  check_round_trip(test);
}
