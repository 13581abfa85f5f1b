#include "base/callback_text.hpp"

#include <fmt/core.h>

namespace skipper::tools {

SourceCallback scaling_callback(const Problem& problem, Side side, std::string_view statements, bool aligned) {
  const bool real = array_of(problem, side).real;
  const bool half = problem.precision == Precision::f16;
  const std::string scalar = problem.precision == Precision::f64 ? "double" : "float";
  const std::string element = real ? scalar : scalar + "2";
  const bool loads = side == Side::input;

  const std::string stored = loads ? "Loaded" : "Stored";
  const std::string declaration = fmt::format("struct alignas({}) {} {{ {} parts[{}]; }};",
                                              scalar_bytes(problem.precision) * (aligned && !real ? 2 : 1), stored,
                                              half ? "skipper::kernel::Half" : scalar, real ? 1 : 2);
  const auto move = [&](const char* value, int part) {
    return loads ? fmt::format("{} = {}(stored.parts[{}]) * factor;", value, half ? "skipper::kernel::to_float" : "",
                               part)
                 : fmt::format("stored.parts[{}] = {}({} * factor);", part, half ? "skipper::kernel::to_half" : "",
                               value);
  };
  const std::string moves = real ? move("element", 0) : move("element.x", 0) + move("element.y", 1);
  if (loads) {
    return {fmt::format(R"({0}
{1} load(const Loaded* buffer, size_t offset, void* data) {{
  {2}
  const Loaded stored = buffer[offset];
  {1} element;
  {3}
  return element;
}})",
                        declaration, element, statements, moves)};
  }
  return {fmt::format(R"({0}
void store(Stored* buffer, size_t offset, {1} element, void* data) {{
  {2}
  Stored stored;
  {3}
  buffer[offset] = stored;
}})",
                      declaration, element, statements, moves)};
}

}  // namespace skipper::tools
