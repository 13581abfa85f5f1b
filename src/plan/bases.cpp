// Cosine, sine and Hartley transforms, each as a DFT between two maps.
// Below, x is the input and y the output, V is the DFT of what the first map gathers, and ω = exp(-πi / 4n).
#include "plan/bases.hpp"

namespace skipper {
namespace {

using Part = Map::Part;

class Builder {
 public:
  Builder(int64_t n, std::size_t dimension) : n_(n), dimension_(dimension) {}

  /// FFTW's half-complex order: y[k] = Re V[k], and y[n-k] = Im V[k].
  [[nodiscard]] Line half_complex() const {
    return line(n_, true, {.parts = {up(0)}},
                {.parts = {up(0), Part{.first = n_, .step = -1, .begin = n_ / 2 + 1, .end = n_}}});
  }

  /// The same order, of (1 + i)·V.
  [[nodiscard]] Line hartley() const {
    Line result = half_complex();
    result.spectrum.map->twist = Hartley{n_ / 2 + 1};
    return result;
  }

  /// The real DFT of x with its mirror image: the ends are shared for a cosine, and have zeros between for a sine.
  [[nodiscard]] Line first(bool sine) const {
    if (!sine) return line(2 * n_ - 2, true, reflected(up(0), 2 * n_ - 2, false), {.parts = {up(0)}});
    return line(2 * n_ + 2, true, reflected(up(-1), 2 * n_, true), {.parts = {Part{}, negated(up(-1))}});
  }

  /// Makhoul (1980): gather the even elements and then the odd ones backwards. Then y[k] - i·y[n-k] = 2·ω^2k·V[k].
  /// For n = 4, V is the DFT of x[0], x[2], x[3], x[1].
  /// A sine transform is the cosine transform of (-1)^j·x[j], backwards.
  [[nodiscard]] Line second(bool sine) const {
    Part real = sine ? down(n_ - 1) : up(0);
    Part imaginary = negated(sine ? up(-1) : down(n_));
    (sine ? imaginary.end : imaginary.begin) = sine ? (n_ - 1) / 2 : n_ / 2 + 1;
    Line result = line(n_, true, reflected(up(0, 2), 2 * n_ - 1, sine), {.parts = {real, imaginary}});
    twist(result.spectrum, result, 2, 0);
    result.gain = 2;
    return result;
  }

  /// The inverse of the second kind. Element n / 2 is both parts of its value.
  [[nodiscard]] Line third(bool sine) const {
    Line result = second(sine);
    Part& imaginary = result.spectrum.map->parts[1];
    imaginary.begin = 0;
    imaginary.end = n_;
    twist(result.spectrum, result, -2, 0);
    result.backwards = true;
    result.gain = 1;
    return result;
  }

  /// For even n, gather ω^(4p+1)·(x[2p] + i·x[n-1-2p]). Then y[2k] - i·y[n-1-2k] = 2·ω^4k·V[k].
  /// For odd n, gather as Makhoul does, times ω^4p. Then y[k] is a part of 2·ω^(2k+1)·V[k].
  [[nodiscard]] Line fourth(bool sine) const {
    const Part even = up(0, 2);
    const Part odd = down(n_ - 1, 2);
    const bool halves = n_ % 2 == 0;
    Line result = halves ? line(n_ / 2, false, {.parts = {sine ? odd : even, sine ? even : odd}},
                                {.parts = {even, sine ? odd : negated(odd)}})
                         : line(n_, false, reflected(even, 2 * n_ - 1, !sine),
                                {.parts = {sine ? Part{} : up(0), sine ? negated(up(0)) : Part{}}});
    twist(result.samples, result, 4, halves ? 1 : 0);
    twist(result.spectrum, result, halves ? 4 : 2, halves ? 0 : 1);
    result.gain = 2;
    return result;
  }

 private:
  [[nodiscard]] Part up(int64_t first, int step = 1) const { return {.first = first, .step = step, .end = n_}; }
  [[nodiscard]] Part down(int64_t first, int step = 1) const { return up(first, -step); }

  static Part negated(Part part) {
    part.negated = true;
    return part;
  }

  /// Past the end of x, index j stands for `sum` - j.
  [[nodiscard]] Map reflected(Part part, int64_t sum, bool negates) const {
    return {.parts = {part}, .turn = n_, .turned_first = sum, .turned_step = -1, .turn_negates = negates};
  }

  [[nodiscard]] Line line(int64_t length, bool real, const Map& samples, const Map& spectrum) const {
    return {.dimension = dimension_,
            .length = length,
            .real = real,
            .samples = {n_, true, samples},
            .spectrum = {n_, true, spectrum}};
  }

  /// By ω^(a·p + b).
  void twist(LineEnd& stored, const Line& line, int64_t a, int64_t b) const {
    stored.map->twist =
        Twist{.count = line.real ? line.length / 2 + 1 : line.length, .step = a, .first = b, .period = 8 * n_};
  }

  int64_t n_;
  std::size_t dimension_;
};

}  // namespace

Line basis_line(Basis basis, int64_t n, std::size_t dimension) {
  const Builder builder(n, dimension);
  switch (basis) {
    case Basis::dct1:
    case Basis::dst1: return builder.first(basis == Basis::dst1);
    case Basis::dct2:
    case Basis::dst2: return builder.second(basis == Basis::dst2);
    case Basis::dct3:
    case Basis::dst3: return builder.third(basis == Basis::dst3);
    case Basis::dct4:
    case Basis::dst4: return builder.fourth(basis == Basis::dst4);
    case Basis::dht: return builder.hartley();
    case Basis::r2hc:
    case Basis::hc2r: break;
  }
  Line line = builder.half_complex();
  line.backwards = basis == Basis::hc2r;
  return line;
}

}  // namespace skipper
