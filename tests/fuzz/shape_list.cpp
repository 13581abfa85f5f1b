#include "input/shape_list.hpp"

#include "harness.hpp"

void skipper::fuzz::parse(std::string_view text) {
  for (const tools::Shape& shape : tools::parse_shape_list(text)) check_round_trip(shape.test);
}
