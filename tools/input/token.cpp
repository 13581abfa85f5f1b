#include "input/token.hpp"

#include <array>
#include <span>

#include "api/internal.hpp"
#include "infra/fail.hpp"
#include "input/case.hpp"

namespace skipper::tools {
namespace {

using Names = std::span<const std::string_view>;
constexpr auto domains = std::to_array<std::string_view>({"complex", "real"});
constexpr auto directions = std::to_array<std::string_view>({"forward", "inverse"});
constexpr auto precisions = std::to_array<std::string_view>({"half", "single", "double"});
constexpr auto placements = std::to_array<std::string_view>({"op", "ip"});
constexpr auto array_types = std::to_array<std::string_view>({"CI", "CP", "R", "HI", "HP"});
enum ArrayType { complex_interleaved, complex_planar, real, hermitian_interleaved, hermitian_planar };

/// A token says only that there is a factor; rocFFT's tests use this one.
constexpr double token_scale = 0.1239;

class Words {
 public:
  explicit Words(std::string_view text) : words_(split(text, "_")) {}

  [[nodiscard]] bool done() const { return next_ == words_.size(); }
  [[nodiscard]] std::string_view peek() const { return done() ? "" : words_[next_]; }

  bool accept(std::string_view word) {
    const bool found = peek() == word;
    next_ += found ? 1 : 0;
    return found;
  }

  int choice(Names names) {
    std::string all;
    for (int index = 0; index < std::ssize(names); ++index) {
      if (accept(names[index])) return index;
      all.append(index == 0 ? "" : " or ").append(names[index]);
    }
    fail(Cause::invalid_argument, "the token has \"{}\" where {} belongs", peek(), all);
  }

  int64_t number() {
    const int64_t value = parse_count(peek(), "a number in a token");
    ++next_;
    return value;
  }

  std::vector<int64_t> numbers() {
    std::vector<int64_t> values{number()};
    while (!done() && peek()[0] >= '0' && peek()[0] <= '9') values.push_back(number());
    return values;
  }

 private:
  std::vector<std::string_view> words_;
  std::size_t next_ = 0;
};

bool accept_layout(Words& words, const std::string& letter, Token::Side& side) {
  if (words.accept(letter + "stride")) {
    side.strides = words.numbers();
    side.type = words.choice(array_types);
  } else if (words.accept(letter + "dist")) {
    side.distance = words.number();
  } else if (words.accept(letter + "offset")) {
    side.offsets = words.numbers();
  } else {
    return false;
  }
  return true;
}

Kind kind_of(const Token& token) {
  return token.transform < 2 ? Kind::c2c : token.transform == 2 ? Kind::r2c : Kind::c2r;
}

int64_t checked_product(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) fail(Cause::invalid_size, "the layout passes 2^63 elements");
  return product;
}

bool is_planar(const Token::Side& side) { return side.type == complex_planar || side.type == hermitian_planar; }

/// A token names an array type, and an option numbers it.
std::string type_text(int type) {
  return type >= 0 && type < std::ssize(array_types) ? fmt::format("{} ({})", type, array_types[type])
                                                     : std::to_string(type);
}

Token::Side with_defaults(const Token& token, Side which) {
  const bool input = which == Side::input;
  Token::Side side = input ? token.input : token.output;
  const char* name = input ? "input" : "output";
  const Kind kind = kind_of(token);
  const bool is_real = kind == (input ? Kind::r2c : Kind::c2r);

  const int usual = kind == Kind::c2c ? complex_interleaved : is_real ? real : hermitian_interleaved;
  side.type = side.type.value_or(usual);
  if (side.type != usual && (is_real || side.type != usual + 1)) {
    fail(Cause::invalid_argument, "array type {} does not suit the {} of this transform, which takes {}",
         type_text(*side.type), name, type_text(usual) + (is_real ? "" : " or " + type_text(usual + 1)));
  }

  std::vector<int64_t> extents = token.lengths;
  if (kind != Kind::c2c && !is_real) extents.back() = extents.back() / 2 + 1;
  if (is_real && token.placement == Placement::in_place) extents.back() = checked_product(2, extents.back() / 2 + 1);
  if (side.strides.size() > extents.size()) fail(Cause::invalid_argument, "the {} has more strides than lengths", name);
  if (side.strides.empty()) side.strides = {1};
  // A short list gives the fastest axes.
  while (side.strides.size() < extents.size()) {
    side.strides.insert(side.strides.begin(),
                        checked_product(side.strides.front(), extents[extents.size() - side.strides.size()]));
  }
  if (side.distance == 0) {
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      side.distance = std::max(side.distance, checked_product(side.strides[axis], extents[axis]));
    }
  }

  if (side.offsets.size() > 2) fail(Cause::invalid_argument, "the {} has more than two offsets", name);
  side.offsets.resize(2, is_planar(side) && !side.offsets.empty() ? side.offsets[0] : 0);
  if (is_planar(side) && side.offsets[0] != side.offsets[1]) {
    fail(Cause::unsupported, "the two planar arrays of the {} must have the same offset", name);
  }
  return side;
}

std::string joined(const std::vector<int64_t>& numbers) {
  std::string text;
  for (const int64_t number : numbers) text += fmt::format("_{}", number);
  return text;
}

}  // namespace

bool is_token(std::string_view text) { return text.starts_with("complex_") || text.starts_with("real_"); }

Token parse_token(std::string_view text) {
  Words words(text);
  Token token;
  token.transform = 2 * words.choice(domains);
  token.transform += words.choice(directions);
  words.choice(std::array<std::string_view, 1>{"len"});
  token.lengths = words.numbers();
  token.precision = static_cast<Precision>(words.choice(precisions));
  token.placement = static_cast<Placement>(words.choice(placements));
  while (!words.done()) {
    if (accept_layout(words, "i", token.input) || accept_layout(words, "o", token.output)) continue;
    if (words.accept("batch")) {
      token.batch = words.number();
    } else if (words.accept("CB")) {
      token.callbacks = true;
    } else if (words.accept("scale")) {
      token.scale = token_scale;
    } else if (words.accept("multigpu") || words.accept("multiGPU")) {
      if (words.number() > 1) fail(Cause::unsupported, "a token for several devices cannot be run");
    } else if (words.accept("ifield") || words.accept("ofield")) {
      fail(Cause::unsupported, "a token with fields cannot be run");
    } else {
      fail(Cause::invalid_argument, "the token has the unknown word \"{}\"", words.peek());
    }
  }
  return token;
}

Problem to_problem(const Token& token) {
  if (token.lengths.empty()) fail(Cause::invalid_size, "no length was given");
  const Token::Side input = with_defaults(token, Side::input);
  const Token::Side output = with_defaults(token, Side::output);
  Problem problem{.kind = kind_of(token),
                  .precision = token.precision,
                  .loops = {{token.batch, input.distance, output.distance}},
                  .direction = token.transform == 1 ? Direction::inverse : Direction::forward,
                  .placement = token.placement,
                  .input_layout = is_planar(input) ? Layout::planar : Layout::interleaved,
                  .output_layout = is_planar(output) ? Layout::planar : Layout::interleaved,
                  .input_offset = input.offsets[0],
                  .output_offset = output.offsets[0],
                  .scale = token.scale};
  for (std::size_t axis = 0; axis < token.lengths.size(); ++axis) {
    problem.axes.push_back({token.lengths[axis], input.strides[axis], output.strides[axis]});
  }
  internal::validate(problem);
  return problem;
}

std::string to_string(const Token& token) {
  const Token::Side input = with_defaults(token, Side::input);
  const Token::Side output = with_defaults(token, Side::output);
  return fmt::format("{}_{}_len{}_{}_{}_batch_{}_istride{}_{}_ostride{}_{}_idist_{}_odist_{}_ioffset{}_ooffset{}{}{}",
                     domains[token.transform / 2], directions[token.transform % 2], joined(token.lengths),
                     precisions[static_cast<int>(token.precision)], placements[static_cast<int>(token.placement)],
                     token.batch, joined(input.strides), array_types[*input.type], joined(output.strides),
                     array_types[*output.type], input.distance, output.distance, joined(input.offsets),
                     joined(output.offsets), token.callbacks ? "_CB" : "", token.scale != 1 ? "_scale" : "");
}

}  // namespace skipper::tools
